"""What identifies the software behind a trial: library versions, and a digest of the code that it can reach.

The digest follows names from one top-level definition to the next, across the project's own modules.
Comments, docstrings, layout and unreached definitions do not count. Nor do the declarations of settings,
since their values are part of a trial's key already. The digest is the same in any folder and under
any version of Python. An installed package counts as a whole, and apart from the digest.
"""

import ast
import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from lecture_audit import BUILT_IN
from lecture_audit.model.errors import Unusable
from lecture_audit.train.data_files import fingerprint, is_installed

_KNOWN_BY_VERSION = ("torch", "numpy", "scipy")
_DECLARATIONS = {"stated", "in_words", "derived", "inferred", "assumed"}
_ALWAYS, _EVERYTHING = "<always>", "*"


class _Bare(ast.NodeTransformer):
    """Strips code of its docstrings and its declarations of settings."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        declares = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) in _DECLARATIONS
        return None if declares else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Drop the name of the sentence that states a setting, which has no bearing on a run."""
        if ast.unparse(node.func) == "in_words":
            node.keywords = [each for each in node.keywords if each.arg != "sentence"]
        return self.generic_visit(node)


def _file_of(module: str) -> Path | None:
    """A module's file. The module need not be loaded yet: a function may import it when it runs."""
    file = getattr(sys.modules.get(module), "__file__", None)
    with suppress(ImportError, AttributeError, ValueError):
        spec = None if file else find_spec(module)
        file = spec.origin if spec else file
    return Path(file).resolve() if file else None


@cache
def _installed(package: str) -> str:
    """The files of an installed package, and the versions of all that it requires. Empty for any other."""
    spec = None if package in ("lecture_audit", "claims") else find_spec(package)
    homes = [Path(each) for each in spec.submodule_search_locations or [spec.origin or ""]] if spec else []
    if not homes or not is_installed(homes[0]) or homes[0].parent == BUILT_IN:
        return ""
    files = sorted(path for home in homes for path in (home, *home.rglob("*")) if path.suffix != ".pyc")
    versions: dict[str, str] = {}
    pending = list(metadata.packages_distributions().get(package, []))
    for name in pending:
        with suppress(metadata.PackageNotFoundError):
            if name not in versions:
                versions[name] = metadata.version(name)
                needed = [each for each in metadata.requires(name) or [] if "extra ==" not in each]
                pending += [re.split(r"[^\w.-]", each)[0] for each in needed]
    return repr([[fingerprint(path) for path in files if path.is_file()], sorted(versions.items())])


def _names_bound(node: ast.stmt) -> list[str]:
    """The names that a statement binds, and `_ALWAYS` if it may do more, as a decorator may."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        decorators = [ast.unparse(each) for each in node.decorator_list]
        harmless = node.name.startswith("test") or all(
            re.search("dataclass|cache|pytest", d) for d in decorators
        )
        return [node.name] if harmless else [node.name, _ALWAYS]
    # The variables of a comprehension are its own, and no names of the module.
    loops = [each.target for each in ast.walk(node) if isinstance(each, ast.comprehension)]
    local = {each for target in loops for each in ast.walk(target)}
    stored = [
        each
        for each in ast.walk(node)
        if isinstance(getattr(each, "ctx", None), ast.Store) and each not in local
    ]
    names = [each.id for each in stored if isinstance(each, ast.Name)]
    return names if isinstance(node, ast.Assign | ast.AnnAssign) and len(names) == len(stored) else [_ALWAYS]


@cache
def definitions(module: str) -> dict[str, list[ast.stmt]]:
    """The top-level statements of a module, by the name that each binds. Imports are made absolute."""
    path = _file_of(module)
    if not path or path.suffix != ".py":  # a compiled module is one opaque statement
        return {_ALWAYS: ast.parse(repr(fingerprint(path))).body} if path else {}
    tree = _Bare().visit(ast.parse(path.read_bytes()))
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for each in ast.walk(tree):
        if isinstance(each, ast.ImportFrom):
            each.module, each.level = resolve_name("." * each.level + (each.module or ""), package), 0
    found: dict[str, list[ast.stmt]] = defaultdict(list)
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = _ALWAYS if alias.name == "*" else (alias.asname or alias.name).partition(".")[0]
                found[name].append(type(node)(**{**vars(node), "names": [alias]}))
        else:
            for name in _names_bound(node):
                found[name].append(node)
    return dict(found)


def _uses(module: str, statement: ast.stmt) -> Iterator[tuple[str, str]]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield module, _EVERYTHING if node.id in ("globals", "eval") else node.id
        elif isinstance(node, ast.Import):
            yield from ((alias.name, _EVERYTHING) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield from ((str(node.module), alias.name), (f"{node.module}.{alias.name}", _EVERYTHING))


def _shape(node: Any) -> Any:
    """Give a syntax tree in a form that, unlike `ast.dump`, is the same in every version of Python."""
    if isinstance(node, list):
        return [_shape(each) for each in node]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {name: value for name, value in ast.iter_fields(node) if value is not None and value != []}
    if isinstance(node, ast.JoinedStr):  # Some versions pad an f-string with empty pieces.
        fields["values"] = [each for each in node.values if getattr(each, "value", None) != ""]
    return [type(node).__name__, {name: _shape(value) for name, value in sorted(fields.items())}]


def digests(*roots: Any) -> dict[str, str]:
    """The digests of the code that these functions and classes use, and of the packages that it imports."""
    pending = [(root.__module__, root.__name__) for root in roots]
    reached: dict[tuple[str, str], list[ast.stmt]] = {}
    packages = {}
    while pending:
        module, name = place = pending.pop()
        package = module.partition(".")[0]
        is_engine = package == "lecture_audit" and module.split(".")[1:2] not in (["lib"], ["fixtures"])
        if place in reached or is_engine or package in (*_KNOWN_BY_VERSION, *sys.stdlib_module_names):
            continue
        if _installed(package):
            packages[package] = _installed(package)
            continue
        known = definitions(module)
        reached[place] = known.get(name, [])
        pending += [(module, each) for each in (known if name == _EVERYTHING else [_ALWAYS])]
        pending += [use for statement in reached[place] for use in _uses(module, statement)]
    # The first parts of a module's name depend on where pytest was started.
    code = [repr((module.rpartition(".")[2], _shape(it))) for (module, _), it in reached.items() if it]
    parts = {"code": code, "packages": list(packages.values())}
    return {name: hashlib.sha256(repr(sorted(each)).encode()).hexdigest() for name, each in parts.items()}


@cache
def software(*roots: Any) -> dict[str, str]:
    """What must be the same for an experiment's function and settings class to give the same trial."""
    for root in roots:
        name = getattr(root, "__name__", type(root).__name__)
        if getattr(sys.modules.get(root.__module__), name, None) is not root:
            raise Unusable(
                f"{name} cannot be part of an experiment, as an edit of it could go unnoticed: "
                "define it with `def` or `class` at the top level of a module"
            )
    versions = {name: metadata.version(name).partition("+")[0] for name in _KNOWN_BY_VERSION}
    return digests(*roots) | versions
