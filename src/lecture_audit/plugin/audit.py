"""What one audit is about: its documents, seeds and device. Every process builds the same."""

import re
import shlex
from functools import cached_property
from pathlib import Path

import pytest

from lecture_audit import BUILT_IN
from lecture_audit.errors import Unusable
from lecture_audit.ledger import documents
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.reading import Reading
from lecture_audit.plan.suite import Suite
from lecture_audit.train.cache import Cache, cache_folder
from lecture_audit.train.workload import Workload

SWEEP_SEEDS, MOST_SEEDS = 64, 10_000


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


class Audit:
    def __init__(self, config: pytest.Config, folders: list[Path], meeting: Path) -> None:
        self.config, self.options, self.folders, self.meeting = config, config.option, folders, meeting
        options = self.options
        if options.seeds is not None and not 1 <= options.seeds <= MOST_SEEDS:
            raise Unusable(f"--seeds must be from 1 to {MOST_SEEDS}")
        if options.first_seed < 0:
            raise Unusable("--first-seed must not be negative")
        if options.lecture == "":
            raise Unusable("--lecture needs a path: write --lecture=PATH")
        if options.changed and not options.lecture:
            raise Unusable("--changed needs the edited text: add --lecture=PATH")
        if options.device == "cuda" and not options.scheduler and not _has_cuda():
            raise Unusable("--device=cuda: torch finds no CUDA device here; use --device=cpu")
        text = Path(options.lecture).expanduser() if options.lecture else None
        self.readings, self.strangers = documents.read(documents.ledgers_in(Suite(folders[0])), text)
        self.workload = Workload(Cache(cache_folder()), options.scheduler, meeting)
        self.started = (meeting / "started").stat().st_mtime
        self.sweep = bool(re.search(r"\bgpu\b", re.sub(r"\bnot[\s(]+gpu\b", "", options.markexpr)))
        self.seed_count: int | None = options.seeds or (SWEEP_SEEDS if self.sweep else None)

    @cached_property
    def device(self) -> str:
        if self.options.device != "auto":
            return self.options.device
        return "cuda" if not self.options.scheduler and _has_cuda() else "cpu"

    def entry(self, reference: str) -> tuple[Reading, str]:
        """From "document:id"."""
        document, _, id = reference.partition(":")
        if document not in self.readings:
            raise Unusable(f"there is no ledger {document}.ledger.toml among the claims")
        return self.readings[document], id

    def figure(self, reference: str) -> Figure:
        reading, id = self.entry(reference)
        return reading.figure(id)

    def identify(self, item: pytest.Item) -> tuple[str, str]:
        """An id that is the same wherever pytest was started, and the command that reruns the item."""
        folder = next((each for each in self.folders if item.path.is_relative_to(each)), item.path.parent)
        id = f"{item.path.relative_to(folder.parent).as_posix()}::{item.name}"
        at_home = folder == (BUILT_IN / "claims") == self.config.invocation_params.dir / "claims"
        words = [
            "pytest" if at_home else "lecture-audit",
            id if folder == (BUILT_IN / "claims") else f"{item.path}::{item.name}",
        ]
        options = self.options
        given = {"lecture": options.lecture, "seeds": self.seed_count, "first-seed": options.first_seed}
        given["device"] = options.device != "auto" and options.device
        return id, shlex.join(words + [f"--{name}={value}" for name, value in given.items() if value])
