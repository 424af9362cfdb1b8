"""A copy of the example note and its claims, to edit and audit as a user would."""

import gc
import importlib
import json
import linecache
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import hypothesis
import pytest

from lecture_audit import cli

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("lecture-audit"))
TEXTS = os.environ.get("LECTURE_AUDIT_TEXT") and Path(os.environ["LECTURE_AUDIT_TEXT"]).resolve()

hypothesis.settings.register_profile("tests", max_examples=60, derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("tests")


def _heed_ctrl_c():
    """A job in the background inherits an ignored SIGINT, which one in a terminal does not."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _is_of_a_suite(name, module):
    """Say whether a module belongs to some suite, and so must not pass from one audit to the next."""
    if name.partition(".")[0] in ("claims", "fixtures", "lib"):
        return True
    file = str(vars(module).get("__file__")) if module else ""
    return file.startswith((tempfile.gettempdir(), os.getcwd())) and not file.startswith(
        (str(ROOT), sys.prefix)
    )


def _forget_what_was_read():
    for name, module in list(sys.modules.items()):
        for each in list(vars(module).values()) if name.startswith("lecture_audit.") else []:
            if hasattr(each, "cache_clear"):
                each.cache_clear()
    linecache.clearcache()
    sys.path_importer_cache.clear()
    importlib.invalidate_caches()


@contextmanager
def as_in_a_fresh_process(words):
    """Hide the suites that this process has imported, and afterwards undo all that a command has changed.

    Libraries stay loaded, unlike under pytester, since numpy and torch cannot be imported twice.
    """

    def take_out_suites():
        return {
            name: sys.modules.pop(name) for name, each in [*sys.modules.items()] if _is_of_a_suite(name, each)
        }

    hidden = take_out_suites()
    _forget_what_was_read()
    path = [each for each in sys.path if each and Path(each) != ROOT]
    threshold, on_sigterm = gc.get_threshold(), signal.getsignal(signal.SIGTERM)
    try:
        with (
            patch.dict(os.environ, PYTEST_ADDOPTS="-W ignore::pytest.PytestAssertRewriteWarning"),
            patch.multiple(sys, path=path, argv=[COMMAND, *words], dont_write_bytecode=True),
            warnings.catch_warnings(),
        ):
            yield
    finally:
        take_out_suites()
        sys.modules.update(hidden)
        gc.unfreeze()
        gc.set_threshold(*threshold)
        signal.signal(signal.SIGTERM, on_sigterm)
        hypothesis.settings.load_profile("tests")
        _forget_what_was_read()


@contextmanager
def _redirected(descriptor, name, file):
    """Send one of the standard streams to a file, for Python and for the processes that it starts."""
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with open(descriptor, "w", 1, "utf-8", closefd=False) as stream, patch.object(sys, name, stream):
            yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


def run_command(*words, fresh=False, merged=False):
    """Run `lecture-audit` in this process, unless it is to be `fresh` or needs workers.

    Gives a `CompletedProcess`. With `merged`, what goes to stderr is in its `stdout`.
    """
    if fresh or "-n" in words:
        errors = subprocess.STDOUT if merged else subprocess.PIPE
        return subprocess.run([COMMAND, *words], stdout=subprocess.PIPE, stderr=errors, timeout=300)
    with ExitStack() as files:
        out, err = (files.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        with (
            as_in_a_fresh_process(words),
            _redirected(1, "stdout", out),
            _redirected(2, "stderr", out if merged else err),
        ):
            try:
                status = int(cli.main(list(words)))
            except SystemExit as ending:
                status = ending.code
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(words, status, out.read(), err.read())


class Project:
    def __init__(self, folder, capsys):
        shutil.copytree(ROOT / "examples", folder, ignore=shutil.ignore_patterns("__pycache__"))
        self.folder, self.capsys = folder, capsys
        self.text, self.ledger = folder / "dice.md", folder / "claims/dice.ledger.toml"
        self.claims = folder / "claims/test_dice.py"

    def edit(self, old, new, count=1, file=None):
        file = file or self.text
        content = file.read_text(encoding="utf-8")
        assert old in content
        file.write_text(content.replace(old, new, count), encoding="utf-8")

    def forget_the_text(self):
        """Make the ledger one that does not name its text."""
        self.edit('text = "dice.md"\n', "", file=self.ledger)

    def commit(self):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-q", "-m", "An edition"]):
            subprocess.run(["git", *words], check=True, cwd=self.folder)

    def add_claims(self, source):
        self.claims.write_text(self.claims.read_text(encoding="utf-8") + source, encoding="utf-8")

    def command(self, *words):
        """A command that runs no claim. Gives the exit status and what it printed."""
        status = cli.main([str(word) for word in words])
        return status, "".join(self.capsys.readouterr())

    def differences(self):
        status, output = self.command("check", self.text, "--json")
        found = json.loads(output)["differences"]
        assert status == bool(found)
        return [(each["state"], each["id"]) for each in found]

    def run(self, *words, fresh=False):
        return run_command(*map(str, words), fresh=fresh)

    def start(self, *options):
        """Start an audit in a process of its own, which a test can watch, signal or kill."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(
            [COMMAND, "claims", "--device=cpu", *options],
            start_new_session=True,
            preexec_fn=_heed_ctrl_c,
            **pipes,
        )

    def audit(self, *options, fresh=False):
        """Gives all that the audit printed, and its exit status."""
        done = run_command("claims", "--device=cpu", *options, fresh=fresh, merged=True)
        return done.stdout.decode(), done.returncode

    @property
    def results(self):
        return json.loads((self.folder / "build/report/results.json").read_text(encoding="utf-8"))

    @property
    def page(self):
        return self.folder / "build/report/index.html"

    @property
    def by_name(self):
        return {claim["id"].partition("::test_")[2]: claim for claim in self.results["claims"]}

    @property
    def verdicts(self):
        return {name: claim["verdict"] for name, claim in self.by_name.items()}


def work_in(folder, cache, monkeypatch):
    """Make commands run in a folder, with a run cache of their own and none of this pytest's environment."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("LECTURE_AUDIT_CACHE", str(cache))
    for name in [name for name in os.environ if name.startswith("PYTEST_") or name == "LECTURE_AUDIT_TEXT"]:
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    made = Project(tmp_path / "我的 notes", capsys)
    work_in(made.folder, tmp_path / "cache", monkeypatch)
    return made
