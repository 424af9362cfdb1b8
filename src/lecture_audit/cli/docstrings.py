"""What the files of claims say, read without importing them."""

import ast
from functools import cache
from pathlib import Path


@cache
def _functions(path: Path) -> dict[str, ast.FunctionDef]:
    tree = ast.parse(path.read_bytes())
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}


def source_of(path: Path, name: str) -> str:
    """A test, with its decorators."""
    function = _functions(path).get(name)
    if not function:
        return ""
    first = function.decorator_list[0].lineno if function.decorator_list else function.lineno
    return "\n".join(path.read_text(encoding="utf-8-sig").split("\n")[first - 1 : function.end_lineno])


@cache
def _named_by(function: ast.FunctionDef) -> set[object]:
    decorators = [each for each in function.decorator_list if ".exhibit(" not in ast.unparse(each)]
    return {node.value for each in decorators for node in ast.walk(each) if isinstance(node, ast.Constant)}


@cache
def _statements(claims: Path) -> dict[object, list[str]]:
    found: dict[object, list[str]] = {}
    for path in sorted(claims.rglob("test_*.py")):
        try:
            functions = _functions(path).values()
        except SyntaxError:
            continue
        for function in functions:
            for id in _named_by(function):
                found.setdefault(id, []).append(" ".join((ast.get_docstring(function) or "").split()))
    return found


def statements_on(claims: Path, id: str) -> list[str]:
    """Our English for each claim that names this ledger entry."""
    return _statements(claims).get(id, [])
