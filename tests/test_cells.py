"""A number in a table's cell is judged as it would be in prose."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from lecture_audit import judge
from lecture_audit.exhibits import spread, table
from lecture_audit.judge.cells import judge_table
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.judge.weighing import more_seeds
from lecture_audit.ledger.comparison import TableCell
from lecture_audit.ledger.figure import Figure
from lecture_audit.ledger.rebuilt import Rebuilt, written
from lecture_audit.text.sentences import Text
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE, POSITION


def figures_of(words):
    numerals = [each for sentence in Text(f"It is {words}").sentences for each in sentence.numerals]
    return tuple(Figure.of("x", each.printed, each.value, each.meaning) for each in numerals)


def in_a_cell(words, ours, **options):
    """The evidence on a table whose one cell says these words."""
    figures = figures_of(words)
    with collecting(Evidence(range(len(getattr(ours, "values", []))))) as shown:
        table(["Name", "Value"], [["a", ours]], **options)
        cell = TableCell("a", "value", 1, figures, bool(figures), False)
        judge_table("t", [cell], Rebuilt.of(shown.tables[0]))
    return shown


def in_prose(comparison, figures, values, *more, **options):
    with collecting(Evidence(range(np.size(values)))) as shown, suppress(Refuted):
        for figure in figures:
            comparison(figure, values, *more, "x", **options)
    return shown


def outcome(shown):
    return (
        shown.verdict,
        shown.settled,
        [(each.verdict, each.measured, each.limits, each.sd) for each in shown.checks],
    )


@pytest.mark.parametrize("from_grid", [False, True])
@pytest.mark.parametrize(
    "words", ["1.777", "1.778", "1.78", "about 2", "< 2", "1.7–1.8", "0–9", "1.8 ± 0.1", "9 ± 9"]
)
def test_a_calculated_cell(words, from_grid):
    cell = in_a_cell(words, 1.77753, from_grid=["Value"] * from_grid)
    assert outcome(cell) == outcome(in_prose(judge.exact, figures_of(words), 1.77753, from_grid=from_grid))
    if words == "1.777":
        assert cell.verdict == ("holds" if from_grid else "refuted")


@pytest.mark.parametrize("quantity", [LARGE_SHARE, MAGNITUDE, POSITION, COUNT], ids=lambda each: each.name)
@pytest.mark.parametrize("words", ["90.2%", "9%", "80% ± 20%", "80% ± 1%", "40–97%", "0–100%", "> 50%"])
def test_a_cell_of_seeds(words, quantity):
    values = [0.41, 0.83, 0.88, 0.95, 0.97]
    cell = in_a_cell(words, spread(values, quantity))
    assert outcome(cell) == outcome(in_prose(judge.trained, figures_of(words), values, quantity))
    if (words, quantity) == ("90.2%", LARGE_SHARE):
        assert cell.verdict == "holds"


def test_what_we_write_is_a_median_and_a_range():
    values = [0.5, 0.9, 1.1, 3, 9]
    (median,), span = figures_of("1.10"), figures_of("0.500–9.00")
    prose = in_prose(judge.trained, [replace(median, statistic="median"), *span], values, MAGNITUDE)
    assert outcome(in_a_cell(written(spread(values)), spread(values))) == outcome(prose)


@pytest.mark.parametrize("seeds", [1, 2, 5, 64, 256])
def test_a_cell_holds_on_the_seeds_that_it_was_written_from(seeds):
    values = np.exp(np.random.default_rng(0).normal(0, 3, seeds))
    assert in_a_cell(written(spread(values)), spread(values)).verdict == "holds"


def test_a_small_share_has_the_tolerance_that_it_has_in_prose():
    assert in_a_cell("3%", spread([0.12] * 5, percent=True)).verdict == "not-reproduced"


def test_a_table_names_only_its_own_columns():
    with pytest.raises(ValueError, match="from_grid must name"):
        in_a_cell("1", 1.0, from_grid=["Valve"])


def fails(judged, values):
    """Say whether an audit of 5 seeds fails, once it has had the extra seeds that the rule gives it."""
    seeds = 5
    while seeds:
        shown = judged(values[:seeds])
        seeds = shown.is_in_doubt("holds") and more_seeds(seeds)
    return shown.falls_short("holds")


def false_alarms(other_way, audits):
    """Count the failures of a cell that was written from 5 other seeds, and of one such seed in prose."""
    random, counts = np.random.default_rng(0), np.zeros(2, int)
    for _ in range(audits):
        draws = np.exp(random.normal(0, 0.3, 69)) * np.where(random.random(69) < other_way, 100, 1)
        words, figure = written(spread(draws[:5])), figures_of(written(float(draws[0])))
        counts += [
            fails(lambda values, words=words: in_a_cell(words, spread(values)), draws[5:]),
            fails(
                lambda values, figure=figure: in_prose(judge.trained, figure, values, MAGNITUDE), draws[5:]
            ),
        ]
    return counts


def test_a_cell_from_other_seeds_raises_no_more_false_alarms_than_prose():
    """`other_way` is the share of runs that end 100 times higher than the rest."""
    in_cells, as_prose = sum(false_alarms(other_way, audits=100) for other_way in (0, 0.02, 0.1, 0.3))
    assert in_cells <= as_prose < 0.2 * 400
