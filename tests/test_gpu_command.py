from types import SimpleNamespace

import numpy as np

from benchmarks.gpu import disagreements
from lecture_audit.model.schema import CountedRun


def results(seed, shift):
    random = np.random.default_rng(seed)
    values = [random.normal(shift * (i == 7), 1, 64) for i in range(100)]
    runs = [[CountedRun(value, True, seed) for seed, value in enumerate(each)] for each in values]
    checks = [SimpleNamespace(what=str(i), runs=each) for i, each in enumerate(runs)]
    return SimpleNamespace(claims=[SimpleNamespace(id="claim", checks=checks)])


def test_devices_are_said_to_differ_only_where_they_do():
    assert disagreements(results(0, 0), results(1, 0)) == ([], 100)
    assert disagreements(results(0, 0), results(1, 2)) == (["claim: 7"], 100)
