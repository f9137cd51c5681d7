"""The log-posterior of a model's own parameters and of effects on its two rates.

An effect only moves α or β for some customers. So each record's derivatives by those two give all
the rest by the chain rule, and a hundred effects cost no more integrals than one.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.distinct import pooled_to
from surveyclv.errors import ConvergenceError
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.inference.likelihood import ENOUGH, Likelihood, LogPosterior
from surveyclv.inference.result import Evidence
from surveyclv.inference.search import MOST_ON_THE_GRID
from surveyclv.model.effects import WIDEST_OFFSET
from surveyclv.model.model import Model
from surveyclv.model.response.volunteers import credence

# A group's curvature leans on everyone's as if on this many more customers. It is assumed.
_BORROWED = 300
_STEP, _GRID_STEP = 1e-4, 1e-3


def of_customers_alone(evidence: Evidence) -> Model:
    """Return the model with biases, arrivals and the books' scale held where the whole put them."""
    model = evidence.model
    own = {each.name for each in model.process.parameters}
    values = model.values(evidence.optimum.point)
    held = (each.name for each in model.free if not (each.name in own or each.is_prior_optional))
    return model.fixing(**{name: values[name] for name in held})


class Rates:
    """The log-posterior at a point: the average customer's, then the effects on each rate."""

    def __init__(self, evidence: Evidence, design: TraitDesign, is_weak: bool) -> None:
        self.model, self._design, self._evidence = of_customers_alone(evidence), design, evidence
        kinds, profiles = evidence.likelihood.customers, len(design.profiles)
        pairs, rows = np.unique(evidence.places * profiles + design.places, return_inverse=True)
        kind, self._profile = np.divmod(pairs, profiles)
        self.weight = design.weight * credence(evidence.customers)
        """What each customer counts for in the likelihood."""
        self._records = kinds.take(kind).changed(weight=np.bincount(rows, self.weight))
        scales, names = self.model.process.scales, self.model.names
        self.scales: Floats = np.array([[name == each for name in names] for each in scales], float)
        """For buying and for leaving, a row that marks the parameter which its effects move."""
        nobody = Likelihood(self.model, kinds.take(slice(0)))
        self._prior_and_books = LogPosterior(nobody, self.model.prior(is_weak), ENOUGH)
        self._latest: tuple[Floats, Likelihood, Ints] | None = None

    def split(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the model's part of each point, the effects on buying and those on leaving."""
        size = len(self.model.names)
        buying, leaving = np.split(points[..., size:], 2, axis=-1)
        return points[..., :size], buying, leaving

    def at_profile(self, points: Floats, profile: Floats) -> Floats:
        """Return the model's own points for customers with one profile."""
        own, buying, leaving = self.split(points)
        return own - np.stack([buying @ profile, leaving @ profile], axis=-1) @ self.scales

    @property
    def is_analytic(self) -> bool:
        return self.model.process.has_closed_form_by_row and self._evidence.likelihood.is_analytic

    def log_likelihood(self, point: Floats) -> float:
        likelihood, _ = self._likelihood(point)
        return float(likelihood.values(self.split(point)[0][None], likelihood.digits)[0])

    def noise(self, point: Floats) -> float:
        """Return how far off the value may be. Pools shift a little from one point to the next."""
        likelihood, places = self._likelihood(point)
        return 1e-4 if len(likelihood.customers) == len(places) else 0.05

    def expand(self, point: Floats) -> tuple[float, Floats, Floats | None]:
        own = self.split(point)[0]
        try:
            value, scores = self._scores(point, own)
        except ConvergenceError:
            return -np.inf, 0 * point, None
        extra, by_extra, information = self._prior_and_books.expand(own)
        totals = self._by_profile(scores)
        by_effects = -self.scales @ totals @ self._design.profiles
        gradient = np.append(totals.sum(axis=1) + by_extra, by_effects)
        if information is None:
            information = self._prior_and_books.prior.information(own)
        outer = np.array([self._by_profile(scores * row) for row in scores])
        return value + extra, gradient, self._chained(outer, information)

    def hessian(self, point: Floats) -> Floats:
        own = self.split(point)[0]
        step = _STEP if self._likelihood(point)[0].is_analytic else _GRID_STEP
        points = own + step * np.eye(1 + len(own), len(own), -1)
        totals = np.array([self._by_profile(self._scores(point, at)[1]) for at in points])
        falls = (totals[0] - totals[1:]) / step
        if self._design.are_segments.any():
            # A few customers' own curvature is mostly noise, and may even have the wrong sign.
            sizes = np.bincount(self._profile, self._records.weight)
            usual = falls.sum(axis=-1, keepdims=True) / sizes.sum()
            falls = sizes * (falls + _BORROWED * usual) / (sizes + _BORROWED)
        return self._chained((falls + falls.swapaxes(0, 1)) / 2, self._prior_and_books.hessian(own))

    def _likelihood(self, point: Floats) -> tuple[Likelihood, Ints]:
        """Return the likelihood of the records with their offsets, and where each is in it."""
        if self._latest is None or not np.array_equal(self._latest[0], point):
            buying, leaving = (
                (self._design.profiles @ effects).clip(-WIDEST_OFFSET, WIDEST_OFFSET)[self._profile]
                for effects in self.split(point)[1:]
            )
            records = self._records.changed(buying_offset=buying, leaving_offset=leaving)
            likelihood = Likelihood(replace(self.model, books=None), records)
            places: Ints = np.arange(len(records))
            if not likelihood.is_analytic:
                pools, places = pooled_to(records, MOST_ON_THE_GRID)
                likelihood = Likelihood(likelihood.model, pools)
            self._latest = point.copy(), likelihood, places
        return self._latest[1:]

    def _scores(self, point: Floats, own: Floats) -> tuple[float, Floats]:
        """Return the log-likelihood, and each record's gradient as (parameters, records)."""
        likelihood, places = self._likelihood(point)
        with np.errstate(all="ignore"):
            near = likelihood.linearised(own, ENOUGH)
            return near.value, near.scores[:, places]

    def _by_profile(self, values: Floats) -> Floats:
        return np.array([np.bincount(self._profile, row * self._records.weight) for row in values])

    def _chained(self, by_profile: Floats, of_average: Floats) -> Floats:
        """Return an information matrix over the whole point, from one for each profile."""
        profiles = self._design.profiles
        by_scale = np.tensordot(self.scales, by_profile, (1, 1))
        mixed = np.hstack(list(-by_scale @ profiles))
        effects = [[profiles.T * each @ profiles for each in row] for row in self.scales @ by_scale]
        own = by_profile.sum(axis=-1) + of_average
        return np.block([[own, mixed], [mixed.T, np.block(effects)]])
