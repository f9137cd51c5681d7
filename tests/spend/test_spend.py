import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.model.spend import fit_spend
from tests.spend.saving import reopened

EDGES = np.array([0, 10, 25, 50, 100, np.inf])
CLOSED_EDGES = np.minimum(EDGES, 1e5)


def spenders(low, high=None, **facts):
    high = low if high is None else high
    return Customers.of(
        first_min=9, first_max=9, last_min=1, last_max=1, spend_min=low, spend_max=high, **facts
    )


def in_bands(spend, edges=EDGES, **facts):
    band = np.searchsorted(edges, spend, side="right") - 1
    return spenders(edges[band], edges[band + 1], **facts)


def gamma_gamma(rng, n, p=6.0, q=4.0, gamma=15.0):
    count = rng.geometric(0.3, n)
    spend = rng.gamma(p * count, 1 / (count * rng.gamma(q, 1 / gamma, n)))
    return spenders(spend, spend_count=count)


@pytest.fixture(scope="module")
def cdnow(cdnow_folder):
    log = pd.read_csv(
        cdnow_folder / "CDNOW_sample.txt", sep=r"\s+", names=["_", "id", "day", "cds", "amount"]
    )
    by_day = log[log.day <= 19970930].groupby(["id", "day"]).amount.sum()
    repeats = by_day.groupby("id").tail(-1).groupby("id").agg(["mean", "size"])
    return spenders(repeats["mean"], spend_count=repeats["size"])


def mean_draws(model, rng, count):
    return model.mean * np.exp(min(model.mean_error, 2) * rng.standard_normal(count))


def test_cdnow_matches_the_published_fit(cdnow):
    model = fit_spend(cdnow)
    assert model.params == pytest.approx({"p": 6.250, "q": 3.744, "gamma": 15.44}, rel=3e-4)
    assert model.stderr == pytest.approx({"p": 1.19, "q": 0.290, "gamma": 4.16}, rel=5e-3)
    assert model.log_likelihood == pytest.approx(-4055.9177, abs=1e-4)
    assert model.mean == pytest.approx(35.17, abs=0.005)
    assert "no strong link" in model.notes[0]
    assert "0.11" in model.notes[0]


def test_expected_spend_is_the_posterior_mean(cdnow):
    model = fit_spend(cdnow)
    p, q, gamma = model.params.values()
    rate = stats.gamma(q + 3 * p, scale=1 / (gamma + 3 * 80))
    expected = model.expected(spenders([80, 80, np.nan], spend_count=[3, 0, np.nan]))
    assert expected == pytest.approx([rate.expect(lambda nu: p / nu), model.mean, model.mean])


@pytest.mark.parametrize("unit", [1e-3, 1e6])
def test_the_currency_changes_nothing(cdnow, unit):
    scaled = spenders(cdnow.spend_min * unit, spend_count=cdnow.spend_count)
    assert fit_spend(scaled).expected(scaled) / unit == pytest.approx(
        fit_spend(cdnow).expected(cdnow), rel=1e-7
    )
    spend = cdnow.spend_min
    assert fit_spend(in_bands(spend * unit, EDGES * unit)).mean / unit == pytest.approx(
        fit_spend(in_bands(spend)).mean, rel=1e-6
    )


def test_q_below_one_falls_back_on_observed_spend():
    customers = gamma_gamma(np.random.default_rng(0), 2000, q=0.7)
    model = fit_spend(customers)
    assert model.method == "observed"
    assert model.mean == pytest.approx(customers.spend_min.mean())
    assert model.expected(customers) == pytest.approx(customers.spend_min)
    assert "observed mean" in model.notes[0]


def test_a_tail_that_the_data_lack_does_not_inflate_the_mean():
    rng = np.random.default_rng(0)
    count = rng.geometric(0.3, 5000)
    spend = rng.lognormal(3, 0.9, 5000) * rng.gamma(6 * count, 1 / (6 * count))
    model = fit_spend(spenders(spend, spend_count=count))
    assert model.mean == pytest.approx(np.exp(3 + 0.9**2 / 2), rel=0.05)
    assert "does not match" in model.notes[0]


def test_equal_amounts_give_that_amount():
    customers = spenders(9.99, spend_count=np.arange(50))
    model = fit_spend(customers)
    assert model.expected(customers) == pytest.approx(9.99)
    assert "vary too little" in model.notes[0]


def test_customers_who_do_not_differ_all_get_the_mean():
    rng = np.random.default_rng(0)
    count = rng.geometric(0.3, 3000)
    customers = spenders(rng.gamma(4 * count, 10 / count), spend_count=count)
    assert fit_spend(customers).expected(customers) == pytest.approx(40, rel=0.1)


def test_first_amounts_serve_when_nobody_repeats():
    assert fit_spend(spenders([10, 20, 60], spend_count=0)).mean == pytest.approx(30)


def test_refunded_customers_lower_the_mean_and_are_counted(cdnow):
    spend = np.append(cdnow.spend_min, [0, -30] * 473)
    customers = spenders(spend, spend_count=np.tile(cdnow.spend_count, 2))
    model = fit_spend(customers)
    assert model.mean == pytest.approx(fit_spend(cdnow).mean / 2)
    assert "946 of 1,892" in model.notes[0]
    assert (model.expected(customers) > 0).all()


def test_a_new_customer_is_valued_by_purchase_when_frequent_buyers_spend_more():
    base = gamma_gamma(np.random.default_rng(0), 3000)
    spend, count = base.spend_min * base.spend_count**0.4, base.spend_count
    model = fit_spend(spenders(spend, spend_count=count))
    assert model.mean == pytest.approx(spend @ count / count.sum(), rel=model.mean_error / 4)
    assert model.baseline == pytest.approx(spend.mean(), rel=0.05)
    assert "Frequent buyers spend more" in model.notes[-1]


def test_no_spend_gives_no_model():
    assert fit_spend(spenders([np.nan, 0], [np.nan, np.inf])) is None


def test_bands_agree_with_scipys_censored_fit():
    customers = in_bands(np.random.default_rng(0).lognormal(3.6, 0.9, 3000))
    model = fit_spend(customers)
    with np.errstate(divide="ignore"):
        bounds = np.log([customers.spend_min, customers.spend_max])
    mu, sigma = stats.norm.fit(stats.CensoredData.interval_censored(*bounds))
    assert model.params == pytest.approx({"mu": mu, "sigma": sigma}, rel=2e-3)
    fitted = stats.lognorm(model.params["sigma"], scale=np.exp(model.params["mu"]))
    assert model.expected(spenders([100, 10, 7], [np.inf, 25, 7])) == pytest.approx(
        [fitted.expect(lb=100, conditional=True), fitted.expect(lb=10, ub=25, conditional=True), 7]
    )


def weighted_sample(rng):
    """Big spenders reply a third as often, and the weights make up for it."""
    spend = rng.lognormal(3.6, 0.9, 900)
    spend = spend[(spend < 50) | (rng.random(900) < 1 / 3)]
    return in_bands(spend, CLOSED_EDGES, weight=np.where(spend < 50, 100, 300))


@pytest.mark.parametrize(
    ("sample", "truth"),
    [
        (lambda rng: gamma_gamma(rng, 500), 30),
        (
            lambda rng: in_bands(rng.lognormal(3.6, 0.9, 500), CLOSED_EDGES),
            np.exp(3.6 + 0.9**2 / 2),
        ),
        (weighted_sample, np.exp(3.6 + 0.9**2 / 2)),
    ],
)
def test_intervals_for_the_mean_cover_the_truth(sample, truth):
    rng = np.random.default_rng(0)
    draws = np.array([mean_draws(fit_spend(sample(rng)), rng, 1000) for _ in range(120)])
    low, high = np.quantile(draws, [0.1, 0.9], axis=1)
    assert np.mean((low < truth) & (truth < high)) == pytest.approx(0.8, abs=0.1)


def test_an_open_top_band_allows_for_a_tail_that_is_not_log_normal():
    model = fit_spend(in_bands(np.random.default_rng(0).gamma(2, 25, 50_000)))
    low, high = np.quantile(mean_draws(model, np.random.default_rng(0), 4000), [0.025, 0.975])
    assert 45 < low < 50 < high < 58
    assert "100 or more" in model.notes[0]


def test_two_bands_give_a_wide_interval_around_a_sane_mean():
    spend = np.random.default_rng(0).lognormal(3.6, 0.6, 1000)
    model = fit_spend(in_bands(spend, np.array([0, 50, np.inf])))
    assert model.mean == pytest.approx(spend.mean(), rel=0.15)
    assert model.mean_error > 2 * fit_spend(in_bands(spend)).mean_error
    assert "Two spend bands" in model.notes[-1]


@pytest.mark.parametrize(("low", "high", "mean"), [(20, 50, 35), (50, np.inf, 50)])
def test_one_band_is_taken_at_face_value(low, high, mean):
    model = fit_spend(spenders([low] * 40, high))
    assert model.mean == mean
    assert model.mean_error > 0.2
    assert "one band" in model.notes[0]


def test_one_huge_stated_amount_is_pointed_out():
    assert "99,999.00" in fit_spend(spenders([20] * 99 + [99_999])).notes[0]


AMOUNTS = st.sampled_from([-5, 0, 0.01, 1, 9.99, 10, 250, 1e7])


@given(
    st.lists(st.tuples(AMOUNTS, AMOUNTS | st.just(np.inf), st.integers(0, 400)), min_size=1),
    st.integers(1, 30),
    st.booleans(),
    st.booleans(),
)
def test_any_spend_gives_finite_values_that_survive_a_fit_file(rows, copies, is_log, uses_first):
    a, b, count = np.array(rows * copies).T
    log = spenders(a, spend_count=count, spend_first=np.where(np.isinf(b), np.nan, b))
    customers = log if is_log else spenders(*np.sort([a, b], axis=0))
    if model := fit_spend(customers, is_published=not uses_first):
        assert reopened(model) == model
        values = np.append(model.expected(customers), mean_draws(model, np.random.default_rng(), 9))
        assert (np.isfinite(values) & (values >= 0)).all()


@pytest.mark.parametrize(
    "change",
    [
        {"method": ["x"]},
        {"mean": -1},
        {"mean": "35"},
        {"mean": float("nan")},
        {"params": {"p": 1}},
        {"stderr": 3},
        {"notes": "x"},
    ],
)
def test_a_damaged_fit_file_is_refused(cdnow, change):
    with pytest.raises(InputError, match=next(iter(change))):
        reopened(fit_spend(cdnow), **change)
