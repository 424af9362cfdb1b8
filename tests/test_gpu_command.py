import numpy as np

from benchmarks.gpu import disagreements


def results(seed, shift):
    random = np.random.default_rng(seed)
    checks = [{"what": str(i), "values": list(random.normal(shift * (i == 7), 1, 64))} for i in range(100)]
    return {"claims": [{"id": "claim", "checks": checks}]}


def test_devices_are_said_to_differ_only_where_they_do():
    assert disagreements(results(0, 0), results(1, 0)) == ([], 100)
    assert disagreements(results(0, 0), results(1, 2)) == (["claim: 7"], 100)
