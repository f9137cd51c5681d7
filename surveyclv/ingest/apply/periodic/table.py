"""A table with a row for each customer and a column for each period."""

from dataclasses import replace
from datetime import date

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.whole_periods import SLACK_DAYS
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.periodic.times import (
    closed_at_opening,
    cycle_of,
    days_ago,
    ending,
    times_in,
    with_history,
)
from surveyclv.ingest.apply.summaries.figures import Figures
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.mapping.periodic import PeriodsMapping
from surveyclv.ingest.numbers import numbers_of, parse_numbers
from surveyclv.ingest.period_headings import FEWEST_PERIODS
from surveyclv.ingest.signs import commonest_sign
from surveyclv.ingest.slips import LargestAmounts, refuse_slips
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, level_key, quote


def apply_periods(table: Table, mapping: PeriodsMapping) -> Customers:
    cycle, figures = cycle_of(table), Figures(table, mapping)
    as_of, later = ending(table, mapping.last_day)
    names = mapping.periods[: max(len(mapping.periods) - later, 0)][::-1]
    if len(names) < FEWEST_PERIODS - 1:
        raise table.error(f"this needs at least {FEWEST_PERIODS - 1} whole periods.")
    table.matched["periods"] = f"{names[-1]} to {names[0]}"
    columns = [mapping.column_in(table, "periods", name) for name in names]
    cells = [cells_in(table, mapping, column) for column in columns]
    bought = np.array([each > 0 for each in cells])
    for column in (c for c, row in zip(columns, bought, strict=True) if not row.any()):
        raise table.error("nobody bought in this period. Fill it in, or start after it.", column)
    figures.raise_any()

    edges = cycle.edges(as_of, len(names) * cycle.days)
    recorded, middles = int(edges[len(names)]), (edges[:-1] + edges[1:]) // 2
    stated = _stated_first(figures, mapping, as_of, bought)
    count, last, first = _tallied(bought)
    is_old = stated.low >= recorded - SLACK_DAYS
    is_unknown = ~is_old & (stated.high > recorded + SLACK_DAYS) & bool(mapping.starts_late)
    if table.options.opened and as_of:
        is_unknown &= (as_of - table.options.opened).days > recorded + SLACK_DAYS
    is_screened = is_unknown | bool(mapping.only_buyers)
    table.leave_out((count == 0) & (is_screened | ~is_old), f"no purchase in these {cycle.name}s")
    if not table.kept.any():
        raise table.nothing_left()

    first_min = np.where(is_old, stated.low, middles[first])
    first_max, is_inferred = closed_at_opening(
        table,
        mapping,
        Bounds(first_min, np.where(is_old | is_unknown, stated.high, first_min)),
        as_of,
        later * cycle.days,
    )
    last_min = np.where(count > 0, middles[last], recorded) * 1.0
    amounts = _amounts(table, cells) if mapping.amounts else None
    customers = Customers.of(
        first_min=first_min,
        first_max=first_max,
        last_min=last_min,
        last_max=last_min if count.all() else np.where(count > 0, last_min, np.inf),
        count_min=(purchased := count * 1.0),
        count_max=purchased,
        counted_days=recorded if (is_old | is_unknown).any() else np.inf,
        screened_days=np.minimum(
            np.where(is_screened, recorded, np.inf), table.options.screened or np.inf
        ),
        first_unrecorded=is_unknown,
        first_max_inferred=is_inferred,
        weight=figures.weight,
        **({} if amounts is None else _spend(table, columns, amounts, first, is_old)),  # type: ignore[arg-type]
    )

    def purchases(places: Ints) -> tuple[Ints, Ints, Floats | None]:
        buyer, since = np.nonzero(bought[::-1, places].T)
        ago = len(bought) - 1 - since
        return buyer, middles[ago], None if amounts is None else amounts[ago, places[buyer]]

    customers = replace(customers, id=figures.ids)
    customers = with_history(customers, recorded, purchases, ~stated.is_known)
    signs = (cell for column in columns for cell in (column.heading, *column.cells.iloc[:50]))
    currency = commonest_sign(signs) if mapping.amounts else None
    return keep_possible(table, customers, "periods", as_of=as_of, currency=currency, is_list=True)


def cells_in(table: Table, mapping: PeriodsMapping, column: Column) -> Floats | Ints:
    """Return a period's amounts, or else a number above 0 for each purchase."""
    if column.cells.dtype == np.int64:
        return column.cells.to_numpy()
    if column.cells.dtype.kind in "iuf":
        return np.nan_to_num(parse_numbers(table, column))
    codes, values = column.distinct.among(table.kept)
    numbers = numbers_of(table, column, values, money=True)
    marks = {level_key(word): is_yes for word, is_yes in mapping.marks.items()} | {"": False}
    for place in np.flatnonzero(np.isnan(numbers)):
        if (is_yes := marks.get(level_key(as_text(values[place])))) is None or (
            is_yes and mapping.amounts
        ):
            remedy = "Each cell must be an amount, or else all must be yes or no. A blank is no."
            raise table.error(f"cannot read {quote(values[place])}", column, codes == place, remedy)
        numbers[place] = is_yes
    return numbers[codes]


def _stated_first(
    figures: Figures, mapping: PeriodsMapping, as_of: date | None, bought: Bools
) -> Bounds:
    """Return the days since each customer's stated first purchase, and mark it in `bought`."""
    table, column = figures.table, figures.column("first_purchase")
    if column is None:
        return Bounds.open(len(table))
    cycle, end = cycle_of(table), mapping.last_day or as_of
    low, high = days_ago(times_in(table, mapping, "first_purchase", column), end)
    if end and as_of:
        low, high = low - (end - as_of).days, high - (end - as_of).days
    is_one_period = high - low <= cycle.days + SLACK_DAYS
    middle = np.where(is_one_period, np.floor((low + high) / 2), low)
    period = np.searchsorted(cycle.edges(as_of, len(bought) * cycle.days)[1:], middle, "right")
    rows = np.flatnonzero(is_one_period & (middle >= 0) & (period < len(bought)))
    rows = rows[~bought[period[rows], rows] & (_tallied(bought[:, rows])[2] <= period[rows])]
    if len(rows) and not mapping.amounts:
        bought[period[rows], rows] = True
        table.notes.append(f"First purchases that their periods do not show ({len(rows):,}) count.")
    return Bounds(middle, np.where(is_one_period, middle, high))


def _tallied(bought: Bools) -> tuple[Ints, Ints, Ints]:
    """Return each customer's purchases, and the periods since their last and their first."""
    count, last, first = np.zeros((3, bought.shape[1]), np.int16)
    for ago, row in enumerate(bought):
        count += row
        last += count == 0
        np.maximum(first, row * np.int16(ago), out=first)
    return count, np.minimum(last, len(bought) - 1), first


def _amounts(table: Table, cells: list[Floats | Ints]) -> Floats:
    amounts = np.array(cells, float)
    if refunds := np.count_nonzero(amounts < 0):
        table.notes.append(f"Amounts below 0 ({refunds:,}) are taken for no purchase.")
        amounts.clip(0, out=amounts)
    amounts /= table.options.with_tax
    return amounts


def _spend(
    table: Table, columns: list[Column], amounts: Floats, first: Ints, is_old: Bools
) -> dict[str, Floats]:
    """Return the spend fields of `Customers` as a log gives them, the first purchase apart."""
    places = np.arange(len(table))
    if not table.options.accepts("amounts"):
        sizes = LargestAmounts.of(amounts.max(axis=0) * table.kept, table.rows, places)
        refuse_slips(table.source, f"{columns[-1].heading} to {columns[0].heading}", [sizes])
    initial = np.where(is_old, np.nan, amounts[first, places])
    repeats = np.count_nonzero(amounts, axis=0) - 1.0 * ~is_old
    later = (amounts.sum(axis=0) - np.nan_to_num(initial)) / np.maximum(repeats, 1)
    mean = np.where(repeats > 0, later, initial)
    return {"spend_min": mean, "spend_max": mean, "spend_count": repeats, "spend_first": initial}
