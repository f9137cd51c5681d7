"""The next five years: sales by month and by year, and the curves of a new customer's life."""

from __future__ import annotations

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.forecast.timeline import MONTHS
from surveyclv.report.content import Block, Chart, Passage, Section, Table
from surveyclv.report.decision import RETENTION
from surveyclv.report.findings import bought_again
from surveyclv.report.formats import (
    DAY,
    FEW,
    SHARE,
    TOTAL,
    WHOLE,
    Format,
    period_ends,
    priced,
    rounded,
    suiting,
)
from surveyclv.report.formulas import Formula, cell, phrase
from surveyclv.report.headline import ENDS
from surveyclv.report.live import NEW_VALUE, LiveValuation
from surveyclv.report.subject import Subject
from surveyclv.valuation import curves
from surveyclv.valuation.past import past_sales

_AGE, _AHEAD = "Months since the first purchase", "Months from now"
_MONTHS_LISTED = 24
_READING = (
    "The forecast is for {}. It falls as they drop away, since it leaves out customers who have "
    "yet to buy.{} Low and High, and the shaded bands, are 95% ranges."
)
_PAST = " Past sales include new customers' first purchases."


def forecast_section(subject: Subject) -> Section:
    live, today = subject.whole, subject.analysis.known.as_of
    months = _table(live, "forecast_by_month", "Month by month", 1, _MONTHS_LISTED, today)
    years = _table(live, "forecast_by_year", "Year by year", 12, 5, today)
    charts = [_sales(subject), _retention(live), new_customer_chart(live)]
    reading = phrase(_READING, subject.population, _PAST * bool(charts[0].series[1:]))
    unseen = "" if subject.analysis.customers.are_subscribers else f" {RETENTION}"
    retention = [share + unseen for share in bought_again(live)]
    blocks: list[Block] = [Passage("", [reading, *retention]), years]
    blocks.append(replace(months, is_on_page=False))
    purchases = curves.forecast(live.valuation).set_axis([_AHEAD, *ENDS], axis=1)
    extras = [Table("forecast", "Purchases a month", purchases)]
    return Section("Forecast", "The next five years", blocks, beside=charts, extras=extras)


def new_customer_chart(live: LiveValuation) -> Chart:
    title = "What a new customer brings in"
    if not live.lines[NEW_VALUE].figure:
        frame = curves.new_customer(live.counted).set_axis([_AGE, *ENDS], axis=1)
        if live.retention:
            so_far = (live.during(0, month, "New") for month in MONTHS)
            frame = pd.concat([frame[_AGE], _with_ranges(list(so_far), frame)], axis=1)
        kind = suiting(5 * live.cells(("new_customer", "purchases_5y"))[2].value)
        return _curve("new_customer_value", title, frame, "Repeat purchases so far", kind)
    frame = curves.new_customer_value(live.counted).set_axis([_AGE, *ENDS], axis=1)
    kind = priced(
        WHOLE if frame["High"].max() >= 20 else suiting(1), live.inputs.assumptions.currency
    )
    for end in ENDS:
        cells = (Formula(f"INDEX(SoFar{end},{row})", n) for row, n in enumerate(frame[end], 1))
        frame[end] = pd.Series(cells, dtype=object)
    return _curve("new_customer_value", title, frame, "Value so far, discounted", kind)


def _retention(live: LiveValuation) -> Chart:
    frame = curves.retention(live.valuation).set_axis([_AGE, *ENDS], axis=1)
    if live.retention:
        staying = live.staying(is_new=True)
        for end in ENDS:
            cells = (
                Formula(f"{staying.text}^{month // 12}", share) if month >= 12 else share
                for month, share in enumerate(frame[end])
            )
            frame[end] = pd.Series(cells, dtype=object)
    return _curve("retention", "New customers not gone for good", frame, "May yet buy", SHARE)


def _sales(subject: Subject) -> Chart:
    """Return the months ahead, with those in the books or the log leading into them."""
    live, today = subject.whole, subject.analysis.known.as_of
    past = past_sales(live.valuation)
    is_revenue = "revenue" in past and not ("purchases" in past and _has_size(live))
    past = past[["revenue"]] if is_revenue else past.drop(columns="revenue", errors="ignore")
    years = -(len(past) // -12)  # Whole ones, so that a label falls on today.
    ahead = _ahead(live, 1, 60 - 12 * years, [live.spend_by_all] if is_revenue else None)
    if not live.valuation.known.ledger:
        size = live.customers
        past = past.map(lambda count: size * (count / size.value))
    headings = {"repeats": "Past repeat purchases", "purchases": "Past", "revenue": "Past"}
    frame = pd.concat([past.rename(columns=headings), ahead]).rename(columns={ENDS[0]: "Forecast"})
    frame = frame.reindex(range(-12 * years, len(ahead)))
    for end in ENDS[1:] if len(past) else ():  # The band opens from the latest month, and not 0.
        frame[end] = frame[end].where(frame.index != -1, frame["Past"])
    frame.insert(0, "Month", period_ends(frame.index.to_numpy() + 1, today, "Month")[1])
    series = ["Forecast", *(headings[str(name)] for name in past)]
    kind = suiting(5 * ahead["High"].iloc[0].value)
    if is_revenue:
        kind = priced(kind, live.inputs.assumptions.currency)
    what = "Revenue" if is_revenue else "Purchases"
    who = "existing customers" if is_revenue or _has_size(live) else "the average customer"
    formats = {frame.columns[0]: DAY if today else WHOLE} | dict.fromkeys(frame.columns[1:], kind)
    title = f"{what} to expect from {who}"
    table = Table("sales", title, frame.reset_index(drop=True), formats)
    return Chart("forecast", title, "line", table, series, f"{what} a month", ENDS[1:], every=12)


def _table(
    live: LiveValuation, name: str, title: str, length: int, count: int, today: date | None
) -> Table:
    assumptions = live.inputs.assumptions
    purchases = _ahead(live, length, count).set_axis(["Purchases", "Low", "High"], axis=1)
    factors = [live.spend_by_all, cell("Kept", assumptions.kept)]
    money = _ahead(live, length, count, factors).set_axis(["Value", "Low ", "High "], axis=1)
    frame = purchases.join(money)
    unit = "Year" if length == 12 else "Month"
    frame.insert(0, *period_ends(length * np.arange(1, count + 1), today, unit, length))
    is_many = _has_size(live) and purchases["Purchases"].iloc[-1].value >= 10
    formats: dict[str, Format] = {frame.columns[0]: DAY if today else WHOLE}
    formats |= dict.fromkeys(purchases.columns, rounded(TOTAL if is_many else FEW))
    formats |= dict.fromkeys(money.columns, priced(rounded(TOTAL), assumptions.currency))
    note = phrase("Value is {}, not discounted.", Formula("LOWER(Money)", assumptions.money))
    if not _has_size(live):
        note = phrase("Purchases are the average customer's. {}", note)
    return Table(name, title, frame, formats, note if length == 12 else "")


def _ahead(
    live: LiveValuation, length: int, count: int, money: list[Formula] | None = None
) -> pd.DataFrame:
    """Return cells for the purchases in periods of so many months, or with `money` their value."""
    column = "Weighted" if money else "Existing"
    factors = money or [live.customers] * _has_size(live)
    starts = length * np.arange(count)
    estimates = [live.during(start, start + length, column, *factors) for start in starts.tolist()]
    return _with_ranges(estimates, curves.by_period(live.valuation, starts, length, bool(money)))


def _with_ranges(estimates: list[Formula], figures: pd.DataFrame) -> pd.DataFrame:
    """Return each estimate between ends that keep their proportion to it."""
    rows = []
    for estimate, (centre, *ends) in zip(estimates, figures.iloc[:, -3:].to_numpy(), strict=True):
        multiples = (float(end / centre) if centre > 1e-200 else 1.0 for end in ends)
        rows.append([estimate, *((estimate * multiple).guarded for multiple in multiples)])
    return pd.DataFrame(rows, columns=ENDS)


def _has_size(live: LiveValuation) -> bool:
    return bool(live.customers.is_number.value)


def _curve(name: str, title: str, frame: pd.DataFrame, axis: str, kind: Format) -> Chart:
    table = Table(name, title, frame, {_AGE: WHOLE} | dict.fromkeys(ENDS, kind))
    return Chart(name, title, "line", table, ENDS[:1], axis, band=ENDS[1:])
