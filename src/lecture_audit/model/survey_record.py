"""A study's record, in `claims/survey/`. It holds no verdict.

`NAME.json` says how the settings were chosen, and `NAME.npz` holds the arrays of fresh runs under them.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

import msgspec

from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.saving import write_whole
from lecture_audit.settings import Experiment

FORMAT: Final = 2
# Far from the seeds that an audit uses.
FIRST_DESIGN_SEED, FIRST_RECORDED_SEED = 1_000_000, 2_000_000


class RecordedArm(msgspec.Struct):
    """What made the recorded runs of one experiment. They count only while both are unchanged."""

    made_by: str  # a digest of its settings and its training code
    files: dict[str, str]  # the fingerprints of the data files that it read


class OpenSetting(msgspec.Struct):
    """An assumed setting that lists choices, with the one that is taken, and what the survey found."""

    name: str  # with the arms that it belongs to, if two of a study's settings have one name
    setting: str  # the name of its field
    choices: list[Any]  # The first is the declared one.
    chosen: int = 0
    gains: list[float] = []  # how many more printed figures a run agrees with under each than the first
    margins: list[float] = []  # A gain within its margin is a tie.
    runs: list[int] = []  # the choice that each run of the design had, by its place in `choices`

    def __post_init__(self) -> None:
        """Give back the tuples that JSON could only store as lists."""
        self.choices = [tuple(each) if isinstance(each, list) else each for each in self.choices]

    def applies_to(self, experiment: Experiment) -> bool:
        """Say whether an experiment has this setting, and lists just these choices for it."""
        origin = experiment.origins.get(self.setting)
        return bool(origin and list(origin.choices) == self.choices)


class StudyRecord(msgspec.Struct):
    """What the survey found for one study. Every audit uses the settings that it chose."""

    study: str
    format: int = FORMAT
    figures: list[str] = []  # the ids of its printed figures
    settings: list[OpenSetting] = []
    design_agreement: list[float] = []  # for each run, how many of those figures it agrees with
    declared_agreement: float = 0.0  # what the fit gives for the declared choices
    unconfirmed_agreement: list[float] = []  # of fresh seeds at the best choices, if they did no better
    confirming_agreement: list[float] = []
    commit: str | None = None  # This and the fields below are about the recorded runs.
    device: str = ""
    versions: dict[str, str] = {}
    seeds: int = 0
    arms: dict[str, RecordedArm] = {}  # by the experiment's name
    runs_checksum: str = ""
    claims: dict[str, Any] = {}  # Format 1 had measured values here. It names no code, so they do not count.
    checksum: str = ""

    def for_the_report(self) -> dict[str, Any]:
        """Give how the study's settings were chosen, as plain data."""
        return msgspec.to_builtins(msgspec.structs.replace(self, arms={}, claims={}))


def _checksum(content: bytes | dict[str, Any]) -> str:
    if isinstance(content, dict):
        content = json.dumps(content | {"checksum": ""}, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:16]


def runs_file(claims: Path, study: str) -> Path:
    """Give the path of a study's recorded runs."""
    return claims / "survey" / f"{quote(study, safe='')}.npz"


def save(record: StudyRecord, runs: bytes, claims: Path) -> Path:
    """Write a record and its runs, and give its path. A list of numbers takes one line, to be readable."""
    record = msgspec.structs.replace(record, format=FORMAT, claims={}, runs_checksum=_checksum(runs))
    content = msgspec.to_builtins(record)
    text = json.dumps(content | {"checksum": _checksum(content)}, indent=1, ensure_ascii=False)
    text = re.sub(r"\[\n[-+.,\s\de]*\]", lambda found: json.dumps(json.loads(found[0])), text)
    write_whole(path := runs_file(claims, record.study), runs)
    write_whole(path.with_suffix(".json"), f"{text}\n".encode())
    return path.with_suffix(".json")


def _load(path: Path) -> StudyRecord:
    remedy = "restore it, or delete it and run the survey again"
    with using(path, "this is no record of a survey ({}): " + remedy):
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise Unusable(f"{path}: format {content['format']} is newer than this release reads ({FORMAT})")
        record = msgspec.convert(content, StudyRecord)
    with using(arrays := runs_file(path.parents[1], record.study)):
        runs = _checksum(arrays.read_bytes()) if record.arms else ""
    if (record.checksum, record.runs_checksum) != (_checksum(content), runs):
        raise Unusable(f"{path}: it or its .npz has been altered since the survey wrote it: {remedy}")
    return record


def records_in(claims: Path) -> dict[str, StudyRecord]:
    """Give the records of a suite, by study."""
    return {record.study: record for record in map(_load, sorted(claims.glob("survey/*.json")))}
