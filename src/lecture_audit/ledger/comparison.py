"""The comparison of a text with its ledger, as a value. Every command and the audit are views of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lecture_audit.ledger.contents import Ledger, Slot, Wording
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairs import Repair, repair_entry
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import DifferenceState, NoteState
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import Value

State = DifferenceState | NoteState
Role = Literal["claimed", "excused", "structural", "open", "unaudited"]
Cover = Literal["claimed", "no claim", "open", "unaudited", "heading"]


@dataclass(frozen=True)
class Difference:
    """Something in which a text departs from its ledger. A note has the same shape, and fails nothing."""

    state: State
    line: int
    column: int
    id: str | None
    message: str
    match: Match | None = None  # the sentences that it is about
    numeral: Numeral | None = None

    @property
    def needs_author(self) -> bool:
        """Whether it stops the audit. A changed value does not, since the audit judges it."""
        return self.state != "changed"


@dataclass(frozen=True)
class Place:
    """One of the places in which an entry stands. An entry is a statement, a figure or a table."""

    wording: Wording
    line: int
    gone: bool = False  # It has been removed from the text, and the author has accepted that.
    slot: Slot | None = None  # of a figure
    value: Value | None = None

    @property
    def section(self) -> str:
        return self.wording.section


@dataclass(frozen=True, eq=False)
class Row:
    """One sentence as it reads now, or as the ledger has it if there is no text."""

    match: Match
    wording: Wording
    sentence: Sentence | None
    heading: int  # how many headings come before it or open it
    unaudited: bool  # Its section has not been adopted.

    @property
    def cover(self) -> Cover:
        """How the audit accounts for the sentence."""
        if self.wording.ids:
            return "claimed"
        if self.wording.heading:
            return "heading"
        return "no claim" if self.wording.no_claim else "unaudited" if self.unaudited else "open"

    def numerals(self) -> Iterator[tuple[Slot, Numeral | None, Role]]:
        """Each slot, with its numeral in the text and how the audit accounts for it."""
        has_summary = any(slot.ids and slot.seeds for slot in self.wording.numerals)
        for index, slot in enumerate(self.wording.numerals):
            role: Role = "unaudited" if self.unaudited else "open"
            if slot.excuse:
                role = "excused"
            elif not slot.is_open or self.wording.cell or (slot.counts_seeds and has_summary):
                role = "claimed"
            elif slot.notation:
                role = "structural"
            yield slot, self.sentence.numerals[index] if self.sentence else None, role


@dataclass(frozen=True)
class TableCell:
    """A cell of a marked table. See `tables.py`."""

    row: str
    column: str
    line: int
    figures: tuple[Figure, ...]  # its numerals that have no other role
    has_numerals: bool
    is_ours: bool  # It is as `lecture-audit tables` wrote it.


@dataclass(frozen=True)
class Comparison:
    ledger: Ledger
    text: Text | None
    path: Path | None  # of the text
    matches: tuple[Match, ...]
    rows: tuple[Row, ...]
    places: Mapping[str, tuple[Place, ...]]  # by id, in reading order, with those that are gone last
    tables: Mapping[str, tuple[TableCell, ...]]  # by the id in each table's mark
    renumbered: Mapping[str, str]  # the number that each of the ledger's sections has now
    differences: tuple[Difference, ...]
    notes: tuple[Difference, ...]

    def where(self, id: str) -> list[Place]:
        """The places of an entry. Only one that is wholly gone gives the place where it stood."""
        if id not in self.places:
            raise Unusable(f"{self.ledger.path.name} has no entry {id}")
        return [place for place in self.places[id] if not place.gone] or [self.places[id][0]]

    def has(self, id: str) -> bool:
        """Whether the entry stands in the text."""
        return id in self.places and not self.places[id][0].gone

    def figure(self, id: str) -> Figure:
        place = self.where(id)[0]
        if not (place.slot and place.value):
            raise Unusable(f"{id} is a statement, not a figure")
        return Figure.of(id, place.slot.printed, place.value, place.slot.meaning, place.gone)

    @property
    def figures(self) -> dict[str, str]:
        """Each figure that the text has, as it is printed."""
        return {id: at.slot.printed for id, (at, *_) in self.places.items() if at.slot and not at.gone}

    @property
    def sections(self) -> dict[str, str]:
        """Our titles, under the numbers that the text has now, unless two would get the same."""
        titles = {self.renumbered.get(old, old): title for old, title in self.ledger.sections.items()}
        return titles if len(titles) == len(self.ledger.sections) else self.ledger.sections

    def edited(self, id: str) -> bool:
        """Whether a figure differs from the one first audited, or a table has a number of the author's."""
        return any(
            place.slot.was if place.slot else place.wording.cell and not place.wording.ours
            for place in self.where(id)
            if place.slot or place.wording.numerals
        )

    def repaired(self, id: str) -> bool:
        """Whether every sentence with this entry is a repair, or has one added to it in its section."""
        repair = repair_entry(id)
        if not self.has(repair):
            return False
        repairs = [row for row in self.rows if repair in row.wording.statements]
        added_under = {row.heading for row in repairs if id not in row.wording.ids}
        return all(row in repairs or row.heading in added_under for row in self.rows if id in row.wording.ids)

    def troubles(self, id: str) -> list[Difference]:
        """The differences that the author has to settle before a claim on this entry can be judged."""
        return [each for each in self.differences if each.id == id and each.needs_author]

    def offered(self, repair: Repair, measured: Mapping[str, str] | None = None) -> str:
        """An offered wording, with the sections that it points to and any `measured` values filled in."""
        sections = {id: places[0].section for id, places in self.places.items() if id not in repair.measured}
        return repair.filled(sections | dict(measured or {}))

    def describe(self, difference: Difference) -> str:
        """Give a difference on one line: its place, its state and its message."""
        return f"{self.locate(difference)}: {difference.state}: {difference.message}"

    def locate(self, difference: Difference) -> str:
        return f"{self.path or self.ledger.name}:{difference.line}:{difference.column}"
