"""Weighing an audit's own runs beside the recorded ones: when they fail a claim, and when more are needed."""

from dataclasses import dataclass

from lecture_audit.judge.shares import Estimate
from lecture_audit.model.verdicts import Verdict, is_worse

MOST_SEEDS = 64  # An audit adds seeds of its own until it has this many.


def _apart(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one[1] < other[0] or other[1] < one[0]


@dataclass(frozen=True)
class Weighing:
    """How one comparison came out. Each `allowed` is the worst verdict that is on record for it."""

    pooled: Estimate  # of all the runs, which gives the verdict
    own: Estimate
    recorded: Estimate | None

    @property
    def is_at_odds(self) -> bool:
        """Whether our own runs point to another verdict than the record's, from outside its interval."""
        if not self.recorded or self.own.points_to == self.recorded.verdict:
            return False
        return _apart((self.own.value, self.own.value), self.recorded.interval)

    @property
    def rules_out_the_record(self) -> bool:
        return bool(self.recorded and self.is_at_odds and _apart(self.own.interval, self.recorded.interval))

    def is_in_doubt(self, allowed: Verdict) -> bool:
        """Say whether more seeds are needed: our own differ from what is on record, but may be unlucky."""
        if self.recorded:
            return self.is_at_odds and not _apart(self.own.wide, self.recorded.wide)
        return is_worse(self.own.points_to, allowed) and not is_worse(self.own.at_very_best, allowed)

    def falls_short(self, allowed: Verdict) -> bool:
        """Say whether it is worse than allowed. If the record is not, the interval has to rule that out."""
        is_borne_out = self.recorded and not is_worse(self.recorded.verdict, allowed)
        return is_worse(self.pooled.ends[1] if is_borne_out else self.pooled.verdict, allowed)


def more_seeds(seeds: int) -> int | None:
    """Give how many seeds to judge a doubt on next, or None if there are enough."""
    return min(2 * seeds, MOST_SEEDS) if 0 < seeds < MOST_SEEDS else None
