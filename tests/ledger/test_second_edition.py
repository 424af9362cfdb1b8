"""From the example note to its corrected second edition, by the commands that docs/editing.md gives."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.revision import revised
from lecture_audit.text.sentences import Text
from tests.conftest import COMMAND, ROOT
from tests.ledger.samples import AVERAGING, LEDGER, NOTE


@pytest.fixture
def repository(project):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-q", "-m", "First edition"]):
        subprocess.run(["git", *words], check=True)
    return project


def printed(project, *words):
    done = project.run(*words)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def run_the_job(project):
    """The exit status of each of the documented job's own steps, and the summary that they leave."""
    manual = (ROOT / "docs/editing.md").read_text(encoding="utf-8")
    summary = project.folder.parent / "summary.md"
    given = {"TEXT": "dice.md", "BASE": "HEAD", "GITHUB_STEP_SUMMARY": str(summary)}
    given["PATH"] = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    steps = re.findall(r"- run: (lecture-audit .*)", manual)
    ends = [
        subprocess.run(["bash", "-ec", each], env=os.environ | given, capture_output=True) for each in steps
    ]
    return [each.returncode for each in ends], summary.read_text(encoding="utf-8")


def test_the_second_edition_passes_and_a_wrong_number_fails_it(repository):
    project = repository
    offer = dict(re.findall(r"(you could write|then): (.*)", printed(project, "repairs", "dice.md")))
    assert offer["you could write"].endswith("which is 1.4 for a pair.")
    project.edit(AVERAGING, offer["you could write"] + "\n")
    assert project.command(*shlex.split(offer["then"])[1:])[0] == 0

    mark = re.search("<!-- .* -->", printed(project, "tables", "dice.md"))[0]
    project.edit("```python", f"{mark}\n\n```python")
    assert "course: inserted" in printed(project, "tables", "dice.md")
    project.edit("Error (median and range)", "误差")
    assert project.command("accept", "dice.md")[0] == 0
    assert not project.page.exists()

    statuses, summary = run_the_job(project)
    assert statuses == [0, 0]
    assert f"- {AVERAGING}+ {offer['you could write']}\n" in summary
    assert "**holds**, repaired: Averaging n dice" in summary
    assert "### Retired claims\n\n- Averaging n dice divides the standard deviation by n." in summary

    assert project.audit("--lecture=dice.md", "--runxfail")[1] == 0
    assert set(project.verdicts.values()) == {"holds"}
    assert project.by_name["course"]["table"] == "course"

    project.edit("3.50 [", "36.0 [")
    project.edit("1.4 for", "1.5 for")
    assert project.command("accept", "dice.md")[0] == 0
    assert project.audit("--lecture=dice.md", "--changed")[1] == 1
    failed = {name: claim["verdict"] for name, claim in project.by_name.items() if claim["failed"]}
    assert failed == {"course": "not-reproduced", "averaging_divides_by_the_root": "refuted"}


def test_the_review_lists_a_sentence_that_was_moved_into_another_paragraph(repository):
    repository.edit(AVERAGING, "")
    repository.edit("is 1.5.\n", f"is 1.5. {AVERAGING}")
    statuses, summary = run_the_job(repository)
    assert statuses == [1, 0]
    assert "**Line 11**, which now follows another sentence" in summary
    assert "**error**, fails the audit: Averaging n dice" in summary


def test_the_job_fails_on_a_false_edit_and_quotes_the_text_as_text(repository):
    repository.edit("is 1.5", "is 1.6")
    repository.edit("a perfect match rarer:", "a perfect match ```` <img src=x> @all commoner:")
    repository.edit("## 4. Summary\n", "## 4. Summary\n\nNo die shows 7.\n")
    statuses, summary = run_the_job(repository)
    parts = dict(re.findall(r"(?s)### (.*?)\n(.*?)(?=### |$)", summary))
    assert statuses == [1, 1]
    assert "**refuted**, fails the audit" in parts["Changed sentences and their claims"]
    assert "printed 1.6; measured 1.5" in parts["Changed sentences and their claims"]
    assert "no claim or excuse covers 7" in parts["New figures"]
    assert re.search(
        r"`````diff\n- Rolling .* rarer:\n\+ Rolling .* commoner:\n`````",
        parts["Changed prose that no claim covers"],
    )


@pytest.mark.parametrize("base", ["no-such-branch", "--output=x"])
def test_an_unknown_base_is_named(repository, base):
    status, output = repository.command("review", "dice.md", f"--base={base}")
    assert (status, f"has no commit {base}" in output) == (2, True)


def test_review_outside_a_repository_says_so(project):
    status, output = project.command("review", "dice.md", "--base=HEAD")
    assert (status, "repository there" in output) == (2, True)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (NOTE.replace(AVERAGING, "") + "\n" + AVERAGING.replace(" dice", "\n**dice**"), []),
        (NOTE.replace("2,000", "2000"), []),
        (NOTE.replace("is 1.5", "is 1.50"), [([11], [11])]),
        (NOTE.replace("is 1.5", "is below 1.5"), [([11], [11])]),
        (NOTE.replace(AVERAGING, "\n"), [([22], [])]),
        (NOTE.replace("steadier", "wilder") + "\nThat is all.\n", [([15], [15]), ([], [37])]),
    ],
    ids=["moved", "respelled", "precision", "bound", "removed", "prose"],
)
def test_only_what_reads_differently_is_paired(source, expected):
    changes = revised(compare(LEDGER, Text(NOTE)), compare(LEDGER, Text(source)))
    assert [([e.line for e in each.old], [e.line for e in each.new]) for each in changes] == expected
