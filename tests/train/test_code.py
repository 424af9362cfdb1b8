"""Which edits make a trial another trial."""

import ast
import functools
import hashlib
import importlib
import sys

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.train import code

MODULES = {
    "toy_run": """
from toy_lib import SIZES, doubled, used
import toy_other
def run():
    from toy_late import late
    from toy_installed import packaged
    return used() + toy_other.far() + late() + packaged() + doubled(SIZES[0])
def claim():
    return 1
""",
    "toy_lib": """
TABLE = {"a": 2}
TABLE["b"] = 3
def register(function):
    TABLE["c"] = function
@register
def registered():
    return 8
def used():
    "Old words."
    return TABLE["a"]
def unused():
    return 4
def doubled(value):
    return 2 * value
COSTS = [value + 10 for value in (0, 1)]
SIZES = [value + 20 for value in (0, 1)]
""",
    "toy_other": "def far():\n    return 5\n",
    "toy_late": "def late():\n    return 6\n",
    "site-packages/toy_installed": "def packaged():\n    return 77\n",
}


@pytest.mark.parametrize(
    ("old", "new", "retrains"),
    [
        ('TABLE["a"]', 'TABLE["b"]', True),
        (": 2}", ": 9}", True),
        ("= 3", "= 9", True),
        ("return 5", "return 9", True),
        ("return 6", "return 9", True),
        ("return 77", "return 9", True),
        ("return 8", "return 9", True),
        ("value + 20", "value + 29", True),
        ("value + 10", "value + 19", False),
        ("return 1", "return 9", False),
        ("return 4", "return 9", False),
        ('"Old words."', '"New words."  # and a comment', False),
    ],
)
def test_only_reachable_code_counts(tmp_path, monkeypatch, old, new, retrains):
    (tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.setattr(code.metadata, "packages_distributions", dict)  # It takes a second.

    def digest(edit):
        for name, source in MODULES.items():
            (tmp_path / f"{name}.py").write_text(edit(source))
            sys.modules.pop(name, None)
        code.definitions.cache_clear()
        code._installed.cache_clear()
        importlib.invalidate_caches()
        return code.digests(importlib.import_module("toy_run").run)

    assert (digest(str) != digest(lambda source: source.replace(old, new))) == retrains


SAMPLE = """
class Settings:
    rate: float = 0.1
def run(s, *rows, scale=None, **more):
    for row, (low, high) in enumerate(rows):
        if not low <= 1e-3 < high:
            yield f"{row!r:>{scale}} λ{'é'}", lambda: -row, b"", ...
        more[row, 1:] = {**more, "a": [each async for each in s]}
"""


def test_the_shape_of_code_is_the_same_in_every_version_of_python():
    """The digest is stored in the survey's record, so a change of this value lapses every record."""
    shape = repr(code._shape(ast.parse(SAMPLE)))
    assert hashlib.sha256(shape.encode()).hexdigest()[:16] == "336f7a73cee461f1"
    assert repr(code._shape(ast.parse(SAMPLE.replace("        more[", "    more[")))) != shape


def test_an_installed_package_counts_with_the_versions_that_it_requires():
    assert "markupsafe" in code._installed("jinja2").lower()


def learn(rate):
    def inner():
        return rate

    return inner


@pytest.mark.parametrize("run", [lambda: learn(1), learn(1), functools.partial(learn, 1)])
def test_code_that_the_digest_cannot_follow_is_refused(run):
    with pytest.raises(Unusable, match="at the top level of a module"):
        code.software(run)
