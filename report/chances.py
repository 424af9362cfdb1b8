"""How often a reader would get a trained result, and which settings it needs."""

from dataclasses import dataclass

from lecture_audit.record.schema import Claim

from . import checks


@dataclass(frozen=True)
class Bar:
    """One row of the small plot."""

    label: str
    showing: int
    runs: int
    interval: list[float] | None = None

    @property
    def share(self) -> float:
        return self.showing / self.runs if self.runs else 0


def bars(claim: Claim) -> list[Bar]:
    """Empty if no runs were counted."""
    counted = [check for check in checks.own(claim) if "values" in check and check["verdict"] != "qualified"]
    if not counted:
        return []
    runs = checks.runs(counted[0])
    together = [
        checks.runs(each)
        for each in counted
        if each["tally"] == counted[0]["tally"] and "at once" in each["tally"]
    ]
    showing = sum(all(run.shows for run in same) for same in zip(*together or [runs], strict=True))
    return [Bar("Our settings", showing, len(runs))]


def sentence(claim: Claim) -> str:
    ours = bars(claim)[0]
    how_often = f"With our settings you would get this result in about {ours.share:.0%} of runs"
    return f"{how_often}; other settings have not been surveyed."
