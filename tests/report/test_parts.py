import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from lecture_audit.record import results
from report import figures
from report.annotate import annotate
from report.maths import formula
from report.page import render
from tests.conftest import ROOT


def html(source, plain=False):
    return annotate({"source": source, "marks": []}, None, {1: Markup("<hr>")}, plain)


def test_bars_in_a_formula_stay_in_their_cell():
    page = html("Text.\n\n| a | b |\n|---|---|\n| $|x|$ | last |")
    assert (page.count("<td>"), page.count("<math"), "last" in page) == (2, 1, True)


def test_plain_headings_and_bullets_are_rendered():
    page = html("1. Start\n\n1.2 More\n\n• one_a * b_c *\n• two", plain=True)
    assert all(part in page for part in ("<h3>1. Start</h3>", "<h4>1.2 More</h4>", "<li>one_a * b_c *</li>"))


PIECES = [
    "<x>",
    "&lt;x&gt;",
    "&#x3C;x>",
    '"',
    "$",
    "$$",
    r"\text{",
    "}",
    "{",
    r"\color{",
    r"\hspace{",
    "\n\n",
    "`",
    "[a](b '",
    "')",
    "\ue0000\ue001",
    "|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_becomes_markup(source):
    assert "<x" not in html(f"Text. {source}")
    assert "<x" not in formula(source)


@pytest.mark.parametrize(
    ("value", "shown"),
    [(-0.84, "−0.84"), (-0.0, "0"), (23456.7, "23457"), (1.8e-15, "1.8e−15"), ("inf", "∞"), ("nan", "NaN")],
)
def test_numbers(value, shown):
    assert figures.number(value) == shown


def test_a_diverged_seed_is_shown_in_its_cell():
    assert figures.cell({"median": 1, "low": 1, "high": 2, "values": [1, 2, "nan"]}) == (
        "1",
        "1 to 2, 1 diverged",
    )


def test_results_of_format_1_still_open():
    folder = ROOT / "tests/report/format-1"
    assert "divides the standard deviation by the square root" in render(
        results.load(folder), results.load_page(folder)
    )
