"""Which parts of a document are prose."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lecture_audit.model.errors import Unusable
from lecture_audit.text.markdown import DEEPEST
from lecture_audit.text.sentences import Text
from report.annotate import annotate


def printed(source, plain=False):
    return [each.printed for sentence in Text(source, plain).sentences for each in sentence.numerals]


@pytest.mark.parametrize(
    "source",
    [
        "1. ```\n   n = 7\n   ```\n\nIt is 5.",
        "> - ~~~\n>   n = 7\n>   ~~~\n\nIt is 5.",
        "````\n```\nn = 7\n````\nIt is 5.",
        "Code:\n\n    n = 7\n\nIt is 5.",
        "- Item\n\n    It is 5.",
        "```\n<!--\n```\n\nIt is 5.\n\n```\n-->\n```",
        "<!-- 7\n\n7 -->It is 5.",
        "It <!-- 7\n7\n7 --> is 5.",
        "[//]: # (7 is private)\n\nIt is 5.",
        "<script>\nn = 7\n</script>\n\n<style>a {width: 7px}</style>\n\nIt is 5.",
        "<pre>\nn = 7\n</pre>\n\nIt is 5.",
        '<div style="width: 7px">\nIt is 5.\n</div>',
        '<table><tr><td colspan="7">It is 5.</td></tr></table>',
        "It is <x, 5 y> here.",
        "See[^7].\n\n[^7]: 误差是5。",
        "See[^7].\n\n[^7]: A note.\n\n    It is 5.",
        '[It is 5](a/7.html "7") ![plot 7](7.png){width=7%}',
        "![It is 5](7.png)",
        "```{note}\n:class: w7\n\nIt is 5.\n```",
        "````{admonition} It is 5\n```{code-cell} ipython3\nn = 7\n```\n````",
        "```{figure} plot-7.png\n---\nwidth: 7%\n---\nIt is 5.\n```",
        "```{math}\n:label: eq-7\n\nx_7 = 5\n```",
        ":::{tip}\nIt is 5.\n:::",
        "::: {.callout-note width=7}\nIt is 5.\n:::",
        "(part-7)=\n# Title {#sec-7}\n\nIt is {math}`x_7 + 5`.",
        "```{r plot, fig.width=7}\nn <- 7\n```\n\n```{python}\n#| echo: 7\n```\n\nIt is 5, not `r 7 + 7`.",
        '!!! note "Title"\n\n    It is 5.',
        "$$\nx_7\n- 5\n\n\\tag{7}\n$$ (eq-7)",
        "\\begin{align}\nx_7 &= y \\\\[7pt]\n&> 5\n\\end{align}",
        "---\n# a comment\ndraft: 7\n---\nIt is 5.",
        "| a | b |\n|---|---|\n| `x\\|y` | 5 |",
    ],
)
def test_only_the_prose_is_read_and_it_is_all_shown(source):
    assert printed(source) == ["5"]
    page = annotate(Text(source)).html
    assert "5" in page.striptags()


@pytest.mark.parametrize(
    "source",
    [
        "A <!-- secret --> b",
        "<!-- secret",
        "> <!-- a\n> secret -->",
        "[//]: # (secret)",
        "| a |\n|---|\n| b | <!-- secret -->",
        "+++\nsecret = 1\n+++",
    ],
)
def test_what_is_hidden_is_not_published(source):
    text = Text(source)
    assert ("secret" in text.visible, len(text.visible)) == (False, len(source))


def test_an_indent_is_no_code_in_plain_text():
    assert printed("Text.\n\n    It is 5.", plain=True) == printed("• Text.\n\n    It is 5.") == ["5"]


def test_a_cell_of_an_html_table_is_known_by_its_labels():
    html = Text("<table><tr><th>f</th><th>sd</th></tr>\n<tr><td>a</td><td>1</td></tr></table>")
    assert html.sentences[-1].fingerprint == Text("f | sd\n-|-\na | 1").sentences[-1].fingerprint


def test_deep_lists_are_read_whole_or_refused():
    def nested(depth):
        return "".join(f"{'  ' * level}- a\n" for level in range(depth)) + "\nIt is 5."

    assert printed(nested(DEEPEST)) == ["5"]
    with pytest.raises(Unusable, match="nested past the limit"):
        Text(nested(DEEPEST + 1))


class Rendered(HTMLParser):
    """The text that a browser shows of some HTML, without its blocks of code."""

    def __init__(self, html):
        super().__init__()
        self.text, self.in_code = "", False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.in_code |= tag == "pre"

    def handle_endtag(self, tag):
        self.in_code &= tag != "pre"

    def handle_data(self, data):
        self.text += "" if self.in_code else data


LEADS = ["", "", "", "- ", "> ", "  ", "    ", "> - ", "1. ", "# ", "\t", "- > "]
BODIES = [
    *(
        "{} x.",
        "*{}* x.",
        "**{} x**.",
        "`{}` x.",
        "[{}](a/W0.html) x.",
        "<b>{}</b> x.",
        "x. ![W0](a.png) {}.",
    ),
    *("{} <!-- W0 --> x.", "`<!--` {} `-->`.", "&amp;{} \\* x.", "{} | x."),
    *("```", "```", "~~~", "````", "", "", "", "***", "===", "<div>{}</div>", "-|-"),
]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(LEADS), st.sampled_from(BODIES)), max_size=12))
def test_the_prose_that_is_read_is_the_prose_that_commonmark_renders(lines):
    """Each line has a word of its own. Inside an HTML block, CommonMark leaves Markdown as it is."""
    source = "\n".join(lead + body.format(f"W{number}") for number, (lead, body) in enumerate(lines, 1))
    rendered = Rendered(MarkdownIt("commonmark").enable("table").render(source)).text
    text = Text(source)
    own_words = (
        words for each in text.sentences for words in ["".join(each.words).rpartition("|")[2]] if each.cell
    )
    read = "".join("".join(each.words) for each in text.sentences if not each.cell) + "".join(own_words)
    shown = Rendered(annotate(text).html).text

    def words(prose):
        return sorted(re.findall(r"W[1-9]\d*", prose))

    assert words(read) == words(rendered) == words(shown)
    for sentence in text.sentences:
        assert sentence.cell or words("".join(sentence.words)) == words(
            text.visible[sentence.start : sentence.end]
        )
