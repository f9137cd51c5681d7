"""Whether a plan is in reach, in a few sentences that follow the workbook's inputs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.report.business.figures import BusinessFigures
from surveyclv.report.business.plan import LivePlan, reference
from surveyclv.report.content import Passage, Table
from surveyclv.report.decision import chance_in_words
from surveyclv.report.formats import HUNDREDTHS
from surveyclv.report.formulas import (
    Formula,
    as_percent,
    extreme,
    literal,
    of_cells,
    phrase,
    total,
    when,
)

_PROMPT = of_cells(
    "To test a plan, type each year's revenue in the yellow cells of the Plan sheet."
)
_GROWTH_YEARS = 3


class Verdict:
    """The cells that sum a plan up over its years, and the sentences made of them."""

    def __init__(self, plan: LivePlan, headline: BusinessFigures) -> None:
        self._plan, self._in_words, whole, years = plan, headline.in_words, plan.whole, plan.cells
        self._cells: dict[str, Formula] = {}
        # Today's rate is about that of the year just gone, whose middle is half a year back.
        middles = (plan.years.edges[:-1] + plan.years.edges[1:]) / 24 + 0.5
        self._count = self._named("Targets", self._sum(literal(1.0) for _ in years))
        self._needed = self._named("Needed", self._sum(reference(year.needed) for year in years))
        self._anyway = self._named("Won anyway", self._sum(reference(year.won) for year in years))
        self._cost = self._named("Cost", self._needed * whole.live.inputs.cost)
        ahead = self._sum(map(literal, middles.tolist())) / self._count
        self._growth = self._named("Growth", (self._needed / self._anyway) ** ahead**-1 - 1)
        steady, chances = [reference(y.steady) for y in years], [reference(y.chance) for y in years]
        self._steady = self._named("Steady rate", extreme("MAX", steady))
        self._chance = self._named("Least chance", extreme("MIN", chances))

    @property
    def passage(self) -> Passage:
        whole, count = self._plan.whole, self._count
        needed, anyway, steady = (
            self._in_words(each, False) for each in (self._needed, self._anyway, self._steady)
        )
        cost = phrase(" Winning them would cost {}.", self._in_words(self._cost, True))
        words = phrase(
            "The plan needs {} new customers in all, against {} at {}.{}{} To meet every target "
            "takes a steady {} a year. At {}, the hardest target has a chance of {}.",
            needed,
            anyway,
            whole.rate_in_words,
            self._against_the_past(),
            when(self._cost.is_number, cost),
            steady,
            whole.rate_in_words,
            chance_in_words(self._chance),
        )
        return Passage("The plan", [when(Formula(count.text, count.value > 0), words, _PROMPT)])

    @property
    def title(self) -> str | None:
        """The verdict in a line, where there are targets."""
        whole, steady = self._plan.whole, self._steady
        if steady.is_blank:
            return None
        if not steady.value:
            return "existing customers alone should meet the plan"
        if steady.value <= whole.won.value:
            return f"{whole.rate_in_words} of new customers should meet the plan"
        if steady.value > 100 * whole.won.value:
            return f"the plan needs {self._in_words(steady, False)} new customers a year"
        times = steady.value / whole.won.value
        size = f"{times:.1f}×" if times >= 1.05 else "just over"
        return f"the plan needs {size} {whole.rate_in_words} of new customers"

    def workings(self) -> Table:
        frame = pd.DataFrame(self._cells.items(), columns=["Item", "Value"])
        return Table("verdict", "Over the years with a target", frame, {"Value": HUNDREDTHS})

    def _against_the_past(self) -> Formula | str:
        """Return any growth that the plan needs, beside that of the last few whole years."""
        business, growth = self._plan.whole.business, self._growth
        won, audit = business.won_by_year, business.valuation.forecast.customers.audit
        counts = won.estimate[:-1][: _GROWTH_YEARS + 1] if won else np.empty(0)
        if len(counts) < 2 or counts.min() < 1 or (audit and audit.closed):
            return ""
        years = len(counts) - 1
        past = (counts[0] / counts[-1]) ** (1 / years) - 1
        span = "in the last year" if years == 1 else f"over the last {years} years"
        words = phrase(
            " Their number must grow {} a year, against {} {}.",
            as_percent(growth),
            as_percent(literal(past)).value,
            span,
        )
        strays = self._plan.whole.strays
        is_needed = strays.value and not growth.is_blank and growth.value > 0.005
        return when(Formula(f"{strays.text}*(N({growth.text})>0.005)", is_needed), words)

    def _named(self, label: str, formula: Formula) -> Formula:
        """Return a reference to a new cell, so that no sentence is too long for Excel."""
        name = f"plan_{label.lower().replace(' ', '_')}"
        self._cells[label] = replace(formula.guarded, name=name)
        return reference(self._cells[label])

    def _sum(self, by_year: Iterable[Formula]) -> Formula:
        """Return the sum over the years that have a target."""
        pairs = zip(self._plan.cells, by_year, strict=True)
        return total([when(reference(year.target).is_number, n, literal(0.0)) for year, n in pairs])
