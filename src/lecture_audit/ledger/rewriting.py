"""Making the ledger that results when some matches are accepted. Its wordings follow the text's order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import FORMAT, Ledger, Wording
from lecture_audit.ledger.likeness import sketch_of
from lecture_audit.ledger.matching import Match
from lecture_audit.text.sentences import Sentence


def _with_sketch(wording: Wording, sentence: Sentence) -> Wording:
    return replace(wording, sketch=wording.sketch or sketch_of(sentence) if wording.has_roles else "")


def _in_named_sections(wordings: Iterable[Wording]) -> Iterator[Wording]:
    """A section that we have named goes on until we name another."""
    name = ""
    for wording in wordings:
        if wording.has_named_section and not wording.removed:
            name = wording.section
        yield replace(wording, section=name) if name and not wording.removed else wording


def _left_behind(wording: Wording, found: Match, is_accepted: bool, comparison: Comparison) -> Wording | None:
    """What the ledger keeps of an earlier wording, beside the new ones of its match."""
    if is_accepted:
        is_kept = wording.has_roles and (found.is_reworded or not found.now)
        return replace(wording, removed=True, unaudited=False, passed_over="") if is_kept else None
    if not (found.now and comparison.text):
        return wording
    # Saving follows the text's order and numbers, which must hide neither a move nor a changed reference.
    return replace(
        wording.placed_at(found.sentences[0], comparison.text),
        to_confirm=wording.to_confirm if found.is_reworded else found.to_confirm,
        refers=tuple(comparison.renumbered.get(each, each) for each in wording.refers),
    )


def rewritten(comparison: Comparison, accepted: Mapping[Match, Sequence[Wording]]) -> Ledger:
    """The ledger with these wordings for these matches. An old one stays, as removed, if it had a role."""
    ledger = comparison.ledger
    keyed = [
        ((sentence.start, -1), _with_sketch(wording, sentence))
        for found, wordings in accepted.items()
        for sentence, wording in zip(found.sentences, wordings, strict=True)
    ]
    matches = {wording: found for found in comparison.matches for wording in found.earlier}
    offset = shift = 0  # of the last wording that was found: its place, and by how many lines it has moved
    for index, wording in enumerate(ledger.wordings):
        found = matches.get(wording)
        if found and found.now:
            offset = found.sentences[0].start
            shift = shift if wording.removed else found.now[0].line - wording.line
        shifted = replace(wording, line=max(1, wording.line + shift))
        if kept := _left_behind(shifted, found, found in accepted, comparison) if found else wording:
            keyed.append(((offset, index), kept))
    keyed.sort(key=lambda each: each[0])
    wordings = tuple(_in_named_sections(wording for _, wording in keyed))
    return replace(ledger, format=FORMAT, sections=comparison.sections, wordings=wordings)
