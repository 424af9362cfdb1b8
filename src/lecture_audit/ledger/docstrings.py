"""What a suite's files say of each ledger entry. They are not imported, which would be slow."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

_TITLES = {"claim": "we test", "finding": "we fault", "correction": "true instead", "setting": "a setting"}


class Use(NamedTuple):
    """A claim that rests on an entry, in our English, or a setting that is read from it."""

    kind: Literal["claim", "finding", "correction", "setting"]
    words: str

    def __str__(self) -> str:
        return f"{_TITLES[self.kind] + ':':<9} {self.words}"


def _strings(node: ast.AST) -> list[str]:
    return [
        each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and type(each.value) is str
    ]


def _corrections(node: ast.AST) -> set[str]:
    keywords = (each for each in ast.walk(node) if isinstance(each, ast.keyword) and each.arg == "correction")
    return {name for each in keywords for name in _strings(each)}


def _claims_in(module: ast.Module) -> Iterator[tuple[str, Use]]:
    """Each claim, under the "document:id" of every entry that its decorator names."""
    documents = {
        ast.unparse(node.targets[0]): _strings(node.value)[0]
        for node in module.body
        if isinstance(node, ast.Assign) and "Claims(" in ast.unparse(node.value) and _strings(node.value)
    }
    corrections = _corrections(module)
    for test in (node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)):
        use = Use("claim", " ".join((ast.get_docstring(test) or "").split()))
        if test.name in corrections:
            use = use._replace(kind="correction")
        elif any(map(_corrections, test.decorator_list)):
            use = use._replace(kind="finding")
        for call in (each for each in test.decorator_list if isinstance(each, ast.Call)):
            owner, _, method = ast.unparse(call.func).rpartition(".")
            if owner in documents and method != "exhibit":
                yield from ((f"{documents[owner]}:{id}", use) for id in _strings(call))


def _settings_in(module: ast.Module) -> Iterator[tuple[str, Use]]:
    """Each setting that is read from a text, as a field or as a key of an arm, under its "document:id"."""
    declared: list[tuple[ast.expr | None, ast.expr | None]] = []
    for node in ast.walk(module):
        if isinstance(node, ast.AnnAssign):
            declared.append((node.target, node.value))
        elif isinstance(node, ast.Dict):
            declared += zip(node.keys, node.values, strict=True)
    for name, call in declared:
        if name and isinstance(call, ast.Call) and call.args:
            setting = ast.unparse(name).strip("'")
            if ast.unparse(call.func).rpartition(".")[2] in ("stated", "derived"):
                use = Use("setting", f"{setting} is read from it")
                yield from ((reference, use) for reference in _strings(call.args[0]))
            use = Use("setting", f"{setting} = {ast.unparse(call.args[0])}")
            for keyword in (each for each in call.keywords if each.arg == "sentence"):
                yield from ((reference, use) for reference in _strings(keyword))


@cache
def _uses_in(source: bytes) -> dict[str, list[Use]]:
    found: dict[str, list[Use]] = defaultdict(list)
    with suppress(SyntaxError, ValueError):  # The audit will say what is wrong with the file.
        module = ast.parse(source)
        for reference, use in (*_claims_in(module), *_settings_in(module)):
            found[reference].append(use)
    return dict(found)


def uses_of(claims: Path, document: str, ids: list[str]) -> list[Use]:
    """The claims that name any of these entries of a document, and the settings that are read from them."""
    paths = [*sorted(claims.rglob("test_*.py")), *sorted(claims.parent.glob("fixtures/*.py"))] if ids else []
    sources = [path.read_bytes() for path in paths]
    uses = (
        use
        for id in ids
        for source in sources
        if id.encode() in source
        for use in _uses_in(source).get(f"{document}:{id}", [])
    )
    return sorted(dict.fromkeys(uses), key=lambda each: [*_TITLES].index(each.kind))
