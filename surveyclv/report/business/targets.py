"""The Plan sheet: each year's target beside the sales to expect, and what it would take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.plan import LivePlan
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.formats import CHANCE, CHANGE, COUNT, DAY, WHOLE, Format
from surveyclv.report.formulas import Text, cell, literal, of_cells, phrase, when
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
