"""The whole business's sales as formulas that follow the workbook's inputs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.analysis.analysis import Analysis
from surveyclv.arrays import Floats
from surveyclv.report.formats import TOTAL, Format, priced, rounded
from surveyclv.report.formulas import BLANK, Formula, cell, literal, provided, when
from surveyclv.report.live import LiveValuation
from surveyclv.valuation.business import WholeBusiness
from surveyclv.valuation.spread import Spread


@dataclass(frozen=True, eq=False)
class LiveBusiness:
    analysis: Analysis
    live: LiveValuation
    is_counted: bool = True
    """Whether the base's size is known. If not, numbers of customers are shares of the base."""

    @property
    def business(self) -> WholeBusiness:
        return self.analysis.business

    @cached_property
    def base(self) -> WholeBusiness:
        """What the formulas start from: with nobody leaving, if they apply a typed retention."""
        is_same = self.live.base is self.business.valuation
        return self.business if is_same else replace(self.business, valuation=self.live.base)

    @property
    def todays_rate(self) -> Formula:
        rate, size = self.business.rate, self.live.customers
        if not (rate and self.business.is_counted):
            return literal(None)
        return size * (float(rate) / size.value)

    @property
    def won(self) -> Formula:
        """The customers won in a year."""
        if not self.is_counted:
            return literal(float(self.business.rate or 0))
        typed = self.business.typed_rate
        return cell("Won", self.todays_rate.value if typed is None else typed)

    @property
    def strays(self) -> Formula:
        """1 while today's rate is in use, which may stray, and 0 once one is typed."""
        is_typed = self.business.typed_rate is not None
        return Formula("(1-COUNT(NewCustomers))" if self.is_counted else "1", int(not is_typed))

    @property
    def rate_in_words(self) -> Formula:
        return when(self.strays, "today's rate", "your rate")

    @property
    def price(self) -> Formula:
        """The spend on a new customer's repeat purchase."""
        return self.live.spend if self.is_counted else self.live.spend_by_all

    def format(self, is_money: bool, kind: Format = TOTAL, digits: int | None = 2) -> Format:
        kind = rounded(kind, digits) if digits else kind
        return priced(kind, self.analysis.assumptions.currency) if is_money else kind

    def existing(self, spread: Spread, stretch: int, is_money: bool = True) -> Formula:
        """Return existing customers' revenue in a stretch, or else their purchases."""
        purchases = spread.existing[stretch] * self.base.purchases.estimate
        plain = self._retained(purchases)
        if not is_money:
            return self.live.customers * plain
        is_typed = cell("Spend", self.analysis.assumptions.spend).is_number
        weighted = self._retained(purchases * self.base.relative_spend)
        return self.live.spend_by_all * when(is_typed, plain, weighted)

    def each(self, spread: Spread, cohort: int, stretch: int, is_money: bool = True) -> Formula:
        """Return the revenue or purchases in a stretch from one customer of a cohort."""
        return self._bought(
            spread.firsts[cohort, stretch], spread.repeats[cohort, stretch], is_money
        )

    def new(
        self, spread: Spread, stretch: int, is_money: bool = True, cohort: int | None = None
    ) -> Formula:
        """Return the revenue or purchases in a stretch from all yet to be won, or one cohort."""
        years = spread.years * (1 if cohort is None else np.arange(len(spread.years)) == cohort)
        firsts, repeats = years @ spread.firsts[:, stretch], years @ spread.repeats[:, stretch]
        return self.won * self._bought(float(firsts), repeats, is_money)

    def _bought(self, firsts: float, repeats: Floats, is_money: bool) -> Formula:
        new = self.live.base.new
        assert new
        later = self._retained(repeats * new.by_period.estimate)
        if not is_money:
            return later + firsts
        return self.price * (cell("FirstPrice", self.live.base.first_price) * firsts + later)

    def _retained(self, purchases: Floats) -> Formula:
        """Return the sum of some purchases by period, by those kept at a typed retention."""
        if not (kept := self.live.retention):
            return literal(float(purchases.sum()))
        first, *later = np.bincount(self.live.base.forecast.timeline.years.astype(int), purchases)
        if not (later := list(np.trim_zeros(later, "b"))):
            return literal(first)
        # Each year's purchases count by the retention to the power of the years gone.
        series = f"SERIESSUM({kept.text},1,1,{{{','.join(f'{each:.12G}' for each in later)}}})"
        value = BLANK if kept.is_blank else kept.value ** np.arange(1, len(later) + 1) @ later
        return Formula(provided(kept.text, series), value) + first
