"""The differences of a comparison as the author reads them: one change for each sentence or table."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_args

from msgspec.structs import replace

from lecture_audit.ledger.comparison import Comparison, Difference, State
from lecture_audit.ledger.docstrings import Use, uses_of
from lecture_audit.ledger.likeness import groups
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairing import entries_above, is_edited
from lecture_audit.ledger.repairs import Repair, faulted_entry, repair_entry
from lecture_audit.model.schema import NoteState
from lecture_audit.model.suite import Suite, find_suite
from lecture_audit.text.files import GB18030_DOUBT
from lecture_audit.text.sentences import Numeral

# A change is headed by the state that has to be dealt with first. Notes come after all of these.
URGENCY: tuple[State, ...] = ("inconsistent", "lost", "reworded", "new", "changed", "unused")
MOST_LINES = 12  # that are printed of one change's differences
MOST_NUMERALS = 5  # that are offered in the place of a lost figure


def command(suite: Suite, *words: str) -> str:
    """A command of ours on this suite, which runs as pasted in the working folder."""
    elsewhere = [] if suite == find_suite() else [f"--claims={suite.claims}"]
    return shlex.join(["lecture-audit", *words, *elsewhere])


class Step(NamedTuple):
    """Something that the author can do about a change. `check` prints its command, and a key runs that."""

    meaning: str
    words: Sequence[str] = ()  # the command's arguments
    key: str = ""
    asks: Sequence[str] = ()  # the options whose value the author has to give; `words` only has examples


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
        if offers and not found.earlier:
            ids = entries_above(comparison, found)
        ids = [id for id in ids if repair_entry(id) not in found.ids]
        concerned = (replace(each, of=tuple(id for id in each.of if id in ids)) for each in offers)
        return [each for each in concerned if each.of]

    def summary(self) -> list[str]:
        """The first line, with its place, and one more for each other thing that is to be said."""
        (message, (first, *_)), *rest = groups(self.differences, lambda each: each.message).items()
        state = first.state if first.state in URGENCY else "note"
        lines = [f"{self.comparison.locate(first)}: {state}: {message}"]
        lines += [f"{it.state} at {it.line}:{it.column}: {words}" for words, (it, *_) in rest[:MOST_LINES]]
        if rest[MOST_LINES:]:
            lines.append(f"and {len(rest) - MOST_LINES} more")
        text, troubles = self.comparison.text, (it for it in self.comparison.differences if it.needs_author)
        is_first_in_doubt = text and text.is_gb18030 and next(troubles, None) in self.differences
        return [*lines, GB18030_DOUBT] if is_first_in_doubt else lines

    @property
    def _path(self) -> str:
        return str(self.comparison.path or "PATH")

    def _accepting(self, ids: Sequence[str], *options: str) -> list[str]:
        """Give an `accept` of this change, with its place unless the entries can mean nothing else."""
        first, waiting = self.differences[0], (each for id in ids for each in self.comparison.troubles(id))
        is_clear = ids and all(each.match in self.matches for each in waiting)
        is_repair = any(each.startswith("--repaired") for each in options)
        place = [] if is_clear and not is_repair else [f"--at={first.line}:{first.column}"]
        return ["accept", self._path, *ids, *options, *place]

    def _naming(self, meaning: str, numeral: Numeral, id: str = "") -> Step:
        """Give the step that makes a numeral the figure with this id, or else with one of the author's."""
        assert self.comparison.text
        line, column = self.comparison.text.position(numeral.start)
        words = ["bind", self._path, f"{line}:{column}", f"--figure={id or f'line-{line}.{column}'}"]
        asks = [] if id else ["--figure"]
        if numeral.meaning.unclear:
            words, asks = [*words, "--means=VALUE"], [*asks, "--means"]
        return Step(meaning.format(f"{numeral.printed} at {line}:{column}"), words, "f", asks)

    def _steps_for_a_loss(self, found: Match, ids: list[str]) -> Iterator[Step]:
        for row in (each for each in self.comparison.rows if each.match is found):
            unnamed = [it for _, it, role in row.numerals() if it and role in ("open", "unaudited")]
            for numeral in unnamed[:MOST_NUMERALS]:
                yield self._naming(f"{ids[0]} is now the {{}}", numeral, found.lost[0].ids[0])
        if found.instead:
            yield Step("the new words say what we test", self._accepting(ids), "y")
        yield Step("it is gone on purpose", self._accepting(ids, "--cut"), "d")
        yield Step(f"if it is only rewritten, put <!-- audit: {ids[0]} --> just before it")

    def _steps_for_a_numeral(self, new: Difference) -> Iterator[Step]:
        binding = ["bind", self._path, f"{new.line}:{new.column}"]
        yield Step("excuse it", [*binding, "--excuse=It is not measured here."], "e", ["--excuse"])
        if new.match and any(wording.statements for wording in new.match.now):
            yield Step("it is a constant of the statement", [*binding, "--constant"], "c")
        if new.numeral:
            yield self._naming("test the {}", new.numeral)
            yield Step('a figure then needs a test under @claim.exact(figure="ID") that calls judge.exact')

    def _steps_for_repairs(self, ids: list[str]) -> Iterator[Step]:
        """Give a step for each offered repair, after one for them all if they are the sentence's own."""
        others = [id for id in ids if not any(id in offer.of for offer in self.offers)]
        choices = [[offer] for offer in self.offers]
        for offers in [self.offers, *choices] if ids and choices[1:] else choices:
            meaning = "it repairs " + " and ".join(offer.of[0] for offer in offers)
            words = self._accepting(others, *(f"--repaired={id}" for offer in offers for id in offer.of))
            yield Step(meaning + (", and the rest still stands" if others else ""), words, "r")

    def steps(self) -> Iterator[Step]:
        """Give what the author can do about its most urgent difference."""
        first, ids = self.differences[0], self.ids("reworded", "lost")
        if first.state == "inconsistent":
            yield Step("make its places agree")
            return
        if first.state == "lost" and first.match:
            yield from self._steps_for_a_loss(first.match, self.ids("lost"))
        elif first.state == "reworded":
            yield Step("it still says what we test", self._accepting(ids), "y")
        elif first.state == "changed":
            yield Step("judge it", [f"--lecture={self._path}", "--changed"])
            yield Step("record it", self._accepting([]), "y")
        elif first.state == "unclaimed":
            yield Step("it is prose that repairs nothing", self._accepting([]), "n")
        new = next((each for each in self.differences if each.state == "new"), None)
        if new and first.state != "lost":
            yield from self._steps_for_a_numeral(new)
        yield from self._steps_for_repairs(ids)

    def quotes(self) -> list[str]:
        """Give the sentence as it reads now, unless only its numerals are in question."""
        text = self.comparison.text
        if not (text and self.matches) or self.differences[0].state in ("new", "changed"):
            return []
        sentences = self.matches[0].sentences or self.matches[0].instead
        return [f"text now: {text.quote(each)}" for each in sentences[:MOST_LINES]]

    def advice(self) -> list[str]:
        """Give the sentence as it reads now, what we test of it, and what to do."""
        lines = self.quotes()
        if self.ids("reworded", "lost"):
            lines += map(str, self.uses)
        for meaning, words, *_ in self.steps() if self.differences[0].state in URGENCY else ():
            lines.append(f"{meaning}: {command(self.suite, *words)}" if words else meaning)
        return lines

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
