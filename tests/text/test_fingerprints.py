"""Which edits change a fingerprint, and which do not."""

import hashlib
import subprocess
import sys

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lecture_audit.text.fingerprints import _SYNONYMS
from lecture_audit.text.sentences import Text


def fingerprints(source, plain=False):
    return [each.fingerprint for each in Text(source, plain).sentences]


def pairs(table):
    rows = [line.replace("⏎", "\n").split("  /  ") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("one", "other"), rows)


GOLDEN = [
    (
        "The mean of 6,000 rolls is −3.50 ± 0.02. It is not 5K, nor five seeds' worth!",
        "92540ca535403d84 08f9e5514e5b8951",
    ),
    (
        "我们掷了三百次骰子（见 §2.1、表 2 和第 3 讲）——“公平”的骰子误差约 4–19%。真的吗？",
        "eb252ade29437408 cf66e456099fdbb7",
    ),
    (
        "So $\\left\\| \\frac{x_{i}}{2} \\right\\|^2 \\leq \\mathbb{E}_{\\text{data}}["
        "\\alpha \\mid y]\\,\\dots$ holds.",
        "04203d5b58fd19f0",
    ),
    (
        "We define\n\n$$\na \\\\ -b = \\{c\\},\n$$\n\nwhere f'(x) * T* >= 8 x 4. "
        "Then $u$ $v$ follow, e.g. in Fig. 3a.",
        "900868a86ae44293 466f14fdaa49b94b bd4cec72624067d6",
    ),
    (
        "## 2.1 Results\n\n1. **Step 500** is [best](a.html)[^1]: see slides 4--6.\n"
        "2. (1) Lee (2014) says so...",
        "67f7bd52235d7f21 e2d9cf6ae04026eb 34b4954a3c8b4061",
    ),
    (
        "| die | $|x|$ |\n|---|---|\n| d6 | 3.5 |",
        "ad91c2f3336c8889 ab1c75c95d314dd5 ad2f7464ba3abb88 e730ec97b89944e6",
    ),
    (
        '> [!NOTE]\n> It is fair{% note "It has 6 sides." %}, says @lee14, at https://example.org/a?b=1.',
        "b4463dd6225b46f9",
    ),
    (
        "• 特征图 64×64，x<sup>2</sup> 与 \\|θ_1\\| 相同。",
        "cbc90950b9b5939c",
    ),
]


@pytest.mark.parametrize(("source", "pinned"), GOLDEN)
def test_fingerprints_never_change(source, pinned):
    """Users' ledgers hold fingerprints. If this fails, undo the change: it would need a migration."""
    assert " ".join(fingerprints(source)) == pinned


def test_the_table_of_synonyms_never_changes():
    """Adding a synonym changes stored fingerprints just as removing one does."""
    assert hashlib.sha256(repr(sorted(_SYNONYMS.items())).encode()).hexdigest()[:16] == "c02e2303a1409511"


def test_fingerprints_and_cuts_need_no_reading_of_numerals():
    code = "import sys, lecture_audit.text.prose, lecture_audit.text.hiding, lecture_audit.text.blocks"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)"]
    loaded = {
        name.rpartition("lecture_audit.text.")[2]
        for name in subprocess.check_output(command, text=True).split()
    }
    assert "fingerprints" in loaded
    assert not loaded & {"numerals", "values", "senses", "surroundings"}


@pairs(r"""
So $a+b\,c \quad d$ holds.  /  So $ a + b c d$ holds.
So $\left( \frac{1}{n} \right)$ holds.  /  So $\big(\tfrac1n\big)$ holds.
So $\displaystyle\sum\limits_{i} x^{2}$ holds.  /  So $\sum_i x^2$ holds.
So $\mathbb{E}_{\text{data}}$ holds.  /  So $\mathbb E_\mathrm{data}$ holds.
So $x^{T}$ is $\hat{y}$ here.  /  So $x^T$ is $\hat y$ here.
So $\frac{a}{b}$ is $x_{\text{a}}$ or $y^{\top}$ here.  /  So $\frac ab$ is $x_\text{a}$ or $y^\top$ here.
So $\text{not able}$ holds.  /  So $\text{not  able}$ holds.
So $x$ is $y$ here.  /  So x is y here.
So $L_\text{test}$ falls.  /  So $L_\textrm{test}$ falls.
So $q(z|x)$ is wide.  /  So $q(z \mid x)$ is wide.
So $||v||$ is small.  /  So $\lVert v \rVert$ is small.
So $\|v\|$ is small.  /  So ‖v‖ is small.
So $\sigma \leq \mu \to \infty$ holds.  /  So σ ≤ μ → ∞ holds.
So $a \neq b \ge c$ holds.  /  So $a \ne b$ >= $c$ holds.
So $f'(x), \ldots, g$ hold.  /  So $f^{\prime}(x), \dots, g$ hold.
So $\{a\}$ is a set.  /  So $\lbrace a \rbrace$ is a set.
So $v^2/n$ is it.  /  So $`v^2/n`$ is it.
So $v^2/n$ is it.  /  So \(v^2/n\) is it.
So $\alpha$x is it.  /  So $\alpha x$ is it.
We get $$a = b.$$  /  We get⏎⏎``` math⏎a = b.⏎```
The grid is 8 x 4 wide.  /  The grid is $8 \times 4$ wide.
It is tight.  /  > [!WARNING]⏎> It is tight.
It is tight.  /  - It is _tight_
It is tight.  /  3) It is **[tight](a.html)**[^1]:
The GANs win.  /  The **GAN**s win.
It is tight — or nearly.  /  It is tight -- or nearly.
It is tight—or nearly.  /  It is tight---or nearly.
它很紧——几乎如此。  /  它很紧------几乎如此。
It is a "tight" *bound*.  /  It is a⏎"tight"⏎*bound*.
A Jensen–Shannon bound.  /  A Jensen--Shannon bound.
From 2014–2016 on.  /  From 2014--2016 on.
It's "tight", and so on...  /  It’s “tight”, and so on…
It lies in [0, 1] if a_b < c.  /  It lies in \[0, 1\] if a\_b \< c.
R & D costs $5.  /  R &amp; D costs \$5.
It is a café.  /  It is a café.
用GAN生成3张图（很快）。  /  用 GAN 生成 3 张图 (很快).
See §2.1 and slides 4–6.  /  See §12 and slides 10--12.
See Fig. 2, Table 3 and Eq. (4).  /  See Fig.&nbsp;3, Table 4.1 and Eq. (15).
见图 2、表 3、式 (4)、练习 5 和第 6 讲。  /  见图 3、表 4、式 (5)、练习 16 和第 7 讲。
（1）先更新判别器。  /  （2）先更新判别器。
## 2.1 Results {#2-results}  /  ### 3.4 Results
""")
def test_a_harmless_spelling_is_ignored(one, other):
    assert fingerprints(one) == fingerprints(other) != []


@pytest.mark.parametrize("plain", [False, True])
@pairs(r"""
So $a - -b$ holds.  /  So $a - b$ holds.
So $a--b$ holds.  /  So $a-b$ holds.
So a − −b holds.  /  So a − b holds.
So a−−b holds.  /  So a−b holds.
It is --0.5 here.  /  It is -0.5 here.
It lies in -3--1.  /  It lies in -3-1.
The gap—5 in all.  /  The gap-5 in all.
So $|v|$ is small.  /  So $\|v\|$ is small.
So $a\{b\}$ holds.  /  So $a{b}$ holds.
So {a} is a set.  /  So a is a set.
So $\text{not able}$ holds.  /  So $\text{notable}$ holds.
So `*a` is `b*` here.  /  So `a` is `b` here.
So `*a*` is it.  /  So `a` is it.
So $a \\ b$ holds.  /  So $a \ b$ holds.
So $e^{-st}$ holds.  /  So $e^-st$ holds.
So $x^{12}$ holds.  /  So $x^12$ holds.
So $\frac{ab}{c}$ holds.  /  So $\frac{a}{bc}$ holds.
So $\text{ab}c$ holds.  /  So $\text{a}bc$ holds.
So $x \sim p$ holds.  /  So $x ~ p$ holds.
以骰子为例 6 面都有。  /  以骰子为例 8 面都有。
再练习 3 遍。  /  再练习 5 遍。
So $\ln x$ holds.  /  So $ln x$ holds.
So $\mathbb{R}$ holds.  /  So $R$ holds.
So ℝ holds.  /  So R holds.
So $\epsilon$ holds.  /  So $\varepsilon$ holds.
So $f(a,b)$ holds.  /  So $f(a\,b)$ holds.
So $f$'(x) + $g$'(x) holds.  /  So $f$(x) + $g$(x) holds.
So θ_1 holds.  /  So θ1 holds.
So n * d holds.  /  So n ** d holds.
So n * d holds.  /  So n d holds.
So a*b + c*d holds.  /  So ab + cd holds.
So (a)*(b)*(c) holds.  /  So (a)(b)(c) holds.
It is not able.  /  It is notable.
We drew 12 500 points.  /  We drew 12500 points.
It is at (1, 234).  /  It is at (1,234).
It is 0.74.  /  It is 0.740.
It is tight.  /  It is tight?
由不等式 $2a \le b$ 可得。  /  由不等式 $5a \le b$ 可得。
见公式 $2$ 的值。  /  见公式 $5$ 的值。
解方程 2 + x = 1 即可。  /  解方程 5 + x = 1 即可。
特征图 16 太大。  /  特征图 32 太大。
如图 64×64 所示。  /  如图 32×64 所示。
代码 200 就够了。  /  代码 300 就够了。
Step 5 is where it turns.  /  Step 9 is where it turns.
We fill Table 5 times.  /  We fill Table 9 times.
See slide 4.  /  See slide 4-6.
Smith (2014) shows it.  /  Smith (2016) shows it.
It follows @smith14.  /  It follows @lee16.
The mean is `r mean(x)` here.  /  The mean is `r sd(x)` here.
It is fair{% note "A. It has 6 sides." %} here.  /  It is fair{% note "A. It has 8 sides." %} here.
It is fair. {{< var sides >}}  /  It is fair. {{< var faces >}}
""")
def test_a_change_of_meaning_is_noticed(one, other, plain):
    assert fingerprints(one, plain) != fingerprints(other, plain)


@given(
    parts=st.lists(
        st.sampled_from(["x^@", "x_@", r"\hat@", r"\mathbb@", r"\frac@@", "y", "+"]), min_size=1, max_size=4
    ),
    argument=st.sampled_from(["a", r"\beta"]),
    frame=st.sampled_from(["So ${}$ holds.", "于是${}$成立。", "${}$"]),
)
def test_idle_braces_never_count(parts, argument, frame):
    formula = frame.format(" ".join(parts))
    assert fingerprints(formula.replace("@", f"{{{argument}}}")) == fingerprints(
        formula.replace("@", f" {argument} ")
    )


def test_a_backslash_counts_in_copied_tex():
    assert fingerprints(r"So \|v\| is small.", plain=True) != fingerprints("So |v| is small.", plain=True)


def test_a_template_ends_no_sentence_and_joins_none():
    assert len(Text('It is fair{% note "A. B." %} here.{% cite c %} It is cheap.').sentences) == 2


ANYWHERE = ["7", "-0.25", "−0.25", "+3", "12.5%", "6,000", "1e-3", "0.5~0.7", "9.1 ± 0.3", "1/4", "10^{-13}"]
TEX = [r"12.5\%", r"5\,\%", r"\frac14", r"\tfrac{1}{4}", r"1.8 \times 10^{-15}", r"9 \pm 2", "6{,}000", "- 1"]
PROSE = [
    *("4–19%", "4--19%", "−3–−1", "3 to 5", "2 million", "5k", "20 万", "６，０００", "10⁻³", "¼", "**8**"),
    *("negative 3", "twenty-five", "two million", "负三十", "三百", "百分之五", "两万多", "$-$0.5", "−$2$"),
    *(f"${each}$" for each in ANYWHERE + TEX),
]
FRAMES = {
    "It takes {} steps, and then {} steps (§2).": ANYWHERE + PROSE,
    "先走{}步，再走 “{} 步”。": ANYWHERE + PROSE,
    "a | b\n-|-\nrow | {} steps; {} steps": ANYWHERE + PROSE,
    r"So $x = {}$ and $y \leq {},\ z$ hold.": ANYWHERE + TEX,
}


@pytest.mark.parametrize("frame", FRAMES)
@settings(max_examples=150)
@given(data=st.data())
def test_putting_the_old_numerals_back_gives_the_old_fingerprint(frame, data):
    spellings = st.tuples(*[st.sampled_from(FRAMES[frame])] * 2)
    old, new = (Text(frame.format(*data.draw(spellings))).sentences[-1] for _ in range(2))
    assume(len(old.numerals) == len(new.numerals) == 2)  # English words count nothing in Chinese
    printed = dict(zip(new.numerals, [each.printed for each in old.numerals], strict=True))
    assert new.fingerprint_with(printed) == old.fingerprint


def test_putting_numerals_back_hides_no_other_edit():
    old, new = (Text(source).sentences[0] for source in ("It is 5 here.", "It is not 6 here."))
    assert new.fingerprint_with({new.numerals[0]: "5"}) != old.fingerprint


def test_a_cell_may_be_taken_without_its_labels():
    cell, alone = Text("f | sd\n-|-\na | about 5").sentences[-1], Text("about 5").sentences[0]
    bare = cell.without_labels()
    assert cell.fingerprint != bare.fingerprint == alone.fingerprint
    assert (cell.words, bare.words) == (("a", "|", "sd", "|", "about", "#"), ("about", "#"))
    assert (bare.numerals[0], bare.start, bare.end) == (cell.numerals[0], cell.start, cell.end)
    assert alone.without_labels() is alone
