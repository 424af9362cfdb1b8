"""What is gathered while a ledger is read, with or without its text. It ends as a `Reading`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from lecture_audit.ledger import tables
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.matching import Match
from lecture_audit.ledger.reading import Accounted, Difference, Place, Reading, Standing, TableCell
from lecture_audit.ledger.records import Ledger, Record, Slot
from lecture_audit.model import schema
from lecture_audit.text.senses import Meaning
from lecture_audit.text.sentences import Text
from lecture_audit.text.values import Value, value_of


def standing_of(record: Record | None, *, heading: bool, unaudited: bool, in_table: bool) -> Standing:
    if in_table or (record and record.ids):
        return "claimed"
    if heading:
        return "heading"
    if record and record.no_claim:
        return "no claim"
    return "unaudited" if unaudited else "open"


def _with_parents(sections: Iterable[str]) -> set[str]:
    return {label.rsplit(".", depth)[0] for label in sections for depth in range(3)}


def _in_order(differences: Iterable[Difference]) -> tuple[Difference, ...]:
    return tuple(sorted(differences, key=lambda each: (each.line, each.column)))


class Account:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.differences: list[Difference] = []
        self.notes: list[Difference] = []
        self.marks: list[schema.Mark] = []
        self.roles = dict.fromkeys(("structural", "claimed", "excused", "open", "unaudited"), 0)
        self.sentences: list[Accounted] = []
        self.tables: dict[str, list[TableCell]] = defaultdict(list)

    def count(self, slot: Slot | None, *, unaudited: bool, is_judged: bool) -> str:
        """A numeral's role. Without one of its own it `is_judged` in a table, or as a figure's seeds."""
        role = "unaudited" if unaudited else "open"
        if is_judged or (slot and not slot.is_open):
            role = "excused" if slot and slot.excuse else "claimed"
        self.roles[role] += 1
        return role

    def add_cell(self, table: str, cell: TableCell) -> None:
        """The sentences of one cell are one cell."""
        cells = self.tables[table]
        if cells and (cells[-1].row, cells[-1].column, cells[-1].line) == (cell.row, cell.column, cell.line):
            first = cells.pop()
            cell = replace(
                first,
                figures=first.figures + cell.figures,
                has_numerals=first.has_numerals or cell.has_numerals,
            )
        cells.append(cell)

    def add_figure(self, slot: Slot, place: Place, printed: str, value: Value, meaning: Meaning) -> None:
        first = value_of(slot.was) if slot.was else slot.value
        edited = bool(slot.was) if value.same_as(slot.value) else not value.same_as(first)
        place = replace(
            place, printed=printed, meaning=meaning, edited=edited or not meaning.same_as(slot.meaning)
        )
        if slot.figure:
            self.places[slot.figure].append(replace(place, value=value))
        for id, part in zip(slot.ends, value.parts or (value, value), strict=False):
            if id:
                self.places[id].append(replace(place, value=part))

    def add_as_recorded(self, record: Record, place: Place, leaving_out: Collection[str] = ()) -> None:
        for id in record.statements:
            if id not in leaving_out:
                self.places[id].append(replace(place, line=place.line + record.below.get(id, 0)))
        for slot in record.numerals:
            if any(id not in leaving_out for id in slot.ids):
                at = replace(place, line=place.line + slot.below)
                self.add_figure(slot, at, slot.printed, slot.value, slot.meaning)

    def add_unconfirmed(self, record: Record, at: Difference) -> None:
        for id in record.unconfirmed:
            message = f"the sentence with {id} has been reworded or moved since it was tested"
            self.notes.append(replace(at, state="unconfirmed", id=id, message=message))

    def add_record(self, record: Record, unaudited: bool) -> None:
        """Without a text, the ledger's own word is taken for each sentence."""
        self.add_as_recorded(record, Place(record.section, record.line, 1, record))
        self.add_unconfirmed(record, Difference("", record.line, 1, None, "", sentence=(record.line, 1)))
        self.roles["structural"] += record.structural
        has_summary = any(slot.ids and slot.seeds for slot in record.numerals)
        for slot in record.numerals:
            is_judged = bool(record.cell) or (slot.counts_seeds and has_summary)
            if self.count(slot, unaudited=unaudited, is_judged=is_judged) == "open":
                message = f"no claim or excuse covers {slot.printed}"
                self.differences.append(Difference("new", record.line + slot.below, 1, None, message))
        standing = standing_of(
            record, heading=record.heading, unaudited=unaudited, in_table=bool(record.cell)
        )
        said = record.ids, record.no_claim, record.refers
        self.sentences.append(
            Accounted(record.section, record.line, 1, standing, *said, None, record.heading, unaudited)
        )
        if record.cell:
            table, row, column = record.cell.split("/")
            id = tables.entry_of(record.cell)
            figures = tuple(
                Figure.of(id, each.printed, each.value, each.meaning)
                for each in record.numerals
                if each.is_open
            )
            cell = TableCell(
                row, column, record.section, record.line, figures, bool(record.numerals), record.reworded
            )
            self.add_cell(table, cell)

    def _add_table_entries(self) -> None:
        for table, cells in self.tables.items():
            place = Place(cells[0].section, cells[0].line, 1, Record(fingerprint=""))
            self.places[tables.entry_of(table)].append(
                replace(place, edited=any(cell.edited for cell in cells))
            )

    def _add_dangling(self) -> None:
        """References that an edit has left pointing nowhere. Those that never led anywhere are for claims."""
        sections = _with_parents(each.section for each in self.sentences)
        live = [record for record in self.ledger.records if not record.removed]
        known = {label for each in live for label in each.refers} - _with_parents(e.section for e in live)
        for each in self.sentences if sections - {""} else []:
            for label in dict.fromkeys(each.refers):
                if label not in sections and label not in known:
                    message = f"it points to section {label}, which the text does not have"
                    start = each.line, each.column
                    self.notes.append(Difference("dangling", *start, None, message, sentence=start))

    def _add_inconsistent(self) -> None:
        """A figure whose places disagree is reported as that, and not also as changed."""
        found = {}
        for id, everywhere in self.places.items():
            places = [(place, place.value) for place in everywhere if place.value and not place.gone]
            if not all(value.same_as(places[0][1]) for _, value in places):
                found[id] = sorted((place for place, _ in places), key=lambda each: each.line)
        changed = {each.id: each for each in reversed(self.differences) if each.state == "changed"}
        self.differences = [
            each for each in self.differences if each.state != "changed" or each.id not in found
        ]
        for id, disagreeing in found.items():
            at = changed.get(id) or Difference("", disagreeing[-1].line, disagreeing[-1].column, id, "")
            listed = ", ".join(f"{place.printed} on line {place.line}" for place in disagreeing)
            self.differences.append(replace(at, state="inconsistent", message=f"{id} is {listed}"))

    def closed(
        self, text: Text | None = None, path: Path | None = None, matches: Iterable[Match] = ()
    ) -> Reading:
        matches = tuple(matches)
        returned = {record for each in matches for record in each.sources}
        for record in self.ledger.records:
            if record.removed and record not in returned:
                self.add_as_recorded(record, Place(record.section, record.line, 1, record, gone=True))
        self._add_table_entries()
        self._add_inconsistent()
        self._add_dangling()
        places = {
            id: tuple(sorted(each, key=lambda place: (place.gone, place.line)))
            for id, each in self.places.items()
        }
        return Reading(
            ledger=self.ledger,
            text=text,
            path=path,
            matches=matches,
            places=MappingProxyType(places),
            differences=_in_order(self.differences),
            notes=_in_order(self.notes),
            marks=tuple(self.marks),
            roles=MappingProxyType(self.roles),
            sentences=tuple(self.sentences),
            tables=MappingProxyType({table: tuple(cells) for table, cells in self.tables.items()}),
        )
