"""Find the parameters that best explain a sample, cheaply at first and exactly at the end."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.customers import Customers
from surveyclv.inference.likelihood import Likelihood
from surveyclv.inference.newton import Objective, Peak, climb, measure
from surveyclv.inference.prior import Prior
from surveyclv.numerics.overlap import EXACT, ROUGH, Evaluator
from surveyclv.units import WEEK

# The work of a pilot sample, whose peak is close enough for a few steps on the whole to finish.
_PILOT_COST = 3000
FLAT = 1e-3


def objective(
    likelihood: Likelihood, prior: Prior | None, evaluator: Evaluator, with_slopes: bool = True
) -> Objective:
    def evaluate(points: Floats) -> tuple[Floats, Floats]:
        # A trial step may land where a record is impossible. The search then steps back.
        with np.errstate(all="ignore"):
            values, gradients = likelihood(points, evaluator, with_slopes)
        if prior is None:
            return values, gradients
        prior_values, prior_gradients = prior(points)
        return values + prior_values, gradients + prior_gradients

    return evaluate


def find_peak(likelihood: Likelihood, prior: Prior | None, start: Floats | None = None) -> Peak:
    """The highest point of the likelihood, times the prior if there is one."""
    peak = _exact_peak(likelihood, prior, rough_peak(likelihood, prior, start))
    if peak.converged and not is_flat(peak):
        return peak
    # A ridge that runs off to a limit can hide a true peak, so look from other sides as well.
    first = _starting_point(likelihood)
    others = [first + np.resize(shift, len(first)) for shift in ([-1, -2, -1, -3], [1, 1, 1, 3])]
    peaks = [
        peak,
        *(_exact_peak(likelihood, prior, rough_peak(likelihood, prior, at)) for at in others),
    ]
    return max(peaks, key=lambda peak: (peak.converged, round(peak.value, 4)))


def rough_peak(likelihood: Likelihood, prior: Prior | None, start: Floats | None = None) -> Peak:
    """The peak to about three digits, which is enough for a what-if."""
    borrowed = None
    if start is None:
        start = _starting_point(likelihood)
    if likelihood.cost > 4 * _PILOT_COST:
        pilot = _pilot(likelihood)
        # The prior keeps a small sample from starting the whole one off at a limit.
        near = climb(objective(pilot, Prior(pilot.names), ROUGH), start, 0.05, noise=_noise(pilot))
        start, borrowed = near.point, near.curvature
    return climb(
        objective(likelihood, prior, ROUGH),
        start,
        0.01,
        borrowed=borrowed,
        noise=_noise(likelihood),
    )


def is_flat(peak: Peak) -> bool:
    """Whether some combination of parameters could change a billionfold and hardly matter."""
    return bool(np.linalg.eigvalsh(peak.curvature)[0] < FLAT)


def _exact_peak(likelihood: Likelihood, prior: Prior | None, near: Peak) -> Peak:
    exact = objective(likelihood, prior, EXACT)
    with np.errstate(all="ignore"):
        _, _, curvature = measure(objective(likelihood, prior, ROUGH), near.point)
    peak = climb(exact, near.point, 1e-4, borrowed=curvature)
    if np.abs(peak.point - near.point).max() < 3e-3:
        return peak
    return climb(exact, peak.point, 1e-4)


def _noise(likelihood: Likelihood) -> float:
    return float(likelihood.customers.weight.sum() * 1e-6)


def _pilot(likelihood: Likelihood) -> Likelihood:
    """A systematic sample in proportion to weight, standing for as many as the whole."""
    customers = likelihood.customers
    size = max(len(customers) * _PILOT_COST // likelihood.cost, 200)
    edges = customers.weight.cumsum()
    rows = np.searchsorted(edges, (np.arange(size) + 0.5) * edges[-1] / size)
    rows, times = np.unique(rows, return_counts=True)
    sample = replace(customers.take(rows), weight=times * edges[-1] / size)
    return Likelihood(likelihood.process, sample)


def _starting_point(likelihood: Likelihood) -> Floats:
    """Shapes of 1, with the time between purchases and the lifetime on the scale of the data."""
    customers = likelihood.customers
    age = max(_mean(customers, customers.first_min + customers.first_max) / 2 / WEEK, 1.0)
    between = _weeks_between_purchases(customers) or age / 4
    guess = {"alpha": between, "beta": age, "b": max(age / between, 2.0)}
    return np.log([guess.get(name, 1.0) for name in likelihood.names])


def _weeks_between_purchases(customers: Customers) -> float | None:
    watched = np.minimum(customers.first_min, customers.counted_days)
    repeats = np.maximum(customers.count_min - (customers.first_min < customers.counted_days), 0)
    if not repeats.any():
        return None
    return max(_mean(customers, watched) / WEEK / 2 / _mean(customers, repeats), 0.01)


def _mean(customers: Customers, values: Floats) -> float:
    return float(values @ customers.weight / customers.weight.sum())
