"""The sampler on distributions whose quantiles are known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from surveyclv.inference.posterior import DRAWS, FEWEST_EFFECTIVE, sample

SIZE, AT_ONCE = 30, 1200
SHARES = np.array([0.025, 0.5, 0.975])
_PLACES = np.arange(SIZE)
# Neighbours have a correlation of 0.8, and scales run from 0.02 to 0.2.
ROOT = np.geomspace(0.02, 0.2, SIZE)[:, None] * np.linalg.cholesky(
    0.8 ** np.abs(_PLACES - _PLACES[:, None])
)


def drawn(log_density, root=ROOT, seed=0):
    """Return draws of z, where the sampler sees ROOT @ z, and how many they are worth."""

    def to_z(points):
        return np.linalg.solve(ROOT, points.T).T

    rng = np.random.default_rng(seed)
    found = sample(lambda points: log_density(to_z(points)), np.zeros(SIZE), root, rng, AT_ONCE)
    assert found.points.shape == (DRAWS, SIZE)
    return to_z(found.points), found.effective


def assert_follows(z, effective, truth):
    """The shares below the true quantiles must be as right as that many draws would have them."""
    assert effective > FEWEST_EFFECTIVE
    errors = ((z[..., None] < truth.ppf(SHARES)).mean(axis=0) - SHARES) / np.sqrt(
        SHARES * (1 - SHARES) / effective
    )
    assert np.sqrt((errors**2).mean()) < 1.5
    assert np.abs(errors).max() < 4.5


def normal(z):
    return -(z**2).sum(axis=1) / 2


def test_a_normal_posterior_needs_only_one_trial():
    calls = []
    z, effective = drawn(lambda z: calls.append(len(z)) or normal(z))
    assert len(calls) == 1
    assert_follows(z, effective, stats.norm())


def test_correlations_that_the_first_guess_misses():
    lengths = np.linalg.norm(ROOT, axis=1)
    z, effective = drawn(
        normal, np.linalg.cholesky(0.9 * ROOT @ ROOT.T + 0.1 * np.diag(lengths**2))
    )
    assert_follows(z, effective, stats.norm())
    # Mirrored pairs of draws say the same of a correlation, so they count as one.
    assert np.abs(np.corrcoef(z.T) - np.eye(SIZE)).max() < 4.5 / np.sqrt(effective / 2)


def skewed(shape):
    """Return the log of a gamma variable, with its mode at 0 and a curvature of 1 there."""
    return stats.loggamma(shape, loc=-np.log(shape) * shape**0.5, scale=shape**0.5)


def test_a_skewed_and_correlated_posterior():
    assert_follows(*drawn(lambda z: skewed(12).logpdf(z).sum(axis=1)), skewed(12))


def test_strong_skew_in_every_direction_leaves_the_long_tail_only_a_little_short():
    z, _ = drawn(lambda z: skewed(4).logpdf(z).sum(axis=1))
    # The normal approximation's low end is 0.6 too high.
    assert np.quantile(z, SHARES) == pytest.approx(skewed(4).ppf(SHARES), abs=0.15)


def test_the_same_seed_gives_the_same_draws():
    def heavy(z):
        return -6 * np.log1p(z**2 / 12).sum(axis=1)

    assert np.array_equal(drawn(heavy)[0], drawn(heavy)[0])


def banana(z):
    return normal(z[:, ::2]) + normal(30 * (z[:, 1::2] - z[:, ::2] ** 2))


def spiky(z):
    return logsumexp([normal(30 * (z[:, :8] - 1)), normal(30 * (z[:, :8] + 1))], 0) + normal(
        z[:, 8:]
    )


@pytest.mark.parametrize(
    "log_density",
    [banana, spiky, lambda z: normal(z / 8), lambda z: np.full(len(z), np.nan)],
    ids=["thin curved ridges", "narrow distant modes", "far wider than guessed", "undefined"],
)
def test_it_says_when_it_cannot_be_trusted(log_density):
    assert drawn(log_density)[1] < FEWEST_EFFECTIVE
