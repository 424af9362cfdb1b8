"""One claim, on one set of parameters: running it, and the record of what came out."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pytest

from lecture_audit.claims import Declared
from lecture_audit.cli import docstrings as sources
from lecture_audit.errors import Unusable
from lecture_audit.judge import evidence
from lecture_audit.judge.evidence import Evidence
from lecture_audit.ledger.reading import Difference, Place, Reading
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.inputs import Inputs, variations
from lecture_audit.record import schema
from lecture_audit.train.job import Job
from lecture_audit.verdicts import Judged, NotReproduced, Refuted, SeedDependent, Verdict, place_name

ENOUGH_SEEDS = 24  # with fewer, seeds are doubled before a claim is called not reproduced


class Case:
    def __init__(self, audit: Audit, item: pytest.Function, declared: Declared) -> None:
        self.audit, self.item, self.declared = audit, item, declared
        self.id, self.command = audit.identify(item)
        self.statement = " ".join((item.function.__doc__ or "").split())
        marker = item.get_closest_marker("finding")
        self.recorded: dict[str, Any] = dict(marker.kwargs) if marker else {}
        self.correction = ""
        self.corrections: list[Case] = []
        self.corrects = False
        self.evidence = Evidence()
        self.runs: dict[str, schema.Run] = {}
        self.sensitivity: list[schema.Variation] = []

    @cached_property
    def _entries(self) -> list[tuple[Reading, str]]:
        """Those that exist: a missing one fails this claim when it runs, not the collection."""
        references = [
            each for each in self.declared.references if each.partition(":")[0] in self.audit.readings
        ]
        return [(reading, id) for reading, id in map(self.audit.entry, references) if id in reading.places]

    @cached_property
    def _places(self) -> list[Place]:
        own = [
            (reading, id) for reading, id in self._entries if reading.ledger.name == self.declared.document
        ]
        return [place for reading, id in own if id in self.declared.entries for place in reading.where(id)]

    @cached_property
    def edited(self) -> bool:
        return any(reading.edited(id) for reading, id in self._entries)

    @cached_property
    def troubles(self) -> list[tuple[Reading, Difference]]:
        return [(reading, each) for reading, id in self._entries for each in reading.troubles(id)]

    @property
    def touched(self) -> bool:
        differing = any(each.id == id for reading, id in self._entries for each in reading.differences)
        return self.edited or differing

    @property
    def retired(self) -> bool:
        """The author has removed its statement or all that it judges, or repaired what it faults."""
        if self.evidence.passed_over and self.evidence.verdict == "error":
            return True
        main = self.declared.statements[:1] or self.declared.entries
        found = [(reading, id) for reading, id in self._entries[: len(main)] if id in main]
        settled = [each.where(id)[0].gone or (self.recorded and each.repaired(id)) for each, id in found]
        return bool(self.declared.kind) and len(found) == len(main) and all(settled)

    @property
    def finding(self) -> dict[str, Any]:
        """A finding is about the figures as audited: once one is edited, the claim has to hold."""
        return {} if self.edited else self.recorded

    @property
    def heading(self) -> str:
        return place_name(self.declared.document, self._section, [place.line for place in self._places[:1]])

    @property
    def _section(self) -> str:
        return self._places[0].section if self._places else ""

    @property
    def _may_double(self) -> bool:
        return not self.edited and 0 < len(Inputs(self.audit, self.declared).seeds()) < ENOUGH_SEEDS

    def _variations(self) -> Iterator[Inputs]:
        if self.audit.options.sensitivity and self.declared.kind:
            yield from (
                Inputs(self.audit, self.declared, variation=each)
                for each in variations(*self.declared.experiments)
            )

    def jobs(self) -> list[Job]:
        """The training that it is known to need."""
        doubled = self.finding.get("verdict") == "not-reproduced" and self._may_double
        wanted = [Inputs(self.audit, self.declared, doubled=doubled), *self._variations()]
        try:
            return (
                []
                if self.troubles
                else [each.job(one) for each in wanted for one in self.declared.experiments]
            )
        except Unusable:
            return []

    def _attempt(self, inputs: Inputs, shown: Evidence) -> Evidence:
        __tracebackhide__ = True
        shown.seeds = inputs.seeds()
        own = {name: self.item.funcargs[name] for name in inspect.signature(self.item.obj).parameters}
        arguments = inputs.arguments()
        if not inputs.variation:
            self.runs = inputs.used
        with evidence.collecting(shown):
            self.item.obj(**own, **arguments)
        return shown

    def run(self) -> None:
        __tracebackhide__ = True
        for reading, id in map(self.audit.entry, self.declared.references):
            reading.where(id)
        if self.troubles:
            lines = [
                f"{reading.locate(each)}: {each.state}: {each.message}" for reading, each in self.troubles
            ]
            raise Unusable("; ".join(dict.fromkeys(lines)))
        if self.declared.kind == "unverifiable":
            return
        self.evidence = Evidence()
        self._attempt(Inputs(self.audit, self.declared), self.evidence)
        if not self.declared.kind:
            return
        if self.retired:
            pytest.skip("retired: the text no longer prints what it judges")
        if self.evidence.verdict == "not-reproduced" and self._may_double:
            self.evidence = Evidence()
            self._attempt(Inputs(self.audit, self.declared, doubled=True), self.evidence)
        self.sensitivity = [self._varied(inputs) for inputs in self._variations()]
        if self.evidence.verdict == "error":
            raise Unusable("the test made no comparison through `judge`, so there is no evidence")
        failure: type[Judged]
        for failure in (Refuted, NotReproduced, SeedDependent):
            if self.evidence.verdict == failure.verdict:
                raise failure("\n".join(map(evidence.describe, self.evidence.deciding)))

    def _varied(self, inputs: Inputs) -> schema.Variation:
        assert inputs.variation
        shown = self._attempt(inputs, Evidence())
        measured = "; ".join(
            f"{evidence.show(each['measured'], 4)} ({each.get('tally')})" for each in shown.deciding[:1]
        )
        return schema.Variation(
            setting=inputs.variation[0], value=inputs.variation[1], verdict=shown.verdict, measured=measured
        )

    def record(self, verdict: Verdict, message: str = "", failed: bool = False) -> schema.Claim:
        assert self.declared.kind
        judged = verdict not in ("error", "not-run", "unverifiable")
        deciding = self.evidence.deciding if judged else []
        deciding = [check for check in deciding if check["figure"]] or deciding[:1]
        finding = None
        if self.finding:
            ids = [each.id for each in self.corrections]
            finding = schema.Finding(
                verdict=self.finding["verdict"], correction=self.correction, corrected_by=ids
            )
        callspec = getattr(self.item, "callspec", None)
        return schema.Claim(
            id=self.id,
            document=self.declared.document,
            section=self._section,
            lines=list(dict.fromkeys(place.line for place in self._places)),
            kind=self.declared.kind,
            statement=self.statement,
            case=callspec.id if callspec else "",
            verdict=verdict,
            printed="; ".join(dict.fromkeys(each["printed"] for each in deciding if each["printed"])) or None,
            measured="; ".join(map(evidence.show_measured, deciding)) or None,
            tolerance="; ".join(map(evidence.show_tolerance, deciding)) or None,
            seeds=list(self.evidence.seeds),
            failed=failed,
            message=message,
            condition=self.evidence.condition if verdict == "qualified" else "",
            entries=self.declared.entries,
            edited=self.edited,
            checks=self.evidence.checks if judged else [],
            runs=list(self.runs),
            finding=finding,
            corrects=self.corrects,
            sensitivity=self.sensitivity,
            source=sources.source_of(self.item.path, self.item.originalname),
            command=self.command,
        )

    def exhibits(self, made: list[dict[str, Any]]) -> list[dict[str, Any]]:
        place = self._places[0]
        at = {"document": self.declared.document, "section": place.section, "line": place.line}
        return [at | {"title": self.statement} | each for each in made]
