"""Formulas in Chromium: whole, in the page's own fonts, and with figures that open their evidence."""

import pytest

from tests.report.conftest import NARROW, WIDE
from tests.report.probes import CUT_OFF

PAPER = (673, 1000)  # what A4 leaves between the margins, in pixels
PAGES = pytest.mark.parametrize("which", ["dice", "lecture"])


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


@PAGES
def test_no_formula_is_cut_off_without_a_cue(request, visit, which):
    page = visit(request.getfixturevalue(which))
    for size, medium in [(WIDE, "screen"), (NARROW, "screen"), (PAPER, "print")]:
        page.emulate_media(media=medium)
        resize(page, size)
        assert page.evaluate(CUT_OFF) == [], size
        # A browser shrinks the whole of a print to fit whatever is wider than the paper.
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_a_long_formula_breaks_and_one_that_cannot_scrolls(dice, visit):
    page = visit(dice)
    resize(page, NARROW)
    broken = page.locator("article .formula:has(annotation:text('y + z'))")
    assert (broken.bounding_box()["height"] > 50, broken.locator(".wide").count()) == (True, 0)
    assert page.locator(".formula:has(mtable) .wide").count() == 1
    page.add_style_tag(content=".wide::before { content: none; }")
    assert len(page.evaluate(CUT_OFF)) == 1


def test_formulas_need_no_font_of_the_machine(dice, visit):
    loaded = visit(dice).evaluate(
        "[...document.fonts].filter((f) => f.status === 'loaded').map((f) => f.family)"
    )
    assert {"KaTeX_Main", "KaTeX_Math"} <= set(loaded)


@PAGES
def test_each_figure_inside_a_formula_opens_its_evidence(request, visit, which):
    built = request.getfixturevalue(which)
    page = visit(built)
    opened = page.evaluate(
        """[...document.querySelectorAll("main .marked")].map((figure) => {
            figure.scrollIntoView({ block: "center" });
            const box = figure.getBoundingClientRect();
            document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).click();
            return decodeURIComponent(location.hash.slice(1));
        })"""
    )
    marks = page.evaluate("[...document.querySelectorAll('main [data-marks]')].map((f) => f.dataset.marks)")
    assert sorted(opened) == sorted(" ".join(marks).split())
    assert opened or not built.page.texts


def test_every_formula_of_the_lecture_is_typeset(lecture, visit):
    assert visit(lecture).locator(".reading:has(#text-lecture10) .tex").count() == 0
