"""How often a reader would get a trained result, and which settings it needs."""

from dataclasses import dataclass
from typing import Any

from lecture_audit.model.schema import Check, ChoiceCount, Claim, SettingEffect

from . import checks


@dataclass(frozen=True)
class Bar:
    """One row of the small plot."""

    label: str
    share: float
    count: str
    interval: tuple[float, float] | None = None


def _bar(label: str, showing: int, runs: int) -> Bar:
    return Bar(label, showing / runs if runs else 0, f"{showing} of {runs}")


def _deciding(claim: Claim) -> Check | None:
    """Give the trained check that decided a claim. A counterexample's runs are not the claim's."""
    trained = (each for each in checks.own(claim) if each.runs is not None)
    return next((each for each in trained if each.verdict != "qualified"), None)


def _ours(claim: Claim, check: Check) -> Bar:
    bar = _bar(
        "With the condition" if claim.condition else "Our settings", check.showing, len(check.runs or [])
    )
    share = bar.share if claim.share is None else claim.share  # Release 0.1.0 stored only the count.
    return Bar(bar.label, share, bar.count if share == bar.share else f"{share:.0%}", claim.interval)


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_value, value))})"
    return str(value).removesuffix(".0")


def _share(choice: ChoiceCount) -> float:
    return choice.showing / choice.runs


def _tried(setting: SettingEffect) -> list[ChoiceCount]:
    return [choice for choice in setting.choices if choice.runs]


def _best(setting: SettingEffect) -> str:
    """Name the choices that are nearer to the best than to the worst."""
    shares = [*map(_share, _tried(setting))]
    good = [each for each in _tried(setting) if _share(each) > (min(shares) + max(shares)) / 2]
    return f"{setting.name} = {' or '.join(_value(each.value) for each in good)}"


def bars(claim: Claim) -> list[Bar]:
    """Give the shares with our settings, with all that were surveyed, and with each choice that matters."""
    check, survey = _deciding(claim), claim.survey
    if not check:
        return []
    rows = [_ours(claim, check)]
    if survey and survey.runs:
        rows.append(_bar("All settings tried", survey.showing, survey.runs))
        for setting in (each for each in survey.settings if each.matters):
            for choice in _tried(setting):
                ours = " (ours)" if choice.value == setting.chosen else ""
                label = f"{setting.name} = {_value(choice.value)}{ours}"
                rows.append(_bar(label, choice.showing, choice.runs))
    return rows


def needed(claim: Claim) -> list[str]:
    """Name the best choices of each setting that matters to this claim."""
    settings = claim.survey.settings if claim.survey else []
    return [_best(setting) for setting in settings if setting.matters]


def _which_settings(claim: Claim) -> str:
    survey = claim.survey
    if not survey or not survey.runs:
        return "no survey says how other settings would do"
    if not survey.showing:
        return f"none of the {survey.runs} runs over the settings that we surveyed shows it"
    overall = f"over all the settings that we surveyed, {survey.showing / survey.runs:.0%} of runs show it"
    if choices := needed(claim):
        return f"{overall}, most often with {' and '.join(choices)}"
    return f"{overall}, and no single setting stands out"


def sentence(claim: Claim) -> str:
    """Say how often a reader would get the result."""
    check = _deciding(claim)
    assert check
    tries = "sets of runs" if check.summary else "runs"
    share = f"{_ours(claim, check).share:.0%}"
    how_often = {"100%": f"nearly all {tries}", "0%": f"hardly any {tries}"}.get(
        share, f"about {share} of {tries}"
    )
    opening = "Under that condition, and with our settings" if claim.condition else "With our settings"
    if check.branch:
        recorded = claim.survey.pooled if claim.survey and _recorded(check) else 0
        count = f"{len(check.runs or [])} of {len(claim.seeds) + recorded}"
        opening += f", {count} runs have the outcome that this is about. Among those,"
    return f"{opening} you would get this result in {how_often}; {_which_settings(claim)}."


def _recorded(check: Check) -> list[bool]:
    """Give whether each run from the survey's record passes."""
    return [run.passes for run in check.runs or [] if run.seed is None]


def _own_and_recorded(check: Check) -> str:
    """Say how the two groups of runs did. They are counted apart only where this check gives the count."""
    own, recorded = [run.passes for run in check.runs or [] if run.seed is not None], _recorded(check)
    if check.summary or sum(own) + sum(recorded) != check.showing:
        return f"{len(recorded)} runs from the survey's record are pooled with this audit's own."
    return (
        f"In this audit's own runs it is {sum(own)} of {len(own)}, "
        f"and in those of the survey's record {sum(recorded)} of {len(recorded)}."
    )


def small_print(claim: Claim) -> str:
    """Say how sure the share is, and how much of it the verdict takes."""
    check, parts = _deciding(claim), []
    if check and not check.summary:
        parts.append(f"It holds from {check.needed:.0%} up.")
    if claim.interval:
        doubt = "" if claim.settled else ", so more runs could change the verdict"
        low, high = claim.interval
        parts.append(f"The line is the 90% interval, {low:.0%} to {high:.0%}{doubt}.")
    if check and _recorded(check):
        parts.append(_own_and_recorded(check))
    return " ".join(parts)
