"""The wordings that are offered for a document's findings. They lie beside its ledger, in NAME.repairs.toml.

    [[repair]]
    of = ["wall.drift"]
    wording = "the generator drifts, by a median of {{drift}} (see §{{wall.height}})"
    measured.drift = "final distance from the start"

`of` names the main entries of the finding's claims. In the wording, a name in `measured` stands for the
value of the correction's check that is called so. Any other name stands for the section of that entry.
"""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from lecture_audit.model.errors import using

SUFFIX = ".repairs.toml"
BLANK = re.compile(r"\{\{([A-Za-z][\w.-]*)\}\}")
_REPAIRED = ".repaired"


class Repair(msgspec.Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    of: tuple[str, ...]
    wording: str
    measured: dict[str, str] = {}
    rest_stands: bool = False  # of the sentences with these entries, some are right as they are

    def filled(self, values: Mapping[str, str]) -> str:
        """The wording with these values in its blanks, and "…" in any other."""
        return BLANK.sub(lambda blank: values.get(blank[1], "…"), self.wording)

    def figure(self, name: str) -> str:
        """The id that a measured value has once the author has written it."""
        return f"{repair_entry(self.of[0])}.{name}"


def repair_entry(id: str) -> str:
    """The statement that a sentence gets when the author says that it repairs the finding on an entry."""
    return id + _REPAIRED


def faulted_entry(id: str) -> str:
    """The entry that was repaired, for an id that a repair has made. Any other id gives itself."""
    return f"{id}.".partition(f"{_REPAIRED}.")[0].removesuffix(".")


def load(path: Path) -> tuple[Repair, ...]:
    if not path.exists():
        return ()
    with using(path, "damaged repairs: {}"):
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        repairs = msgspec.convert(data.pop("repair", []), tuple[Repair, ...])
        if data:
            raise ValueError(f"unknown key {data.popitem()[0]!r}")
        for each in repairs:
            if not (each.of and each.wording.strip()):
                raise ValueError("each repair needs entries in `of`, and a wording")
            if unused := each.measured.keys() - set(BLANK.findall(each.wording)):
                raise ValueError(f"the wording for {each.of[0]} has no {{{{{unused.pop()}}}}}")
    return repairs
