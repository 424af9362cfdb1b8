"""Which of a claim's checks the page shows first. `lecture_audit.model.wording` puts a check in words."""

import re
from typing import Any

from lecture_audit.model.schema import Check, Claim

FEW = 3


def own(claim: Claim) -> list[Check]:
    """Give the checks that speak of the claim, the one that decided its verdict first, without controls."""

    def rank(check: Check) -> tuple[Any, ...]:
        needs_little = (
            (check.of_an_end, 0 < check.needed < 0.5) if check.verdict == "holds" else (False, False)
        )
        # Conditions that must hold together share a verdict. The one that fewest runs met has decided it.
        passes = [run.passes for run in check.runs or []]
        shares = (check.showing / len(passes), sum(passes) / len(passes)) if passes else (1, 1)
        return check.verdict != claim.verdict, needs_little, shares, not check.figure

    return sorted((check for check in claim.checks if not check.control), key=rank)


def lesser(claim: Claim) -> list[Check]:
    """Give the checks to fold away: all but the deciding one, and those of a few printed figures."""
    rest = own(claim)[1:]
    figures = [each for each in rest if each.figure and not each.of_an_end]
    return [each for each in rest if not (len(figures) <= FEW and each in figures)]


def capitalised(words: str) -> str:
    """Give words with a capital, unless they open with a symbol."""
    return words[0].upper() + words[1:] if re.match(r"(?:a |[a-z]{2,}(?![a-z(]))(?<!log)", words) else words
