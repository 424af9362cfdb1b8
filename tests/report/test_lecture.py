"""The lecture's own page. Set AUDIT_REPORT to a report's folder to try these on a whole audit."""

import re
from collections import Counter

import pytest

from lecture_audit.model import tally
from lecture_audit.model.wording import tolerance
from lecture_audit.text.sentences import Text
from lecture_audit.tolerances import SAMPLED_CHECKS
from report import plots
from report.outline import Outline
from tests.report.probes import DEAD_LINKS, EVERY_MARK, REPEATED_IDS


def names(claim):
    return {*claim.entries, *(check.figure for check in claim.checks if check.figure)}


def chinese(words):
    return sorted(re.findall("[一-鿿]", words))  # A formula need not keep the order of its source.


@pytest.mark.parametrize("which", ["dice", "lecture"])
def test_every_mark_opens_evidence_about_its_own_sentence(request, visit, which):
    built = request.getfixturevalue(which)
    page, view = visit(built), Outline(built.results, built.page)
    claims = {view.anchors[claim.id]: claim for claim in view.claims}
    stored, marks = built.page.texts, page.evaluate(EVERY_MARK)
    texts = {
        name: Text(text.source, built.results.documents[name].text.endswith(".txt"))
        for name, text in stored.items()
    }
    places = {(name, mark.end, mark.role == "statement") for name in stored for mark in stored[name].marks}
    assert len(marks) >= (len(places) or len(claims))
    for mark in marks:
        assert (mark["in_sight"], mark["follows_the_lit_words"], mark["quoted"]) == (
            True,
            True,
            mark["lit"],
        ), mark
        if not stored:  # Each claim stands for its own sentence.
            assert [f"at-{id}" for id in mark["shown"]] == [mark["id"]]
            continue
        text = texts[mark["document"]]
        start, end = text.sentences[mark["sentences"][0]].start, text.sentences[mark["sentences"][-1]].end
        assert chinese(mark["lit"]) == chinese(text.visible[start:end]), mark
        here = {each.entry for each in stored[mark["document"]].marks if start < each.end <= end}
        about = [here & names(claims[id]) for id in mark["shown"] if id in claims]
        assert (about and all(about)) or mark["shown"] == [f"why-{mark['id']}"], mark
    assert page.evaluate(DEAD_LINKS) == page.evaluate(REPEATED_IDS) == []


def test_a_phones_first_screen_says_how_far_to_trust_the_lecture(lecture, visit):
    page = visit(lecture, size=(390, 844))
    own = [claim for claim in lecture.results.claims if claim.document == "lecture10"]
    errors = Counter(map(tally.weight, tally.findings(own)))["error"]
    assert f"has {errors} error" in page.inner_text("#start .lead")
    assert page.locator("#start .finding:has(.weight:text('Error'))").count() == errors
    tiles = page.locator("#start .tiles").bounding_box()
    assert tiles["y"] + tiles["height"] < 844
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert lecture.path.stat().st_size < 8e6


def test_each_count_lists_that_many(lecture, visit):
    counts = visit(lecture).evaluate(
        """[...document.querySelectorAll(".trust a[href^='?']")].map((link) => {
            link.click();
            return [link.textContent.match(/\\d+/)[0], document.querySelector("output").value];
        })"""
    )
    assert len(counts) > 3
    assert [f"{int(count) or 'Nothing'} found" for count, _ in counts] == [listed for _, listed in counts]


def test_search_finds_what_people_type(lecture, visit):
    page = visit(lecture)
    wanted = {
        "BiGAN": "reconstructions",
        "wall": "linear critic",
        "-0.84": "printed slope",
        "1e-13": "gradient",
        "10^-13": "gradient",
        "stargan": "One generator",
        "KL(q||p) negative": "not a divergence",
        "chi^2": "pearson",
        "conjugates domain": "Table or picture",
        "T* critic": "density ratio",
        "earth mover": "§4.2",
    }
    for typed, words in wanted.items():
        page.fill("[name=q]", typed)
        assert words.lower() in page.inner_text("#found").lower(), typed


def test_search_ranks_and_ignores_spacing(lecture, visit):
    page = visit(lecture)

    def found(typed):
        page.fill("[name=q]", typed)
        return page.locator("#found li").all_inner_texts()

    for typed, spaced, first in [
        ("f**=f", "f ** = f", "f** = f"),
        ("T*=f'(p/q)", "T* = f' (p / q)", "T* = f'(p/q)"),
        ("90%", "90 %", "90.2%"),
        ("coverage", " Coverage ", "Coverage"),
    ]:
        assert first in found(typed)[0]
        assert found(spaced) == found(typed)


def test_the_first_screen_leaves_no_doubt_out(lecture, visit):
    listed = visit(lecture).eval_on_selector_all(
        "#start section", "all => all.map((each) => each.textContent)"
    )
    for claim in lecture.results.claims:
        if claim.document == "lecture10" and claim.verdict in ("refuted", "seed-dependent", "qualified"):
            assert claim.corrects or claim.statement in "".join(listed), claim.id


def test_each_headline_shows_every_claim_of_it(lecture, visit):
    page, view = visit(lecture), Outline(lecture.results, lecture.page)
    for title in {claim.headline for claim in view.claims if claim.headline}:
        page.locator(".headlines").get_by_text(title, exact=True).dispatch_event("click")
        shown = page.eval_on_selector_all("#shown .claim", "all => all.map((each) => each.dataset.claim)")
        assert sorted(shown) == sorted(
            view.anchors[each.id] for each in view.claims if each.headline == title
        )
    assert page.locator("#start .headlines li").count() == 6


def test_every_tolerance_is_a_number(lecture):
    checks = [check for claim in lecture.results.claims for check in claim.checks if check.relation != "true"]
    assert checks
    assert [each.what for each in checks if not re.match(r"(±|a factor of )\d", tolerance(each))] == []


def test_evidence_names_what_each_run_is_compared_with(lecture):
    checks = [check for claim in lecture.results.claims for check in claim.checks]
    assert [each.what for each in checks if not each.target and not each.compared_with] == []


def test_the_sampled_checks_keep_within_their_budget_of_false_alarms(lecture):
    checks = [check for claim in lecture.results.claims for check in claim.checks]
    sampled = [check.cases for check in checks if check.tolerance.name == "sampling"]
    assert sampled or lecture.results.partial
    assert sum(sampled) <= SAMPLED_CHECKS


def test_every_picture_says_what_to_see_and_names_its_axes_and_scale(lecture):
    assert lecture.page.pictures
    for picture in lecture.page.pictures:
        assert picture.caption, picture.title
        keys = plots.legend(picture)
        assert len({key.colour for key in keys.values()}) == len(keys)
        for panel in picture.panels:
            assert all(
                [
                    panel.x,
                    panel.y,
                    *(each.label for each in panel.layers if each.z),
                ]
            )
