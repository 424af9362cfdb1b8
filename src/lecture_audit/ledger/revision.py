"""The sentences that differ between two versions of a text, each old one beside its new form."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from difflib import SequenceMatcher

from lecture_audit.ledger import tables
from lecture_audit.ledger.moves import moved_since
from lecture_audit.ledger.reading import Accounted, Reading
from lecture_audit.ledger.repairs import faulted_entry

ALIKE = 0.5  # the share of words that an unclaimed sentence keeps when it is only reworded
NEAREST = 8  # how many new sentences an old one is compared with


@dataclass(frozen=True)
class Revised:
    """One of the lists is empty if the sentence is new or removed. A join or a split has several."""

    old: list[Accounted]
    new: list[Accounted]
    ids: frozenset[str]  # the entries of either
    table: str = ""  # They are the cells that differ in this rebuilt table.
    moved: bool = False  # The new sentence is an old one, which now follows another in its paragraph.


def _content(each: Accounted) -> Hashable:
    """What needs review if it changes, and where its references lead."""
    assert each.sentence
    values = tuple(
        (n.value.low, n.value.high, n.value.spread, min(n.value.unit, 1)) for n in each.sentence.numerals
    )
    return each.sentence.fingerprint, values, each.refers if each.ids else ()


def _only_in(one: Reading | None, other: Reading | None) -> list[Accounted]:
    """A sentence that has merely moved is in both."""
    left, found = Counter(map(_content, other.sentences if other else ())), []
    for each in one.sentences if one else ():
        left[_content(each)] -= 1
        if left[_content(each)] < 0:
            found.append(each)
    return found


def _likeness(old: Accounted, new: Accounted) -> float:
    assert old.sentence
    assert new.sentence
    return SequenceMatcher(None, old.sentence.words[:300], new.sentence.words[:300], autojunk=False).ratio()


def _table_of(reading: Reading | None) -> dict[object, str]:
    keys = tables.cell_keys(reading.text) if reading and reading.text else {}
    return {sentence: key.partition("/")[0] for sentence, key in keys.items()}


def _entries(each: Accounted) -> set[str]:
    return {*each.ids, *map(faulted_entry, each.ids)}


def _paired(olds: list[Accounted], news: list[Accounted]) -> list[tuple[list[Accounted], list[Accounted]]]:
    """By the entries that they share, and else by their words. Both are taken in reading order."""
    pairs: list[tuple[list[Accounted], list[Accounted]]] = [([], [each]) for each in news]
    by_entry: dict[str, list[int]] = {}
    for index, each in enumerate(news):
        for id in _entries(each):
            by_entry.setdefault(id, []).append(index)
    following = 0
    for old in olds:
        sharing = sorted({index for id in _entries(old) for index in by_entry.get(id, [])})[:NEAREST]
        free = [
            index for index in range(following, min(following + NEAREST, len(news))) if not pairs[index][0]
        ]
        scores = {index: _likeness(old, news[index]) for index in sharing or free}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is not None and (sharing or scores[best] >= ALIKE):
            pairs[best][0].append(old)
            following = best + 1
        else:
            pairs.append(([old], []))
    return pairs


def _moved(before: Reading | None, after: Reading) -> list[Accounted]:
    assert after.text
    earlier = before.text.sentences if before and before.text else ()
    moved = moved_since((each.fingerprint for each in earlier), after.text)
    return [
        each for each in after.sentences if each.ids and each.sentence and each.sentence.fingerprint in moved
    ]


def revised(before: Reading | None, after: Reading) -> list[Revised]:
    """`before` is None for a text that is new."""
    olds, news = _only_in(before, after), _only_in(after, before)
    table_of = _table_of(before) | _table_of(after)
    found = [
        Revised(old, new, frozenset(id for each in (*old, *new) for id in _entries(each)))
        for old, new in _paired(
            *([each for each in side if each.sentence not in table_of] for side in (olds, news))
        )
    ]
    found += [
        Revised([], [each], frozenset(_entries(each)), moved=True)
        for each in _moved(before, after)
        if each not in news
    ]
    for table in dict.fromkeys(table_of.values()):
        old, new = ([each for each in side if table_of.get(each.sentence) == table] for side in (olds, news))
        if old or new:
            found.append(Revised(old, new, frozenset([tables.entry_of(table)]), table))
    return sorted(found, key=lambda each: (each.new or each.old)[0].line)
