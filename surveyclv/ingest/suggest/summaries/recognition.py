"""Which tables have a row of figures for each customer, and of which kind they are."""

from typing import get_args

import numpy as np

from surveyclv.ingest.customer_table import BOUNDS
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import Unit
from surveyclv.ingest.suggest.summaries.search import explained
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table


def _with_units(name: str) -> tuple[str, ...]:
    return (name, *(f"{name}_{unit}s" for unit in get_args(Unit)))


_RECENCY = _with_units("recency")
_PERIODS = ("n", "n_periods", "periods", "n_cal", "periods_cal", "n_periods_cal")
SUMMARY = {
    "x": ("x", "frequency", "frequency_cal"),
    "t_x": (*_with_units("t_x"), *_RECENCY, "recency_cal"),
    "T": (*_with_units("T"), "T_cal", *_PERIODS),
    "unseen": ("unseen",),
    "spend": ("monetary_value", "monetary_value_cal", "m_x", "zbar", "spend", "sales.x"),
}
"""Each role's names in the papers, lifetimes, BTYD and BTYDplus, best first."""
RFM = {
    "t_x": (*_RECENCY, "r"),
    "x": ("frequency", "f"),
    "T": (*_with_units("T"), *_with_units("tenure")),
    "spend": ("monetary", "monetary_value", "m", "total_spend", "revenue", "amount", "spend"),
}
_FEWEST_TO_TELL = 10
_SCORE_WORDS = ("score", "rank", "quartile", "quintile", "decile")
_QUINTILES, _DECILES = 5, 10
_FEWEST_SCORES = 20


def looks_like_customer_table(table: Table) -> bool:
    return bool(table.named(*BOUNDS.values()))


def looks_like_summary(table: Table) -> bool:
    if table.options.kind is None and score_columns(table):
        return False
    if all(table.has(role, *SUMMARY[role], *explained(table, role)) for role in ("t_x", "T")):
        return True
    recency, frequency = table.named(*_RECENCY), table.named("frequency")
    if not (recency and frequency and (numbers_in(table, recency[0]) >= 0).mean() > 0.5):
        return False
    # A frequency of 0 goes with a recency of 0 only where that is t_x.
    t_x = numbers_in(table, recency[0])[numbers_in(table, frequency[0]) == 0]
    return "recency" in recency[0].keys or (len(t_x) >= _FEWEST_TO_TELL and not t_x.any())


def is_by_period(table: Table, age: Column | None) -> bool:
    """Return whether a summary's times count periods, as the user or the papers' n says."""
    period = table.options.period
    return period != "none" and bool(period or age in table.named(*_PERIODS))


def looks_like_rfm(table: Table) -> bool:
    """Return whether the user calls the table RFM, or it has scores and no times behind them.

    An RFM table's headings are also those of a summary from lifetimes, so they cannot tell.
    """
    if table.options.kind == "rfm" and table.has("t_x", *RFM["t_x"]):
        return True
    times = (terms_of(column.heading).has("date", "time", "latest") for column in table.columns)
    return bool(score_columns(table)) and not any(times)


def kind_question(table: Table) -> Question | None:
    """Return a question if lifetimes' headings come without its T, or its frequencies of 0."""
    x, t_x = table.find("x", *SUMMARY["x"]), table.find("t_x", *SUMMARY["t_x"])
    if table.options.kind or x is None or t_x not in table.named(*_RECENCY):
        return None
    counts, has_age = numbers_in(table, x)[table.kept], table.has("T", *SUMMARY["T"])
    if has_age and (len(counts) < _FEWEST_TO_TELL or (counts == 0).any()):
        return None
    return Question(
        ("kind",),
        f"This has lifetimes' headings but no {'frequency of 0' if has_age else 'T'}. What do "
        "recency and frequency mean?",
        (
            Choice("rfm", "kind", "rfm", "the time since the last order, and all the orders"),
            Choice("summary", "kind", "summary", "t_x, and the repeat purchases"),
        ),
    )


def score_columns(table: Table) -> list[Column]:
    """Return recency, frequency and money if they are ranks. Ranks to 10 need all three."""
    highest = {}
    for role in ("t_x", "x", "spend"):
        scored = (f"{name}_{word}" for name in RFM[role] for word in _SCORE_WORDS)
        wanted = table.options.column_for(role)
        found = table.called(wanted) if wanted else table.named(*RFM[role]) or table.named(*scored)
        if not (top := found and _highest_score(table, found[0])):
            break
        highest[found[0]] = top
    are_scores = len(highest) == 3 or (len(highest) == 2 and max(highest.values()) <= _QUINTILES)
    return list(highest) if are_scores else []


def _highest_score(table: Table, column: Column) -> int:
    """Return the highest of a column's whole numbers from 1 to 10, and 0 if it has others."""
    numbers = numbers_in(table, column)
    if np.fmax.reduce(numbers, initial=0, where=table.kept) > _DECILES:
        return 0
    numbers = numbers[table.kept & ~np.isnan(numbers)]
    are_scores = len(numbers) > _FEWEST_SCORES and np.isin(numbers, range(1, _DECILES + 1)).all()
    return int(numbers.max()) if are_scores else 0
