"""What an audit may write, and what it must leave alone or leave out."""

import errno
import importlib
import shutil
from pathlib import Path

import pytest

from lecture_audit.cli import auditing
from lecture_audit.model import results
from tests.conftest import as_in_a_fresh_process

QUICK = ("-m", "not slow")
OPENS_A_FILE = '''

@claim.exact(mean="mean")
def test_opens(mean):
    """It crashes, with a path in its message."""
    import os

    open(os.environ["LECTURE_AUDIT_CACHE"] + "-elsewhere/absent.csv")
'''


def test_a_run_that_judges_nothing_keeps_the_report(project):
    project.audit(*QUICK)
    before = [path.read_bytes() for path in sorted(project.page.parent.iterdir())]
    for words in (
        ["--lecture=dice.md", "--changed"],
        ["-k", "mistyped"],
        ["claims/test_mistyped.py"],
        ["-k", "accounted_for"],
        ["--fixtures"],
        ["--setup-plan"],
        ["--collect-only"],
    ):
        done = project.run(*words)
        assert b"Traceback" not in done.stdout + done.stderr
        assert (done.returncode == 0) == ("mistyped" not in words[-1]), words
    project.add_claims("(")
    assert project.audit("-n", "2")[1] == 2
    assert [path.read_bytes() for path in sorted(project.page.parent.iterdir())] == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("index.html", "<p>My site</p>"),
        ("page.json", '{"someone": "else"}'),
        ("results.json", '{"format": 99}'),
        ("results.json", '{"format": 1, "claims": 3}'),
        ("results.json", "{"),
    ],
)
def test_a_file_that_is_not_ours_is_never_replaced(project, name, content):
    Path("site").mkdir()
    Path("site", name).write_text(content)
    output, status = project.audit("--report-dir=site")
    assert (status, name in output, project.command("report", "--report-dir=site")[0]) == (4, True, 2)
    assert [path.read_text() for path in Path("site").iterdir()] == [content]


def test_an_audit_without_a_report_leaves_its_results_on_the_plugin(project):
    class Listener:
        def pytest_unconfigure(self, config):
            self.results = config.pluginmanager.get_plugin("audit-recording").results

    for selection, verdict in [("one_roll", "holds"), ("mistyped", "not-run")]:
        listener = Listener()
        with as_in_a_fresh_process([]):
            auditing.run(["--no-report", "-k", selection], [listener])
        assert listener.results.claims[0].verdict == verdict
    assert not Path("build").exists()


@pytest.mark.parametrize("writer", ["lecture_audit.model.results", "lecture_audit.report.page"])
def test_a_write_that_fails_leaves_no_green_page(project, monkeypatch, writer):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    project.audit("-k", "one_roll")
    assert 'class="badge holds"' in project.page.read_text(encoding="utf-8")
    monkeypatch.setattr(importlib.import_module(writer), "write_whole", full_disk)
    output, status = project.audit("-k", "one_roll")
    assert (status, "No space left" in output, "Traceback" in output) == (4, True, False)
    page = project.page.read_text(encoding="utf-8")
    assert ("holds" in page, "did not finish" in page) == (False, True)


def test_nothing_private_is_published(project, tmp_path):
    secret = tmp_path / "secret plans"
    secret.mkdir()
    project.edit("## 4. Summary\n", "## 4. Summary\n\n<!-- ask Whisper about this -->\n")
    project.edit("divides the", "multiplies the")
    project.add_claims(OPENS_A_FILE)
    text = shutil.move("dice.md", secret)
    project.audit(
        *QUICK, "--lecture", text, f"--report-dir={secret / 'out'}", f"--junitxml={secret}/junit.xml"
    )
    messages = " ".join(claim.message for claim in results.load(secret / "out").claims)
    assert all(part in messages for part in ("dice.md:22:1", "absent.csv"))
    for path in (secret / "out").iterdir():
        content = path.read_text(encoding="utf-8")
        assert [
            word for word in ("secret", "plans", tmp_path.name, "Whisper", "draft: 2") if word in content
        ] == []
