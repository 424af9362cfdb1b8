"""The runs of the survey's record: packing them into its .npz, and taking out those that still count."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from lecture_audit.model.survey_record import StudyRecord, runs_file
from lecture_audit.train import data_files
from lecture_audit.train.cache import Arrays
from lecture_audit.train.trial import Recipe


def packed(runs: Mapping[str, Arrays]) -> bytes:
    """Give the .npz of some experiments' arrays. Those that were trained in float32 take half the room."""
    file, named = io.BytesIO(), {}
    for experiment, arrays in runs.items():
        for name, values in arrays.items():
            with np.errstate(over="ignore"):
                short = values.astype(np.float32)
            named[f"{experiment}|{name}"] = short if np.array_equal(short, values, equal_nan=True) else values
    np.savez_compressed(file, **named)  # type: ignore[arg-type]
    return file.getvalue()


@cache
def unpacked(path: Path, experiment: str) -> Arrays:
    """Give one experiment's arrays from a record's .npz."""
    with np.load(path, allow_pickle=False) as file:
        keys = (key for key in file.files if key.startswith(f"{experiment}|"))
        return {key.removeprefix(f"{experiment}|"): file[key].astype(float) for key in keys}


def recorded_runs(recipe: Recipe, record: StudyRecord | None, claims: Path) -> Arrays:
    """Give a recipe's recorded runs, or none if other settings, other code or other data made them."""
    arm = record.arms.get(recipe.experiment.name) if record else None
    if not arm or arm.made_by != recipe.made_by or data_files.changed(arm.files, claims.parent):
        return {}
    return unpacked(runs_file(claims, recipe.experiment.study), recipe.experiment.name)
