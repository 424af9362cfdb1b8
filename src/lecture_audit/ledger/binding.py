"""Giving roles to numerals and sentences, and bringing sections under audit."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from lecture_audit.ledger import parts
from lecture_audit.ledger.accepting import renewed
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import ID, Ledger, Record, Slot
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.model.errors import Unusable
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import value_of


class Binder:
    """Collects new roles for the sentences of one reading. `ledger()` is the result."""

    def __init__(self, reading: Reading) -> None:
        assert reading.text
        self.reading, self.text = reading, reading.text
        self.matches = {sentence: each for each in reading.matches for sentence in each.sentences}
        self.homes = {numeral: sentence for sentence in self.text.sentences for numeral in sentence.numerals}
        self.records: dict[Sentence, Record] = {}

    def ledger(self) -> Ledger:
        return rewritten(self.reading, self.records)

    def _where(self, item: Sentence | Numeral) -> str:
        return "{}:{}:{}".format(self.reading.path, *self.text.position(item.start))

    def record(self, sentence: Sentence) -> Record:
        found = self.matches.get(sentence)
        if found and (found.state != "same" or found.is_reworded or found.record.removed):
            state = "ambiguous" if found.state == "ambiguous" else "reworded"
            raise Unusable(f"{self._where(sentence)}: that sentence is {state}: settle and accept that first")
        return self.records.get(sentence) or (found.record if found else Record.of(sentence, self.text))

    def slot(self, numeral: Numeral) -> Slot:
        sentence = self.homes[numeral]
        return self.record(sentence).numerals[sentence.numerals.index(numeral)]

    def _put(self, numeral: Numeral, slot: Slot) -> None:
        sentence, old = self.homes[numeral], self.slot(numeral)
        slots = tuple(slot if each is old else each for each in self.record(sentence).numerals)
        self.records[sentence] = replace(self.record(sentence), numerals=slots)

    def _cleared(self, numeral: Numeral) -> Slot:
        old = self.slot(numeral)
        return Slot(numeral.printed, below=old.below, origin=old.origin).meaning_as(numeral.meaning)

    def _refuse_figure(self, numeral: Numeral) -> None:
        if ids := self.slot(numeral).ids:
            raise Unusable(f"{numeral.printed} is the figure {ids[0]}, which a claim judges")

    def _check_id(self, id: str, is_figure: bool) -> None:
        if not ID.fullmatch(id):
            raise Unusable(f"{id!r} is not an id: use letters, digits, '.', '_' and '-'")
        if (known := self.reading.places.get(id)) and bool(known[0].value) != is_figure:
            raise Unusable(f"{id} already names a {'statement' if is_figure else 'figure'}")

    def figure(self, numeral: Numeral, id: str, means: str = "") -> Slot:
        """`means` settles an unclear numeral: it is the figure in a clear spelling, as in "at most 0.1"."""
        self._check_id(id, is_figure=True)
        slot = replace(self._cleared(numeral), figure=id)
        if means and not numeral.meaning.unclear:
            raise Unusable(f"{numeral.describe()}: that is clear, so to mean something else, change the text")
        if means:
            clear = _only_numeral(means)
            slot = replace(slot.meaning_as(clear.meaning), means=clear.printed)
        elif numeral.meaning.unclear:
            raise Unusable(f"{self._where(numeral)}: {numeral.describe()}; rewrite it, or add --means VALUE")
        elif known := self.reading.places.get(id):  # in another place, it is held to what was first audited
            earlier = next(each for each in known[0].record.numerals if id in each.ids)
            printed = earlier.means or earlier.printed if earlier.figure else str(known[0].value)
            slot = renewed(replace(slot, printed=printed, was=earlier.was if earlier.figure else ""), numeral)
        if means and (known := self.reading.places.get(id)):
            earlier = next(each for each in known[0].record.numerals if id in each.ids)
            first = earlier.was or earlier.means or earlier.printed
            is_first = (
                earlier is self.slot(numeral) and earlier.printed == numeral.printed and not earlier.was
            )
            slot = replace(slot, was="" if is_first or value_of(first).same_as(slot.value) else first)
        self._put(numeral, slot)
        return slot

    def excuse(self, numeral: Numeral, reason: str) -> None:
        self._refuse_figure(numeral)
        self._put(numeral, replace(self._cleared(numeral), excuse=reason))

    def constant(self, numeral: Numeral) -> None:
        self._refuse_figure(numeral)
        record = self.record(self.homes[numeral])
        if not record.statements:
            raise Unusable("a constant belongs to a statement: bind the sentence with --statement first")
        if record.repaired and not self.slot(numeral).constant:
            raise Unusable(
                f"{self._where(numeral)}: the correction does not test {numeral.printed}: use the wording "
                "that `lecture-audit repairs` offers, or bind it with --figure or --excuse"
            )
        self._put(numeral, replace(self._cleared(numeral), constant=True))
        if record.reworded:  # it was not there when the statement was tested
            record = self.record(self.homes[numeral])
            unconfirmed = tuple(dict.fromkeys([*record.unconfirmed, *record.statements]))
            self.records[self.homes[numeral]] = replace(record, unconfirmed=unconfirmed)

    def statement(self, sentence: Sentence, id: str, line: int = 0) -> None:
        """The open numerals of its formulas become constants. `line` is where the statement starts."""
        self._check_id(id, is_figure=False)
        record = self.record(sentence)
        below = line - self.text.position(sentence.start)[0]
        pairs = zip(record.numerals, sentence.numerals, strict=True)
        covered = [numeral for slot, numeral in pairs if slot.is_open and numeral.formula is not None]
        self.records[sentence] = replace(
            record,
            statements=tuple(dict.fromkeys([*record.statements, id])),
            below=record.below | ({id: below} if below > 0 else {}),
            no_claim="",
        )
        for numeral in [] if record.repaired else covered:
            self.constant(numeral)

    def no_claim(self, sentence: Sentence, reason: str) -> None:
        if ids := self.record(sentence).ids:
            raise Unusable(f"{self._where(sentence)}: a claim rests on that sentence, through {ids[0]}")
        self.records[sentence] = replace(self.record(sentence), no_claim=reason)

    def release(self, id: str) -> None:
        """Take an id off all its places. Its numerals, and constants left without a statement, are open."""
        for found in (each for each in self.reading.matches if id in each.record.ids and each.sentence):
            record = self.record(found.sentences[0])
            statements = tuple(each for each in record.statements if each != id)
            slots = tuple(
                self._cleared(numeral) if id in slot.ids or (slot.constant and not statements) else slot
                for slot, numeral in zip(record.numerals, found.sentences[0].numerals, strict=True)
            )
            below = {name: lines for name, lines in record.below.items() if name != id}
            unconfirmed = tuple(each for each in record.unconfirmed if each != id)
            self.records[found.sentences[0]] = replace(
                record,
                statements=statements,
                numerals=slots,
                below=below,
                unconfirmed=unconfirmed,
                repaired=tuple(each for each in record.repaired if each != id),
            )

    def adopt(self, sentences: Iterable[Sentence], unaudited: bool = False) -> None:
        openers = set(parts.openers(self.text))
        for sentence in (each for each in sentences if each in openers):
            found = self.matches.get(sentence)
            is_renamed = found and found.state == "reworded" and not found.record.has_roles
            record = Record.of(sentence, self.text) if is_renamed else self.record(sentence)
            self.records[sentence] = replace(record, unaudited=unaudited)

    def open_among(self, numerals: Iterable[Numeral]) -> list[Numeral]:
        return [each for each in numerals if self.slot(each).is_open]

    def numbered_ids(self, numerals: Collection[Numeral], prefix: str) -> Mapping[Numeral, str]:
        """PREFIX.ROW.COLUMN in a table, whose first row under the head is 1. Elsewhere PREFIX.1 and on."""
        ids: dict[Numeral, str] = {}
        used, count = set(self.reading.places), 0
        for numeral in numerals:
            cell = self.homes[numeral].cell
            stem = id = f"{prefix}.{cell.row}.{cell.column + 1}" if cell else prefix
            count = 1 if cell else count
            while id in used or id == prefix:
                count += 1
                id = f"{stem}.{count}"
            ids[numeral] = id
            used.add(id)
        return ids


def _only_numeral(spelling: str) -> Numeral:
    numerals = [each for sentence in Text(f"It is {spelling} here").sentences for each in sentence.numerals]
    if len(numerals) != 1 or numerals[0].meaning.unclear:
        raise Unusable(f"{spelling!r} is not one clear figure, such as 1200, 4 to 19% or at most 0.1")
    return numerals[0]
