"""The command `run`: list a suite's experiments, or train one by itself under any settings."""

import argparse
import os
import sys
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lecture_audit.cli import running
from lecture_audit.model import given
from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.wording import number
from lecture_audit.settings import Experiment

if TYPE_CHECKING:  # These load numpy, which `check` does without.
    from lecture_audit.plugin.audit import Audit
    from lecture_audit.plugin.runs import Run

MOST_SHOWN = 8  # of the seeds' final values


def _changes(experiment: Experiment, typed: list[str]) -> dict[str, object]:
    """Give the values of the `--set` options. As in an audit, the study may stand before a setting's name."""
    changes = {}
    for name, value in given.typed_in(typed).items():
        setting = name.removeprefix(f"{experiment.name}.").removeprefix(f"{experiment.study}.")
        if setting not in experiment.origins:
            raise Unusable(f"{experiment.name} has no setting {name}: it has {', '.join(experiment.origins)}")
        changes[setting] = given.converted(value, experiment.settings, setting)
    return changes


def _trained(audit: "Audit", experiment: Experiment, changes: dict[str, object]) -> "Run":
    from lecture_audit.plugin.runs import Run
    from lecture_audit.train.executor import Executor
    from lecture_audit.train.progress import Progress
    from lecture_audit.train.trial import Trial

    seeds, recipe = audit.seeds(audit.seed_count or experiment.seeds), audit.recipe(experiment)
    recipe = replace(recipe, settings=replace(recipe.settings, **changes))
    progress = Progress(sys.stderr, as_bar=sys.stderr.isatty())
    with closing(Executor(audit.cache, progress, os.cpu_count() or 1)) as executor:
        return Run(executor.train([Trial(recipe, seed) for seed in seeds]), recipe.settings, seeds)


def _print_final_values(trained: "Run") -> None:
    """Print each array that has one number for a seed, and the end of each that is a history."""
    steps = trained["step"].shape if "step" in trained else None
    histories = {name: it for name, it in trained.items() if it.ndim == 2 and steps in (None, it.shape)}
    finals = {name: it for name, it in trained.items() if it.ndim == 1 and name != "frozen"}
    rows = {"seed": trained.seeds} | finals | {name: it[:, -1] for name, it in histories.items()}
    print("\nFinal values")
    for name, values in rows.items():
        print(f"  {name:<24}", *(f"{number(each):>10}" for each in values[:MOST_SHOWN]))
    for row, fault in trained.faults.items():
        print(f"  Seed {trained.seeds[row]} is {fault}.")


def run(options: argparse.Namespace) -> int:
    import numpy as np

    audit = running.judged(options, lambda case: False)[0].audit
    known = {each.name: each for each in audit.experiments}
    if not options.name:
        for name, each in known.items():
            print(f"{name:<44} about {each.cost * each.seeds:.0f} CPU s for {each.seeds} seeds")
        return 0
    if options.name not in known:
        alike = [name for name in known if options.name in name]
        raise Unusable(f"there is no experiment {options.name}: name one of {', '.join(alike or known)}")
    experiment = known[options.name]
    changes = _changes(experiment, options.set)
    trained = _trained(audit, experiment, changes)
    print(f"Settings of {experiment.name}")
    for it in audit.listed(trained.settings, experiment.origins, audit.given.of(experiment) | changes):
        print(f"  {it.name:<24} {it.value!s:<14} {it.mark}{it.why and ': '}{it.why}")
    _print_final_values(trained)
    folder = Path("build/runs", experiment.name)
    with using(f"cannot write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "arrays.npz", **{"seed": trained.seeds, **trained})
        import_module("lecture_audit.report.run_picture").save(trained, trained.seeds, folder / "picture.png")
    print(f"\nArrays: {folder / 'arrays.npz'}\nPicture: {folder / 'picture.png'}")
    return 0
