"""Tables in a text that the audit rebuilds. They are known by marks, so their words are the author's.

    <!-- audit-table: fits -->
    | Divergence <!-- audit-column: divergence --> | Mean <!-- audit-column: mean --> |
    |---|---|
    | Reverse KL <!-- audit-row: reverse-kl --> | −2.00 |

A cell's key is "table/row/column". The row of the head is "head".
"""

from bisect import bisect_left
from dataclasses import dataclass

from lecture_audit.text.sentences import AuditMark, Sentence, Text, cells_at

HEAD = "head"


@dataclass(frozen=True)
class MarkedTable:
    mark: AuditMark
    columns: dict[int, str]  # the key of each marked column, by its index
    rows: dict[int, str]  # the key of each marked row, by its line

    @property
    def id(self) -> str:
        return self.mark.id


def _marks_in(text: Text, start: int, end: int, kind: str) -> list[AuditMark]:
    first, last = (bisect_left(text.marks, offset, key=lambda each: each.start) for offset in (start, end))
    return [each for each in text.marks[first:last] if each.kind == kind]


def _marked_table(text: Text, mark: AuditMark) -> MarkedTable:
    """The table under a mark. If the next line that is not blank has no marked column, it is yet to come."""
    line = text.position(mark.end)[0] + 1
    while line < text.lines and not text.source[text.line_start(line) : text.line_end(line)].strip("> \t"):
        line += 1
    columns = {
        index: each.id
        for index, span in enumerate(cells_at(text, line))
        for each in _marks_in(text, *span, "audit-column")
    }
    if not columns:
        return MarkedTable(mark, {}, {})
    rows = {line: HEAD}
    for below in range(line + 2, text.lines + 1):
        if not cells_at(text, below):
            break
        for each in _marks_in(text, text.line_start(below), text.line_end(below), "audit-row")[:1]:
            rows[below] = each.id
    return MarkedTable(mark, columns, rows)


def marked_tables(text: Text) -> list[MarkedTable]:
    return [_marked_table(text, mark) for mark in text.marks if mark.kind == "audit-table"]


def cell_keys(text: Text) -> dict[Sentence, str]:
    """The key of the cell that each sentence of a marked table stands in."""
    rows = {line: (table, row) for table in marked_tables(text) for line, row in table.rows.items()}
    keys = {}
    for sentence in text.sentences if rows else ():
        if sentence.cell and (found := rows.get(text.position(sentence.start)[0])):
            table, row = found
            if column := table.columns.get(sentence.cell.column):
                keys[sentence] = f"{table.id}/{row}/{column}"
    return keys
