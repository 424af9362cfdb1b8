"""The plan: all that is settled before anything is trained or judged. Every process makes the same one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from lecture_audit.ledger.comparison import Comparison, Difference
from lecture_audit.ledger.contents import table_entry
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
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

    def _unclaimed(self, comparison: Comparison) -> Iterator[Difference]:
        """The entries that no claim rests on: "unclaimed" if their claims are retired, and else "unused"."""
        name, claims = comparison.ledger.name, [case for case in self.cases.values() if case.declared.kind]
        live = [case for case in claims if not case.retired]
        used, once_used = (
            {id for case in each for id in case.declared.references} for each in (live, claims)
        )
        for id, (place, *_) in comparison.places.items() if not self.unreadable else ():
            about = partial(Difference, line=place.line, column=1, id=id)
            if place.gone or f"{name}:{id}" in used:
                continue
            if f"{name}:{id}" in once_used:
                yield about("unclaimed", message=f"nothing checks {id}, since its claims are retired")
            elif id == table_entry(place.wording.table):
                yield about(
                    "unused",
                    message=f"no exhibit makes {id}: `lecture-audit tables --list` has those that do",
                )
            else:
                yield about(
                    "unused", message=f"no claim rests on {id}: write one, or run `bind --release {id}`"
                )
        had, has = (any(case.declared.document == name for case in each) for each in (claims, live))
        if not has and (had or not live) and not self.unreadable:
            yield Difference("unused", 1, 1, None, f"no claim is left, so nothing of {name} is audited")

    def differences(self, comparison: Comparison) -> list[Difference]:
        """How a text departs from its ledger, and which of the ledger's entries have never had a claim."""
        return [
            *comparison.differences,
            *(each for each in self._unclaimed(comparison) if each.state == "unused"),
        ]

    def notes(self, comparison: Comparison) -> list[Difference]:
        """The comparison's notes, and the entries whose claims are all retired. They fail nothing."""
        return [*comparison.notes, *(each for each in self._unclaimed(comparison) if each.state != "unused")]


@dataclass(frozen=True)
class Passes:
    """What each revised case last passed on, so that `--changed` runs it only until it has passed."""

    digests: dict[str, str] = field(default_factory=dict)  # by the case's id

    def is_due(self, case: Case) -> bool:
        return case.differs or (case.is_revised and self.digests.get(case.id) != case.digest)

    def note(self, case: Case, has_passed: bool) -> None:
        self.digests.pop(case.id, None)
        if has_passed and case.is_revised:
            self.digests[case.id] = case.digest
