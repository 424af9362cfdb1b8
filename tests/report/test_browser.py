"""The page in headless Chromium."""

import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH")
PLANTED = r"""
<script>document.title = "run"</script> <img src=x onerror="document.title = 'run'"> ![far](http://localhost/far.png)
[link](javascript:alert) $\text{<b id="planted">bold</b>}$ $\href{javascript:alert}{x}$ $\nosuchcommand{<i>}$
"""


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, project):
    """Opens the report. Afterwards, no error was logged and nothing was requested."""
    context, problems = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    page = context.new_page()
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on(
        "request",
        lambda request: request.url.startswith(project.page.as_uri()) or problems.append(request.url),
    )

    def open_report(fragment=""):
        page.goto(project.page.as_uri() + fragment)
        return page

    yield open_report
    context.close()
    assert problems == []


def test_the_annotated_text(project, visit):
    project.edit("## 4. Summary\n", f"## 4. Summary\n{PLANTED}")
    project.edit("0.854", "0.999")
    project.audit("--lecture=dice.md")
    page = visit()
    assert "This audit fails" in page.inner_text("header")

    page.focus("article td a.refuted")
    page.keyboard.press("Enter")
    evidence = page.inner_text("dialog[open]")
    assert all(
        part in evidence for part in ("0.999", "0.853913", "rounds to the printed digits", "test_table[4]")
    )
    page.keyboard.press("Escape")
    page.click("article a.mark:has-text('0.08')")
    assert page.locator("dialog[open] .strip circle").count() == 8
    page.keyboard.press("Escape")

    text = page.locator("article")
    assert text.locator("math").count() >= 3
    assert all(part in text.inner_text() for part in ("[image x]", "[image far.png]", r"\nosuchcommand{<i>}"))
    assert '<b id="planted">' in text.text_content().replace("\u00a0", " ")
    assert text.locator("script, #planted, [onerror], [href^=javascript], img:not([src^=data])").count() == 0
    assert page.title() != "run"

    page.click("article button:has-text('Copy as Markdown')")
    assert page.evaluate("navigator.clipboard.readText()").startswith(
        "| Rolls | Error |\n| --- | --- |\n| 0 | 3.5"
    )


def test_filters_and_links_without_a_text(project, visit):
    project.audit()
    project.page.unlink()
    assert project.run("report").returncode == 0
    page, shown = visit(), "main .claim:visible"
    assert (page.locator("article").count(), page.locator(shown).count()) == (0, 6)
    page.click("button[data-filter=refuted]")
    assert page.locator(shown).count() == 1
    page.select_option("[name=verdict]", "")
    page.select_option("[name=kind]", "exact")
    assert page.locator(shown).count() == 3
    page.fill("[name=search]", "variance")
    assert page.locator(shown).count() == 1

    visit("#dice-guess_settles")
    assert "median error over the last rolls" in page.inner_text("#dice-guess_settles[open]")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
