"""What an audit is about: its suite, options and documents, and the trials that follow from them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lecture_audit.errors import Unusable
from lecture_audit.ledger import documents
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.reading import Reading
from lecture_audit.plan.device import describe_card, why_no_cuda
from lecture_audit.plan.options import Options
from lecture_audit.plan.suite import Suite
from lecture_audit.settings import Experiment, Origin, Variation, fill, variations
from lecture_audit.train.cache import Cache, cache_folder
from lecture_audit.train.trial import Recipe, Trial


@dataclass(frozen=True)
class Audit:
    suite: Suite
    options: Options
    readings: Mapping[str, Reading]  # of every ledger, by its name
    unread: Mapping[Path, str]  # the files among the given texts that were passed over, and why
    cache: Cache

    @classmethod
    def read(cls, suite: Suite, options: Options) -> "Audit":
        if options.device == "cuda" and not options.scheduler and why_no_cuda():
            raise Unusable(f"--device=cuda: {why_no_cuda()}; use --device=cpu")
        readings, unread = documents.read(documents.ledgers_in(suite), options.text)
        if options.document is not None and options.document not in readings:
            raise Unusable(f"--document={options.document}: the documents are {', '.join(readings)}")
        return cls(suite, options, readings, unread, Cache(cache_folder(), suite.root))

    @cached_property
    def device(self) -> str:
        if self.options.device != "auto":
            return self.options.device
        return "cpu" if self.options.scheduler or why_no_cuda() else "cuda"

    @cached_property
    def card(self) -> str:
        if self.device != "cuda":
            return ""
        return "of a Dask worker" if self.options.scheduler else describe_card()

    def covers(self, document: str) -> bool:
        return self.options.document in (None, document)

    def entry(self, reference: str) -> tuple[Reading, str]:
        """The reading and the id that "document:id" refers to."""
        document, _, id = reference.partition(":")
        if document not in self.readings:
            raise Unusable(
                f"this suite has no {document}.ledger.toml: `lecture-audit init` starts a ledger, "
                "and `lecture-audit copy` brings the built-in ones"
            )
        return self.readings[document], id

    def figure(self, reference: str) -> Figure:
        reading, id = self.entry(reference)
        return reading.figure(id)

    def settings(self, cls: type, origins: Mapping[str, Origin]) -> Any:
        return fill(cls, origins, lambda reference: self.figure(reference).value)

    def trials(self, experiment: Experiment, seeds: int, variation: Variation | None = None) -> list[Trial]:
        """The experiment on this many seeds. A variation applies only to a setting that it assumes."""
        settings = self.settings(experiment.settings, experiment.origins)
        if variation and variation in variations(experiment):
            settings = dataclasses.replace(settings, **{variation.setting: variation.value})
        recipe, first = Recipe(experiment, settings, self.device, self.card), self.options.first_seed
        return [Trial(recipe, seed) for seed in range(first, first + seeds)]
