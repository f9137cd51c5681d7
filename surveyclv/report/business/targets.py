"""The Plan sheet: each year's target beside the sales to expect, and whether they are in reach."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.report.business.figures import Headline
from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.plan import LivePlan, PlanYear, reference
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.decision import chance_in_words
from surveyclv.report.formats import CHANCE, CHANGE, COUNT, DAY, WHOLE, Format
from surveyclv.report.formulas import (
    BLANK,
    Formula,
    Text,
    as_percent,
    cell,
    literal,
    phrase,
    total,
    when,
)
from surveyclv.valuation.spread import yearly_edges

_PROMPT = "To test a plan, type each year's revenue in the yellow cells of the Plan sheet."
_READING = (
    "Type each year's revenue in the yellow cells, at today's prices. A year's new customers go on "
    "buying, so what each year needs supposes that the earlier ones just met their targets. A year "
    "with no target wins as many as it would anyway. Low and High are 95% ranges.",
    "The chance allows for the business changing as real ones have, and for today's rate rising or "
    "falling. A rate that you type is taken as certain. Churn is how fast customers stop for good.",
)
_GROWTH_YEARS = 3
_THREE_DIGITS = Format(COUNT.excel, lambda n: f"{n / 1e6:,g}m" if n >= 1e6 else f"{n:,.0f}")


def plan_section(plan: LivePlan, verdict: Passage, won: Chart) -> Section:
    lead = replace(verdict, title="", is_prominent=True)
    blocks: list[Block] = [lead, _table(plan), Passage("", [*_READING, *_notes(plan)])]
    blocks += [won, yearly_table(plan.whole)]
    return Section("Plan", "What would the plan take?", blocks)


def verdict(plan: LivePlan, headline: Headline) -> Passage:
    """Return how the customers that the plan needs compare with those that it would win anyway."""
    cells, rate = plan.cells, plan.whole.rate_in_words
    needed, anyway = (_over_targets(cells, name) for name in ("needed", "won"))
    words = phrase(
        "The plan needs {} new customers, against {} at {}.",
        *(headline.in_words(each, False) for each in (needed, anyway)),
        rate,
    )
    cost = headline.in_words(needed * plan.whole.live.inputs.cost, True)
    has_cost = plan.whole.live.inputs.cost.is_number
    words = phrase("{}{}", words, when(has_cost, phrase(" They would cost {}.", cost)))
    if (past := _past_growth(plan.whole)) is not None:
        middles = (plan.years.edges[:-1] + plan.years.edges[1:]) / 24 + 0.5
        count = _over_targets(cells, [literal(1.0)] * len(cells))
        ahead = _over_targets(cells, list(map(literal, middles.tolist()))) / count
        at_todays = _over_targets(
            cells, [plan.whole.todays_rate * n for n in plan.years.outlook.spread.years]
        )
        growth = (needed / at_todays) ** (literal(1.0) / ahead) - 1
        words = phrase(
            "{} That is about {} each year, against {} a year {}.",
            words,
            _more_or_fewer(growth),
            _more_or_fewer(literal(past[0])),
            past[1],
        )
    chances = [reference(year.chance) for year in cells]
    known = [each.value for each in chances if not each.is_blank]
    least = Formula(f"MIN({','.join(each.text for each in chances)})", min(known, default=BLANK))
    words = phrase(
        "{} At {}, the chance of the hardest target is {}.", words, rate, chance_in_words(least)
    )
    has_plan = Formula(f"COUNT({','.join(each.text for each in chances)})", bool(known))
    return Passage("The plan", [when(has_plan, words, _PROMPT)])


def in_a_line(plan: LivePlan) -> str | None:
    """Return the verdict as a title would put it, where there are targets."""
    needed, anyway = (_over_targets(plan.cells, name).value for name in ("needed", "won"))
    if not (any(plan.years.planned) and anyway):
        return None
    rate = "today's" if plan.whole.strays.value else "your"
    if not needed:
        return "existing customers alone should meet the plan"
    if all(year.expected.estimate >= year.revenue for year in plan.years.results):
        return f"{rate} rate of new customers should meet the plan"
    return f"the plan needs {needed / anyway:,.1f}× {rate} rate of new customers"


def brief_table(plan: LivePlan) -> Table:
    """Return a row for each year, in values, for a terminal or a slide."""
    whole, cells = plan.whole, plan.cells
    money, count = whole.format(True, _THREE_DIGITS, 3), whole.format(False, digits=2)
    columns: dict[str, tuple[str, Format]] = {
        "Revenue": ("sales", money),
        "Low": ("sales_low", whole.format(True)),
        "High": ("sales_high", whole.format(True)),
    }
    if any(plan.years.planned):
        columns = {
            "Target": ("target", money),
            "Expected": ("sales", money),
            "Chance": ("chance", CHANCE),
            "Customers needed": ("needed", count),
            "Low": ("needed_low", count),
            "High": ("needed_high", count),
            "Their cost": ("cost", whole.format(True)),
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
        ("   Low ", of("needed_low"), COUNT),
        ("   High ", of("needed_high"), COUNT),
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


def _notes(plan: LivePlan) -> Sequence[str]:
    return plan.years.targets.notes if plan.years.targets else ()


def _over_targets(cells: Sequence[PlanYear], field: str | Sequence[Formula]) -> Formula:
    """Return the sum of one of the years' named cells, or of others, where there is a target."""
    each = [reference(getattr(y, field)) for y in cells] if isinstance(field, str) else field
    pairs = zip(cells, each, strict=True)
    return total([when(reference(year.target).is_number, n, literal(0.0)) for year, n in pairs])


def _past_growth(whole: LiveBusiness) -> tuple[float, str] | None:
    """Return the yearly growth in customers won, and over what time. A first year is left out."""
    won = whole.business.won_by_year
    counts = won.estimate[:-1][: _GROWTH_YEARS + 1] if won else np.empty(0)
    if len(counts) < 2 or counts[[0, -1]].min() < 1:
        return None
    years = len(counts) - 1
    span = "in the last year" if years == 1 else f"over the last {years} years"
    return float((counts[0] / counts[-1]) ** (1 / years) - 1), span


def _more_or_fewer(change: Formula) -> Formula:
    is_fall = Formula(f"{change.text}<0", not change.is_blank and change.value < 0)
    size = Formula(f"ABS({change.text})", change.value if change.is_blank else abs(change.value))
    return phrase("{} {}", as_percent(size), when(is_fall, "fewer", "more")).guarded
