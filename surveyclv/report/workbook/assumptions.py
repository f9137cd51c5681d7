"""The sheet of input cells, with what follows from them: value and payback."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.targets import yearly_table
from surveyclv.report.content import Block, Input, Passage, Section, Table
from surveyclv.report.decision import prompt
from surveyclv.report.formats import (
    AMOUNT,
    CHANCE,
    HUNDREDTHS,
    MONTHS,
    PERCENT,
    TIMES,
    WHOLE,
    Format,
    priced,
)
from surveyclv.report.formulas import BLANK, Formula, literal, phrase, when
from surveyclv.report.headline import ENDS, GROUPS
from surveyclv.report.live import LiveValuation
from surveyclv.report.subject import Subject
from surveyclv.report.workbook.ranges import lowest_rate

_MOST = 1e18
_HOW = (
    "Type in the yellow cells. The figures, the decision and the forecast follow at once, for "
    "segments and brands too. Differences, risks and single customers' scores stay as they were."
)
_CALIBRATED = "The calibration to the books stays as it was made, whatever is typed."


def assumptions_section(subject: Subject) -> Section:
    how = Passage("", [_HOW, *[_CALIBRATED] * bool(subject.analysis.known.ledger)])
    blocks: list[Block] = [how, _inputs(subject)]
    if subject.has_headline:
        blocks += (table(subject.whole) for table in (_winning, _worth))
        if not (subject.business and subject.business.plan):
            blocks.append(yearly_table(LiveBusiness(subject.analysis, subject.whole)))
    return Section("Assumptions", "What if the assumptions were different?", blocks)


def _inputs(subject: Subject) -> Table:
    rows = [*_of_money(subject), *(_of_customers(subject) if subject.has_headline else ())]
    frame = pd.DataFrame(
        [row[:-1] for row in rows], columns=["Assumption", "Type here", "In use", "Meaning"]
    )
    kinds = [row[-1] for row in rows]
    return Table("inputs", "Assumptions", frame, {"Type here": kinds, "In use": kinds})


_InputRow = tuple[str, Input, Formula, str, Format]


def _of_money(subject: Subject) -> Iterator[_InputRow]:
    given, lives = subject.inputs.assumptions, [live for _, live in subject.valuations]
    lowest, money = max(map(lowest_rate, lives)), priced(HUNDREDTHS, given.currency)
    spend = lives[0].spend
    meaning = "If it is empty, each customer keeps their own spend. This is their average."
    if spend.value == BLANK or given.spend:
        meaning = "One figure for everyone." + " The data give none." * (not given.spend)
    if not subject.has_headline:
        spend = _used("SpendUsed", "Spend", given.spend)
        meaning = "One figure for every brand. If it is empty, each keeps its own."
    yield "Spend on one purchase", _amount("Spend", given.spend), spend, meaning, money
    yield (
        "Margin",
        Input("Margin", given.margin, 0, 1, "Type a share from 0% to 100%."),
        replace(_used("Kept", "Margin", 1.0), value=given.kept),
        "The share of spend that is kept. If it is empty, money is revenue.",
        PERCENT,
    )
    yield (
        "Acquisition cost",
        _amount("AcquisitionCost", given.acquisition_cost),
        replace(_used("Cost", "AcquisitionCost", None), value=subject.inputs.cost.value),
        "What it costs to win one customer.",
        money,
    )
    yield (
        "Target return",
        Input(
            "TargetReturn", given.target_return, 1, 1000, "Type a number of 1 or more, such as 3."
        ),
        _used("Target", "TargetReturn", given.target_return),
        "A new customer's value as a multiple of that cost: 3 for 3:1.",
        TIMES,
    )
    yield (
        "Discount rate",
        Input("Discount", given.discount, lowest, 1, f"Type from {lowest:.2%} to 100%."),
        _used("Rate", "Discount", given.discount),
        "A year. It sets how much less money is worth for coming later.",
        PERCENT,
    )
    if kept := lives[0].retention:
        typed = Input(
            "Retention",
            None if kept.value == BLANK else kept.value,
            0,
            1,
            "Type a share from 0% to 100%.",
        )
        meaning = (
            "The share of customers who stay at the end of each year. The survey cannot show it."
        )
        yield "Retention", typed, when(kept.is_number, kept, BLANK), meaning, PERCENT


def _of_customers(subject: Subject) -> Iterator[_InputRow]:
    live = subject.whole
    seen = 1 / float(live.valuation.forecast.ever_bought)
    meaning = "Current customers." if live.retention else "Everyone who ever bought."
    meaning += " It scales the totals."
    if not np.isclose(seen, 1, rtol=1e-9):
        meaning += f" They cover the {seen:.0%} who could be in the data."
    yield (
        "Customer count",
        _amount("CustomerCount", subject.given_count),
        live.customers,
        meaning,
        WHOLE,
    )
    whole = LiveBusiness(subject.analysis, live)
    meaning = "How many to win, evenly through the year or with its seasons."
    meaning += " If it is empty, today's rate." * (not whole.todays_rate.is_blank)
    yield (
        "New customers a year",
        _amount("NewCustomers", subject.analysis.new_customers),
        replace(_used("Won", "NewCustomers", whole.todays_rate), value=whole.won.value),
        meaning,
        WHOLE,
    )


def _amount(name: str, value: float | None = None) -> Input:
    return Input(name, value, 0, _MOST, "Type a number of 0 or more, or leave it empty.")


def _used(name: str, typed: str, default: float | Formula | None) -> Formula:
    """Return the input if there is one, and otherwise what the analysis used."""
    otherwise = literal(default)
    return Formula(f"IF(ISNUMBER({typed}),{typed},{otherwise.text})", otherwise.value, name)


def _worth(live: LiveValuation) -> Table:
    lines = [line for line in live.lines.values() if line.name in ("value_5y", "clv")]
    rows = [(GROUPS[line.group], live.label(line), *live.cells(line.key)) for line in lines]
    frame = pd.DataFrame(rows, columns=["Who", "Figure", *ENDS])
    formats = dict.fromkeys(ENDS, priced(AMOUNT, live.inputs.assumptions.currency))
    return Table("worth", "What customers are worth, without rounding", frame, formats)


def _winning(live: LiveValuation) -> Table:
    money, target = priced(AMOUNT, live.inputs.assumptions.currency), live.inputs.target
    figures = {
        "most_to_pay": (
            "The most to pay",
            money,
            phrase("For a {} return {}.", target, live.period),
        ),
        "return_on_cost": (
            "Value as a multiple of cost",
            TIMES,
            "Above 1, winning a customer pays.",
        ),
        "payback_months": ("Payback", MONTHS, "Until discounted value covers the cost."),
        "chance_of_paying": ("Chance that it pays", CHANCE, "For new customers on average."),
        "chance_of_target": ("Chance of the target return", CHANCE, "Likewise."),
    }
    rows = [
        (label, *[*live.decided(name), None, None][:3], meaning)
        for name, (label, _, meaning) in figures.items()
    ]
    frame = pd.DataFrame(rows, columns=["Figure", *ENDS, "Meaning"])
    formats = dict.fromkeys(ENDS, tuple(kind for _, kind, _ in figures.values()))
    return Table(
        "payback",
        "Does winning a customer pay?",
        frame,
        formats,
        prompt(live, " in the yellow cells"),
    )
