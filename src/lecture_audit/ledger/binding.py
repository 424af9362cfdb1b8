"""Giving roles to numerals and sentences, and bringing sections under audit."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from lecture_audit.ledger import parts
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import ID, Ledger, Slot, Wording
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.model.errors import Unusable
from lecture_audit.text.sentences import Numeral, Sentence, Text


def _only_numeral(spelling: str) -> Numeral:
    numerals = [each for sentence in Text(f"It is {spelling} here").sentences for each in sentence.numerals]
    if len(numerals) != 1 or numerals[0].meaning.unclear:
        raise Unusable(f"{spelling!r} is not one clear figure, such as 1200, 4 to 19% or at most 0.1")
    return numerals[0]


def _without(wording: Wording, id: str) -> Wording:
    """The wording without an entry. Its numerals, and constants that are left with no statement, are open."""
    statements = tuple(each for each in wording.statements if each != id)
    return replace(
        wording,
        statements=statements,
        below={name: lines for name, lines in wording.below.items() if name != id},
        numerals=tuple(
            slot.without_role() if id in slot.ids or (slot.constant and not statements) else slot
            for slot in wording.numerals
        ),
        split_from=tuple(each for each in wording.split_from if each != id),
        to_confirm=tuple(each for each in wording.to_confirm if each != id),
    )


class Binder:
    """Collects new roles for the sentences of one comparison. `ledger()` is the result.

    A sentence that gets a role is recorded as it reads now. If it was reworded, it still has to be confirmed.
    """

    def __init__(self, comparison: Comparison) -> None:
        assert comparison.text
        self.comparison, self.text = comparison, comparison.text
        self.rows = dict(zip(self.text.sentences, comparison.rows, strict=True))
        self.homes = {numeral: each for each in self.text.sentences for numeral in each.numerals}
        self.new: dict[Wording, Wording] = {}  # by the comparison's own wording
        self.released = ""

    def ledger(self) -> Ledger:
        touched = dict.fromkeys(row.match for row in self.rows.values() if row.wording in self.new)
        accepted = {found: [self.new.get(each, each) for each in found.now] for found in touched}
        for found, wordings in accepted.items():
            bound = {self.released, *(id for each in wordings for id in each.ids)}
            if lost := [id for slot in found.lost for id in slot.ids if id not in bound]:
                place = self._where(found.sentences[0])
                raise Unusable(f"{place}: that sentence no longer has {lost[0]}: settle that first")
        ledger = rewritten(self.comparison, accepted)
        return replace(ledger, wordings=tuple(_without(each, self.released) for each in ledger.wordings))

    def _where(self, item: Sentence | Numeral) -> str:
        return "{}:{}:{}".format(self.comparison.path, *self.text.position(item.start))

    def wording(self, sentence: Sentence) -> Wording:
        now = self.rows[sentence].wording
        return self.new.get(now, now)

    def slot(self, numeral: Numeral) -> Slot:
        sentence = self.homes[numeral]
        return self.wording(sentence).numerals[sentence.numerals.index(numeral)]

    def _change(self, sentence: Sentence, **fields: object) -> None:
        self.new[self.rows[sentence].wording] = replace(self.wording(sentence), **fields)

    def _put(self, numeral: Numeral, slot: Slot) -> None:
        if (old := self.slot(numeral)).ids and old.ids != slot.ids:
            raise Unusable(f"{numeral.printed} is the figure {old.ids[0]}, which a claim judges")
        slots = self.wording(self.homes[numeral]).numerals
        self._change(self.homes[numeral], numerals=tuple(slot if each is old else each for each in slots))

    def _check_id(self, id: str, is_figure: bool) -> None:
        if not ID.fullmatch(id):
            raise Unusable(f"{id!r} is not an id: use letters, digits, '.', '_' and '-'")
        if (known := self.comparison.places.get(id)) and bool(known[0].slot) != is_figure:
            raise Unusable(f"{id} already names a {'statement' if is_figure else 'figure'}")

    def figure(self, numeral: Numeral, id: str, means: str = "") -> Slot:
        """Name a numeral. `means` settles an unclear one by a clear spelling, such as "at most 0.1"."""
        self._check_id(id, is_figure=True)
        if means and not numeral.meaning.unclear:
            raise Unusable(f"{numeral.describe()}: that is clear, so to mean something else, change the text")
        if numeral.meaning.unclear and not means:
            raise Unusable(f"{self._where(numeral)}: {numeral.describe()}; rewrite it, or add --means VALUE")
        slot = replace(self.slot(numeral).without_role(), figure=id)
        if means:
            clear = _only_numeral(means)
            slot = replace(slot.with_meaning(clear.meaning), means=clear.printed)
        known = self.comparison.places.get(id)
        if known and (earlier := known[0].slot):  # It is held to the value that was first audited.
            if earlier.ends:
                earlier = Slot(str(known[0].value), id, was=earlier.was and str(known[0].value))
            slot = earlier.with_meaning(slot.meaning).changed_to(slot)
        self._put(numeral, slot)
        self._change(self.homes[numeral], added=True, no_claim="")
        return slot

    def excuse(self, numeral: Numeral, reason: str) -> None:
        self._put(numeral, replace(self.slot(numeral).without_role(), excuse=reason))

    def constant(self, numeral: Numeral) -> None:
        statements = self.wording(self.homes[numeral]).statements
        if not statements:
            raise Unusable("a constant belongs to a statement: bind the sentence with --statement first")
        if any(faulted_entry(id) != id for id in statements) and not self.slot(numeral).constant:
            raise Unusable(
                f"{self._where(numeral)}: the correction does not test {numeral.printed}: use the wording "
                "that `lecture-audit repairs` offers, or bind it with --figure or --excuse"
            )
        self._put(numeral, replace(self.slot(numeral).without_role(), constant=True))

    def statement(self, sentence: Sentence, id: str, line: int = 0) -> None:
        """Name a sentence, which starts on `line`. The open numerals of its formulas become constants."""
        self._check_id(id, is_figure=False)
        wording = self.wording(sentence)
        statements = tuple(dict.fromkeys([*wording.statements, id]))
        below = wording.below | ({id: line - wording.line} if line > wording.line else {})
        self._change(sentence, statements=statements, below=below, no_claim="", added=True)
        if all(faulted_entry(each) == each for each in statements):
            for numeral in self.open_among(each for each in sentence.numerals if each.formula is not None):
                self.constant(numeral)

    def no_claim(self, sentence: Sentence, reason: str) -> None:
        if ids := self.wording(sentence).ids:
            raise Unusable(f"{self._where(sentence)}: a claim rests on that sentence, through {ids[0]}")
        self._change(sentence, no_claim=reason)

    def release(self, id: str) -> None:
        """Take an id off all its places, past ones included."""
        self.comparison.where(id)
        self.released = id
        for sentence in (each for each, row in self.rows.items() if id in row.wording.ids):
            self._change(sentence)

    def adopt(self, sentences: Iterable[Sentence], unaudited: bool = False) -> None:
        openers = set(parts.openers(self.text))
        for sentence in (each for each in sentences if each in openers):
            self._change(sentence, unaudited=unaudited)

    def open_among(self, numerals: Iterable[Numeral]) -> list[Numeral]:
        return [each for each in numerals if self.slot(each).is_open and not each.notation]

    def numbered_ids(self, numerals: Collection[Numeral], prefix: str) -> Mapping[Numeral, str]:
        """An id for each numeral: PREFIX.ROW.COLUMN in a table, with its head as row 0, or else PREFIX.N."""
        ids: dict[Numeral, str] = {}
        used, count = set(self.comparison.places), 0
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
