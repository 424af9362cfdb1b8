"""Numbers and checks in words, from checks that the judge itself has made."""

from contextlib import suppress
from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit import judge
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.model.wording import check_line, number
from lecture_audit.text.sentences import Text
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE, POSITION
from tests.test_judge import figure


@pytest.mark.parametrize(
    ("value", "digits", "plain", "padded"),
    [
        (-0.84, 4, "−0.84", "−0.8400"),
        (-0.0, 3, "0", "0.00"),
        (9.96, 2, "10", "10"),
        (999.6, 3, "1000", "1000"),
        (0.9996, 3, "1", "1.00"),
        (23456.7, 4, "23457", "23457"),
        (2e6, 2, "2e6", "2.0e6"),
        (1.8e-15, 1, "2e−15", "2e−15"),
        (7, 3, "7", "7"),
        (-inf, 3, "−∞", "−∞"),
        (nan, 3, "NaN", "NaN"),
    ],
)
def test_numbers(value, digits, plain, padded):
    assert (number(value, digits), number(value, digits, padded=True)) == (plain, padded)


@given(st.floats(-1e12, 1e12).filter(lambda x: abs(x) > 1e-99) | st.floats(1, 1100), st.integers(1, 8))
def test_a_number_is_read_back_as_one_that_the_value_rounds_to(value, digits):
    (sentence,) = Text(f"The error is {number(value, digits, padded=True)} here.").sentences
    (numeral,) = sentence.numerals
    assert abs(numeral.value.low - value) <= numeral.value.unit / 2 * (1 + 1e-6)


def ordering(*way):
    return judge.compare([1, 2, 3, 4], *way, "μ")


@pytest.mark.parametrize(
    ("compare", "line"),
    [
        (
            lambda: judge.exact(figure("0.742"), 0.74153, "W1"),
            "W1: printed 0.742; measured 0.7415; tolerance ±0.0005, so 0.7415 to 0.7425 (rounds to the "
            "printed digits)",
        ),
        (
            lambda: judge.exact(figure("-1.777"), -1.77753, "σ", from_grid=True),
            "σ: printed −1.777; measured −1.7775; tolerance ±0.0015, so −1.7785 to −1.7755 (rounds to the "
            "printed digits; or one unit off, as it came from a grid)",
        ),
        (
            lambda: judge.exact(figure("12.5%"), 0.25, "share"),
            "share: printed 12.5%; measured 25%; tolerance ±0.05 percentage points, so 12.45% to 12.55% "
            "(rounds to the printed digits)",
        ),
        (
            lambda: judge.exact(figure("10^{-13}", "at most"), 4.4e-16, "gap"),
            "gap: printed 1e−13; expected at most 1e−13; measured 4.4e−16; tolerance ±1e−22 "
            "(float64 rounding)",
        ),
        (
            lambda: judge.exact(figure("3.5", "at most", strict=True), 3.5, "mean"),
            "mean: printed 3.5; expected below 3.5; measured 3.5; tolerance ±3.5e−9 (float64 rounding)",
        ),
        (
            lambda: judge.equal(0.902068, 0.90207, "f(u)"),
            "f(u): expected 0.9021; measured 0.9021 (lower by 2e−6); tolerance ±1e−9 (float64 rounding)",
        ),
        (
            lambda: judge.equal(1e6 + 1e-4, 1e6, "sum"),
            "sum: expected 1e6; measured 1e6 (higher by 0.0001); tolerance ±0.001 (float64 rounding)",
        ),
        (
            lambda: judge.ordered(3.7e-12, "<", 0, "least"),
            "least: expected below 0; measured 3.7e−12; tolerance ±1e−9 (float64 rounding)",
        ),
        (
            lambda: judge.ordered([1, 5], ">=", 1, "slope"),
            "slope: expected at least 1; measured 1, the worst of 2 cases; tolerance ±1e−9 (float64 "
            "rounding)",
        ),
        (
            lambda: judge.sampled(1, 1.2, 0.1, "mean"),
            "mean: expected 1; measured 1.2; tolerance ±0.39, so 0.6109 to 1.389 (sampling; 3.89 standard "
            "errors)",
        ),
        (
            lambda: judge.trained(figure("90.2%"), [0.34, 0.85, 0.9, 0.98], LARGE_SHARE, "share"),
            "share: printed 90.2%; measured median 87.5%, from 34% to 98%, and 3 of 4 runs pass; tolerance "
            "±10 percentage points, so 80.2% to 100.2% (a large share)",
        ),
        (
            lambda: judge.trained(figure("0.02"), [0.01, 0.03, 0.5, nan], MAGNITUDE, "error"),
            "error: printed 0.02; measured median 0.03, from 0.01 to 0.5, with 1 diverged, and 2 of 4 runs "
            "pass; tolerance a factor of 2, so 0.01 to 0.04 (an error, distance, gradient or small share)",
        ),
        (
            lambda: judge.trained(figure("8"), [8, 8, 8, 7], COUNT, "modes"),
            "modes: printed 8; measured median 8, from 7 to 8, and 3 of 4 runs pass; tolerance ±0 (a count)",
        ),
        (
            lambda: judge.trained(figure("−4 ± 1"), [-3, -3, -5, -5], POSITION, "μ"),
            "μ: printed −4 ± 1; measured mean −4 ± 1, from −5 to −3, over 4 runs; tolerance ±2.8, so −6.768 "
            "to −1.232 (what sampling explains in a mean)",
        ),
        (
            lambda: judge.conclusion(ordering("<", [2, 3, 4, 3])),
            "μ: expected below each run's own target (typically 3); measured median 2.5, from 1 to 4, and 3 "
            "of 4 runs pass; tolerance ±0 (a plain comparison)",
        ),
        (
            lambda: judge.conclusion(ordering(">", 1), ordering("<", 4)),
            "μ: expected above 1; measured median 2.5, from 1 to 4, and 3 of 4 runs pass (2 meet the other "
            "conditions too); tolerance ±0 (a plain comparison)",
        ),
        (
            lambda: judge.control("a blob", ordering(">", 3)),
            "μ: expected above 3; measured 3, and 1 of 4 pass; tolerance ±0 (a plain comparison)",
        ),
    ],
)
def test_a_check_is_one_line_in_the_texts_units(compare, line):
    with collecting(Evidence(range(4))) as shown, suppress(Refuted):
        compare()
    assert check_line(shown.checks[0]) == line
