"""From the example note to its corrected second edition, by the commands that docs/editing.md gives."""

import re
import shlex

import pytest

from lecture_audit.cli.review import revisions
from lecture_audit.ledger.comparing import compare
from lecture_audit.model.suite import find_suite
from lecture_audit.text.sentences import Text
from tests.conftest import ROOT
from tests.ledger.samples import AVERAGING, LEDGER, NOTE


@pytest.fixture
def repository(project):
    project.commit()
    return project


def printed(project, *words):
    done = project.run(*words)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def run_the_job(project):
    """The exit status of each of the documented job's own steps, and the summary that they leave."""
    steps = re.findall(
        r"- run: lecture-audit (.*?)(?: >> .*)?\n", (ROOT / "docs/editing.md").read_text("utf-8")
    )
    ends = [project.run(*shlex.split(each.replace("$BASE", "HEAD"))) for each in steps]
    return [each.returncode for each in ends], ends[0].stdout.decode()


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
    assert project.command("accept", "dice.md", "table.course")[0] == 0
    assert not project.page.exists()

    statuses, summary = run_the_job(project)
    assert statuses == [0, 0]
    assert "<ins>, which is 1.4 for a pair</ins>" in summary
    assert "  - **repaired, on the author's word**: Averaging n dice" in summary
    assert "  - Retired claims: 1." in summary
    assert summary.count("- **Line") == 2  # the sentence, and the table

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
    assert statuses == [1, 1]
    assert re.search(r"Line 11,.*reworded.*\n  - \*\*error\*\*, which fails", summary)


def test_the_job_fails_on_a_false_edit_and_quotes_the_text_as_text(repository):
    repository.edit("is 1.5", "is 1.6")
    repository.edit("a perfect match rarer:", "a perfect match ```` <img src=x> @all commoner:")
    repository.edit("## 4. Summary\n", "## 4. Summary\n\nNo die shows 7.\n")
    statuses, summary = run_the_job(repository)
    assert statuses == [1, 1]
    assert re.search(r"<del>1.5</del><ins>1.6</ins>.*\n  - \*\*refuted\*\*, which fails: One roll", summary)
    assert "printed 1.6; measured 1.5; tolerance ±0.05" in summary
    assert "no claim or excuse covers 7" in summary.partition("### Still to settle")[2]
    assert r"\`\`\`\` \<img src=x\> \@all commoner:" + "\n  - No claim covers it." in summary


def test_a_review_fails_on_a_touched_claim_that_it_did_not_run(repository):
    repository.edit("off by 0.08", "off by 8")
    repository.command("accept")
    done = repository.run("review", "--base=HEAD", "--no-training")
    assert (done.returncode, b"**not-run**, which fails" in done.stdout) == (1, True)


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
        (NOTE.replace(AVERAGING, "").replace("Rolling more", f"{AVERAGING}\nRolling\n**more**"), []),
        (NOTE.replace("2,000", "2000"), []),
        (NOTE.replace("is 1.5", "is 3/2"), [(11, {"distance"})]),
        (NOTE.replace("is 1.5", "is 1.50"), [(11, {"distance"})]),
        (NOTE.replace("is 1.5", "is below 1.5"), [(11, {"distance"})]),
        (NOTE.replace(AVERAGING, "\n"), [(22, {"averaging"})]),
        (NOTE.replace("steadier", "wilder") + "\nThat is all.\n", [(15, set()), (37, set())]),
        (NOTE.replace("1.208", "1.2").replace("0.854", "0.9"), [(19, {"pair.sd", "four.sd"})]),
        (NOTE.replace("see §1", "see §2"), [(35, {"variance"})]),
    ],
    ids=["moved", "respelled", "fraction", "precision", "bound", "removed", "prose", "table", "reference"],
)
def test_only_what_reads_differently_is_listed(source, expected):
    assert [
        (each.line, each.ids) for each in revisions(Text(NOTE), compare(LEDGER, Text(source)), find_suite())
    ] == expected


def test_the_review_of_a_renamed_text_lists_only_its_edits(repository):
    repository.text.with_name("notes").mkdir()
    repository.text = repository.text.rename("notes/第一讲.md")
    repository.edit("is 1.5", "is 1.50")
    assert repository.command("accept", repository.text)[0] == 0
    repository.commit()
    summary = printed(repository, "review", "--base=HEAD~")
    assert (summary.count("- **Line"), "<del>1.5</del><ins>1.50</ins>" in summary) == (1, True)
