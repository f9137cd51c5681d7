"""What `Customers` says is possible, and that collapsing or reshaping them loses nothing."""

from itertools import product

import numpy as np
import pytest

from surveyclv.data.customers import TIMES, Customers, effective_weights
from surveyclv.data.distinct import distinct, pooled, pooled_to
from surveyclv.simulation import Business, simulate_population, simulate_survey, summary

POPULATION = simulate_population(3000, Business.like_cdnow(r=1.5, alpha=6, beta=40))
ANSWERS = simulate_survey(POPULATION, "ordinary").customers()


def test_answers_are_possible_exactly_when_some_history_gives_them():
    bands, window = [(0, 10), (10, 20), (20, 30)], 20
    # Each purchase is in one of the bands, and there are up to three in each.
    given = set()
    for counts in product(range(4), repeat=3):
        if held := [band for band, count in zip(bands, counts, strict=True) if count]:
            given.add((*held[-1], *held[0], sum(counts) > 1, sum(counts[:2])))
    rows = [(*f, *last, r, n) for f, last, r, n in product(bands, bands, (0, 1), range(4))]
    names = ("first_min", "first_max", "last_min", "last_max", "repeat", "count_min")
    facts = dict(zip(names, np.array(rows).T, strict=True))
    customers = Customers.of(**facts, count_max=facts["count_min"], counted_days=window)
    is_possible = customers.is_possible & customers.has_possible_count
    assert [row for row, may in zip(rows, is_possible, strict=True) if may != (row in given)] == []


def test_the_papers_summary_becomes_days_ago():
    own = Customers.of_summary(x=[0, 2, 3, 0], t_x=[0, 70, 90, 0], T=100, unseen=[0, 0, 40, 40])
    assert own.last_min.tolist() == [100, 30, 10, 60]
    assert own.last_max.tolist() == [100, 30, 10, np.inf]
    assert own.count_min.tolist() == [1, 3, 3, 0]
    assert own.counted_days.tolist() == [np.inf, np.inf, 60, 60]
    assert own.repeat == pytest.approx([0, 1, 1, np.nan], nan_ok=True)


def test_taking_apart_and_joining_keeps_every_fact():
    joined = Customers.joined([ANSWERS.take(slice(100)), ANSWERS.take(slice(100, None))])
    for name, values in vars(ANSWERS).items():
        np.testing.assert_array_equal(getattr(joined, name), values, name)


def test_distinct_records_stand_for_everyone_in_any_order():
    kinds, places = distinct(ANSWERS)
    assert len(kinds) < len(ANSWERS) / 10
    assert kinds.weight.tolist() == np.bincount(places).tolist()
    backwards, _ = distinct(ANSWERS.take(slice(None, None, -1)))
    for name in (*TIMES, "repeat", "count_min", "count_max"):
        np.testing.assert_array_equal(getattr(kinds, name)[places], getattr(ANSWERS, name), name)
        np.testing.assert_array_equal(getattr(kinds, name), getattr(backwards, name), name)


@pytest.mark.parametrize(
    "name", [*TIMES, "repeat", "count_min", "count_max", "pace_min", "recruited", "answered"]
)
def test_any_fact_that_the_likelihood_reads_tells_records_apart(name):
    twins = ANSWERS.take(np.zeros(2, int))
    assert len(distinct(twins)[0]) == 1
    assert len(distinct(twins.changed(**{name: [0, 1]}))[0]) == 2


@pytest.mark.parametrize("spread", [0.1, 0.6, 3])
def test_pools_are_possible_records_with_the_same_weight_and_mean(spread):
    later = np.random.default_rng(0).integers(0, 30, len(ANSWERS))
    over_a_month = ANSWERS.changed(**{name: getattr(ANSWERS, name) + later for name in TIMES[:4]})
    for customers in (summary(POPULATION, 400), over_a_month):
        customers = customers.take(customers.is_possible & customers.has_possible_count)
        pools, _ = pooled(distinct(customers)[0], spread)
        assert len(pools) < len(customers)
        assert (pools.is_possible & pools.has_possible_count).all()
        assert pools.weight.sum() == len(customers)
        assert pools.weight @ pools.last_min == pytest.approx(customers.last_min.sum())


def test_pooling_and_thinning_keep_to_their_limits():
    pools, places = pooled_to(summary(POPULATION), 200)
    assert 100 < len(pools) <= 200
    assert pools.weight.tolist() == np.bincount(places).tolist()


def test_weights_sum_to_kishs_effective_size_at_any_scale():
    for scale in (1e-200, 1, 1e200):
        assert effective_weights(scale * np.array([1.0, 1, 2])).sum() == pytest.approx(16 / 6)
