"""The command `tables`: it writes the audit's tables into a text, at the author's marks."""

import argparse
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from lecture_audit.cli import running, texts
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison, TableCell
from lecture_audit.ledger.contents import Ledger, table_entry
from lecture_audit.ledger.rebuilt import Rebuilt, written
from lecture_audit.ledger.rewriting import rewritten
from lecture_audit.ledger.tables import MarkedTable, marked_tables
from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.saving import write_whole
from lecture_audit.text import files
from lecture_audit.text.files import Splice, spliced
from lecture_audit.text.sentences import Text, cells_at

if TYPE_CHECKING:
    from lecture_audit.plugin.case import Case


def _insertion(comparison: Comparison, table: MarkedTable, ours: Rebuilt) -> Splice:
    text = comparison.text
    assert text
    line = text.position(table.mark.start)[0]
    indent, end = text.source[text.line_start(line) : table.mark.start], text.line_end(line)
    if indent.strip("> \t") or text.source[table.mark.end : end].strip():
        raise Unusable(f"{comparison.path}:{line}: put the mark of the table {table.id} on a line of its own")
    following = text.source[end + 1 : text.line_end(line + 1)]
    lines = [indent + each for each in ours.lines()] + ([indent.rstrip()] if following.strip("> \t") else [])
    return Splice(end, end, "".join(f"\n{each}" for each in lines))


def _differing(comparison: Comparison, table: MarkedTable, ours: Rebuilt) -> dict[TableCell, str]:
    """The cells of numbers that are not as we would write them now, each with what we would write."""
    from lecture_audit.judge.cells import our_cell

    found = {}
    for cell in (each for each in comparison.tables.get(table.id, ()) if each.line in table.rows):
        value = our_cell(table.id, ours, cell.row, cell.column)
        numerals = [each.printed for it in Text(f"It is {written(value)}").sentences for each in it.numerals]
        if not isinstance(value, str) and numerals != [figure.text for figure in cell.figures]:
            found[cell] = written(value)
    return found


def _replacement(text: Text, table: MarkedTable, cell: TableCell, words: str) -> Splice:
    index = next(index for index, key in table.columns.items() if key == cell.column)
    start, end = cells_at(text, cell.line)[index]
    return Splice(start, end, " ".join(["", words, *re.findall(r"<!--.*?-->", text.source[start:end]), ""]))


def with_tables(
    content: bytes, before: Comparison, made: dict[str, Rebuilt], overwrite: Collection[str] = ()
) -> tuple[bytes, Ledger, list[str]]:
    """The text's file and its ledger once our tables are in it, and a line on what was done to each table.

    A number that the author typed stays, unless its table is named in `overwrite`. Labels always stay.
    """
    assert before.text
    assert before.path
    splices, said, inserted, refreshed = [], [], set(), set()
    for table in marked_tables(before.text):
        if not table.rows:
            splices.append(_insertion(before, table, made[table.id]))
            inserted.add(table.id)
            said.append(f"{table.id}: inserted")
            continue
        differing = _differing(before, table, made[table.id])
        stale = [cell for cell in differing if cell.is_ours or table.id in overwrite]
        splices += [_replacement(before.text, table, cell, differing[cell]) for cell in stale]
        refreshed |= {f"{table.id}/{cell.row}/{cell.column}" for cell in stale}
        said.append(f"{table.id}: cells rewritten: {len(stale)}")
        if kept := len(differing) - len(stale):
            said[-1] += (
                f"; cells of your own that differ and are kept: {kept} (--overwrite={table.id} replaces them)"
            )
    content = spliced(content, splices, before.path)
    after = compare(before.ledger, files.text_of(content, before.path), before.path)
    if unread := inserted - after.tables.keys():
        raise Unusable(
            f"{before.path}: a table cannot stand where {min(unread)} is marked; nothing was written"
        )
    ours = [row for row in after.rows if row.wording.cell in refreshed or row.wording.table in inserted]
    accepted = {row.match: [replace(row.wording, ours=True, to_confirm=())] for row in ours}
    return content, rewritten(after, accepted), said


def tables(options: argparse.Namespace) -> int:
    comparison = texts.one_comparison(options.suite, options.path)
    text, path, name = comparison.text, comparison.path, comparison.ledger.name
    assert text
    assert path
    marked = {each.id: each for each in marked_tables(text)}
    if unknown := sorted({*options.overwrite} - marked.keys()):
        raise Unusable(f"--overwrite: {path} marks no table {unknown[0]}")
    wanted = {id.partition(".")[0] for id in marked}

    def is_exhibit(case: "Case") -> bool:
        return case.declared.document == name and bool(case.table or not case.declared.kind)

    plan, results = running.judged(
        options, lambda case: is_exhibit(case) and case.table_id() in wanted and not options.list
    )
    exhibits = list(filter(is_exhibit, plan.cases.values()))
    for case in (each for each in exhibits if re.search(r"\btable\(", each.source)):
        place = f"after line {case.places[0].line}" if case.places else "anywhere"
        state = "in the text" if case.table_id() in wanted else f"not in the text; it could stand {place}"
        print(f"<!-- audit-table: {case.table_id()} --> {case.title} ({state})")
    if options.list or not marked:
        return 0
    made = {each.id: Rebuilt.of(each) for each in results.tables if each.document == name}
    for id in marked.keys() - made.keys():
        is_known = any(id == each.table_id() for each in exhibits)
        fault = "could not be made; an audit will say why" if is_known else "is none of this document's"
        if comparison.troubles(table_entry(id)):
            fault = "has new words, which `lecture-audit accept` has to confirm first"
        raise Unusable(
            f"{path}:{text.position(marked[id].mark.start)[0]}: the table {id} {fault}; nothing was written"
        )
    # The text and the ledger may have changed while the tables were made.
    with texts.writing():
        content, comparison = files.read_bytes(path), texts.one_comparison(options.suite, str(path))
        if not comparison.text or comparison.text.source != text.source:
            raise Unusable(f"{path} was changed while its tables were being made; nothing was written")
        new_content, ledger, said = with_tables(content, comparison, made, options.overwrite)
        if new_content != content:
            with using(path):
                write_whole(path, new_content)
        print(*said, f"recorded in {texts.save(ledger, options.suite, path)}", sep="\n")
    return 0
