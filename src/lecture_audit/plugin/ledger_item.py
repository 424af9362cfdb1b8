"""Each ledger is a test too: its text is accounted for, and each entry has a claim."""

from collections.abc import Iterator
from typing import Any

import pytest

from lecture_audit.cli.explain import explain
from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.plan.suite import Suite


class LedgerItem(pytest.Item):
    reading: Reading
    differences: list[Difference]

    def runtest(self) -> None:
        if self.differences:
            lines = [explain(self.reading, each, Suite(self.path.parent)) for each in self.differences]
            pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Any, None, str]:
        return self.path, None, f"the ledger of {self.reading.ledger.name}"


class LedgerFile(pytest.File):
    def collect(self) -> Iterator[LedgerItem]:
        yield LedgerItem.from_parent(self, name="accounted_for")
