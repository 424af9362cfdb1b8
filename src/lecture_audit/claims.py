"""The decorators that make a test function a claim.

    claim = Claims("note")

    @claim.exact("wall.prediction", gap="wall.gap", slope="wall.slope")
    def test_the_critic_sticks(gap, slope):
        '''The claim, in our own English.'''
        judge.exact(slope, wrong_sign_optimum(gap.value), "slope at the local optimum")

Positional names are the ledger's statements that the claim rests on, the main one first. Each
keyword fills the parameter of that name:

    a figure's id                 a `Figure`, with .value (or .low and .high of a range)
    a settings class              an instance, filled from the text
    an `Experiment`               a `Run`: run["name"] has a row per seed; also .settings and .seeds
    `Finished("runs.csv")`        the same, from a file of runs that were made elsewhere
    `Pointers(to=...)`            where the main statement's references lead, for `judge.leads_there`
    a dict or tuple of these      the same shape, filled in; all runs are on the same seeds

Other parameters are pytest's and Hypothesis's. The claim's decorator goes above `@given`.
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import pytest

from lecture_audit.model.verdicts import Kind, Weight, weight_of
from lecture_audit.settings import Experiment, Origin, origins

Test = Callable[..., None]
Decorator = Callable[[Test], Test]


def leaves(wanted: Any) -> Iterator[Any]:
    """Give the values in a keyword's value, however deep in dicts and tuples they lie."""
    if isinstance(wanted, dict | tuple):
        for each in wanted.values() if isinstance(wanted, dict) else wanted:
            yield from leaves(each)
    else:
        yield wanted


@dataclass(frozen=True)
class Pointers:
    """The sections that a sentence points to. The first should hold the ledger's entry `to[0]`, and so on."""

    to: tuple[str, ...]


@dataclass(frozen=True)
class Finished:
    """A file of runs, named from the folder that holds `claims/`. A claim is judged on all of them.

    A CSV file has a line of names, and then a line for each run. A JSON file has a list with an object
    for each run, whose values may be lists. An empty cell or a null is a run that diverged.
    """

    path: str


@dataclass(frozen=True, eq=False)
class Declared:
    """What a decorator said of a test. An exhibit has no kind."""

    document: str
    kind: Kind | None
    statements: tuple[str, ...]
    inputs: dict[str, Any]
    reason: str = ""
    illustration: bool = False
    case_names: Mapping[str, str] = field(default_factory=dict)

    def inputs_of(self, kind: type) -> list[Any]:
        """Give the inputs of one kind: `str` for figures, `type` for settings, `Experiment` or `Pointers`."""
        return [each for each in leaves(self.inputs) if isinstance(each, kind)]

    @property
    def entries(self) -> list[str]:
        """The ids that it names in its own document's ledger."""
        return list(dict.fromkeys([*self.statements, *self.inputs_of(str)]))

    @property
    def experiments(self) -> list[Experiment]:
        """What it needs to have trained."""
        return self.inputs_of(Experiment)

    def _origins(self) -> list[Origin]:
        sources = [each.origins for each in self.experiments] + list(map(origins, self.inputs_of(type)))
        return [origin for each in sources for origin in each.values()]

    @functools.cached_property
    def setting_entries(self) -> list[str]:
        """The "document:id" of each figure or sentence that its settings are read from."""
        return list(dict.fromkeys(origin.entry for origin in self._origins() if origin.entry))

    @functools.cached_property
    def calibration(self) -> bool:
        """Whether it judges a figure from which one of its own settings was inferred."""
        inferred_from = {origin.from_figure for origin in self._origins()}
        return any(f"{self.document}:{id}" in inferred_from for id in self.entries)

    @functools.cached_property
    def references(self) -> list[str]:
        """The "document:id" of everything that it rests on."""
        return list(dict.fromkeys([f"{self.document}:{id}" for id in self.entries] + self.setting_entries))


class Claims:
    """The decorators for one document, named as its ledger is.

    `case_names` gives the report a reader's name for an id of `pytest.mark.parametrize`.
    """

    def __init__(self, document: str, case_names: Mapping[str, str] | None = None) -> None:
        self._declared = functools.partial(Declared, document, case_names=case_names or {})

    def identity(self, /, *statements: str, **inputs: Any) -> Decorator:
        """Declare a general statement, attacked with Hypothesis in float64."""
        return _decorator(self._declared("identity", statements, inputs))

    def exact(self, /, *statements: str, **inputs: Any) -> Decorator:
        """Declare a value or a fact that can be computed."""
        return _decorator(self._declared("exact", statements, inputs))

    def sampled(self, /, *statements: str, **inputs: Any) -> Decorator:
        """Declare a Monte Carlo estimate, judged by its standard error."""
        return _decorator(self._declared("sampled", statements, inputs))

    def trained(self, /, *statements: str, **inputs: Any) -> Decorator:
        """Declare an outcome of training, judged by counting seeds."""
        return _decorator(self._declared("trained", statements, inputs))

    def illustrated(self, /, *statements: str, **inputs: Any) -> Decorator:
        """Declare a statement shown on an experiment or on code of our own, which the text does not report.

        It confirms nothing, and its failure is never a finding against the text.
        """
        kind: Kind = "trained" if any(isinstance(it, Experiment) for it in leaves(inputs)) else "identity"
        return _decorator(self._declared(kind, statements, inputs, illustration=True))

    def unverifiable(self, /, *statements: str, reason: str) -> Decorator:
        """Declare a statement with nothing to compute. The function is its docstring alone."""
        return _decorator(self._declared("unverifiable", statements, {}, reason))

    def exhibit(self, after: str, /, **inputs: Any) -> Decorator:
        """Declare a table or picture (see `exhibits`) that stands after an entry. It gets no verdict."""
        return _decorator(self._declared(None, (after,), inputs))


def _decorator(declared: Declared) -> Decorator:
    def decorate(test: Test) -> Test:
        if not test.__doc__ or not declared.entries:
            raise TypeError(f"{test.__name__} needs a docstring and at least one ledger entry")

        @functools.wraps(test)
        def run(*instance: Any, **arguments: Any) -> None:
            __tracebackhide__ = True
            test(*instance, **arguments)

        signature = inspect.signature(test)
        left = [each for name, each in signature.parameters.items() if name not in declared.inputs]
        run.__dict__.update(__signature__=signature.replace(parameters=left), declared=declared)
        return pytest.mark.gpu(pytest.mark.slow(run)) if declared.experiments else run

    return decorate


def _noting(**notes: Any) -> Decorator:
    def decorate(test: Test) -> Test:
        vars(test).update(notes)
        return test

    return decorate


def headline(title: str) -> Decorator:
    """Show this claim on the report's first screen, under a short title. Claims of one title share a row."""
    return _noting(headline=title)


def explains(*tests: str) -> Decorator:
    """Say that this claim gives the cause of the named ones' dependence on the seed.

    It changes the supposed cause, and tests that the result follows. The report shows it beside them.
    """
    return _noting(explains=tests)


def disclosed(what: str) -> Decorator:
    """Say what was changed in this test or its settings after a result had been seen. The report shows it."""
    return _noting(disclosure=what)


# On a trained claim, or as `marks=` on one of its cases: it may come out `seed-dependent`, but no worse.
seed_dependent = pytest.mark.seed_dependent


def finding(
    verdict: Literal["refuted", "not-reproduced", "seed-dependent"],
    *,
    correction: str,
    weight: Weight | None = None,
    proof: Sequence[str] = (),
) -> pytest.MarkDecorator:
    """Put a verdict against the text on record, on a claim or (as `marks=`) on one of its cases.

    `correction` names the claim, in the same file, that says what is true instead and holds. Claims that
    name the same correction show the same mistake, and count as one finding.
    `weight` is "error" if a reader would be misled, "slip" if nearby lines put it right, and "replication"
    if our runs went otherwise. `proof` is the argument or the counterexample, a sentence for each step.
    The finding lapses when the author changes a figure that the claim rests on.
    """
    if weight not in (None, *get_args(Weight)):
        raise ValueError(f"a finding's weight is one of {', '.join(get_args(Weight))}, not {weight!r}")
    steps = [proof] if isinstance(proof, str) else list(proof)
    return pytest.mark.finding(
        verdict=verdict, correction=correction, weight=weight or weight_of(verdict), proof=steps
    )
