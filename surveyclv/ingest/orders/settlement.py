"""The last pass over a log, once its customers are known: their spend, and each row's fate."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.audit import Audit, LeftOut
from surveyclv.ingest.dates import Days
from surveyclv.ingest.orders.record import Log, Orders, joined
from surveyclv.ingest.orders.totals import Totals, net_spend
from surveyclv.units import YEAR

AFTER_AS_OF = "after the as-of date, {}"


def settle(
    log: Log,
    totals: Totals,
    first_ever: Days,
    is_screened_out: Bools,
    start: np.datetime64 | None,
    end: np.datetime64,
) -> tuple[list[Floats], Audit]:
    """Return each customer's `net_spend`, and the audit with only the notes of this pass."""
    facts = (totals.first, totals.count, first_ever < totals.first, is_screened_out)
    parts = log.each(partial(_settle_part, start=start, end=end), *facts)
    *spends, left_out, tallies = zip(*parts, strict=True)
    orders, revenue, *counted = np.sum(tallies, axis=0)
    has_amounts = "amount" in log.audit.columns
    audit = replace(
        log.audit,
        totals={"orders": int(orders)}
        | ({"revenue_last_year": round(float(revenue), 2)} if has_amounts else {}),
        left_out=log.audit.left_out + by_reason(left_out),
        notes=_notes(*counted, has_amounts=has_amounts),
    )
    return [joined(fact, len(first_ever), np.nan) for fact in spends], audit


def by_reason(parts: Iterable[Iterable[LeftOut]]) -> tuple[LeftOut, ...]:
    """Return the rows that several parts left out, as one group for each reason."""
    rows = defaultdict(list)
    for group in (group for part in parts for group in part):
        rows[group.reason].append(group.rows)
    return tuple(LeftOut(reason, np.sort(np.concatenate(each))) for reason, each in rows.items())


def _settle_part(
    orders: Orders,
    first: Days,
    count: Ints,
    first_is_repeat: Bools,
    is_screened_out: Bools,
    start: np.datetime64 | None,
    end: np.datetime64,
) -> tuple[Floats, Floats, Floats, tuple[LeftOut, ...], Floats]:
    orders = replace(orders, audit=replace(orders.audit, left_out=()))
    orders = orders.without(orders.day > end, AFTER_AS_OF.format(end))
    if start is not None:
        reason = f"before records start on {start}, so used only to date the first purchase"
        orders = orders.without(orders.day < start, reason)
    if is_screened_out.any():
        reason = "customer did not buy within the screened time"
        orders = orders.without(is_screened_out[orders.customer], reason)
    is_stray = orders.is_refund.copy()
    is_stray[is_stray] = ~(orders.day[is_stray] >= first[orders.customer[is_stray]])
    orders = orders.without(is_stray, "refund of a purchase that is not on record")

    is_order = ~(orders.is_refund | orders.is_extra_line)
    is_refund = orders.is_refund & ~orders.is_extra_line
    tallies = [
        np.count_nonzero(is_order),
        np.nansum(orders.amount[orders.day > end - round(YEAR) * ONE_DAY]),
        np.count_nonzero(orders.is_extra_line),
        np.count_nonzero(is_order) - count.sum(where=~is_screened_out),
        np.count_nonzero(is_refund),
        -np.nansum(orders.amount[is_refund]),
        np.count_nonzero(is_order & (orders.amount == 0)),
        np.count_nonzero(is_order & np.isnan(orders.amount)),
    ]
    return (
        *net_spend(orders, first, count, first_is_repeat),
        orders.audit.left_out,
        np.array(tallies),
    )


def _notes(*tallies: float, has_amounts: bool) -> tuple[str, ...]:
    lines, merged, refunds, refunded, free, unpriced = tallies
    worth = f", worth {refunded:,.2f}" if refunded else ""
    sentences = {
        "Further lines of an order ({}) are joined to it.": lines,
        "Orders on the same day as the customer's previous one ({}) are merged with it.": merged,
        f"Refunds ({{}}{worth}) lower spend, and their orders still count.": refunds,
        "Orders with an amount of zero ({}) count as purchases.": free,
        "Orders with no amount ({}) count as purchases, but not towards spend.": (
            has_amounts and unpriced
        ),
    }
    return tuple(text.format(f"{tally:,.0f}") for text, tally in sentences.items() if tally)
