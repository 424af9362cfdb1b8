"""A printed figure, as a claim receives it."""

from dataclasses import dataclass

from lecture_audit.errors import Unusable
from lecture_audit.text.values import Sense


@dataclass(frozen=True)
class Figure:
    id: str
    text: str  # as printed
    low: float  # a percentage is a share: 90.2% is 0.902
    high: float  # differs from `low` in a range, or in a vague quantity such as "a few thousandths"
    unit: float  # of the last printed digit; 0 for a fraction
    sense: Sense = "equal"
    removed: bool = False  # the text no longer prints it: it may still be a setting, but is not judged

    @property
    def value(self) -> float:
        if self.low != self.high:
            raise Unusable(f"{self.id} is printed as the range {self.text}, where one value is needed")
        return self.low
