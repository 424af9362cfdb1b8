"""Recording a text that the author has reviewed. Nothing here confirms a wording that was not named."""

from collections.abc import Collection

from msgspec.structs import replace

from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import Ledger, Wording
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.repairing import Repairs, repaired
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.model.errors import Unusable

LARGE_CUT, SMALL_CUT = 0.1, 3  # A cut is large if it takes this share of the entries, and more than so many.


def with_entries(comparison: Comparison, ids: Collection[str]) -> list[Match]:
    """The matches in which these entries stand or stood, with those of their repairs."""
    return [
        each for each in comparison.matches if any(id in ids or faulted_entry(id) in ids for id in each.ids)
    ]


def routine(comparison: Comparison, cut: bool = False) -> list[Match]:
    """The matches that can be accepted without being named.

    That leaves out a claimed sentence that is reworded. One that is gone is left out with the text's new
    sentences, since any of them may be its rewording. After a `cut`, only those in its place may be.
    """
    new = {row.sentence: row.match for row in comparison.rows if not (row.match.earlier or row.wording.cell)}
    held: set[Match] = set()
    for each in comparison.differences:
        if (found := each.match) and each.id and each.state in ("reworded", "lost"):
            if found.now:
                held.add(found)
            elif rivals := [new[at] for at in (found.instead if cut else new) if at in new]:
                held |= {found, *rivals}
    return [each for each in comparison.matches if each not in held]


def _refuse_doubts(comparison: Comparison, chosen: Collection[Match]) -> None:
    ids = {id for each in chosen for id in each.ids}
    for each in comparison.differences:
        is_inconsistent = each.state == "inconsistent" and each.id in ids
        if is_inconsistent or (each.state == "ambiguous" and each.match in chosen):
            raise Unusable(f"{comparison.locate(each)}: {each.state}: {each.message}; nothing was recorded")


def _refuse_large_cut(comparison: Comparison, chosen: Collection[Match], is_meant: bool) -> None:
    lost = [each for each in comparison.differences if each.state == "lost" and each.id]
    names = [str(each.id) for each in lost if each.match in chosen]
    entries = sum(
        len(wording.ids) for each in comparison.matches for wording in each.earlier if not wording.cell
    )
    if names and len(names) >= entries:
        raise Unusable(
            f"{comparison.path} has lost all {entries} entries, so no claim would be left; nothing was "
            f"recorded. To start afresh, delete {comparison.ledger.path.name} and run `lecture-audit init`"
        )
    if len(names) > max(SMALL_CUT, LARGE_CUT * entries) and not is_meant:
        listed = ", ".join(names[:5]) + (", …" if names[5:] else "")
        raise Unusable(
            f"{comparison.path} has lost {len(names)} of {entries} entries ({listed}), whose claims "
            "would be retired; nothing was recorded. If the cut is meant, accept it with --cut"
        )


def _settled(wording: Wording, named: Collection[str]) -> Wording:
    """The wording once the author has confirmed it for the named entries, and for their repairs."""
    left = (id for id in wording.to_confirm if id not in named and faulted_entry(id) not in named)
    return replace(wording, to_confirm=tuple(id for id in left if id in wording.ids))


def accept(
    comparison: Comparison,
    chosen: Collection[Match],
    confirmed: Collection[str] = (),
    repairs: Repairs | None = None,
    *,
    cut: bool = False,
) -> Ledger:
    """The ledger once the `chosen` matches are recorded as they read now.

    The author says that their sentences still mean the claims on the `confirmed` entries, and that those in
    `repairs` mend the findings on theirs. `cut` allows a large cut.
    """
    repairs = repairs or {}
    chosen, mended = set(chosen), {id for ids in repairs.values() for id in ids}
    recorded = {*chosen, *repairs}
    _refuse_doubts(comparison, recorded)
    _refuse_large_cut(comparison, recorded, is_meant=cut)
    accepted, all_named = {}, {*mended, *confirmed}
    for found in (each for each in comparison.matches if each in recorded):
        wordings = repaired(found, repairs[found], comparison.ledger) if found in repairs else found.now
        accepted[found] = [_settled(each, all_named if found in chosen else mended) for each in wordings]
    return rewritten(comparison, accepted)
