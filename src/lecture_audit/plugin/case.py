"""A case: one claim or exhibit on one set of parameters, as it is known before anything runs."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from lecture_audit.claims import Declared, Pointers
from lecture_audit.ledger.pointers import Pointing
from lecture_audit.ledger.reading import Difference, Place, Reading, TableCell
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Finding
from lecture_audit.model.survey_record import StudyRecord
from lecture_audit.model.verdicts import place_name
from lecture_audit.plugin.audit import Audit
from lecture_audit.settings import Choice, Experiment, all_choices
from lecture_audit.train.trial import Trial


def statement_of(test: Callable[..., object]) -> str:
    return " ".join((test.__doc__ or "").split())


@dataclass(frozen=True, eq=False)
class Case:
    audit: Audit
    id: str  # as in "claims/test_x.py::test_y[parameters]", wherever pytest was started
    test: Callable[..., object]
    declared: Declared
    parameters: str
    recorded: Finding | None  # the finding that its decorator puts on record
    corrects: bool  # It is the correction of some finding.
    repairs: tuple[str, ...] = ()  # the entries that have been repaired to say this correction
    measured: tuple[tuple[str, str], ...] = ()  # each figure that they print, and the check that it quotes
    table: str = ""  # the id of the table in the text whose cells it judges

    def table_id(self, index: int = 0) -> str:
        """The first table that `test_best_fits` makes is "best-fits", and the next "best-fits.2"."""
        name = self.id.rpartition("::")[2].removeprefix("test_")
        return re.sub(r"[\W_]+", "-", name).strip("-") + (f".{index + 1}" if index else "")

    @property
    def tables_in_text(self) -> dict[str, tuple[TableCell, ...]]:
        """The cells that it judges, by the id of their table."""
        tables = self.audit.readings[self.declared.document].tables if self.table else {}
        return {id: cells for id, cells in tables.items() if id.partition(".")[0] == self.table}

    @property
    def statement(self) -> str:
        return ("The table's cells are as we measure them. " if self.table else "") + statement_of(self.test)

    @property
    def main_entries(self) -> list[str]:
        """Its first statement, or else all its figures."""
        return list(self.declared.statements[:1]) or self.declared.entries

    @property
    def source(self) -> str:
        with suppress(OSError):
            return inspect.getsource(self.test).rstrip("\n")
        return ""

    @cached_property
    def _entries(self) -> list[tuple[Reading, str]]:
        """The entries that exist. A missing one fails this claim when it runs, and no other."""
        named = [reference.partition(":") for reference in self.declared.references]
        readings = self.audit.readings
        return [
            (readings[name], id) for name, _, id in named if name in readings and id in readings[name].places
        ]

    @cached_property
    def places(self) -> list[Place]:
        """Where its own statements and figures stand, the main one first."""
        own = [
            (reading, id) for reading, id in self._entries if reading.ledger.name == self.declared.document
        ]
        return [place for reading, id in own if id in self.declared.entries for place in reading.where(id)]

    @property
    def section(self) -> str:
        return self.places[0].section if self.places else ""

    @property
    def heading(self) -> str:
        return place_name(self.declared.document, self.section, [place.line for place in self.places[:1]])

    @cached_property
    def edited(self) -> bool:
        """It has to hold: a figure differs from the one first audited, or a finding has been repaired."""
        is_repair = bool(self.repairs or self.measured) or self._pointers_mended
        return is_repair or any(reading.edited(id) for reading, id in self._entries)

    def pointing(self, pointers: Pointers) -> Pointing:
        reading, sentence = self.audit.entry(f"{self.declared.document}:{self.declared.entries[0]}")
        return Pointing.of(reading, sentence, pointers.to)

    @property
    def _pointers_mended(self) -> bool:
        """A section's number is no part of a sentence's wording, so the ledger sees no edit in this."""
        if not (self.recorded and self.declared.pointers):
            return False
        with suppress(Unusable):  # The claim meets the same fault when it runs.
            return all(self.pointing(each).all_lead_there for each in self.declared.pointers)
        return False

    @property
    def touched(self) -> bool:
        """`--changed` selects it."""
        differing = any(each.id == id for reading, id in self._entries for each in reading.differences)
        return self.edited or self.unconfirmed or differing

    @property
    def unconfirmed(self) -> bool:
        """A sentence that it rests on has been reworded, and nobody has said that it means the same."""
        return any(reading.unconfirmed(id) for reading, id in self._entries)

    @cached_property
    def troubles(self) -> list[tuple[Reading, Difference]]:
        """The differences that the author has to settle before it can be judged."""
        found = [(reading, each) for reading, id in self._entries for each in reading.troubles(id)]
        notes = [(reading, each) for reading, id in self._entries for each in reading.notes if each.id == id]
        return found + [(reading, each) for reading, each in notes if each.state == "unconfirmed"]

    @cached_property
    def retired(self) -> bool:
        """The author has removed its statement or all its figures, or has repaired what it faults."""
        main = self.main_entries
        found = [(reading, id) for reading, id in self._entries[: len(main)] if id in main]
        settled = [each.where(id)[0].gone or (self.recorded and each.repaired(id)) for each, id in found]
        return bool(self.declared.kind) and len(found) == len(main) and all(settled)

    @property
    def finding(self) -> Finding | None:
        """A finding is about the figures as audited. Once one is edited, the claim has to hold."""
        return None if self.edited else self.recorded

    @property
    def record(self) -> StudyRecord | None:
        """That of the study in which it was surveyed. Its part of it may have lapsed since."""
        return next((each for each in self.audit.records.values() if self.id in each.claims), None)

    @property
    def variations(self) -> list[Choice]:
        """What `--sensitivity` tries, one at a time: each choice that its experiments do not have."""
        wanted = self.audit.options.sensitivity and self.declared.kind and not self.table
        others = [
            choice
            for experiment in (self.declared.experiments if wanted else [])
            for choice in all_choices(experiment)
            if choice.value != getattr(self.audit.settings_of(experiment), choice.setting)
        ]
        return list(dict.fromkeys(others))

    def seeds(self, experiment: Experiment | None = None) -> range:
        """Those that it is first judged on. A claim, unlike an exhibit, sees all its runs on the same."""
        is_exhibit = self.table or not self.declared.kind
        experiments = [experiment] if experiment and is_exhibit else self.declared.experiments
        counts = [self.audit.options.seeds or each.seeds for each in experiments]
        return self.audit.seeds(min(counts, default=0))

    def trials(self) -> list[Trial]:
        """The training that it is known to need."""
        return [
            trial
            for experiment in ([] if self.troubles else self.declared.experiments)
            for choices in [[], *([each] for each in self.variations)]
            for trial in self.audit.trials(experiment, self.seeds(experiment), choices)
        ]
