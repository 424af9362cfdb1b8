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


@pytest.mark.parametrize(
    "source", ["Café: 5 ± 2 – “naïve”.", "The author’s 3", "A naïve 3", "At 20°C it is 3"]
)
def test_windows_1252_is_refused_by_name(source):
    with pytest.raises(Unusable, match=r"line 2 .* Windows-1252\. Save it as UTF-8"):
        read(f"Title\n{source}".encode("cp1252"))


@pytest.mark.parametrize("stray", [b"\x92", b"\x92s", b"\x93a\x94"])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(stray):
    for index, character in enumerate(CHINESE):
        line = CHINESE.count("\n", 0, index) + 1
        with pytest.raises(Unusable, match=f"line {line} has a byte of another encoding"):
            read(CHINESE[:index].encode() + stray + (character + CHINESE[index + 1 :]).encode())


def test_a_stray_byte_is_refused_even_where_the_rest_fits_gb18030():
    content = "2. Means · the die".encode() + b"\x92s mean"
    assert content.decode("gb18030")
    with pytest.raises(Unusable, match="line 1 has a byte of another encoding"):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("source", [DICE, CHINESE, "It is 3."], ids=len)
def test_utf16_needs_its_byte_order_mark(source, encoding):
    with pytest.raises(Unusable, match=r"without a byte order mark.* Save it as UTF-8"):
        read(source.encode(encoding))


@pytest.mark.parametrize(
    "source", ["差是 −0.02。", "差是−0.02。", "• 一项", "用 χ² 检验。", "在 10⁻³ 以内。"]
)
def test_a_lossy_save_as_gbk_is_refused(source):
    with pytest.raises(Unusable, match=r"line 2 .* GBK .* save it as UTF-8"):
        read(f"标题\n{source}".encode("gbk", "replace"))
