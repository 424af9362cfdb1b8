"""Which parts of a document are prose."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lecture_audit.model.errors import Unusable
from lecture_audit.text.files import text_of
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


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden>secret 7</div>",
        '<DIV class="a" HIDDEN="">\n\nsecret\n\n<div>7</div>\n\n- secret <!-- 7 -->\n\n</DIV>',
        "<p hidden>secret 7</p>",
        'A <span style="color: red; display:none">secret 7</span> b <img hidden src="secret.png">.',
        "<template>\nsecret 7\n</template>",
        "::: {.content-hidden}\nsecret\n\n::: {.callout-note}\n7\n:::\n\nsecret\n:::",
        "> :::: content-hidden\n> secret 7\n> ::::",
        "A [secret [7]]{.content-hidden} b.",
        "```{r, echo=FALSE}\nsecret\n```",
        "```{python}\n#| include: false\nsecret\n```",
        "```{code-cell}\n:tags: [remove-cell]\nsecret\n```",
        "(target)=\n# Title\n\n% secret 7",
        "```{note}\nA line.\n% secret 7\n```",
        "---\njupytext:\n  format_name: myst\n---\n% secret 7",
    ],
)
def test_a_hidden_part_is_neither_read_nor_published(hidden):
    source = f"{hidden}\n\nIt is 5."
    assert printed(source) == ["5"]
    assert "secret" not in Text(source).visible + annotate(Text(source)).html


@pytest.mark.parametrize(
    "source",
    [
        "% of 5 runs",
        "```{r}\nx\n```\n\n% of 5 runs",
        "(target)=\n\n| % of 5 runs |\n|---|",
        '<div class="not hidden here" aria-hidden="true">It is 5.</div>',
        "Write `<div hidden>` for 5 of them.",
    ],
)
def test_what_only_looks_hidden_is_read(source):
    assert printed(source) == ["5"]


@pytest.mark.parametrize(
    ("source", "numerals"),
    [
        ('::: {.content-hidden when-format="pdf"}\nThe secret is 7.\n:::', ["7", "5"]),
        ('::: {.content-visible unless-profile="class"}\n::: {.a}\n7\n:::\nA secret.\n:::', ["7", "5"]),
        ('It is [secretly 7]{.content-visible when-meta="key"} so.', ["7", "5"]),
        ("```{only} latex\nThe secret is 7.\n```", ["7", "5"]),
        ('```{.python .content-hidden when-format="html"}\nsecret = 7\n```', ["5"]),
    ],
)
def test_what_only_some_readers_see_is_read_and_not_published(source, numerals):
    text = Text(f"{source}\n\nIt is 5.")
    assert printed(text.source) == numerals
    assert ("secret" in text.published, printed(text.published)) == (False, ["5"])


def test_an_audit_checks_a_conditional_sentence_and_keeps_it_out_of_its_report(project):
    claimed = "After 2,000 rolls the guess is typically off by 0.08."
    project.edit(claimed, f'\n::: {{.content-hidden when-format="html"}}\n{claimed} A secret is 7.\n:::')
    assert project.differences() == [("new", None)]
    project.command("bind", "dice.md", "--section", "3", "--excuse", "a guess")
    assert project.audit("-m", "not slow")[1] == 0
    written = "".join(each.read_text("utf-8") for each in project.page.parent.iterdir())
    assert ("A secret" in written, "After 2,000 rolls" in written) == (False, False)


def test_a_percent_sign_opens_a_comment_in_a_file_named_as_myst():
    assert "secret" not in text_of(b"% secret\n\nIt is 5.", Path("note.myst")).visible


def test_a_hidden_part_that_never_ends_is_refused():
    with pytest.raises(Unusable, match="line 3: the hidden div is never closed"):
        Text("It is 5.\n\n<div hidden>\n\nIt is 7.")


def passed_over(middle):
    return [each.passed_over for each in Text(f"One.\n\nTwo.\n\n{middle}\n\nThree.").sentences]


@pytest.mark.parametrize(
    "middle",
    [
        "```\nn = 7\n```",
        "    n = 7",
        "<pre>n = 7</pre>",
        "```{code-cell}\n:name: w7\nrun()\n```",
        "```{figure} plot-7.png\n```",
        "```{note}\n:class: w7\n```",
        '::: {.callout-note title="It is 7"}\n:::',
        "![](plot-7.png)",
        '<img src="plot-7.png">',
        "{% include plot-7.html %}",
    ],
)
def test_what_is_seen_and_not_read_is_hashed_with_the_sentence_before(middle):
    first, second, third = passed_over(middle)
    assert first == second == "" != third != passed_over(middle.replace("7", "8"))[2]


@pytest.mark.parametrize(
    "middle", ["<!-- 7 -->", "<!-- audit: seven -->", "---", "<div hidden><pre>7</pre></div>"]
)
def test_what_says_nothing_to_a_reader_is_not_passed_over(middle):
    assert passed_over(middle) == ["", "", ""]


def test_the_first_sentence_takes_the_code_before_it():
    assert Text("One.\n\n```\nn = 7\n```").sentences[0].passed_over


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
