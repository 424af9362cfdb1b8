"""Judging the numbers that a text has taken from us: a table's cells, and what a repair quotes.

They have no rule of their own. Their figures go to `exact` or to `trained`, as they would in prose.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import isfinite

from lecture_audit.judge import evidence
from lecture_audit.judge.conditions import Condition
from lecture_audit.judge.counting import trained
from lecture_audit.judge.exactly import exact, require
from lecture_audit.ledger.comparison import TableCell
from lecture_audit.ledger.contents import table_entry
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.rebuilt import NOTHING, OF_SEEDS, Cell, Rebuilt, written
from lecture_audit.ledger.tables import HEAD
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Check, Spread
from lecture_audit.text.sentences import Text
from lecture_audit.tolerances import usual_quantity


def our_cell(table: str, ours: Rebuilt, row: str, column: str) -> Cell:
    """Give the exhibit's cell under these keys, or raise with the keys that there are."""
    for kind, key, known in (("row", row, [*ours.rows][1:]), ("column", column, ours.rows[HEAD])):
        if key not in known and (kind, key) != ("row", HEAD):
            raise Unusable(f"the table {table} has no {kind} {key}: its {kind}s are {', '.join(known)}")
    return ours.rows[row][column]


def _keeps_our_numerals(figures: Sequence[Figure], label: str) -> bool:
    """Say whether a label's numerals are ours, in our order. A translation may drop some."""
    ours = (each for sentence in Text(f"It is {written(label)}").sentences for each in sentence.numerals)
    return all(
        any(
            each.printed == it.text or (each.value.low, each.value.high) == (it.low, it.high) for each in ours
        )
        for it in figures
    )


def _as_in_prose(figures: Sequence[Figure]) -> list[Figure]:
    """Give the figures that a cell of seeds states: "a [b, c]" is a median of a, and a range from b to c."""
    stated = list(figures)
    if len(stated) > 1 and all(each.low == each.high and each.spread is None for each in stated[-2:]):
        low, high = stated[-2:]
        stated[-2:] = [replace(high, text=f"{low.text} to {high.text}", low=low.low)]
    if len(stated) > 1:
        stated[0] = replace(stated[0], statistic=stated[0].statistic or "median")
    return stated


def _judge_cell(cell: TableCell, id: str, ours: Cell, what: str, from_grid: bool) -> None:
    def ask(question: str, answer: bool) -> None:
        require(Condition(f"{what}: {question}", answer, "true", 1, figure=Figure(id, "", 1, 1, 0)))

    if isinstance(ours, str):
        if cell.figures:
            ask(f"its numerals are as in “{ours}”", _keeps_our_numerals(cell.figures, ours))
    elif not all(isfinite(each.low) for each in cell.figures):
        ask("its numbers are clear", False)
    elif not cell.has_numerals:
        if written(ours) not in NOTHING:
            ask("it gives a number, or is empty", False)
    elif isinstance(ours, Spread):
        case = evidence.current()
        # The experiments of one exhibit may differ in their number of seeds, and a cell may hold only some.
        # The copy of the evidence shares its checks.
        recorded = case.recorded if len(ours.values) >= len(case.seeds) + case.recorded else 0
        seeds = range(first := min(case.seeds, default=0), first + len(ours.values) - recorded)
        with evidence.collecting(replace(case, seeds=seeds, recorded=recorded, faults={})):
            for figure in _as_in_prose(cell.figures):
                trained(figure, ours.values, ours.quantity, what)
    else:
        for figure in cell.figures:
            exact(figure, ours, what, from_grid=from_grid)


def judge_table(table: str, cells: Sequence[TableCell], ours: Rebuilt) -> None:
    """Judge every cell. One that is refuted does not keep the others from being judged."""
    for cell in cells:
        value = our_cell(table, ours, cell.row, cell.column)
        what = f"{ours.labels[cell.row]}, {str(ours.rows[HEAD][cell.column]).removesuffix(OF_SEEDS)}"
        id = table_entry(f"{table}/{cell.row}/{cell.column}")
        with suppress(evidence.Refuted):
            _judge_cell(cell, id, value, what.lstrip(", "), cell.column in ours.from_grid)
    evidence.current().passed_over |= not evidence.current().checks


def judge_quotation(figure: Figure, check: Check) -> None:
    """Judge a figure that a repair quotes from one of our checks. Over runs, it quotes their median."""
    __tracebackhide__ = True
    what = f"{check.what}, as repaired"
    if check.runs is None:
        exact(figure, check.measured, what)
        return
    quantity, values = usual_quantity(check.measured, check.percent), [run.value for run in check.runs]
    trained(replace(figure, statistic=figure.statistic or "median"), values, quantity, what)
