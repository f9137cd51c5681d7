"""What must hold of the likelihood at any parameters."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveyclv.data.customers import Customers, Recruited
from surveyclv.forecast.scores import scores_of
from surveyclv.inference.likelihood import EXACT, Likelihood
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.clocks.unknown import UnknownSeasons
from surveyclv.model.processes.process import Span
from surveyclv.model.recall.habit import Habit
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.recall.opening import Opening
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.first_timers import FirstTimers
from surveyclv.model.response.silence import Silence
from surveyclv.model.response.till import Till
from surveyclv.units import WEEK, YEAR
from tests.model.worlds import AGE, PROCESSES, SEASONS, model_of

UNASKED = [(0, np.inf)]
ANSWERS = {
    "first": list(pairwise([0, 250, AGE])),
    "last": list(pairwise([0, 30, YEAR, np.inf])),
    "count": [(0, 0), (1, 1), (2, 4), (5, np.inf)],
    "habit": list(pairwise([0, 1.5, 6, np.inf])),
}
SAMPLES = {
    "list": {},
    "screened": {"screened_days": 500},
    "current": {"recruited": Recruited.CURRENT},
    "purchase": {"recruited": Recruited.PURCHASE},
}
PARTS = [
    SEASONS,
    UnknownSeasons(),
    Silence(),
    Till(),
    FirstTimers(),
    Telescoping(AGE),
    Miscount(),
    Opening(YEAR),
]
LEVELS = Levels((0, 100, AGE), (0.5,))
DIGITS = 6

shapes, scales = st.floats(-3, 3), st.floats(-2, 6)
pareto_points = st.tuples(shapes, scales, shapes, scales)
points = st.tuples(shapes, scales, st.floats(-2, 2), st.floats(-2, 3))


def every_answer(questions, counted_days=YEAR, **facts):
    """Return every set of answers to the questions that some history can give."""
    bands = [ANSWERS[name] if name in questions else UNASKED for name in ANSWERS]
    repeats = [(0,), (1,)] if "repeat" in questions else [(np.nan,)]
    table = np.array([sum(row, ()) for row in product(*bands, repeats)], float)
    names = [
        f"{name}_{end}" for name in ("first", "last", "count", "pace") for end in ("min", "max")
    ]
    answers = dict(zip([*names, "repeat"], table.T, strict=True))
    answers["first_max"] = np.minimum(answers["first_max"], AGE)
    own = Customers.of(**answers, counted_days=counted_days if "count" in questions else np.inf)
    own = own.changed(**facts)
    return own.take(own.is_possible & own.has_possible_count)


def from_the_prior(model, seed):
    """Return a point at which every parameter is away from its usual value."""
    rng = np.random.default_rng(seed)
    spreads = np.minimum([each.prior.sd for each in model.free], 0.8)
    return model.point({}) + spreads * rng.standard_normal(len(spreads))


def log_chances(model, customers, point, digits=DIGITS):
    return Likelihood(model, customers).by_record(np.array([point], float), digits)[0]


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("questions", ["first last repeat count", "last", "first last habit"])
def test_all_answers_sum_to_one(process, sample, questions):
    model = model_of(process, LEVELS, Habit())
    point = from_the_prior(model, [*f"{process}{sample}{questions}".encode()])
    logs = log_chances(model, every_answer(questions, **SAMPLES[sample]), point)
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.kind)
def test_each_kind_in_a_mixed_sample_sums_to_one_with_each_part(process, part):
    samples = [every_answer("first last count", **facts) for facts in SAMPLES.values()]
    model = model_of(process, LEVELS, part)
    point = from_the_prior(model, [*f"{process}{part.kind}".encode()])
    chances = np.exp(log_chances(model, Customers.joined(samples), point, DIGITS - 1))
    sample = np.repeat(range(len(samples)), [len(each) for each in samples])
    assert np.bincount(sample, chances) == pytest.approx(1, abs=2e-4)


@pytest.mark.parametrize("process", ["pareto-nbd", "regular"])
def test_all_answers_sum_to_one_with_all_parts_together(process):
    model = model_of(process, LEVELS, Habit(), *PARTS)
    logs = log_chances(model, every_answer("first last habit"), from_the_prior(model, 0), 5)
    assert np.exp(logs).sum() == pytest.approx(1, abs=2e-4)


@given(pareto_points, st.sampled_from([YEAR, np.inf]))
@settings(max_examples=8)
def test_each_first_purchase_band_sums_to_one_at_extreme_parameters(point, counted_days):
    answers = every_answer("first last repeat count", counted_days)
    chances = np.exp(log_chances(model_of("pareto-nbd"), answers, point, EXACT))
    assert np.bincount(answers.first_min > 0, chances) == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("process", ["pareto-nbd", "regular", "mbg-nbd"])
def test_forecasts_of_all_answers_average_to_that_of_no_answer(process):
    model, year = model_of(process, LEVELS), [Span(52, 0.002)]
    params = model.values(from_the_prior(model, 3))
    each, anyone = (
        scores_of(model, params, every_answer(questions), year, 6)
        for questions in ("first last count", "")
    )
    chances = np.exp(each.log_likelihood)
    assert each.purchases @ chances == pytest.approx(anyone.purchases[0], rel=1e-5)
    assert each.p_alive @ chances == pytest.approx(anyone.p_alive[0], rel=1e-5)


@pytest.mark.parametrize("process", ["pareto-nbd", "bg-nbd"])
@settings(max_examples=6)
@given(point=points, last=st.floats(2, 250))
def test_narrowing_bands_converge_on_the_exact_density(process, point, last):
    model, half = model_of(process), np.array([1, 1e-2, 1e-4])
    (exact,) = log_chances(model, Customers.of_summary(t_x=300 - last, T=300), point, EXACT)
    banded = Customers.of(
        first_min=300 - half, first_max=300 + half, last_min=last - half, last_max=last + half
    )
    errors = np.abs(log_chances(model, banded, point, EXACT) - np.log(2 * half / WEEK) - exact)
    assert errors[1] < errors[0] / 100 + 1e-8
    assert errors[2] < 1e-7


@given(pareto_points, st.integers(1, 40))
@settings(max_examples=15)
def test_a_gap_that_shrinks_to_nothing_gives_the_plain_likelihood(point, x):
    both = Customers.of_summary(x=x, t_x=200, T=300, unseen=[0, 1e-9])
    plain, gapped = log_chances(model_of("pareto-nbd"), both, point, EXACT)
    assert gapped == pytest.approx(plain, abs=1e-6)
