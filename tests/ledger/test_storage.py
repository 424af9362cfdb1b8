"""The ledger's file: what survives a write, and how it merges."""

import difflib
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecture_audit.ledger import accepting, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.text.sentences import Text
from tests.conftest import COMMAND
from tests.ledger.samples import AVERAGING, LEDGER, NOTE, confirmed

EDITS = [
    ("has 6 faces", "has 8 faces"),
    ("## 1. One die\n", "## 1. One die\n\nDice are old.\nVery old.\n"),
    ("is 1.5.\n", "is 1.5.\n\n\nThat is far.\n"),
    ("Its expected distance", "Its mean distance"),
    ("## 2. Several dice", "## 2. Many dice"),
    ("steadier and", "calmer\nand"),
    ("1.208", "1.21"),
    ("| four | 0.854 | 0.46% |\n", ""),
    ("divides the", "cuts the"),
    (AVERAGING + "\n", ""),
    ("## 3. Learning", "## 5. Learning"),
    ("typically off by 0.08", "usually off by 0.09"),
    ("```python\n", "```python\n# one\n# two\n"),
    ("## 4. Summary\n", "## 4. Summary\n\nTo sum up.\n"),
    ("shrinks it", "reduces it"),
]


def accepted(source, ledger=LEDGER):
    return storage.render(confirmed(compare(ledger, Text(source))))


def merged(folder, base, ours, theirs):
    """None if git finds a conflict."""
    for name, content in {"ours": ours, "base": base, "theirs": theirs}.items():
        Path(folder, name).write_text(content, encoding="utf-8")
    done = subprocess.run(
        ["git", "merge-file", "-p", "ours", "base", "theirs"], cwd=folder, capture_output=True
    )
    return None if done.returncode else done.stdout.decode()


@pytest.mark.skipif(not shutil.which("git"), reason="there is no git on PATH")
@pytest.mark.parametrize("ours", EDITS, ids=range(len(EDITS)))
def test_ledgers_merge_where_their_texts_do(tmp_path, ours):
    for theirs in EDITS[EDITS.index(ours) + 1 :]:
        sources = [NOTE.replace(*ours), NOTE.replace(*theirs)]
        if source := merged(tmp_path, NOTE, *sources):
            ledger = merged(tmp_path, storage.render(LEDGER), *map(accepted, sources))
            assert ledger, theirs
            ledger = storage.parse(ledger, LEDGER.path)
            read, alone = compare(ledger, Text(source)), compare(ledger)
            assert (read.differences, [each for each in read.notes if not each.match.earlier]) == ((), [])
            assert [row.wording.line for row in alone.rows] == [row.wording.line for row in read.rows], theirs


@pytest.mark.parametrize("edit", EDITS, ids=range(len(EDITS)))
def test_the_diff_stays_near_the_edit(edit):
    before, after = storage.render(LEDGER).splitlines(), accepted(NOTE.replace(*edit)).splitlines()
    changes = [
        each for each in difflib.SequenceMatcher(None, before, after).get_opcodes() if each[0] != "equal"
    ]
    changes = [each for each in changes if each[1] > before.index("[[sentence]]")]  # titles may be renumbered
    assert changes[-1][2] - changes[0][1] <= 20


@settings(max_examples=30)
@given(st.lists(st.sampled_from(EDITS), max_size=3, unique=True))
def test_a_comment_on_any_line_survives_any_edit(edits):
    lines = storage.render(LEDGER).splitlines()
    commented = "".join(f"# above {n}\n{line}  # beside {n}\n" for n, line in enumerate(lines)) + "# last 0\n"
    source = NOTE
    for edit in edits:
        source = source.replace(*edit)
    written = accepted(source, storage.parse(commented, LEDGER.path))
    assert sorted(re.findall(r"# \w+ \d+", written)) == sorted(re.findall(r"# \w+ \d+", commented))
    assert compare(storage.parse(written, LEDGER.path), Text(source)).differences == ()


def test_a_comment_stays_beside_its_figure(project):
    project.edit('figure = "mean"},', 'figure = "mean"},  # see "a # b"', file=project.ledger)
    project.edit("mean 3.5", "mean 3.50")
    project.command("accept", project.text)
    assert 'figure = "mean", was = "3.5"},  # see "a # b"\n' in project.ledger.read_text(encoding="utf-8")


def test_mode_line_ends_and_byte_order_mark_are_kept(project):
    project.ledger.write_bytes(b"\xef\xbb\xbf" + project.ledger.read_bytes().replace(b"\n", b"\r\n"))
    project.ledger.chmod(0o640)
    mode = project.ledger.stat().st_mode
    project.edit("divides the", "cuts the")
    assert project.command("accept", project.text, "averaging")[0] == 0
    written = project.ledger.read_bytes()
    assert (project.ledger.stat().st_mode, written[:3]) == (mode, b"\xef\xbb\xbf")
    assert b"removed" in written
    assert written.count(b"\n") == written.count(b"\r\n")


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_reason_is_read_back(reason):
    written = storage.render(type(LEDGER)(LEDGER.path, reason, sections={reason: reason}))
    ledger = storage.parse(written, LEDGER.path)
    assert (ledger.title, ledger.sections) == (reason, {reason: reason})


def test_writers_at_the_same_time_lose_nothing(project):
    edits = {
        "mean": ("3.5", "3.50"),
        "pair.sd": ("1.208", "1.21"),
        "error": ("0.08", "0.09"),
        "faces": (" 6", " 8"),
    }
    for edit in edits.values():
        project.edit(*edit)
    writers = [subprocess.Popen([COMMAND, "accept", "dice.md", id], stdout=subprocess.PIPE) for id in edits]
    assert all(b"recorded" in writer.communicate()[0] for writer in writers)
    assert project.differences() == []


def test_ctrl_c_is_one_line_and_changes_nothing(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = project.ledger.read_bytes()
    project.edit("3.5", "3.6")
    monkeypatch.setattr(accepting, "rewritten", interrupt)
    status, output = project.command("accept", project.text)
    assert (status, output.count("\n"), project.ledger.read_bytes()) == (130, 1, before)


def test_titles_that_were_moved_to_the_end_stay_titles():
    head, _, rest = storage.render(LEDGER).partition("[sections]")
    titles, mark, sentences = rest.partition("[[sentence]]")
    ledger = storage.parse(f"{head}{mark}{sentences}[sections]  # mine{titles}", LEDGER.path)
    written = accepted(NOTE.replace("3.5", "3.50"), ledger)
    assert (storage.parse(written, LEDGER.path).sections, written.count("# mine")) == (LEDGER.sections, 1)


def test_suites_leave_no_lock_files_of_their_own(project, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    for name in "abc":
        assert project.command("init", "dice.md", f"--claims={name}/claims")[0] == 0
    assert len(list(temporary.iterdir())) <= 1


@pytest.mark.parametrize("words", [["accept"], ["bind", "dice.md", "--section=4", "--no-claim=remarks"]])
def test_the_ledger_is_saved_though_nobody_reads_what_is_printed(project, words):
    project.edit("shrinks it.", "shrinks it." + "\n\nThis is a remark." * 1000)
    before = project.ledger.read_bytes()
    with subprocess.Popen([COMMAND, *words], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert project.ledger.read_bytes() != before


def test_a_reason_in_another_encoding_than_the_terminals_is_refused(project):
    before = project.ledger.read_bytes()
    status, output = project.command("bind", "dice.md", "15", "--no-claim", "caf\udce9")
    assert (status, "not valid text" in output, project.ledger.read_bytes()) == (2, True, before)
