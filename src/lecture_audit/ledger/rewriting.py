"""The ledger that results when some sentences get new records. Its records follow the text's order."""

from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec.structs import replace

from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import Ledger, Record, in_sections
from lecture_audit.text.sentences import Sentence, Text


def start(path: Path, title: str, text: Text) -> Ledger:
    """A ledger in which every numeral is open."""
    return Ledger(path, title, records=tuple(Record.of(each, text) for each in text.sentences))


def _with_sketch(record: Record, sentence: Sentence) -> Record:
    if record.fingerprint != sentence.fingerprint:  # its rewording is not yet accepted
        return record
    return replace(record, sketch=sentence.sketch if record.has_roles else "")


def rewritten(reading: Reading, new: Mapping[Sentence, Record], ended: Collection[Record] = ()) -> Ledger:
    """`new` has the records of some sentences from now on. `ended` are records whose wording is gone.

    An ended record is kept, as removed, if anything rested on it. It stays beside its neighbours.
    """
    ledger, text = reading.ledger, reading.text
    assert text
    homes = {record: each.sentence for each in reversed(reading.matches) for record in each.sources}
    keyed = [
        ((sentence.start, -1), _with_sketch(record.placed_at(sentence, text), sentence))
        for sentence, record in new.items()
    ]
    offset = shift = 0  # of the last record that was found: its place, and by how many lines it has moved
    for index, record in enumerate(ledger.records):
        if sentence := homes.get(record):
            offset = sentence.start
            shift = shift if record.removed else text.position(offset)[0] - record.line
        if record in ended:
            kept = replace(record, removed=True, unaudited=False) if record.has_roles else None
        elif sentence:
            kept = None if sentence in new else record.placed_at(sentence, text)
        else:
            kept = replace(record, line=max(1, record.line + shift))
        if kept:
            keyed.append(((offset, index), kept))
    keyed.sort(key=lambda each: each[0])
    return replace(ledger, sections=reading.sections, records=in_sections(record for _, record in keyed))
