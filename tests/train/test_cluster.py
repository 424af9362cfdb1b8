"""What an audit learns of a Dask cluster before it trains."""

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.train import device
from lecture_audit.train.cluster import Cluster


def test_the_card_in_the_key_is_a_workers_own(monkeypatch):
    distributed, torch = pytest.importorskip("distributed"), pytest.importorskip("torch")
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "A100")
    with distributed.LocalCluster(
        n_workers=1, processes=False, host="127.0.0.1", protocol="tcp", dashboard_address=None
    ) as local:
        cluster = Cluster(local.scheduler_address)
        monkeypatch.setattr(device, "why_no_cuda", lambda: "")
        assert cluster.describe_card().startswith("A100, CUDA")
        monkeypatch.setattr(device, "why_no_cuda", lambda: "there is no card")
        with pytest.raises(Unusable, match="cannot train on CUDA: there is no card"):
            cluster.describe_card()
        cluster.close()
