"""A study's record: `claims/survey/NAME.json`. It holds measured values, run by run, and no verdict."""

import hashlib
import json
import re
from collections.abc import Iterable
from math import isfinite
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

import msgspec

from lecture_audit.model.errors import Unusable
from lecture_audit.model.saving import write_whole
from lecture_audit.settings import Experiment

FORMAT: Final = 1
# Far from the seeds that an audit uses.
FIRST_DESIGN_SEED, FIRST_CONFIRMING_SEED = 1_000_000, 2_000_000


def rounded(values: Iterable[float]) -> list[float | None]:
    """Give the values to five digits. A value that is not finite becomes None."""
    return [float(f"{value:.5g}") if isfinite(value) else None for value in values]


class Series(msgspec.Struct):
    """The values that one condition of a claim was given, run by run."""

    values: list[float | None]  # one for each run
    references: list[float | None]  # what they were compared with: one for each run, or one for all

    @classmethod
    def of(cls, values: Iterable[float], references: Iterable[float]) -> "Series":
        listed = rounded(references)
        return cls(rounded(values), listed[:1] if len(set(listed)) == 1 else listed)


class ClaimRecord(msgspec.Struct):
    """What one claim measured, over the design and on the confirming seeds."""

    fingerprint: str  # of its test and settings
    design: dict[str, Series]  # by the condition's name
    confirming: dict[str, Series]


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

    format: int
    study: str
    commit: str | None
    device: str
    versions: dict[str, str]
    figures: list[str]  # the ids of its printed figures
    settings: list[OpenSetting]
    design_agreement: list[float]  # for each run, how many of those figures it agrees with
    declared_agreement: float  # what the fit gives for the declared choices
    unconfirmed_agreement: list[float]  # of fresh seeds at the best choices, if they did no better than that
    confirming_agreement: list[float]
    claims: dict[str, ClaimRecord]  # by id
    checksum: str = ""

    def without_claims(self) -> dict[str, Any]:
        """Give how the study's settings were chosen, as plain data for the report."""
        return msgspec.to_builtins(msgspec.structs.replace(self, claims={}))


def _checksum(record: StudyRecord) -> str:
    content = msgspec.to_builtins(msgspec.structs.replace(record, checksum=""))
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def save(record: StudyRecord, claims: Path) -> Path:
    """Write a record, and give its path. Each list of numbers takes one line, so that it can be reviewed."""
    content = msgspec.to_builtins(msgspec.structs.replace(record, checksum=_checksum(record)))
    text = json.dumps(content, indent=1, ensure_ascii=False)
    text = re.sub(r"\[\n([-+.,\s\de]|null)*\]", lambda found: json.dumps(json.loads(found[0])), text)
    path = claims / "survey" / f"{quote(record.study, safe='')}.json"
    write_whole(path, f"{text}\n".encode())
    return path


def _load(path: Path) -> StudyRecord:
    remedy = "restore it, or delete it and run the survey again"
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise Unusable(f"{path}: format {content['format']} is newer than this release reads ({FORMAT})")
        record = msgspec.convert(content, StudyRecord)
    except (OSError, ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise Unusable(f"{path}: this is no record of a survey ({error}): {remedy}") from None
    if record.checksum != _checksum(record):
        raise Unusable(f"{path}: it has been altered since the survey wrote it: {remedy}")
    return record


def records_in(claims: Path) -> dict[str, StudyRecord]:
    """Give the records of a suite, by study."""
    return {record.study: record for record in map(_load, sorted(claims.glob("survey/*.json")))}
