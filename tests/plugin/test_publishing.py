"""What an audit may write, and what it must leave alone or leave out."""

import errno
import importlib
import re
import shlex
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


def test_the_repair_command_finds_a_text_whose_folder_it_does_not_name(project, tmp_path):
    project.forget_the_text()
    text = Path(shutil.move("dice.md", tmp_path))
    project.audit(*QUICK, f"--lecture={text}")
    command = project.by_name["averaging_divides_by_n"]["finding"]["repair_command"]
    project.edit("by $n$", r"by $\sqrt{n}$", file=text)
    done = project.run(*shlex.split(command)[1:])
    assert (tmp_path.name in command, done.returncode, b"on your word" in done.stdout) == (False, 0, True)


def test_a_folder_with_brackets_can_be_audited(project, tmp_path, monkeypatch):
    folder = shutil.copytree(project.folder, tmp_path / "讲 义 [1]")
    assert b"from inside that folder" in project.run(folder).stderr
    monkeypatch.chdir(folder)
    assert project.run("-n", "2").returncode == 0
    claim = results.load(Path("build/report")).claims[1]
    assert project.run(*shlex.split(claim.command)[1:]).returncode == 0


def test_the_text_that_was_given_comes_first(project):
    ledger = project.ledger.read_text(encoding="utf-8").replace('text = "dice.md"\n', "")
    Path("claims/other.ledger.toml").write_text(ledger, encoding="utf-8")
    claims = project.claims.read_text(encoding="utf-8")
    Path("claims/test_other.py").write_text(
        re.sub(r'(Claims\("|")dice(?=[:/]|"\))', r"\1other", claims), encoding="utf-8"
    )
    output, _ = project.audit(*QUICK)
    assert ("refuted: dice" in output, "refuted: other" in output) == (True, False)
    assert "In the other documents: 4 holds, 1 not-run, 1 refuted\n" in output


def test_a_mistyped_parameter_is_an_error_of_its_file(project):
    project.edit('parametrize("dice"', 'parametrize("dize"', file=project.claims)
    output, status = project.audit()
    assert (status, "uses no argument 'dize'" in output, "INTERNALERROR" in output) == (2, True, False)
