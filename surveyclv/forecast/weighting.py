"""How many customers of a population each respondent stands for.

Some people are likelier to answer than others: at the till, in proportion to how often they buy.
So a respondent's weight is one over a linear function of their scores, chosen so that the weighted
scores add up to the population's (empirical-likelihood calibration: Chen and Sitter, 1999).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers, Recruited
from surveyclv.forecast.scores import Scores
from surveyclv.model.processes.process import Span

# Where no weights can meet every total, this decides between them.
_RIDGE = 1e-5


@dataclass(frozen=True)
class Weighting:
    spans: tuple[Span, ...]
    coefficients: tuple[float, ...]
    """The coefficients of 1, of the chance of being active, and of each span's purchases."""
    least: float
    """The lowest value that the function took in the fit, below which no other customer goes."""

    @classmethod
    def even(cls, customers: Customers) -> Weighting:
        """Return the weighting of a fair sample, whose survey weights average 1."""
        mean = float(customers.weight.mean())
        return cls((), (mean, 0.0), mean)

    @classmethod
    def matching(
        cls, customers: Customers, scores: Scores, mean: Scores, spans: Sequence[Span]
    ) -> Weighting:
        """Return the weighting under which the customers' `scores` average to `mean`."""
        design, share = customers.design, customers.weight / customers.weight.sum()
        targets = np.maximum(_features(mean).ravel(), 1e-100)
        # A sample cannot stand for a kind of customer that it lacks.
        is_met = np.ones(len(targets), bool)
        is_met[:2] = design.has_lapsed, design.has_lapsed or Recruited.CURRENT in design.recruited
        ratios = (_features(scores) / targets[:, None])[is_met]
        found = _calibrated(ratios, share)
        # The first span is met exactly, whatever the ridge has left of the others.
        found *= share @ (scores.purchases[0] / targets[2] / (found @ ratios)) or 1
        coefficients = np.zeros(len(targets))
        coefficients[is_met] = customers.weight.mean() * found / targets[is_met]
        least = float((coefficients @ _features(scores)).min())
        return cls(tuple(spans), tuple(coefficients.tolist()), least)

    def times(self, factor: float) -> Weighting:
        coefficients = tuple(each / factor for each in self.coefficients)
        return replace(self, coefficients=coefficients, least=self.least / factor)

    def __call__(self, customers: Customers, scores: Scores) -> Floats:
        """Return each customer's weight, from scores whose first spans are these."""
        if not self.spans:
            return customers.weight / self.least
        features = _features(scores)[: len(self.coefficients)]
        return customers.weight / np.maximum(self.coefficients @ features, self.least)


def _features(scores: Scores) -> Floats:
    p_alive = np.atleast_1d(scores.p_alive)
    return np.vstack([np.ones(len(p_alive)), p_alive, scores.purchases.reshape(-1, len(p_alive))])


def _calibrated(ratios: Floats, share: Floats) -> Floats:
    """Return θ such that Σ share × ratios / (θ · ratios) is 1 in each row, by Newton's method."""

    def loss(theta: Floats) -> float:
        sums = theta @ ratios
        if sums.min() <= 0:
            return np.inf
        return float(theta.sum() - share @ np.log(sums) + _RIDGE * theta @ theta / 2)

    ratios, theta = ratios + 1e-100, np.full(len(ratios), 1 / len(ratios))
    for _ in range(100):
        relative = ratios / (theta @ ratios)
        gradient = 1 - relative @ share + _RIDGE * theta
        step = np.linalg.solve(
            relative * share @ relative.T + _RIDGE * np.eye(len(theta)), gradient
        )
        if gradient @ step < 1e-14:
            break
        while loss(theta - step) > loss(theta):
            step /= 2
        theta = theta - step
    return theta
