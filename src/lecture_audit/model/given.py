"""The user's own values of settings, from `--set` and from `claims/settings.toml`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from pathlib import Path
from typing import Any, get_origin, get_type_hints

import msgspec

from lecture_audit.model.errors import Unusable, using
from lecture_audit.settings import Experiment, Origin, origins


def typed_in(options: Iterable[str]) -> dict[str, Any]:
    """Give the values of some `--set` options by name, as the words that were typed."""
    parts = [each.partition("=") for each in options]
    if wrong := [name for name, _, value in parts if not (name and value)]:
        raise Unusable(f"--set {wrong[0]}: write the setting and its value as one word, with = between them")
    return {name.strip(): value.strip() for name, _, value in parts}


def stored_in(path: Path) -> dict[str, Any]:
    """Give the values of a settings.toml by "study.setting", or none if there is no such file."""
    with using(path, "this is not TOML in UTF-8 ({})"):
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise Unusable(f"{path}: put {loose[0]} under the name of its study, in a line such as [STUDY]")
    return {f"{study}.{name}": value for study, table in tables.items() for name, value in table.items()}


def converted(value: Any, cls: type, setting: str) -> Any:
    """Give a value in the type of a settings class's field. A tuple may be typed as "0.5,0.9"."""
    kind = get_type_hints(cls)[setting]
    if isinstance(value, str) and get_origin(kind) is tuple:
        value = [each.strip() for each in value.strip("()[]").split(",")]
    try:
        result = msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        wanted = kind.__name__ if isinstance(kind, type) else str(kind).removeprefix("typing.")
        raise Unusable(f"{setting} cannot be {value}, as it is of the type {wanted}: {error}") from None
    if isinstance(result, float) and not isfinite(result):
        raise Unusable(f"{setting} cannot be {value}: give a finite number")
    return result


def _names_of(experiment: Experiment, setting: str) -> list[str]:
    """Give the names by which a setting can be given. What an arm declares anew is not the study's."""
    owners = [experiment.name] if setting in experiment.arm else [experiment.study, experiment.name]
    return [f"{owner}.{setting}" for owner in owners]


class Given(dict[str, Any]):
    """The user's values, by "study.setting" or "study/arm.setting"."""

    def of(self, experiment: Experiment) -> dict[str, Any]:
        """Give the values of an experiment's settings. One for its arm goes before one for its study."""
        return {
            setting: converted(self[name], experiment.settings, setting)
            for setting, origin in experiment.origins.items()
            for name in _names_of(experiment, setting)
            if name in self and origin.mark != "stated"
        }

    def shared_with(self, cls: type, experiments: Sequence[Experiment]) -> dict[str, Any]:
        """Give the values of the settings that a calculation's class shares with some experiment."""
        values, own = dict[str, Any](), origins(cls)
        for experiment in experiments if self else ():
            for name, value in self.of(experiment).items():
                if own.get(name) is experiment.origins[name] and values.setdefault(name, value) != value:
                    raise Unusable(f"this claim shares {name} with studies that were given different values")
        return values

    def check(self, experiments: Sequence[Experiment], line_of: Callable[[str], int]) -> None:
        """Raise if a value is of no setting, of one that the text states, or of the wrong type."""
        named = defaultdict[str, list[Origin]](list)
        for experiment in experiments if self else ():
            self.of(experiment)
            for setting, origin in experiment.origins.items():
                for name in _names_of(experiment, setting):
                    named[name].append(origin)
        free = [name for name, found in named.items() if any(each.mark != "stated" for each in found)]
        for name in (name for name in self if name not in free):
            if name in named:
                entry = named[name][0].entry
                where = f", in line {line_of(entry)} of {entry.partition(':')[0]}" if entry else ""
                raise Unusable(f"the text states {name}{where}: edit it there, or try `lecture-audit run`")
            study = re.split("[./]", name)[0]
            known = [each for each in free if each.startswith((f"{study}.", f"{study}/"))]
            # Of an arm, only the settings that its study lacks are listed.
            known = [it for it in known if "/" not in it or f"{study}.{it.rpartition('.')[2]}" not in known]
            known = known or [f"{each.study}.SETTING" for each in experiments if each.study != study]
            raise Unusable(f"{name} is no setting. There are: {', '.join(sorted({*known})) or 'none'}")
