"""A case: one claim or exhibit on one set of parameters, as it is known before anything runs."""

import hashlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import pytest

from lecture_audit.claims import Declared, Pointers
from lecture_audit.ledger.comparison import Comparison, Place, TableCell
from lecture_audit.ledger.pointers import Pointing
from lecture_audit.ledger.repairs import Repair
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Finding
from lecture_audit.model.verdicts import Verdict, place_name
from lecture_audit.plugin.audit import Audit
from lecture_audit.settings import Experiment


def statement_of(test: Callable[..., object]) -> str:
    return " ".join((test.__doc__ or "").split())


@dataclass(frozen=True, eq=False)
class Case:
    """One claim or exhibit, with what its texts and ledgers say of the entries that it rests on."""

    audit: Audit
    id: str  # as in "claims/test_x.py::test_y[parameters]", wherever pytest was started
    test: Callable[..., object]
    declared: Declared
    recorded: Finding | None  # the finding that its decorator puts on record
    is_lucky: bool = False  # It is marked as `seed_dependent`.
    corrects: bool = False  # It is the correction of some finding.
    repairs: tuple[str, ...] = ()  # the statements by which the author says that the text has this correction
    measured: tuple[tuple[str, str], ...] = ()  # each figure that they print, and the check that it quotes
    table: str = ""  # the id of the table in the text whose cells it judges
    explains: tuple[str, ...] = ()  # the ids of the claims whose dependence on the seed it gives the cause of

    @property
    def name(self) -> str:
        """Its parameters in a reader's words, or nothing if it has none."""
        id = self.id.partition("::")[2].partition("[")[2].removesuffix("]")
        return self.declared.case_names.get(id, id.replace("_", " "))

    def table_id(self, index: int = 0) -> str:
        """The id of one of its tables: `test_best_fits` makes "best-fits", and then "best-fits.2"."""
        name = self.id.rpartition("::")[2].removeprefix("test_")
        return re.sub(r"[\W_]+", "-", name).strip("-") + (f".{index + 1}" if index else "")

    @property
    def tables_in_text(self) -> dict[str, tuple[TableCell, ...]]:
        """The cells that it judges, by the id of their table."""
        tables = self.audit.comparisons[self.declared.document].tables if self.table else {}
        return {id: cells for id, cells in tables.items() if id.partition(".")[0] == self.table}

    @property
    def title(self) -> str:
        return statement_of(self.test)

    @property
    def statement(self) -> str:
        return ("The table's cells are as we measure them. " if self.table else "") + self.title

    @property
    def main_entries(self) -> list[str]:
        """Its first statement, or else all its figures."""
        return list(self.declared.statements[:1]) or self.declared.entries

    @property
    def offer(self) -> Repair | None:
        """The wording that we offer in place of its main entries."""
        repairs = self.audit.comparisons[self.declared.document].ledger.repairs
        return next((each for each in repairs if {*each.of} & {*self.main_entries}), None)

    @property
    def repairable_entries(self) -> list[str]:
        """The entries that `accept --repaired` is to name: all that its offered wording stands for.

        There are none for a reference, which is mended by changing its number.
        """
        comparison = self.audit.comparisons[self.declared.document]
        ids = self.offer.of if self.offer else self.main_entries
        return [id for id in ids if comparison.has(id) and not self.declared.inputs_of(Pointers)]

    @cached_property
    def source(self) -> str:
        with suppress(OSError):
            return inspect.getsource(self.test).rstrip("\n")
        return ""

    @cached_property
    def _entries(self) -> list[tuple[Comparison, str]]:
        """The entries that it rests on and that exist. A missing one fails this claim when it runs."""
        named, known = [each.partition(":") for each in self.declared.references], self.audit.comparisons
        return [(known[name], id) for name, _, id in named if name in known and id in known[name].places]

    @cached_property
    def places(self) -> list[Place]:
        """Where its own statements and figures stand, the main one first."""
        own = [(each, id) for each, id in self._entries if each.ledger.name == self.declared.document]
        return [place for each, id in own if id in self.declared.entries for place in each.where(id)]

    @property
    def section(self) -> str:
        return self.places[0].section if self.places else ""

    @property
    def heading(self) -> str:
        return place_name(self.declared.document, self.section, [place.line for place in self.places[:1]])

    def pointing(self, pointers: Pointers) -> Pointing:
        comparison, sentence = self.audit.entry(f"{self.declared.document}:{self.declared.entries[0]}")
        return Pointing.of(comparison, sentence, pointers.to)

    @cached_property
    def _pointings(self) -> list[Pointing]:
        """Where the references that it judges lead."""
        with suppress(Unusable):  # The claim meets the same fault when it runs.
            return list(map(self.pointing, self.declared.inputs_of(Pointers)))
        return []

    @cached_property
    def points_anew(self) -> bool:
        """Whether its references now lead astray, or have been mended though a finding says that they do."""
        all_lead_there = all(each.all_lead_there for each in self._pointings)
        return bool(self._pointings) and all_lead_there == bool(self.recorded)

    @cached_property
    def edited(self) -> bool:
        """Whether it has to hold, since the author has changed one of its figures or repaired a finding."""
        is_repair = bool(self.repairs or self.measured) or self.points_anew
        return is_repair or any(each.edited(id) for each, id in self._entries)

    @property
    def differs(self) -> bool:
        """Whether the text departs from its ledger in something that this case rests on."""
        return any(it.id == id for each, id in self._entries for it in each.differences)

    @property
    def is_revised(self) -> bool:
        """Whether something that it rests on was changed, added or cut, even if `check` is silent."""
        places = (place for each, id in self._entries for place in each.where(id))
        return self.edited or bool(self.table) or any(place.wording.added or place.gone for place in places)

    @property
    def digest(self) -> str:
        """A hash of its test and of all that it takes from the texts, by which a pass is remembered."""
        figures = [each.figure(id) for each, id in self._entries if each.where(id)[0].slot]
        cells = [(it.row, it.column, it.figures) for each in self.tables_in_text.values() for it in each]
        received = figures, cells, self._pointings, self.seeds()
        judged = self.source, received, self.edited, self.measured, self.audit.given
        return hashlib.sha256(repr(judged).encode()).hexdigest()[:16]

    @cached_property
    def troubles(self) -> list[str]:
        """The differences that the author has to settle before it can be judged, each as a line."""
        return list(
            dict.fromkeys(each.describe(it) for each, id in self._entries for it in each.troubles(id))
        )

    @cached_property
    def retired(self) -> bool:
        """Whether the author has removed its statement or all its figures, or has repaired what it faults."""
        main = self.main_entries
        found = [(each, id) for each, id in self._entries[: len(main)] if id in main]
        settled = [
            not each.has(id) or (self.recorded and each.repaired(id) and not each.edited(id))
            for each, id in found
        ]
        return bool(self.declared.kind) and len(found) == len(main) and all(settled)

    @property
    def finding(self) -> Finding | None:
        """Its finding, while that is in force. A finding is about the figures as they were first audited."""
        return None if self.edited else self.recorded

    @property
    def allowed(self) -> Verdict:
        """Its verdict on record. A mark, like a finding, speaks only for the figures that were tested."""
        return "holds" if self.edited else self.marked

    @property
    def marked(self) -> Verdict:
        """The verdict that its decorators name."""
        return self.recorded.verdict if self.recorded else "seed-dependent" if self.is_lucky else "holds"

    @cached_property
    def recorded_runs(self) -> int:
        """How many runs of the survey's record count for it. All its experiments must have them."""
        runs = [self.audit.recorded(each).values() for each in self.declared.experiments]
        return min((min(map(len, arrays), default=0) for arrays in runs), default=0)

    def seeds(self, experiment: Experiment | None = None) -> range:
        """The seeds that it is first judged on. A claim, unlike an exhibit, has the same for all its runs."""
        is_exhibit = self.table or not self.declared.kind
        experiments = [experiment] if experiment and is_exhibit else self.declared.experiments
        counts = [self.audit.seed_count or each.seeds for each in experiments]
        return self.audit.seeds(min(counts, default=0))


CASE = pytest.StashKey[Case]()  # Each of pytest's items that is a claim or an exhibit has its case here.
