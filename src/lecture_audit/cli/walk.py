"""`lecture-audit accept` on a terminal: it shows one change at a time, and takes one key for each.

A key runs the very command that `check` prints for it. No key is the default, so nothing is confirmed by
leaning on Enter.
"""

import io
from argparse import ArgumentParser
from contextlib import redirect_stdout

import click

from lecture_audit.cli import history, texts
from lecture_audit.ledger.changes import URGENCY, Change, Step, changes, command
from lecture_audit.ledger.comparison import Comparison, Difference
from lecture_audit.ledger.matching import Match
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite
from lecture_audit.text.files import read_text

_QUESTIONS = {
    "--figure": "Its id",
    "--means": "What it means, as in 3 billion",
    "--excuse": "Why nothing checks it",
}


def _ask(change: Change) -> Step:
    """Give the step whose key is pressed. Where several steps have one key, the later ones get digits."""
    steps: dict[str, Step] = {}
    for step in [*change.steps(), Step("skip", key="s"), Step("quit", key="q")]:
        if step.key:
            steps[str(len(steps) + 1) if step.key in steps else step.key] = step
        elif not step.words:
            click.echo(f"  {step.meaning}")
    choices = [click.style(f"[{key}]", bold=True) + f" {step.meaning}" for key, step in steps.items()]
    click.echo("  " + "   ".join(choices))
    while (key := click.getchar().lower()) not in steps:
        click.echo(f"  Press one of: {' '.join(steps)}")
    click.secho(f"  > {steps[key].meaning}", dim=True)
    return steps[key]


def _place(difference: Difference) -> tuple[str, int, int, str | None]:
    return difference.state, difference.line, difference.column, difference.id


class _Walk:
    """The walk through one text. Each answer leads to a new comparison, and so to the next change."""

    def __init__(self, comparison: Comparison, suite: Suite, parser: ArgumentParser) -> None:
        assert comparison.text
        assert comparison.path
        self.comparison, self.suite, self.parser = comparison, suite, parser
        self.text, self.path = comparison.text, comparison.path
        self.old_words = history.OldWords(history.versions(self.path))
        self.skipped: set[tuple[str, int, int, str | None]] = set()

    def run(self) -> bool:
        """Ask about every change. It gives False if the author has quit."""
        while change := self.next_change():
            self.show(change)
            step = _ask(change)
            if step.key == "q":
                return False
            if step.key == "s":
                self.skipped.add(_place(change.differences[0]))
            else:
                given = [f"{each}={click.prompt(f'  {_QUESTIONS[each]}').strip()}" for each in step.asks]
                self.carry_out(*step.words, *given)
        if not self.comparison.differences:  # What is left needs no answer, such as unclaimed prose.
            for change in changes(self.comparison, self.suite, self.comparison.notes):
                click.echo("\n" + "\n  ".join([*change.summary(), *map(self.words, change.matches)]))
            self.carry_out("accept", str(self.path))
        return True

    def next_change(self) -> Change | None:
        """Give the first change that is not skipped. A note is one only if its sentence may be a repair."""
        comparison = self.comparison
        for change in changes(comparison, self.suite, [*comparison.differences, *comparison.notes]):
            left = [each for each in change.differences if _place(each) not in self.skipped]
            if _place(change.differences[0]) in self.skipped:  # Only its other new numerals are still asked.
                left = [each for each in left if each.state == "new"]
            change = Change(comparison, self.suite, left)
            if left and (left[0].state in URGENCY or (left[0].state == "unclaimed" and change.offers)):
                return change
        return None

    def carry_out(self, *words: str) -> None:
        """Run a command on the text that the author was shown. Of what it prints, only `bind`'s is news."""
        if read_text(self.path).source != self.text.source:
            raise Unusable(f"{self.path} has been changed meanwhile: run `lecture-audit accept` again")
        options = self.parser.parse_args([*words, f"--claims={self.suite.claims}"])
        try:
            with redirect_stdout(io.StringIO()) as printed:  # Off the terminal, `accept` asks nothing.
                options.run(options)
            click.echo(printed.getvalue() if words[0] == "bind" else "", nl=False)
        except Unusable as error:
            click.secho(f"  {error}", fg="red")
        self.comparison = texts.one_comparison(self.suite, str(self.path))

    def words(self, found: Match) -> str:
        """Give the sentence, with the words that were cut and added marked if git has its earlier wording."""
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
        for offer in (each for each in change.offers if each.wording):
            lines.append(f"offered for {offer.of[0]}: {self.comparison.offered(offer)}")
        if any(offer.measured for offer in change.offers):
            lines.append("Each … is a measured value, which `lecture-audit repairs` fills in.")
        click.echo("\n  ".join([click.style(f"\n{heading}", bold=True), *lines]))


def walk(suite: Suite, path: str | None, parser: ArgumentParser) -> int:
    """Walk through the changes of a text, or of all the known ones. It gives the exit status."""
    walks = [_Walk(each, suite, parser) for each in texts.comparisons(suite, path)]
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
