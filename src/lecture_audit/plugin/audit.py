"""What an audit is about: its suite, options and documents, and the trials that follow from them."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lecture_audit.ledger import documents
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.errors import Unusable
from lecture_audit.model.given import Given, stored_in, typed_in
from lecture_audit.model.schema import Setting
from lecture_audit.model.suite import Suite
from lecture_audit.model.survey_record import OpenSetting, StudyRecord, records_in
from lecture_audit.plugin.options import asks_for_sweep
from lecture_audit.settings import Experiment, Origin, fill
from lecture_audit.train.cache import Arrays, Cache, cache_folder
from lecture_audit.train.cluster import Cluster
from lecture_audit.train.device import describe_card, why_no_cuda
from lecture_audit.train.executor import Executor
from lecture_audit.train.recorded import recorded_runs
from lecture_audit.train.trial import Recipe, Trial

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
    given: Given
    experiments: list[Experiment] = field(default_factory=list)  # the whole suite's, once it is collected
    executor: Executor = field(init=False)  # In a worker, it stands in for that of the main process.

    @classmethod
    def read(cls, suite: Suite, options: Namespace, text: Path | None) -> "Audit":
        """Read a suite's ledgers, texts, records and settings."""
        found = documents.read(suite, [text] if text else [])
        comparisons, unread = found.comparisons, found.passed_over
        if options.changed and not any(each.text for each in comparisons.values()):
            raise Unusable("--changed needs the edited text: add --lecture=PATH")
        if options.document is not None and options.document not in comparisons:
            raise Unusable(f"--document={options.document}: the documents are {', '.join(comparisons)}")
        cache = Cache(cache_folder(), suite.root)
        own = Given(stored_in(suite.settings_file) | typed_in(options.set))
        return cls(suite, options, text, comparisons, unread, cache, records_in(suite.claims), own)

    @property
    def is_recording(self) -> bool:
        """Whether it writes the survey's record, in place of judging."""
        return self.options.survey or self.options.refresh_record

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

    def settings(self, cls: type, sources: Mapping[str, Origin]) -> Any:
        return fill(cls, sources, lambda reference: self.figure(reference).value)

    def line_of(self, reference: str) -> int:
        """The line in which the entry "document:id" stands."""
        comparison, id = self.entry(reference)
        return comparison.where(id)[0].line

    def listed(self, settings: Any, sources: Mapping[str, Origin], users: Mapping[str, Any]) -> list[Setting]:
        """Give each setting as it is stored: with its value, and where that comes from."""
        listed = []
        for name, origin in sources.items():
            value, line = getattr(settings, name), self.line_of(origin.entry) if origin.entry else None
            others = [f"{other} ({source})" for other, source in origin.choices.items() if other != value]
            others = [each.removesuffix(" ()") for each in others]
            setting = Setting(name, value, origin.mark, origin.why, origin.entry, line, others)
            if name in users:
                setting = Setting(name, value, "given", "by whoever ran this", None, None, others)
            elif origin.choices and value != origin.value:
                setting.why = f"{origin.choices[value]}; the survey chose it for its agreement with the text"
            listed.append(setting)
        return listed

    def recipe(self, experiment: Experiment, tried: Sequence[OpenSetting] | None = None) -> Recipe:
        """Give what is trained: the declared settings, under the survey's choices, under the user's values.

        The choices are those on record, unless a survey now has others `tried`.
        """
        record = self.records.get(experiment.study)
        taken = record.settings if record and tried is None else tried or []
        choices = {each.setting: each.choices[each.chosen] for each in taken if each.applies_to(experiment)}
        declared = self.settings(experiment.settings, experiment.origins)
        settings = replace(declared, **choices | self.given.of(experiment))
        return Recipe(experiment, settings, self.device, self.card)

    def seeds(self, count: int) -> range:
        return range(self.options.first_seed, self.options.first_seed + count)

    def trials(
        self, experiment: Experiment, seeds: range, tried: Sequence[OpenSetting] | None = None
    ) -> list[Trial]:
        recipe = self.recipe(experiment, tried)
        return [Trial(recipe, seed) for seed in seeds]

    def recorded(self, experiment: Experiment) -> Arrays:
        """Give the arrays of an experiment's recorded runs, or none if they do not count in this audit."""
        if self.options.ignore_record or self.is_recording:
            return {}
        return recorded_runs(self.recipe(experiment), self.records.get(experiment.study), self.suite.claims)
