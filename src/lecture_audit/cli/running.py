"""Running some cases of a suite for a command that needs their results. The last report is left alone."""

import argparse
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

from lecture_audit.cli import auditing
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Results

if TYPE_CHECKING:  # These load pytest, which `check` does without.
    from lecture_audit.plugin.case import Case
    from lecture_audit.plugin.plan import Plan


class _Selection:
    """A plugin for pytest that keeps only the wanted cases, and finds the audit's own plugins."""

    def __init__(self, is_wanted: Callable[["Case"], bool]) -> None:
        self.is_wanted = is_wanted
        self.recording: Any = None

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        from lecture_audit.plugin.case import CASE

        self.recording = config.pluginmanager.get_plugin("audit-recording")
        items[:] = [item for item in items if CASE in item.stash and self.is_wanted(item.stash[CASE])]


def judged(options: argparse.Namespace, is_wanted: Callable[["Case"], bool]) -> tuple["Plan", Results]:
    """Run the wanted cases on the command's text. Others are `not-run`. pytest's output goes to stderr."""
    import pytest

    given = {
        "claims": options.suite.claims,
        "lecture": options.path,
        "seeds": options.seeds,
        "first-seed": options.first_seed,
        "device": options.device,
    }
    arguments = [f"--{name}={value}" for name, value in given.items() if value is not None]
    selection = _Selection(is_wanted)
    with redirect_stdout(sys.stderr):
        status = auditing.run([*arguments, "-qq", "--no-summary", "--no-report"], [selection])
    ended = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
    if status not in ended or not selection.recording or selection.recording.plan.unreadable:
        raise Unusable("the claims did not run to their end; an audit will say why")
    return selection.recording.plan, selection.recording.results
