"""The answers that were given against the answers that the model expects."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import distinct, pooled_to
from surveyclv.diagnostics.answers import Answers, edges_of
from surveyclv.inference.likelihood import ROUGH
from surveyclv.inference.result import FittedModel
from surveyclv.inference.weights import design_effect
from surveyclv.model.arrivals.observed import Arrivals
from surveyclv.model.model import Model
from surveyclv.model.records import any_records
from surveyclv.model.response.frame import frame_of

_FEWEST_EXPECTED = 5
_COHORTS = 15
_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Agreement:
    """Counts by first purchase (rows) and by the answer to another question (columns).

    A record that allows several cells is shared among them as the model expects.
    """

    answers: Answers
    observed: Floats
    expected: Floats
    parameters: float
    """The degrees of freedom that fitting takes from this table."""
    size: float
    """Customers for each unit of `observed`, which counts effective respondents."""

    @classmethod
    def of(cls, fit: FittedModel) -> Agreement:
        evidence = fit.require_evidence()
        model, everyone = evidence.model, evidence.kinds
        # First-timers at the till have nothing else to say.
        kinds = everyone.take(everyone.may_have_history) or everyone
        kinds = model.arrivals.unasked(kinds) if kinds.design.has_derived_starts else kinds
        answers = Answers.of(kinds)
        first_edges = edges_of(kinds.first_min, kinds.first_max, kinds.cycle)
        # Those who may be older than the log have no known first purchase to go by.
        began = np.where(kinds.first_unrecorded, first_edges[-2], kinds.first_min)
        rows = np.digitize(began, first_edges[1:-1])

        is_steady = np.array([not each.moves_records for each in model.free])
        steps = _STEP * np.eye(len(is_steady))[is_steady]
        points = evidence.optimum.point + np.vstack([0 * is_steady, steps])
        expected = np.zeros((len(points), len(first_edges) - 1, len(answers.names)))
        observed = np.zeros(expected.shape[1:])
        for row in np.unique(rows):
            chances = _chances(model, points, kinds.take(rows == row), answers)
            shares = answers.allowed[:, rows == row] * (chances[0, :, None] + 1e-100)
            observed[row] = (
                shares / np.maximum(shares.sum(axis=0), 1e-300) @ kinds.weight[rows == row]
            )
            expected[:, row] = chances * observed[row].sum()
        hessian = evidence.optimum.hessian[np.ix_(is_steady, is_steady)]
        parameters = _parameters_spent(expected, hessian) + np.count_nonzero(~is_steady) / 2
        inflation = design_effect(evidence)
        size = len(evidence.customers) / everyone.weight.sum() * inflation
        return cls(answers, observed / inflation, expected[0] / inflation, parameters, size)

    def table(self) -> pd.DataFrame:
        """Return the observed and expected customers for each answer."""
        counts = {"observed": self.observed, "expected": self.expected}
        columns = {name: cells.sum(axis=0) * self.size for name, cells in counts.items()}
        return pd.DataFrame({self.answers.question: self.answers.names, **columns})

    @property
    def misplaced(self) -> float:
        """The share of customers who would have to change their answer to match the model."""
        return float(np.abs(self.observed - self.expected).sum() / 2 / self.observed.sum())

    def test(self) -> tuple[float, int, float | None]:
        """Return Pearson's χ² with small cells pooled, its degrees of freedom and any p."""
        statistic, freedom = 0.0, -self.parameters
        for observed, expected in zip(self.observed, self.expected, strict=True):
            if expected.sum() >= _FEWEST_EXPECTED:
                of_row, free_in_row = chi_squared(observed, expected)
                statistic, freedom = statistic + of_row, freedom + free_in_row
        p_value = float(chdtrc(freedom, statistic)) if freedom >= 1 else None
        return statistic, max(round(freedom), 0), p_value


def chi_squared(observed: Floats, expected: Floats) -> tuple[float, int]:
    """Return Pearson's χ² with small cells pooled, and its degrees of freedom before fitting."""
    pools = _pools(expected)
    seen, due = np.bincount(pools, observed), np.bincount(pools, expected)
    return float(((seen - due) ** 2 / due).sum()), len(due) - 1


def _chances(model: Model, points: Floats, customers: Customers, answers: Answers) -> Floats:
    """Return the share of such customers who would give each answer, as (points, answers)."""
    frames = distinct(frame_of(customers, Arrivals()))[0]
    frames = pooled_to(frames, _COHORTS)[0]
    cells = Customers.joined([frames.changed(**facts) for facts in answers.facts])
    is_possible = cells.is_possible & cells.has_possible_count & cells.may_have_history
    mass = np.zeros((len(points), len(cells)))
    if is_possible.any():
        mass[:, is_possible] = any_records(model, cells.take(is_possible)).mass(
            model, points, ROUGH
        )
    by_answer = mass.reshape(len(points), len(answers.facts), len(frames))
    shares = by_answer / np.maximum(by_answer.sum(axis=1, keepdims=True), 1e-300)
    return np.average(shares, axis=2, weights=frames.weight)


def _parameters_spent(expected: Floats, curvature: Floats) -> float:
    """Return the table's share of the information in each direction, summed (Chernoff and Lehmann).

    Counts, exact dates and the prior all inform the fit from outside the table. `expected` is the
    table at the estimate, and a step along each parameter.
    """
    roots = 2 * np.sqrt(expected.reshape(len(expected), -1))
    slopes = (roots[1:] - roots[0]) / _STEP
    shares = np.linalg.eigvals(np.linalg.pinv(curvature) @ slopes @ slopes.T).real
    return float(shares.clip(0, 1).sum())


def _pools(expected: Floats) -> Ints:
    """Number the cells so that each run of neighbours expects enough answers for χ²."""
    pools, pool, filled = [], 0, 0.0
    for count in expected:
        pools.append(pool)
        filled += count
        if filled >= _FEWEST_EXPECTED:
            pool, filled = pool + 1, 0.0
    return np.minimum(pools, max(pool - 1, 0))
