"""Files in the encodings in which people save them."""

from pathlib import Path

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.text.files import text_of

DICE = (Path(__file__).parents[2] / "examples/dice.md").read_text(encoding="utf-8")
CHINESE = "# 骰子\n\n我们掷了六千次骰子，均值与理论值之差是 −0.02。\n\n• χ² 检验也没有发现问题。\n"
TRADITIONAL = "我們擲了六千次骰子，平均值與理論值的差是 0.02，所以這顆骰子是公平的。"


def read(content):
    return text_of(content, Path("note.md")).source


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    "source",
    [DICE, CHINESE, TRADITIONAL, "χ² = 3", "均值 3", "均值是多少?是 3。", "什么是均值 ?\n样本(?)的平均。"],
    ids=len,
)
def test_a_text_is_read_as_it_was_saved(source, encoding):
    assert read(source.encode(encoding)) == source


def assert_refused_or_in_doubt(content):
    """Bytes of another encoding may also be valid GB18030. Every difference of such a text then says so."""
    try:
        is_named = text_of(content, Path("note.md")).is_gb18030
    except Unusable as error:
        is_named = "Windows-1252" in str(error)
    assert is_named


@pytest.mark.parametrize(
    "source", ["Café: 5 ± 2 – “naïve”.", "The author’s 3", "A naïve 3", "At 20°C it is 3"]
)
def test_windows_1252_never_passes_without_a_word(source):
    assert_refused_or_in_doubt(f"Title\n{source}".encode("cp1252"))


@pytest.mark.parametrize("stray", [b"\x92", b"\x92s", b"\x93a\x94"])
def test_a_stray_byte_in_utf8_never_passes_without_a_word(stray):
    for index in range(len(CHINESE)):
        assert_refused_or_in_doubt(CHINESE[:index].encode() + stray + CHINESE[index:].encode())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("source", [DICE, CHINESE, "It is 3."], ids=len)
def test_utf16_needs_its_byte_order_mark(source, encoding):
    with pytest.raises(Unusable, match=r"with a byte order mark.* save it as UTF-8"):
        read(source.encode(encoding))
