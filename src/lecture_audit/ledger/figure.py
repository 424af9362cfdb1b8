"""A printed figure, as a claim receives it."""

from dataclasses import asdict, dataclass, replace

from lecture_audit.model.errors import Unusable
from lecture_audit.text.senses import Meaning, Sense, Statistic
from lecture_audit.text.values import Value


@dataclass(frozen=True)
class Figure:
    id: str
    text: str  # as printed
    low: float  # a percentage is a share: 90.2% is 0.902
    high: float  # differs from `low` in a range, or in a vague quantity such as "a few thousandths"
    unit: float  # of the last printed digit; 0 for a fraction
    sense: Sense = "equal"
    removed: bool = False  # the text no longer prints it: it may still be a setting, but is not judged
    strict: bool = False  # a bound that rules out the value itself, as "less than" does
    spread: float | None = None  # the b of a ± b
    spread_unit: float = 0.0  # of the last printed digit of b
    statistic: Statistic | None = None  # the text calls it a median, or a mean over runs
    seeds: int | None = None  # over how many, if it is such a statistic, a range or a ± b
    vague: bool = False  # `low` and `high` are the reach of one quantity, such as "a few thousandths"
    inner_ends: tuple[float, float] | None = None  # how far inwards a range's vague ends may lie

    @classmethod
    def of(cls, id: str, text: str, value: Value, meaning: Meaning, removed: bool = False) -> "Figure":
        """The figure with this value and meaning. It has every field of a value under the same name."""
        figure = cls(id, text, removed=removed, sense=meaning.sense, strict=meaning.strict, **asdict(value))
        return replace(figure, statistic=meaning.statistic, seeds=meaning.seeds)

    @property
    def value(self) -> float:
        if self.low != self.high:
            raise Unusable(f"{self.id} is printed as the range {self.text}, where one value is needed")
        return self.low
