"""The sampling error of the report's figures at any number of responses, by the delta method."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.fitted import forecast_of
from surveyclv.forecast.forecast import Spend
from surveyclv.forecast.population import Population
from surveyclv.forecast.stated import StatedPace
from surveyclv.forecast.timeline import Timeline
from surveyclv.forecast.uncertain import ErrorModel
from surveyclv.inference.composition import checked_biases, needed_parts
from surveyclv.inference.draws import Draws, Source
from surveyclv.inference.known import Known
from surveyclv.inference.likelihood import ROUGH, Likelihood
from surveyclv.inference.profile import Z_95
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.arrivals.trend import ASSUMED_GROWTH
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.model import Model
from surveyclv.planning.business import TrueBusiness
from surveyclv.valuation.valuation import Valuation

FIGURES = {
    "purchases": ("per_customer", "purchases"),
    "p_alive": ("per_customer", "p_alive"),
    "new_clv": ("new_customer", "clv"),
    "calibrated_total": ("total", "purchases"),
}
"""Each of a plan's figures, with its group and name in `Analysis.figures`."""
_SIZES = [digits * 10**power for power in range(1, 5) for digits in range(10, 100)]
_TYPICAL_SIZE = 2000
# In logs: a step along a parameter, and a prior's spread that leaves a level to the answers.
_STEP, _LOOSE = 1e-3, 3.0


@dataclass(frozen=True)
class Precision:
    """The information in a survey, and how the figures depend on the parameters.

    Errors are shares of each of `FIGURES`, and NaN for one that the report would not give.
    """

    jacobian: Floats
    """The derivatives of the figures' logarithms, as (figures, parameters)."""
    per_response: Floats
    """The Fisher information of one response."""
    besides: Floats
    """The information in the prior and the books."""
    is_bias: Bools
    """Which parameters the report estimates, but leaves out of its range from chance."""
    is_assumed: Bools
    """Which parameters the report takes as known: growth, where nothing shows it."""

    @classmethod
    def of(
        cls, answers: Customers, business: TrueBusiness, known: Known, assumptions: Assumptions
    ) -> Precision:
        """Return the precision of a survey whose `answers` are weighted by their probability."""
        if not answers.design.shows_leaving:
            return cls._of_stated_pace(answers, known)
        model = _reports_model(
            answers.changed(weight=answers.weight * _TYPICAL_SIZE), business, known
        )
        likelihood, point = Likelihood(model, answers), model.point(business.values)
        near = likelihood.linearised(point, ROUGH)
        besides = near.information(0 * answers.weight)
        sources = np.array([each.source or "" for each in model.free])
        return cls(
            _jacobian(likelihood, point, known, assumptions),
            per_response=near.information() - besides,
            besides=besides + model.prior().precision,
            is_bias=(sources != "") & (sources != ASSUMED_GROWTH),
            is_assumed=sources == ASSUMED_GROWTH,
        )

    @classmethod
    def _of_stated_pace(cls, answers: Customers, known: Known) -> Precision:
        """Return the precision of a plain mean, which the books replace in the total."""
        rows = answers.weight.cumsum().searchsorted(np.linspace(0, 1, _TYPICAL_SIZE + 2)[1:-1])
        error = StatedPace.of(answers.take(rows).changed(weight=1)).error * _TYPICAL_SIZE**0.5
        jacobian = np.array([[error, np.nan, np.nan, 0 if known.ledger else np.nan]]).T
        return cls(jacobian, np.eye(1), np.zeros((1, 1)), *np.zeros((2, 1), bool))

    def stderr(self, responses: int) -> Floats:
        """Return how much each estimate varies from one survey to the next."""
        moves = self.jacobian @ self._covariance(responses, held=self.is_assumed)
        return np.sqrt(np.abs(responses * (moves @ self.per_response * moves).sum(axis=1)))

    def margin(self, responses: int, doubts_growth: bool = False) -> Floats:
        """Return half the width of each 95% range from chance.

        It is more than 1.96 standard errors where the prior steadies a loose fit.
        """
        held = self.is_bias | (self.is_assumed & (not doubts_growth))
        variance = (self.jacobian @ self._covariance(responses, held) * self.jacobian).sum(axis=1)
        return np.sinh(Z_95 * np.sqrt(variance))

    @property
    def limit(self) -> Floats:
        """The margin that is left at a million responses, where growth is not taken as known."""
        return self.margin(1_000_000, doubts_growth=True)

    def responses_for(self, target: float, figure: int) -> int | None:
        """Return the fewest that bring a figure's margin within `target`, to two digits."""
        if not self.limit[figure] <= target:
            return None
        place = bisect_left(_SIZES, True, key=lambda size: self.margin(size)[figure] <= target)
        return _SIZES[place] if place < len(_SIZES) else None

    def _covariance(self, responses: int, held: Bools) -> Floats:
        covariance, free = np.zeros(self.besides.shape), np.ix_(~held, ~held)
        covariance[free] = np.linalg.inv((responses * self.per_response + self.besides)[free])
        return covariance


def _reports_model(answers: Customers, business: TrueBusiness, known: Known) -> Model:
    """Return the model that a report would fit to honest answers, with growth as a parameter."""
    model = Model(business.process).with_parts(*needed_parts(answers, known, Clock(), None))
    model = model.with_parts(*checked_biases(model, answers))
    if isinstance(model.arrivals, Levels):
        return model.with_parts(replace(model.arrivals, growth=None))
    # Taking each first purchase as given is the same as a free level in each of its bands.
    edges = np.unique([answers.first_min, answers.first_max]).tolist()
    return model.with_parts(Levels(tuple(edges), (_LOOSE,) * (len(edges) - 2), 1 + business.growth))


def _jacobian(
    likelihood: Likelihood, point: Floats, known: Known, assumptions: Assumptions
) -> Floats:
    """Return the Jacobian of the log figures with respect to the log parameters."""
    model, answers = likelihood.model, likelihood.customers
    sources = tuple(map(Source, model.names))
    draws = replace(Draws.at(model, point), sources=sources, moves=_STEP * np.eye(len(point)))
    errors, timeline = ErrorModel(sources), Timeline.of(assumptions, for_life=True)
    population = Population(draws, errors, answers, covers_lapsed=known.counts_lapsed)
    mean = population.mean_scores([*timeline.spans.values()])
    spend = Spend.flat(errors.certain(1.0))
    forecast = forecast_of(population, mean, timeline, answers, known, spend)
    figures = Valuation.of(forecast, assumptions, known).draws
    effects = np.array([figures[group][name].effects for group, name in FIGURES.values()])
    is_given = [True, not forecast.covers_only_current, True, bool(known.ledger or known.has_size)]
    return np.where(np.c_[is_given], effects / _STEP, np.nan)
