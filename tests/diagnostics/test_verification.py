"""The second route agrees with the engine on every kind of record, and catches planted errors."""

import ast
from dataclasses import replace
from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.data.distinct import distinct
from surveyclv.diagnostics import verification
from surveyclv.diagnostics.arithmetic import MATERIAL, check_arithmetic
from surveyclv.diagnostics.verification import Verification
from surveyclv.model import records
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.exact import records as exact_records
from surveyclv.model.exact import renewal
from surveyclv.model.grid import kernel
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.recall.habit import Habit
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.silence import Silence
from surveyclv.model.response.till import Till
from surveyclv.numerics import poisson
from surveyclv.numerics.hypergeometric import PowerIntegral
from surveyclv.numerics.log_value import LogValue
from surveyclv.simulation import AS_OF, order_log, simulate_population, summary
from surveyclv.units import YEAR
from tests.model.worlds import (
    AGE,
    PROCESSES,
    SEASONS,
    STEADY_ARRIVALS,
    asked,
    business_of,
    model_of,
    params_of,
    surveyed,
)

POPULATION = simulate_population(1500, business_of("pareto-nbd", open_days=AGE))
CHANGES = {"growth": 1.3, "earlier": 0.7, "lapsed_reply": 0.6, "recalled": 0.85, "counted": 1.2}
# The engine is asked for seven digits on the grid, and keeps about five or more.
AGREEMENT = 2e-5


def late_log():
    log = order_log(POPULATION, records_start=AS_OF - timedelta(500))
    return sc.read(log, opened=POPULATION.business.opened())


def answers(questions, **options):
    return lambda: asked(surveyed(POPULATION, **options).customers(), questions)


SAMPLES = {
    "exact dates and a count": (lambda: summary(POPULATION), ()),
    "exact dates alone": (lambda: summary(POPULATION).without_counts(), (SEASONS,)),
    "dormant since the log began": (lambda: summary(POPULATION, 500), ()),
    "perhaps older than the log, with more": (late_log, (Trend(),)),
    "banded dates": (answers("first last"), ()),
    'banded dates and "more than once"': (answers("first last repeat"), (Till(),)),
    "an open-ended count": (answers("first last repeat count"), (SEASONS,)),
    "the last purchase alone": (answers("last"), (STEADY_ARRIVALS,)),
    "screened": (answers("first last", screened_days=YEAR), ()),
    "a stated habit": (answers("first last habit"), (Habit(),)),
    "a current customer": (answers("first habit", recruited="current"), (STEADY_ARRIVALS, Habit())),
    "asked at a first purchase": (
        answers("first last count", recruited="purchase", fieldwork_days=30),
        (STEADY_ARRIVALS,),
    ),
}
# These take a count only where it covers a customer's whole history.
WHOLE_HISTORIES = ("bg-nbd", "mbg-nbd")


@cache
def sample(kind):
    return distinct(SAMPLES[kind][0]())[0]


def verified(kind, process="pareto-nbd", *parts):
    model = model_of(process, *SAMPLES[kind][1], *parts)
    return Verification.at(model, params_of(model, **CHANGES), sample(kind))


@pytest.mark.parametrize(
    ("kind", "process"),
    [(k, p) for k in SAMPLES for p in PROCESSES if not ("log" in k and p in WHOLE_HISTORIES)],
)
def test_both_routes_agree(kind, process):
    check = verified(kind, process)
    assert kind in check.kinds
    assert check.error < AGREEMENT
    assert not list(check_arithmetic(check))


def test_it_says_what_it_left_out():
    parts = (Silence(), Telescoping(AGE), Miscount(), RegularParetoNBD(8))
    assert not verified("banded dates", "regular", *parts).simplified
    check = verified("an open-ended count", "regular", *parts)
    # Very regular buying costs the grid a digit.
    assert check.error < 10 * AGREEMENT
    assert check.simplified == (
        "the spread of ages in a wide band of counts",
        "the effect on counts of misremembered dates",
        "the effect on counts of miscounted purchases",
    )


def test_an_answer_that_next_to_nobody_would_give_is_no_false_alarm():
    counted = {"count_min": 21, "counted_days": YEAR}
    outlier = sc.Customers.of(first_min=0, first_max=30, last_min=0, last_max=7, **counted)
    model = model_of("pareto-nbd")
    assert Verification.at(model, params_of(model, r=5, alpha=400), outlier).error < AGREEMENT


def ages_off_on_the_grid(monkeypatch):
    """The nodes miss the oldest hundredth of each band, in records and in frames alike."""
    original = kernel.nodes_of

    def short(regions, *rest):
        first_high = regions.first_high - (regions.first_high - regions.first_low) / 100
        return original(replace(regions, first_high=first_high), *rest)

    monkeypatch.setattr(kernel, "nodes_of", short)


def ages_doubled_on_the_grid(monkeypatch):
    """Every integral over ages, which a first-timer's probability is set against."""
    original = kernel.nodes_of

    def doubled(regions, *rest):
        nodes = original(regions, *rest)
        is_range = (regions.first_low < regions.first_high)[nodes.region]
        return replace(nodes, weight=nodes.weight * (1 + is_range))

    monkeypatch.setattr(kernel, "nodes_of", doubled)


def ages_doubled_in_closed_form(monkeypatch):
    original = exact_records.integrate
    monkeypatch.setattr(exact_records, "integrate", lambda *a: original(*a) * LogValue.of(2.0))


def a_count_one_out(monkeypatch):
    original = poisson.between
    monkeypatch.setattr(poisson, "between", lambda first, *rest: original(first + rest[-1], *rest))


def an_event_one_out(monkeypatch):
    original = renewal._log_ways
    monkeypatch.setattr(renewal, "_log_ways", lambda events, weeks: original(events + 1, weeks))


def a_power_one_out(monkeypatch):
    original = PowerIntegral.evaluate
    monkeypatch.setattr(
        PowerIntegral, "evaluate", lambda own, *a, **k: original(replace(own, p=own.p + 1), *a, **k)
    )


def a_frame_that_forgets(**facts):
    def plant(monkeypatch):
        original = records.frame_of
        monkeypatch.setattr(records, "frame_of", lambda *a: original(*a).changed(**facts))

    return plant


@pytest.mark.parametrize(
    ("plant", "kind", "process"),
    [
        (ages_off_on_the_grid, "banded dates", "pareto-nbd"),
        (ages_doubled_on_the_grid, "asked at a first purchase", "pareto-nbd"),
        (ages_doubled_in_closed_form, "perhaps older than the log, with more", "pareto-nbd"),
        (a_count_one_out, "an open-ended count", "pareto-nbd"),
        (an_event_one_out, "exact dates and a count", "regular"),
        (a_power_one_out, "exact dates and a count", "pareto-nbd"),
        (a_frame_that_forgets(screened_days=np.inf), "screened", "mbg-nbd"),
        (a_frame_that_forgets(recruited=0), "a current customer", "pareto-nbd"),
    ],
)
def test_a_planted_error_is_caught(monkeypatch, plant, kind, process):
    plant(monkeypatch)
    check = verified(kind, process)
    assert check.error > MATERIAL
    assert [each.status for each in check_arithmetic(check)] == ["caution"]


def test_an_analysis_carries_the_check_and_its_caution(monkeypatch):
    analysis = sc.analyse(answers("first last")(), model="interval")
    assert Verification.of(analysis.fit).error < AGREEMENT
    ages_off_on_the_grid(monkeypatch)
    assert analysis.verification.error > MATERIAL
    monkeypatch.undo()
    assert "Arithmetic" in [check.topic for check in analysis.checks]


def test_it_imports_none_of_the_engines_integrals():
    imported = {
        node.module
        for path in Path(verification.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom)
    }
    engine = ("surveyclv.model.exact", "surveyclv.model.grid", "surveyclv.numerics")
    assert "mpmath" in imported
    assert not [name for name in imported if name.startswith(engine)]
