"""The plan: all that is settled before anything is trained or judged. Every process makes the same one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.plan.audit import Audit
from lecture_audit.plan.case import Case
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

    def differences(self, reading: Reading) -> list[Difference]:
        """How a text departs from its ledger, and which of the ledger's entries no claim rests on."""
        live = [case for case in self.cases.values() if case.declared.kind and not case.retired]
        used = {reference for case in live for reference in case.declared.references}
        unused = []
        for id in [] if self.unreadable else reading.places:
            place = reading.where(id)[0]
            if f"{reading.ledger.name}:{id}" not in used and not place.gone:
                unused.append(Difference("unused", place.line, place.column, id, f"no claim rests on {id}"))
        return [*reading.differences, *unused]
