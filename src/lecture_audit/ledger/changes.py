"""The differences of a comparison as the author reads them: one change for each sentence or table."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import get_args

from msgspec.structs import replace

from lecture_audit.ledger.comparing import fate
from lecture_audit.ledger.comparison import Comparison, Difference, State
from lecture_audit.ledger.docstrings import Use, uses_of
from lecture_audit.ledger.likeness import groups
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairing import is_edited
from lecture_audit.ledger.repairs import Repair, faulted_entry, repair_entry
from lecture_audit.model.schema import NoteState
from lecture_audit.model.suite import Suite, find_suite
from lecture_audit.text.files import GB18030_DOUBT

# A change is headed by the state that has to be dealt with first. Notes come after all of these.
URGENCY: tuple[State, ...] = ("ambiguous", "inconsistent", "lost", "reworded", "new", "changed", "unused")
MOST_LINES = 12  # that are printed of one change's differences


def command(suite: Suite, *words: str) -> str:
    """A command of ours on this suite, which runs as pasted in the working folder."""
    elsewhere = [] if suite == find_suite() else [f"--claims={suite.claims}"]
    return shlex.join(["lecture-audit", *words, *elsewhere])


@dataclass(frozen=True)
class Change:
    """All the differences and notes of one sentence, or of one table. The most urgent is the first."""

    comparison: Comparison
    suite: Suite
    differences: Sequence[Difference]

    @property
    def matches(self) -> list[Match]:
        return list(dict.fromkeys(each.match for each in self.differences if each.match))

    def ids(self, *states: State) -> list[str]:
        """The entries in these states. Those that a repair has made go by the name of the one it repairs."""
        ids = (each.id for each in self.differences if each.id and each.state in states)
        return list(dict.fromkeys(map(faulted_entry, ids)))

    @cached_property
    def uses(self) -> list[Use]:
        """What we test of the entries whose sentence is reworded or gone, or that a new one may repair."""
        ids = self.ids("reworded", "lost") or [id for offer in self.offers for id in offer.of]
        uses = uses_of(self.suite.claims, self.comparison.ledger.name, ids)
        is_repaired = any(faulted_entry(id) != id for found in self.matches for id in found.ids)
        return [each for each in uses if not (is_repaired and each.kind == "finding")]

    @cached_property
    def offers(self) -> list[Repair]:
        """The repairs that its sentence may be. Each names only those of its entries that are concerned.

        An edited sentence may repair its own findings, and a new one those before it in its section.
        """
        if not self.matches:
            return []
        comparison, found, offers = self.comparison, self.matches[0], [*self.comparison.ledger.repairs]
        has_new_words = is_edited(found, comparison.ledger) if found.now else found.instead
        ids = self.ids("reworded", "lost") if has_new_words else []
        for id in ids:  # A finding for which no wording is offered can be repaired too.
            is_offered = any(id in each.of for each in offers)
            uses = [] if is_offered else uses_of(self.suite.claims, comparison.ledger.name, [id])
            if any(use.kind == "finding" for use in uses):
                offers.append(Repair((id,), ""))
        if offers and not found.earlier and not found.now[0].cell:
            rows = [*takewhile(lambda row: row.match is not found, comparison.rows)]
            above = [] if found.now[0].heading else [row for row in rows if row.heading == rows[-1].heading]
            ids = [id for row in above for id in row.wording.ids if not row.wording.to_confirm]
            ids = [id for id in ids if not comparison.repaired(id)]
        ids = [id for id in ids if repair_entry(id) not in found.ids]
        concerned = (replace(each, of=tuple(id for id in each.of if id in ids)) for each in offers)
        return [each for each in concerned if each.of]

    def summary(self) -> list[str]:
        """The first line, with its place, and one more for each other thing that is to be said."""
        said: dict[str, Difference] = {}
        for each in self.differences:
            if each.id and each.match and (each.state == "reworded" or not each.match.now):
                said.setdefault(fate(each.match, self.ids(each.state)), each)  # once for all its entries
            else:
                said.setdefault(each.message, each)
        (message, first), *rest = said.items()
        state = first.state if first.state in URGENCY else "note"
        lines = [f"{self.comparison.locate(first)}: {state}: {message}"]
        lines += [f"{each.state} at {each.line}:{each.column}: {words}" for words, each in rest[:MOST_LINES]]
        if rest[MOST_LINES:]:
            lines.append(f"and {len(rest) - MOST_LINES} more")
        is_doubtful = self.comparison.text and self.comparison.text.is_gb18030 and first.needs_author
        return [*lines, GB18030_DOUBT] if is_doubtful else lines

    def _command(self, name: str, *words: str) -> str:
        return command(self.suite, name, str(self.comparison.path or "PATH"), *words)

    def _binding(self, each: Difference, id: str) -> str:
        means = ["--means", "VALUE"] if each.numeral and each.numeral.meaning.unclear else []
        return self._command("bind", f"{each.line}:{each.column}", "--figure", id, *means)

    def _accepting(self, ids: list[str], repaired: Sequence[str] = ()) -> str:
        """An `accept` of this change. It names the place if the entries alone could mean another sentence."""
        options, first = [f"--repaired={id}" for id in repaired], self.differences[0]
        waiting = (each for id in {*ids} - {*repaired} for each in self.comparison.troubles(id))
        if not ids or any(each.match not in self.matches for each in waiting):
            options.append(f"--at={first.line}:{first.column}")
        return self._command("accept", *(id for id in ids if id not in repaired), *options)

    def steps(self) -> Iterator[str]:
        """What the author can do about it, each with its command."""
        first, ids = self.differences[0], self.ids("reworded", "lost")
        new = next((each for each in self.differences if each.state == "new"), None)
        if first.state == "ambiguous" and first.id and (numeral := first if first.numeral else new):
            yield f"rewrite it, or say which value is meant: {self._binding(numeral, first.id)}"
            return
        if first.state == "inconsistent":
            yield "make its places agree"
        elif first.state == "lost" and ids:
            yield f"if it is only rewritten, put <!-- audit: {ids[0]} --> just before it"
            yield f"if it is gone on purpose: {self._accepting(self.ids('lost'))}"
        elif first.state == "reworded":
            yield f"if it still says what we test: {self._accepting(ids)}"
        elif first.state in ("changed", "lost"):
            yield f"to judge it: {command(self.suite, f'--lecture={self.comparison.path}', '--changed')}"
            yield f"to record it: {self._command('accept')}"
        if ids and (mended := [id for offer in self.offers for id in offer.of]):
            yield f"if it now says our correction: {self._accepting(ids, mended)}"
        if new:
            for offer in () if ids else self.offers:
                yield f"if it repairs {offer.of[0]}: {self._accepting([], offer.of)}"
            place = f"{new.line}:{new.column}"
            yield f"to excuse it: {self._command('bind', place, '--excuse', 'It is not measured here.')}"
            yield f"to test it:   {self._binding(new, f'line-{new.line}.{new.column}')}"
            yield '              then write a test under @claim.exact(figure="ID") that calls judge.exact'

    def advice(self) -> list[str]:
        """The sentence as it reads now, what we test of it, and what to do."""
        text, lines = self.comparison.text, []
        if text and self.matches and self.differences[0].state not in ("new", "changed"):
            sentences = self.matches[0].sentences or self.matches[0].instead
            lines += [f"text now: {text.quote(each, whole=True)}" for each in sentences[:5]]
        if self.ids("reworded", "lost"):
            lines += map(str, self.uses)
        return [*lines, *self.steps()]

    def __str__(self) -> str:
        return "\n    ".join([*self.summary(), *self.advice()])


def changes(comparison: Comparison, suite: Suite, differences: Iterable[Difference]) -> list[Change]:
    """Some differences and notes of a comparison, gathered by sentence and by table, in the text's order."""

    def subject(each: Difference) -> object:
        sentence = each.match.sentences[0] if each.match and each.match.sentences else None
        table = sentence.cell.table if sentence and sentence.cell else None
        return table or each.match or id(each)

    order = [*URGENCY, *get_args(NoteState)]
    gathered = groups(sorted(differences, key=lambda each: (each.line, each.column)), subject)
    return [
        Change(comparison, suite, sorted(each, key=lambda it: order.index(it.state)))
        for each in gathered.values()
    ]
