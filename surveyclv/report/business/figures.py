"""The whole business's headline: its sales, the customers that it wins, and its equity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.forecast.uncertain import Uncertain
from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.outcomes import Outcomes, low_and_high
from surveyclv.report.content import Card, Table
from surveyclv.report.formats import COUNT, TOTAL, VAST, Format
from surveyclv.report.formulas import Formula, Text, cell, phrase, total, when
from surveyclv.report.headline import ENDS
from surveyclv.report.live import NEW_VALUE
from surveyclv.units import MONTH, describe_span
from surveyclv.valuation.business import WINNING_YEARS
from surveyclv.valuation.spread import yearly_edges

_SALES, _EQUITY = ("revenue", "purchases"), ("total", "value_5y")


class BusinessFigures:
    """The formulas for each figure's estimate, low and high, by its name in the library."""

    def __init__(self, whole: LiveBusiness, outcomes: Outcomes) -> None:
        self.whole, self._outcomes, self._draws = whole, outcomes, whole.business.draws
        self.is_money = whole.business.has_money
        sales = {name: self._sales(name) for name in _SALES if name in self._draws}
        self.formulas = sales | dict(self._won()) | dict(self._equity())

    def cells(self, name: str) -> list[Formula]:
        """Return references to one figure's cells."""
        names = (f"business_{name}{end}" for end in ("", "_low", "_high"))
        return [cell(n, each.value) for n, each in zip(names, self.formulas[name], strict=True)]

    def table(self, is_defining: bool = False) -> Table:
        """Return the figures, rounded, or else the cells that work them out."""
        rows, kinds = [], []
        for name, formulas in self.formulas.items():
            cells, is_money = self.cells(name), name == "revenue" or "equity" in name
            if is_defining:
                cells = [replace(f, name=c.text) for f, c in zip(formulas, cells, strict=True)]
            rows.append((self._label(name), *cells))
            is_exact = is_defining or cells[1].value == cells[2].value
            exact = self.whole.format(is_money, COUNT, None)
            kinds.append(exact if is_exact else self._format(cells[0], is_money))
        frame = pd.DataFrame(rows, columns=["Figure", *ENDS])
        name = "business_figures" if is_defining else "whole_business"
        return Table(name, "The whole business", frame, dict.fromkeys(ENDS, kinds))

    def cards(self) -> Iterator[Card]:
        whole = self.whole
        caption = phrase("From existing customers, and new ones won at {}.", whole.rate_in_words)
        yield self._card(_SALES[not self.is_money], self.is_money, caption)
        if "new_customers" in self.formulas:
            rate = self.in_words(self.cells("new_customer_rate")[0], False)
            yield self._card(
                "new_customers",
                False,
                phrase("Today's rate, from the latest trend, is {} a year.", rate),
            )
        if "customer_equity" in self.formulas:
            caption = phrase("Existing customers, over 5 years.")
            if "customer_equity_with_new" in self.formulas:
                amount = self.in_words(self.cells("customer_equity_with_new")[0], True)
                caption = phrase("{} With those to come: {}, {}.", caption, amount, self._net)
            yield self._card("customer_equity", True, caption)

    def in_words(self, amount: Formula, is_money: bool) -> Formula:
        """Return a total as text."""
        rounded = self._format(amount, False).rounding(amount.text)
        digits = f"FIXED({rounded},0)"
        for size, unit in (("1E6", "m"), ("1E9", "bn")):
            in_units = f'FIXED({rounded}/{size},--({rounded}<10*{size}))&"{unit}"'
            digits = f"IF({rounded}>={size},{in_units},{digits})"
        spelled = Formula(digits, self._format(amount, False).shown(amount.value))
        return phrase("{}{}", self.whole.format(is_money).prefix, spelled.guarded)

    def _format(self, amount: Formula, is_money: bool) -> Format:
        is_vast = not amount.is_blank and self.whole.format(False).round(amount.value) >= 1e9
        return self.whole.format(is_money, VAST if is_vast else TOTAL)

    def _card(self, name: str, is_money: bool, caption: Formula) -> Card:
        estimate, *bounds = self.cells(name)
        between = phrase("95% range {} to {}", *(self.in_words(end, is_money) for end in bounds))
        kind = self._format(estimate, is_money)
        if name == "new_customers" and bounds[1].value - bounds[0].value < 1:
            kind, between = COUNT, phrase("{}", "as the records show")
        return Card(self._label(name), estimate, kind, between, caption)

    @property
    def _net(self) -> Formula:
        has_cost = self.whole.live.inputs.cost.is_number
        return when(has_cost, "less their cost", "before their cost")

    def _label(self, name: str) -> Text:
        horizon = describe_span(self.whole.analysis.assumptions.horizon_days)
        but = ", less guests'" * bool(self.whole.business.valuation.guests_left_out)
        labels: dict[str, Text] = {
            "revenue": f"All revenue in the next {horizon}{but}",
            "purchases": f"All purchases in the next {horizon}{but}",
            "new_customers": "Customers won, last 12 months",
            "new_customer_rate": "Customers won a year, at today's rate",
            "customer_equity": "Customer equity",
            "customer_equity_with_new": phrase("With customers to come, {}", self._net),
        }
        return labels[name]

    def _sales(self, name: str) -> list[Formula]:
        """Return the formulas for all "revenue" or all "purchases" over the horizon."""
        whole, business, is_money = self.whole, self.whole.business, name == "revenue"
        months = whole.analysis.assumptions.horizon_days / MONTH
        spread = business.spread(yearly_edges(months), np.array([0, months]))
        outlook = business.at_todays_rate().outlook(spread, is_money)
        steady = outlook.each[:, 0].summed(spread.years)
        parts = {
            "Existing": outlook.existing[0],
            "New": steady,
            "Rate": outlook.layers.summed()[0] / steady.clip(1e-300),
        }
        of_existing, of_new, of_rate = (
            self._outcomes.multiples(f"Out{part}_{name}", f"{part}: {name}", figure)
            for part, figure in parts.items()
        )
        existing, new = whole.existing(spread, 0, is_money), whole.new(spread, 0, is_money)
        outcomes = existing * of_existing + new * of_new * of_rate**whole.strays
        return self._ranged(name, existing + new, outcomes)

    def _won(self) -> Iterator[tuple[str, list[Formula]]]:
        for name in ("new_customers", "new_customer_rate"):
            if name in self._draws:
                yield name, scaled(self.whole, self._draws[name])

    def _equity(self) -> Iterator[tuple[str, list[Formula]]]:
        whole, business, live = self.whole, self.whole.business, self.whole.live
        if "customer_equity" in self._draws:
            yield "customer_equity", live.cells(_EQUITY)
        if "customer_equity_with_new" not in self._draws:
            return
        draws, column = business.valuation.draws, self._outcomes.multiples
        spread, rate = business.spread(yearly_edges(60)), whole.analysis.assumptions.discount
        discounted = zip(WINNING_YEARS.tolist(), spread.years.tolist(), strict=True)
        won = whole.won * total(
            [(cell("Rate", rate) + 1) ** -middle * years for middle, years in discounted]
        )
        straying = business.at_todays_rate().winning(spread).summed(business.discounts)
        existing, value = live.cells(_EQUITY)[0], live.cells(NEW_VALUE)[0]
        cost = Formula("N(Cost)", whole.analysis.assumptions.acquisition_cost or 0.0)
        each = draws["new_customer"]["value_5y"] / business.miscount
        outcomes = existing * column("OutEquity", "Equity", draws["total"]["value_5y"]) + (
            won
            * column("OutFiveYears", "Won in 5 years", straying) ** whole.strays
            * (value * column("OutValue", "A new customer's value", each) - cost)
        )
        name = "customer_equity_with_new"
        yield name, self._ranged(name, existing + won * (value - cost), outcomes)

    def _ranged(self, name: str, estimate: Formula, outcomes: Formula) -> list[Formula]:
        reference = cell(f"business_{name}", estimate.value)
        return [estimate.guarded, *low_and_high(reference, outcomes, self._draws[name])]


def scaled(whole: LiveBusiness, customers: Uncertain) -> list[Formula]:
    """Return a number of customers and its range, as cells that follow a typed customer count."""
    size = whole.live.customers
    return [size * (each / size.value) for each in customers.bounds().tolist()]
