"""How far a document can be trusted, in one line that is made from its results."""

from lecture_audit.model.schema import Results
from lecture_audit.model.wording import counted

from .outline import Document

MOST = 0.75  # the share of a document's judged claims that have to hold before we say that most of it does


def _has_gaps(name: str, results: Results) -> bool:
    differs = any(each.document == name and each.state != "changed" for each in results.differences)
    differs |= any(each.document == name and each.state == "unclaimed" for each in results.notes)
    return differs or bool(name in results.documents and results.documents[name].unaudited)


def verdict_in_words(document: Document, results: Results) -> str:
    """Give the line. It never speaks of the whole while a claim lacks evidence, or a sentence a claim."""
    claims = [claim for claim in document.in_group("claim") if claim.verdict != "unverifiable"]
    judged = [claim for claim in claims if claim.verdict not in ("not-run", "error")]
    if not judged:
        return "Nothing in this text has been judged, so the audit gives no reason to trust it."
    holding = sum(claim.verdict == "holds" for claim in judged)
    is_whole = len(judged) == len(claims) and not (
        _has_gaps(document.name, results) or document.in_group("repaired")
    )
    scope = "what we checked" if is_whole else "what we could check so far"
    if holding == len(judged):
        return f"All of {scope} holds."
    errors, slips = len(document.mistakes("error")), len(document.mistakes("slip"))
    found = counted(errors, "error") if errors else counted(slips, "slip") if slips else ""
    if holding < MOST * len(judged):
        has = f", and it has {found}" if found else ""
        return f"Read this text with care: {holding} of {counted(len(judged), 'claim')} hold as written{has}."
    return f"Most of {scope} holds" + (
        f", but the text has {found}." if found else ", and we found nothing wrong."
    )
