"""The main journey through the page, in a second browser."""

import shutil

import pytest

from tests.report.conftest import NARROW, WIDE
from tests.report.probes import SENTENCE_IN_SIGHT

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER, ESCAPE = "\ue007", "\ue00c"


@pytest.mark.skipif(not FIREFOX, reason="there is no Firefox on PATH")
def test_from_a_finding_to_its_sentence_and_on_by_search(dice, tmp_path):
    pytest.importorskip("websocket")
    from tests.report.firefox import started

    with started(FIREFOX, tmp_path) as page:
        for size in (WIDE, NARROW):
            page.open(dice.path.as_uri(), *size)
            page.wait_for("document.body.matches('.ready')")
            page.click("#finding-dice-averaging_divides_by_n .where a")
            assert page.evaluate(SENTENCE_IN_SIGHT)
            formula = "#shown blockquote .katex" if size == WIDE else ".lit .katex"  # A phone shows no quote.
            assert page.evaluate(f"document.querySelector('{formula}').getBoundingClientRect().width")
            place = page.evaluate("scrollY")

            page.click("[name=q]")
            page.type(f"typically{ENTER}")
            page.wait_for("location.href.endsWith('?q=typically#dice-guess_settles')")
            assert page.evaluate(SENTENCE_IN_SIGHT)
            page.command("reload", wait="complete")
            page.wait_for(f"document.querySelector('output').value === '1 of 1' && {SENTENCE_IN_SIGHT}")

            page.evaluate("history.go(-2)")
            page.wait_for(f"Math.abs(scrollY - {place}) < 2 && document.querySelector('#shown .refuted')")
            page.type(ESCAPE)
            page.wait_for("document.activeElement.matches('.mark.refuted')")
