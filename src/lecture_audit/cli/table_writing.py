"""The command `tables`: it writes the audit's tables into a text, at the author's marks."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecture_audit.cli import running, texts
from lecture_audit.ledger import accepting, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.rebuilt import Rebuilt, written
from lecture_audit.ledger.tables import MarkedTable, marked_tables
from lecture_audit.model.errors import Unusable
from lecture_audit.model.saving import write_whole
from lecture_audit.model.suite import find_suite
from lecture_audit.text import files
from lecture_audit.text.splicing import Splice, spliced

if TYPE_CHECKING:
    from lecture_audit.plugin.case import Case


def _insertion(reading: Reading, table: MarkedTable, ours: Rebuilt) -> Splice:
    text = reading.text
    assert text
    line = text.position(table.mark.start)[0]
    indent, end = text.source[text.line_start(line) : table.mark.start], text.line_end(line)
    if indent.strip("> \t") or text.source[table.mark.end : end].strip():
        raise Unusable(f"{reading.path}:{line}: put the mark of the table {table.id} on a line of its own")
    following = text.source[end + 1 : text.line_end(line + 1)]
    lines = [indent + each for each in ours.lines()] + ([indent.rstrip()] if following.strip("> \t") else [])
    return Splice(end, end, "".join(f"\n{each}" for each in lines))


def _refreshed(reading: Reading, table: MarkedTable, ours: Rebuilt) -> list[Splice]:
    """Only numbers that no longer round to ours are rewritten. Labels are the author's."""
    from lecture_audit.judge.cells import our_cell

    text, splices = reading.text, []
    assert text
    indices = {key: index for index, key in table.columns.items()}
    for cell in reading.tables.get(table.id, ()):
        if cell.line not in table.rows:  # It is in another copy of this table.
            continue
        value = our_cell(table.id, ours, cell.row, cell.column)
        start, end = table.rows[cell.line][1].cells[indices[cell.column]]
        if not isinstance(value, str) and text.visible[start:end].strip() != written(value):
            comments = re.findall(r"<!--.*?-->", text.source[start:end])
            splices.append(Splice(start, end, " ".join(["", written(value), *comments, ""])))
    return splices


def splices_for(reading: Reading, table: MarkedTable, ours: Rebuilt) -> list[Splice]:
    return _refreshed(reading, table, ours) if table.rows else [_insertion(reading, table, ours)]


def _why_not_made(table: str, exhibits: list["Case"], judged: running.Judged) -> str:
    if not any(table == each.table_id() for each in exhibits):
        return "is none of this document's"
    claims = judged.results.claims if judged.results else []
    messages = (each.message for each in claims if each.table == table)
    return f"could not be made: {next(messages, 'an audit will say why')}"


def _list_others(cases: list["Case"], marked: set[str]) -> None:
    for case in cases:
        if case.table_id() not in marked and re.search(r"\btable\(", case.source):
            place = f"after line {case.places[0].line}" if case.places else "anywhere"
            print(f"not in the text: <!-- audit-table: {case.table_id()} --> {place}: {case.statement}")


def tables(options: argparse.Namespace) -> int:
    suite, path = find_suite(options.claims), Path(options.path).expanduser()
    reading = texts.one_reading(suite, options.path)
    assert reading.text
    name, marked = reading.ledger.name, marked_tables(reading.text)
    wanted = {each.id.partition(".")[0] for each in marked}

    def is_exhibit(case: "Case") -> bool:
        return case.declared.document == name and bool(case.table or not case.declared.kind)

    judged = running.judged(suite, options, path, lambda case: is_exhibit(case) and case.table_id() in wanted)
    exhibits = list(filter(is_exhibit, judged.plan.cases.values()))
    _list_others(exhibits, wanted)
    made = {
        each.id: Rebuilt.of(each)
        for each in (judged.results.tables if judged.results else [])
        if each.document == name
    }
    for table in (each for each in marked if each.id not in made):
        line, fault = reading.text.position(table.mark.start)[0], _why_not_made(table.id, exhibits, judged)
        raise Unusable(f"{path}:{line}: the table {table.id} {fault}; nothing was written")
    if not marked:
        return 0

    with storage.writing_to(suite.claims):
        content, source = files.read_bytes(path), reading.text.source
        if files.text_of(content, path).source != source:
            raise Unusable(f"{path} was changed while its tables were being made; nothing was written")
        splices, said = [], []
        for table in marked:
            new = splices_for(reading, table, made[table.id])
            splices += new
            done = "inserted" if not table.rows else f"cells rewritten: {len(new)}" if new else "up to date"
            said.append(f"{table.id}: {done}")
        content = spliced(content, splices, path)
        ledger = texts.one_reading(suite, options.path).ledger  # Another command may have written it since.
        after = compare(ledger, files.text_of(content, path), path)
        if unread := [each.id for each in marked if each.id not in after.tables]:
            raise Unusable(f"{path}: a table cannot stand where {unread[0]} is marked; nothing was written")
        print("\n".join(said))
        try:
            if splices:
                write_whole(path, content)
        except OSError as error:
            raise Unusable(f"{path}: {error.strerror}") from None
        texts.save(accepting.accept_tables(after), suite)
    return 0


def add_commands(commands: Any) -> None:
    """Add this command to argparse's subparsers."""
    summary = "insert or refresh the tables marked <!-- audit-table: ID -->, and list the others"
    running.add_options(texts.add_command(commands, tables, summary))
