"""A ledger, held against its text if there is one: the figures, their places, and the differences."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from lecture_audit.errors import Unusable
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.matching import Match, match
from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.regrouping import regroup
from lecture_audit.record import schema
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import Sense, Value, value_of


@dataclass(frozen=True)
class Difference:
    state: str
    line: int
    column: int
    id: str | None
    message: str
    quote: str = ""  # the sentence as it reads now: for the terminal, never for a stored result

    @property
    def fails(self) -> bool:
        """A changed value is judged. Every other state needs the author."""
        return self.state != "changed"


@dataclass(frozen=True)
class Place:
    section: str
    line: int
    column: int
    record: Record
    gone: bool = False  # removed from the text, and accepted so
    printed: str = ""  # the rest is for figures
    value: Value | None = None
    sense: str = "equal"
    edited: bool = False


@dataclass
class Reading:
    ledger: Ledger
    text: Text | None = None
    path: Path | None = None  # of the text
    matches: list[Match] = field(default_factory=list)
    places: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))
    differences: list[Difference] = field(default_factory=list)
    marks: list[schema.Mark] = field(default_factory=list)
    roles: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.matches = regroup(match(self.ledger, self.text), self.text) if self.text else []
        for each in self.matches:
            self._read_match(each)
        for record in self.ledger.records:
            self._read_record(record)
        self._find_new()
        self._find_inconsistent()
        self.differences.sort(key=lambda each: (each.line, each.column))

    # What the audit asks.

    def _places(self, id: str) -> list[Place]:
        if not self.places.get(id):
            raise Unusable(f"{self.ledger.path.name} has no entry {id}")
        return sorted(self.places[id], key=lambda place: (place.gone, place.line))

    def where(self, id: str) -> list[Place]:
        """In reading order. Only an entry that is wholly gone gives the place where it stood."""
        places = self._places(id)
        return [place for place in places if not place.gone] or places[:1]

    def figure(self, id: str) -> Figure:
        place = self.where(id)[0]
        if not place.value:
            raise Unusable(f"{id} is a statement, not a figure")
        value = place.value
        return Figure(
            id, place.printed, value.low, value.high, value.unit, cast(Sense, place.sense), place.gone
        )

    def edited(self, id: str) -> bool:
        """The figure differs from the one first audited, whether or not that has been accepted."""
        return any(place.edited for place in self.where(id))

    def repaired(self, id: str) -> bool:
        return all(id in place.record.repaired for place in self.where(id))

    def troubles(self, id: str) -> list[Difference]:
        return [each for each in self.differences if each.id == id and each.fails]

    @property
    def figures(self) -> dict[str, str]:
        places = {id: self.where(id)[0] for id in self.places}
        return {id: place.printed for id, place in places.items() if place.value and not place.gone}

    @property
    def sections(self) -> dict[str, str]:
        """Our titles, under the numbers that the text has now."""
        moved: dict[str, Counter[str]] = defaultdict(Counter)
        for each in self.matches:
            moved[each.record.section][each.record.section_of(each.sentence)] += 1
        titles = self.ledger.sections
        renamed = {(moved[old].most_common(1) or [(old, 0)])[0][0]: title for old, title in titles.items()}
        return renamed if len(renamed) == len(titles) else titles

    @property
    def coverage(self) -> schema.Coverage:
        structural = self.text.structural if self.text else self.ledger.structural
        return schema.Coverage(
            numerals=structural + self.roles.total(),
            structural=structural,
            claimed=self.roles["claimed"],
            excused=self.roles["excused"],
            open=self.roles["open"],
        )

    def locate(self, difference: Difference) -> str:
        return f"{self.path or self.ledger.name}:{difference.line}:{difference.column}"

    # How it is put together.

    def _add_figure(self, slot: Slot, place: Place, printed: str, sense: str) -> None:
        now, first = value_of(printed), value_of(slot.was or slot.printed)
        edited = bool(slot.was) if now.same_as(slot.value) else not now.same_as(first)
        values = [Value(end, end, now.unit) for end in (now.low, now.high)] if slot.ends else [now]
        for id, value in zip(slot.ids, values, strict=False):
            self.places[id].append(replace(place, printed=printed, value=value, sense=sense, edited=edited))

    def _read_record(self, record: Record) -> None:
        """What only the ledger can tell: everything if there is no text, else what has been removed."""
        for id in record.statements if record.removed or not self.text else []:
            self.places[id].append(
                Place(record.section, record.line + record.below.get(id, 0), 1, record, record.removed)
            )
        for slot in record.numerals:
            gone, line = record.removed or slot.removed, record.line + slot.below
            if gone or not self.text:
                self._add_figure(slot, Place(record.section, line, 1, record, gone), slot.printed, slot.sense)
            if not gone and not self.text:
                self.roles[_role(slot)] += 1
                if slot.is_open:
                    self.differences.append(Difference("new", line, 1, None, _OPEN.format(slot.printed)))

    def _read_match(self, found: Match) -> None:
        record, sentence, text = found.record, found.sentence, self.text
        assert text
        line, column = text.position(found.sentences[0].start) if found.sentences else (record.line, 1)
        here = Place(record.section_of(sentence), line, column, record)
        quote = text.quote(sentence) if sentence else ""

        def differs(state: str, id: str | None, message: str, at: Place = here) -> None:
            self.differences.append(Difference(state, at.line, at.column, id, message, quote))

        if not sentence:
            for id in record.statements:
                self.places[id].append(here)
            for slot in record.slots:
                self._add_figure(slot, here, slot.printed, slot.sense)
            lines = ", ".join(str(text.position(each.start)[0]) for each in found.sentences[:9])
            for id in record.ids:
                pin = f"{id} could be meant on line {lines}, or more than one entry could: {_PIN.format(id)}"
                differs(found.state, id, pin if lines else f"the sentence with {id} is gone")
            for slot in (slot for slot in record.slots if slot.excuse):
                differs(found.state, None, f"the sentence with the excused {slot.printed} cannot be told")
            return

        reworded = found.state == "reworded"
        for slot, numeral in zip(record.slots, found.numerals, strict=True):
            name = " and ".join(slot.ids) or "an excused figure"
            ids: list[str | None] = [*slot.ids] or [None] * bool(slot.excuse)
            if isinstance(numeral, str):
                self._add_figure(slot, here, slot.printed, slot.sense)
                for each in ids:
                    pin = f"more than one {slot.printed} could be {name}: {_PIN.format(each)}"
                    differs(numeral, each, f"{name} ({slot.printed}) is gone" if numeral == "lost" else pin)
                continue
            at = Place(here.section, *text.position(numeral.start), record)
            self._add_figure(slot, at, numeral.printed, numeral.sense)
            self._mark(slot, numeral)
            if not numeral.value.same_as(slot.value):
                reworded |= slot.constant
                for each in ids:
                    differs("changed", each, f"{name} was {slot.printed} and is now {numeral.printed}", at)
            for id in slot.ids if found.state == "reworded" else []:
                differs("reworded", id, f"the sentence around {id} reads differently", at)
        for id in record.statements:
            at = self._statement_place(id, here, sentence)
            if reworded:
                differs("reworded", id, f"the sentence under {id} reads differently", at)

    def _statement_place(self, id: str, start: Place, sentence: Sentence) -> Place:
        assert self.text
        below, last = start.record.below.get(id, 0), self.text.position(sentence.end - 1)[0]
        place = Place(start.section, min(start.line + below, last), 1, start.record) if below else start
        end = min(sentence.end, self.text.line_end(place.line)) if start.record.below else sentence.end
        self.places[id].append(place)
        self.marks.append(schema.Mark(entry=id, role="statement", start=sentence.start, end=end))
        return place

    def _mark(self, slot: Slot, numeral: Numeral) -> None:
        if not slot.is_open:
            self.roles[_role(slot)] += 1
        for id in slot.ids:
            self.marks.append(schema.Mark(entry=id, role="figure", start=numeral.start, end=numeral.end))
        if slot.excuse:
            self.marks.append(
                schema.Mark(entry=slot.excuse, role="excused", start=numeral.start, end=numeral.end)
            )

    def _find_new(self) -> None:
        if not self.text:
            return
        covered = {
            numeral
            for each in self.matches
            for slot, numeral in zip(each.record.slots, each.numerals, strict=False)
            if not slot.is_open
        }
        disputed = {
            sentence for each in self.matches if each.state == "ambiguous" for sentence in each.sentences
        }
        for sentence in self.text.sentences:
            for numeral in (each for each in sentence.numerals if each not in covered):
                self.roles["open"] += 1
                self.marks.append(schema.Mark(entry=None, role="open", start=numeral.start, end=numeral.end))
                if sentence not in disputed:
                    line, column = self.text.position(numeral.start)
                    self.differences.append(
                        Difference("new", line, column, None, _OPEN.format(numeral.printed))
                    )

    def _find_inconsistent(self) -> None:
        for id in self.places:
            places = [place for place in self.where(id) if place.value]
            if all(
                place.value and places[0].value and place.value.same_as(places[0].value) for place in places
            ):
                continue
            changed = [each for each in self.differences if each.id == id and each.state == "changed"]
            self.differences = [each for each in self.differences if each not in changed]
            at: Difference | Place = changed[0] if changed else places[-1]
            listed = ", ".join(f"{place.printed} on line {place.line}" for place in places)
            self.differences.append(Difference("inconsistent", at.line, at.column, id, f"{id} is {listed}"))


_OPEN = "no claim or excuse covers {}"
_PIN = "put <!-- audit: {} --> just before the one that is meant"


def _role(slot: Slot) -> str:
    return "open" if slot.is_open else "excused" if slot.excuse else "claimed"
