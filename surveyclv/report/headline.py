"""The headline figures: their order, their labels, and the tables that show them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.report.content import Table
from surveyclv.report.formats import EACH, FEW, SHARE, TOTAL, VAST, Format, priced, rounded
from surveyclv.units import describe_span
from surveyclv.valuation.decision import retention
from surveyclv.valuation.figures import Estimate, with_later
from surveyclv.valuation.valuation import Valuation

GROUPS = {
    "new_customer": "A new customer",
    "per_customer": "The average existing customer",
    "total": "All existing customers",
}
ENDS = ("Estimate", "Low", "High")
FOR_LIFE = ("beyond_5y", "clv")
STAYING = ("retention_1y", "retention_2y")
SHARES = ("bought_again_1y", *STAYING, "p_alive")
RANGES = "Low to High should hold 19 times in 20. Rounded figures may not multiply exactly."
_NARROW = 0.1
_LABELS = {
    "value_5y": "{money} over 5 years",
    "beyond_5y": "{money} after that (extrapolated)",
    "clv": "{money} for life (CLV)",
    "value": "{money} in the {next} {horizon}",
    "revenue": "Spend in the next {horizon}",
    "purchases": "{Purchases} in the {next} {horizon}",
    "purchases_5y": "{Purchases} over 5 years",
    "bought_again_1y": "Buy again within a year",
    "retention_1y": "Not gone for good after 1 year",
    "retention_2y": "Not gone for good after 2 years",
    "p_alive": "Share still active",
    "active": "Customers still active",
    "customers": "Customers",
}
_MARKS = {
    "calibrated": ("*", "Calibrated to the books."),
    "from_prior": ("^", "Rests more on the model's starting assumptions than on the data."),
}


@dataclass(frozen=True)
class Line:
    """One figure of the headline, by its group and name in `Analysis.figures`."""

    group: str
    name: str
    label: str
    """Its words, with `{money}` where the word for money goes."""
    figure: Estimate | None
    """None where it needs a spend or a retention that is not known."""
    currency: str | None

    @property
    def key(self) -> tuple[str, str]:
        return self.group, self.name

    @property
    def is_money(self) -> bool:
        return "{money}" in self.label or self.name == "revenue"

    @property
    def format(self) -> Format:
        """A format to two significant digits, or three where the range is narrow."""
        if self.name in SHARES:
            return SHARE
        estimate, low, high = ends(self.figure) if self.figure else (1, 0, 1)
        kind = EACH if self.is_money else FEW
        if self.group == "total":
            kind = VAST if estimate >= 1e9 else TOTAL
        kind = rounded(kind, 3 if high - low < _NARROW * estimate else 2)
        return priced(kind, self.currency) if self.is_money else kind

    @property
    def marks(self) -> str:
        return "".join(
            mark for name, (mark, _) in _MARKS.items() if getattr(self.figure, name, False)
        )


def lines(valuation: Valuation, also: Collection[tuple[str, str]] = ()) -> list[Line]:
    """Return every line of the headline, those that a spend would add, and any in `also`."""
    found, assumptions = [], valuation.assumptions
    for group in GROUPS:
        figures = valuation.figures[group] | _beyond_five_years(valuation, group)
        if group == "new_customer":
            figures |= retention(valuation)
        names = {*figures, *(name for whose, name in also if whose == group)}
        if "purchases_5y" in figures:
            names |= {"value", "value_5y"}
        if "lifetime_discounted" in figures:
            names |= set(FOR_LIFE)
        if (size := figures.get("customers")) and math.isclose(size.low, size.high, rel_tol=1e-6):
            names.remove("customers")
        if valuation.forecast.covers_only_current:
            names -= {"p_alive", "active"}
        if "revenue" in names and assumptions.margin is None:
            names.remove("value")
        found += [
            Line(
                group,
                name,
                label(assumptions, group, name),
                figures.get(name),
                assumptions.currency,
            )
            for name in _LABELS
            if name in names
        ]
    return found


def minor(valuation: Valuation) -> set[str]:
    """Return the names of the figures that a first page leaves out."""
    # Readers take the share who have not left for the share who come back.
    is_misread = valuation.bought_again and not valuation.forecast.customers.are_subscribers
    return {"beyond_5y", *(STAYING if is_misread else ())}


def label(assumptions: Assumptions, group: str, name: str, money: str = "{money}") -> str:
    is_new = group == "new_customer"
    return _LABELS[name].format(
        money=money,
        next="first" if is_new else "next",
        Purchases="Repeat purchases" if is_new else "Purchases",
        horizon=describe_span(assumptions.horizon_days),
    )


def money_word(assumptions: Assumptions) -> str:
    return assumptions.money.capitalize()


def worth(analysis: Analysis | Valuation) -> str:
    """Return the figure to lead with: five years of money or, with no spend, of purchases."""
    return "value_5y" if "value_5y" in analysis.figures["new_customer"] else "purchases_5y"


def compared(analysis: Analysis) -> dict[str, tuple[str, str]]:
    """Return the figures on which doubts are measured, each by its group and name."""
    sales = "purchases" if "purchases" in analysis.figures["total"] else "value"
    total = {f"Total, next {describe_span(analysis.assumptions.horizon_days)}": ("total", sales)}
    if not analysis.figures["new_customer"]:
        return total
    return {"New customer, 5 years": ("new_customer", worth(analysis))} | total


def headline_tables(analysis: Analysis) -> list[Table]:
    """Return a table of plain values for each group, as `Report.tables` gives them."""
    tables, money = [], money_word(analysis.assumptions)
    for group, shown in _known(analysis).items():
        rows = [(line.label.format(money=money), *ends(figure)) for line, figure in shown]
        formats = dict.fromkeys(ENDS, tuple(line.format for line, _ in shown))
        frame = pd.DataFrame(rows, columns=["Figure", *ENDS])
        tables.append(Table(group, _title(analysis, group), frame, formats))
    return tables


def brief_table(analysis: Analysis) -> Table:
    """Return the headline in one table for a small terminal, with a row to head each group."""
    rows: list[tuple[object, ...]] = []
    formats, money = [], money_word(analysis.assumptions)
    for group, shown in _known(analysis).items():
        rows.append((_title(analysis, group), None, None, None))
        formats.append(EACH)
        left_out = {*minor(analysis.valuation), *["purchases_5y"] * shown[0][0].is_money}
        if group == "per_customer" and analysis.valuation.new:
            left_out.add("value")
        for line, figure in shown:
            if line.name not in left_out:
                rows.append((f"  {line.label.format(money=money)}{line.marks}", *ends(figure)))
                formats.append(line.format)
    frame = pd.DataFrame(rows, columns=["", *ENDS])
    return Table("headline", "", frame, dict.fromkeys(ENDS, formats))


def legend(shown: Iterable[Line]) -> str:
    """Return what the ranges mean, and then each mark that these lines' labels have."""
    used = "".join(line.marks for line in shown)
    marks = (f"{mark} {meaning}" for mark, meaning in _MARKS.values() if mark in used)
    return " ".join([RANGES, *marks])


def _title(analysis: Analysis, group: str) -> str:
    population = analysis.population
    return population[0].upper() + population[1:] if group == "total" else GROUPS[group]


def ends(figure: Estimate) -> tuple[float, float, float]:
    return figure.estimate, figure.low, figure.high


def _known(analysis: Analysis) -> dict[str, list[tuple[Line, Estimate]]]:
    groups: dict[str, list[tuple[Line, Estimate]]] = {}
    for line in lines(analysis.valuation):
        if line.figure:
            groups.setdefault(line.group, []).append((line, line.figure))
    return groups


def _beyond_five_years(valuation: Valuation, group: str) -> dict[str, Estimate]:
    if "clv" not in valuation.draws[group]:
        return {}
    draws = with_later(valuation.draws[group])["beyond_5y"]
    return {"beyond_5y": valuation.estimate(group, "clv", draws)}
