"""The direction of imports."""

import ast
import sys

import pytest

from tests.conftest import ROOT

OURS = {"claims", "fixtures", "lib", "report", "lecture_audit", "tests", "benchmarks"}
MAY_IMPORT = {
    "lib": set(),
    "src/lecture_audit": {"lecture_audit"},
    "report": {"lecture_audit"},
    "fixtures": {"fixtures", "lib", "lecture_audit"},
    "claims": {"fixtures", "lib", "lecture_audit"},
}


def imports(folder):
    nodes = [
        node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
    ]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_point_one_way(folder):
    assert imports(folder) & OURS == MAY_IMPORT[folder]


def test_lib_needs_only_the_numerical_libraries():
    assert imports("lib") == {"torch", "numpy", "scipy"}
