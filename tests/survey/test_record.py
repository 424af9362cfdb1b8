"""A survey of the example, and audits that lean on its record."""

import json
import shutil

import pytest

from lecture_audit.model import survey_record as record
from lecture_audit.model.errors import Unusable
from tests.conftest import Project, work_in

CLAIM = "claims/test_dice.py::test_guess_settles"
CONCLUSION = '''

@claim.trained("rolls", run=LEARNING)
def test_ends_far_off(run):
    """The guess ends far off."""
    judge.conclusion(judge.compare(run["error"][:, -500:].mean(1), ">", 0.3, "mean error"))
'''


@pytest.fixture(scope="module")
def first_surveyed(tmp_path_factory):
    """Its declared rate is too large to give the printed error. Another choice gives it."""
    project = Project(tmp_path_factory.mktemp("survey") / "notes", None)
    declared = 'assumed(0.5, "large", choices={0.01: "small", 0.2: "middling"})'
    project.edit('in_words(0.01, "a hundredth", sentence="dice:rate")', declared, file=project.claims)
    project.edit(
        "import numpy as np\n", "import numpy as np\nfrom lecture_audit import assumed\n", file=project.claims
    )
    project.add_claims(CONCLUSION)
    with pytest.MonkeyPatch.context() as patch:
        work_in(project.folder, project.folder / "cache", patch)
        output, status = project.audit("--survey", "-n", "2")
        assert (status, project.page.exists()) == (0, False), output
        assert "The survey is complete" in output
        written = (project.folder / "claims/survey/dice.json").read_bytes()
        output, status = project.audit("--survey", "--study", "dice")
        assert (status, "Training" in output) == (0, False), "it resumes from the cache"
        assert (project.folder / "claims/survey/dice.json").read_bytes() == written
    return project.folder


@pytest.fixture
def surveyed(first_surveyed, project):
    shutil.copytree(first_surveyed / "claims", project.folder / "claims", dirs_exist_ok=True)
    return project


def judged(project, *options):
    output, status = project.audit("-k", "settles", *options)
    return status, project.by_name["guess_settles"], output


def test_figures_choose_the_settings_and_conclusions_do_not(surveyed):
    surveyed.audit("-k", "settles or far_off")
    claim, conclusion = surveyed.by_name["guess_settles"], surveyed.by_name["ends_far_off"]
    assert (claim["verdict"], claim["settled"], claim["seeds"]) == ("holds", True, list(range(8)))
    assert len(claim["checks"][0]["runs"]) == 8 + claim["survey"]["pooled"] == 32
    assert claim["interval"][0] < claim["share"] < claim["interval"][1]
    (rate,) = claim["survey"]["settings"]
    assert (rate["chosen"], rate["matters"], rate["choices"][0]) == (
        0.01,
        True,
        {"value": 0.5, "showing": 0, "runs": 12},
    )
    assert (conclusion["verdict"], conclusion["failed"]) == ("not-reproduced", True)
    assert conclusion["survey"]["showing"] == 24
    used = surveyed.results["runs"]["dice/learning"]["settings"][-1]
    assert (used["value"], "the survey chose it" in used["why"]) == (0.01, True)


@pytest.mark.parametrize("option", ["--ignore-record", "--seeds=4"])
def test_the_record_is_never_the_only_evidence(surveyed, option):
    status, claim, _ = judged(surveyed, option)
    assert (status, claim["survey"], len(claim["checks"][0]["runs"])) == (0, None, len(claim["seeds"]))


def test_a_fault_in_the_training_fails_though_the_record_would_outvote_it(surveyed):
    surveyed.edit("s.rate * (roll", "30 * s.rate * (roll", file=surveyed.claims)
    status, claim, output = judged(surveyed)
    assert (status, claim["verdict"], "differ from the survey's record" in output) == (1, "error", True)


def test_a_doctored_record_fails(surveyed):
    """Both the text and the record say ten times the true error, and the checksum has been made anew."""
    surveyed.edit("0.08.", "0.80.")
    doctored = record.records_in(surveyed.folder / "claims")["dice"]
    for series in doctored.claims[CLAIM].confirming.values():
        series.values = [10 * each for each in series.values]
    record.save(doctored, surveyed.folder / "claims")
    status, claim, _ = judged(surveyed, "--lecture=dice.md")
    assert (status, claim["verdict"]) == (1, "error")


def test_an_edited_figure_is_judged_on_the_recorded_values_too(surveyed):
    surveyed.edit("0.08.", "0.80.")
    status, claim, _ = judged(surveyed, "--lecture=dice.md")
    assert (status, claim["verdict"], len(claim["checks"][0]["runs"])) == (1, "not-reproduced", 32)


@pytest.mark.parametrize(
    ("file", "old", "new", "lapses"),
    [
        ("claims", "[:, -500:], 1), MAG", "[:, -400:], 1), MAG", True),
        ("text", "2,000", "2,100", True),
        ("claims", "is typically off by", "is mostly off by", False),
    ],
)
def test_the_record_lapses_with_the_test_or_its_settings(surveyed, file, old, new, lapses):
    surveyed.edit(old, new, file=getattr(surveyed, file))
    status, claim, _ = judged(surveyed, "--lecture=dice.md")
    assert (status, claim["survey"] is None) == (0, lapses)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"chosen": 1', '"chosen": 2'), "has been altered"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer than this release"),
        (lambda text: text[:200], "no record of a survey"),
        (lambda text: "[]", "no record of a survey"),
    ],
)
def test_a_record_that_was_edited_or_damaged_is_refused(surveyed, change, message):
    path = surveyed.folder / "claims/survey/dice.json"
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(Unusable, match=message):
        record.records_in(surveyed.folder / "claims")


def test_line_ends_and_layout_do_not_matter(surveyed):
    path, before = surveyed.folder / "claims/survey/dice.json", record.records_in(surveyed.folder / "claims")
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=4), encoding="utf-8-sig", newline="\r\n")
    assert record.records_in(surveyed.folder / "claims") == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--survey", "--study=cards"], "the studies are dice"),
        (["--survey", "-k", "settles"], "is not selected"),
        (["--survey", "--survey-runs=3"], "as in 36,24"),
        (["--study=dice"], "belong to --survey"),
    ],
)
def test_a_survey_that_cannot_be_made_says_why(surveyed, options, message):
    output, status = surveyed.audit(*options)
    assert (status, message in output) == (4, True)
