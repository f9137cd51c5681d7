"""Spend from what respondents say that they usually spend, as an amount or a band.

An amount is taken as given. A band stands for the mean within it of a log-normal distribution
fitted to all the answers, so the distribution matters only inside bands.
"""

import math
from collections.abc import Callable

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import effective_weights
from surveyclv.model import priors
from surveyclv.model.spend.lognormal import band_means, log_likelihoods
from surveyclv.model.spend.model import SpendModel, relative_error
from surveyclv.options import option

# A weak normal prior on μ, about the answers' own level, and on ln σ. It settles what two bands
# leave open, and is free of the currency.
PRIOR_PRECISION = np.array([priors.SPEND_LEVEL_SD, priors.SPEND_SPREAD.sd]) ** -2


def fit_stated(low: Floats, high: Floats, weight: Floats) -> SpendModel:
    """Fit to answers in [low, high), where equal bounds mean exact."""
    low, high, weight = np.maximum(low, 0), np.maximum(high, 0), effective_weights(weight)
    if (low == high).all():
        return _of_amounts(low, weight)
    pairs = np.empty(len(low), complex)
    pairs.real, pairs.imag = low, high
    answers, answer_of = np.unique(pairs, return_inverse=True)
    low, high, tally = answers.real, answers.imag, np.bincount(answer_of, weight).astype(float)
    size, paid, banded = tally.sum(), high > 0, low < high
    if paid.sum() == 1:
        return _of_one_band(low[-1], high[-1], tally[-1] / size)

    def amounts(theta: Floats) -> Floats:
        spend = low.copy()
        spend[banded] = band_means(low[banded], high[banded], theta[0], math.exp(theta[1]))
        return spend

    theta, covariance, log_likelihood, scores = _fit(low[paid], high[paid], tally[paid])
    spend = amounts(theta)
    mean = float(tally @ spend / size)
    # Each answer moves the mean itself, and again through the fitted distribution.
    lever = covariance @ _derivative(amounts, theta) @ tally / size
    pull = spend - mean
    pull[paid] += size * lever @ scores
    sampling_error = relative_error(pull[answer_of], weight, mean)
    prior_error = math.sqrt(lever**2 @ PRIOR_PRECISION) / mean
    tail_error = priors.OPEN_BAND_ERROR * (tally * np.isinf(high)) @ (spend - low) / size / mean

    mu, sigma = float(theta[0]), math.exp(theta[1])
    errors = np.sqrt(np.diag(covariance)).tolist()
    return SpendModel(
        method="log-normal",
        mean=mean,
        mean_error=math.hypot(sampling_error, prior_error, tail_error),
        baseline=mean,
        params={"mu": mu, "sigma": sigma},
        stderr={"mu": errors[0], "sigma": sigma * errors[1]},
        log_likelihood=log_likelihood,
        notes=_band_notes(low, high, spend, tally / size),
    )


def _fit(low: Floats, high: Floats, tally: Floats) -> tuple[Floats, Floats, float, Floats]:
    """The posterior mode of (μ, ln σ), its covariance, the log-likelihood and each score."""
    from scipy.optimize import minimize  # Slow to import, and most surveys need none of it.

    size = tally.sum()
    level = np.where(np.isfinite(high), (low + high) / 2, low)
    prior = np.array([tally @ np.log(level) / size, math.log(priors.SPEND_SPREAD.median)])

    def loss(theta: Floats) -> tuple[float, Floats]:
        values, scores = log_likelihoods(low, high, theta[0], math.exp(theta[1]))
        slope = PRIOR_PRECISION * (theta - prior)
        penalty = slope @ (theta - prior) / 2
        return (penalty - tally @ values) / size, (slope - scores @ tally) / size

    theta = minimize(
        loss,
        prior,
        jac=True,
        method="L-BFGS-B",
        bounds=[(prior[0] - 10, prior[0] + 10), (math.log(0.05), math.log(3))],
        options={"ftol": 1e-15, "gtol": 1e-10},
    ).x
    curvatures, axes = np.linalg.eigh(size * _derivative(lambda at: loss(at)[1], theta))
    covariance = axes / np.maximum(curvatures, PRIOR_PRECISION.min()) @ axes.T
    values, scores = log_likelihoods(low, high, theta[0], math.exp(theta[1]))
    return theta, covariance, float(tally @ values), scores


def _derivative(function: Callable[[Floats], Floats], theta: Floats) -> Floats:
    step = 1e-5
    changes = [function(theta + move) - function(theta - move) for move in step * np.eye(2)]
    return np.array(changes) / (2 * step)


def _band_notes(low: Floats, high: Floats, spend: Floats, share: Floats) -> tuple[str, ...]:
    notes = [
        f"A spend of {round(low[top], 2):,.15g} or more ({share[top]:.0%} of people, and "
        f"{share[top] * spend[top] / (share @ spend):.0%} of the money) is taken as "
        f"{spend[top]:,.2f}, from a log-normal distribution fitted to all the bands."
        for top in np.flatnonzero(np.isinf(high))
    ]
    if len(low) == 2:
        notes.append(
            "Two spend bands cannot show how widely spend varies, so a usual spread is assumed. "
            f"Use more bands, or give {option('spend')}."
        )
    return tuple(notes)


def _of_amounts(spend: Floats, weight: Floats) -> SpendModel:
    mean = float(np.average(spend, weights=weight))
    notes: tuple[str, ...] = ()
    largest = np.argmax(spend)
    if len(spend) >= 50 and spend[largest] > 0.2 * spend.sum():
        notes = (
            f"One spend, {spend[largest]:,.2f}, makes up over a fifth of the mean. "
            "Check that it is not a slip.",
        )
    error = relative_error(spend - mean, weight, mean)
    return SpendModel(method="observed", mean=mean, mean_error=error, baseline=mean, notes=notes)


def _of_one_band(low: float, high: float, share: float) -> SpendModel:
    """Return the spend model for answers all in one band: its middle, or an open one's start."""
    if math.isinf(high):
        spend, error, taken = low, priors.ONE_BAND_ERROR, "its lower end, though it may be far more"
    else:
        spend, error, taken = (low + high) / 2, (high - low) / (high + low) / 3**0.5, "its middle"
    note = (
        f"Every spend is in one band, so it is taken as {spend:,.2f}, {taken}. Use finer "
        f"bands, or give {option('spend')}."
    )
    mean = float(share * spend)
    return SpendModel(
        method="observed", mean=mean, mean_error=float(error), baseline=mean, notes=(note,)
    )
