import pytest

from lecture_audit.text.sentences import Text


@pytest.mark.parametrize(
    ("before", "expected"),
    [("见", ["2.3"]), ("本讲 ", ["2.3"]), ("本文的", ["2.3"]), ("第 9 讲 ", []), ("论文 ", [])],
)
def test_only_a_reference_to_this_very_text_is_its_own(before, expected):
    assert list(Text(f"{before}§2.3").sentences[0].refers) == expected
