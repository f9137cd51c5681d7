"""An analysis, with each of its valuations tied to the workbook's inputs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.retention import RATES
from surveyclv.groups.segments import Segment
from surveyclv.report.business.content import BusinessContent
from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.formulas import Formula, cell, phrase, when
from surveyclv.report.live import InputCells, LiveValuation


@dataclass(frozen=True)
class Row:
    """One of the things that a table compares."""

    name: str
    size: int | None
    live: LiveValuation


@dataclass(frozen=True, eq=False)
class Subject:
    analysis: Analysis

    @property
    def inputs(self) -> InputCells:
        return InputCells(self.analysis.assumptions)

    @property
    def has_headline(self) -> bool:
        """Whether there are figures for one business, and not only for brands side by side."""
        brands = self.analysis.brands
        return not (self.analysis.withheld or (brands and brands.own is None))

    @cached_property
    def brands(self) -> list[Row]:
        rows, brands = [], self.analysis.brands
        for number, (name, each) in enumerate(brands.each.items() if brands else (), 1):
            share = 1.0 if brands and name == brands.own else None
            live = LiveValuation(partial(getattr, each, "valuation"), f"brand_{number}_", share)
            rows.append(Row(name, len(each.customers), live))
        return rows

    @cached_property
    def whole(self) -> LiveValuation:
        """The whole sample's valuation."""
        return LiveValuation(lambda: self.analysis.valuation)

    @cached_property
    def business(self) -> BusinessContent | None:
        """What is said of the whole business, if the data show how fast it wins customers."""
        if not (self.has_headline and (found := self.analysis.business).is_known):
            return None
        return BusinessContent(LiveBusiness(self.analysis, self.whole, found.is_counted))

    @cached_property
    def segments(self) -> list[Row]:
        segments = self.analysis.segments
        is_own = segments is not self.analysis.waves
        return self._rows("segment", segments.each) if segments and is_own else []

    @cached_property
    def waves(self) -> list[Row]:
        return self._rows("wave", self.analysis.waves.each) if self.analysis.waves else []

    @cached_property
    def by_retention(self) -> list[Row]:
        if not self.whole.retention:
            return []
        whole = self.analysis.valuation
        return [
            Row(
                f"{rate:.0%}",
                None,
                LiveValuation(
                    partial(whole.retaining, rate), f"keeping_{100 * rate:.0f}_", 1, True
                ),
            )
            for rate in RATES
        ]

    @property
    def valuations(self) -> list[tuple[str, LiveValuation]]:
        """Each valuation that the report shows, with its name."""
        brands = [(row.name, row.live) for row in self.brands]
        if not self.has_headline:
            return brands
        rows = (*self.segments, *self.waves, *self.by_retention)
        return [("", self.whole), *brands, *((row.name, row.live) for row in rows)]

    @property
    def given_count(self) -> float | None:
        """What the cell for a customer count holds at first."""
        known = self.analysis.known
        return known.customer_count or (known.active_customers if self.whole.retention else None)

    @property
    def population(self) -> Formula:
        """Whom the totals cover, which changes once another customer count is typed."""
        text = "ISNUMBER(CustomerCount)"
        if self.given_count:
            text += f"*(CustomerCount<>{self.given_count:.17g})"
        forecast = self.analysis.valuation.forecast
        who = f"{'current' if forecast.covers_only_current else 'existing'} customers"
        who += " like those in the data" * bool(np.isfinite(forecast.customers.screened_days).any())
        recounted = phrase(f"all {{}} {who}", cell("FIXED(Customers,0)", ""))
        return when(Formula(text, False), recounted, self.analysis.population)

    def _rows(self, kind: str, parts: Iterable[Segment]) -> list[Row]:
        rows = []
        for number, part in enumerate(parts, 1):
            valued = partial(getattr, part, "valuation")
            live = LiveValuation(valued, f"{kind}_{number}_", self._share(part))
            rows.append(Row(part.name or "(blank)", part.size, live.without_draws()))
        return rows

    def _share(self, part: Segment) -> float:
        """Return a part's share of the customers, or of the value where only that is known."""
        own, whole = part.figures["total"], self.analysis.figures["total"]
        name = "customers" if "customers" in whole else "value"
        return own[name].estimate / max(whole[name].estimate, 1e-300) if own else 0.0
