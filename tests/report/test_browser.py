"""The example's page, used as a reader would use it in Chromium."""

from copy import deepcopy

import pytest
from msgspec.structs import replace

from lecture_audit.model.schema import Document
from tests.report.conftest import NARROW, WIDE
from tests.report.probes import DEAD_LINKS, REPEATED_IDS, SENTENCE_IN_SIGHT

SIZES = pytest.mark.parametrize("size", [WIDE, (900, 700), NARROW], ids=["wide", "medium", "narrow"])
FORMS = pytest.mark.parametrize("form", ["dice", "bare_dice"])
LISTED = "#found li"


def settles(page, condition):
    page.wait_for_function(f"() => {condition}", timeout=10_000)


@FORMS
@SIZES
def test_a_finding_leads_to_its_place_and_back(request, visit, form, size):
    page = visit(request.getfixturevalue(form), size=size)
    page.click("#finding-dice-averaging_divides_by_n .where a")
    assert page.evaluate(SENTENCE_IN_SIGHT)
    assert "square root of n" in page.inner_text("#panel .true")
    assert page.locator("#panel .holds:visible").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    page.go_back()
    settles(page, "document.getElementById('panel').hidden")
    assert 0 < page.locator("#finding-dice-averaging_divides_by_n .where").bounding_box()["y"] < size[1]
    assert page.evaluate(DEAD_LINKS) == page.evaluate(REPEATED_IDS) == []


def test_the_keyboard_opens_the_evidence_and_returns_to_the_mark(dice, visit):
    page = visit(dice)
    page.focus("td .mark.refuted")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "panel-title"
    assert page.locator("#panel .check.refuted dd").all_inner_texts() == [
        "0.999",
        "0.8539",
        "±0.0005, so 0.9985 to 0.9995 (rounds to the printed digits)",
    ]
    page.keyboard.press("Escape")
    assert (page.is_visible("#panel"), page.locator("td .mark.refuted:focus").count()) == (False, 1)


def test_tab_at_either_end_of_the_evidence_returns_to_its_mark(dice, visit):
    page = visit(dice, "#at-dice-error")
    page.keyboard.press("Shift+Tab")
    assert page.evaluate("document.activeElement.id") == "at-dice-error"
    page.locator("#panel summary:visible").last.focus()
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "at-dice-error"


@SIZES
def test_the_first_back_returns_to_the_reading_place(dice, visit, size):
    page = visit(dice, size=size)
    page.locator("#at-dice-error").scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.evaluate("document.querySelector('td .mark.refuted').click()")
    assert abs(page.evaluate("scrollY") - place) > 500
    page.go_back()
    settles(page, f"document.getElementById('panel').hidden && Math.abs(scrollY - {place}) < 2")


@SIZES
def test_a_copied_link_that_is_pasted_into_an_open_tab_shows_its_sentence(dice, visit, size):
    page = visit(dice, "#at-dice-error", size)
    assert page.inner_text("#panel-title").startswith("§3")
    page.click("#copy-link")
    link = page.evaluate("navigator.clipboard.readText()")
    page.click("#close")
    page.evaluate("scrollTo(0, 0)")
    page.goto(link)
    settles(page, "document.querySelector('.ready #panel:not([hidden])')")
    assert page.evaluate(SENTENCE_IN_SIGHT)


def test_the_cases_of_a_statement_stand_under_it_by_name(dice, visit):
    page = visit(dice, "#at-dice-mean")
    assert page.inner_text("#panel").count("under any name") == 1
    assert "种子" in page.inner_text("#panel .cases > .claim >> nth=0")


def test_a_headline_opens_all_its_evidence(lucky, visit):
    page = visit(lucky)
    page.click(".headlines a")
    shown = " ".join(page.inner_text("#shown").split())
    for words in (
        "2.917",
        "True if the dice are fair.",
        "This audit's runs 7 of 8 (60–98%) Recorded runs 0 of 24 (0–10%) Together 7 of 32 (12–36%)",
        "This audit trained 3 more runs of its own",
        "In dice/learning, 1 froze, of 32 runs.",
        "What decides it. The last roll decides.",
        "The window was widened.",
        "in place of ours: batch = 7.",
    ):
        assert words in shown
    assert page.is_visible("#panel .cause img")
    page.click("#panel >> text=Train it yourself")
    page.click("#panel details:has(> summary:text('Train it')) button")
    assert page.evaluate("navigator.clipboard.readText()") == "lecture-audit run dice/learning"


def test_the_first_screen_keeps_three_kinds_of_doubt_apart_on_paper_too(lucky, visit):
    page = visit(lucky)
    assert "dice.batch = 7" in page.inner_text("#given")
    assert page.locator(".tiles a").all_inner_texts() == [
        "✗ Wrong\n2 errors, in 2 claims",
        "◐ You may not get this\n1 claim",
        "≈ True under a condition\n1 claim",
    ]
    page.emulate_media(media="print")
    assert "True if the dice are fair." in page.inner_text("#conditional-dice")
    assert "The last roll decides." in page.inner_text("#lucky-dice")


def test_a_cause_that_does_not_hold_explains_nothing(lucky, visit, tmp_path):
    other = deepcopy(lucky)
    other.claim("cause").verdict = "not-run"
    page = visit(other.changed(tmp_path / "index.html"), "#dice-guess_settles")
    assert page.inner_text("#panel .cause") == "What decides it. We found no cause."
    assert "The last roll" not in page.inner_text("#lucky-dice")


def test_the_authors_text_comes_first_and_the_others_take_one_line(dice, visit, tmp_path):
    stored = deepcopy(dice.results)
    stored.documents = {"other": Document("Another note", None, {}, {}, []), **stored.documents}
    stored.claims.append(replace(dice.claim("averaging_divides_by_n"), id="elsewhere", document="other"))
    built = dice.changed(tmp_path / "index.html", stored)
    page = visit(built)
    assert page.inner_text("h1") == stored.documents["dice"].title
    assert "Another note" not in page.inner_text("body")
    assert page.inner_text("#others") == "1 other document, whose text this audit was not given: other"
    assert visit(built, "#elsewhere").evaluate(SENTENCE_IN_SIGHT)


def test_a_mark_quotes_its_sentence_and_shows_its_own_check_first(dice, visit):
    page = visit(dice)
    page.click("article .mark:has-text('2.92') >> nth=1")
    assert page.inner_text("#shown > blockquote").startswith("The variance of a single roll is 2.92 (see")
    assert "2.917" in page.inner_text("#panel .check >> nth=0")
    page.click("article .mark.relied-on:has-text('2,000')")
    assert "It sets rolls in dice/learning" in page.inner_text("#panel")


def test_back_and_reload_keep_the_place_the_filter_and_the_claim(dice, visit):
    page = visit(dice)
    page.fill("[name=q]", "typically")
    page.click("[data-step='1']")
    page.evaluate("scrollBy(0, -130)")
    place = page.evaluate("scrollY")

    def is_as_it_was():
        settles(
            page, f"Math.abs(scrollY - {place}) < 2 && document.querySelector('#panel:not([hidden]) .strip')"
        )
        assert (page.input_value("[name=q]"), page.inner_text("output")) == ("typically", "1 of 1")

    assert place > 1000
    assert page.url.endswith("?q=typically#dice-guess_settles")
    page.click("#clear")
    page.click("#contents .title >> nth=0")
    assert page.evaluate("scrollY") < 100
    page.go_back()
    page.go_back()
    is_as_it_was()
    page.reload()
    is_as_it_was()


@SIZES
def test_one_click_lists_what_is_wrong_and_next_walks_through_it(dice, visit, size):
    page = visit(dice, size=size)
    page.click(".trust >> text=List all that is wrong or in doubt (2)")
    assert (page.locator(f"{LISTED}:visible").count(), page.inner_text("output")) == (2, "2 found")
    seen = []
    for way in ("Next", "Next", "Next", "Previous"):
        page.click(f"button:text('{way}')")
        assert page.evaluate(SENTENCE_IN_SIGHT)
        seen.append((page.inner_text("output"), page.get_attribute("#panel .claim[open]", "data-claim")))
    first, second = ("1 of 2", "dice-table-4"), ("2 of 2", "dice-averaging_divides_by_n")
    assert seen == [first, second, first, second]
    assert page.locator(".exhibit:visible").count() == 2


@pytest.mark.parametrize("detour", ["#close", "#panel >> text=The test of the correction"])
def test_stepping_goes_on_from_where_the_reader_left_the_list(dice, visit, detour):
    page = visit(dice, "?show=wrong")
    page.click("button:text('Previous')")
    page.click(detour)
    page.click("button:text('Previous')")
    assert page.inner_text("output") == "1 of 2"


def test_search_says_when_a_filter_hides_what_it_found(dice, visit):
    assert visit(dice, "?show=wrong&q=sigma").inner_text("output").startswith("The filters hide all ")
    assert visit(dice, "?show=wrong&q=zebra").inner_text("output") == "Nothing found"


@pytest.mark.parametrize(
    "ending", ["#dice-guess_settles", "#at-dice-error", "?kind=trained#dice-guess_settles"]
)
def test_a_link_opens_its_claim(dice, visit, ending):
    page = visit(dice, ending, NARROW)
    assert page.evaluate(SENTENCE_IN_SIGHT)
    assert "a factor of 2, so 0.04 to 0.16" in page.inner_text("#panel")


@pytest.mark.parametrize("ending", ["#%E0%A4", "#nowhere", "?show=<b>&document=%22"])
def test_a_mistyped_link_still_gives_the_page(dice, visit, ending):
    page = visit(dice, ending)
    assert (page.is_visible(".lead"), page.is_visible("#panel")) == (True, False)


def test_the_wheel_over_the_panel_leaves_the_text_alone(dice, visit):
    page = visit(dice, "#dice-averaging_divides_by_n")
    place = page.evaluate("scrollY")
    page.hover("#panel .body")
    for _ in range(3):
        page.mouse.wheel(0, 500)
        settles(page, "document.querySelector('#panel .body').scrollTop > 0")
    page.screenshot()  # This waits for a frame.
    assert page.evaluate("scrollY") == place


@pytest.mark.parametrize(
    ("typed", "found"), [("sigma", "wider than"), ("2000 rolls", "guess"), ("种子", "any name")]
)
def test_search_takes_plain_spellings(dice, visit, typed, found):
    page = visit(dice)
    page.fill("[name=q]", typed)
    assert found in page.inner_text(f"{LISTED} >> nth=0")


def test_users_text_stays_text(dice, visit):
    page = visit(dice, "?q=name#dice-named-i")
    text = page.locator("article")
    assert text.locator("math").count() >= 3
    assert all(part in text.inner_text() for part in ("[image x]", "[image far.png]", r"\nosuchcommand{<i>}"))
    assert '<b id="planted">' in text.text_content()
    assert '<b id="planted">the same</b>' in page.inner_text("#panel")
    assert page.locator("body script:not(:last-child), #planted, [onerror], [href^=javascript]").count() == 0
    assert page.locator("img:not([src^=data])").count() == 0
    assert page.title() != "run"


def test_a_table_is_copied_as_markdown(dice, visit):
    page = visit(dice)
    page.click(".exhibit:has(img) button:has-text('Copy as Markdown')")
    assert page.evaluate("navigator.clipboard.readText()").startswith(
        "| Rolls | Error |\n| --- | --- |\n| 0 | 3.5"
    )


def test_a_wide_table_says_so_on_a_phone_and_is_whole_in_print(dice, visit):
    page = visit(dice, "#dice-averaging_divides_by_n", NARROW)
    wide = page.locator(".scroll:has-text('Column number 11')")
    assert "Scroll sideways" in wide.evaluate("(frame) => getComputedStyle(frame, '::before').content")
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    assert wide.evaluate("(frame) => frame.scrollWidth <= frame.clientWidth")
    fixed = "[...document.querySelectorAll('*')].filter((each) => each.checkVisibility())"
    assert "fixed" not in page.evaluate(f"{fixed}.map((each) => getComputedStyle(each).position)")
    assert page.is_visible("#panel .true")


def test_without_scripts_a_mark_still_leads_to_its_evidence(dice, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(dice.path.as_uri())
    page.click("td .mark.refuted")
    page.click(":target > summary")
    assert "0.8539" in page.inner_text(":target")
    page.close()


@pytest.mark.parametrize("form", ["lucky", "bare_dice"])
@pytest.mark.parametrize(("size", "scheme"), [(WIDE, "light"), (NARROW, "dark")])
def test_accessibility(request, visit, form, size, scheme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    ending = "?show=wrong#dice-guess_settles" if scheme == "dark" else "#dice-averaging_divides_by_n"
    page = visit(request.getfixturevalue(form), ending, size)
    page.emulate_media(color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    checked = axe.run(page)
    assert checked.violations_count == 0, checked.generate_report()
