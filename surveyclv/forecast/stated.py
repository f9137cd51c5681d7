"""A forecast from the pace that people state, for a survey that cannot show how long they stay.

No model of leaving is fitted. The user may give a yearly retention, which is applied at the end of
each year, as in the textbook formula for CLV.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.closures import Closures, open_share
from surveyclv.data.customers import Customers, Recruited, effective_weights
from surveyclv.errors import FitError
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.booked import Booked
from surveyclv.forecast.drift import DRIFT_SOURCES
from surveyclv.forecast.forecast import Forecast, Spend
from surveyclv.forecast.stream import Stream
from surveyclv.forecast.timeline import Timeline
from surveyclv.forecast.track_record import booked_drift
from surveyclv.forecast.uncertain import ErrorModel
from surveyclv.inference.blocks import books_of
from surveyclv.inference.draws import STEP, Source
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.inference.known import Known
from surveyclv.inference.posterior import DRAWS
from surveyclv.model import priors
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.recall.habit import STATED_PACE
from surveyclv.model.response.volunteers import VOLUNTEERS, PerhapsVolunteers, Volunteers, readiness
from surveyclv.model.spend import Paces, SpendModel, fit_spend
from surveyclv.model.spend.model import relative_error
from surveyclv.model.spend.stated import fit_stated
from surveyclv.units import WEEK, YEAR

# An open top answer has no pace of its own, and nobody buys on more days than there are.
_MOST_A_YEAR = YEAR


@dataclass(frozen=True, eq=False)
class StatedPace:
    """Purchases a year. A vague or open answer stands for the mean within it of a log-normal."""

    own: Floats
    """Each respondent's purchases a year. Whoever did not say has the mean."""
    has_said: Bools
    standing: Floats
    """How many customers each respondent stands for, beside their weight."""
    mean: float
    error: float
    """The standard error of `mean`, as a share of it."""
    leaning: float
    """The factor on `mean`, if those who may have volunteered leant one SD further to regulars."""

    @classmethod
    def of(cls, customers: Customers) -> StatedPace:
        is_counted = customers.has_count & np.isfinite(customers.counted_days)
        has_said = (is_counted | customers.has_pace) & (customers.weight > 0)
        if has_said.sum() < 3:
            raise FitError(
                "Too few respondents say how often they buy. Ask “How often do you buy from us?”, "
                "or when they first and last bought."
            )
        days, ago = np.where(is_counted, customers.counted_days, YEAR), customers.answered
        open_part = open_share(Closures.of(customers.audit), ago, ago + days)
        years = days * np.maximum(open_part, priors.CLOSED_PACE) / YEAR
        half = 0.5 * (customers.count_min < customers.count_max)
        is_exact = np.isfinite(customers.pace)
        low, high = (
            np.where(is_counted, count / years, np.where(is_exact, customers.pace, pace))
            for count, pace in (
                (customers.count_min - half, customers.pace_min),
                (customers.count_max + half, customers.pace_max),
            )
        )
        high = np.where(np.isinf(high), np.maximum(_MOST_A_YEAR, low), high)
        model = fit_stated(low[has_said], high[has_said], customers.weight[has_said])
        answers = customers.changed(spend_min=low, spend_max=high, spend_count=np.nan)
        own = np.where(has_said, model.as_stated(answers), model.mean)
        standing, further = (_standing(customers, own, sds) for sds in (0, 1))
        weight, share = effective_weights(customers.weight[has_said]), standing[has_said]
        share = share / np.average(share, weights=weight)
        mean = float(np.average(share * own[has_said], weights=weight))
        if not mean:
            raise FitError("Nobody here bought in the period, so there is no pace to go by.")
        error = max(relative_error(share * (own[has_said] - mean), weight, mean), model.mean_error)
        leaning = np.average(own[has_said], weights=weight * further[has_said]) / mean
        return cls(np.where(has_said, own, mean), has_said, standing, mean, error, float(leaning))


def _standing(customers: Customers, pace: Floats, sds: float) -> Floats:
    """Return each respondent's inverse chance of answering, with any bias `sds` SDs larger."""
    rare, frequent, unsaid = (
        each.median * np.exp(-sds * each.sd)
        for each in (priors.RARE_ON_LIST, priors.FREQUENT_ON_LIST, priors.RARE_REPLY)
    )
    chance = np.select(
        [
            customers.recruited == Recruited.PURCHASE,
            Volunteers().covers(customers),
            PerhapsVolunteers().covers(customers),
        ],
        [
            # A rare buyer at the till stands for many, but must not stand for all.
            np.maximum(pace, priors.LEAST_PACE_AT_TILL),
            # With no age to go by, the purchases made are the first and a year's.
            readiness(1 + pace, rare, frequent),
            readiness(1 + pace, unsaid, unsaid),
        ],
        1.0,
    )
    standing = 1 / chance
    for is_alike in customers.origins.values():
        standing[is_alike] /= standing[is_alike].mean()
    return standing


@dataclass(frozen=True, eq=False)
class PacedSample:
    """Respondents with the pace and spend that they state, and the forecast that those give."""

    customers: Customers
    assumptions: Assumptions
    known: Known
    retention: float | None
    seed: int = 0

    @cached_property
    def pace(self) -> StatedPace:
        return StatedPace.of(self.customers)

    @cached_property
    def weight(self) -> Floats:
        """Each respondent's weight, corrected for who answers and scaled to average 1."""
        weight = self.customers.weight * self.pace.standing
        return weight / weight.mean()

    @cached_property
    def spend(self) -> Floats | None:
        """Each customer's expected amount of one purchase."""
        if self.assumptions.spend is not None:
            return np.broadcast_to(self.assumptions.spend, len(self.customers))
        return self._amounts.expected(self._spenders, self._paces) if self._amounts else None

    @cached_property
    def spend_model(self) -> SpendModel | None:
        if self._amounts is None:
            return None
        # A new customer buys as the others do, so their purchases cost as much.
        purchases = self.weight * self.pace.own + np.finfo(float).tiny
        own = self._amounts.expected(self._spenders, self._paces)
        return replace(self._amounts, mean=float(np.average(own, weights=purchases)))

    @cached_property
    def forecast(self) -> Forecast:
        pace, known, is_declared = self.pace, self.known, Volunteers().covers(self.customers).any()
        lean = Source(VOLUNTEERS, 1 if is_declared else priors.RARE_REPLY.upside)
        errors = ErrorModel((lean,), (STATED_PACE, *DRIFT_SOURCES), DRAWS, self.seed)
        draws = np.exp(pace.error * errors.random(0).standard_normal(DRAWS))
        yearly = errors.at_points(pace.mean * np.array([1, pace.leaning**STEP, *draws]))
        yearly *= errors.factor(STATED_PACE, priors.PACE_BIAS.sd)

        timeline, drift = Timeline.of(self.assumptions, for_life=True), booked_drift(known.books)
        steady = yearly * (np.diff(timeline.months) / 12)
        factors = timeline.factors(timeline.discount)
        existing, new = (steady * drift.lasting(errors, timeline.middles, n) for n in (False, True))
        paced = Stream(timeline, existing, factors, drift), Stream(timeline, new, factors)

        spend, booked, one = self._mean_spend(errors, timeline), None, errors.certain(1.0)
        if known.ledger:
            price = self.assumptions.spend or (self.spend_model.mean if self.spend_model else None)
            booked = Booked.of_pace(books_of(known.ledger, known, Clock(), price), yearly)
        is_current = not self.customers.design.has_lapsed
        # Whoever counted no purchase in a year is not among the active customers.
        is_idle = (self.customers.count_max == 0) & (self.customers.counted_days > YEAR - 1)
        return Forecast(
            self.customers,
            errors,
            *paced,
            spend,
            None,
            None,
            one,
            errors.certain(np.average(~is_idle, weights=self.weight)),
            booked,
            is_current,
            paced=paced,
        ).retaining(self.retention)

    @cached_property
    def design(self) -> TraitDesign | None:
        """The customers' traits, each weighted by the number that they stand for."""
        return TraitDesign.of(self.customers.changed(weight=self.weight))

    @property
    def paces(self) -> Floats:
        """Each respondent's stated purchases a year, or NaN."""
        return np.where(self.pace.has_said, self.pace.own, np.nan)

    @property
    def amounts(self) -> Floats:
        """Each respondent's stated spend on a purchase, or NaN."""
        if self.assumptions.spend or not self.spend_model:
            return np.full(len(self.customers), np.nan)
        return self.spend_model.shown(self._spenders, self._paces)

    def _mean_spend(self, errors: ErrorModel, timeline: Timeline) -> Spend | None:
        if typed := self.assumptions.spend:
            return Spend.flat(errors.certain(typed), typed)
        if self.spend is None or not self.spend_model:
            return None
        purchases = dict.fromkeys(timeline.spans, self.weight * self.pace.own)
        return Spend.of(
            errors, self.spend_model, self.customers, self.spend, purchases, self.assumptions
        )

    @cached_property
    def _amounts(self) -> SpendModel | None:
        return fit_spend(self._spenders, self._paces)

    @cached_property
    def _spenders(self) -> Customers:
        """The customers without any lifetime spend, which says nothing where ages are unknown."""
        customers = self.customers
        is_lifetime = np.isinf(customers.spend_days)
        return customers.changed(spend_min=np.where(is_lifetime, np.nan, customers.spend_min))

    @property
    def _paces(self) -> Paces | None:
        if not self.customers.spend_days.any():
            return None
        weekly = np.maximum(self.pace.own, 0.1) * WEEK / YEAR
        return Paces(np.ones(len(weekly)), weekly)
