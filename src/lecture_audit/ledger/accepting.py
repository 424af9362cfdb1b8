"""Recording a text that the author has reviewed. Nothing here confirms a wording that was not named."""

from collections.abc import Collection

from msgspec.structs import replace

from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import Ledger, Wording
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairing import Repairs, repaired
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.rewriting import rewritten


def with_entries(comparison: Comparison, ids: Collection[str]) -> list[Match]:
    """Give the matches in which these entries stand or stood, with those of their repairs."""
    return [
        each for each in comparison.matches if any(id in ids or faulted_entry(id) in ids for id in each.ids)
    ]


def losses(comparison: Comparison) -> set[Match]:
    """Give the matches that have lost an entry. To record one is to retire the claims on that entry."""
    return {each.match for each in comparison.differences if each.match and each.state == "lost"}


def routine(comparison: Comparison, cut: bool = False) -> list[Match]:
    """Give the matches that can be recorded without being named: those in which no entry needs the author.

    `cut` adds what is lost, unless new sentences stand in its place. While anything is still lost, all new
    sentences wait too, since any of them may be its rewording.
    """
    held = {each.match for each in comparison.differences if each.id and each.needs_author}
    lost = losses(comparison)
    if cut:
        held -= {each for each in lost if not each.instead}
    if held & lost:
        held |= {each for each in comparison.matches if not each.earlier}
    return [each for each in comparison.matches if each not in held]


def _settled(wording: Wording, named: Collection[str]) -> Wording:
    """The wording once the author has confirmed it for the named entries, and for their repairs."""
    left = (id for id in wording.to_confirm if id not in named and faulted_entry(id) not in named)
    return replace(wording, to_confirm=tuple(id for id in left if id in wording.ids))


def accept(
    comparison: Comparison,
    chosen: Collection[Match],
    confirmed: Collection[str] = (),
    repairs: Repairs | None = None,
) -> Ledger:
    """The ledger once the `chosen` matches are recorded as they read now.

    The author says that their sentences still mean the claims on the `confirmed` entries, and that those in
    `repairs` mend the findings on theirs.
    """
    repairs = repairs or {}
    chosen, mended = set(chosen), {id for ids in repairs.values() for id in ids}
    recorded = {*chosen, *repairs}
    accepted, all_named = {}, {*mended, *confirmed}
    for found in (each for each in comparison.matches if each in recorded):
        wordings = repaired(found, repairs[found], comparison.ledger) if found in repairs else found.now
        accepted[found] = [_settled(each, all_named if found in chosen else mended) for each in wordings]
    return rewritten(comparison, accepted)
