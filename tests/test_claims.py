"""What the built-in suite promises of its own findings and ledgers."""

import ast
import importlib.util
from collections import defaultdict

import pytest

from lecture_audit.ledger import documents
from lecture_audit.model.suite import Suite
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def findings():
    """Every finding's arguments, by its file and correction."""
    found = defaultdict(list)
    for path in sorted((ROOT / "claims").rglob("test_*.py")):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        marks = [each.mark for each in vars(module).values() if isinstance(each, pytest.MarkDecorator)]
        marks += [mark for each in vars(module).values() for mark in getattr(each, "pytestmark", [])]
        for mark in (each for each in marks if each.name == "finding"):
            found[path.name, mark.kwargs["correction"]].append(mark.kwargs)
    assert found
    return found


def test_claims_that_share_a_correction_are_one_finding(findings):
    assert [key for key, marks in findings.items() if any(each != marks[0] for each in marks)] == []


def test_each_refutation_has_a_proof_and_each_replication_its_weight(findings):
    for key, (mark, *_) in findings.items():
        is_refuted = mark["verdict"] == "refuted"
        assert (bool(mark["proof"]), mark["weight"] != "replication") == (is_refuted, is_refuted), key


def test_a_claim_is_of_the_kind_that_it_judges_by():
    """Only a trained claim counts runs, and only a sampled one allows for sampling."""
    counting = {"judge.trained", "judge.plausible", "judge.conclusion", "judge.sometimes"}
    allowed = {"claim.trained": counting, "claim.illustrated": counting, "claim.sampled": {"judge.sampled"}}
    for path in (ROOT / "claims").rglob("test_*.py"):
        for test in (each for each in ast.parse(path.read_bytes()).body if isinstance(each, ast.FunctionDef)):
            called = {ast.unparse(node.func) for node in ast.walk(test) if isinstance(node, ast.Call)}
            for kind in (name for name in called if name.startswith("claim.")):
                assert called & {*counting, "judge.sampled"} <= allowed.get(kind, set()), test.name


def test_every_sentence_has_a_claim_or_a_reason():
    comparisons = documents.read(Suite(ROOT / "claims")).comparisons
    left = {name: sum(row.cover == "open" for row in each.rows) for name, each in comparisons.items()}
    assert left == dict.fromkeys(left, 0)
