"""The note on InfoGAN: mutual information, a lemma, and the variational bound.

A joint distribution has X, or the code, along its rows.
"""

from math import log

import torch
from hypothesis import given
from hypothesis import strategies as st

from fixtures.finite import PEAK, best_discriminator, entropy, exactly, joints, kl, masses, numbers, pairs
from fixtures.infogan import INFOGAN
from lecture_audit import judge
from lecture_audit.claims import Claims, Pointers, finding
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import LARGE_SHARE

claim = Claims("infogan-note")
JOINT = exactly([[0.45, 0.15], [0.05, 0.35]])
WITH_TABLE = joints().flatmap(lambda joint: st.tuples(st.just(joint), numbers(-3, 3, *joint.shape)))
WRONG_REASON = finding(
    "refuted",
    correction="test_lemma_holds_by_symmetry",
    weight="error",
    proof=(
        "The lemma is for any f. The constant f = 1 is nowhere zero.",
        "Let x and y be independent fair bits, and f(x, y) = x. Then f(x', y) ≠ f(x, y) half of the time.",
        "It is true that f counts for nothing where x cannot occur, but that does not make the two equal.",
        "What does hold: P(x, y)·P(x'|y) = P(y)·P(x|y)·P(x'|y) is unchanged if x and x' are swapped.",
    ),
)
FRESH_CODE = finding(
    "refuted",
    correction="test_code_must_be_the_one_that_made_x",
    weight="error",
    proof=(
        "Let c be a fair bit, let x = c, and let Q give 0.9 to the code that made x.",
        "With c' from the posterior, the bound is log 0.9 + log 2 = 0.59.",
        "A fresh c' is wrong half of the time, and gives (log 0.9 + log 0.1)/2 + log 2 = −0.51.",
        "If Q is zero on the code that cannot occur, a fresh c' gives log 0 = −∞.",
        "The next formula is right if c is the code that made x, but the closing words repeat the swap.",
    ),
)


def information(joint):
    return kl(joint, joint.sum(1, keepdim=True) * joint.sum(0))


def posterior(joint):
    return joint / joint.sum(0)


def equivocation(joint):
    """H(row | column)."""
    return sum(
        weight * entropy(column) for weight, column in zip(joint.sum(0), posterior(joint).T, strict=True)
    )


def redrawn(joint):
    """The law of (x, y, x'), with x' drawn from the posterior given y."""
    return torch.einsum("xy,zy->xyz", joint, posterior(joint))


def bound(joint, q):
    """E_x E_{c' ~ P(c|x)} log Q(c'|x) + H(c)."""
    return torch.einsum("cxz,zx->", redrawn(joint), q.log()) + entropy(joint.sum(1))


@claim.identity("entropy.surprise", "entropy.definition")
@given(p=masses(4), share=st.floats(0.01, 0.99))
def test_lower_probability_means_higher_entropy(p, share):
    """The lower the probabilities, the higher the entropy: splitting an outcome into two less likely ones
    raises it. Read of one outcome alone, whose loss is another's gain, it would be false."""
    split = torch.cat([share * p[:1], (1 - share) * p[:1], p[1:]])
    judge.ordered(entropy(split), ">", entropy(p), "entropy after the split, against that before")
    judge.ordered(
        entropy([0.1, 0.9]), "<", entropy([0.5, 0.5]), "a coin's, as its chance of heads falls to 0.1"
    )


@claim.identity("information.entropies")
@given(joint=joints())
def test_three_forms_by_entropies(joint):
    """I = H(X) − H(X|Y) = H(Y) − H(Y|X) = H(X) + H(Y) − H(X, Y)."""
    x, y = entropy(joint.sum(1)), entropy(joint.sum(0))
    forms = [x - equivocation(joint), y - equivocation(joint.T), x + y - entropy(joint)]
    judge.equal(forms, information(joint), "each of the three forms, against the information")


@finding(
    "refuted",
    correction="test_conditional_entropy_is_averaged",
    weight="slip",
    proof=(
        "The right side depends on the value of Y, and I is one number.",
        "For the joint law [[0.45, 0.15], [0.05, 0.35]] it is 0.35 or 0.06. I is their mean, 0.21.",
    ),
)
@claim.identity("information.unaveraged")
def test_conditional_entropy_without_averaging():
    """I = H(X) + ∫ P(x|Y) log P(x|Y) dx, with no average over Y."""
    at_each_y = [entropy(JOINT.sum(1)) - entropy(column) for column in posterior(JOINT).T]
    judge.equal(at_each_y, information(JOINT), "the formula at each value of Y")


@claim.identity("information.unaveraged", "information.steps")
@given(joint=joints())
def test_conditional_entropy_is_averaged(joint):
    """The conditional entropy's integral must be averaged over Y."""
    averaged = joint.sum(0) @ (posterior(joint) * posterior(joint).log()).sum(0)
    judge.equal(entropy(joint.sum(1)) + averaged, information(joint), "the formula, averaged over Y")


@claim.identity("information.kl", "information.steps")
@given(joint=joints())
def test_information_is_a_kl(joint):
    """Mutual information is the KL from the joint distribution to the product of its marginals."""
    x, y = joint.sum(1, keepdim=True), joint.sum(0)
    by_steps = (joint * (joint / y).log()).sum() - (joint * x.log()).sum()
    judge.equal(
        [by_steps, kl(joint, x * y)],
        entropy(x) - equivocation(joint),
        "the derivation and the KL, against H(X) − H(X|Y)",
    )


@claim.identity("lemma")
@given(case=WITH_TABLE)
def test_lemma(case):
    """Redrawing x from its posterior given y leaves the expectation of f(x, y) unchanged."""
    joint, f = case
    judge.equal(torch.einsum("xyz,zy->", redrawn(joint), f), (joint * f).sum(), "expectation over (x, y, x')")


@claim.identity("lemma.subset")
@given(joint=joints(), kept=st.lists(st.booleans(), min_size=16, max_size=16))
def test_redrawn_value_is_one_that_x_can_take(joint, kept):
    """Given y, x' ranges over a subset of the values that x can take."""
    mask = torch.tensor(kept).view(4, 4)[: len(joint), : joint.shape[1]].clone()
    mask[0], mask[-1] = True, False  # Every y can occur, and the last x cannot.
    sparse = joint * mask / (joint * mask).sum()
    judge.equal(redrawn(sparse).sum((0, 1))[sparse.sum(1) == 0], 0, "chance of an x' that x cannot be")


@WRONG_REASON
@claim.identity("lemma.equal_values")
def test_lemma_holds_as_values_agree():
    """The lemma holds because f(x', y) = f(x, y)."""
    f = exactly([[0, 0], [1, 1]])
    judge.equal(redrawn(JOINT)[f[:, :, None] != f.T].sum(), 0, "chance that they differ, for f(x, y) = x")


@WRONG_REASON
@claim.identity("lemma.vanishes")
def test_f_vanishes_off_the_support():
    """f(x, y) is zero wherever x cannot occur given y."""
    joint, f = exactly([[0.5, 0], [0, 0.5]]), torch.ones(2, 2)
    judge.equal(f[joint == 0], 0, "f = 1, which the lemma allows, off the support")


@claim.identity("lemma.equal_values", "lemma.vanishes")
@given(case=WITH_TABLE)
def test_lemma_holds_by_symmetry(case):
    """The lemma holds for any f, because x and x' can be swapped: (x', y) has the law of (x, y)."""
    joint, f = case
    judge.equal(torch.einsum("xyz,zy->", redrawn(joint), f), (joint * f).sum(), "the lemma, for a random f")
    judge.equal(redrawn(joint), redrawn(joint).permute(2, 1, 0), "the law with x and x' swapped")
    judge.equal(redrawn(joint).sum(0).T, joint, "the law of (x', y)")


@claim.identity("gan.definition")
@given(pair=pairs())
def test_y_is_what_the_discriminator_predicts(pair):
    """Y is the discriminator's output variable, read as the label that it predicts: the best D is the chance
    of y = 1, given x. Read as D's own answer it would be false, since even the best D mistakes some
    labels."""
    joint, (_, d) = torch.stack(pair) / 2, best_discriminator(*pair)
    judge.equal(d, posterior(joint)[0], "the best D, found by search, against P(y = 1 | x)", **PEAK)
    mistaken = torch.where(d > 0.5, joint[1], joint[0]).sum()
    judge.ordered(mistaken, ">", 0, "chance that its answer is not the label")


@claim.identity("gan.any_prior", "gan.definition")
@given(pair=pairs(), chance=st.floats(0.05, 0.95))
def test_any_chance_of_the_label_will_do(pair, chance):
    """Whatever the label's chance, the sample says nothing of it just when fakes follow the data's law."""
    p, q = pair
    judge.equal(information(torch.stack([chance * p, (1 - chance) * p])), 0, "information at equal laws")
    margin = chance * (1 - chance) * (p - q).abs().sum() ** 2 / 2
    judge.ordered(
        information(torch.stack([chance * p, (1 - chance) * q])), ">=", margin, "information otherwise"
    )


@claim.identity("gan.information")
def test_gan_loss_is_information():
    """The GAN's loss is the mutual information between a sample and its fair label, real or fake."""

    @given(pair=pairs())
    def rescaled(pair):
        value, _ = best_discriminator(*pair)
        judge.equal(value / 2 + log(2), information(torch.stack(pair) / 2), "V/2 + log 2 at the best D")

    rescaled()
    p, q = exactly([0.9, 0.1]), exactly([0.2, 0.8])
    judge.needs(
        "D is the best one, and only what minimises the loss matters: the value itself is 2·I − log 4",
        lambda: judge.equal(best_discriminator(p, q)[0], information(torch.stack([p, q]) / 2), "V itself"),
    )


@claim.exact(zero="gan.ideal_information")
@given(p=masses(4))
def test_no_information_at_the_optimum(zero, p):
    """When fakes follow the data's law, a sample says nothing about its label."""
    judge.equal(information(torch.stack([p, p]) / 2), zero, "mutual information")


@claim.identity("information.dependence")
@given(joint=joints())
def test_information_measures_dependence(joint):
    """Mutual information measures dependence: it is zero for independent variables, and only for them."""
    independent = joint.sum(1, keepdim=True) * joint.sum(0)
    judge.equal(entropy(joint.sum(1)) - equivocation(independent), 0, "information of independent variables")
    margin = (joint - independent).abs().sum() ** 2 / 2
    judge.ordered(entropy(joint.sum(1)) - equivocation(joint), ">=", margin, "information of dependent ones")


@claim.identity("bound.gap", "objective")
@given(case=WITH_TABLE)
def test_information_is_bound_plus_kl(case):
    """The information between code and image is the variational bound plus the expected KL from P(c|x) to
    Q."""
    joint, q = case[0], case[1].softmax(0)
    gap = sum(
        weight * kl(*columns) for weight, *columns in zip(joint.sum(0), posterior(joint).T, q.T, strict=True)
    )
    judge.equal(bound(joint, q) + gap, information(joint), "the bound plus the expected KL")


@claim.identity("bound.lower")
@given(case=WITH_TABLE)
def test_any_q_gives_a_lower_bound(case):
    """Any auxiliary distribution Q gives a lower bound on the information."""
    joint, logits = case
    judge.ordered(bound(joint, logits.softmax(0)), "<=", information(joint), "a random Q's bound")


@FRESH_CODE
@claim.identity("sampling.fresh_code")
def test_code_can_be_drawn_afresh():
    """In the bound, the draw c' from the posterior can be replaced by a fresh draw from the prior."""
    q, prior = posterior(JOINT), JOINT.sum(1)
    judge.equal(prior @ q.log() @ JOINT.sum(0) + entropy(prior), bound(JOINT, q), "the bound with a fresh c'")


@FRESH_CODE
@claim.identity("sampling.q_vanishes")
def test_swap_is_harmless_where_q_vanishes():
    """Drawing the code afresh is harmless, because Q(c|x) is zero for the codes that cannot occur given x."""
    joint, q = exactly([[0.5, 0], [0, 0.5]]), torch.eye(2, dtype=torch.float64)
    fresh = joint.sum(1, keepdim=True) * joint.sum(0)
    judge.equal(fresh.xlogy(q).sum(), joint.xlogy(q).sum(), "E log Q with a fresh code, for such a Q")


@claim.identity("sampling.fresh_code", "sampling.q_vanishes")
@given(case=WITH_TABLE)
def test_code_must_be_the_one_that_made_x(case):
    """The code must be the very one that made x; then the lemma applies to any Q. A fresh code gives at
    most zero."""
    joint, q = case[0], case[1].softmax(0)
    prior = joint.sum(1)
    judge.equal(
        (joint * q.log()).sum() + entropy(prior), bound(joint, q), "the bound with the code that made x"
    )
    judge.ordered(prior @ q.log() @ joint.sum(0) + entropy(prior), "<=", 0, "the bound with a fresh code")


@claim.identity("sampling.ancestral", "sampling.plan")
@given(case=WITH_TABLE)
def test_bound_by_ancestral_sampling(case):
    """The bound can be sampled by drawing a code from the prior, and then an image from that code."""
    joint, q = case[0], case[1].softmax(0)
    prior = joint.sum(1)
    judge.equal(
        prior @ (joint / prior[:, None] * q.log()).sum(1) + entropy(prior),
        bound(joint, q),
        "the bound, with c drawn first and then x",
    )


@claim.illustrated("code.meaning", "code.plain", runs=INFOGAN)
def test_code_finds_the_modes(runs):
    """With the information term, the code comes to name the ring's modes. Without it, it does not."""

    def names_the_modes(run):
        return compare(run.last("agreement"), ">", 0.5, "agreement of code and mode")

    judge.conclusion(names_the_modes(runs["with"]))
    judge.control("without the term", names_the_modes(runs["without"]))


@claim.illustrated("objective", runs=INFOGAN)
def test_bound_nears_the_entropy(runs):
    """With the information term, the bound nears H(c)."""

    def nears_it(run):
        return near(run.last("bound") / log(run.settings.modes), 1, LARGE_SHARE, "bound over H(c)")

    judge.conclusion(nears_it(runs["with"]))
    judge.control("without the term", nears_it(runs["without"]))


@claim.exact("pointer.lemma", pointers=Pointers(to=("lemma",)))
def test_pointer_to_the_lemma(pointers):
    """The section named for the lemma states it."""
    judge.leads_there(pointers)
