"""The whole business: its existing customers, and those whom it has yet to win."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.errors import InputError
from surveyclv.forecast.drift import Drift, price_drift
from surveyclv.forecast.forecast import Spend, drift_over
from surveyclv.forecast.intake import Intake
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.options import option
from surveyclv.threads import single_threaded
from surveyclv.units import MONTH, YEAR
from surveyclv.valuation.figures import Estimate
from surveyclv.valuation.rediscounting import relative_spend
from surveyclv.valuation.spread import Spread, yearly_edges
from surveyclv.valuation.valuation import Valuation

WHOLE = "whole_business"
WINNING_YEARS = np.arange(5) + 0.5
"""Equity counts the customers of five years, each as if won in its middle."""
# Books that cover this much of a year speak for the whole of it. It is assumed.
_MOST_OF_A_YEAR = 0.7


@dataclass(frozen=True, eq=False)
class Outlook:
    """Sales in some stretches of the future, not discounted."""

    spread: Spread
    existing: Uncertain
    each: Uncertain
    """The sales to one customer of each cohort, as (cohorts, stretches)."""
    won: Uncertain
    """The customers in each cohort."""

    @property
    def layers(self) -> Uncertain:
        """The sales to each whole cohort, as (cohorts, stretches)."""
        return self.each * self.won[:, None]

    @property
    def total(self) -> Uncertain:
        return self.existing + self.layers.summed()


@dataclass(frozen=True, eq=False)
class WholeBusiness:
    """Existing and future customers together. With revenue alone, the base counts as one."""

    valuation: Valuation
    intake: Intake | None
    typed_rate: float | None = None
    """The customers to win each year, in place of today's rate."""

    @property
    def is_known(self) -> bool:
        """Whether the data cover the whole business, and its rate of winning is shown or given."""
        return not self._lacking()

    def require_known(self, keyword: str) -> None:
        """Refuse the option `keyword` unless customers can be counted and, for targets, priced."""
        lacking = self._lacking()
        if not lacking and not (self.is_counted and (self.has_money or keyword != "targets")):
            lacking = (
                f"the amount of a purchase, to turn customers into money. Give {option('spend')}"
            )
        if lacking:
            raise InputError(f"{option(keyword)} needs {lacking}.")

    @property
    def is_counted(self) -> bool:
        return self.valuation.scale.customers is not None

    @property
    def has_money(self) -> bool:
        return bool(self.valuation.spend or not self.is_counted)

    @cached_property
    def won_by_year(self) -> Uncertain | None:
        """The customers won in each past 12 months, the latest first. The books' count prevails."""
        inferred, errors = self._inferred, self.valuation.forecast.errors
        if not (ledger := self.valuation.known.ledger):
            return inferred
        rows = np.isfinite(ledger.new_customers)
        recent, distant = ledger.recent[rows], ledger.distant[rows]
        years = len(inferred.estimate) if inferred else max(round(ledger.distant.max() / YEAR), 1)
        days = np.diff((YEAR * np.arange(years + 1)[:, None]).clip(recent, distant), axis=0)
        counts = days @ (ledger.new_customers[rows] / (distant - recent))
        covered = days.sum(1) / YEAR
        if inferred:
            return inferred * (1 - covered).clip(0) + counts
        shown = np.cumprod(covered > _MOST_OF_A_YEAR).sum()
        return errors.certain(counts[:shown] / covered[:shown]) if shown else None

    @cached_property
    def rate(self) -> Uncertain | None:
        """The customers won in a year, at today's pace."""
        if not (won := self.won_by_year):
            return None
        if not (self.intake and float(latest := self.intake.by_year[0]) > 1e-50):
            return won[0]
        return won[0] * self.intake.rate / latest.clip(1e-100)

    @cached_property
    @single_threaded
    def draws(self) -> dict[str, Uncertain]:
        """Every figure that the data show."""
        if not self.is_known:
            return {}
        ends = np.array([0, self.valuation.assumptions.horizon_days / MONTH])
        spread, found = self.spread(yearly_edges(ends[1]), ends), {}
        if self.has_money:
            found["revenue"] = self.outlook(spread).total[0]
        if self.is_counted:
            found["purchases"] = self.outlook(spread, is_money=False).total[0]
        if self.is_counted and self.won_by_year and self.rate:
            # Its range is for what the coming year will really bring.
            rate = self.at_todays_rate().winning(self.spread(yearly_edges(12)))[0]
            found |= {"new_customers": self.won_by_year[0], "new_customer_rate": rate}
        draws, assumptions = self.valuation.draws, self.valuation.assumptions
        if equity := draws["total"].get("value_5y"):
            found["customer_equity"] = equity
        if equity and (value := draws["new_customer"].get("value_5y")):
            net = value / self.miscount - (assumptions.acquisition_cost or 0)
            won = self.winning(self.spread(yearly_edges(60))).summed(self.discounts)
            found["customer_equity_with_new"] = equity + won * net
        return found

    @cached_property
    def figures(self) -> dict[str, Estimate]:
        of_existing = {"revenue": "value", "purchases": "purchases", "customer_equity": "value"}
        totals = self.valuation.figures["total"]
        return {
            name: Estimate.of(each, name in of_existing and totals[of_existing[name]].calibrated)
            for name, each in self.draws.items()
        }

    @property
    def discounts(self) -> Floats:
        """Today's worth of money in each of `WINNING_YEARS`."""
        return (1 + self.valuation.assumptions.discount) ** -WINNING_YEARS

    def spread(self, cohorts: Floats, ends: Floats | None = None) -> Spread:
        """Return how purchases fall between some `ends`, which are the cohorts' own by default."""
        seasons = self.intake.seasons if self.intake else None
        return Spread.of(
            self.valuation.forecast, seasons, cohorts, cohorts if ends is None else ends
        )

    def outlook(self, spread: Spread, is_money: bool = True) -> Outlook:
        """Return revenue, or else purchases. With no spend, each purchase is worth 1."""
        valuation, errors = self.valuation, self.valuation.forecast.errors
        assert valuation.new
        stream, spend = valuation.existing, self.prices if is_money else None
        starts, lengths = spread.ends[:-1], np.diff(spread.ends)
        weights = spread.existing * (self.relative_spend if spend else 1)
        existing = self.purchases.summed(weights) * self.size
        existing *= Uncertain.stacked(
            [errors.certain(1) * stream.swings(min(n, 60)) for n in lengths]
        )
        repeats = Uncertain.stacked([valuation.new.by_period.summed(w) for w in spread.repeats])
        won = self.winning(spread)
        if not spend:
            return Outlook(spread, existing, (repeats + spread.firsts) / self.miscount, won)
        usual = spend.usual / drift_over(errors, "purchases", valuation.assumptions.horizon_days)
        drifts = Uncertain.stacked([price_drift(errors, at) for at in 2 * starts + lengths])
        existing *= usual * drifts * (float(spend.repeat) / max(float(usual), 1e-300))
        each = spend.first * spread.firsts + spend.repeat * repeats
        return Outlook(spread, existing, each / self.miscount, won)

    def winning(self, spread: Spread) -> Uncertain:
        """Return the customers in each cohort. Today's rate may stray, and a typed one cannot."""
        forecast = self.valuation.forecast
        if self.typed_rate is not None or not self.rate:
            return forecast.errors.certain(spread.years * (self.typed_rate or 0))
        expected, drift = self.rate * spread.years, forecast.existing.drift or Drift()
        middles = (spread.cohorts[:-1] + spread.cohorts[1:]) / 2
        count = expected.estimate if self.is_counted else np.inf * middles
        return expected * drift.winning(forecast.errors, middles, count)

    def at_todays_rate(self) -> WholeBusiness:
        return self if self.typed_rate is None else replace(self, typed_rate=None)

    @cached_property
    def purchases(self) -> Uncertain:
        """Purchases by period for each existing customer, with those of any the data leave out."""
        own, returning = self.valuation.existing.by_period, self.intake and self.intake.returning
        return own + returning * (self.valuation.scale.buying or 1) if returning else own

    @cached_property
    def relative_spend(self) -> Floats:
        """The mean amount of `purchases` in each period, over that of a newcomer's repeat."""
        own = self.valuation.existing.by_period.estimate / (self.purchases.estimate + 1e-300)
        return 1 + own * (relative_spend(self.valuation) - 1)

    @cached_property
    def prices(self) -> Spend | None:
        takings = self.valuation.scale.revenue_per_purchase
        days = self.valuation.assumptions.horizon_days
        return Spend.flat(takings).drifting(days) if takings else self.valuation.spend

    @property
    def miscount(self) -> Uncertain | float:
        """The error factor on the count of new customers, which divides each one's value."""
        return self.intake.miscount if self.intake else 1.0

    @property
    def size(self) -> Uncertain | float:
        return self.valuation.scale.customers or 1.0

    def _lacking(self) -> str | None:
        if self.valuation.known.leaves_unsized(self.valuation.forecast.customers):
            return (
                f"the size of the business. Give {option('books')} or {option('active_customers')}"
            )
        if not self.valuation.new:
            return f"to know how long customers stay. Give {option('retention')}"
        if self.typed_rate is None and not self.rate:
            return (
                f"the customers won in a year, which the data lack. Give {option('new_customers')}"
            )
        return None

    @cached_property
    def _inferred(self) -> Uncertain | None:
        if not self.intake:
            return None
        won, valuation = self.intake.by_year * self.size * self.miscount, self.valuation
        draws, spend = valuation.forecast.draws, valuation.spend
        if self.intake.is_counted:
            return won * self._sampling_error(self.intake.by_year.estimate)
        if not (draws and draws.model.books):
            return won
        # The books were shared out at one price and one calibration for every purchase. A year's
        # newcomers must bring in their share at their own price, and with just one first purchase.
        assert valuation.new
        year, buying = self.spread(yearly_edges(12)), valuation.scale.buying or 1.0
        repeats = valuation.new.by_period.summed(year.repeats[0, 0])
        first, repeat = (float(spend.first), float(spend.repeat)) if spend else (1.0, 1.0)
        share = (buying + repeats) * (float(spend.usual) if spend else 1)
        return won * share / (first + repeat * repeats).clip(1e-300) if repeat else won

    def _sampling_error(self, shares: Floats) -> Uncertain:
        """Return the factor on each year's share of some records, if they are a sample of all."""
        errors, seen = self.valuation.forecast.errors, len(self.valuation.forecast.customers)
        unseen = max(1 - seen / float(self.size), 0) if self.is_counted else 0
        sds = np.sqrt(unseen * (1 - shares).clip(0) / (1 + seen * shares))
        z = errors.random(3).standard_normal((len(sds), errors.draws))
        return errors.by_chance(np.ones(len(sds)), np.exp(sds[:, None] * z))
