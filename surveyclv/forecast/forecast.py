"""What is expected of the average existing customer and of a new one, before any calibration."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.booked import Booked
from surveyclv.forecast.drift import price_drift
from surveyclv.forecast.stream import Stream
from surveyclv.forecast.timeline import MONTHS, Timeline
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.inference.draws import Draws
from surveyclv.model import priors
from surveyclv.model.spend.model import SpendModel, relative_error
from surveyclv.units import MONTH, YEAR

# Spend is as sure at any discount rate, which lets a workbook follow a new rate.
_UNDISCOUNTED = {"value": "purchases", "value_5y": "purchases_5y", "clv": "purchases_5y"}
_AS_YEARS = 3
"""Purchases fade, so that five years' worth come about as soon as three steady years' would."""


@dataclass(frozen=True, eq=False)
class Spend:
    """The mean amount of one purchase."""

    by_span: Mapping[str, Uncertain]
    """The mean amount of existing customers' purchases in each span."""
    first: Uncertain
    repeat: Uncertain
    """A new customer's first purchase, and each later one."""
    typed: float | None = None
    """The amount that the user gave for every purchase, if they gave one."""

    @classmethod
    def flat(cls, each: Uncertain, typed: float | None = None) -> Spend:
        return cls(
            dict.fromkeys([*_UNDISCOUNTED, *_UNDISCOUNTED.values()], each), each, each, typed
        )

    @classmethod
    def of(
        cls,
        errors: ErrorModel,
        model: SpendModel,
        customers: Customers,
        own: Floats,
        purchases: Mapping[str, Floats],
        assumptions: Assumptions,
    ) -> Spend:
        """Return the mean of customers' `own` amounts, over the purchases that each stands for."""

        def drawn(mean: float, error: float) -> Uncertain:
            z = errors.random(1).standard_normal(errors.draws)
            return errors.by_chance(mean, mean * np.exp(min(error, priors.WIDEST_SPEND_ERROR) * z))

        by_span, spreads, weight = {}, {}, effective_weights(customers.weight)
        for name, each in purchases.items():
            share = each / np.maximum(customers.weight, 1e-100) + np.finfo(float).tiny
            share /= np.average(share, weights=weight)
            mean = float(np.average(share * own, weights=weight))
            # A few keen buyers make most purchases, so their spend is less sure than everyone's.
            spreads[name] = relative_error(share * (own - mean), weight, mean)
            plain = _UNDISCOUNTED.get(name, name)
            error = max(spreads[plain], model.mean_error)
            if model.recent_error and model.lumpiness:
                years = assumptions.horizon_days / YEAR if plain == "purchases" else _AS_YEARS
                error = math.hypot(model.recent_error, model.lumpiness / years**0.5)
            by_span[name] = drawn(mean, error)
        by_span.setdefault("clv", by_span["value_5y"])
        return cls(by_span, drawn(*model.first_purchase), drawn(model.mean, model.mean_error))

    @property
    def usual(self) -> Uncertain:
        """The mean amount of existing customers' purchases over the horizon."""
        return self.by_span["purchases"]

    def drifting(self, horizon_days: float) -> Spend:
        """Return the amounts, allowing for the size of an order to change."""
        return self.mapped(lambda name, each: each * drift_over(each.errors, name, horizon_days))

    def mapped(self, change: Callable[[str, Uncertain], Uncertain]) -> Spend:
        """Return each amount changed, given its span's name, "first" or "repeat"."""
        by_span = {name: change(name, each) for name, each in self.by_span.items()}
        return Spend(
            by_span, change("first", self.first), change("repeat", self.repeat), self.typed
        )


def drift_over(errors: ErrorModel, name: str, horizon_days: float) -> Uncertain:
    """Return the factor on the mean order in a span, or on the "first" or a "repeat" one."""
    months = {"purchases": horizon_days / MONTH, "purchases_5y": 12 * _AS_YEARS}
    return price_drift(errors, months.get(_UNDISCOUNTED.get(name, name)))


@dataclass(frozen=True, eq=False)
class Forecast:
    """Purchases and spend for the average and the new customer. What is unknown is None."""

    customers: Customers
    errors: ErrorModel
    existing: Stream
    new: Stream | None
    """A new customer's repeat purchases."""
    spend: Spend | None
    p_alive: Uncertain | None
    retention: Uncertain | None
    """The share of new customers still active at each of `MONTHS`."""
    ever_bought: Uncertain
    """Everyone who ever bought, for each existing customer whom the figures cover."""
    bought_last_year: Uncertain | None
    """Buyers in the last 12 months for each customer covered, where their number is given."""
    booked: Booked | None
    covers_only_current: bool
    spend_by_period: Floats | None = None
    """The mean amount of existing customers' purchases in each period, up to a factor."""
    draws: Draws | None = None
    """The model's parameter draws. None for a stated pace."""
    bought_again: Uncertain | None = None
    """The share of new customers who buy again within a year."""
    paced: tuple[Stream, Stream] | None = None
    """For a stated pace: existing and new customers' purchases, if nobody left."""
    kept_yearly: float | None = None

    @property
    def timeline(self) -> Timeline:
        return self.existing.timeline

    def retaining(self, rate: float | None) -> Forecast:
        """Return a stated pace's forecast, if the share `rate` stayed at each year's end.

        With no rate, only the horizon can be told.
        """
        assert self.paced
        existing, new = self.paced
        timeline = existing.timeline
        if rate is None:
            spans = {name: timeline.spans[name] for name in ("purchases", "value")}
            existing = replace(existing, timeline=replace(timeline, spans=spans))
            return replace(self, existing=existing, new=None, retention=None, kept_yearly=None)
        return replace(
            self,
            existing=existing.times(rate**timeline.years),
            new=new.times(rate**timeline.years),
            retention=self.errors.certain(rate ** (MONTHS // 12)),
            kept_yearly=rate,
        )
