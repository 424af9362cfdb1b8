"""What an audit is about: its suite, options and documents, and the trials that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lecture_audit.ledger import documents
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite
from lecture_audit.model.survey_record import StudyRecord, records_in
from lecture_audit.plugin.options import Options
from lecture_audit.settings import Choice, Experiment, Origin, fill, with_choices
from lecture_audit.train.cache import Cache, cache_folder
from lecture_audit.train.device import describe_card, why_no_cuda
from lecture_audit.train.trial import Recipe, Trial


@dataclass(frozen=True)
class Audit:
    suite: Suite
    options: Options
    comparisons: Mapping[str, Comparison]  # of every ledger with its text, by its name
    unread: Mapping[Path, str]  # the files among the given texts that were passed over, and why
    cache: Cache
    records: Mapping[str, StudyRecord]  # of the survey, by study

    @classmethod
    def read(cls, suite: Suite, options: Options) -> "Audit":
        if options.device == "cuda" and not options.scheduler and why_no_cuda():
            raise Unusable(f"--device=cuda: {why_no_cuda()}; use --device=cpu")
        found = documents.read(suite, [options.text] if options.text else [])
        comparisons, unread = found.comparisons, found.passed_over
        if options.changed and not any(each.text for each in comparisons.values()):
            raise Unusable("--changed needs the edited text: add --lecture=PATH")
        if options.document is not None and options.document not in comparisons:
            raise Unusable(f"--document={options.document}: the documents are {', '.join(comparisons)}")
        return cls(
            suite, options, comparisons, unread, Cache(cache_folder(), suite.root), records_in(suite.claims)
        )

    @cached_property
    def device(self) -> str:
        if self.options.device != "auto":
            return self.options.device
        return "cuda" if self.options.sweep and not (self.options.scheduler or why_no_cuda()) else "cpu"

    @cached_property
    def card(self) -> str:
        if self.device != "cuda":
            return ""
        return "of a Dask worker" if self.options.scheduler else describe_card()

    def covers(self, document: str) -> bool:
        return self.options.document in (None, document)

    def entry(self, reference: str) -> tuple[Comparison, str]:
        """The comparison and the id that "document:id" refers to."""
        document, _, id = reference.partition(":")
        if document not in self.comparisons:
            raise Unusable(
                f"this suite has no {document}.ledger.toml: `lecture-audit init` starts a ledger, "
                "and `lecture-audit copy` brings the built-in ones"
            )
        return self.comparisons[document], id

    def figure(self, reference: str) -> Figure:
        comparison, id = self.entry(reference)
        return comparison.figure(id)

    def settings(self, cls: type, origins: Mapping[str, Origin]) -> Any:
        return fill(cls, origins, lambda reference: self.figure(reference).value)

    def settings_of(self, experiment: Experiment, choices: Sequence[Choice] = ()) -> Any:
        """As declared, then as the survey chose them, and then as these choices do."""
        record = self.records.get(experiment.study)
        declared = self.settings(experiment.settings, experiment.origins)
        return with_choices(declared, experiment, [*(record.choices if record else []), *choices])

    def seeds(self, count: int) -> range:
        return range(self.options.first_seed, self.options.first_seed + count)

    def trials(self, experiment: Experiment, seeds: range, choices: Sequence[Choice] = ()) -> list[Trial]:
        recipe = Recipe(experiment, self.settings_of(experiment, choices), self.device, self.card)
        return [Trial(recipe, seed) for seed in seeds]
