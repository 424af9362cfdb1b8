"""Making the comparison of a text with its ledger: where each entry stands now, and what differs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import nan
from pathlib import Path
from statistics import mode

from lecture_audit.ledger.comparison import Comparison, Difference, Place, Row, State, TableCell
from lecture_audit.ledger.contents import Ledger, Slot, Wording, table_entry
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.likeness import groups
from lecture_audit.ledger.matching import Match, Matcher
from lecture_audit.ledger.old_formats import upgraded
from lecture_audit.ledger.repairs import faulted_entry
from lecture_audit.ledger.tables import marked_tables
from lecture_audit.text.sentences import Numeral, Text
from lecture_audit.text.values import Value


def _rows(matches: Iterable[Match]) -> Iterator[Row]:
    heading, unaudited = 0, False
    for found in matches:
        for index, wording in enumerate(found.now):
            heading += wording.heading
            unaudited = wording.unaudited or (unaudited and not wording.heading)
            yield Row(found, wording, found.sentences[index] if found.sentences else None, heading, unaudited)


def _figures_in(wording: Wording, slots: Iterable[Slot]) -> Iterator[tuple[str, Place]]:
    for slot in (each for each in slots if each.ids):
        ends = zip(slot.ends, slot.value.parts or (slot.value, slot.value), strict=False)
        for id, value in [(slot.figure, slot.value), *ends]:
            if id:
                yield id, Place(wording, wording.line + slot.below, slot=slot, value=value)


def _places_in(wording: Wording) -> Iterator[tuple[str, Place]]:
    for id in wording.statements:
        yield id, Place(wording, wording.line + wording.below.get(id, 0))
    yield from _figures_in(wording, wording.numerals)
    if wording.cell:
        yield table_entry(wording.table), Place(wording, wording.line)


def _unnamed_figures(row: Row) -> Iterator[Figure]:
    """The numerals of a cell that have no role of their own. An unclear one has no value."""
    for slot, numeral, _ in row.numerals():
        value = Value(nan, nan, 0) if numeral and numeral.meaning.unclear else slot.value
        if slot.is_open:
            yield Figure.of(table_entry(row.wording.cell), slot.printed, value, slot.meaning)


def _tables(rows: Iterable[Row]) -> dict[str, tuple[TableCell, ...]]:
    """The cells of each marked table. The sentences of one cell are one cell."""
    tables: dict[str, list[TableCell]] = defaultdict(list)
    in_cells = (row for row in rows if row.wording.cell)
    for parts in groups(in_cells, lambda row: (row.wording.cell, row.wording.line)).values():
        wordings = [row.wording for row in parts]
        table, row, column = wordings[0].cell.split("/")
        figures = tuple(figure for each in parts for figure in _unnamed_figures(each))
        has_numerals, is_ours = any(each.numerals for each in wordings), all(each.ours for each in wordings)
        tables[table].append(TableCell(row, column, wordings[0].line, figures, has_numerals, is_ours))
    return {table: tuple(cells) for table, cells in tables.items()}


def _renumbering(matches: Iterable[Match]) -> dict[str, str]:
    """The number that each of the ledger's sections has now, by its heading or else most of its sentences."""
    pairs = [(each.earlier[0], each.now[0].section) for each in matches if each.earlier and each.now]
    renumbered = {}
    for section, alike in groups(pairs, lambda pair: pair[0].section).items():
        headings = [new for old, new in alike if old.heading]
        renumbered[section] = headings[0] if headings else mode(new for _, new in alike)
    return renumbered


def _sections_of(wordings: Iterable[Wording]) -> set[str]:
    """The sections that these wordings stand in. With 3.1 there is also a section 3."""
    labels = {each.section for each in wordings if not each.removed}
    return {label.rsplit(".", depth)[0] for label in labels for depth in range(3)}


def _fate(found: Match, ids: Iterable[str]) -> str:
    """Say what has become of a sentence that is gone or has to be confirmed."""
    names = ", ".join(dict.fromkeys(map(faulted_entry, ids)))
    subject = f"a cell of {names}" if found.now and found.now[0].cell else f"the sentence with {names}"
    if all(faulted_entry(id) != id for id in found.ids):
        subject = f"the repair of {names}"
    if not found.now:
        return f"{subject} is gone"
    if found.is_reworded or not found.earlier:
        return f"{subject} reads differently"
    return f"{subject} was reworded or moved, and is not yet confirmed"


def _in_order(differences: Iterable[Difference]) -> tuple[Difference, ...]:
    return tuple(sorted(differences, key=lambda each: (each.line, each.column)))


class _Comparer:
    def __init__(self, ledger: Ledger, text: Text | None, matches: Sequence[Match]) -> None:
        self.ledger, self.text, self.matches = ledger, text, matches
        self.rows = tuple(_rows(matches))
        self.renumbered = _renumbering(matches)
        self.sections = _sections_of(row.wording for row in self.rows)
        back = [each for found in matches if found.now for each in found.earlier if each.removed]
        self.returned = {id for each in back for id in each.ids}

    def is_back(self, id: str) -> bool:
        """Whether an entry stands in an earlier wording again, and so was not lost with its later one."""
        return not self.returned.isdisjoint([id, faulted_entry(id)])

    def about(
        self, found: Match, state: State, id: str | None, message: str, numeral: Numeral | None = None
    ) -> Difference:
        """A difference of a match, placed at its numeral, or else at what stands there now."""
        start = numeral or next(iter(found.sentences or found.instead), None)
        position = self.text.position(start.start) if self.text and start else None
        line, column = position or ((found.now or found.earlier)[0].line, 1)
        return Difference(state, line, column, id, message, found, numeral)

    def places(self) -> dict[str, tuple[Place, ...]]:
        """What has gone from the text keeps its place until the author accepts that."""
        found = [place for row in self.rows for place in _places_in(row.wording)]
        for each in self.matches:
            if each.now:
                missed = list(_figures_in(each.now[0], each.lost))
            else:
                missed = list(_places_in(each.earlier[0])) if each.earlier[0].has_roles else []
            found += [(id, replace(place, gone=self.is_back(id))) for id, place in missed]
        matched = {wording for each in self.matches for wording in each.earlier}
        for wording in (each for each in self.ledger.wordings if each not in matched):
            found += [(id, replace(place, gone=True)) for id, place in _places_in(wording)]
        places: dict[str, list[Place]] = defaultdict(list)
        for id, place in found:
            places[id].append(place)
        return {id: tuple(sorted(each, key=lambda at: (at.gone, at.line))) for id, each in places.items()}

    def of_what_is_missing(self, found: Match) -> Iterator[Difference]:
        missing = {id: f"{id} ({slot.printed}) is no longer found" for slot in found.lost for id in slot.ids}
        if not found.now:
            ids = [id for id in found.ids if id != table_entry(found.earlier[0].table)]
            missing = dict.fromkeys(ids, _fate(found, ids))
        return (self.about(found, "lost", id, missing[id]) for id in missing if not self.is_back(id))

    def of_the_wording(self, found: Match) -> Iterator[Difference]:
        about = partial(self.about, found)
        for id in found.to_confirm:
            yield about("reworded", id, _fate(found, found.to_confirm))
        if not (found.earlier and found.now) or found.is_reworded:
            return
        (before,), (after,) = found.earlier, found.now
        if before.removed:
            for back in after.ids or [None]:
                yield about("changed", back, f"an earlier wording is back, with {back or 'its excuses'}")
        for old, new in zip(before.refers, after.refers, strict=False):
            if new in self.sections and new != self.renumbered.get(old, old):
                for id in after.ids:
                    yield about("changed", id, f"its reference to section {new} leads elsewhere than it did")

    def of_the_numerals(self, row: Row) -> Iterator[Difference]:
        found, about = row.match, partial(self.about, row.match)
        for slot, numeral, role in row.numerals():
            if role == "open":
                shown = numeral.describe() if numeral else slot.printed
                new = about("new", None, f"no claim or excuse covers {shown}", numeral)
                yield replace(new, line=row.wording.line + slot.below)
            if not numeral or not (old := found.slots.get(numeral)) or not (slot.ids or slot.excuse):
                continue
            # In the same wording, the number of seeds may have changed, or an earlier release misread it.
            means_otherwise = slot.ids and not found.is_reworded and not slot.meaning.same_as(old.meaning)
            if means_otherwise or not old.agrees_with(numeral):
                before = f"read as {old.meaning.said_of(old.printed)}" if means_otherwise else old.printed
                for id in slot.ids or [None]:
                    message = f"{id or 'an excused figure'} was {before} and is now {numeral.describe()}"
                    yield about("changed", id, message, numeral)

    def of_the_cell(self, row: Row) -> Iterator[Difference]:
        found, key, id = row.match, row.wording.cell, table_entry(row.wording.table)
        numerals = [numeral for slot, numeral, _ in row.numerals() if numeral and slot.is_open]
        if numerals and found.is_changed:
            printed = ", ".join(each.printed for each in numerals)
            yield self.about(found, "changed", id, f"the cell {key} is now {printed}")

    def differences(self, places: dict[str, tuple[Place, ...]]) -> list[Difference]:
        """A figure whose places disagree is reported as that, and not also as changed."""
        found = [each for row in self.rows for each in self.of_the_numerals(row)]
        found += [each for row in self.rows if row.wording.cell for each in self.of_the_cell(row)]
        for each in self.matches:
            found += [*self.of_what_is_missing(each), *self.of_the_wording(each)]
        for id, everywhere in places.items():
            present = [at for at in everywhere if not at.gone]
            printed = [(at.slot.printed, at.value, at.line) for at in present if at.slot and at.value]
            if not all(value.same_as(printed[0][1]) for _, value, _ in printed):
                changed = [each for each in found if each.id == id and each.state == "changed"]
                at = changed[0] if changed else Difference("inconsistent", printed[-1][2], 1, id, "")
                listed = ", ".join(f"{spelling} on line {line}" for spelling, _, line in printed)
                found = [each for each in found if each not in changed]
                found.append(replace(at, state="inconsistent", message=f"{id} is {listed}"))
        return found

    def notes(self) -> Iterator[Difference]:
        # A reference that never led anywhere is a matter for a claim, and no result of an edit.
        never_there = {label for each in self.ledger.wordings for label in each.refers}
        never_there -= _sections_of(self.ledger.wordings)
        known_code = {"", *(each.passed_over for each in self.ledger.wordings if not each.removed)}
        for row in self.rows:
            found, about = row.match, partial(self.about, row.match)
            for label in dict.fromkeys(row.wording.refers):
                if any(self.sections) and label not in self.sections and label not in never_there:
                    message = f"it points to section {label}, which the text does not have"
                    yield about("dangling", None, message)
            if row.unaudited:
                continue
            is_new = found.is_reworded or not found.earlier
            if is_new and not row.wording.ids and all(role != "open" for _, _, role in row.numerals()):
                yield about("unclaimed", None, "this sentence is new or changed, and no claim covers it")
            elif row.wording.passed_over not in known_code:
                yield about("unclaimed", None, "the code or markup before it has changed, and is not read")
        for table in marked_tables(self.text) if self.text else ():
            if self.text and not table.rows:
                message = f"the table {table.id} is not there yet: `lecture-audit tables` inserts it"
                yield Difference("dangling", *self.text.position(table.mark.start), None, message)


def compare(
    ledger: Ledger, text: Text | None = None, path: Path | None = None, rewritten: Collection[str] = ()
) -> Comparison:
    """Compare a text with its ledger. Without a text, the ledger's own word is taken for each sentence.

    `rewritten` are entries that the author says were rewritten in place, however unlike they now read.
    """
    if text:
        ledger = upgraded(ledger, text)
        matches = Matcher(ledger, text, rewritten).matches()
    else:
        matches = [Match((each,), (), (each,)) for each in ledger.wordings if not each.removed]
    comparer = _Comparer(ledger, text, matches)
    places = comparer.places()
    return Comparison(
        ledger=ledger,
        text=text,
        path=path,
        matches=tuple(matches),
        rows=comparer.rows,
        places=places,
        tables=_tables(comparer.rows),
        renumbered=comparer.renumbered,
        differences=_in_order(comparer.differences(places)),
        notes=_in_order(comparer.notes()),
    )
