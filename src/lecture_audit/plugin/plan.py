"""The plan: all that is settled before anything is trained or judged. Every process makes the same one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.unclaimed import unclaimed
from lecture_audit.train.trial import Trial


@dataclass(frozen=True)
class Plan:
    audit: Audit
    cases: Mapping[str, Case] = field(default_factory=dict)  # the whole suite's, by id
    unreadable: tuple[str, ...] = ()  # files of claims that could not be collected
    selected: Mapping[str, Case | None] = field(default_factory=dict)  # by pytest's id; None for other tests
    to_run: tuple[Case, ...] = ()  # the selected cases that are not marked to be skipped

    def trials(self) -> list[Trial]:
        trials = []
        for case in self.to_run:
            with suppress(Exception):  # The case meets the same fault when it runs, and fails alone.
                trials += [trial for trial in case.trials() if trial.id]
        return trials

    def _unclaimed(self, reading: Reading, state: str) -> list[Difference]:
        found = [] if self.unreadable else unclaimed(reading, self.cases.values())
        return [each for each in found if each.state == state]

    def differences(self, reading: Reading) -> list[Difference]:
        """How a text departs from its ledger, and which of the ledger's entries no claim rests on."""
        return [*reading.differences, *self._unclaimed(reading, "unused")]

    def notes(self, reading: Reading) -> list[Difference]:
        """They fail nothing."""
        return [*reading.notes, *self._unclaimed(reading, "unchecked")]
