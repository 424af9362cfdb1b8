"""Which of the files that a run reads are its data."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from lecture_audit import Experiment, assumed
from lecture_audit.train import trainer
from lecture_audit.train.cache import Cache
from lecture_audit.train.data_files import FileWatch
from lecture_audit.train.trial import Recipe, Stack, Trial


@dataclass(frozen=True)
class Settings:
    file: str = assumed("", "any")


def compile_and_read(s, seeds, device):
    """As Triton does: another program writes a temporary file, which is read and deleted."""
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder, "kernel.cubin")
        subprocess.run([sys.executable, "-Sc", f"open({str(kernel)!r}, 'w').write('1')"], check=True)
        return {"value": [int(kernel.read_text()) + int(Path(s.file).read_text())] * len(seeds)}


def test_a_compilers_scratch_is_no_data_but_a_lasting_file_is(tmp_path, monkeypatch):
    watch, cache, data = FileWatch(), Cache(tmp_path / "cache", tmp_path / "suite"), tmp_path / "data.txt"
    monkeypatch.setattr(trainer, "_prepare_process", lambda: watch)
    monkeypatch.setattr("sys.path", list(sys.path))
    data.write_text("2")
    recipe = Recipe(Experiment("compiling", compile_and_read, Settings), Settings(str(data)), "cpu")
    trials = [Trial(recipe, seed) for seed in range(2)]
    for trial in trials:
        delivery = trainer.carry_out(trainer.Order.of(Stack((trial,)), cache.root))
        cache.store(trial, delivery.archives[0], delivery.files)
    assert cache.load(trials)["value"].tolist() == [3, 3]
    data.write_text("5")
    assert not any(map(cache.holds, trials))


def test_a_file_of_the_suite_stays_data_though_it_is_deleted(tmp_path):
    watch, data = FileWatch(), tmp_path / "data.txt"
    data.write_text("2")
    with watch.watching(tmp_path):
        data.read_text()
    data.unlink()
    assert [Path(name).name for name in watch.data_files()] == ["data.txt"]


def test_a_temporary_file_that_was_looked_for_in_vain_is_data(tmp_path):
    watch = FileWatch()
    with watch.watching(tmp_path / "suite"), pytest.raises(FileNotFoundError):
        (tmp_path / "optional.txt").read_text()
    assert watch.data_files() == {str(tmp_path / "optional.txt"): ""}


def test_a_trainer_tells_torch_to_compile_nothing_before_it_is_loaded():
    probe = "import os, sys, lecture_audit.train.trainer\n"
    probe += "print('torch' in sys.modules, os.environ[sys.argv[1]])"
    name, environment = "TORCH_DISABLE_NATIVE_JIT", dict(os.environ)
    environment.pop(name, None)
    assert subprocess.check_output([sys.executable, "-c", probe, name], env=environment).split() == [
        b"False",
        b"1",
    ]
