from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit.text.sentences import Text
from lecture_audit.text.values import value_of

WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def numerals(source):
    return [numeral for sentence in Text(source).sentences for numeral in sentence.numerals]


@pytest.mark.parametrize(
    ("spelling", "low", "high", "unit"),
    [
        ("−0.84", -0.84, -0.84, 0.01),
        ("-0.840", -0.84, -0.84, 0.001),
        ("–0.84", -0.84, -0.84, 0.01),
        ("$= - 1$", -1, -1, 1),
        ("6,000", 6000, 6000, 1),
        ("$6{,}000$", 6000, 6000, 1),
        ("６，０００", 6000, 6000, 1),
        ("6，000", 6000, 6000, 1),
        ("20 万", 2e5, 2e5, 1e4),
        ("1e-3", 1e-3, 1e-3, 1e-3),
        (r"$1.8 \times 10^{-15}$", 1.8e-15, 1.8e-15, 1e-16),
        ("1.8×10⁻¹⁵", 1.8e-15, 1.8e-15, 1e-16),
        ("$10^{-13}$", 1e-13, 1e-13, 1e-13),
        (r"$\frac14$", 0.25, 0.25, 0),
        (r"$\tfrac{1}{4}$", 0.25, 0.25, 0),
        ("1/4", 0.25, 0.25, 0),
        ("¼", 0.25, 0.25, 0),
        ("90.2%", 0.902, 0.902, 0.001),
        (r"$90.2\%$", 0.902, 0.902, 0.001),
        ("**90.2**％", 0.902, 0.902, 0.001),
        *((f"4{dash}19%", 0.04, 0.19, 0.01) for dash in ["-", "–", "—", "~", "～", " – ", " 到 ", "% to "]),
        ("−2 到 −1", -2, -1, 1),
        ("千分之几", 0.002, 0.009, 0.001),
        ("百分之九十", 0.9, 0.9, 0.01),
        ("三个种子", 3, 3, 1),
        ("两个种子", 2, 2, 1),
        ("十二层", 12, 12, 1),
        ("两万五", 25_000, 25_000, 1),
        ("几百到三千多", 200, 4000, 1),
    ],
)
def test_spellings_keep_their_meaning(spelling, low, high, unit):
    (numeral,) = numerals(f"结果是 {spelling} 呢。")
    assert (numeral.value.low, numeral.value.high, numeral.value.unit) == (low, high, unit)
    assert value_of(numeral.printed) == numeral.value


@pytest.mark.parametrize(
    ("source", "sense"),
    [
        ("约 ±0.3", "about"),
        ("0.3 左右", "about"),
        ("roughly 0.3", "about"),
        ("0.3 以内", "at most"),
        ("不超过 0.3", "at most"),
        (r"$x \leq 0.3$", "at most"),
        ("超过 0.3", "at least"),
        ("不低于 0.3", "at least"),
        ("正好 0.3", "equal"),
    ],
)
def test_bounds_and_about(source, sense):
    assert [numeral.meaning.sense for numeral in numerals(f"{source}。")] == [sense]


@pytest.mark.parametrize(
    "source",
    [
        "见 §3.4、§9–13 和 slides 18–19。",
        "第 9、10 讲的练习 6，表 2，代码 03 第 1–2 部分。",
        "Nowozin et al. 2016; Fall 2023; 2023 年; 2023-10-30.",
        "W1, CS236, toy2d.py, Wasserstein-1, 1-Lipschitz, χ², $x_0$, $I_{2}$.",
        "一个分布和两个模式，同一个初值，第四行，十分重要。",
        "https://example.org/abs/1406.2661",
        "```\nx = 5\n```",
        "---\ndraft: 3\n---\nText.",
        "Text <!-- 12 --> here.",
        "3.1 A heading\n\n3.2 Another\n\n1. An item.\n2. Another.",
    ],
)
def test_structural_numerals_are_not_quantities(source):
    assert numerals(source) == []


@pytest.mark.parametrize(
    ("source", "values"),
    [
        ("Adam 2000 步", [2000]),
        ("After 2000 rolls", [2000]),
        ("2.5 倍的加速", [2.5]),
        ("a width of 2000", [2000]),
        ("32 × 2，2,000 步", [32, 2, 2000]),
        ("32x2", [32, 2]),
        ("$x - 2y$", [2]),
        ("$(0,1)$ and $1 - 2$", [0, 1, 1, 2]),
        ("代表 5 个", [5]),
        ("0.37 是平均偏差", [0.37]),
        ("It costs $5 and $6.", [5, 6]),
        ("值是 0.\n84 呢", [0.84]),
    ],
)
def test_quantities_that_look_like_something_else(source, values):
    assert [numeral.value.low for numeral in numerals(source)] == values


@given(
    digits=st.integers(-(10**8), 10**8),
    places=st.integers(0, 6),
    minus=st.sampled_from("-−"),
    grouped=st.booleans(),
    wide=st.booleans(),
    frame=st.sampled_from(["值为{}。", "It is {} here.", "值 **{}** 呢", "（{}）"]),
)
def test_any_decimal_is_read_with_its_precision(digits, places, minus, grouped, wide, frame):
    value = Decimal(digits).scaleb(-places)
    spelling = f"{value:,f}" if grouped else f"{value:f}"
    spelling = spelling.translate(WIDE) if wide else spelling.replace("-", minus)
    source = frame.format(spelling)
    (numeral,) = numerals(source)
    assert (numeral.value.low, numeral.value.unit) == (float(value), float(Decimal(1).scaleb(-places)))
    assert source[numeral.start : numeral.end] == spelling


@pytest.mark.parametrize(
    ("formula", "notation", "values"),
    [
        (r"x_i^2 + 3", ["2"], ["3"]),
        (r"\sum_{i=1}^{20} x_{i+1} = 5", ["1", "20", "1"], ["5"]),
        (r"e^{-\frac{x^2}{4}} \cdot 7 y^{-1}", ["2", "4", "-1"], ["7"]),
        (r"\sqrt[3]{8} + 0.5^2", ["3", "2"], ["8", "0.5"]),
        (r"a < 10^{-13} + 2^{10}", [], ["10^{-13}", "2^{10}"]),
    ],
)
def test_indices_and_exponents_are_notation(formula, notation, values):
    found = numerals(f"So ${formula}$ holds.")
    assert [each.printed for each in found if each.notation] == notation
    assert [each.printed for each in found if not each.notation] == values


PIECES = [
    *"0123456789-−+~.,%$\\{}^|*_#/ \n。（）e几三十万多到个²٣",
    "10^",
    r"\frac",
    "分之",
    "$$",
    "<!--",
    "-->",
    "```",
    "|---|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@pytest.mark.parametrize("frame", ["{}", "a | b\n-|-\n{}", "值 ${}$ 呢"])
def test_no_text_breaks_the_reader(frame, source):
    for numeral in numerals(frame.format(source)):
        assert numeral.meaning.unclear or value_of(numeral.printed) == numeral.value
