"""The curve that is to be fitted."""

from typing import Any


def parabola(x: Any) -> Any:
    return x * x
