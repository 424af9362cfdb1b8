"""The commands of `lecture-audit`, and the arguments that each takes."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path

from lecture_audit import __version__
from lecture_audit.cli import (
    adopting,
    auditing,
    editing,
    findings,
    housekeeping,
    playing,
    review,
    table_writing,
)
from lecture_audit.model.suite import find_suite

CLAIMS_HELP = "the suite's folder of claims and ledgers"
PATH_HELP = "the text (default: the one that each ledger names)"
PARSER = ArgumentParser(
    "lecture-audit",
    usage="%(prog)s [pytest options]\n       %(prog)s COMMAND ...",
    description="Test what a text says, and show the evidence beside it.",
    epilog=auditing.HELP,
    formatter_class=RawDescriptionHelpFormatter,
)
PARSER.add_argument("--version", action="version", version=f"lecture-audit {__version__}")
COMMANDS = PARSER.add_subparsers(title="commands", metavar="COMMAND", prog="lecture-audit")


def _command(run: Callable[[Namespace], int], summary: str, *shared: ArgumentParser) -> ArgumentParser:
    """Add a command that is named as its function is, and takes these shared arguments."""
    command = COMMANDS.add_parser(run.__name__, help=summary, description=summary, parents=shared)
    command.set_defaults(run=run)
    return command


suite, text, known_text, training = (ArgumentParser(add_help=False) for _ in range(4))
suite.add_argument("--claims", dest="suite", metavar="DIR", type=find_suite, default="", help=CLAIMS_HELP)
text.add_argument("path", metavar="PATH", help="the text")
known_text.add_argument("path", metavar="PATH", nargs="?", help=PATH_HELP)
training.add_argument("--seeds", metavar="N", help="as for an audit")
training.add_argument("--first-seed", metavar="N", help="as for an audit")
training.add_argument("--device", help="as for an audit")

sub = _command(editing.check, "compare texts with their ledgers; nothing is run", suite)
sub.add_argument("path", metavar="PATH", nargs="*", help=PATH_HELP)
sub.add_argument("--json", action="store_true", help="print the differences and notes as JSON")
sub.add_argument("--skip-unrelated", action="store_true", help="pass over files that match no ledger")

sub = _command(editing.accept, "record edits; on a terminal, one change at a time", known_text, suite)
sub.add_argument("ids", metavar="ID", nargs="*", help="confirm these entries, and record nothing else")
sub.add_argument("--repaired", metavar="ID", action="append", default=[], help="it now says its correction")
sub.add_argument("--rest-stands", action="store_true", help="a repaired entry's other sentences are right")
sub.add_argument("--at", metavar="LINE:COLUMN", help="record only the change that `check` prints there")
sub.add_argument("--cut", action="store_true", help="drop the entries that are gone, and confirm none")
sub.add_argument("--dry-run", action="store_true", help="show what would be recorded")
sub.set_defaults(parser=PARSER)  # On a terminal, each key runs a command.

_command(findings.repairs, "offer a wording for each finding of a text", known_text, suite, training)

sub = _command(table_writing.tables, "insert or refresh a text's marked tables", known_text, suite, training)
sub.add_argument("--list", action="store_true", help="only list the tables, each with its mark")
sub.add_argument("--overwrite", metavar="ID", action="append", default=[], help="replace your numbers too")

sub = _command(review.review, "write Markdown for a pull request on a text", known_text, suite, training)
sub.add_argument("--base", metavar="REV", required=True, help="the git revision to compare with")
sub.add_argument("--no-training", action="store_true", help="run no trained claim; a touched one then fails")

sub = _command(playing.run, "list the experiments, or train one and show its results", suite, training)
sub.add_argument("name", metavar="NAME", nargs="?", help="the experiment")
sub.add_argument("--set", metavar="SETTING=VALUE", action="append", default=[], help="change any setting")
sub.set_defaults(path=None)

sub = _command(adopting.numerals, "show how each numeral of a text is read; needs no ledger", text, suite)
sub.add_argument("--json", action="store_true", help="print them as JSON")

sub = _command(adopting.init, "start the ledger of another document", text)
sub.add_argument("--claims", metavar="DIR", help=CLAIMS_HELP)  # This folder need not be there yet.
sub.add_argument("--name", help="of the document (default: the file's)")
sub.add_argument("--section", action="append", help="audit only this section for now; may be repeated")

sub = _command(adopting.adopt, "bring sections under audit, or list them", text, suite)
sub.add_argument("sections", metavar="SECTION", nargs="*", help="its number, its title, or L and its line")
sub.add_argument("--later", action="store_true", help="leave these sections unaudited for now")

sub = _command(adopting.sentences, "show which sentences a claim rests on", known_text, suite)
sub.add_argument("--open", action="store_true", help="only those with neither a claim nor a reason")

sub = _command(adopting.bind, "name or excuse numerals, or name a sentence", text, suite)
sub.add_argument("place", metavar="LINE:COLUMN", nargs="?", help="as `check` prints it")
many = sub.add_mutually_exclusive_group()
many.add_argument("--section", help="all that is open in this section")
many.add_argument("--table", metavar="LINE", help="all that is open in the table on this line")
many.add_argument("--formula", metavar="LINE:COLUMN", help="all that is open in the formula there")
sub.add_argument("--in-formulas", action="store_true", help="of a section or table, only its formulas")
role = sub.add_mutually_exclusive_group(required=True)
role.add_argument("--figure", metavar="ID", help="a claim will receive it; reuse an id for a repeat")
role.add_argument("--statement", metavar="ID", help="a claim will rest on the sentence and its formulas")
role.add_argument("--constant", action="store_true", help="the sentence's statement covers the numeral")
role.add_argument("--excuse", metavar="REASON", help="why no claim covers the numeral")
role.add_argument("--no-claim", metavar="REASON", help="why the sentence asserts nothing checkable")
role.add_argument("--release", metavar="ID", help="take this id off all its places")
sub.add_argument("--means", metavar="VALUE", default="", help='settle an unclear figure, as in "at most 0.1"')

sub = _command(housekeeping.copy, "copy the built-in suite, to add claims to it")
sub.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path(), help="default: here")

sub = _command(housekeeping.report, "rebuild the page from stored results")
sub.add_argument("--report-dir", dest="folder", metavar="DIR", type=Path, default=Path("build/report"))

sub = _command(housekeeping.cache, "list the run cache")
sub.add_argument("--prune", metavar="DAYS", type=float, help="remove runs unused for this many days")
