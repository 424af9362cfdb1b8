"""What the reader makes of words about runs, and of spellings that it once misread."""

import pytest

from lecture_audit.text.sentences import Text


def read(source):
    numerals = [each for sentence in Text(source).sentences for each in sentence.numerals]
    return ["?" if each.meaning.unclear else each.meaning.said_of(each.value) for each in numerals]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("The median over 12 seeds is 78%.", ["12", "a median of 0.78 over 12 seeds"]),
        ("Over 12 seeds, the median is 3.", ["12", "a median of 3 over 12 seeds"]),
        ("It is 34–98% over twelve seeds.", ["0.34 to 0.98 over 12 seeds", "12"]),
        ("十二个种子的中位数是 78%，基线是 9%。", ["12", "a median of 0.78 over 12 seeds", "0.09"]),
        ("偏差为 0.3（中位数），基线为 0.5。", ["a median of 0.3", "0.5"]),
        ("The error is 0.3, averaged over 5 seeds.", ["a mean of 0.3 over 5 seeds", "5"]),
        ("五个种子的平均偏差是 0.3。", ["5", "a mean of 0.3 over 5 seeds"]),
        ("Mean accuracy is 92.1 ± 0.3% over 5 runs.", ["a mean of 0.921 ± 0.003 over 5 seeds", "5"]),
        ("The Gaussian's mean is −0.8 on five seeds.", ["-0.8", "5"]),
        ("平均偏差是 0.3。", ["0.3"]),
        ("The median is 3 on 5 seeds and 4 on 9 seeds.", ["a median of 3", "5", "4", "9"]),
        ("Over 12 seeds failed.", ["?"]),
    ],
)
def test_summaries(source, expected):
    assert read(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It is three times larger after twenty-five steps.", ["3", "25"]),
        ("We drew two million, then a thousand samples.", ["2000000", "1000"]),
        ("Use three to five seeds.", ["3 to 5"]),
        ("One of two components has a hundredth of it.", []),
        ("Take two hundred and fifty steps, or half a million.", ["?", "?", "?"]),
        (r"Set $\mu = -\sigma^2/2$ and $x^2 \pm 1$ and $n/2 \pm 1$.", ["2", "2", "2", "1", "2", "1"]),
        ("It drops by 5% to 0.3.", ["0.05", "0.3"]),
        ("准确率提高了 5% 至 90%。", ["0.05", "0.9"]),
        ("It is 5% to 0.3.", ["?"]),
        ("It falls from 5 to 3 million.", ["?", "3000000"]),
        (r"So $x \nleq 3$, $y \lessapprox 4$ and z ≮ 5.", ["more than 3", "at most 4", "at least 5"]),
        (
            "偏差 0.1 不到，样本不止 100 个，步数 200 出头。",
            ["less than 0.1", "more than 100", "more than 200"],
        ),
        ("快了 2 倍多，试了 10 来次，梯度几乎为 0。", ["more than 2", "about 10", "about 0"]),
        ("斜率是负三，不分胜负三局。", ["-3"]),
        ("It lost 12 pct. 下降了 3 个点。", ["?", "?"]),
        ("In the early 1980s. 20 世纪 90 年代。", []),
    ],
)
def test_words_and_neighbours(source, expected):
    assert read(source) == expected


def test_only_one_quantity_is_vague():
    numerals = Text("有千分之几，或 4–19%。").sentences[0].numerals
    assert [each.value.vague for each in numerals] == [True, False]


def test_an_escaped_sign_ends_its_numeral():
    text = Text(r"It is 80\% of all.")
    (numeral,) = text.sentences[0].numerals
    assert text.source[numeral.start : numeral.end] == r"80\%"
