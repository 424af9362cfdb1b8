"""Making a reading: each sentence of the text is compared with its record."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.matching import Match, match
from lecture_audit.ledger.reading import Accounted, Corrected, Difference, Place, Reading, Standing
from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.ledger.regrouping import regroup
from lecture_audit.record import schema
from lecture_audit.text.numerals import BROKEN_BY_LINE
from lecture_audit.text.senses import Meaning
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import Value, value_of

_PIN = "put <!-- audit: {} --> just before the one that is meant"


def understood(slot: Slot, numeral: Numeral) -> tuple[Value, Meaning]:
    """What the author has said of an unclear numeral holds for as long as it is printed the same."""
    is_settled = slot.means or numeral.meaning.unclear == BROKEN_BY_LINE
    if is_settled and slot.agrees_with(numeral):
        return slot.value, slot.meaning
    return numeral.value, numeral.meaning


def _role(slot: Slot, unaudited: bool, is_judged: bool) -> str:
    if slot.is_open and not is_judged:
        return "unaudited" if unaudited else "open"
    return "excused" if slot.excuse else "claimed"


def _standing(record: Record | None, is_heading: bool, unaudited: bool) -> Standing:
    if record and record.ids:
        return "claimed"
    if is_heading:
        return "heading"
    return "no claim" if record and record.no_claim else "unaudited" if unaudited else "open"


def _with_parents(sections: Iterable[str]) -> set[str]:
    return {label.rsplit(".", depth)[0] for label in sections for depth in range(3)}


class _Comparison:
    """What has been found so far."""

    def __init__(self) -> None:
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.differences: list[Difference] = []
        self.notes: list[Difference] = []
        self.marks: list[schema.Mark] = []
        self.roles = dict.fromkeys(("structural", "claimed", "excused", "open", "unaudited"), 0)
        self.sentences: list[Accounted] = []
        self.corrected: list[Corrected] = []

    def add_figure(self, slot: Slot, place: Place, printed: str, value: Value, meaning: Meaning) -> None:
        first = value_of(slot.was) if slot.was else slot.value
        edited = bool(slot.was) if value.same_as(slot.value) else not value.same_as(first)
        edited |= not meaning.same_as(slot.meaning)
        parts = (
            zip(slot.ends, value.parts or (value, value), strict=True)
            if slot.ends
            else [(slot.figure, value)]
        )
        for id, part in parts:
            if id:
                self.places[id].append(
                    replace(place, printed=printed, value=part, meaning=meaning, edited=edited)
                )

    def add_as_recorded(self, record: Record, place: Place) -> None:
        for id in record.statements:
            self.places[id].append(replace(place, line=place.line + record.below.get(id, 0)))
        for slot in record.numerals:
            if slot.ids:
                at = replace(place, line=place.line + slot.below)
                self.add_figure(slot, at, slot.printed, slot.value, slot.meaning)

    def add_unconfirmed(self, record: Record, at: Difference) -> None:
        for id in record.unconfirmed:
            message = f"the wording under {id} has changed since it was tested"
            self.notes.append(replace(at, state="unconfirmed", id=id, message=message))

    def add_dangling(self, ledger: Ledger) -> None:
        """References that an edit has left pointing nowhere. Those that never led anywhere are for claims."""
        sections = _with_parents(each.section for each in self.sentences)
        live = [record for record in ledger.records if not record.removed]
        known = {label for each in live for label in each.refers} - _with_parents(e.section for e in live)
        for each in self.sentences if sections - {""} else []:
            for label in dict.fromkeys(label for label in each.refers if label not in sections | known):
                message = f"it points to section {label}, which the text does not have"
                start = each.line, each.column
                self.notes.append(Difference("dangling", *start, None, message, sentence=start))

    def add_inconsistent(self) -> None:
        found = []
        for id, everywhere in self.places.items():
            places = [(place, place.value) for place in everywhere if place.value and not place.gone]
            if not all(value.same_as(places[0][1]) for _, value in places):
                found.append((id, sorted((place for place, _ in places), key=lambda each: each.line)))
        changed = {each.id: each for each in reversed(self.differences) if each.state == "changed"}
        ids = {id for id, _ in found}
        self.differences = [
            each for each in self.differences if each.state != "changed" or each.id not in ids
        ]
        for id, disagreeing in found:
            at = changed.get(id) or Difference("", disagreeing[-1].line, disagreeing[-1].column, id, "")
            listed = ", ".join(f"{place.printed} on line {place.line}" for place in disagreeing)
            self.differences.append(replace(at, state="inconsistent", message=f"{id} is {listed}"))

    def without_text(self, ledger: Ledger) -> None:
        unaudited = False
        for record in (each for each in ledger.records if not each.removed):
            unaudited = record.unaudited or (unaudited and not record.heading)
            self.add_as_recorded(record, Place(record.section, record.line, 1, record))
            self.add_unconfirmed(record, Difference("", record.line, 1, None, ""))
            self.roles["structural"] += record.structural
            for slot in record.numerals:
                is_judged = slot.counts_seeds and any(each.ids and each.seeds for each in record.numerals)
                self.roles[role := _role(slot, unaudited, is_judged)] += 1
                if role == "open":
                    message = f"no claim or excuse covers {slot.printed}"
                    self.differences.append(Difference("new", record.line + slot.below, 1, None, message))
            standing = _standing(record, record.heading, unaudited)
            self.sentences.append(
                Accounted(
                    record.section,
                    record.line,
                    1,
                    standing,
                    record.ids,
                    record.no_claim,
                    record.refers,
                    None,
                    record.heading,
                    unaudited,
                )
            )
            if record.repaired:
                slots = [slot for slot in record.numerals if slot.corrected or slot.figure]
                figures = tuple(Figure.of(s.figure, s.printed, s.value, s.meaning) for s in slots)
                self.corrected.append(Corrected(record.repaired, record.line, figures))


class _TextComparison(_Comparison):
    def __init__(self, text: Text, matches: list[Match]) -> None:
        super().__init__()
        self.text = text
        self.returned = {id for each in matches if each.record.removed for id in each.record.ids}
        self.disputed = {
            s for rivals in {m.sentences for m in matches if m.state == "ambiguous"} for s in rivals
        }
        by_sentence = {each.sentence: each for each in matches if each.sentence}
        unaudited = False
        for sentence in text.sentences:
            found = by_sentence.get(sentence)
            unaudited = bool(found and found.record.unaudited) or (unaudited and not sentence.heading)
            self.add_sentence(sentence, found, unaudited)
        for found in matches:
            if not found.sentence:
                self.add_missing(found)

    def about(self, sentence: Sentence) -> Difference:
        start = self.text.position(sentence.start)
        return Difference("", *start, None, "", self.text.quote(sentence), start)

    def differs(self, sentence: Sentence, state: str, id: str, message: str, at: Place) -> None:
        about = self.about(sentence)
        self.differences.append(
            replace(about, state=state, line=at.line, column=at.column, id=id or None, message=message)
        )

    def add_missing(self, found: Match) -> None:
        """An entry that is back in an earlier wording has not been lost with its later one."""
        record, rivals = found.record, [self.text.position(each.start) for each in found.sentences[:9]]
        start = rivals[0] if rivals else (record.line, 1)
        at = Difference(found.state, *start, None, "", sentence=start if rivals else (record.line, 0))
        if not rivals and record.ids and self.returned.issuperset(record.ids):
            return
        self.add_as_recorded(record, Place(record.section, *start, record, reworded=True))
        lines = ", ".join(str(line) for line, _ in rivals)
        for id in dict.fromkeys(record.ids):
            pin = f"{id} could be meant on line {lines}, or more than one entry could: {_PIN.format(id)}"
            self.differences.append(
                replace(at, id=id, message=pin if rivals else f"the sentence with {id} is gone")
            )
        for slot in (slot for slot in record.numerals if slot.excuse and not self.returned):
            fate = "cannot be told from another" if rivals else "is gone"
            self.differences.append(
                replace(at, message=f"the sentence with the excused {slot.printed} {fate}")
            )

    def add_sentence(self, sentence: Sentence, found: Match | None, unaudited: bool) -> None:
        record, start = found.record if found else None, self.text.position(sentence.start)
        self.roles["structural"] += sentence.structural
        slots = {numeral: slot for slot, numeral in found.pairs} if found else {}
        is_new = False
        for numeral in sentence.numerals:
            is_judged = numeral.meaning.counts_seeds and any(
                slot.ids and each.meaning.seeds for each, slot in slots.items() if isinstance(each, Numeral)
            )
            role = _role(slots.get(numeral, Slot("")), unaudited, is_judged)
            self.roles[role] += 1
            if role == "open":
                self.add_open(sentence, numeral)
                is_new = True
        if found:
            self.add_match(found, sentence)
        standing = _standing(record, bool(sentence.heading), unaudited)
        is_changed = not found or found.state == "reworded"
        if is_changed and standing != "claimed" and not (unaudited or is_new or sentence in self.disputed):
            message = "this sentence is new or changed, and no claim covers it"
            self.notes.append(replace(self.about(sentence), state="unclaimed", message=message))
        if is_changed and standing == "no claim":
            standing = "open"
        section = record.section_of(sentence) if record else sentence.section
        ids, reason = (record.ids, record.no_claim) if record else ((), "")
        self.sentences.append(
            Accounted(
                section,
                *start,
                standing,
                ids,
                reason,
                sentence.refers,
                sentence,
                bool(sentence.heading),
                unaudited,
            )
        )

    def add_open(self, sentence: Sentence, numeral: Numeral) -> None:
        self.marks.append(schema.Mark(entry=None, role="open", start=numeral.start, end=numeral.end))
        if sentence not in self.disputed:
            line, column = self.text.position(numeral.start)
            message = f"no claim or excuse covers {numeral.describe()}"
            self.differences.append(
                replace(self.about(sentence), state="new", line=line, column=column, message=message)
            )

    def add_match(self, found: Match, sentence: Sentence) -> None:
        record = found.record
        if not record.has_roles:
            return
        start = self.text.position(sentence.start)
        here = Place(record.section_of(sentence), *start, record, reworded=found.is_reworded)
        for slot, numeral in found.pairs:
            if isinstance(numeral, str):
                self.add_missing_numeral(sentence, slot, numeral, here)
            elif not slot.is_open:
                self.add_numeral(found, slot, numeral, here)
        for id in record.statements:
            at = self.add_statement(id, here, sentence)
            if found.is_reworded:
                self.differs(sentence, "reworded", id, f"the sentence under {id} reads differently", at)
        if record.removed and not found.is_reworded:
            for id in dict.fromkeys(record.ids) or [""]:
                self.differs(
                    sentence, "changed", id, f"an earlier wording is back, with {id or 'its excuses'}", here
                )
        if record.unconfirmed and not found.is_reworded:
            self.add_unconfirmed(record, self.about(sentence))
        if record.repaired and not found.is_reworded:
            figures = tuple(
                Figure.of(slot.figure, numeral.printed, *understood(slot, numeral))
                for slot, numeral in found.pairs
                if (slot.corrected or slot.figure) and not isinstance(numeral, str)
            )
            self.corrected.append(Corrected(record.repaired, here.line, figures))

    def add_missing_numeral(self, sentence: Sentence, slot: Slot, state: str, here: Place) -> None:
        name = " and ".join(slot.ids) or "an excused figure"
        if state == "lost" and slot.ids and self.returned.issuperset(slot.ids):
            return
        self.add_figure(slot, here, slot.printed, slot.value, slot.meaning)
        for id in slot.ids or ([""] if slot.excuse else []):
            pin = f"more than one {slot.printed} could be {name}: {_PIN.format(id)}"
            self.differs(
                sentence, state, id, f"{name} ({slot.printed}) is gone" if state == "lost" else pin, here
            )

    def add_numeral(self, found: Match, slot: Slot, numeral: Numeral, here: Place) -> None:
        sentence, (value, meaning) = found.sentences[0], understood(slot, numeral)
        line, column = self.text.position(numeral.start)
        at = replace(here, line=line, column=column)
        self.add_figure(slot, at, numeral.printed, value, meaning)
        judged = slot.ids or (found.record.repaired[:1] if slot.corrected else ())
        for id in judged:
            self.marks.append(schema.Mark(entry=id, role="figure", start=numeral.start, end=numeral.end))
        if slot.excuse:
            self.marks.append(
                schema.Mark(entry=slot.excuse, role="excused", start=numeral.start, end=numeral.end)
            )
        name = " and ".join(slot.ids) or ("a repaired figure" if judged else "an excused figure")
        # In an unchanged wording the number of seeds may change, or an earlier release may have misread it.
        is_misread = judged and found.state == "same" and not meaning.same_as(slot.meaning)
        for id in judged or ([""] if slot.excuse else []):
            if judged and meaning.unclear:
                self.differs(sentence, "ambiguous", id, f"{name} is now {numeral.describe()}", at)
            elif not slot.agrees_with(numeral) or is_misread:
                before = f"read as {slot.meaning.said_of(slot.printed)}" if is_misread else slot.printed
                self.differs(
                    sentence, "changed", id, f"{name} was {before} and is now {numeral.describe()}", at
                )
        if found.state == "reworded":
            for id in (id for id in judged if id not in found.record.statements):
                self.differs(sentence, "reworded", id, f"the sentence around {id} reads differently", at)

    def add_statement(self, id: str, start: Place, sentence: Sentence) -> Place:
        below, last = start.record.below.get(id, 0), self.text.position(sentence.end - 1)[0]
        place = replace(start, line=min(start.line + below, last), column=1) if below else start
        end = min(sentence.end, self.text.line_end(place.line)) if start.record.below else sentence.end
        self.places[id].append(place)
        self.marks.append(schema.Mark(entry=id, role="statement", start=sentence.start, end=end))
        return place


def upgraded(ledger: Ledger, text: Text) -> Ledger:
    if ledger.format != 1:
        return ledger
    from lecture_audit.ledger.format1.migration import upgrade

    return upgrade(ledger, text)


def compare(
    ledger: Ledger, text: Text | None = None, path: Path | None = None, repaired: Collection[str] = ()
) -> Reading:
    """Without a text, the reading is the ledger's own word. `repaired` is as for `match`."""
    found = _Comparison()
    matches: list[Match] = []
    if text:
        ledger = upgraded(ledger, text)
        matches = regroup(match(ledger, text, repaired), text)
        found = _TextComparison(text, matches)
    else:
        found.without_text(ledger)
    returned = {record for each in matches for record in each.sources}
    for record in ledger.records:
        if record.removed and record not in returned:
            found.add_as_recorded(record, Place(record.section, record.line, 1, record, gone=True))
    found.add_inconsistent()
    found.add_dangling(ledger)
    places = {
        id: tuple(sorted(each, key=lambda place: (place.gone, place.line)))
        for id, each in found.places.items()
    }
    return Reading(
        ledger=ledger,
        text=text,
        path=path,
        matches=tuple(matches),
        places=MappingProxyType(places),
        differences=tuple(sorted(found.differences, key=lambda each: (each.line, each.column))),
        notes=tuple(sorted(found.notes, key=lambda each: (each.line, each.column))),
        marks=tuple(found.marks),
        roles=MappingProxyType(found.roles),
        sentences=tuple(found.sentences),
        corrected=tuple(found.corrected),
    )
