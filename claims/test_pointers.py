"""Where the lecture points to one of its own sections, that section treats the subject."""

from lecture_audit import judge
from lecture_audit.claims import Claims, Pointers, finding

claim = Claims("lecture10")
MAP = (
    "gan.value",
    "f.definition",
    "bound.best_critic",
    "kr.duality",
    "bigan.inversion",
    "cycle.bijection",
    "summary.likelihood",
    "outlook.papers",
)


@claim.exact("pointer.map", pointers=Pointers(to=MAP))
def test_map_of_the_lecture(pointers):
    """Each of the first eight sections treats what the map says it does."""
    judge.leads_there(pointers)


@finding(
    "refuted",
    correction="test_answer_is_one_section_on",
    weight="slip",
    proof=(
        "§3.5 trains with the minimax loss alone.",
        "The gradient of the non-saturating loss is derived in §3.6.",
    ),
)
@claim.exact("pointer.answer", pointers=Pointers(to=("ns.gradient",)))
def test_pointer_to_the_non_saturating_loss(pointers):
    """What the non-saturating loss minimises is explained in the section named here, §3.5."""
    judge.leads_there(pointers)


@claim.exact("pointer.answer", pointers=Pointers(to=("ns.gradient", "line.global")))
def test_answer_is_one_section_on(pointers):
    """It is explained in §3.6, one section after the experiments with the minimax loss."""
    answer, experiments = (pointers.sections.index(section) for section in pointers.found_in.values())
    judge.equal(answer - experiments, 1, "sections from those experiments to the derivation")


@claim.exact("pointer.duality", pointers=Pointers(to=("biconjugate.equal",)))
def test_pointer_to_the_duality(pointers):
    """The section named for the duality states that f** = f."""
    judge.leads_there(pointers)


@claim.exact("pointer.biconjugate", pointers=Pointers(to=("biconjugate.equal",)))
def test_pointer_to_the_biconjugate(pointers):
    """The section named for f** = f states it."""
    judge.leads_there(pointers)


@claim.exact("pointer.w1", pointers=Pointers(to=("w1.definition",)))
def test_pointer_to_w1(pointers):
    """The section named for W1 defines it."""
    judge.leads_there(pointers)


@claim.exact("pointer.linear", pointers=Pointers(to=("bound.linear",)))
def test_pointer_to_the_linear_critic(pointers):
    """The section named for the linear critic shows that it is blind at equal means."""
    judge.leads_there(pointers)


@claim.exact("pointer.gradient", pointers=Pointers(to=("lines.minimax",)))
def test_pointer_to_the_lost_gradient(pointers):
    """The section named for the lost gradient shows one that vanishes."""
    judge.leads_there(pointers)


@claim.exact(
    "pointer.capacity",
    pointers=Pointers(to=("bound.capacity", "ring.likelihood", "two_sided.fails")),
)
def test_pointers_to_the_limits_of_critics(pointers):
    """Each of the three sections named for the critic's capacity shows a critic that sees too little."""
    judge.leads_there(pointers)


@claim.exact("pointer.modes", pointers=Pointers(to=("fit.heavy", "ring.kl_covers")))
def test_pointers_to_covering_and_seeking(pointers):
    """The two sections named for covering and seeking modes treat them."""
    judge.leads_there(pointers)


@claim.exact("pointer.lesson", pointers=Pointers(to=("alignflow.gaussian",)))
def test_pointer_to_the_shared_latent(pointers):
    """The section named for the shared latent says that its correspondence is arbitrary."""
    judge.leads_there(pointers)
