"""The pytest plugin. It acts only when pytest is pointed at a suite, and then sets up the four phases."""

import gc
import os
import signal
import sys
from collections.abc import Generator

import pytest

from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite, find_suite, for_pytest, suite_named_by
from lecture_audit.plugin import options

pytest_addoption = options.pytest_addoption


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers() -> Generator[None, int, int]:
    """Count only the cores that we may use. With psutil installed, xdist counts all of the machine's."""
    workers = yield
    if hasattr(os, "sched_getaffinity") and "PYTEST_XDIST_AUTO_NUM_WORKERS" not in os.environ:
        return min(workers, len(os.sched_getaffinity(0)))
    return workers


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: trains networks")
    config.addinivalue_line("markers", "gpu: a trained claim; -m gpu is the wide sweep, on a card")
    config.addinivalue_line("markers", "finding: a verdict against the text that is on record")
    config.addinivalue_line("markers", "seed_dependent: a trained claim that too few runs may show")
    try:
        suite = find_suite(config.option.claims) if config.option.claims else None
        if suite and config.args_source is not pytest.Config.ArgsSource.ARGS:
            config.args = [for_pytest(suite.claims)]
        suite = suite or suite_named_by(config.args)
        if suite and not config.option.help:
            _prepare_process(config, suite)
            _register_phases(config, suite)
    except Unusable as error:
        raise pytest.UsageError(str(error)) from None


def _prepare_process(config: pytest.Config, suite: Suite) -> None:
    """Set up memory, threads, imports, Hypothesis and signals."""
    # Torch and scipy leave millions of objects, which Python would search for cycles again and again.
    gc.set_threshold(100_000)

    import hypothesis
    from hypothesis.internal.conjecture import providers

    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"  # before numpy and torch load
    # pytest names a test's module from its rootdir, and a training process imports it by that name.
    sys.path[:] = [str(suite.root), *sys.path, str(suite.claims), str(config.rootpath)]

    hypothesis.settings.register_profile(
        "audit",
        max_examples=40,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        print_blob=False,
        suppress_health_check=[hypothesis.HealthCheck.too_slow],
    )
    hypothesis.settings.load_profile("audit")
    # Hypothesis draws from the constants of whatever modules are loaded, and has no setting against it.
    # A claim's examples would then depend on what else was run.
    providers._get_local_constants = lambda: providers._local_constants

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # It ends the audit as Ctrl-C does.


def _register_phases(config: pytest.Config, suite: Suite) -> None:
    """Register a plugin for each phase that this process takes part in. Only now is numpy loaded."""
    from lecture_audit.plugin import judging_hooks
    from lecture_audit.plugin.audit import Audit
    from lecture_audit.plugin.plan import Plan
    from lecture_audit.plugin.recording_hooks import Recording
    from lecture_audit.plugin.survey.surveying import Surveying
    from lecture_audit.plugin.training_hooks import Training
    from lecture_audit.train import link

    options.check_options(config.option)
    audit = Audit.read(suite, config.option, options.given_text(config))
    register = config.pluginmanager.register
    register(plan := Plan(audit))
    register(judging_hooks)
    if worker := getattr(config, "workerinput", None):
        audit.executor = link.executor_at(worker["audit_executor"])
        return
    register(training := Training(config, plan))
    audit.executor = training.executor
    if audit.is_recording:
        config.option.dist = "no"  # -n says how many processes train. The tests are called in this one.
        register(Surveying(training))
    else:
        register(Recording(training, list(config.invocation_params.args)), "audit-recording")
