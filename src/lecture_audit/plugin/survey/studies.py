"""A study: the arms of one of the text's experiments, with the claims that rest on them alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lecture_audit.plugin.case import Case
from lecture_audit.settings import Choice, Experiment


@dataclass(frozen=True)
class OpenSetting:
    """An assumed setting that lists choices. Arms that list the same ones take the same."""

    name: str
    setting: str
    among: tuple[Any, ...]
    by_row: bool

    def choice(self, index: int) -> Choice:
        return Choice(self.setting, self.among, self.among[index])


@dataclass(frozen=True)
class Study:
    name: str
    arms: list[Experiment]
    cases: list[Case]

    @property
    def cost(self) -> float:
        return sum(arm.cost for arm in self.arms)

    @property
    def open_settings(self) -> list[OpenSetting]:
        users: dict[tuple[str, tuple[Any, ...]], list[Experiment]] = defaultdict(list)
        for arm in self.arms:
            for setting, origin in arm.origins.items():
                if origin.choices:
                    users[setting, origin.among].append(arm)
        declarations, found = Counter(setting for setting, _ in users), []
        for (setting, among), arms in sorted(users.items(), key=repr):
            whose = ", ".join(dict.fromkeys(arm.name.rpartition("/")[2] for arm in arms))
            by_row = all(setting in getattr(arm.settings, "BY_ROW", ()) for arm in arms)
            name = f"{setting} ({whose})" if declarations[setting] > 1 else setting
            found.append(OpenSetting(name, setting, among, by_row))
        return found


def studies_of(cases: Iterable[Case]) -> list[Study]:
    """Give the studies, the cheapest first. An arm that only illustrates is not surveyed."""
    claims = [case for case in cases if case.declared.kind and case.declared.experiments]
    reported = {arm for case in claims if not case.declared.illustration for arm in case.declared.experiments}
    studies = []
    for name in {arm.study for arm in reported}:
        arms = sorted((arm for arm in reported if arm.study == name), key=lambda arm: arm.name)
        studies.append(
            Study(name, arms, [case for case in claims if {*case.declared.experiments} <= {*arms}])
        )
    return sorted(studies, key=lambda study: (study.cost, study.name))
