"""Today's level of an amount, against the price that generated it."""

import numpy as np
import pytest

from surveyclv.model.recent import recent_price, recent_ratio
from surveyclv.units import YEAR


def orders(size, inflation=0.0, seed=0):
    """Return amounts whose mean is 50 today, their days ago and their weights."""
    rng = np.random.default_rng(seed)
    days_ago = rng.uniform(0, 4 * YEAR, size)
    amounts = rng.gamma(2, 25, size) / (1 + inflation) ** (days_ago / YEAR)
    return amounts, days_ago, np.ones(size)


@pytest.mark.parametrize("inflation", [-0.1, 0, 0.05, 0.3])
def test_a_price_is_brought_up_to_today(inflation):
    assert recent_price(*orders(40_000, inflation)).value == pytest.approx(50, rel=0.035)


def test_earlier_years_steady_a_thin_one_and_the_error_is_honest():
    samples = [orders(200, seed=seed) for seed in range(100)]
    values, errors, _ = np.array([recent_price(*each) for each in samples]).T
    last_year = np.array([amounts[days < YEAR].mean() for amounts, days, _ in samples])
    assert np.mean((values - 50) ** 2) < np.mean((last_year - 50) ** 2)
    assert np.mean(np.abs(np.log(values / 50)) < 1.96 * errors) > 0.9


def test_one_large_order_widens_the_range_and_leaves_the_price():
    amounts, days_ago, weight = orders(4000)
    before = recent_price(amounts, days_ago, weight)
    amounts[days_ago.argmin()] = 0.25 * amounts[days_ago < YEAR].sum()
    after = recent_price(amounts, days_ago, weight)
    assert after.value == pytest.approx(before.value, rel=0.025)
    assert after.lumpiness > 3 * before.lumpiness


def test_large_orders_that_recur_count():
    amounts, days_ago, weight = orders(4000)
    amounts[::200] = 5000
    assert recent_price(amounts, days_ago, weight).value == pytest.approx(amounts.mean(), rel=0.1)


@pytest.mark.parametrize(("size", "low", "high"), [(20_000, 0.47, 0.55), (40, 0.6, 1.1)])
def test_a_cohort_is_followed_as_far_as_its_size_supports(size, low, high):
    days_ago = np.linspace(0, 4 * YEAR, size, endpoint=False)
    bought = np.random.default_rng(0).poisson(np.where(days_ago < YEAR, 0.5, 1))
    assert low < recent_ratio(1.0 * bought, np.ones(size), days_ago, np.ones(size)).value < high
