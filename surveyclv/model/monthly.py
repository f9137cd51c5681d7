"""A monthly series, in logs, as a slow trend, a season, and each month's own blip.

How large each of the three is comes from the data, by averaging over a grid of sizes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.model import priors

# Standard deviations, in logs.
_BLIPS = np.array([0.005, *priors.SEASON_SIZES])
_SEASONS = np.array([0, *priors.SEASON_SIZES])
_APART = np.abs((np.arange(12)[:, None] - np.arange(12) + 6) % 12 - 6)
_ALIKE = np.where(_APART, priors.SEASON_NEIGHBOURS * np.exp(-(_APART**2) / 3), 1)


class Decomposition(NamedTuple):
    """The posterior mean of each part, in logs."""

    trend: Floats
    blips: Floats
    """The trend and the blips have an entry for each month of the series."""
    seasons: Floats
    """The seasonal effect of each month of the year."""
    gain: float
    """The log-likelihood that seasons and large blips add."""


def decomposed(
    logs: Floats,
    calendar: Ints,
    known: Floats,
    trend: Floats,
    trend_sizes: Floats,
    log_prior: Real = 0.0,
) -> Decomposition:
    """Return the parts of `logs`, whose months of the year, from 0 to 11, are in `calendar`.

    `known` is the covariance that needs no size, and `trend` that of a trend of size 1.
    `log_prior` is for each of the `trend_sizes`.
    """
    season = _SEASONS[:, None, None, None] ** 2 * _ALIKE[np.ix_(calendar, calendar)]
    variances, axes = np.linalg.eigh(known + season + trend_sizes[:, None, None] ** 2 * trend)
    # As (seasons, trends, blips, months).
    variances = variances[:, :, None] + _BLIPS[:, None] ** 2
    turned = (logs @ axes)[:, :, None]
    fits = -(turned**2 / variances + np.log(variances)).sum(axis=-1) / 2
    chances = softmax(fits + np.reshape(log_prior, (-1, 1)))
    pulls = chances[..., None] * (turned / variances) @ axes.swapaxes(-1, -2)
    return Decomposition(
        trend @ np.einsum("t,stbm->m", trend_sizes**2, pulls),
        np.einsum("b,stbm->m", _BLIPS**2, pulls),
        _ALIKE[:, calendar] @ np.einsum("s,stbm->m", _SEASONS**2, pulls),
        float(fits.max() - fits[0, :, :2].max()),
    )


def free_level(months_open: Floats | Ints) -> Floats:
    """Return the covariance of a series that may have any level, and may begin with a launch."""
    return 100 + np.diag(np.exp(-months_open / priors.LAUNCH_MONTHS))
