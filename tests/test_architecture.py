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


def test_the_lowest_layer_loads_no_module_by_name():
    """import-linter cannot see such an import, by which the model could reach the report."""
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "src/lecture_audit/model").glob("*.py")]
    assert [source for source in sources if "import_module" in source or "__import__" in source] == []


def test_lib_needs_only_the_numerical_libraries():
    assert imports("lib") == {"torch", "numpy", "scipy"}
