"""Edits of the example note, and the state that `check` gives each."""

import re
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit.ledger.comparing import compare
from lecture_audit.text.files import LIMIT
from tests.ledger.samples import AVERAGING, DOCUMENTS, LEDGER, NOTE, states, with_edit


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("mean 3.5", "mean 3.6", [("changed", "mean")]),
        ("mean 3.5", "mean 3.50", [("changed", "mean")]),
        ("mean 3.5", "mean −3.5", [("changed", "mean")]),
        ("0.854", "0.9", [("changed", "four.sd")]),
        ("is 2.92", "is 2.9", [("inconsistent", "variance")]),
        ("divides the", "multiplies the", [("reworded", "averaging")]),
        ("by $n$", "by $n - 1$", [("reworded", "averaging"), ("new", None)]),
        (
            "typically off by 0.08",
            "usually off by 0.09",
            [("reworded", "rolls"), ("reworded", "error"), ("changed", "error")],
        ),
        (AVERAGING, "", [("lost", "averaging")]),
        (AVERAGING, f"<!-- {AVERAGING} -->", [("lost", "averaging")]),
        ("| four | 0.854 | 0.46% |\n", "", [("lost", "four.sd"), ("lost", "four.agree")]),
        (AVERAGING, AVERAGING * 2, []),
        ("## 4. Summary\n", "## 4. Summary\n\nA coin has 2 sides.\n", [("new", None)]),
        ("has 6 faces.", "has 6 faces. A fair die has 8 faces.", [("new", None)]),
        (
            "off by 0.08",
            "off by 0.08 or 0.08",
            [("lost", "error"), ("reworded", "rolls"), ("new", None), ("new", None)],
        ),
        ("## 3. Learning", "## 7.1 Learning", []),
        ("2,000", "2000", []),
        ("draft: 2", "draft: 3", []),
        ("/ 100", "/ 50", []),
        ("see §1", "see §2", [("changed", "variance")]),
        ("## 1. One", "## 9. One", []),
        ("## 4. Summary\n", "## 4. Summary\n\nDice are old.\n", []),
    ],
)
def test_states(project, old, new, expected):
    project.edit(old, new)
    assert project.differences() == expected


def test_a_mark_settles_which_numeral_is_meant(project):
    project.edit("off by 0.08", "off by 0.08 or <!-- audit: error -->0.08")
    assert ("lost", "error") not in project.differences()


def test_swapped_cells_are_both_changed(project):
    project.edit("| pair | 1.208 | 16.7% |\n| four | 0.854 |", "| pair | 0.854 | 16.7% |\n| four | 1.208 |")
    assert project.differences() == [("changed", "pair.sd"), ("changed", "four.sd")]


@given(data=st.data(), width=st.integers(20, 120))
def test_rewrapping_and_moving_sections_or_the_paragraphs_of_one_need_no_review(data, width):
    paragraphs = []
    for section in data.draw(st.permutations(NOTE.split("\n\n## ")[1:])):
        heading, *rest = section.split("\n\n")
        paragraphs += [f"## {heading}", *data.draw(st.permutations(rest))]
    wrapped = [each.strip() if each[0] in "#|`" else textwrap.fill(each, width) for each in paragraphs]
    assert states(LEDGER, "\n\n".join(wrapped)) == []


@pytest.mark.parametrize(("ledger", "text"), DOCUMENTS)
@pytest.mark.parametrize("edit", ["change", "delete", "delete its sentence"])
def test_every_figure_is_watched_and_never_bound_elsewhere(ledger, text, edit):
    before = compare(ledger, text)
    figures = [(row, slot, numeral) for row in before.rows for slot, numeral, _ in row.numerals() if slot.ids]
    for row, slot, numeral in figures:
        start, end = (
            text.span(row.sentence) if edit == "delete its sentence" else (numeral.start, numeral.end)
        )
        after = compare(
            ledger, with_edit(text, start, end, ("73.7" + "%" * ("%" in slot.printed)) * (edit == "change"))
        )
        found = {each.state for each in after.differences if each.id == slot.ids[0]}
        wanted = {"changed", "inconsistent"} if edit == "change" else {"lost"}
        assert found & wanted, (slot, found)
        moved = {id for id, printed in after.figures.items() if printed != before.figures[id]}
        assert moved <= ({*slot.ids} if edit == "change" else set()), slot


def test_figures_exchanged_between_like_sentences_of_two_sections_are_both_changed(project):
    project.edit("## 3.", "The error is 0.31.\n\n## 3.")
    project.edit("## 4.", "The error is 0.52.\n\n## 4.")
    project.command("bind", project.text, "--section", "2", "--figure", "first")
    project.command("bind", project.text, "--section", "3", "--figure", "second")
    project.edit("0.52", "0.31")
    project.edit("0.31", "0.52")
    assert project.differences() == [("changed", "first.1"), ("changed", "second.1")]


def test_a_numeral_with_no_role_is_part_of_a_claimed_wording(project):
    project.edit("by $n$.", "by $n$, as 7 dice show.")
    project.command("accept", project.text, "averaging")
    project.command("adopt", project.text, "2", "--later")
    project.edit("as 7 dice", "as 8 dice")
    assert project.differences() == [("reworded", "averaging")]


def test_a_change_of_code_is_a_note(project):
    project.edit("/ 100", "/ 50")
    status, output = project.command("check")
    assert (status, "dice.md:33:7: note: the code or markup before it has changed" in output) == (0, True)


def test_a_sentence_of_thousands_of_numbers_is_one_short_entry(project):
    project.edit("## 4.", "It gives " + "; ".join(map(str, range(8000))) + ".\n\n## 4.")
    status, output = project.command("check")
    assert (status, output.count("\n") < 20, "and 7987 more" in output) == (1, True, True)


def test_only_this_documents_claim_on_an_id_is_quoted(project):
    project.add_claims(
        '\nother = Claims("coin")\n@other.exact("averaging")\ndef test_coin():\n    """A coin."""\n'
    )
    project.edit("divides the", "multiplies the")
    assert "A coin" not in project.command("check")[1]


def test_a_reworded_sentence_is_shown_with_the_settings_that_are_read_from_its_figures(project):
    project.edit("2,000 rolls", "2,000 games")
    assert "a setting: rolls is read from it" in project.command("check")[1]


def test_a_reworded_sentence_is_shown_beside_our_statement(project):
    project.edit("divides the", "multiplies the")
    _, output = project.command("check", project.text)
    assert re.match(r".*dice\.md:22:1: reworded: ", output)
    assert "text now: Averaging $n$ dice multiplies" in output
    assert "we fault: Averaging n dice divides the standard deviation by n." in output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_they_are_saved(project, encoding, line_end):
    project.text = project.folder / "讲义 1.txt"
    mark = "\ufeff" * (encoding == "utf-16-be")
    project.text.write_bytes((mark + NOTE + "\n骰子很古老。\n").replace("\n", line_end).encode(encoding))
    assert project.differences() == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (b"A recipe. Take 3 eggs.", "does not match a ledger"),
        (b"a" * (LIMIT + 1), "limit of 10 MB"),
    ],
    ids=["missing", "empty", "binary", "unrelated", "huge"],
)
@pytest.mark.parametrize("command", ["check", "accept"])
def test_unusable_text(project, command, content, cause):
    path, before = project.folder / "other.txt", project.ledger.read_bytes()
    if content:
        path.write_bytes(content)
    status, output = project.command(command, path)
    assert (status, output.count("\n"), project.ledger.read_bytes()) == (2, 1, before)
    assert cause in output


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 3", "format = 4", "newer"),
        ("format = 3", "", "'format' is missing"),
        ("[[sentence]]", "[[sentence]", "damaged"),
        ("down = 2", 'down = "two"', "not a count of lines"),
        ("heading = true", "heading = 1", "Expected `bool`"),
        ("down = 2", "<<<<<<< HEAD\ndown = 2", "a merge conflict"),
        ('printed = "6"', 'printed = "many"', "not a number"),
        ('figure = "faces"', 'figrue = "faces"', "unknown field `figrue`"),
        ('figure = "faces"', "constant = true", "constant of no statement"),
        ('fingerprint = "', 'fingerprint = "x', "altered"),
    ],
)
def test_unusable_ledger(project, old, new, cause):
    project.edit(old, new, file=project.ledger)
    status, output = project.command("check", project.text)
    assert (status, output.count("\n")) == (2, 1)
    assert cause in output


def test_check_loads_no_heavy_library_and_survives_an_ascii_locale(project, monkeypatch):
    project.edit("divides the", "除以 the")
    script = "import sys, lecture_audit.cli as c; c.main(['check', 'dice.md']); print(*sys.modules)"
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    words = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        .stdout.decode()
        .split()
    )
    assert {"reworded:", "除以"} <= {*words}
    assert not {"torch", "numpy", "pytest"} & {*words}
