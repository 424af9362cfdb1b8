"""`lecture-audit accept` on a terminal: it shows one change at a time, and takes one key for each.

No key is the default, so nothing is confirmed by leaning on Enter. The ledger is saved after every answer.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import click
from msgspec.structs import replace

from lecture_audit.cli import history, texts
from lecture_audit.ledger import accepting, storage
from lecture_audit.ledger.binding import Binder
from lecture_audit.ledger.changes import URGENCY, Change, changes, command
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison, Difference
from lecture_audit.ledger.contents import Ledger
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairs import Repair
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite
from lecture_audit.text.sentences import Numeral


class Answer(NamedTuple):
    key: str
    meaning: str
    act: Callable[[], Ledger | None]  # It gives the new ledger, or None to leave the change as it is.


def _ask(meanings: dict[str, str]) -> str:
    """The key that is pressed, out of these."""
    choices = [click.style(f"[{key}]", bold=True) + f" {words}" for key, words in meanings.items()]
    click.echo("  " + "   ".join(choices))
    while (key := click.getchar().lower()) not in meanings:
        click.echo(f"  Press one of: {' '.join(meanings)}")
    click.secho(f"  > {meanings[key]}", dim=True)
    return key


def _place(difference: Difference) -> tuple[str, int, int]:
    return difference.state, difference.line, difference.column


class _Walk:
    """The walk through one text. Each answer leads to a new comparison, and so to the next change."""

    def __init__(self, comparison: Comparison, suite: Suite) -> None:
        assert comparison.text
        assert comparison.path
        self.comparison, self.suite = comparison, suite
        self.text, self.path = comparison.text, comparison.path
        self.old_words = history.OldWords(comparison.ledger, history.versions(self.path))
        self.skipped: set[tuple[str, int, int]] = set()

    def run(self) -> bool:
        """Ask about every change. It gives False if the author has quit."""
        while change := self.next_change():
            first, answers = change.differences[0], {each.key: each for each in self.answers(change)}
            self.show(change)
            key = _ask({key: each.meaning for key, each in answers.items()} | {"s": "skip", "q": "quit"})
            if key == "q":
                return False
            try:
                ledger = answers[key].act() if key in answers else None
            except Unusable as error:
                click.secho(f"  {error}", fg="red")
                continue
            if ledger:
                self.save(ledger)
            else:
                self.skipped.add(_place(first))
        if not self.comparison.differences:
            self.record_the_rest()
        return True

    def next_change(self) -> Change | None:
        """The first change that is not skipped. A note is one only if its sentence may be a repair."""
        comparison = self.comparison
        for change in changes(comparison, self.suite, [*comparison.differences, *comparison.notes]):
            left = [each for each in change.differences if _place(each) not in self.skipped]
            # After a skip, only the sentence's other new numerals are still worth asking about.
            if left and (left[0] is change.differences[0] or left[0].state == "new"):
                change = Change(comparison, self.suite, left)
                if left[0].state in URGENCY or (left[0].state == "unclaimed" and change.offers):
                    return change
        return None

    def record_the_rest(self) -> None:
        """Record what needs no answer, such as prose that no claim covers."""
        for change in changes(self.comparison, self.suite, self.comparison.notes):
            click.echo("\n" + "\n  ".join([*change.summary(), *map(self.words, change.matches)]))
        self.save(accepting.accept(self.comparison, accepting.routine(self.comparison)))

    def save(self, ledger: Ledger) -> None:
        target = self.suite.writable(ledger.path)
        with storage.writing_to(self.suite.claims):
            if target.exists() and storage.load(target).source != ledger.source:
                raise Unusable(f"{target} has been changed meanwhile: run `lecture-audit accept` again")
            saved = storage.load(texts.save(ledger, self.suite, self.path))
        saved = replace(saved, path=ledger.path, repairs=ledger.repairs)
        self.comparison = compare(saved, self.text, self.path)

    def words(self, found: Match) -> str:
        """The sentence, with the words that were cut and added marked if git has its earlier wording."""
        return self.old_words.marked(
            found,
            self.text,
            kept=str,
            cut=lambda words: click.style(f"[-{words}-]", fg="red"),
            added=lambda words: click.style(f"{{+{words}+}}", fg="green"),
        )

    def show(self, change: Change) -> None:
        heading, *more = change.summary()
        lines = [*more, *filter(None, map(self.words, change.matches)), *map(str, change.uses)]
        lines += [f"offered:  {self.offered(offer)}" for offer in change.offers]
        if any(offer.measured for offer in change.offers):
            lines.append("          Each … is a measured value, which `lecture-audit repairs` fills in.")
        if change.differences[0].state == "inconsistent":
            lines += change.steps()
        click.echo("\n  ".join([click.style(f"\n{heading}", bold=True), *lines]))

    def answers(self, change: Change) -> Iterator[Answer]:
        first, ids = change.differences[0], change.ids("reworded", "lost")
        record = partial(accepting.accept, self.comparison, change.matches, ids, cut=True)
        if first.state == "reworded":
            yield Answer("y", "it still says what we test", record)
        elif first.state == "changed":
            yield Answer("y", "record it, for the audit to judge", record)
        elif first.state == "lost":
            gone = change.matches[0]
            if ids and gone.instead:
                yield Answer("y", "the new words say what we test", partial(self.confirm_in_place, gone, ids))
            drop = partial(accepting.accept, self.comparison, [gone], cut=True)
            yield Answer("d", "drop it, with the claims on it alone" if ids else "drop its excuses", drop)
        elif first.state == "unclaimed":
            yield Answer("n", "record it as prose that repairs nothing", record)
        if first.state not in ("ambiguous", "inconsistent") and change.offers:
            meaning = "it now says the correction" + (", and the rest still stands" if ids else "")
            yield Answer("r", meaning, partial(self.repair, change))
        unnamed = [each for each in change.differences if each.state in ("new", "ambiguous")]
        numerals = [each.numeral for each in unnamed if each.numeral]
        if first.state == "ambiguous" and first.id:
            for key, numeral in zip("123456789", numerals, strict=False):
                meaning = "it is the {} at {}:{}".format(numeral.printed, *self.text.position(numeral.start))
                yield Answer(key, meaning, partial(self.name, numeral, first.id))
        elif first.state == "new":
            yield Answer("f", f"name {numerals[0].printed} as a figure", partial(self.name, numerals[0]))
            yield Answer("e", "excuse it", partial(self.excuse, numerals[0]))
            if any(wording.statements for wording in change.matches[0].now):
                yield Answer("c", "it is a constant of the statement", partial(self.constant, numerals[0]))

    def in_place(self, gone: Match, ids: list[str]) -> tuple[Comparison, Match]:
        """The comparison, and this sentence's match in it, once the words in its place are taken for it."""
        placed = compare(self.comparison.ledger, self.text, self.path, rewritten=ids)
        origin = gone.earlier[0].origin
        return placed, next(each for each in placed.matches if origin in [it.origin for it in each.earlier])

    def confirm_in_place(self, gone: Match, ids: list[str]) -> Ledger:
        placed, found = self.in_place(gone, ids)
        if found.lost or not found.now:
            raise Unusable("The new words lack one of its figures: drop it, or skip it and put that back.")
        return accepting.accept(placed, [found], ids)

    def repair(self, change: Change) -> Ledger | None:
        """Record the sentence as a repair. A finding stands until all its sentences have been repaired."""
        offers, comparison, found = change.offers, self.comparison, change.matches[0]
        if len(offers) > 1:
            offers = list(filter(self.is_said, offers))
        ids = [id for each in offers for id in each.of]
        if not found.now:
            comparison, found = self.in_place(found, ids)
        if not (ids and found.now):
            return None
        repairs = {found: ids}
        for id in (id for each in offers if each.rest_stands for id in each.of):
            for each in comparison.matches:
                if id in each.ids and each.now and not each.to_confirm and each is not found:
                    repairs.setdefault(each, []).append(id)
        return accepting.accept(comparison, [found], change.ids("reworded", "lost"), repairs, cut=True)

    def is_said(self, offer: Repair) -> bool:
        return _ask({"y": f"it says {self.offered(offer)}", "n": "not that"}) == "y"

    def offered(self, offer: Repair) -> str:
        return self.comparison.offered(offer) or f"our correction of {', '.join(offer.of)}"

    def name(self, numeral: Numeral, id: str = "") -> Ledger:
        binder, id = Binder(self.comparison), id or click.prompt("  Its id").strip()
        means = click.prompt("  What it means, as in 3 billion") if numeral.meaning.unclear else ""
        binder.figure(numeral, id, means)
        if id not in self.comparison.places:
            click.echo(f'  Now write a test under @claim.exact(figure="{id}") that calls judge.exact.')
        return binder.ledger()

    def excuse(self, numeral: Numeral) -> Ledger | None:
        binder, reason = Binder(self.comparison), click.prompt("  Why nothing checks it").strip()
        binder.excuse(numeral, reason)
        return binder.ledger() if reason else None

    def constant(self, numeral: Numeral) -> Ledger:
        binder = Binder(self.comparison)
        binder.constant(numeral)
        return binder.ledger()


def walk(suite: Suite, path: str | None) -> int:
    """Walk through the changes of a text, or of all the known ones. It gives the exit status."""
    walks = [_Walk(each, suite) for each in texts.comparisons(suite, path)]
    try:
        all(each.run() for each in walks)
    except (click.Abort, EOFError):
        raise KeyboardInterrupt from None
    left = sum(len(changes(each.comparison, suite, each.comparison.differences)) for each in walks)
    if left:
        click.echo(f"\nChanges left to settle: {left}. See: {command(suite, 'check', *filter(None, [path]))}")
    else:
        judging = command(suite, *([f"--lecture={path}"] if path else []), "--changed")
        click.echo(f"\nEvery change is recorded. To judge them: {judging}")
    return int(bool(left))
