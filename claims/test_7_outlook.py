"""§7 and §8. The summary in §9 repeats earlier statements, and is bound with them."""

from lecture_audit.claims import Claims

claim = Claims("lecture10")


@claim.unverifiable(
    "summary.likelihood", reason="It is about practice at large, and refers to another lecture."
)
def test_samples_and_likelihood():
    """In practice, good samples and high likelihood do not go together."""


@claim.unverifiable("outlook.papers", reason="It describes other papers.")
def test_later_work():
    """Later work uses these ideas in preference alignment, flow matching and diffusion."""
