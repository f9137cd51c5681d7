"""Summaries, which give each customer's x, t_x and T, and RFM tables."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers
from surveyclv.ingest.apply.summaries.figures import Figures, mean_spend, unit_days
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.mapping.summary import RfmMapping, SummaryMapping
from surveyclv.ingest.table import Table
from surveyclv.options import option
from surveyclv.units import LONGEST_SPAN, YEAR, describe_span

_LARGEST_COUNT = 1e9
_T_X_MEANING = (
    "t_x is the time from the first purchase to the last, not the time since the last: "
    "a 40-week customer who last bought 2 weeks ago has t_x = 38, and a one-time buyer has 0"
)


def apply_summary(table: Table, mapping: SummaryMapping) -> Customers:
    days, figures = unit_days(table, mapping), Figures(table, mapping)
    x_column, unseen_column = figures.column("x"), figures.column("unseen")
    x = figures.numbers(x_column) if x_column else None
    t_x, T = figures.numbers(figures.required("t_x")), figures.numbers(figures.required("T"))
    unseen = np.zeros(1)
    if unseen_column:
        unseen = np.nan_to_num(figures.numbers(unseen_column, may_be_empty=True))
    spend = _spend_facts(mean_spend(figures, mapping, x), x)
    _check_times(figures, t_x, T, unseen, LONGEST_SPAN / days)
    if table.cycle:
        _check_periods(figures, x, t_x, T)
        # The middle of a period lies within it on any calendar.
        T = T + 0.5
    elif x is not None and days > 1 and mapping.rounded:
        t_x, T = _with_early_repeats(table, x, t_x, T)
    if x is not None:
        _check_counts(figures, x, t_x, unseen)
    figures.raise_any()

    customers = Customers.of_summary(
        x=x,
        t_x=t_x * days,
        T=T * days,
        unseen=unseen * days,
        weight=figures.weight,
        screened_days=table.options.screened or np.inf,
        **spend,
    )
    return keep_possible(table, replace(customers, id=figures.ids), "summary")


def _with_early_repeats(table: Table, x: Floats, t_x: Floats, T: Floats) -> tuple[Floats, Floats]:
    """Return t_x and T, with a repeat purchase within the first unit placed in its middle."""
    is_early = (x > 0) & (t_x == 0)
    if count := np.count_nonzero(is_early & table.kept):
        table.notes.append(
            f"Customers with a repeat purchase but a t_x of 0 ({count:,}) are taken to have made "
            f"it half a {table.options.unit} after the first."
        )
    return np.where(is_early, 0.5, t_x), np.where(is_early, np.maximum(T, 0.5), T)


def _check_times(figures: Figures, t_x: Floats, T: Floats, unseen: Floats, longest: float) -> None:
    figures.refuse(t_x > T, "t_x is greater than T", "The last purchase cannot lie in the future.")
    figures.refuse(
        (unseen > T) & (T >= 0), "unseen is greater than T", "It is the age at which records begin."
    )
    figures.refuse(
        longest < T, f"T is more than {describe_span(LONGEST_SPAN)}", f"Check the {option('unit')}."
    )


def _check_periods(figures: Figures, x: Floats | None, t_x: Floats, T: Floats) -> None:
    figures.refuse((t_x % 1 > 0) | (T % 1 > 0), "a time is no whole period", "Count periods.")
    if x is not None:
        meaning = f"It counts the periods with a repeat purchase, and {_T_X_MEANING}."
        figures.refuse(x > t_x, "x is greater than t_x", meaning)


def _check_counts(figures: Figures, x: Floats, t_x: Floats, unseen: Floats) -> None:
    is_recorded: Bools = t_x > unseen
    figures.refuse(np.floor(x) < x, "x is not a whole number", "It counts repeat purchases.")
    figures.refuse(x > _LARGEST_COUNT, "x is too large to be a count", "Correct it.")
    figures.refuse(
        (x == 0) & is_recorded, "x is 0 but t_x shows a repeat purchase", f"{_T_X_MEANING}."
    )
    figures.refuse(
        (x > 0) & (t_x == 0),
        "x is above 0 but t_x is 0",
        "x leaves out the first purchase, so a one-time buyer has x = 0.",
    )
    figures.refuse(
        (x > 0) & (t_x > 0) & (t_x < unseen),
        "x is above 0 but t_x is less than unseen",
        "x counts only the purchases since records began, and t_x is the age at the last.",
    )


def _spend_facts(spend: Floats | None, x: Floats | None) -> dict[str, Floats]:
    if spend is None:
        return {}
    if x is None:
        return {"spend_min": spend, "spend_max": spend}
    # lifetimes averages over repeat purchases, and writes 0 where there are none.
    spend = np.where((x == 0) & (spend == 0), np.nan, spend)
    return {"spend_min": spend, "spend_max": spend, "spend_count": x}


def apply_rfm(table: Table, mapping: RfmMapping) -> Customers:
    """Read a table whose recency counts from the last order, and whose frequency counts all."""
    days, figures = unit_days(table, mapping), Figures(table, mapping)
    last = figures.numbers(figures.required("t_x")) * days
    count = figures.numbers(figures.required("x"))
    age_column = figures.column("T") if mapping.span else figures.required("T")
    first = figures.numbers(age_column) * days if age_column else last
    spend = mean_spend(figures, mapping, count - 1)
    figures.refuse(
        count < 1, "frequency is 0", f"With {option('kind', 'rfm')}, it includes the first order."
    )
    figures.refuse(np.floor(count) < count, "frequency is not a whole number", "Correct it.")
    figures.refuse(
        last > first, "recency is greater than T", "T is the time since the first order."
    )
    figures.refuse(
        (count == 1) & (first - last > days),
        "frequency is 1 but recency is not T",
        "With one order, both are the time since it.",
    )
    figures.refuse(
        first > LONGEST_SPAN,
        f"a time is over {describe_span(LONGEST_SPAN)}",
        f"Check {option('unit')}.",
    )
    figures.raise_any()

    first_min = first_max = np.where(count > 1, np.maximum(first, last + days / 2), last)
    if age_column is None:
        age = (mapping.span or 0) * days
        first_min, first_max = last, np.where(count > 1, np.maximum(age, last + days), last)
        table.notes.append(
            f"With no column T, first orders are taken to lie in the {age / YEAR:.1f} years that "
            "the table spans. Add T, the time since the first order, if you can."
        )
    customers = Customers.of(
        id=figures.ids,
        first_min=first_min,
        first_max=first_max,
        last_min=last,
        last_max=last,
        repeat=count > 1,
        count_min=count,
        count_max=count,
        weight=figures.weight,
        screened_days=table.options.screened or np.inf,
        first_max_inferred=None if age_column else count > 1,
    )
    if spend is not None:
        customers = customers.changed(spend_min=spend, spend_max=spend, spend_count=count - 1)
    return keep_possible(table, customers, "rfm")
