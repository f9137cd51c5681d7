"""The plan's formulas: each year's sales, and what its target would take."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.outcomes import Outcomes, chance_of_reaching, low_and_high
from surveyclv.report.content import Input, Table
from surveyclv.report.formats import HUNDREDTHS, SHARE, WHOLE
from surveyclv.report.formulas import BLANK, Formula, cell, literal, total, when
from surveyclv.valuation.churn import CUTS

NOT_ENOUGH, NONE_NEEDED = "Not enough", "Not needed"


class PlanYear(NamedTuple):
    """One year's cells. Those with a name are to be placed once, and referred to elsewhere."""

    target: Input
    existing: Formula
    new: Formula
    sales: Formula
    sales_low: Formula
    sales_high: Formula
    chance: Formula
    won: Formula
    needed: Formula
    needed_low: Formula
    needed_high: Formula
    steady: Formula
    cost: Formula
    spend_change: Formula
    churn_change: Formula


class LivePlan:
    """The `cells` of each year of a plan, and the tables that their formulas refer to."""

    def __init__(self, whole: LiveBusiness, outcomes: Outcomes) -> None:
        self.whole, self._outcomes, self.years = whole, outcomes, whole.analysis.years
        self._spread = self.years.outlook.spread
        self._today = whole.business.at_todays_rate().winning(self._spread)
        self._each: dict[tuple[int, int], Formula] = {}
        self._less_churn: list[list[Formula]] = []
        # For each year so far: the customers won anyway, and those needed, with their outcomes.
        self._won: list[tuple[Formula, Formula]] = []
        self._needed: list[tuple[Formula, Formula]] = []
        self.cells = [self._year(year) for year in range(len(self.years.planned))]

    def workings(self) -> Iterator[Table]:
        names = self.years.names
        columns = {
            name: [self._each.get((cohort, year)) for cohort in range(len(names))]
            for year, name in enumerate(names)
        }
        frame = pd.DataFrame({"Won in": names, **columns})
        title = "Revenue from one new customer, who is won at any time in a year"
        yield Table("each_won", title, frame, dict.fromkeys(names, HUNDREDTHS))
        if self._less_churn:
            frame = pd.DataFrame(
                {"Less churn": CUTS, **dict(zip(names, self._less_churn, strict=True))}
            )
            ranges = {f"LessChurn_{n}": (name,) for n, name in enumerate(names, 1)}
            formats = {"Less churn": SHARE} | dict.fromkeys(names, WHOLE)
            title = "Revenue if customers left more slowly"
            yield Table("less_churn", title, frame, formats, ranges=ranges)

    def _year(self, year: int) -> PlanYear:
        whole, outlook, number = self.whole, self.years.outlook, year + 1
        column, planned = self._outcomes.multiples, self.years.planned[year]

        def named(name: str, formula: Formula) -> tuple[Formula, Formula]:
            """Return a cell, and a reference to it."""
            name = f"year_{number}_{name}"
            return replace(formula.guarded, name=name), cell(name, formula.value)

        hint = "Type the year's revenue, or leave it empty."
        typed = Input(f"year_{number}_target", planned and planned.revenue, 0, 1e18, hint)
        has_target = cell(typed.name, typed.value).is_number
        target = when(has_target, cell(typed.name, typed.value), BLANK)
        each, each_out = [], []
        for cohort in range(number):
            self._each[cohort, year], one = named(
                f"each_{cohort + 1}", whole.each(self._spread, cohort, year)
            )
            heading = f"Won in {cohort + 1}, in {number}"
            each.append(one)
            each_out.append(
                one * column(f"OutEach_{cohort + 1}_{number}_", heading, outlook.each[cohort, year])
            )
        existing_cell, existing = named("existing", whole.existing(self._spread, year))
        won_cell, won = named("won", whole.won * self._spread.years[year])
        straying = column(f"OutWon_{number}_", f"Won in {number}", self._today[year])
        self._won.append((won, won * straying**whole.strays))
        anyway = existing + (so_far := float(self.years.so_far[year]))
        anyway_out = (
            existing
            * column(f"OutExisting_{number}_", f"Existing in {number}", outlook.existing[year])
            + so_far
        )

        new_cell, new = named(
            "new", total([n * one for (n, _), one in zip(self._won, each, strict=True)])
        )
        sales_cell, sales = named("sales", anyway + new)
        sales_out = total(
            [anyway_out, *(n * one for (_, n), one in zip(self._won, each_out, strict=True))]
        )

        def needing(place: int, sold: Formula, from_one: list[Formula]) -> Formula:
            earlier = (n[place] * one for n, one in zip(self._needed, from_one, strict=False))
            short = (target - total([sold, *earlier])) / from_one[-1]
            return when(has_target, short.at_least(0), self._won[-1][place])

        needed_cell, needed = named("needed", needing(0, anyway, each))
        needed_out = self._outcomes.worked_out(
            f"OutNeeded_{number}_", f"Needed in {number}", needing(1, anyway_out, each_out)
        )
        self._needed.append((needed, needed_out))
        of_one_a_year = total(
            [one * n for one, n in zip(each, self._spread.years.tolist(), strict=False)]
        )
        return PlanYear(
            typed,
            existing_cell,
            new_cell,
            sales_cell,
            *low_and_high(
                sales, sales_out, self.years.sales[year] if whole.business.has_money else None
            ),
            named("chance", chance_of_reaching(cell(typed.name, typed.value), sales_out))[0],
            won_cell,
            needed_cell,
            *low_and_high(needed, needed_out),
            named("steady", (target - anyway).at_least(0) / of_one_a_year)[0],
            (needed * whole.live.inputs.cost).guarded,
            ((target - so_far).at_least(0) / (existing + new) - 1).guarded,
            self._churn(year, target, existing, sales),
        )

    def _churn(self, year: int, target: Formula, existing: Formula, sales: Formula) -> Formula:
        """Return the change in churn that would meet a target, looked up among some cuts."""
        if self.years.churn_gains is None:
            return literal(None)
        gains = zip(*(each[:, year].tolist() for each in self.years.churn_gains), strict=True)
        by_new = self.whole.won * self.whole.price
        cells = [(sales + existing * old + by_new * new).guarded for old, new in gains]
        self._less_churn.append(cells)
        column, step = f"LessChurn_{year + 1}", float(CUTS[1])
        short = f"SUMPRODUCT(--({column}<{target.text}))"
        below, above = f"INDEX({column},{short})", f"INDEX({column},{short}+1)"
        between = f"-{step!r}*({short}-1+({target.text}-{below})/({above}-{below}))"
        text = f'IF({short}={len(CUTS)},"{NOT_ENOUGH}",IF({short}=0,"{NONE_NEEDED}",{between}))'
        value: float | str = BLANK
        if not (target.is_blank or sales.is_blank):
            change = self.years.churn_change(year, target.value)
            value = NOT_ENOUGH if change is None else change or NONE_NEEDED
        return Formula(f'IF(COUNT({target.text}+{sales.text}),{text},"{BLANK}")', value)


def reference(named: Formula | Input) -> Formula:
    """Return a reference to a cell that has a name."""
    assert named.name
    return cell(named.name, named.value)
