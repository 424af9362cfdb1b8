"""What the claims add up to: which of them confirm the text, and which findings they show."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Final, Literal, get_args

from lecture_audit.model.schema import Claim
from lecture_audit.model.verdicts import AGAINST, Weight

Standing = Literal["claim", "calibration", "anecdote", "illustration", "correction"]

TITLES: Final[dict[Standing, str]] = {
    "claim": "Claims",
    "calibration": "Calibrations",
    "anecdote": "Anecdotes",
    "illustration": "Our illustrations",
    "correction": "Our corrections",
}


def state(claim: Claim) -> str:
    """Its verdict, unless that was reached for another wording than the text now has."""
    return "unconfirmed" if claim["unconfirmed"] and not claim["failed"] else claim["verdict"]


def standing(claim: Claim) -> Standing:
    """A calibration or an anecdote that agrees confirms nothing. One that disagrees counts as any claim."""
    if claim["corrects"]:
        return "correction"
    if claim["illustration"]:
        return "illustration"
    if claim["verdict"] == "holds" and claim["calibration"]:
        return "calibration"
    if claim["verdict"] == "holds" and claim["anecdote"]:
        return "anecdote"
    return "claim"


def on_record(claims: Iterable[Claim]) -> list[list[Claim]]:
    """The findings, heaviest first, each as the claims that name its correction."""
    groups: dict[tuple[str, ...], list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim["finding"]:
            groups[tuple(claim["finding"]["corrected_by"] or [claim["id"]])].append(claim)
    return sorted(groups.values(), key=lambda group: get_args(Weight).index(weight(group)))


def findings(claims: Iterable[Claim]) -> list[list[Claim]]:
    """The findings that this audit bears out, each as the claims that show it."""
    return on_record(claim for claim in claims if claim["verdict"] in AGAINST)


def weight(group: list[Claim]) -> Weight:
    assert group[0]["finding"]
    return group[0]["finding"]["weight"]
