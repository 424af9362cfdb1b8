"""What a suite's files say of each ledger entry, read without importing them."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


def _claims_in(tree: ast.AST) -> Iterator[tuple[object, str]]:
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        decorators = [each for each in function.decorator_list if ".exhibit(" not in ast.unparse(each)]
        named = {
            node.value for each in decorators for node in ast.walk(each) if isinstance(node, ast.Constant)
        }
        yield from ((id, " ".join((ast.get_docstring(function) or "").split())) for id in named)


def _settings_in(tree: ast.AST) -> Iterator[tuple[object, str]]:
    """Those that are stated in words, as fields of a class or as keys of an arm."""
    declared: list[tuple[ast.expr | None, ast.expr | None]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign):
            declared.append((node.target, node.value))
        elif isinstance(node, ast.Dict):
            declared += zip(node.keys, node.values, strict=True)
    for name, call in declared:
        if name and isinstance(call, ast.Call) and call.args:
            for each in (each.value for each in call.keywords if each.arg == "sentence"):
                if isinstance(each, ast.Constant):
                    setting = ast.unparse(name).strip("'")
                    yield (
                        str(each.value).partition(":")[2],
                        f"the setting {setting} = {ast.unparse(call.args[0])}",
                    )


@cache
def _statements(claims: Path) -> dict[object, list[str]]:
    found: dict[object, list[str]] = defaultdict(list)
    for path in [*sorted(claims.rglob("test_*.py")), *sorted(claims.parent.glob("fixtures/*.py"))]:
        with suppress(SyntaxError, ValueError, OSError):
            source = path.read_bytes()
            readers = [_claims_in] * path.is_relative_to(claims) + [_settings_in] * (b"sentence=" in source)
            tree = ast.parse(source if readers else "")
            for id, words in (each for reader in readers for each in reader(tree)):
                found[id].append(words)
    return dict(found)


def statements_on(claims: Path, id: str) -> list[str]:
    """Our English for each claim that names this ledger entry, and each setting that is read from it."""
    return _statements(claims).get(id, [])
