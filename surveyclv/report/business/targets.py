"""The Plan sheet: whether the plan is in reach, and what each year's target would take."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.report.business.figures import BusinessFigures
from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.plan import LivePlan, reference
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.decision import chance_in_words
from surveyclv.report.formats import CHANCE, CHANGE, COUNT, DAY, HUNDREDTHS, WHOLE, Format
from surveyclv.report.formulas import (
    Formula,
    Text,
    as_percent,
    cell,
    extreme,
    literal,
    of_cells,
    phrase,
    total,
    when,
)
from surveyclv.valuation.spread import yearly_edges

_READING = (
    phrase(
        "{}Targets are at today's prices. New customers go on buying, so what each year needs "
        "supposes that the earlier ones just met their targets. A year with no target wins as many "
        "as it would anyway. The ranges are 95% ones.",
        of_cells("Type each year's revenue in the yellow cells. "),
    ),
    "The chance allows for the business changing as real ones have, and for today's rate rising or "
    "falling. A rate that you type is taken as certain. Churn is how fast customers stop for good.",
)
_PROMPT = of_cells(
    "To test a plan, type each year's revenue in the yellow cells of the Plan sheet."
)
_GROWTH_YEARS = 3


def _short(number: float) -> str:
    size, unit = (1e9, "bn") if number >= 1e9 else (1e6, "m")
    return f"{number / size:,g}{unit}" if number >= size else f"{number:,.0f}"


_SHORT = Format(COUNT.excel, _short)


def plan_section(plan: LivePlan, verdict: Passage, won: Chart) -> Section:
    lead = replace(verdict, title="", is_prominent=True)
    notes = plan.years.targets.notes if plan.years.targets else ()
    blocks: list[Block] = [lead, _table(plan), Passage("", [*_READING, *notes])]
    blocks += [won, yearly_table(plan.whole)]
    return Section("Plan", "What would the plan take?", blocks)


def brief_table(plan: LivePlan) -> Table:
    """Return a row for each year, in values, for a terminal or a slide."""
    whole, cells = plan.whole, plan.cells
    money, count = whole.format(True, _SHORT, 3), whole.format(False, _SHORT)
    columns: dict[str, tuple[str, Format]] = {
        "Revenue": ("sales", money),
        "Low": ("sales_low", whole.format(True, _SHORT)),
        "High": ("sales_high", whole.format(True, _SHORT)),
    }
    if any(plan.years.planned):
        columns = {
            "Target": ("target", money),
            "Expected": ("sales", money),
            "Chance": ("chance", CHANCE),
            "Customers needed": ("needed", count),
            "Fewest": ("needed_low", count),
            "Most": ("needed_high", count),
            "Their cost": ("cost", whole.format(True, _SHORT)),
        }
    rows = [
        [name, *(literal(getattr(year, field).value) for field, _ in columns.values())]
        for name, year, target in zip(plan.years.names, cells, plan.years.planned, strict=True)
        if target or not any(plan.years.planned)
    ]
    frame = pd.DataFrame(rows, columns=["", *columns])
    title = f"Revenue at {whole.rate_in_words}, and the new customers needed"
    title = title if any(plan.years.planned) else f"Revenue at {whole.rate_in_words}"
    formats = {heading: kind for heading, (_, kind) in columns.items()}
    return Table("plan_in_brief", title, frame, formats).filled


def yearly_table(whole: LiveBusiness) -> Table:
    """Return purchases and money for five years from today, at the rate in use."""
    live, spread = whole.live, whole.base.spread(yearly_edges(60))
    kept = cell("Kept", live.inputs.assumptions.kept)
    labels = ["Purchases by existing customers", "Purchases by new customers"]
    labels += ["{money} from existing customers", "{money} from new customers"]
    labels += ["Cost of winning new customers", "{money} less that cost"]
    years = {}
    for year, length in enumerate(spread.years.tolist()):
        old, new = whole.existing(spread, year) * kept, whole.new(spread, year) * kept
        cost = whole.won * live.inputs.cost * length
        purchases = whole.existing(spread, year, False), whole.new(spread, year, False)
        years[f"Year {year + 1}"] = [
            each.guarded for each in (*purchases, old, new, cost, old + new - cost)
        ]
    frame = pd.DataFrame({"Figure": list(map(live.inputs.label, labels)), **years})
    note = phrase(
        "With no discount, money is higher than on the Summary. {}",
        when(
            whole.won.is_number,
            phrase("New customers come at {}.", whole.rate_in_words),
            "To add customers who have yet to buy, type how many you win a year.",
        ),
    )
    kinds = [COUNT] * 2 + [whole.format(True, COUNT, None)] * 4
    title = "Year by year from today, not discounted"
    return Table("plan", title, frame, dict.fromkeys(years, kinds), note)


def _table(plan: LivePlan) -> Table:
    years, rate = plan.years, plan.whole.rate_in_words
    money, typed = (plan.whole.format(True, kind, None) for kind in (COUNT, WHOLE))

    def of(field: str) -> list[object]:
        return [getattr(year, field) for year in plan.cells]

    rows: list[tuple[Text, Sequence[object], Format]] = [
        ("Year ends", years.ends, DAY),
        ("Target revenue", of("target"), typed),
        ("Already sold", [each or None for each in years.so_far.tolist()], money),
        ("From existing customers", of("existing"), money),
        (phrase("From new customers, at {}", rate), of("new"), money),
        ("Revenue to expect", of("sales"), money),
        ("   Low", of("sales_low"), money),
        ("   High", of("sales_high"), money),
        (phrase("Chance of the target, at {}", rate), of("chance"), CHANCE),
        (phrase("New customers at {}", rate), of("won"), COUNT),
        ("New customers needed", of("needed"), COUNT),
        ("   Fewest", of("needed_low"), COUNT),
        ("   Most", of("needed_high"), COUNT),
        ("   Cost of winning them", of("cost"), money),
        ("Or one steady rate a year, from now", of("steady"), COUNT),
        ("Or no more customers, and this change in spend", of("spend_change"), CHANGE),
        ("Or this change in churn", of("churn_change") if years.churn_gains else [], CHANGE),
    ]
    rows = [row for row in rows if any(each is not None for each in row[1])]
    frame = pd.DataFrame(
        [[label, *cells] for label, cells, _ in rows], columns=["Figure", *years.names]
    )
    kinds = [kind for *_, kind in rows]
    return Table("targets", "Year by year", frame, dict.fromkeys(years.names, kinds))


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
