"""One browser and two audits, which all the tests of the page share."""

import os
import shutil
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pytest
from msgspec.structs import replace

from lecture_audit.model import results
from lecture_audit.model.schema import Count, CountedRun, Page, Results, Setting
from lecture_audit.model.verdicts import OUR_EXPERIMENT
from report.page import render
from tests.conftest import ROOT, TEXTS, Project, run_command, work_in

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
WIDE, NARROW = (1280, 720), (390, 700)
PLANTED = r"""
<script>document.title = "run"</script> <img src=x onerror="document.title = 'run'"> ![far](http://localhost/far.png)
[link](javascript:alert) $\text{<b id="planted">bold</b>}$ $\href{javascript:alert}{x}$ $\nosuchcommand{<i>}$
$\htmlData{figure=0}{y}$ $\includegraphics{http://localhost/far.png}$

$a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u + v + w + x + y + z$

$$\begin{align} a &= \left(b + c + d + e + f + g + h + i + j + k +
l + m + n + o + p + q + r + s + t + u + v + w + x\right) \\ &= \hat b \end{align}$$
"""
MORE_CLAIMS = '''

@claim.exact(printed="mean", die=Die)
@pytest.mark.parametrize("name", ["种子", "<i>+", "<i>*"])
def test_named(printed, die, name):
    """The mean is <b id="planted">the same</b> under any name."""
    judge.exact(printed, die.outcomes(1).mean(), 'the "mean" <u>')


@claim.exhibit("mean")
def test_many_columns():
    """A table of σ that is wider than any page."""
    table([f"Column number {each}" for each in range(12)], [[1234.5678] * 12])
'''


@dataclass
class Built:
    results: Results
    page: Page
    path: Path

    @classmethod
    def of(cls, folder):
        return cls(results.load(folder), results.load_page(folder), folder / "index.html")

    def changed(self, path, stored=None, **page):
        """The page that other results, or other texts, would give."""
        other = Built(stored or self.results, replace(self.page, **page), path)
        path.write_text(render(other.results, other.page), encoding="utf-8")
        return other

    def claim(self, name):
        return next(each for each in self.results.claims if each.id.endswith(f"::test_{name}"))


def _audit(folder, cache, *options):
    with pytest.MonkeyPatch.context() as patch:
        work_in(folder, cache, patch)
        return run_command("--device=cpu", *options)


@pytest.fixture(scope="session")
def dice(tmp_path_factory):
    """The example, with a falsified cell, planted markup, and enough prose to scroll through."""
    project = Project(tmp_path_factory.mktemp("dice") / "我的 notes", None)
    project.edit("## 4. Summary\n", f"## 4. Summary\n{PLANTED}")
    project.edit("## 3. ", "More prose.\n\n" * 40 + "## 3. ")
    project.edit("is 1.5.", "is $1.5$.")
    project.edit("0.854", "0.999")
    project.add_claims(MORE_CLAIMS)
    ended = _audit(project.folder, project.folder.parent / "cache", "claims", "--lecture=dice.md")
    assert ended.returncode == 1, ended.stdout
    return Built.of(project.page.parent)


@pytest.fixture(scope="session")
def bare_dice(dice):
    return dice.changed(dice.path.with_name("bare.html"), texts={})


@pytest.fixture(scope="session")
def lucky(dice):
    """The example as if its trained claim depended on the seed, with all that can be said of such a claim."""
    other = deepcopy(dice)
    claim, run = other.claim("guess_settles"), other.results.runs["dice/learning"]
    claim.verdict = claim.checks[0].verdict = "seed-dependent"
    claim.checks[0].runs += [CountedRun(0.9, False, fault="frozen"), *[CountedRun(0.5, False)] * 23]
    claim.own, claim.recorded = Count(7, 8, (0.6, 0.98)), Count(0, 24, (0, 0.1))
    claim.share, claim.interval, claim.extra_seeds = 7 / 32, (0.12, 0.36), 3
    claim.disclosure = "The window was widened."
    run.recorded, run.frozen, run.command = 24, [2_000_000], "lecture-audit run dice/learning"
    run.settings.append(Setting("batch", 7, "given", "", None, None))
    other.results.given = {"dice.batch": 7}

    cause = replace(other.claim("one_roll"), id="claims/test_dice.py::test_cause", explains=[claim.id])
    cause.statement, cause.confirms_nothing = "The last roll decides.", OUR_EXPERIMENT
    other.results.claims.append(cause)
    other.page.pictures.append(replace(other.page.pictures[0], claim=cause.id, caption="Last rolls."))
    conditional = other.claim("table[2]")
    conditional.verdict, conditional.condition = "qualified", "the dice are fair"
    for each in (claim, conditional, other.claim("one_roll")):
        each.headline = "The guess settles"
    return other.changed(dice.path.with_name("lucky.html"))


@pytest.fixture(scope="session")
def lecture(tmp_path_factory):
    """The report in the folder $AUDIT_REPORT, or else one for which only a few claims are run."""
    if folder := os.environ.get("AUDIT_REPORT"):
        return Built.of(Path(folder).resolve())
    folder = tmp_path_factory.mktemp("lecture")
    chosen = [
        "-m",
        "not slow",
        "-k",
        "test_pointers or can_be_negative or is_a_divergence or test_conjugates",
    ]
    ended = _audit(
        ROOT, folder / "cache", *chosen, f"--report-dir={folder}", *[f"--lecture={TEXTS}"] * bool(TEXTS)
    )
    assert ended.returncode == 0, ended.stdout
    return Built.of(folder)


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a report. Afterwards, no error was logged and nothing was requested."""
    context, problems = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []

    def open_report(built, ending="", size=WIDE):
        page, address = context.new_page(), built.path.as_uri()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request",
            lambda request: request.url.startswith((address, "data:")) or problems.append(request.url),
        )
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(address + ending)
        page.locator("body.ready").wait_for()
        return page

    yield open_report
    context.close()
    assert problems == []
