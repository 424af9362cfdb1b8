import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit.text.sentences import Text

CHINESE = (
    "我们掷了 6,000 次骰子（见 §2.1），均值是 −3.50。"
    "“公平”的骰子满足 $|x - \\mu| \\leq 2.5$，误差为 4–19%！再掷三个种子。"
)


def reading(source):
    """Give what a ledger compares: each sentence's wording around its numerals, and their values."""
    return [
        (each.fingerprint_with(dict.fromkeys(each.numerals, "0")), [n.value for n in each.numerals])
        for each in Text(source).sentences
    ]


@given(width=st.integers(10, 60))
def test_wrapping_anywhere_changes_nothing(width):
    chopped = [CHINESE[i : i + width] for i in range(0, len(CHINESE), width)]
    for lines in (textwrap.wrap(CHINESE, width), chopped):
        wrapped = "\n".join(lines)
        if "\\mu" in wrapped and "\\leq" in wrapped:  # a break inside a TeX command changes the formula
            assert reading(wrapped) == reading(CHINESE)


def test_a_displayed_formula_may_be_quoted_and_may_start_a_line_with_its_relation():
    formula = "$$\nx + 1\n> y\n$$"
    assert reading(textwrap.indent(formula, "> ")) == reading(formula) == reading("$$x + 1 > y$$")


@pytest.mark.parametrize("space", ["\u00a0", "\u00a0 ", "\u2009", "\u3000"])
def test_any_space_may_follow_a_full_stop(space):
    source = "The mean is 3.5. See Fig. 2 for more. It holds."
    assert reading(source.replace(". ", f".{space}")) == reading(source)


def test_a_wrapped_number_is_no_list_item():
    assert reading("这不唯一（练习\n9）；见表\n1、表 2。") == reading("这不唯一（练习 9）；见表 1、表 2。")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: f"- {text}",
        lambda text: f"• {text}",
        lambda text: f"> {text}",
        lambda text: f"7. {text}",
        lambda text: text.replace("均值", "**均值**"),
        lambda text: text.replace("均值", "<b>均值</b>"),
        lambda text: text.replace("均值", "[均值](https://example.org/a2)"),
        lambda text: text.replace("均值", "均值[^1]"),
        lambda text: text.replace("−3.50", "`-3.50`"),
        lambda text: text.replace("−3.50", "$-3.50$"),
        lambda text: text.replace("“公平”", "「公平」"),
        lambda text: text.replace("，", ", ").replace("（", " (").replace("）", ")").replace("。", ". "),
        lambda text: text.replace("§2.1", "§7.12"),
        lambda text: text.replace("三个", "3 个"),
        lambda text: text.replace("$|", "\\(|").replace("5$", "5\\)"),
        lambda text: text.replace("\\leq", "\\le\\,"),
        lambda text: text.replace("。", "。\n"),
    ],
)
def test_markup_changes_nothing(edit):
    assert reading(edit(CHINESE)) == reading(CHINESE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("满足", "不满足"),
        ("\\leq", "\\geq"),
        ("x - ", "x + "),
        ("|x", "|x'"),
        ("是 −", "约 −"),
        ("均值", "~~均值~~"),
    ],
)
def test_meaning_changes_the_fingerprint(old, new):
    assert reading(CHINESE.replace(old, new)) != reading(CHINESE)


def test_a_displayed_formula_stays_in_its_sentence():
    inline = "We define $a = b,$ where b is given. Next $c = d.$ That is all."
    displayed = "We define\n\n$$\na = b,\n$$\n\nwhere b is given. Next\n$$c = d.$$\nThat is all."
    assert reading(displayed) == reading(inline)


def test_a_cell_is_known_by_its_labels():
    table = "| f | $|x|$ | sd |\n|---|---|---|\n| a | 1 | 2 |\n| b | 3 | 4 |"
    shuffled = "f | sd | $|x|$\n:--|--:|---\n**b** | 4 | 3\na | 2 | 1"
    cells = [each for each in reading(table) if each[1]]
    assert len({fingerprint for fingerprint, _ in cells}) == 4
    assert sorted(cells, key=str) == sorted((each for each in reading(shuffled) if each[1]), key=str)


def test_sections_come_from_plain_and_markdown_headings():
    text = Text(
        "1. Start\n\nOne.\n\n1.2 More\nTwo.\n\n### 3.4 Last\n\n1. An item.\n\n## Unnumbered\n\nThree."
    )
    assert [each.section for each in text.sentences] == ["1", "1", "1.2", "1.2", "3.4", "3.4", "3.4", "3.4"]


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_a_heading_may_be_typed_with_any_space(space):
    (heading,) = Text("## 3. Learning the mean".replace(" ", space)).sentences
    assert (heading.heading, heading.section, heading.numerals) == (2, "3", ())
