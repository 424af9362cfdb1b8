"""What the claims add up to: which of them confirm the text, and which findings they show."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Final, Literal, get_args

from lecture_audit.model.schema import Claim
from lecture_audit.model.verdicts import AGAINST, AGREEING, WORST_FIRST, Verdict, Weight

Group = Literal["claim", "repaired", "confirms-nothing", "correction"]

TITLES: Final[dict[Group, str]] = {
    "claim": "Claims",
    "repaired": "Repaired, on the author's word",
    "confirms-nothing": "Confirming nothing",
    "correction": "Our corrections",
}


def group_of(claim: Claim) -> Group:
    """Give the group in which a claim is counted. Only "claim" is a test of the text's own words."""
    if claim.repairs and claim.verdict in AGREEING:
        return "repaired"
    if claim.corrects:
        return "correction"
    return "confirms-nothing" if claim.confirms_nothing else "claim"


def counts(claims: Iterable[Claim]) -> dict[Verdict, int]:
    """Give how many claims have each verdict, the best verdict first."""
    found = Counter(claim.verdict for claim in claims)
    return {verdict: found[verdict] for verdict in reversed(WORST_FIRST) if found[verdict]}


def on_record(claims: Iterable[Claim]) -> list[list[Claim]]:
    """Give the findings, heaviest first, each as the claims that name its correction."""
    groups: dict[tuple[str, ...], list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.finding:
            groups[tuple(claim.finding.corrected_by or [claim.id])].append(claim)
    return sorted(groups.values(), key=lambda group: get_args(Weight).index(weight(group)))


def findings(claims: Iterable[Claim]) -> list[list[Claim]]:
    """Give the findings that this audit bears out, each as the claims that show it."""
    return on_record(claim for claim in claims if claim.verdict in AGAINST)


def weight(group: list[Claim]) -> Weight:
    """Give the weight of the finding that these claims show."""
    assert group[0].finding
    return group[0].finding.weight
