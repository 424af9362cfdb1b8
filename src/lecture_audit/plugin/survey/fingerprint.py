"""What a claim's record is tied to: its test, and the settings of its runs.

The training code is left out on purpose. If that changes what the runs measure, the audit's own seeds
disagree with the record and the claim fails, where a lapsed record would hide it.
"""

import ast
import copy
import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from lecture_audit.train.code import definitions


def _code(test: Callable[..., object]) -> list[ast.stmt]:
    """Give the test without its decorators, and what it uses of its own module."""
    known, names, found = definitions(test.__module__), [test.__name__], []
    for name in names:
        for node in known.get(name, []):
            if name == test.__name__ and isinstance(node, ast.FunctionDef):
                node = copy.copy(node)
                node.decorator_list = []
            if not isinstance(node, ast.Import | ast.ImportFrom):
                found.append(node)
                used = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
                names += [each for each in dict.fromkeys(used) if each not in names]
    return found


def _words(node: ast.AST) -> list[str]:
    """Give the syntax tree in a form that, unlike `ast.dump`, is the same in every version of Python."""
    own = [repr(value) for _, value in ast.iter_fields(node) if isinstance(value, str | int | float)]
    if own == ["''"]:
        return []
    return [
        type(node).__name__,
        *own,
        *(word for each in ast.iter_child_nodes(node) for word in _words(each)),
    ]


def _computes_with(code: list[ast.stmt], parameter: str) -> bool:
    """Say whether a figure is put to any use but being judged. The measured values may then depend on it."""
    nodes = [node for statement in code for node in ast.walk(statement)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.args]
    judged = [
        call.args[0] for call in calls if ast.unparse(call.func) in ("judge.trained", "judge.plausible")
    ]
    return any(isinstance(node, ast.Name) and node.id == parameter and node not in judged for node in nodes)


def fingerprint(test: Callable[..., object], settings: Mapping[str, Any], figures: Mapping[str, Any]) -> str:
    """Give a digest of a test, and of the `settings` and `figures` behind each of its parameters.

    A figure that is only judged may be edited: the recorded values are then judged against the new one.
    """
    code = _code(test)
    used = {name: values for name, values in figures.items() if values and _computes_with(code, name)}
    content = [list(map(_words, code)), {name: values for name, values in settings.items() if values}, used]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
