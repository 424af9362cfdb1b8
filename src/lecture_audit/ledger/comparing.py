"""Making a reading: each sentence of the text is compared with its record."""

from collections.abc import Collection
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import Literal

from lecture_audit.ledger import tables
from lecture_audit.ledger.account import Account, standing_of
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.matching import Match, match
from lecture_audit.ledger.moves import with_moves_unconfirmed
from lecture_audit.ledger.reading import Accounted, Difference, Place, Reading, TableCell
from lecture_audit.ledger.records import Ledger, Slot
from lecture_audit.ledger.regrouping import regroup
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.model import schema
from lecture_audit.text.numerals import BROKEN_BY_LINE
from lecture_audit.text.senses import Meaning
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import Value

_PIN = "put <!-- audit: {} --> just before the one that is meant"


def understood(slot: Slot, numeral: Numeral) -> tuple[Value, Meaning]:
    """What the author has said of an unclear numeral holds for as long as it is printed the same."""
    is_settled = slot.means or numeral.meaning.unclear == BROKEN_BY_LINE
    if is_settled and slot.agrees_with(numeral):
        return slot.value, slot.meaning
    return numeral.value, numeral.meaning


class _Comparison(Account):
    def __init__(self, ledger: Ledger, text: Text, matches: list[Match]) -> None:
        super().__init__(ledger)
        self.text, self.cell_keys = text, tables.cell_keys(text)
        self.edited_cells = tables.edited_cells(ledger, self.cell_keys)
        self.returned = {id for each in matches if each.record.removed for id in each.record.ids}
        rivals = {id(each.sentences): each.sentences for each in matches if each.state == "ambiguous"}
        self.disputed = {sentence for sentences in rivals.values() for sentence in sentences}
        by_sentence = {each.sentence: each for each in matches if each.sentence}
        unaudited = False
        for sentence in text.sentences:
            found = by_sentence.get(sentence)
            unaudited = bool(found and found.record.unaudited) or (unaudited and not sentence.heading)
            self.add_sentence(sentence, found, unaudited)
        for found in matches:
            if not found.sentence:
                self.add_missing(found)
        for table in tables.marked_tables(text):
            if not table.rows:
                message = f"the table {table.id} is not there yet"
                self.notes.append(Difference("empty", *text.position(table.mark.start), None, message))

    def about(self, sentence: Sentence) -> Difference:
        start = self.text.position(sentence.start)
        return Difference("", *start, None, "", self.text.quote(sentence), start)

    def differs(self, sentence: Sentence, state: str, id: str, message: str, at: Place) -> None:
        about = self.about(sentence)
        self.differences.append(
            replace(about, state=state, line=at.line, column=at.column, id=id or None, message=message)
        )

    def mark(self, numeral: Numeral, role: Literal["figure", "excused", "open"], entry: str | None) -> None:
        self.marks.append(schema.Mark(entry=entry, role=role, start=numeral.start, end=numeral.end))

    def add_missing(self, found: Match) -> None:
        """An entry that is back in an earlier wording has not been lost with its later one."""
        record, rivals = found.record, [self.text.position(each.start) for each in found.sentences[:9]]
        start = rivals[0] if rivals else (record.line, 1)
        at = Difference(found.state, *start, None, "", sentence=start if rivals else (record.line, 0))
        back = [] if rivals else [id for id in record.ids if {id, faulted_entry(id)} & self.returned]
        self.add_as_recorded(record, Place(record.section, *start, record, reworded=True), leaving_out=back)
        lines = ", ".join(str(line) for line, _ in rivals)
        for id in dict.fromkeys(id for id in record.ids if id not in back):
            pin = f"{id} could be meant on line {lines}, or more than one entry could: {_PIN.format(id)}"
            message = pin if rivals else f"the sentence with {id} is gone"
            self.differences.append(replace(at, id=id, message=message))
        for slot in (slot for slot in record.numerals if slot.excuse and not self.returned):
            fate = "cannot be told from another" if rivals else "is gone"
            self.differences.append(
                replace(at, message=f"the sentence with the excused {slot.printed} {fate}")
            )

    def add_sentence(self, sentence: Sentence, found: Match | None, unaudited: bool) -> None:
        record, in_table = found.record if found else None, sentence in self.cell_keys
        slots = {each: slot for slot, each in found.pairs if not isinstance(each, str)} if found else {}
        has_summary = any(slot.ids and numeral.meaning.seeds for numeral, slot in slots.items())
        self.roles["structural"] += sentence.structural
        has_open = False
        for numeral in sentence.numerals:
            is_judged = in_table or (numeral.meaning.counts_seeds and has_summary)
            if self.count(slots.get(numeral), unaudited=unaudited, is_judged=is_judged) == "open":
                self.add_open(sentence, numeral)
                has_open = True
        if found and found.record.has_roles:
            self.add_match(found, sentence)
        section = record.section_of(sentence) if record else sentence.section
        if in_table:
            unnamed = [each for each in sentence.numerals if each not in slots or slots[each].is_open]
            self.add_table_sentence(sentence, section, unnamed)

        heading = bool(sentence.heading)
        standing = standing_of(record, heading=heading, unaudited=unaudited, in_table=in_table)
        if standing != "claimed" and (not found or found.state == "reworded"):
            standing = "open" if standing == "no claim" else standing  # The reason was for another wording.
            if not (unaudited or has_open or sentence in self.disputed):
                message = "this sentence is new or changed, and no claim covers it"
                self.notes.append(replace(self.about(sentence), state="unclaimed", message=message))
        said = (record.ids, record.no_claim) if record else ((), "")
        start = self.text.position(sentence.start)
        self.sentences.append(
            Accounted(section, *start, standing, *said, sentence.refers, sentence, heading, unaudited)
        )

    def add_open(self, sentence: Sentence, numeral: Numeral) -> None:
        self.mark(numeral, "open", None)
        if sentence not in self.disputed:
            line, column = self.text.position(numeral.start)
            message = f"no claim or excuse covers {numeral.describe()}"
            self.differences.append(
                replace(self.about(sentence), state="new", line=line, column=column, message=message)
            )

    def add_table_sentence(self, sentence: Sentence, section: str, numerals: list[Numeral]) -> None:
        """`numerals` are those that have no role of their own."""
        key, start = self.cell_keys[sentence], self.text.position(sentence.start)
        (table, row, column), id = key.split("/"), tables.entry_of(key)
        figures = []
        for each in numerals:
            self.mark(each, "figure", id)
            value = Value(nan, nan, 0) if each.meaning.unclear else each.value
            figures.append(Figure.of(id, each.printed, value, each.meaning))
        edited = key in self.edited_cells
        self.add_cell(
            table, TableCell(row, column, section, start[0], tuple(figures), bool(sentence.numerals), edited)
        )
        if self.edited_cells.get(key):
            printed = ", ".join(each.printed for each in sentence.numerals) or "without a numeral"
            message = f"the cell {key} is now {printed}"
            self.differences.append(
                Difference("changed", *start, tables.entry_of(table), message, sentence=(start[0], 0))
            )

    def add_match(self, found: Match, sentence: Sentence) -> None:
        record = found.record
        start = self.text.position(sentence.start)
        here = Place(record.section_of(sentence), *start, record, reworded=found.is_reworded)
        for slot, numeral in found.pairs:
            if isinstance(numeral, str):
                self.add_missing_numeral(sentence, slot, numeral, here)
            elif slot.excuse:
                self.add_excused(sentence, slot, numeral, here)
            elif slot.ids:
                self.add_numeral(found, slot, numeral, here)
        for id in record.statements:
            at = self.add_statement(id, here, sentence)
            if found.is_reworded:
                self.differs(sentence, "reworded", id, f"the sentence under {id} reads differently", at)
        if record.removed and not found.is_reworded:
            for id in dict.fromkeys(record.ids) or [""]:
                message = f"an earlier wording is back, with {id or 'its excuses'}"
                self.differs(sentence, "changed", id, message, here)
        if record.unconfirmed and not found.is_reworded:
            self.add_unconfirmed(record, self.about(sentence))

    def add_missing_numeral(self, sentence: Sentence, slot: Slot, state: str, here: Place) -> None:
        name = " and ".join(slot.ids) or "an excused figure"
        if state == "lost" and slot.ids and self.returned.issuperset(slot.ids):
            return
        self.add_figure(slot, here, slot.printed, slot.value, slot.meaning)
        for id in slot.ids or ([""] if slot.excuse else []):
            pin = f"more than one {slot.printed} could be {name}: {_PIN.format(id)}"
            message = f"{name} ({slot.printed}) is gone" if state == "lost" else pin
            self.differs(sentence, state, id, message, here)

    def place_of(self, numeral: Numeral, sentence: Place) -> Place:
        line, column = self.text.position(numeral.start)
        return replace(sentence, line=line, column=column)

    def add_excused(self, sentence: Sentence, slot: Slot, numeral: Numeral, here: Place) -> None:
        self.mark(numeral, "excused", slot.excuse)
        if not slot.agrees_with(numeral):
            message = f"an excused figure was {slot.printed} and is now {numeral.describe()}"
            self.differs(sentence, "changed", "", message, self.place_of(numeral, here))

    def add_numeral(self, found: Match, slot: Slot, numeral: Numeral, here: Place) -> None:
        sentence, (value, meaning) = found.sentences[0], understood(slot, numeral)
        at, name = self.place_of(numeral, here), " and ".join(slot.ids)
        self.add_figure(slot, at, numeral.printed, value, meaning)
        # In an unchanged wording the number of seeds may change, or an earlier release may have misread it.
        means_otherwise = found.state == "same" and not meaning.same_as(slot.meaning)
        for id in slot.ids:
            self.mark(numeral, "figure", id)
            if meaning.unclear:
                self.differs(sentence, "ambiguous", id, f"{name} is now {numeral.describe()}", at)
            elif means_otherwise or not slot.agrees_with(numeral):
                before = f"read as {slot.meaning.said_of(slot.printed)}" if means_otherwise else slot.printed
                self.differs(
                    sentence, "changed", id, f"{name} was {before} and is now {numeral.describe()}", at
                )
            if found.state == "reworded":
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
    if text:
        ledger = with_moves_unconfirmed(upgraded(ledger, text), text)
        matches = regroup(match(ledger, text, repaired), text)
        return _Comparison(ledger, text, matches).closed(text, path, matches)
    account, unaudited = Account(ledger), False
    for record in (each for each in ledger.records if not each.removed):
        unaudited = record.unaudited or (unaudited and not record.heading)
        account.add_record(record, unaudited)
    return account.closed()
