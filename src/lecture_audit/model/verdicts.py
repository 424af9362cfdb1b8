"""The verdicts and the kinds of claim, and how a place in a text is named."""

from collections.abc import Sequence
from typing import Final, Literal

Verdict = Literal[
    "holds", "qualified", "seed-dependent", "not-reproduced", "refuted", "unverifiable", "error", "not-run"
]
Kind = Literal["identity", "exact", "sampled", "trained", "unverifiable"]
Weight = Literal["error", "slip", "replication"]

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


def weight_of(verdict: Verdict) -> Weight:
    """The weight of a finding that names none."""
    return "error" if verdict == "refuted" else "replication"


def section_name(label: str) -> str:
    return f"§{label}" if label[:1].isdigit() else label


def place_name(document: str, section: str, lines: Sequence[int]) -> str:
    return " ".join(filter(None, [document, section_name(section), *(f"line {line}" for line in lines)]))
