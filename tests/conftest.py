"""A copy of the example note and its claims, to edit and audit as a user would."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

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

    def run(self, *words):
        return subprocess.run([COMMAND, *words], capture_output=True)

    def start(self, *options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(
            [COMMAND, "claims", "--device=cpu", *options],
            start_new_session=True,
            preexec_fn=_heed_ctrl_c,
            **pipes,
        )

    def audit(self, *options):
        process = self.start(*options)
        return process.communicate(timeout=300)[0], process.returncode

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


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    made = Project(tmp_path / "我的 notes", capsys)
    monkeypatch.chdir(made.folder)
    monkeypatch.setenv("LECTURE_AUDIT_CACHE", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith("PYTEST_") or name == "LECTURE_AUDIT_TEXT"]:
        monkeypatch.delenv(name)
    return made
