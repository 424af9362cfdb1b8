"""The verdicts, and the exceptions that carry them out of a test."""

from collections.abc import Sequence
from typing import Final, Literal

Verdict = Literal[
    "holds", "qualified", "seed-dependent", "not-reproduced", "refuted", "unverifiable", "error", "not-run"
]
Kind = Literal["identity", "exact", "sampled", "trained", "unverifiable"]

WORST_FIRST: Final[tuple[Verdict, ...]] = (
    "error",
    "refuted",
    "not-reproduced",
    "seed-dependent",
    "qualified",
    "not-run",
    "unverifiable",
    "holds",
)
AGAINST: Final[tuple[Verdict, ...]] = ("refuted", "not-reproduced", "seed-dependent")


class Judged(AssertionError):
    """The evidence is in, and it does not bear the claim out."""

    verdict: Verdict


class Refuted(Judged):
    verdict = "refuted"


class NotReproduced(Judged):
    verdict = "not-reproduced"


class SeedDependent(Judged):
    verdict = "seed-dependent"


def section_name(label: str) -> str:
    return f"§{label}" if label[:1].isdigit() else label


def place_name(document: str, section: str, lines: Sequence[int]) -> str:
    return " ".join(filter(None, [document, section_name(section), *(f"line {line}" for line in lines)]))
