import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup
from msgspec.structs import replace

from lecture_audit.exhibits import density, layer, panel, spread
from lecture_audit.model import results
from lecture_audit.model.schema import Picture
from lecture_audit.text.sentences import Text
from report import figures, plots
from report.annotate import annotate
from report.maths import formula
from report.outline import Outline
from report.page import render, templates
from tests.conftest import ROOT


def html(source, plain=False):
    return annotate(Text(source, plain), "text", exhibits={1: Markup("<hr>")}).html


def test_bars_in_a_formula_stay_in_their_cell():
    page = html("Text.\n\n| a | b |\n|---|---|\n| $|x|$ | last |")
    assert (page.count("<td>"), page.count('"formula"'), "last" in page) == (2, 1, True)


def test_plain_headings_and_bullets_are_rendered():
    page = html("1. Start\n\n1.2 More\n\n• one_a * b_c *\n• two", plain=True)
    assert all(part in page for part in (">1. Start</h3>", ">1.2 More</h4>", "<li>one_a * b_c *</li>"))


def test_a_bare_title_of_plain_text_is_a_heading_and_a_broken_sentence_is_not():
    source = "这是开头的一句话。\n掷骰子\n我们先来看一颗骰子的均值和它的方差。\n"
    source += "把这个式子记作\n\\frac{1}{6}\\sum_{k} k \\log k"
    assert [each.words for each in annotate(Text(source, plain=True)).headings] == ["掷骰子"]


@pytest.mark.parametrize(
    ("source", "shown", "not_shown"),
    [
        ("见[^1]。\n\n[^1]: 误差约为0.003。", "误差约为0.003。", "[^1]"),
        ("![A ring](img/ring.png)", "[image ring.png]</code>A ring", "!["),
        ("<table><tr><td colspan=2 onclick=x>5</td></tr></table>", '<td colspan="2">5</td>', "onclick"),
        ("```{note}\n:class: tip\nIt is *5*.\n```", "It is <em>5</em>.", "{note}"),
        ("".join(f"{'  ' * level}- a\n" for level in range(60)) + "\nThe end.", "The end.", "- a"),
        ("[The case $x$](a.html)", '<a href="a.html">The case <span class="formula"', "$"),
    ],
    ids=["footnote", "image", "HTML table", "directive", "deep list", "maths in a link"],
)
def test_markup_is_rendered_and_not_shown_as_source(source, shown, not_shown):
    assert (shown in html(source), not_shown in html(source)) == (True, False)


@pytest.mark.parametrize("ends", [(0.3, 0.5), (0.5, 4), (2, 90), (1e-9, 1e4)])
def test_a_logarithmic_axis_has_several_ticks(ends):
    drawn = panel("", [layer("line", [0, 1], ends)], log_y=True)
    axes = plots.drawn(drawn, {}).axes[0]
    low, high = axes.get_ylim()
    assert sum(low <= tick <= high for tick in axes.get_yticks()) >= 2


def test_a_density_has_a_named_scale():
    image = density((0, 1), (0, 1), [[0, 0.1], [0.5, 3]], "density", (1e-3, 1))
    scale = plots.drawn(panel("", [image]), {}).axes[1]
    assert (scale.get_ylabel(), scale.get_yscale()) == ("density", "log")
    assert scale.get_ylim() == pytest.approx((1e-3, 1))


def test_a_legend_uses_no_colour_twice():
    keys = plots.legend(Picture([panel("", [layer("dots", [0], [0], f"code {n}") for n in range(11)])]))
    assert len({key.colour for key in keys.values()}) == 11


def test_the_settings_say_which_run_has_which():
    stored = results.load(ROOT / "tests/report/format-1")
    run = stored.runs["dice/learning"]
    slow = [replace(each, value=0.001) if each.name == "rate" else each for each in run.settings]
    stored.runs["dice/slow"] = replace(run, name="dice/slow", settings=slow)
    stored.claims[-1].runs.append("dice/slow")
    words = Markup(render(stored, results.load_page(ROOT))).striptags()
    assert "rate = 0.01 in dice/learning; 0.001 in dice/slow" in words
    assert "rolls = 2000 stated" in words


def test_the_manual_lists_a_lucky_result_under_its_cause():
    stored = results.load(ROOT / "tests/report/format-1")
    lucky = replace(stored.claims[-1], verdict="seed-dependent", share=0.25, statement="It settles.")
    cause = replace(stored.claims[0], id="cause", explains=[lucky.id], statement="The start decides.")
    stored.claims[-1:] = [lucky, cause, replace(lucky, id="other", statement="It is quick.")]
    environment = templates(Outline(stored, results.load_page(ROOT)))
    environment.filters["prose"] = str
    explained, unexplained = environment.get_template("findings.md").render().split("We found no cause")
    assert "- **The start decides.**\n  - §3, in 25% of runs: It settles." in explained
    assert ("It is quick." in unexplained, "It settles." in unexplained) == (True, False)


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


def test_a_share_is_a_percentage_in_its_cell():
    assert figures.cell(spread([0.041, 0.5, 1], percent=True)) == ("50%", "4.1% to 100%")


def test_a_diverged_seed_is_shown_in_its_cell_and_counts_as_the_highest():
    assert figures.cell(spread([1, 2, float("nan")])) == ("2", "1 to 2, 1 diverged")
