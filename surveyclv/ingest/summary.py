"""Summaries with a row for each customer: x, t_x and T, under those names or lifetimes'."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers
from surveyclv.ingest.checks import RowChecks, keep_possible, unit_days, with_units
from surveyclv.ingest.facts import weights
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.values import numbers_in
from surveyclv.ingest.rfm import score_columns
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import are_totals
from surveyclv.options import option
from surveyclv.units import LONGEST_SPAN, describe_span

_X = ("x", "frequency", "frequency_cal")
_RECENCY = ("recency", *with_units("recency"))
_T_X = ("t_x", *with_units("t_x"), *_RECENCY, "recency_cal")
_T = ("T", *with_units("T"), "T_cal")
_SPEND = ("monetary_value", "monetary_value_cal", "m_x", "zbar", "spend")
_FEWEST_TO_TELL = 10
_LARGEST_COUNT = 1e9
_T_X_MEANING = (
    "t_x is the time from the first purchase to the last, not the time since the last: "
    "a 40-week customer who last bought 2 weeks ago has t_x = 38, and a one-time buyer has 0"
)


def looks_like_summary(table: Table, options: ReadOptions) -> bool:
    if options.kind is None and score_columns(table):
        return False
    if table.has("t_x", *_T_X) and table.has("T", *_T):
        return True
    recency, frequency = table.named(*_RECENCY), table.named("frequency")
    if not (recency and frequency and recency[0].cells.dtype.kind in "iuf"):
        return False
    return "recency" in recency[0].keys or _are_zero_together(table, recency[0], frequency[0])


def _are_zero_together(table: Table, recency: Column, frequency: Column) -> bool:
    """Return whether a frequency of 0 goes with a recency of 0, as it does only for t_x."""
    t_x = numbers_in(table, recency)[numbers_in(table, frequency) == 0]
    return len(t_x) >= _FEWEST_TO_TELL and not t_x.any()


def read_summary(table: Table, options: ReadOptions) -> Customers:
    x_column, unseen_column = table.find("x", *_X), table.find("unseen", "unseen")
    t_x_column = table.require("t_x", *_T_X)
    if options.kind is None and x_column and t_x_column in table.named(*_RECENCY):
        _refuse_rfm(table, x_column)
    age_column = table.require("T", *_T)
    days = unit_days(table, t_x_column, age_column)
    checks = RowChecks(table)
    weight = weights(table)
    ids = checks.unique_ids()
    x = checks.numbers(x_column) if x_column else None
    t_x, T = checks.numbers(t_x_column), checks.numbers(age_column)
    unseen = np.zeros(1)
    if unseen_column:
        unseen = np.nan_to_num(checks.numbers(unseen_column, may_be_empty=True))
    spend = _spend(table, checks, x)
    _check_times(checks, t_x, T, unseen, LONGEST_SPAN / days)
    if x is not None and days > 1 and _are_rounded(x, t_x, T):
        t_x, T = _with_early_repeats(table, x, t_x, T)
    if x is not None:
        _check_counts(checks, x, t_x, unseen)
    checks.raise_any()

    customers = Customers.of_summary(
        x=x,
        t_x=t_x * days,
        T=T * days,
        unseen=unseen * days,
        weight=weight,
        screened_days=options.screened or np.inf,
        **spend,
    )
    return keep_possible(table, replace(customers, id=ids), "summary")


def _refuse_rfm(table: Table, frequency: Column) -> None:
    """lifetimes gives each customer a T, and a one-time buyer a frequency of 0."""
    counts = parse_numbers(table, frequency, strict=False)[table.kept]
    has_age = table.has("T", *_T)
    if not has_age or (len(counts) >= _FEWEST_TO_TELL and not (counts == 0).any()):
        raise table.error(
            f"this has lifetimes' headings but no {'frequency of 0' if has_age else 'T'}. If "
            "recency is the time since the last order and frequency includes the first, give "
            f"{option('kind', 'rfm')}. If they are t_x and the repeat purchases, give "
            f"{option('kind', 'summary')}."
        )


def _are_rounded(x: Floats, t_x: Floats, T: Floats) -> bool:
    """Return whether times are in whole units. With no x of 0, x may include the first instead."""
    return (
        bool((x == 0).any())
        and not (np.nan_to_num(t_x) % 1).any()
        and not (np.nan_to_num(T) % 1).any()
    )


def _with_early_repeats(table: Table, x: Floats, t_x: Floats, T: Floats) -> tuple[Floats, Floats]:
    """Return t_x and T, with a repeat purchase within the first unit placed in its middle."""
    is_early = (x > 0) & (t_x == 0)
    if count := np.count_nonzero(is_early & table.kept):
        table.notes.append(
            f"Customers with a repeat purchase but a t_x of 0 ({count:,}) are taken to have made "
            f"it half a {table.options.unit} after the first."
        )
    return np.where(is_early, 0.5, t_x), np.where(is_early, np.maximum(T, 0.5), T)


def _check_times(checks: RowChecks, t_x: Floats, T: Floats, unseen: Floats, longest: float) -> None:
    checks.refuse(t_x > T, "t_x is greater than T", "The last purchase cannot lie in the future.")
    checks.refuse(
        (unseen > T) & (T >= 0), "unseen is greater than T", "It is the age at which records begin."
    )
    checks.refuse(
        longest < T, f"T is more than {describe_span(LONGEST_SPAN)}", f"Check the {option('unit')}."
    )


def _check_counts(checks: RowChecks, x: Floats, t_x: Floats, unseen: Floats) -> None:
    is_recorded: Bools = t_x > unseen
    checks.refuse(np.floor(x) < x, "x is not a whole number", "It counts repeat purchases.")
    checks.refuse(x > _LARGEST_COUNT, "x is too large to be a count", "Correct it.")
    checks.refuse(
        (x == 0) & is_recorded, "x is 0 but t_x shows a repeat purchase", f"{_T_X_MEANING}."
    )
    checks.refuse(
        (x > 0) & (t_x == 0),
        "x is above 0 but t_x is 0",
        "x leaves out the first purchase, so a one-time buyer has x = 0.",
    )
    checks.refuse(
        (x > 0) & (t_x > 0) & (t_x < unseen),
        "x is above 0 but t_x is less than unseen",
        "x counts only the purchases since records began, and t_x is the age at the last.",
    )


def _spend(table: Table, checks: RowChecks, x: Floats | None) -> dict[str, Floats]:
    # BTYDplus gives the sum over the repeat purchases.
    column = table.find("spend", *_SPEND, *(() if x is None else ("sales.x",)))
    if column is None:
        return {}
    spend = checks.spend(column)
    if x is None:
        return {"spend_min": spend, "spend_max": spend}
    if "salesx" in column.keys:
        spend = spend / np.maximum(x, 1)
    else:
        spend = _as_means(table, column, spend, x)
    # lifetimes averages over repeat purchases, and writes 0 where there are none.
    spend = np.where((x == 0) & (spend == 0), np.nan, spend)
    return {"spend_min": spend, "spend_max": spend, "spend_count": x}


def _as_means(table: Table, column: Column, spend: Floats, x: Floats) -> Floats:
    """Return the spend on one purchase, where the column proves to hold each customer's total."""
    has_first = bool((spend[(x == 0) & table.kept] > 0).any())
    purchases = x + has_first
    if not are_totals(purchases, spend):
        return spend
    rises = f"{quote(column.heading)} rises in step with the purchases"
    if table.options.accepts("amounts"):
        table.notes.append(
            f"{rises}, as a total would. With {option('accept', 'amounts')}, it is their mean."
        )
        return spend
    table.notes.append(
        f"{rises}, so is read as their total. For a mean, give {option('accept', 'amounts')}."
    )
    return spend / np.maximum(purchases, 1)
