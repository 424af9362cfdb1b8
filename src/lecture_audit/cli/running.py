"""Running some cases of a suite for a command that needs their results. The last report is left alone."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecture_audit.cli import auditing
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Results
from lecture_audit.model.suite import Suite

if TYPE_CHECKING:  # These load pytest, which `check` does without.
    from lecture_audit.plugin.case import Case
    from lecture_audit.plugin.plan import Plan


def add_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--seeds", metavar="N", help="as for an audit")
    command.add_argument("--first-seed", metavar="N", help="as for an audit")
    command.add_argument("--device", help="as for an audit")


@dataclass(frozen=True)
class Judged:
    plan: "Plan"
    results: Results | None  # None if no case was wanted


class _Selection:
    """A plugin for pytest."""

    def __init__(self, is_wanted: Callable[["Case"], bool]) -> None:
        self.is_wanted = is_wanted
        self.planning: Any = None

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        self.planning = config.pluginmanager.get_plugin("audit-planning")
        items[:] = [item for item in items if (case := self.planning.case_of(item)) and self.is_wanted(case)]

    def pytest_sessionfinish(self, session: Any) -> None:
        """The audit's own summary would name a report that is about to be deleted."""
        session.config.pluginmanager.unregister(name="audit-recording")


def judged(
    suite: Suite, options: argparse.Namespace, path: Path, is_wanted: Callable[["Case"], bool]
) -> Judged:
    """pytest's own output goes to stderr."""
    import pytest

    from lecture_audit.model import results

    given = {"seeds": options.seeds, "first-seed": options.first_seed, "device": options.device}
    arguments = [f"--{name}={value}" for name, value in given.items() if value is not None]
    arguments += ["-q", "--no-summary", f"--claims={suite.claims}", f"--lecture={path}"]
    selection = _Selection(is_wanted)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        status = auditing.run([*arguments, f"--report-dir={folder}"], plugins=[selection])
        ended = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        if status not in ended or not selection.planning:
            raise Unusable("the claims did not run to their end; an audit will say why")
        is_stored = Path(folder, "results.json").exists()
        return Judged(selection.planning.plan, results.load(Path(folder)) if is_stored else None)
