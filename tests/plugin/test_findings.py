"""Weights, proofs, calibrations, illustrations, pointers and the count of sentences, on the example note."""

from lecture_audit.model import results, tally
from lecture_audit.model.verdicts import CALIBRATED, OUR_EXPERIMENT

CLAIMS = '''

from lecture_audit import Pointers, inferred, seed_dependent

SAME = finding("refuted", correction="test_right", weight="slip", proof=("One is <not> two.",))


@SAME
@claim.exact("averaging")
@pytest.mark.parametrize("wrong", [2, 3])
def test_wrong(wrong):
    """One is more."""
    judge.equal(1, wrong, "one")


@claim.exact("averaging")
def test_right():
    """One is one."""
    judge.equal(1, 1, "one")


@dataclass(frozen=True, kw_only=True)
class Guessed:
    faces: int = inferred(6, "it gives the printed mean", from_figure="dice:mean")


@claim.exact(mean="mean", die=Guessed)
def test_calibrated(mean, die):
    """The mean is the one from which the faces were inferred."""
    judge.exact(mean, (die.faces + 1) / 2, "mean")


@claim.exact(variance="variance", die=Guessed)
def test_predicted(variance, die):
    """The variance follows."""
    judge.exact(variance, (die.faces**2 - 1) / 12, "variance")


@seed_dependent
@claim.illustrated("averaging", run=LEARNING)
def test_ours(run):
    """Only the first seed shows it."""
    judge.conclusion(judge.compare(run.seeds, "<", 1, "seed"))
'''
POINTER = '''

from lecture_audit import Pointers


@finding("refuted", correction="test_averaging_divides_by_the_root", weight="slip")
@claim.exact("pointer", pointers=Pointers(to=("mean",)))
def test_pointer(pointers):
    """The section that is pointed to gives the mean."""
    judge.leads_there(pointers)
'''


def test_what_is_counted_apart_and_what_is_counted_once(project):
    project.add_claims(CLAIMS)
    output, status = project.audit()
    assert status == 0, output
    stored = {each.id.partition("::test_")[2]: each for each in results.load(project.page.parent).claims}
    assert [
        (tally.group_of(stored[name]), stored[name].confirms_nothing)
        for name in ("calibrated", "predicted", "ours", "right")
    ] == [
        ("confirms-nothing", CALIBRATED),
        ("claim", ""),
        ("confirms-nothing", OUR_EXPERIMENT),
        ("correction", ""),
    ]
    assert project.verdicts["ours"] == "seed-dependent"
    found = tally.findings(stored.values())
    assert [(tally.weight(group), len(group)) for group in found] == [("error", 1), ("slip", 2)]
    assert "Findings by weight: 1 error, 1 slip" in output
    page = project.page.read_text(encoding="utf-8")
    assert page.count('<li class="finding') == 2
    assert "One is &lt;not&gt; two." in page


def test_an_illustration_cannot_be_a_finding(project):
    project.add_claims(CLAIMS.replace("@claim.illustrated", "@SAME\n@claim.illustrated"))
    output, status = project.audit()
    assert status != 0
    assert "cannot be a finding" in output


def test_a_pointer_is_wrong_then_mended_then_dangling(project):
    with project.text.open("a", encoding="utf-8") as text:
        text.write("\nThe mean is given in §2.\n")
    line = len(project.text.read_text(encoding="utf-8").splitlines())
    project.command("accept", project.text)
    assert project.command("bind", project.text, f"{line}:1", "--statement", "pointer")[0] == 0
    project.add_claims(POINTER)

    def audited():
        output, status = project.audit("--lecture=dice.md", "-k", "pointer")
        assert status == 0, output
        return project.verdicts.get("pointer")

    assert audited() == "refuted"
    counted = project.results["sentences"]["dice"]
    project.edit("§2", "§1")
    assert audited() == "holds"
    assert project.results["sentences"]["dice"] == counted
    project.edit("§1.", "§7.")
    assert audited() != "holds"
    status, output = project.command("check", project.text)
    assert (status, "points to section 7" in output) == (0, True)
