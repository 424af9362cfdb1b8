"""What an author's new edition adds to a test's own comparisons: a table's cells, and a repair's numbers."""

from dataclasses import replace

from lecture_audit import judge
from lecture_audit.judge import evidence
from lecture_audit.judge.cells import judge_table
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.rebuilt import Rebuilt
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Check
from lecture_audit.plugin.case import Case
from lecture_audit.plugin.offers import check_called
from lecture_audit.tolerances import usual_quantity


def judge_quotation(figure: Figure, check: Check) -> None:
    """Judge a figure that a repair quotes from one of our checks. Over runs, it quotes their median."""
    __tracebackhide__ = True
    what = f"{check.what}, as repaired"
    if check.runs is None:
        judge.exact(figure, check.measured, what)
        return
    if recorded := [run.value for run in check.runs if run.seed is None]:
        evidence.current().pool.lend(what, figure.id, recorded)
    own = [run.value for run in check.runs if run.seed is not None]
    quantity = usual_quantity(check.measured, check.percent)
    judge.trained(replace(figure, statistic=figure.statistic or "median"), own, quantity, what)


def judge_what_was_added(case: Case) -> None:
    """Judge a case's cells and repairs. Call it after the test, while its evidence is being collected."""
    __tracebackhide__ = True
    shown = evidence.current()
    made = {case.table_id(index): table for index, table in enumerate(shown.tables)}
    for table, cells in case.tables_in_text.items():
        if table not in made:
            raise Unusable(f"the text marks the table {table}, which its exhibit does not make")
        judge_table(table, cells, Rebuilt.of(made[table]))
    for id, what in case.measured:
        figure, check = case.audit.figure(f"{case.declared.document}:{id}"), check_called(what, shown.checks)
        if not check:
            raise Unusable(f"{id} is to be judged by a check called “{what}”, which the correction lacks")
        judge_quotation(figure, check)
