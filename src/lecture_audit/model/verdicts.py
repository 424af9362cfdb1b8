"""The verdicts and the kinds of claim, and how a place in a text is named."""

from collections.abc import Iterable, Sequence
from typing import Final, Literal, get_args

Verdict = Literal[
    "error", "refuted", "not-reproduced", "seed-dependent", "qualified", "not-run", "unverifiable", "holds"
]
Kind = Literal["identity", "exact", "sampled", "trained", "unverifiable"]
Weight = Literal["error", "slip", "replication"]

WORST_FIRST: Final[tuple[Verdict, ...]] = get_args(Verdict)
AGAINST: Final[tuple[Verdict, ...]] = ("refuted", "not-reproduced", "seed-dependent")
AGREEING: Final[tuple[Verdict, ...]] = ("holds", "qualified")

# Why a claim's agreement with the text may confirm nothing.
CALIBRATED = "a setting was inferred from this very figure"
OUR_EXPERIMENT = "the experiment is our own, and the text reports none"


def worst(verdicts: Iterable[Verdict], default: Verdict = "holds") -> Verdict:
    """Give the worst of some verdicts."""
    return min(verdicts, key=WORST_FIRST.index, default=default)


def is_worse(one: Verdict, other: Verdict) -> bool:
    """Say whether a verdict tells against the text, and more so than the other."""
    return one in AGAINST and WORST_FIRST.index(one) < WORST_FIRST.index(other)


def weight_of(verdict: Verdict) -> Weight:
    """Give the weight of a finding that names none."""
    return "error" if verdict == "refuted" else "replication"


def section_name(label: str) -> str:
    """Give a section's name as it is shown: "§3.4" for a number, and any other label as it is."""
    return f"§{label}" if label[:1].isdigit() else label


def place_name(document: str, section: str, lines: Sequence[int]) -> str:
    """Give a place as it is shown, as in "dice §3 line 27"."""
    return " ".join(filter(None, [document, section_name(section), *(f"line {line}" for line in lines)]))
