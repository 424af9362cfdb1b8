import dataclasses
import errno
import importlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lecture_audit.errors import Unusable
from lecture_audit.settings import Experiment, assumed
from lecture_audit.train import cache as cache_module
from lecture_audit.train import code
from lecture_audit.train.cache import Cache
from lecture_audit.train.job import Job
from lecture_audit.train.workload import Workload

CALLS = []


@dataclasses.dataclass(frozen=True)
class Settings:
    scale: float = assumed(2.0, "any")


def run(s, seeds, device):
    CALLS.append(sorted(set(seeds)))
    return {"value": s.scale * np.array(seeds)}


JOB = Job(Experiment("toy", run, Settings), Settings(2.0), (0, 1, 2), "cpu")


@pytest.fixture
def cache(tmp_path):
    cache = Cache(tmp_path / "cache")
    cache.fill(JOB, wait=True)
    CALLS.clear()
    return cache


def test_only_missing_seeds_are_trained(cache):
    more = JOB.on(range(5))
    assert (cache.fill(JOB, wait=True), cache.fill(more, wait=True)) == (False, True)
    assert CALLS == [[3, 4]]
    assert cache.load(more)["value"].tolist() == [0, 2, 4, 6, 8]


@pytest.mark.parametrize("change", [{"settings": Settings(3.0)}, {"device": "cuda"}])
def test_another_setting_or_device_is_another_run(cache, change):
    assert cache.missing(dataclasses.replace(JOB, **change)).seeds == JOB.seeds


def test_another_torch_is_another_run(cache, monkeypatch):
    monkeypatch.setattr("lecture_audit.train.job.version", lambda name: "0.1")
    assert cache.missing(JOB.on(JOB.seeds)).seeds == JOB.seeds


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: own[:-9],
        lambda own, other: own[:200] + b"x" + own[201:],
        lambda own, other: other,
        lambda own, other: b"",
    ],
    ids=["truncated", "altered", "another seed's", "empty"],
)
def test_a_damaged_entry_is_recomputed(cache, damage):
    own, other = (cache.folder / JOB.key / f"{seed}.run" for seed in (1, 2))
    own.write_bytes(damage(own.read_bytes(), other.read_bytes()))
    cache.fill(JOB, wait=True)
    assert (CALLS, cache.load(JOB)["value"].tolist()) == ([[1]], [0, 2, 4])


def test_nothing_is_unpickled(cache, tmp_path):
    np.savez(tmp_path / "pickled.npz", value=np.array([{}], dtype=object))
    cache.store(JOB.on([0]), [(tmp_path / "pickled.npz").read_bytes()])
    with pytest.raises(ValueError, match="allow_pickle"):
        cache.load(JOB)


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_folder_is_named(cache, monkeypatch, number):
    def refuse(path, content):
        raise OSError(number, "refused")

    monkeypatch.setattr(cache_module, "write_whole", refuse)
    assert not cache.fill(JOB, wait=True)
    with pytest.raises(Unusable, match=r"cannot write to the run cache .* refused.*LECTURE_AUDIT_CACHE"):
        cache.fill(JOB.on([7]), wait=True)


@pytest.mark.parametrize("seeds", [1, 5, 12, 64, 640])
def test_stacks_are_even_and_never_grow(seeds):
    stacks = [stack.seeds for stack in JOB.on(range(seeds)).stacks()]
    assert [seed for stack in stacks for seed in stack] == list(range(seeds))
    assert max(map(len, stacks)) <= min(JOB.experiment.stack, min(map(len, stacks)) + 1)


def test_one_worker_does_all_the_training_on_a_card(cache, tmp_path, monkeypatch):
    trainers, real = set(), cache_module.train
    monkeypatch.setattr(cache_module, "train", lambda *job: trainers.add(threading.get_ident()) or real(*job))
    jobs = [dataclasses.replace(JOB, settings=Settings(scale), device="cuda") for scale in range(6)]
    with ThreadPoolExecutor(3) as workers:
        list(workers.map(lambda _: Workload(cache, None, tmp_path).prepare(jobs), range(3)))
    assert (len(trainers), len(CALLS)) == (1, 6)


def test_listing_and_pruning_leave_other_files_alone(project, cache):
    (cache.folder / "mine").mkdir()
    assert "toy" in project.command("cache", "--prune", "1")[1]
    assert not cache.missing(JOB).seeds
    assert "removed" in project.command("cache", "--prune", "0")[1]
    assert [path.name for path in cache.folder.iterdir()] == ["mine"]


MODULES = {
    "toy_run": """
from toy_lib import used
import toy_other
def run():
    return used() + toy_other.far()
def claim():
    return 1
""",
    "toy_lib": """
TABLE = {"a": 2}
TABLE["b"] = 3
def used():
    "Old words."
    return TABLE["a"]
def unused():
    return 4
""",
    "toy_other": "def far():\n    return 5\n",
}


@pytest.mark.parametrize(
    ("old", "new", "retrains"),
    [
        ('TABLE["a"]', 'TABLE["b"]', True),
        (": 2}", ": 9}", True),
        ("= 3", "= 9", True),
        ("return 5", "return 9", True),
        ("return 1", "return 9", False),
        ("return 4", "return 9", False),
        ('"Old words."', '"New words."  # and a comment', False),
    ],
)
def test_only_reachable_code_counts(tmp_path, monkeypatch, old, new, retrains):
    monkeypatch.syspath_prepend(tmp_path)

    def digest(edit):
        for name, source in MODULES.items():
            (tmp_path / f"{name}.py").write_text(edit(source))
            sys.modules.pop(name, None)
        code._definitions.cache_clear()
        importlib.invalidate_caches()
        return code.digest(importlib.import_module("toy_run").run)

    assert (digest(str) != digest(lambda source: source.replace(old, new))) == retrains
