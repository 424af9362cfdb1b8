"""The executor and the run cache, with the training done in this process."""

import dataclasses
import errno
import io
import sys
import threading
from contextlib import closing
from typing import ClassVar

import numpy as np
import pytest
from filelock import Timeout

from lecture_audit import Experiment, assumed
from lecture_audit.model.errors import Unusable
from lecture_audit.train import cache as cache_module
from lecture_audit.train import code, trainer
from lecture_audit.train.cache import Cache
from lecture_audit.train.executor import Executor
from lecture_audit.train.processes import Processes
from lecture_audit.train.progress import Progress
from lecture_audit.train.trainer import carry_out
from lecture_audit.train.trial import Recipe, Trial, stacks_of

CALLS, THREADS = [], set()


@dataclasses.dataclass(frozen=True)
class Settings:
    BY_ROW: ClassVar = ("rate",)
    rate: float = assumed(0.0, "any")
    scale: float = assumed(2.0, "any")


def run(s, seeds, device):
    CALLS.append(sorted(set(seeds)))
    THREADS.add(threading.get_ident())
    return {"value": s.scale * np.array(seeds) + s.rate}


def trials(seeds=(0, 1, 2), scale=2.0, device="cpu", rate=0.0, name="toy", card="", **declared):
    recipe = Recipe(Experiment(name, run, Settings, **declared), Settings(rate, scale), device, card)
    return [Trial(recipe, seed) for seed in seeds]


def fill(cache, wanted, processes=1):
    """Say whether anything had to be trained."""
    with closing(Executor(cache, Progress(io.StringIO(), as_bar=False), processes)) as executor:
        executor.submit(wanted)
        return executor.wait_for([trial.id for trial in wanted])


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(Processes, "train", lambda self, order: carry_out(order))
    monkeypatch.setattr("sys.path", list(sys.path))
    cache = Cache(tmp_path / "cache", tmp_path)
    assert fill(cache, trials())
    CALLS.clear()
    THREADS.clear()
    return cache


def test_only_missing_seeds_are_trained(cache):
    more = trials(range(5))
    assert (fill(cache, trials()), fill(cache, more)) == (False, True)
    assert CALLS == [[3, 4]]
    assert cache.load(more)["value"].tolist() == [0, 2, 4, 6, 8]


def test_trials_may_differ_in_both_settings_and_seed(cache):
    mixed = [*trials([7], scale=3.0), *trials([1]), *trials([5], scale=4.0)]
    fill(cache, mixed)
    assert cache.load(mixed)["value"].tolist() == [21, 2, 20]


def test_trials_that_differ_only_by_row_share_a_stack(cache):
    mixed = [*trials([3, 4], rate=0.5), *trials([5], rate=0.25)]
    fill(cache, mixed)
    assert (CALLS, cache.load(mixed)["value"].tolist()) == ([[3, 4, 5]], [6.5, 8.5, 10.25])


def test_the_arms_of_one_study_share_a_stack(cache):
    arms = [*trials([3], rate=0.5, name="toy/a", cost=2), *trials([4], name="toy/b", cost=3)]
    others = [*trials([5], scale=3.0, name="toy/c"), *trials([6], name="other/a")]
    assert [(sorted(stack.names), stack.cost) for stack in stacks_of(arms)] == [(["toy/a", "toy/b"], 5)]
    fill(cache, arms + others)
    assert (sorted(CALLS), cache.load(arms + others)["value"].tolist()) == (
        [[3, 4], [5], [6]],
        [6.5, 8, 15, 12],
    )


@pytest.mark.parametrize(("device", "seeds", "rows"), [("cpu", 1, 2), ("cpu", 5, 5), ("cuda", 5, 64)])
def test_a_stack_is_padded_where_its_size_would_matter(device, seeds, rows):
    (stack,) = stacks_of(trials(range(seeds), device=device))
    assert (len(stack.rows), tuple(stack.rows[:seeds])) == (rows, stack.trials)


@pytest.mark.parametrize("change", [{"scale": 3.0}, {"device": "cuda"}, {"cpu_path": lambda: "oneDNN"}])
def test_another_setting_device_or_path_is_another_trial(cache, change):
    assert not any(map(cache.holds, trials(**change)))


@pytest.mark.parametrize("library", ["torch", "numpy", "scipy"])
def test_another_library_is_another_trial(cache, monkeypatch, request, library):
    real = code.metadata.version
    monkeypatch.setattr(code.metadata, "version", lambda name: "0.1" if name == library else real(name))
    code.software.cache_clear()
    request.addfinalizer(code.software.cache_clear)
    assert not any(map(cache.holds, trials()))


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
    own, other = (next(cache.folder.glob(f"*/{seed}.run")) for seed in (1, 2))
    own.write_bytes(damage(own.read_bytes(), other.read_bytes()))
    fill(cache, trials())
    assert (CALLS, cache.load(trials())["value"].tolist()) == ([[1]], [0, 2, 4])


def test_nothing_is_unpickled(cache, tmp_path):
    np.savez(tmp_path / "pickled.npz", value=np.array([{}], dtype=object))
    cache.store(trials()[0], (tmp_path / "pickled.npz").read_bytes(), {})
    with pytest.raises(ValueError, match="allow_pickle"):
        cache.load(trials())


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_folder_is_named(cache, monkeypatch, number):
    def refuse(path, content):
        raise OSError(number, "refused")

    monkeypatch.setattr(cache_module, "write_whole", refuse)
    assert not fill(cache, trials())
    with pytest.raises(Unusable, match=r"cannot write to the run cache.*refused.*LECTURE_AUDIT_CACHE"):
        fill(cache, trials([7]))


@pytest.mark.parametrize("seeds", [1, 5, 12, 64, 640])
def test_stacks_are_even_and_never_grow(seeds):
    stacks = [[trial.seed for trial in stack.trials] for stack in stacks_of(trials(range(seeds)))]
    assert sorted(seed for stack in stacks for seed in stack) == list(range(seeds))
    assert max(map(len, stacks)) <= min(Experiment.stack, min(map(len, stacks)) + 1)


def test_one_trainer_does_all_the_training_on_a_card(cache):
    fill(cache, [trial for scale in range(6) for trial in trials(scale=scale, device="cuda")], processes=3)
    assert (len(THREADS), len(CALLS)) == (1, 6)


def test_stacks_that_may_share_a_card_are_trained_at_once_and_lock_it(cache, monkeypatch):
    all_begun = threading.Barrier(3, timeout=30)

    def train(self, order):
        all_begun.wait()
        with pytest.raises(Timeout):
            cache.card_lock().acquire(timeout=0)
        return carry_out(order)

    monkeypatch.setattr(Processes, "train", train)
    wanted = [trial for scale in range(3) for trial in trials([1], scale, "cuda", shares_card=True)]
    assert fill(cache, wanted)
    assert cache.load(wanted)["value"].tolist() == [0, 1, 2]
    cache.card_lock().acquire(timeout=0)


def test_a_trainer_with_another_card_refuses(cache, monkeypatch):
    monkeypatch.setattr(trainer, "describe_card", lambda: "an A100")
    assert fill(cache, trials(device="cuda", card="an A100"))
    with pytest.raises(Unusable, match=r"has other hardware \(an A100\) than this audit \(an H100\)"):
        fill(cache, trials(device="cuda", card="an H100"))


def test_listing_and_pruning_leave_other_files_alone(project, cache):
    (cache.folder / "mine").mkdir()
    (unnamed := cache.folder / ("0" * 24)).mkdir()  # as release 0.2.0 made them
    (unnamed / "0.run").touch()
    assert "toy" in project.command("cache", "--prune", "1")[1]
    assert all(map(cache.holds, trials()))
    assert "removed" in project.command("cache", "--prune", "0")[1]
    assert [path.name for path in cache.folder.iterdir()] == ["mine"]
