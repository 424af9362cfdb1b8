import pytest

from lecture_audit.text.labels import own_sections


@pytest.mark.parametrize(
    ("before", "expected"),
    [("见", ["2.3"]), ("本讲 ", ["2.3"]), ("本文的", ["2.3"]), ("第 9 讲 ", []), ("论文 ", [])],
)
def test_only_a_reference_to_this_very_text_is_its_own(before, expected):
    assert list(own_sections("§2.3", before, "")) == expected
