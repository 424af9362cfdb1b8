"""Each ledger is a test too: its text is accounted for, and each entry has a claim."""

from collections.abc import Iterator
from typing import Any

import pytest

from lecture_audit.ledger.contents import SUFFIX


class LedgerItem(pytest.Item):
    complaints: list[str]  # set when the plan is made

    @property
    def document(self) -> str:
        return self.path.name.removesuffix(SUFFIX)

    def runtest(self) -> None:
        if self.complaints:
            pytest.fail("\n".join(self.complaints), pytrace=False)

    def reportinfo(self) -> tuple[Any, None, str]:
        return self.path, None, f"the ledger of {self.document}"


class LedgerFile(pytest.File):
    def collect(self) -> Iterator[LedgerItem]:
        yield LedgerItem.from_parent(self, name="accounted_for")
