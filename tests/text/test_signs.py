"""Mathematics that is typed without `$` shares its characters with quotes and emphasis."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit.text.sentences import Text


def reading(source, plain):
    sentences = Text(source, plain).sentences
    return [(each.fingerprint, [(n.value, n.meaning) for n in each.numerals]) for each in sentences]


FRAMES = [
    "So {} is what we get.",
    "于是{}就是结果。",
    "So `{}` is what we get.",
    "It's 'plain' that {} is the **best** one.",
    "所谓”最优”，指 **下界** 里的 {}。",
]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("f'(x)", "f(x)"),
        ("f’(x)", "f(x)"),
        ("f′′(x)", "f′(x)"),
        ("f″(x)", "f′(x)"),
        ('f"(x)', "f'(x)"),
        ("tanh'(x)", "tanh(x)"),
        ("f_1'(x)", "f_1(x)"),
        ("X'X", "XX"),
        ("c' = c", "c = c"),
        ("f'(x) + g'(x)", "f(x) + g(x)"),
        ("T*", "T"),
        ("θ*", "θ"),
        ("f** = f", "f* = f"),
        ("f*(t) + g*(t)", "f(t) + g(t)"),
        ("(f + g)*", "(f + g)"),
        ("D^{*}(x)", "D^{}(x)"),
        ("x**y", "x*y"),
        ("a==b", "ab"),
        ("x²", "x₂"),
        ("$x²$", "$x₂$"),
        ("eˣ", "ex"),
        ("a<b and c>d", "a<b or c>d"),
        ("q<p and p>r", "q<p or p>r"),
    ],
)
def test_a_sign_is_part_of_the_wording(true, false, plain):
    for frame in FRAMES:
        assert reading(frame.format(true), plain) != reading(frame.format(false), plain), frame


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    ("one", "other"), [("f'(x)", "f′(x)"), ("f'(x)", "f’(x)"), ("f''(x)", "f″(x)"), ("f''(x)", 'f"(x)')]
)
def test_a_prime_may_be_typed_in_any_way(one, other, plain):
    for frame in FRAMES:
        assert reading(frame.format(one), plain) == reading(frame.format(other), plain), frame


@given(
    frame=st.sampled_from(["So T* is {} here.", "所以GAN{}更好，f'(x) 也是。", "{} is f*, and it's 0.5."]),
    words=st.sampled_from(["最优的", "最优的 D", "最优的f(x)"]),
    marks=st.sampled_from(["* *", "** **", "*** ***", "== ==", "' '", "‘ ’", '" "', "“ ”", "” ”", "「 」"]),
    plain=st.booleans(),
)
def test_a_pair_around_words_is_markup(frame, words, marks, plain):
    assert reading(frame.format(marks.replace(" ", words)), plain) == reading(frame.format(words), plain)


def test_an_escaped_star_is_a_star():
    assert reading(r"So T\* is best.", False) == reading("So T* is best.", False)


def test_a_tag_with_attributes_is_still_markup():
    assert reading('So <a href="x.html">this</a> is <b >it</b>.', False) == reading("So this is it.", False)
