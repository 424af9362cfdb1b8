"""Test what a text says. The author of a claim needs only the names that are exported here."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecture_audit.settings import Experiment, assumed, derived, in_words, inferred, stated
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE, POSITION

if TYPE_CHECKING:
    from lecture_audit import exhibits, judge
    from lecture_audit.claims import (
        Claims,
        Finished,
        Pointers,
        disclosed,
        explains,
        finding,
        headline,
        seed_dependent,
    )

__version__ = "0.3.0"

__all__ = [
    "COUNT",
    "LARGE_SHARE",
    "MAGNITUDE",
    "POSITION",
    "Claims",
    "Experiment",
    "Finished",
    "Pointers",
    "assumed",
    "derived",
    "disclosed",
    "exhibits",
    "explains",
    "finding",
    "headline",
    "in_words",
    "inferred",
    "judge",
    "seed_dependent",
    "stated",
]

# The built-in suite lies inside this package in a wheel, and around it in a checkout.
_PACKAGE = Path(__file__).resolve().parent
BUILT_IN = _PACKAGE / "suite" if (_PACKAGE / "suite").is_dir() else _PACKAGE.parents[1]
# Its `lib` and `report` import as `lecture_audit.lib` and `lecture_audit.report`, so they shadow nobody's.
__path__.append(str(BUILT_IN))


def __getattr__(name: str) -> Any:
    """Load pytest and numpy only for a name that needs them, so that `check` starts quickly."""
    if name in ("exhibits", "judge"):
        return import_module(f"lecture_audit.{name}")
    if name in __all__:
        return getattr(import_module("lecture_audit.claims"), name)
    raise AttributeError(f"module 'lecture_audit' has no attribute {name!r}")
