"""What is read from each kind of spelling. "?" stands for a numeral that is marked unclear."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit.text.sentences import Text
from lecture_audit.text.values import value_of


def numerals(source):
    return [numeral for sentence in Text(source).sentences for numeral in sentence.numerals]


def read(source):
    return "; ".join(
        "?" if each.meaning.unclear else f"{each.meaning} {each.value}".removeprefix("equal ")
        for each in numerals(source)
    )


def cases(table):
    rows = [line.rsplit(" => ", 1) for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("source", "expected"), [(a, b.strip("∅")) for a, b in rows])


@cases(r"""
偏差从未超过 2。 => at most 2
偏差并不大于 2。 => at most 2
偏差不能低于 2。 => at least 2
偏差未超出 2。 => at most 2
偏差没超过 2。 => at most 2
偏差不可能小于 2。 => at least 2
偏差小于等于 2。 => at most 2
偏差大于或等于 2。 => at least 2
偏差不到 2。 => less than 2
偏差高于约 2。 => more than 2
偏差超过了 2。 => more than 2
偏差最多只有 2。 => at most 2
至少需要 2 个样本。 => at least 2
用了 20 个以上。 => at least 20
偏差不在 2 以内。 => ?
没有哪次超过 2。 => ?
偏差很少超过 2。 => ?
偏差不等于 2。 => ?
偏差将近 2。 => about 2
最近 2 次都成功。 => 2
It doesn't exceed 2. => at most 2
It cannot be less than 2. => at least 2
It is no greater than 2. => at most 2
It never drops below 2. => at least 2
It is less than or equal to 2. => at most 2
It is less than 2. => less than 2
It has fewer than 2 modes. => less than 2
It takes up to 2 hours. => at most 2
It takes 2 hours or more. => at least 2
It takes 2 at most. => at most 2
It is just over 2. => more than 2
We ran 100+ trials. => at least 100
It costs more than $5. => more than 5
No run exceeds 2. => ?
It rarely exceeds 2. => ?
None of them is above 2. => ?
It is not 2. => ?
It is not within 2 of the truth. => ?
It is averaged over 5 seeds. => 5
We train over 5 seeds. => ?
It is not small, and exceeds 2. => more than 2
So x => 2 and y --> 3. => 2; 3
So x >= 2, y <= 3, z ≥ 4 and w &lt; 5. => at least 2; at most 3; at least 4; less than 5
So $0.1 < x \le 2$. => more than 0.1; at most 2
So $x < 2y$ and $x \not> 3$. => 2; at most 3
It is at or below 2. => at most 2
It is 2 or smaller. => at most 2
It is no better than 2. => ?
It takes a maximum of 2. => ?
It has sub-2% error. => less than 0.02
偏差最高 2。 => ?
偏差在 2 之下。 => less than 2
It can be as high as 2. => ?
偏差高达 2。 => ?
用了 20 个（含重复的）以上。 => at least 20
It is 2 (in all) or more. => at least 2
It is ~2, or ≈ 3. => about 2; about 3
""")
def test_bounds(source, expected):
    assert read(source) == expected


@cases(r"""
It is negative 2. => -2
Minus 2 is the slope. => -2
Take 5 minus 2. => 5; ?
It is &#8722;2, or \-3. => -2; -3
It is -**2**. => -2
It is −$2$. => -2
It is - 2 here. => ?
The gap – 2 in all – is small. => ?
It is x - 2. => 2
It is $-$2, $−$ 3, \(-\)4 or $b = -$5. => -2; -3; -4; -5
It is $\sim$2, $<$3 or 4$\pm$1. => about 2; less than 3; 4 ± 1
It is 4$-$19%, or x $-$ 2. => 0.04 to 0.19; 2
斜率是negative 2。 => -2
It costs $4-$5. => 4; 5
We lose -$20, or −€3. => -20; -3
斜率是负的 2。 => -2
It is ${-}2$, $\text{-}3$ or $-\mathbf{4}$. => ?; ?; ?
It is -(2), ⁻3 or ?4. => ?; ?; ?
斜率是—2。 => ?
It is $x - (2)$ or $-(1 - y)$. => 2; 1
要跑三、四天，或五或六天。 => ?; ?
It takes two or three hours. => ?
It is $a = -\,2$. => -2
气温是零下 5 度。 => -5
误差是正负 5。 => 5
斜率是负零点五。 => -0.5
It is ±2. => 2
It is 5 ± 2, $7 \pm 0.5$ or 3 +- 1. => 5 ± 2; 7 ± 0.5; 3 ± 1
It is 92.1% ± 0.3%. => 0.921 ± 0.003
It is 500 ± 5%. => ?
It is 5 ± 1e-2. => ?
It is 0.01 or 1e-3. => 0.01; 0.001
It is (92.1 ± 0.3)%. => ?
It is (1.5 ± 0.2) × 10^-3. => ?; 0.001
It lies in −3 to −1, or -3~1. => -3 to -1; -3 to 1
It lies in -3--1. => ?
It takes 2–5k steps, or 500–2k. => 2000 to 5000; 500 to 2000
要 1 到 2 万步，或者两三个小时。 => 10000 to 20000; 2 to 3
要二三十步、十几步或 30 多步。 => 20 to 30; 11 to 19; 30 to 40
准确率有七八成。 => 0.7 to 0.8
It is 1e-4 to 1e-3. => 0.0001 to 0.001
It fell from 0.9 to 0.1. => 0.9; 0.1
It rose from 4 to 19%. => ?; 0.19
It is between 4 and 19%. => ?; 0.19
The score was 5-3. => ?
""")
def test_signs_and_ranges(source, expected):
    assert read(source) == expected


@cases(r"""
It has 7 billion, 3bn or 2 thousand weights. => 7000000000; 3000000000; 2000
It has 3 hundred thousand weights. => ?
It has 7B weights. => ?
It has 5K or 5 M weights. => ?; ?
It is 5 per cent, $5\%$ or 5 %. => 0.05; 0.05; 0.05
It rose 5 percentage points. => ?
It takes 5ms, 4GB and is 3x faster. => 5; 4; 3
It is $2k$. => 2
It is $5\text{k}$. => ?
共 3 百万、2 千万、1.4 亿个词。 => 3000000; 20000000; 140000000
共 5 千克。 => 5
共一百二十三个、一千零五个、十万个。 => 123; 1005; 100000
误差是零点零五，或千分之五。 => 0.05; 0.005
占四分之三，或百分之百，或一半。 => 0.75; 1; 0.5
占 3 分之 1。 => ?; ?
共 3 万 5 千步。 => ?; ?
It is 2^10, 2^{-2}, 10**3 or 10<sup>3</sup>. => 1024; 0.25; 1000; 1000
It is 2·10⁻³, 2E+3 or $2 \cdot 10^{3}$. => 0.002; 2000; 2000
It is 1e999. => ?
It is 0.5² or √2. => ?; ?
It is 2 Million, or 5 mln. => 2000000; ?
It is 1.000.000 or 0.5(3). => ?; ?; 3
It is $\frac{-1.5}{2}$ or $1\frac12$. => -0.75; ?; 0.5
It is $10^{-3.5}$. => ?; -3.5
占九成五，降了两个数量级，用了两个半小时。 => 0.95; 2; ?
It takes 4 and a half hours, or 2 and three quarters. => ?; ?
用了 3 年半。 => ?
有数十亿参数，参数十分多。 => 2000000000 to 9000000000
It is 2*3*4. => 2; 3; 4
It is 1 1/2. => ?; ?
It is 0,5 here. => ?; ?
It is 12 500 here. => ?; ?
It is 1`2` here. => ?
共 two hundred个。 => 200
要二零一七个，或三四十五六个。 => ?; ?
It is 1,234,567.5 here. => 1234567.5
It is 1,23,456. => ?; ?
Sizes [128,256] and (1,000). => ?; 1000
It ends at 12:30. => ?; ?
It is ⅞ or 1⁄4. => 0.875; 0.25
It is ① or ٣. => ?
""")
def test_magnitudes_and_grouping(source, expected):
    assert read(source) == expected


@cases(r"""
We use an RTX 4090, Python 3.11, GPT-4 and v1.2.3. => ∅
见式 (4)、公式（2.1）和定理 3。 => ∅
See Eq. (4), Theorem 2.1, Fig. 3a and Table 2. => ∅
As in Smith (2016), Lee & Wu, 2014, and in 1998 too. => ∅
As in [@smith2015] and {cite}`lee2014`, {eq}`e1`. => ∅
It has (1) a head and (2) a tail. => ∅
It has one mode (2) only. => 2
It converges in 2000 steps. => 2000
It converges in 1990 updates. => ?
Batch 2016, say. => 2016
Momentum 2016, say. => ?
Per seed 2000 draws are made. => 2000
We fill the table 5 times. => 5
这张表 20 行，那幅图 64 像素。 => 20; 64
表 20 行。 => 20
Step 500 is best. => 500
由不等式 $2a > b$ 和方程 $7x = y$ 可得。 => 2; 7
特征图 64×32 太大。 => 64; 32
（1）先更新判别器。 => ∅
A line joins any two points. => ∅
It has n-1 degrees. => 1
十分重要，万一出错，千万不要慌，一一对应，三角形，二维。 => ∅
""")
def test_labels(source, expected):
    assert read(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("## 10 seeds suffice", "?"),
        ("## 0.5 is enough", "?"),
        ("## 9 Models\n\n## 10 seeds", ""),
        ("3.2 Results", "?"),
        ("2. Method\n\n2.5 seconds are saved\n\nDone.", "2.5"),
        ("The count is\n12. That is all.", "12"),
        ("It was 20\n5 of them failed.", "20; 5"),
        ("步数是 20\n5 个失败了。", "?"),
    ],
)
def test_numbers_that_start_a_line(source, expected):
    assert read(source) == expected


def in_chinese(number):
    """Of a whole number from 1 to 99,999,999."""
    if number >= 10_000:
        high, low = divmod(number, 10_000)
        return f"{in_chinese(high)}万" + ("" if not low else ("零" if low < 1000 else "") + in_chinese(low))
    digits = [(int(digit), unit) for digit, unit in zip(f"{number:04}", ("千", "百", "十", ""), strict=True)]
    spelled = "".join("零一二三四五六七八九"[digit] + unit if digit else "零" for digit, unit in digits)
    return spelled.strip("零").replace("零零", "零")


def spellings(value):
    """Each writes the value exactly, by a route of its own."""

    def times(power):
        return f"{value.scaleb(-power).normalize():f}"

    found = [f"{value:f}", f"{value:,f}"]
    found += [f"{value:,f}".replace(",", gap) for gap in ("_", "\u00a0", "\u202f")]
    for power, words in {
        -3: ["‰"],
        -2: ["%", " percent", "％"],
        3: ["k", " thousand", " 千"],
        4: [" 万"],
        6: ["M", " million", " 百万"],
        8: [" 亿"],
        12: [" 万亿", " trillion"],
    }.items():
        found += [times(power) + word for word in words]
    for power, raised in ((-4, "⁻⁴"), (12, "¹²")):
        found += [f"{times(power)}{form}" for form in (f"e{power}", f"×10{raised}", f" × 10^{power}")]
        found += [f"{times(power)}×10<sup>{power}</sup>", rf"${times(power)} \times 10^{{{power}}}$"]
    found += [f"百分之{times(-2)}", rf"${times(-2)}\,\%$"]
    whole, _, decimals = f"{value.normalize():f}".partition(".")
    if 10 <= int(whole) < 10**8:
        spelled = "".join("零一二三四五六七八九"[int(digit)] for digit in decimals)
        found.append(in_chinese(int(whole)) + (f"点{spelled}" if decimals else ""))
    return found


SENSES = {
    "equal": ["结果是 {}。", "It is {} here.", "结果是**{}**。"],
    "about": ["结果约为 {}。", "结果是 {} 左右。", "It is roughly {} here."],
    "at most": ["结果没有超过 {}。", "结果在 {} 以内。", "It never exceeds {} here.", "It is ≤ {} here."],
    "at least": ["结果不低于 {}。", "结果是 {} 以上。", "It is no less than {} here."],
    "less than": ["结果小于 {}。", "结果不足 {}。", "It is below {} here."],
    "more than": ["结果超过 {}。", "It is greater than {} here.", "It is &gt; {} here."],
}
VALUES = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places), st.integers(1, 10**8), st.integers(0, 5)
)


@given(value=VALUES, sign=st.sampled_from(["", "-", "−", "&minus;", "+"]), sense=st.sampled_from([*SENSES]))
def test_a_value_in_any_spelling_reads_back_with_its_sense(value, sign, sense):
    wanted = float(value if sign in "+" else -value)
    for index, spelling in enumerate(spellings(value)):
        frames = SENSES[sense]
        source = frames[index % len(frames)].format(sign + spelling)
        (numeral,) = numerals(source)
        assert (numeral.value.low, numeral.value.high, str(numeral.meaning)) == (wanted, wanted, sense), (
            source
        )
        assert not numeral.meaning.unclear, source
        assert value_of(numeral.printed) == numeral.value, source


@given(
    ends=st.lists(st.integers(1, 999), min_size=2, max_size=2, unique=True).map(sorted),
    link=st.sampled_from(["–", "-", "~", " to ", " 到 ", "至", "--"]),
    unit=st.sampled_from(
        [("", 0), ("%", -2), ("‰", -3), ("k", 3), (" million", 6), (" 万", 4), ("×10⁻³", -3)]
    ),
    both=st.booleans(),
)
def test_a_range_shares_its_unit(ends, link, unit, both):
    (numeral,) = numerals(f"It is {ends[0]}{unit[0] if both else ''}{link}{ends[1]}{unit[0]} here.")
    assert [numeral.value.low, numeral.value.high] == [float(Decimal(end).scaleb(unit[1])) for end in ends]
    assert (numeral.meaning.unclear, value_of(numeral.printed)) == ("", numeral.value)
