"""Today's level of something that wanders from year to year, such as the size of an order.

The latest year counts most. Earlier ones count as far as it is noisy and they are alike, and the
rare large values of all years are shared out evenly, as an insurer does with large claims.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Bools, Floats
from surveyclv.model import priors
from surveyclv.units import YEAR

# A year's spread is judged as if it also had so many values with all years' spread. It is assumed.
_BORROWED = 5


class Level(NamedTuple):
    value: float
    error: float
    """The standard error of `value`, as a share of it."""
    lumpiness: float = 0.0
    """The relative standard error of the plain mean of one more year's values."""


def recent_price(amounts: Floats, days_ago: Floats, weight: Floats) -> Level:
    """Return the mean amount as it stands today, on the trend of any inflation."""
    if not (spent := weight @ amounts) > 0:
        return Level(0.0, 1.0)
    mean = float(spent / weight.sum())
    found = recent_ratio(amounts, np.full(len(amounts), mean), days_ago, weight, is_price=True)
    return found._replace(value=mean * found.value)


def recent_ratio(
    values: Floats, expected: Floats, days_ago: Floats, weight: Floats, is_price: bool = False
) -> Level:
    """Return today's ratio of some values, not all 0, to what was expected of them."""
    year = np.unique(days_ago // YEAR, return_inverse=True)[1]

    def sums(each: Floats | Bools) -> Floats:
        return np.bincount(year, weight * each) + 1e-100

    size, totals, due, paid = sums(year >= 0), sums(values), sums(expected), sums(values > 0)
    share, multiple = priors.LARGE_VALUE
    capped = np.minimum(values, np.maximum(share * totals, multiple * totals / paid)[year])
    # Half a value on each side keeps a year with none from saying that there will never be any.
    half = totals.sum() / paid.sum() / 2
    ratios = (sums(capped) + half) / (due + half)

    def variances(each: Floats) -> Floats:
        squares = sums((each / ratios[year] - expected) ** 2) / (due / size) ** 2
        return (squares + _BORROWED * (squares.sum() + 1) / size.sum()) / (size + _BORROWED) / size

    years = sums(days_ago) / size / YEAR
    log_level, variance = _today(np.log(ratios), variances(capped), years, is_price)
    # One order alone is no pattern, so the largest counts as the next, except as lumpiness.
    usual = values.clip(max=max(np.sort(values)[-2:][0], capped.max()))
    whole, of_usual, of_capped = (
        variances(each) @ (size / size.sum()) ** 2 for each in (values, usual, capped)
    )
    return Level(
        float(np.exp(log_level) * np.average(sums(usual) / sums(capped), weights=due)),
        float(np.sqrt(variance + max(of_usual - of_capped, 0))),
        float(np.sqrt(whole * size.sum() / max(size[0], size.mean()))),
    )


def _today(logs: Floats, noise: Floats, years_ago: Floats, is_price: bool) -> tuple[float, float]:
    """Return the mean and variance of a random walk at its latest step, given noisy readings.

    Each size of step counts as far as it explains them. A price may have a trend too, which is
    followed up to today. One twice as steep is taken to be half as likely.
    """
    walked = years_ago[-1] - np.append(years_ago, years_ago[0]) + 1
    sizes, ages = np.array(priors.YEARLY_STEPS), np.append(years_ago, 0)
    steps, trends = (each.reshape(-1, 1, 1) for each in np.meshgrid(sizes, sizes))
    covariance = steps**2 * np.minimum.outer(walked, walked)
    covariance = covariance + is_price * (trends**2 * np.outer(ages, ages) + 1)
    seen, shared = covariance[:, :-1, :-1] + np.diag(noise), covariance[:, -1, :-1]
    inverse = np.linalg.inv(seen)
    chances = softmax(
        -(logs @ inverse @ logs + np.linalg.slogdet(seen)[1]) / 2 - np.log(trends.ravel())
    )
    gains = np.einsum("si,sij->sj", shared, inverse)
    means, variances = gains @ logs, covariance[:, -1, -1] - (gains * shared).sum(axis=1)
    mean = float(chances @ means)
    return mean, float(chances @ (variances.clip(0) + (means - mean) ** 2))
