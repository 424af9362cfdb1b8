"""A sentence takes part of its meaning from the one before it: "It is unbiased" depends on what "it" is.

Whole paragraphs, items and rows move freely. Within a paragraph, a claimed sentence that has come to follow a
different one of the old sentences is unconfirmed until it is accepted by name.
"""

from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from lecture_audit.ledger.records import Ledger
from lecture_audit.text.sentences import Text


def moved_since(earlier: Iterable[str], text: Text) -> set[str]:
    """The fingerprints of the sentences that now follow a different one within their paragraph.

    `earlier` has the old text's fingerprints, in order. New, reworded and cut sentences are passed over.
    """
    present = {each.fingerprint for each in text.sentences}
    kept = [each for each in earlier if each in present]
    known, neighbours = set(kept), set(pairwise(kept))
    found, previous = set(), ""
    for sentence in text.sentences:
        if not sentence.continues:
            previous = ""
        if sentence.fingerprint in known:
            if previous and (previous, sentence.fingerprint) not in neighbours:
                found.add(sentence.fingerprint)
            previous = sentence.fingerprint
    return found


def with_moves_unconfirmed(ledger: Ledger, text: Text) -> Ledger:
    """The records themselves are marked: saving puts them in the text's order, which would hide the move."""
    moved = moved_since((each.fingerprint for each in ledger.records if not each.removed), text)
    if not moved:
        return ledger
    records = tuple(
        replace(each, unconfirmed=tuple(dict.fromkeys(each.ids)))
        if each.fingerprint in moved and not each.removed
        else each
        for each in ledger.records
    )
    return replace(ledger, records=records)
