"""The audit's own options of pytest."""

import argparse
import ast
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from lecture_audit.model.errors import Unusable

SWEEP_SEEDS, MOST_SEEDS = 64, 10_000
FEWEST_SURVEYED = 18
_LAST_TEXT = "lecture-audit/last-text"


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("lecture-audit").addoption
    add("--claims", metavar="DIR", help="the suite's folder of claims and ledgers")
    add("--document", metavar="NAME", help="audit only the document with this ledger")
    add("--lecture", metavar="PATH", help="a text, or a folder of texts, to read the figures from")
    add("--last-lecture", action="store_true", help="read the text that this suite was last given")
    add("--changed", action="store_true", help="run only the claims that an edit of the text touches")
    add("--seeds", metavar="N", type=int, help="train every experiment on this many seeds")
    add("--first-seed", metavar="N", type=int, default=0, help="count seeds from here, for a disjoint set")
    add("--sensitivity", action="store_true", help="judge trained claims again, one assumed setting changed")
    add("--ignore-record", action="store_true", help="judge trained claims on this audit's seeds alone")
    add("--survey", action="store_true", help="in place of the audit, run the survey and write its record")
    add("--study", metavar="NAME", action="append", help="survey only this study; may be repeated")
    add("--survey-runs", metavar="N,M", help="survey N runs over the choices, and M seeds at the best")
    add(
        "--device",
        choices=["auto", "cpu", "cuda"],
        default="auto",
        help="auto is the CPU, but CUDA for -m gpu",
    )
    add("--scheduler", metavar="ADDRESS", help="train on this Dask scheduler's workers")
    add("--report-dir", metavar="DIR", default="build/report", help="where the report goes")
    add("--no-report", action="store_true", help="write no report, and leave the last one alone")


def asks_for_sweep(marks: str) -> bool:
    """Say whether a `-m` expression asks for `gpu`. "gpu and slow" does, and "not (slow or gpu)" does not."""

    def asks(node: ast.AST, wanted: bool) -> bool:
        if isinstance(node, ast.Name):
            return wanted and node.id == "gpu"
        return any(asks(each, wanted != isinstance(node, ast.UnaryOp)) for each in ast.iter_child_nodes(node))

    with suppress(SyntaxError):  # pytest says what is wrong with it.
        return asks(ast.parse(marks.strip()), wanted=True)
    return False


def _text(config: pytest.Config) -> Path | None:
    """Give the path of the text. It is remembered in pytest's cache, so that a report need not reveal it."""
    given: argparse.Namespace = config.option
    memory = getattr(config, "cache", None)
    if given.last_lecture:
        if not (last := memory and memory.get(_LAST_TEXT, None)):
            raise Unusable("--last-lecture: this suite has not been given a text here; use --lecture=PATH")
        return Path(last)
    if given.lecture == "":
        raise Unusable("--lecture needs a path: write --lecture=PATH")
    name = given.lecture or os.environ.get("LECTURE_AUDIT_TEXT")
    text = Path(name).expanduser() if name else None
    if text and text.exists() and memory and not hasattr(config, "workerinput"):
        memory.set(_LAST_TEXT, str(text.absolute()))
    return text


def _survey_runs(given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    found = re.fullmatch(r"(\d+),(\d+)", given)
    if not found or not all(FEWEST_SURVEYED <= int(count) <= MOST_SEEDS for count in found.groups()):
        raise Unusable(f"--survey-runs takes two numbers from {FEWEST_SURVEYED} to {MOST_SEEDS}, as in 36,24")
    return int(found[1]), int(found[2])


@dataclass(frozen=True)
class Options:
    """The options of one audit, checked."""

    text: Path | None
    document: str | None
    changed: bool
    sweep: bool
    seeds: int | None  # None leaves it to each experiment.
    first_seed: int
    sensitivity: bool
    ignore_record: bool
    survey: list[str] | None  # the studies to survey; empty for all, and None in an audit
    survey_runs: tuple[int, int] | None
    device: str
    scheduler: str | None
    report: Path | None  # None if nothing is to be written

    @classmethod
    def of(cls, config: pytest.Config) -> "Options":
        given, text, sweep = config.option, _text(config), asks_for_sweep(config.option.markexpr)
        if given.seeds is not None and not 1 <= given.seeds <= MOST_SEEDS:
            raise Unusable(f"--seeds must be from 1 to {MOST_SEEDS}")
        if given.first_seed < 0:
            raise Unusable("--first-seed must not be negative")
        if (given.study or given.survey_runs) and not given.survey:
            raise Unusable("--study and --survey-runs belong to --survey")
        return cls(
            text=text,
            document=given.document,
            changed=given.changed,
            sweep=sweep,
            seeds=given.seeds or (SWEEP_SEEDS if sweep else None),
            first_seed=given.first_seed,
            sensitivity=given.sensitivity,
            ignore_record=given.ignore_record,
            survey=given.study or [] if given.survey else None,
            survey_runs=_survey_runs(given.survey_runs),
            device=given.device,
            scheduler=given.scheduler,
            report=None if given.no_report else Path(given.report_dir).expanduser(),
        )
