"""`lecture-audit check`, against importing torch and against a longer text."""

import subprocess
import sys

import pytest

from lecture_audit.ledger import documents
from lecture_audit.model.suite import Suite
from lecture_audit.text.files import read_text
from tests.conftest import COMMAND, ROOT, TEXTS


def test_import_torch(benchmark):
    benchmark.extra_info["title"] = "import torch"
    benchmark.pedantic(subprocess.run, ([sys.executable, "-c", "import torch"],), {"check": True}, rounds=5)


@pytest.mark.parametrize("copies", [1, 10])
def test_check(benchmark, tmp_path, copies):
    """Of the longest audited text that LECTURE_AUDIT_TEXT names, or else of the example note."""
    claims = ROOT / ("claims" if TEXTS else "examples/claims")
    texts = documents.read(Suite(claims), [TEXTS or ROOT / "examples/dice.md"]).given
    source, copy = (
        max((each.path for each in texts), key=lambda path: path.stat().st_size),
        tmp_path / "text.txt",
    )
    copy.write_text("\n\n".join([read_text(source).source] * copies), encoding="utf-8")
    benchmark.extra_info["title"] = f"check, {copies} × {source.name}"
    command = [COMMAND, "check", copy, "--claims", claims]
    assert benchmark.pedantic(subprocess.run, (command,), {"capture_output": True}, rounds=5).returncode == (
        copies > 1
    )
