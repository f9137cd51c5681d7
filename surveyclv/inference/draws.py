"""The parameter values at which a model's figures are worked out.

Chance is sampled from the posterior. Each other source of error, such as an assumed rate of growth,
is one more direction in which the estimate can move, and its effect is measured by a small step.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.inference.composition import biases, survey_weight, with_assumptions
from surveyclv.inference.coreset import coreset
from surveyclv.inference.likelihood import ROUGH, Likelihood, LogPosterior
from surveyclv.inference.optimiser import HIGHEST, LOWEST
from surveyclv.inference.posterior import DRAWS, sample
from surveyclv.inference.result import Evidence, FittedModel
from surveyclv.inference.search import finest_of, rough_optimum, sketch_of
from surveyclv.inference.weights import sandwich
from surveyclv.model.exact.records import is_exact
from surveyclv.model.model import Model

STEP = 0.02
"""The step along a source of error, in standard deviations, from which its effect is measured."""
LATE_LOG = "whether the log begins with the business"

_HOPELESS = 8
_MATCHED = 60
_MANY_ANSWERS = 600


class Source(NamedTuple):
    """A source of error, other than chance."""

    name: str
    asymmetry: float = 1.0
    """The prior's SD on the side opposite to the source's step, over that on its side."""


@dataclass(frozen=True, eq=False)
class Draws:
    """Points of a model: its estimate, a step along each source of error, and posterior draws."""

    model: Model
    estimate: Floats
    sources: tuple[Source, ...]
    moves: Floats
    """How far one standard deviation of each source moves the estimate, as rows."""
    posterior: Floats
    effective: float = DRAWS
    """The effective sample size of the posterior draws."""
    is_at_limit: bool = False
    """Whether the estimate ran off to a limit, and so lies far from the draws."""

    @classmethod
    def at(cls, model: Model, estimate: Floats) -> Draws:
        """Return an estimate alone."""
        none = np.empty((0, len(estimate)))
        return cls(model, estimate, (), none, none)

    @classmethod
    def of(cls, fitted: FittedModel, seed: int) -> Draws:
        """Return the draws under the weak prior, without which a loose fit has no range at all."""
        evidence = fitted.require_evidence()
        own, sketch = evidence.model, sketch_of(evidence.likelihood)
        centre = evidence.values
        if not fitted.specification.is_weak:
            near = None if fitted.limit else centre
            centre = own.values(rough_optimum(evidence.likelihood, True, near).point)
        model = with_assumptions(own, evidence.customers)
        mode = model.point(centre)
        sources, moves = _sources(
            Likelihood(model, sketch.customers), mode, own, evidence.customers
        )

        others = {each.name: centre[each.name] for each in own.free if each.source}
        by_chance = Likelihood(own.fixing(**others), finest_of(evidence.likelihood).customers)
        drawn, effective = _draws(evidence, by_chance, by_chance.model.point(centre), seed)
        posterior = np.tile(mode, (len(drawn), 1))
        posterior[:, [model.names.index(name) for name in by_chance.model.names]] = drawn
        estimate = model.point(evidence.values)
        return cls(model, estimate, sources, moves, posterior, effective, bool(fitted.limit))

    @property
    def points(self) -> Floats:
        return np.vstack([self.estimate, self.estimate + STEP * self.moves, self.posterior])

    @property
    def batches(self) -> list[slice]:
        """The rows of `points` that one grid can serve."""
        first = 1 + len(self.sources)
        return [slice(first), slice(first, None)] if self.is_at_limit else [slice(None)]

    def prior_share(self, drawn: Floats) -> float:
        """Return the weak prior's share of a figure's posterior precision.

        `drawn` is the figure at each posterior draw. Its log is taken as linear in the point.
        """
        logs = np.log(np.maximum(drawn, 1e-30))
        if not logs.var() > 1e-20:
            return 0.0
        moves_with = (logs - logs.mean()) @ self.posterior / len(logs)
        weak = self.model.prior().precision - self.model.prior(is_weak=False).precision
        return float(min(moves_with @ weak @ moves_with / logs.var(), 1))


def _sources(
    likelihood: Likelihood, mode: Floats, fitted: Model, customers: Customers
) -> tuple[tuple[Source, ...], Floats]:
    """Return each source of error, and how far one standard deviation of it moves the point.

    A parameter that was not fitted may be off by its posterior spread, and by as much as the data
    would move it. That is never more than its prior allows, so more data cannot add to it.
    """
    free, prior = likelihood.model.free, likelihood.model.prior()
    rows = [n for n, each in enumerate(free) if each.source or each.name not in fitted.names]
    if not rows:
        return (), np.empty((0, len(free)))
    own, near = [free[row] for row in rows], likelihood.linearised(mode, ROUGH)
    is_held = np.array([each.name not in fitted.names for each in own])
    of_answers = {each.name for part in biases(fitted, customers) for each in part.parameters}
    is_bias = np.array([each.name in of_answers for each in own])
    information = near.information() + prior.information(mode)
    shifts = np.linalg.solve(information, near.gradient + prior(mode[None])[1][0])[rows]
    # Answers of one origin show these only through the model's shape, which is too rough to narrow
    # a range by. What is left is how one origin compares with another, and with the books.
    is_assumed = [bool(each.source) and not each.is_size for each in own]
    assumed = np.ix_(*[np.array(rows)[is_assumed]] * 2)
    information[assumed] += np.diag([each.prior.sd**-2 for each in free])[assumed]
    for is_alike in likelihood.customers.origins.values():
        weight = near.weight * is_alike
        alone = near.of_records(weight) + prior.information(mode) * weight.sum() / near.weight.sum()
        information[assumed] -= np.linalg.inv(np.linalg.inv(alone)[assumed])
    covariance = np.linalg.inv(information)[rows]
    among = covariance[:, rows]
    variances = np.diag(among)
    most = np.maximum([each.prior.sd**2 for each in own], variances)
    # A size at the share p of its value is either all of that or none: a variance of (1 − p) / p.
    squares = np.where(
        [each.is_size for each in own], np.expm1(np.abs(shifts).clip(max=9)), shifts**2
    )
    added = is_held * np.minimum(squares, most - variances)
    moments = among + among * (added / variances**2) @ among
    capped = np.sqrt(np.minimum(most / np.diag(moments), 1))
    values, axes = np.linalg.eigh(moments * capped * capped[:, None])
    moves = -(axes * np.sqrt(np.abs(values))) @ axes.T @ np.linalg.solve(among, covariance)

    moves[is_held & is_bias] *= survey_weight(customers)
    sources = (
        Source(each.source or LATE_LOG, each.prior.upside if held else 1)
        for each, held in zip(own, is_held, strict=True)
    )
    return tuple(sources), moves


def _draws(
    evidence: Evidence, likelihood: Likelihood, mode: Floats, seed: int
) -> tuple[Floats, float]:
    """Return posterior draws of the likelihood's parameters, and their effective sample size."""
    prior = likelihood.model.prior()
    # The error of a log-likelihood grows with the sample, and must stay well below 1.
    extra_digits = int(np.log10(max(likelihood.customers.weight.sum() / 1000, 1)))
    objective = LogPosterior(likelihood, prior, ROUGH + extra_digits)
    own = evidence.model
    is_borrowed = likelihood.is_analytic or any(each.moves_records for each in own.free)
    is_measured = evidence.specification.is_weak and not is_borrowed
    places = np.ix_(*[[own.names.index(name) for name in likelihood.model.names]] * 2)
    hessian = evidence.optimum.hessian[places] if is_measured else objective.hessian(mode)
    eigenvalues, axes = np.linalg.eigh(hessian)
    floor = (axes * (prior.precision @ axes)).sum(axis=0) / 4
    root = axes / np.sqrt(np.maximum(eigenvalues, floor))
    # Pooling keeps the shape but moves the optimum a little, and this moves it back.
    is_pooled = likelihood.customers is not evidence.likelihood.customers
    tilt = objective.expand(mode)[1] if is_pooled else np.zeros(len(mode))
    rng = np.random.default_rng([seed, 0])
    in_bulk = Likelihood(likelihood.model, likelihood.customers, in_bulk=True)
    if is_exact(likelihood.customers).all() or len(likelihood.customers) > _MANY_ANSWERS:
        steps = rng.standard_normal((_MATCHED, len(mode))) * np.linspace(0, 2, _MATCHED)[:, None]
        points = np.vstack([mode, rng.permutation(mode + steps[1:] @ root.T)]).clip(LOWEST, HIGHEST)
        in_bulk = coreset(in_bulk, points, objective.digits)
    objective = replace(objective, likelihood=in_bulk)
    # The likelihood cannot make up for so little prior, and such points are the slowest to score.
    lowest_prior = prior(mode[None])[0][0] - _HOPELESS - len(mode)

    def log_density(points: Floats) -> Floats:
        values, is_hopeful = np.full(len(points), -np.inf), prior(points)[0] > lowest_prior
        if is_hopeful.any():
            values[is_hopeful] = objective.values(points[is_hopeful])
        return values - (points - mode) @ tilt

    # On the grid, one more point costs next to nothing.
    at_once = 1200 if objective.likelihood.is_on_the_grid else 400
    drawn = sample(log_density, mode, root, rng, at_once)
    return mode + (drawn.points - mode) @ sandwich(evidence, likelihood, mode).T, drawn.effective
