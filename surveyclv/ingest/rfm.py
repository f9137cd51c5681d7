"""RFM tables, whose recency is the time since the last order and frequency includes the first."""

from typing import Any

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.checks import RowChecks, keep_possible, unit_days
from surveyclv.ingest.facts import weights
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.values import numbers_in
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import are_totals
from surveyclv.options import option
from surveyclv.units import LONGEST_SPAN, YEAR, describe_span

_RECENCY = ("recency", "recency_days", "r")
_FREQUENCY = ("frequency", "f")
_MONETARY = ("monetary", "monetary_value", "m", "total_spend", "revenue", "amount", "spend")
_SCORE_WORDS = ("score", "rank", "quartile", "quintile", "decile")
_QUINTILES, _DECILES = 5, 10
_FEWEST_SCORES = 20


def looks_like_rfm(table: Table, options: ReadOptions) -> bool:
    """Return whether the user calls the table RFM, or it has only scores.

    An RFM table's headings are also those of a summary from lifetimes, so they cannot tell.
    """
    return (options.kind == "rfm" and table.has("t_x", *_RECENCY)) or _has_only_scores(table)


def _has_only_scores(table: Table) -> bool:
    """Return whether the table has scores, and neither the dates nor the days behind them."""
    times = (terms_of(column.heading).has("date", "time", "latest") for column in table.columns)
    return bool(score_columns(table)) and not any(times)


def score_columns(table: Table) -> list[Column]:
    """Return recency, frequency and money if they are ranks. Ranks to 10 need all three."""
    highest = {}
    for role, names in (("t_x", _RECENCY), ("x", _FREQUENCY), ("spend", _MONETARY)):
        scored = (f"{name}_{word}" for name in names for word in _SCORE_WORDS)
        wanted = table.options.column_for(role)
        found = table.called(wanted) if wanted else table.named(*names) or table.named(*scored)
        if not (top := found and _highest_score(table, found[0])):
            break
        highest[found[0]] = top
    are_scores = len(highest) == 3 or (len(highest) == 2 and max(highest.values()) <= _QUINTILES)
    return list(highest) if are_scores else []


def _highest_score(table: Table, column: Column) -> int:
    """Return the highest of a column's whole numbers from 1 to 10, and 0 if it has others."""
    numbers = numbers_in(table, column)[table.kept]
    numbers = numbers[~np.isnan(numbers)]
    are_scores = len(numbers) > _FEWEST_SCORES and np.isin(numbers, range(1, _DECILES + 1)).all()
    return int(numbers.max()) if are_scores else 0


def read_rfm(table: Table, options: ReadOptions) -> Customers:
    if score_columns(table):
        raise table.error(
            "recency and frequency look like scores, such as quintiles, which rank customers but "
            "do not say when or how often they bought. Export the figures behind them: the dates "
            "of each customer's first and last order, and their number of orders."
        )
    recency_column = table.require("t_x", *_RECENCY)
    count_column = table.require("x", *_FREQUENCY)
    age_column = table.find("T", "T", "tenure", "tenure_days")
    days, checks, weight = unit_days(table), RowChecks(table), weights(table)
    ids = checks.unique_ids()
    last, count = checks.numbers(recency_column) * days, checks.numbers(count_column)
    first = checks.numbers(age_column) * days if age_column else last
    spend = _spend(table, checks, count)
    checks.refuse(
        count < 1, "frequency is 0", f"With {option('kind', 'rfm')}, it includes the first order."
    )
    checks.refuse(np.floor(count) < count, "frequency is not a whole number", "Correct it.")
    checks.refuse(last > first, "recency is greater than T", "T is the time since the first order.")
    checks.refuse(
        (count == 1) & (first - last > days),
        "frequency is 1 but recency is not T",
        "With one order, both are the time since it.",
    )
    checks.refuse(
        first > LONGEST_SPAN,
        f"a time is over {describe_span(LONGEST_SPAN)}",
        f"Check {option('unit')}.",
    )
    checks.raise_any()

    first_min = first_max = np.where(count > 1, np.maximum(first, last + days / 2), last)
    if age_column is None:
        age = last[table.kept].max(initial=0) + days
        first_min, first_max = last, np.where(count > 1, age, last)
        table.notes.append(
            f"With no column T, first orders are taken to lie in the {age / YEAR:.1f} years that "
            "the table spans. Add T, the time since the first order, if you can."
        )
    customers = Customers.of(
        id=ids,
        first_min=first_min,
        first_max=first_max,
        last_min=last,
        last_max=last,
        repeat=count > 1,
        count_min=count,
        count_max=count,
        weight=weight,
        screened_days=options.screened or np.inf,
        first_max_inferred=None if age_column else count > 1,
        **spend,
    )
    return keep_possible(table, customers, "rfm")


def _spend(table: Table, checks: RowChecks, count: Floats) -> dict[str, Any]:
    """Return the average order. Most RFM tables give the total, and some the average."""
    column = table.find("spend", *_MONETARY)
    if column is None:
        return {}
    spend = checks.spend(column)
    is_total = are_totals(count, spend)
    if is_total is None:
        is_total = not wording_of(column.heading).has("typical")
    meaning = "total" if is_total else "average order"
    table.notes.append(f"{quote(column.heading)} is read as each customer's {meaning}.")
    spend = spend / np.maximum(count, 1) if is_total else spend
    return {"spend_min": spend, "spend_max": spend, "spend_count": count - 1}
