"""A ledger, held against its text if there is one: the figures, their places, and the differences.

A reading is a value. `comparing.py` makes one, and an edit of the ledger leads to a new one.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.records import Ledger, Record
from lecture_audit.model import schema
from lecture_audit.model.errors import Unusable
from lecture_audit.text.senses import Meaning
from lecture_audit.text.sentences import Sentence, Text
from lecture_audit.text.values import Value

Standing = Literal["claimed", "no claim", "open", "unaudited", "heading"]


@dataclass(frozen=True)
class Difference:
    """Something in which the text departs from its ledger. A note has the same shape, and fails nothing."""

    state: str
    line: int
    column: int
    id: str | None
    message: str
    quote: str = ""  # the sentence as it reads now: for the terminal, never for a stored result
    sentence: tuple[int, int] | None = None  # the line and column at which that sentence starts

    @property
    def fails(self) -> bool:
        """A changed value is judged. Every other state needs the author."""
        return self.state != "changed"


@dataclass(frozen=True)
class Place:
    """Where an entry stands. An entry is a statement or a figure, and may stand in several places."""

    section: str
    line: int
    column: int
    record: Record
    gone: bool = False  # removed from the text, and accepted so
    reworded: bool = False  # since the ledger was written
    printed: str = ""  # the rest is for figures
    value: Value | None = None
    meaning: Meaning = field(default=Meaning())
    edited: bool = False


@dataclass(frozen=True)
class Accounted:
    """A sentence of the text, and how the audit accounts for it."""

    section: str
    line: int
    column: int
    standing: Standing
    ids: tuple[str, ...]  # of its statements and figures
    reason: str  # why it needs no claim
    refers: tuple[str, ...]  # the text's own sections that it points to
    sentence: Sentence | None  # None if the audit was given no text
    heading: bool
    unaudited: bool  # its section has not been adopted


@dataclass(frozen=True)
class TableCell:
    """A cell of a table that the audit rebuilds. See `tables.py`."""

    row: str
    column: str
    section: str
    line: int
    figures: tuple[Figure, ...]  # its numerals that have no other role; an unclear one has no value
    has_numerals: bool
    edited: bool  # it is not as `lecture-audit tables` wrote it


@dataclass(frozen=True)
class Reading:
    ledger: Ledger
    text: Text | None
    path: Path | None  # of the text
    matches: tuple[Match, ...]
    places: Mapping[str, tuple[Place, ...]]  # by id, in reading order, with those that are gone last
    differences: tuple[Difference, ...]
    notes: tuple[Difference, ...]  # in the states "unclaimed", "unconfirmed", "dangling" and "empty"
    marks: tuple[schema.Mark, ...]
    roles: Mapping[str, int]  # how many numerals are structural, claimed, excused, open and unaudited
    sentences: tuple[Accounted, ...]
    tables: Mapping[str, tuple[TableCell, ...]]  # by the id in each table's mark

    def where(self, id: str) -> list[Place]:
        """In reading order. Only an entry that is wholly gone gives the place where it stood."""
        if id not in self.places:
            raise Unusable(f"{self.ledger.path.name} has no entry {id}")
        return [place for place in self.places[id] if not place.gone] or [self.places[id][0]]

    def figure(self, id: str) -> Figure:
        place = self.where(id)[0]
        if not place.value:
            raise Unusable(f"{id} is a statement, not a figure")
        return Figure.of(id, place.printed, place.value, place.meaning, place.gone)

    def edited(self, id: str) -> bool:
        """The figure differs from the one first audited, whether or not that has been accepted."""
        return any(place.edited for place in self.where(id))

    def repaired(self, id: str) -> bool:
        """Every sentence with this entry has the very wording that was accepted as its repair."""
        return all(id in place.record.repaired and not place.reworded for place in self.where(id))

    def unconfirmed(self, id: str) -> bool:
        """It has been reworded or moved since it was tested, and nobody has accepted it by name."""
        return any(id in place.record.unconfirmed and not place.gone for place in self.where(id))

    def troubles(self, id: str) -> list[Difference]:
        return [each for each in self.differences if each.id == id and each.fails]

    def refers(self, id: str) -> list[str]:
        """The text's own sections that the sentences with this entry point to."""
        return [label for each in self.sentences if id in each.ids for label in each.refers]

    @property
    def figures(self) -> dict[str, str]:
        places = {id: self.where(id)[0] for id in self.places}
        return {id: place.printed for id, place in places.items() if place.value and not place.gone}

    @property
    def sections(self) -> dict[str, str]:
        """Our titles, under the numbers that the text has now."""
        moved: dict[str, Counter[str]] = defaultdict(Counter)
        for each in self.matches:
            if each.sentence:
                moved[each.record.section][each.record.section_of(each.sentence)] += 1
        titles = self.ledger.sections
        renamed = {(moved[old].most_common(1) or [(old, 0)])[0][0]: title for old, title in titles.items()}
        return renamed if len(renamed) == len(titles) else dict(titles)

    @property
    def coverage(self) -> schema.Coverage:
        return schema.Coverage(
            numerals=sum(self.roles.values()),
            structural=self.roles["structural"],
            claimed=self.roles["claimed"],
            excused=self.roles["excused"],
            open=self.roles["open"],
            unaudited=self.roles["unaudited"],
        )

    @property
    def unaudited(self) -> list[schema.Unaudited]:
        parts: list[schema.Unaudited] = []
        for each in self.sentences:
            if each.unaudited and (each.heading or not parts):
                parts.append(schema.Unaudited(section=each.section, line=each.line, last_line=each.line))
            elif each.unaudited:
                parts[-1].last_line = each.line
        return parts

    @property
    def sentence_coverage(self) -> dict[Standing, int]:
        """How many sentences there are of each standing. Headings without a claim are left out."""
        counts = Counter(each.standing for each in self.sentences)
        return {each: counts[each] for each in ("claimed", "no claim", "open", "unaudited")}

    def locate(self, difference: Difference) -> str:
        return f"{self.path or self.ledger.name}:{difference.line}:{difference.column}"
