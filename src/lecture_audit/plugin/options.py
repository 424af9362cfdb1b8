"""The audit's own options of pytest."""

import argparse
import ast
import os
import re
from contextlib import suppress
from pathlib import Path

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import LAST_TEXT
from lecture_audit.model.survey_record import FIRST_DESIGN_SEED
from lecture_audit.train.device import why_no_cuda

FEWEST_SURVEYED, MOST_SEEDS = 18, 10_000


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("lecture-audit").addoption
    add("--claims", metavar="DIR", help="the suite's folder of claims and ledgers")
    add("--document", metavar="NAME", help="audit only the document with this ledger")
    add("--lecture", metavar="PATH", help="a text, or a folder of texts, to read the figures from")
    add("--last-lecture", action="store_true", help="read the text that this suite was last given")
    add("--changed", action="store_true", help="run only the claims that an edit of the text touches")
    add("--seeds", metavar="N", type=int, help="train every experiment on this many seeds")
    add("--first-seed", metavar="N", type=int, default=0, help="count seeds from here, for a disjoint set")
    add("--set", metavar="STUDY.SETTING=VALUE", action="append", default=[], help="use your own value of it")
    add("--ignore-record", action="store_true", help="judge trained claims on this audit's seeds alone")
    add("--survey", action="store_true", help="in place of the audit, run the survey and write its record")
    add("--refresh-record", action="store_true", help="record the runs again, under the choices that stand")
    add("--study", metavar="NAME", action="append", help="survey only this study; may be repeated")
    add("--survey-runs", metavar="N,M", help="survey N runs over the choices, and M seeds at the best")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="auto is CUDA only for -m gpu")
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


def given_text(config: pytest.Config) -> Path | None:
    """Give the path of the text. It is remembered in pytest's cache, so that a report need not reveal it."""
    given, memory = config.option, getattr(config, "cache", None)
    if given.last_lecture:
        if not (last := memory and memory.get(LAST_TEXT, None)):
            raise Unusable("--last-lecture: this suite has not been given a text here; use --lecture=PATH")
        return Path(last)
    if given.lecture == "":
        raise Unusable("--lecture needs a path: write --lecture=PATH")
    name = given.lecture or os.environ.get("LECTURE_AUDIT_TEXT")
    text = Path(name).expanduser() if name else None
    if text and text.exists() and memory and not hasattr(config, "workerinput"):
        memory.set(LAST_TEXT, str(text.absolute()))
    return text


def check_options(given: argparse.Namespace) -> None:
    """Raise if the options ask for something that cannot be done."""
    if given.seeds is not None and not 1 <= given.seeds <= MOST_SEEDS:
        raise Unusable(f"--seeds must be from 1 to {MOST_SEEDS}")
    if not 0 <= given.first_seed <= FIRST_DESIGN_SEED - MOST_SEEDS:  # Later seeds are the survey's.
        raise Unusable(f"--first-seed must be from 0 to {FIRST_DESIGN_SEED - MOST_SEEDS}")
    if (given.study or given.survey_runs) and not (given.survey or given.refresh_record):
        raise Unusable("--study and --survey-runs belong to --survey or --refresh-record")
    if given.survey and given.refresh_record:
        raise Unusable("--survey chooses the settings anew, and --refresh-record keeps them: give one")
    if given.survey_runs is not None:
        runs = re.fullmatch(r"(\d+),(\d+)", given.survey_runs)
        if not runs or not all(FEWEST_SURVEYED <= int(count) <= MOST_SEEDS for count in runs.groups()):
            raise Unusable(
                f"--survey-runs takes two numbers from {FEWEST_SURVEYED} to {MOST_SEEDS}, as in 36,24"
            )
    if given.device == "cuda" and not given.scheduler and why_no_cuda():
        raise Unusable(f"--device=cuda: {why_no_cuda()}; use --device=cpu")
