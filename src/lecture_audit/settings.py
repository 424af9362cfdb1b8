"""Settings that know where they came from, and the experiments that they configure.

A settings class is a frozen, keyword-only dataclass of numbers, strings and tuples. Each field is
declared with one of the functions below. Classes share fields by inheritance.

    @dataclass(frozen=True, kw_only=True)
    class Settings:
        steps: int = stated("note:descent.steps", within=(1, 100_000))
        lr: float = assumed(1e-3, "Adam's default", choices={2e-4: "as in DCGAN"})
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lecture_audit.model.errors import Unusable


@dataclass(frozen=True)
class Origin:
    """Where one setting's value comes from."""

    mark: Literal["stated", "inferred", "assumed"]
    why: str = ""
    value: Any = None
    figure: str | None = None
    convert: Callable[[float], float] = float
    within: tuple[float, float] = (-1e6, 1e6)
    choices: Mapping[Any, str] = field(default_factory=dict)  # with their sources, the declared one first
    from_figure: str | None = None  # the result, as "document:id", from which it was inferred
    sentence: str | None = None  # the statement, as "document:id", that gives it in words

    @property
    def entry(self) -> str | None:
        """The "document:id" of the figure or sentence that it is read from."""
        return self.figure or self.sentence


def _declare(origin: Origin) -> Any:
    return field(metadata={"origin": origin})


def stated(figure: str, *, within: tuple[float, float]) -> Any:
    """The text prints it as the figure "document:id". A value outside `within` is refused."""
    return _declare(Origin("stated", figure=figure, within=within))


def in_words(value: Any, where: str = "", *, sentence: str | None = None) -> Any:
    """The text states it without a figure, as when it names a loss.

    `sentence` is the statement that does, as "document:id". If that is reworded, the claims that use the
    setting fail until the author has reviewed it. Without it, such an edit is only listed as a note.
    """
    return _declare(Origin("stated", where, value, sentence=sentence))


def derived(figure: str, convert: Callable[[float], float], how: str, *, within: tuple[float, float]) -> Any:
    """Inferred by `convert` from a figure, so it follows an edit. `within` limits the result."""
    return _declare(
        Origin("inferred", how, figure=figure, convert=convert, within=within, from_figure=figure)
    )


def inferred(value: Any, from_what: str, *, from_figure: str | None = None) -> Any:
    """The text implies it.

    If it was worked out from a printed result, name that as `from_figure`, "document:id". A claim that judges
    that figure under this setting is then a calibration: it is shown, but confirms nothing.
    """
    return _declare(Origin("inferred", from_what, value, from_figure=from_figure))


def assumed(
    value: Any, why: str, *, choices: Mapping[Any, str] | None = None, alternative: Any = None
) -> Any:
    """The text is silent. `choices` are the other ordinary values, each with its source.

    The survey tries them. `alternative` is one more, for which no source is given.
    """
    others = {**(choices or {}), **({} if alternative is None else {alternative: ""})}
    others = {other: source for other, source in others.items() if other != value}
    return _declare(Origin("assumed", why, value, choices={value: why, **others} if others else {}))


def origins(cls: type, overrides: Mapping[str, Any] | None = None) -> dict[str, Origin]:
    """The origin of each field of a settings class, with some declared anew by `overrides`."""
    fields = {each.name: each for each in dataclasses.fields(cls)} | dict(overrides or {})
    return {name: each.metadata["origin"] for name, each in fields.items()}


def fill(cls: type, sources: Mapping[str, Origin], value_of: Callable[[str], float]) -> Any:
    """An instance of a settings class, with its figures looked up by `value_of`."""
    whole = {each.name for each in dataclasses.fields(cls) if each.type in (int, "int")}
    values = {}
    for name, origin in sources.items():
        value = origin.value
        if origin.figure:
            printed, (low, high) = value_of(origin.figure), origin.within
            try:
                value = origin.convert(printed)
            except ArithmeticError:
                value = float("nan")
            if not low <= value <= high or (name in whole and value % 1):
                kind = "a whole number" if name in whole else "a number"
                raise Unusable(
                    f"{origin.figure} makes the setting {name} {value:g}: it must be {kind} "
                    f"from {low:g} to {high:g}"
                )
        values[name] = int(value) if name in whole else value
    return cls(**values)


@dataclass(frozen=True, eq=False)
class Experiment:
    """One thing to train, on as many seeds as are asked for.

    `run(settings, seeds, device)` is a module-level function. It returns named numeric arrays whose
    first axis follows `seeds`, and a seed's values may not depend on the seeds beside it.
    Experiments named "study/arm" are the arms of one study, and are surveyed together. Arms that share
    `run` and `settings` differ by `arm`: fields declared anew.
    """

    name: str
    run: Callable[[Any, Sequence[int], str], Mapping[str, Any]]
    settings: type
    arm: Mapping[str, Any] = field(default_factory=dict)
    seeds: int = 5  # in the default audit
    stack: int = 6  # the most seeds that one call of `run` gets on a CPU
    cost: float = 1.0  # rough CPU seconds per seed: orders the work and estimates the time left
    # Whether `run` may share a card with other runs, each in a thread. It must then leave global state
    # alone, as `torch.manual_seed` does not, and never wait for the whole card.
    shares_card: bool = False
    # If `run` chooses among ways to compute on a CPU, this names the one taken here, for the cache's key.
    cpu_path: Callable[[], str] = str

    @property
    def study(self) -> str:
        return self.name.partition("/")[0]

    @property
    def origins(self) -> dict[str, Origin]:
        return origins(self.settings, self.arm)
