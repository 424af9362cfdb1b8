"""The pytest hooks that start and stop the executor. They act in the main process."""

import os
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property
from typing import Any

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.plugin.plan import Plan
from lecture_audit.train import link
from lecture_audit.train.executor import Executor
from lecture_audit.train.progress import Progress
from lecture_audit.train.trial import Trial


class Training:
    """The plugin that has the executor train what the selected cases need, while others are judged."""

    def __init__(self, config: pytest.Config, plan: Plan) -> None:
        self.config, self.plan = config, plan
        # pytest redirects the real stream while a test runs, and that is when progress is made.
        stream = open(os.dup(2), "w", errors="backslashreplace")  # noqa: SIM115
        self.progress = Progress(stream, as_bar=stream.isatty() and config.option.verbose <= 0)
        processes = max(1, len(config.getoption("tx", [])))
        self.executor = Executor(plan.audit.cache, self.progress, processes, config.option.scheduler)
        self.failures = 0

    @cached_property
    def address(self) -> link.Address:
        return link.serve(self.executor)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["audit_executor"] = self.address

    def _trials(self) -> list[Trial]:
        """Give the training that the selected cases are known to need."""
        trials = []
        for case in (case for case in self.plan.to_train() if not case.troubles):
            with suppress(Exception):  # The case meets the same fault when it runs, and fails alone.
                for experiment in case.declared.experiments:
                    trials += [it for it in case.audit.trials(experiment, case.seeds(experiment)) if it.id]
        return trials

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, Any, Any]:
        terminal: Any = self.config.pluginmanager.get_plugin("terminalreporter")
        try:
            if not self.plan.audit.is_recording:
                self.executor.submit(self._trials())
            if terminal and self.progress.bar is not None:
                terminal.showfspath = False
            return (yield)
        except Unusable as error:
            raise pytest.UsageError(str(error)) from None
        finally:
            self.executor.close()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Under `-x`, release the other workers from waiting for their runs."""
        self.failures += report.failed
        if self.failures and self.failures == self.config.option.maxfail:
            self.executor.close()

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, Any]:
        """Hide pytest's dots while the bar takes their place."""
        category, letter, word = yield
        return category, letter if self.progress.bar is None else "", word
