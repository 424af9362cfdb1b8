"""The claims of a short Chinese note on fitting a parabola."""

import numpy as np
from fixtures.fitting import FITTING, Interval
from lib.curve import parabola

from lecture_audit import MAGNITUDE, Claims, judge

claim = Claims("parabola")


def least_error(interval, degree):
    """The mean squared error of the best polynomial of this degree, on a fine grid."""
    edges = np.linspace(interval.left, interval.right, 10_001)
    x = (edges[1:] + edges[:-1]) / 2
    fitted = np.polynomial.Polynomial.fit(x, parabola(x), degree)
    return np.mean((fitted(x) - parabola(x)) ** 2)


@claim.exact(printed="constant.error", interval=Interval)
def test_the_best_constant(printed, interval):
    """The best constant has the printed mean squared error."""
    judge.exact(printed, least_error(interval, 0), "error of the least-squares constant")


@claim.exact("line.no_better", interval=Interval)
def test_a_line_is_no_better(interval):
    """The best line has the same error as the best constant."""
    judge.equal(least_error(interval, 1), least_error(interval, 0), "error of the least-squares line")


@claim.trained(printed="network.share", run=FITTING)
def test_the_network_beats_the_constant(printed, run):
    """Training brings the error below the printed share of the best constant's."""
    share = run.last("error") / least_error(run.settings, 0)
    judge.trained(printed, share, MAGNITUDE, "error as a share of the constant's")
