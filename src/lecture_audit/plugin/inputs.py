"""What a claim receives: figures, settings and runs."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from lecture_audit.claims import Declared
from lecture_audit.ledger.reading import Reading
from lecture_audit.plugin.audit import Audit
from lecture_audit.record import schema
from lecture_audit.settings import Experiment, Origin, fill, origins
from lecture_audit.train.job import Job

Variation = tuple[str, Any]  # an assumed setting, and another value for it


class Run(dict[str, Any]):
    """An experiment's arrays, each with a row per seed."""

    def __init__(self, arrays: Mapping[str, Any], job: Job) -> None:
        super().__init__(arrays)
        self.settings, self.seeds = job.settings, job.seeds

    def last(self, name: str) -> Any:
        """The end of each seed's history."""
        return self[name][:, -1]

    def __repr__(self) -> str:
        return f"<run on seeds {self.seeds}>"


class Inputs:
    def __init__(
        self, audit: Audit, declared: Declared, *, doubled: bool = False, variation: Variation | None = None
    ) -> None:
        self.audit, self.declared, self.doubled, self.variation = audit, declared, doubled, variation
        self.used: dict[str, schema.Run] = {}

    def seeds(self, experiment: Experiment | None = None) -> tuple[int, ...]:
        """A claim sees all its experiments on the same seeds. An exhibit sees each on its own."""
        experiments = [experiment] if experiment and not self.declared.kind else self.declared.experiments
        if not experiments:
            return ()
        count = (self.audit.seed_count or min(each.seeds for each in experiments)) * (1 + self.doubled)
        return tuple(range(self.audit.options.first_seed, self.audit.options.first_seed + count))

    def _filled(self, cls: type, sources: Mapping[str, Origin]) -> Any:
        return fill(cls, sources, lambda reference: self.audit.figure(reference).value)

    def job(self, experiment: Experiment) -> Job:
        settings = self._filled(experiment.settings, experiment.origins)
        if self.variation in variations(experiment):
            settings = dataclasses.replace(settings, **dict([self.variation]))
        return Job(experiment, settings, self.seeds(experiment), self.audit.device)

    def _described(self, name: str, settings: Any, sources: Mapping[str, Origin]) -> schema.Run:
        listed = []
        for field, each in sources.items():
            line = Reading.where(*self.audit.entry(each.figure))[0].line if each.figure else None
            value = getattr(settings, field)
            listed.append(
                schema.Setting(
                    name=field, value=value, mark=each.mark, why=each.why, figure=each.figure, line=line
                )
            )
        return schema.Run(name=name, settings=listed, seeds=[], cached=True, diverged=[])

    def _resolve(self, wanted: Any) -> Any:
        if isinstance(wanted, str):
            return self.audit.figure(f"{self.declared.document}:{wanted}")
        if isinstance(wanted, tuple):
            return tuple(map(self._resolve, wanted))
        if isinstance(wanted, dict):
            return {name: self._resolve(each) for name, each in wanted.items()}
        if isinstance(wanted, type):
            settings, name = self._filled(wanted, origins(wanted)), f"{wanted.__module__}.{wanted.__name__}"
            self.used[name] = self._described(name, settings, origins(wanted))
            return settings
        job, workload = self.job(wanted), self.audit.workload
        workload.ensure(job)
        run = Run(workload.cache.load(job), job)
        finite = np.all(
            [np.isfinite(each).reshape(len(job.seeds), -1).all(1) for each in run.values()], axis=0
        )
        self.used[wanted.name] = self._described(wanted.name, job.settings, wanted.origins) | {
            "seeds": list(job.seeds),
            "cached": not workload.cache.written_since(job, self.audit.started),
            "diverged": [seed for seed, fine in zip(job.seeds, finite, strict=True) if not fine],
        }
        return run

    def arguments(self) -> dict[str, Any]:
        return self._resolve(self.declared.inputs)


def variations(*experiments: Experiment) -> list[Variation]:
    sources = [pair for each in experiments for pair in each.origins.items()]
    return list(
        dict.fromkeys((name, each.alternative) for name, each in sources if each.alternative is not None)
    )
