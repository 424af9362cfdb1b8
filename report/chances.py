"""How often a reader would get a trained result, by this audit's own runs and by the recorded ones."""

from collections.abc import Mapping

from lecture_audit.model.schema import Check, Claim, Count, UsedRun

from . import checks


def deciding(claim: Claim) -> Check | None:
    """Give the trained check that decided a claim. A counterexample's runs are not the claim's."""
    trained = (each for each in checks.own(claim) if each.runs is not None and each.verdict != "qualified")
    return min(trained, key=lambda each: (each.verdict != claim.verdict, bool(each.summary)), default=None)


def bars(claim: Claim) -> dict[str, Count]:
    """Give the rows of the small plot of shares, by their labels."""
    rows = {"This audit's runs": claim.own, "Recorded runs": claim.recorded}
    if claim.own and claim.recorded and claim.interval:
        showing, runs = claim.own.showing + claim.recorded.showing, claim.own.runs + claim.recorded.runs
        rows["Together"] = Count(showing, runs, claim.interval)
    return {label: count for label, count in rows.items() if count}


def _among(check: Check) -> str:
    return f" with this outcome: {check.branch}" if check.branch else ""


def in_brief(claim: Claim) -> str:
    """Say in a few words how many runs show a claim. Give "" if it does not count runs."""
    check = deciding(claim)
    if not check or check.summary:
        return ""
    own, recorded = claim.own, claim.recorded
    count = f"{check.showing} of {len(check.runs or [])} runs"
    if own and recorded:
        count = f"{own.showing} of this audit's {own.runs} runs"
        count += f" and {recorded.showing} of {recorded.runs} recorded ones"
    return f"Seen in {count}{_among(check)}."


def sentence(claim: Claim, runs: Mapping[str, UsedRun]) -> str:
    """Say how often a reader would get the result. Give "" if it does not count runs."""
    check = deciding(claim)
    if not check or check.summary or not check.runs:
        return ""
    share = f"{check.showing / len(check.runs) if claim.share is None else claim.share:.0%}"
    how_often = {"100%": "nearly all", "0%": "hardly any"}.get(share, f"about {share} of")
    opening = "Under that condition, and with these settings," if claim.condition else "With these settings"
    words = f"{opening} you would get this result in {how_often} runs{_among(check)}."
    if check.branch and claim.own:
        recorded = max(runs[name].recorded for name in claim.runs) if claim.recorded else 0
        words += f" {len(check.runs)} of all {len(claim.seeds) + recorded} runs have that outcome."
    return words


def small_print(claim: Claim) -> str:
    """Say how much of a share the verdict takes, and how sure the share is."""
    check, parts = deciding(claim), []
    if check and check.needed and not check.summary:
        parts.append(f"It holds from {check.needed:.0%} up.")
    if claim.interval:
        low, high = claim.interval
        parts.append(f"The 90% interval is {low:.0%} to {high:.0%}.")
    if claim.settled is False:
        parts.append("More runs could change the verdict.")
    return " ".join(parts)


def faulty(claim: Claim) -> list[str]:
    """Say how many of a claim's runs have diverged or are frozen, and how many of those pass."""
    check, sentences = deciding(claim), []
    runs = (check and check.runs) or []
    for fault, happened in (("diverged", "diverged"), ("frozen", "froze")):
        if passes := [run.passes for run in runs if run.fault == fault]:
            passing = sum(run.passes for run in runs)
            among = f", as did {sum(passes)} of the {passing} that pass" if any(passes) else ""
            sentences.append(f"{len(passes)} of these {len(runs)} runs {happened}{among}.")
    return sentences
