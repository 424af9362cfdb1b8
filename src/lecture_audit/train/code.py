"""A digest of the code that a function can reach.

It follows names from one top-level definition to the next, across the project's own modules.
Comments, docstrings, layout and unreached definitions do not count. Nor do the declarations of
settings: their values are part of a run's key already.
"""

import ast
import hashlib
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from lecture_audit import BUILT_IN

_DECLARATIONS = {"stated", "in_words", "derived", "inferred", "assumed"}
_LIBRARIES = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]
_ALWAYS, _EVERYTHING = "<always>", "*"


class _Bare(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        declares = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) in _DECLARATIONS
        return None if declares else node


def _own_source(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or not file.endswith(".py"):
        return None
    path = Path(file).resolve()
    holders = [
        folder for folder in (Path(__file__).parents[1], *_LIBRARIES, BUILT_IN) if path.is_relative_to(folder)
    ]
    return path if not holders or max(holders, key=lambda folder: len(folder.parts)) == BUILT_IN else None


@cache
def _definitions(module: str) -> dict[str, list[ast.stmt]]:
    """The top-level statements of a module, by the name that each binds."""
    path = _own_source(module)
    found: dict[str, list[ast.stmt]] = defaultdict(list)
    for node in _Bare().visit(ast.parse(path.read_bytes())).body if path else []:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name].append(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = _ALWAYS if alias.name == "*" else (alias.asname or alias.name).partition(".")[0]
                found[name].append(type(node)(**{**vars(node), "names": [alias]}))
        else:
            inside = [each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Store)]
            names = [each.id for each in inside if isinstance(each, ast.Name)]
            plain = isinstance(node, ast.Assign | ast.AnnAssign) and len(names) == len(inside)
            for name in names if plain else [_ALWAYS]:
                found[name].append(node)
    return dict(found)


def _uses(module: str, statement: ast.stmt) -> Iterator[tuple[str, str]]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield module, node.id
        elif isinstance(node, ast.Import):
            yield from ((alias.name, _EVERYTHING) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), sys.modules[module].__package__)
            for alias in node.names:
                yield from ((source, alias.name), (f"{source}.{alias.name}", _EVERYTHING))


@cache
def digest(*roots: Any) -> str:
    """Of these module-level functions and classes, and all of the project's code that they use."""
    pending = [(root.__module__, root.__qualname__.partition(".")[0]) for root in roots]
    reached: dict[tuple[str, str], str] = {}
    while pending:
        module, name = place = pending.pop()
        if place in reached:
            continue
        definitions = _definitions(module)
        statements = definitions.get(name, [])
        reached[place] = "\n".join(map(ast.unparse, statements))
        pending += [(module, each) for each in (definitions if name == _EVERYTHING else [_ALWAYS])]
        pending += [use for statement in statements for use in _uses(module, statement)]
    code = sorted((*place, source) for place, source in reached.items() if source)
    return hashlib.sha256(repr(code).encode()).hexdigest()
