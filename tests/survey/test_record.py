"""A survey of the example, and audits that lean on its record."""

import json
import shutil

import pytest

from lecture_audit.model import survey_record as record
from lecture_audit.model.errors import Unusable
from lecture_audit.train import code
from lecture_audit.train.processes import Processes
from lecture_audit.train.recorded import packed, unpacked
from lecture_audit.train.trainer import carry_out
from tests.conftest import ROOT, Project, work_in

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
        assert "The record is complete" in output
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
    assert (len(claim["checks"][0]["runs"]), claim["own"]["runs"], claim["recorded"]["runs"]) == (32, 8, 24)
    assert claim["share"] == (claim["own"]["showing"] + claim["recorded"]["showing"]) / 32
    assert claim["interval"][0] < claim["share"] < claim["interval"][1]
    assert (conclusion["verdict"], conclusion["failed"]) == ("not-reproduced", True)
    used = surveyed.results["runs"]["dice/learning"]["settings"][-1]
    assert (used["value"], "the survey chose it" in used["why"]) == (0.01, True)


def test_the_record_can_be_ignored(surveyed):
    status, claim, _ = judged(surveyed, "--ignore-record")
    assert (status, claim["recorded"], claim["record_lapsed"]) == (0, None, False)
    assert len(claim["checks"][0]["runs"]) == len(claim["seeds"])


def test_a_table_rests_on_the_same_runs_as_the_claim(surveyed):
    surveyed.add_claims('''

@claim.exhibit("error", run=LEARNING)
def test_errors(run):
    """The errors."""
    table(["Error"], [[spread(np.median(run["error"][:, -500:], 1))]])
''')
    surveyed.audit("-k", "settles or errors")
    ((cell,),) = surveyed.results["tables"][0]["rows"]
    assert cell["values"] == [run["value"] for run in surveyed.by_name["guess_settles"]["checks"][0]["runs"]]
    assert len(cell["values"]) == 32


def test_a_fault_in_the_training_is_judged_on_live_runs_alone(surveyed):
    surveyed.edit("s.rate * (roll", "30 * s.rate * (roll", file=surveyed.claims)
    status, claim, output = judged(surveyed)
    assert (status, claim["verdict"], claim["record_lapsed"]) == (1, "not-reproduced", True)
    assert "was not used for: dice. --refresh-record" in output


def doctor(project, factor):
    """Multiply the recorded errors, and make the checksum anew."""
    claims = project.folder / "claims"
    errors = unpacked(record.runs_file(claims, "dice"), "dice/learning")["error"]
    record.save(
        record.records_in(claims)["dice"], packed({"dice/learning": {"error": factor * errors}}), claims
    )


@pytest.mark.parametrize(
    ("factor", "printed"),
    [(10, "0.80."), (2.2, "0.19."), (10, "0.08."), (1.8, "a median of 0.145.")],
    ids=["to hold", "just to hold", "not to hold", "a median"],
)
def test_a_record_that_is_doctored_to_turn_a_verdict_fails(surveyed, factor, printed):
    surveyed.edit("0.08.", printed)
    assert surveyed.run("accept", "dice.md", "error", "rolls").returncode == 0
    doctor(surveyed, factor)
    status, claim, output = judged(surveyed)
    assert (status, claim["verdict"], "rule out the survey's record" in output) == (1, "error", True)


def test_seeds_that_are_at_odds_with_the_record_buy_more(surveyed):
    surveyed.add_claims('''

@claim.trained("rolls", run=LEARNING)
def test_unlucky(run):
    """All but three of the first seeds show it."""
    judge.conclusion(judge.compare(run.seeds, ">", 2, "seed"))
''')
    output, status = surveyed.audit("-k", "unlucky")
    claim = surveyed.by_name["unlucky"]
    assert (status, claim["verdict"], claim["extra_seeds"], claim["own"]["showing"]) == (0, "holds", 8, 13)
    assert "More seeds were trained for 1 claim" in output


def test_an_edited_figure_is_judged_on_the_recorded_runs_too(surveyed):
    surveyed.edit("0.08.", "0.80.")
    status, claim, _ = judged(surveyed, "--lecture=dice.md")
    assert (status, claim["verdict"], len(claim["checks"][0]["runs"])) == (1, "not-reproduced", 32)


@pytest.mark.parametrize(
    ("file", "old", "new", "lapses"),
    [
        ("claims", "guesses = np.zeros(", "guesses = np.ones(", True),
        ("text", "2,000", "2,100", True),
        ("claims", "[:, -500:], 1), MAG", "[:, -400:], 1), MAG", False),
        ("claims", "def learn(s, seeds, device):", "def learn(s, seeds, device):  # A remark.", False),
    ],
)
def test_the_record_lapses_with_the_training_code_or_the_settings(surveyed, file, old, new, lapses):
    surveyed.edit(old, new, file=getattr(surveyed, file))
    status, claim, _ = judged(surveyed, "--lecture=dice.md")
    assert (status, claim["recorded"] is None, claim["record_lapsed"]) == (0, lapses, lapses)


def test_the_record_outlasts_other_libraries_and_another_rootdir(surveyed, monkeypatch):
    version = code.metadata.version
    monkeypatch.setattr(code.metadata, "version", lambda name: "99" if name == "numpy" else version(name))
    monkeypatch.setattr(Processes, "train", lambda _, order: carry_out(order))  # so that it sees that version
    assert judged(surveyed, f"--rootdir={surveyed.folder.parent}")[1]["recorded"]["runs"] == 24
    assert record.records_in(surveyed.folder / "claims")["dice"].arms["dice/learning"].files == {}


def test_one_command_refreshes_the_runs_and_keeps_the_choices(surveyed):
    before = record.records_in(surveyed.folder / "claims")["dice"]
    surveyed.edit("guesses = np.zeros(", "guesses = np.ones(", file=surveyed.claims)
    assert surveyed.audit("--refresh-record")[1] == 0
    after = record.records_in(surveyed.folder / "claims")["dice"]
    assert (after.settings, after.design_agreement) == (before.settings, before.design_agreement)
    assert judged(surveyed)[1]["recorded"]["runs"] == 24


def test_a_record_of_format_1_keeps_its_choices_until_it_is_refreshed(project):
    shutil.copytree(ROOT / "tests/release-0.2.0/survey", project.folder / "claims/survey")
    before = record.records_in(project.folder / "claims")["dice"]
    status, claim, _ = judged(project)
    assert (status, claim["record_lapsed"]) == (0, True)
    assert project.audit("--refresh-record")[1] == 0
    assert record.records_in(project.folder / "claims")["dice"].settings == before.settings
    assert judged(project)[1]["recorded"]["runs"] == 24


def test_runs_that_were_altered_or_lost_are_refused(surveyed):
    runs = surveyed.folder / "claims/survey/dice.npz"
    runs.write_bytes(runs.read_bytes() + b" ")
    with pytest.raises(Unusable, match="has been altered"):
        record.records_in(surveyed.folder / "claims")
    runs.unlink()
    with pytest.raises(Unusable, match=r"dice\.npz"):
        record.records_in(surveyed.folder / "claims")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"chosen": 1', '"chosen": 2'), "has been altered"),
        (lambda text: text.replace('"format": 2', '"format": 99'), "newer than this release"),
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
        (["--survey", "-k", "far_off"], "is not selected"),
        (["--survey", "--survey-runs=3"], "as in 36,24"),
        (["--study=dice"], "belong to --survey"),
    ],
)
def test_a_survey_that_cannot_be_made_says_why(surveyed, options, message):
    output, status = surveyed.audit(*options)
    assert (status, message in output) == (4, True)
