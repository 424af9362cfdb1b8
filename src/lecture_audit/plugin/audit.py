"""What an audit is about: its suite, options and documents, and the trials that follow from them."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lecture_audit.ledger import documents
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite
from lecture_audit.model.survey_record import OpenSetting, StudyRecord, records_in
from lecture_audit.plugin.options import asks_for_sweep
from lecture_audit.settings import Experiment, Origin, fill
from lecture_audit.train.cache import Cache, cache_folder
from lecture_audit.train.cluster import Cluster
from lecture_audit.train.device import describe_card, why_no_cuda
from lecture_audit.train.executor import Receipt
from lecture_audit.train.trial import Recipe, Trial, TrialId

SWEEP_SEEDS = 64


@dataclass(eq=False)
class Audit:
    """What is known before any claim is read."""

    suite: Suite
    options: Namespace  # pytest's, with those of `options.py`
    text: Path | None  # the text, or the folder of texts, that was given
    comparisons: Mapping[str, Comparison]  # of every ledger with its text, by its name
    unread: Mapping[Path, str]  # the files among the given texts that were passed over, and why
    cache: Cache
    records: Mapping[str, StudyRecord]  # of the survey, by study
    wait_for: Callable[[list[TrialId]], Receipt] = field(init=False)  # This process's way to the executor.

    @classmethod
    def read(cls, suite: Suite, options: Namespace, text: Path | None) -> "Audit":
        """Read a suite's ledgers, texts and records."""
        found = documents.read(suite, [text] if text else [])
        comparisons, unread = found.comparisons, found.passed_over
        if options.changed and not any(each.text for each in comparisons.values()):
            raise Unusable("--changed needs the edited text: add --lecture=PATH")
        if options.document is not None and options.document not in comparisons:
            raise Unusable(f"--document={options.document}: the documents are {', '.join(comparisons)}")
        cache = Cache(cache_folder(), suite.root)
        return cls(suite, options, text, comparisons, unread, cache, records_in(suite.claims))

    @cached_property
    def is_sweep(self) -> bool:
        """Whether it is the wide sweep, on many seeds and a card."""
        return asks_for_sweep(self.options.markexpr)

    @property
    def seed_count(self) -> int | None:
        """How many seeds every experiment gets, unless that is left to each of them."""
        return self.options.seeds or (SWEEP_SEEDS if self.is_sweep else None)

    @cached_property
    def device(self) -> str:
        if self.options.device != "auto":
            return self.options.device
        return "cuda" if self.is_sweep and not (self.options.scheduler or why_no_cuda()) else "cpu"

    @cached_property
    def card(self) -> str:
        if self.device != "cuda":
            return ""
        if self.options.scheduler:
            with closing(Cluster(self.options.scheduler)) as cluster:
                return cluster.describe_card()
        return describe_card()

    def covers(self, document: str) -> bool:
        return self.options.document in (None, document)

    @property
    def audited(self) -> dict[str, Comparison]:
        """The comparisons of the documents that it covers, by name."""
        return {name: each for name, each in self.comparisons.items() if self.covers(name)}

    @property
    def report_folder(self) -> Path | None:
        """Where the report goes, unless none is to be written."""
        return None if self.options.no_report else Path(self.options.report_dir).expanduser()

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

    def settings_of(self, experiment: Experiment, tried: Sequence[OpenSetting] = ()) -> Any:
        """Give the declared settings, with the choices that the survey has on record, or now has `tried`."""
        record = self.records.get(experiment.study)
        taken = tried or (record.settings if record else [])
        choices = {each.setting: each.choices[each.chosen] for each in taken if each.applies_to(experiment)}
        return replace(self.settings(experiment.settings, experiment.origins), **choices)

    def seeds(self, count: int) -> range:
        return range(self.options.first_seed, self.options.first_seed + count)

    def trials(self, experiment: Experiment, seeds: range, tried: Sequence[OpenSetting] = ()) -> list[Trial]:
        recipe = Recipe(experiment, self.settings_of(experiment, tried), self.device, self.card)
        return [Trial(recipe, seed) for seed in seeds]
