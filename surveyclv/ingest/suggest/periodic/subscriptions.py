"""A list or a survey of subscriptions: whether this is one, and how it is meant."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.data.cycle import Cycle
from surveyclv.errors import InputError
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.survey.customer_list import known, real_dates
from surveyclv.ingest.dates import Days, parse_dates, read_date
from surveyclv.ingest.mapping.periodic import SubscriptionsMapping
from surveyclv.ingest.suggest.cycles import A_CROWD
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.periodic.billing import (
    billing_period,
    find_billing,
    ids_policy,
    scale_of,
)
from surveyclv.ingest.suggest.periodic.times import few_cells, ladders, presumed_age
from surveyclv.ingest.suggest.summaries import shared_entries
from surveyclv.ingest.suggest.summaries.search import ColumnSearch
from surveyclv.ingest.suggest.survey.draft import thinned
from surveyclv.ingest.suggest.terms import mentions, terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote
from surveyclv.model.priors import THINNING
from surveyclv.options import option
from surveyclv.units import YEAR

_ROWS_JUDGED = 20_000
_SHORTEST_STAY = 20
_NEVER = re.compile(r"[-–]|.*\b(?:0000|2999|9999)\b.*")
# So many would not all have stayed by chance.
_EXPECTED_LEAVERS = 10
_RARELY_SOONER = 0.02


def looks_like_subscriptions(table: Table) -> bool:
    found = _times(table)
    if not ("cancelled" in found and found.keys() & {"start", "tenure"}):
        return False
    # A stay or a response has an end too, but every one does.
    ended = found["cancelled"]
    is_open = not ended.is_filled.all() or terms_of(ended.heading).has("cancelled")
    return bool(table.options.kind or table.options.period or is_open or _still(ended))


def last_like_subscriptions(table: Table) -> bool:
    """Return whether rows end weeks after they begin, as no order or booking does, and differ."""
    found, head = _times(table), thinned(table, _ROWS_JUDGED)
    if not {"start", "cancelled"} <= found.keys():
        return False
    columns = [head.columns[table.columns.index(found[role])] for role in ("start", "cancelled")]
    with suppress(InputError):
        starts, ends = (parse_dates(head, column, strict=False) for column in columns)
        stays = (ends - starts)[~np.isnat(ends - starts)].astype(int)
        # A log of payments may give its customer's two dates on every row.
        rows = pd.DataFrame([column.distinct.codes for column in (head.columns[0], *columns)]).T
        return bool(
            len(stays) and np.median(stays) > _SHORTEST_STAY and rows.duplicated().mean() < 0.1
        )
    return False


def suggest_subscriptions(table: Table) -> SubscriptionsMapping:
    search = ColumnSearch(table, {})
    search.found |= _times(table)
    search.require(
        SubscriptionsMapping.ROLES, *["start"] * ("tenure" not in search.found), "cancelled"
    )
    search.take_first("status", _is_status)
    find_billing(search)
    found, period = search.found, billing_period(search)
    statuses = list(map(as_text, few_cells(found["status"]))) if "status" in found else []
    mapping = SubscriptionsMapping(
        kind="subscriptions",
        period=period,
        renews=True,
        still=_still(found["cancelled"]) if "cancelled" in found else (),
        gone=_gone(found["status"]) if "status" in found else (),
        unpaid=tuple(text for text in statuses if _is_unpaid(text)),
        scale=scale_of(search, period),
        **shared_entries(search, plain_ids=ids_policy(search)),
    )
    return mapping if mapping.questions else _with_what_rows_show(table, mapping, found)


def _times(table: Table) -> dict[str, Column]:
    """Return the columns that say when subscriptions began and ended, and how long they lasted."""
    found: dict[str, Column] = {}
    for role, cue in (("tenure", "how_long"), ("cancelled", "ended"), ("start", "began")):
        if table.options.column_for(role):
            found |= {role: column} if (column := table.find(role)) else {}
            continue
        columns = [
            column
            for column in table.questions
            if mentions(column.heading, cue) and not mentions(column.heading, "aside")
            if column not in found.values() and _holds_times(table, column, role == "cancelled")
        ]
        if columns:
            found[role] = max(columns, key=lambda c: terms_of(c.heading).has("cancelled"))
    if found.keys() == {"cancelled"} and (table.options.period or table.options.kind):
        created = (c for c in table.questions if terms_of(c.heading).has("created"))
        if column := next((c for c in created if _holds_times(table, c)), None):
            found["start"] = column
    if "start" in found and not table.options.column_for("tenure"):
        found.pop("tenure", None)
    # "How long ago" asks for a start, or an end.
    if "tenure" in found and "ago" in found["tenure"].heading.lower().split():
        found["start"] = found.pop("tenure")
    return found


def _holds_times(table: Table, column: Column, may_have_none: bool = False) -> bool:
    head = column.at(np.flatnonzero(column.is_filled)[:200])
    if any(read_date(cell) for cell in head.cells.iloc[:20]):
        return True
    if not len(head.cells) or set(head.cells) == set(_still(head)):
        return may_have_none and terms_of(column.heading).has("cancelled")
    sample = Table(table.source, [head], table.rows[: len(head.cells)], table.options)
    return bool(guess_answers(sample, head, "first_purchase").rungs)


def _still(column: Column) -> tuple[str, ...]:
    """Return what a column of cancellations holds for those who have made none."""
    texts = (each for each in column.distinct.values if isinstance(each, str))
    return tuple(
        x for x in texts if _NEVER.fullmatch(x) or (x[:1].isalpha() and mentions(x, "still"))
    )


def _gone(column: Column) -> tuple[str, ...]:
    """Return a status's labels for those who have cancelled, which may be a yes or a no."""
    meant = "yes" if mentions(column.heading, "ended") else "no"
    return tuple(
        text
        for text in map(as_text, few_cells(column))
        if (mentions(text, "ended") and not mentions(text, "still"))
        or terms_of(text).fits(f"{meant} alone")
    )


def _is_status(column: Column) -> bool:
    is_headed = terms_of(column.heading).has("status") or mentions(column.heading, "still")
    return is_headed and bool(_gone(column))


def _is_unpaid(status: str) -> bool:
    """Return whether a status means never paid. A failed payment follows some that were made."""
    follows = terms_of(status).has("payment", "cancelled") or mentions(status, "still")
    return mentions(status, "unpaid") and not follows


def _with_what_rows_show(
    table: Table, mapping: SubscriptionsMapping, found: dict[str, Column]
) -> SubscriptionsMapping:
    """Return the mapping with the bands on offer, and with who can be in the data."""
    role = "start" if "start" in found else "tenure"
    starts, ends = (guess_answers(table, found[r], "first_purchase") for r in (role, "cancelled"))
    is_asked = (
        table.layout
        or "?" in starts.column.heading
        or (starts.rungs and not (starts.dates or starts.is_calendar))
    )
    today = np.full(len(table), table.options.as_of or date.today(), "M8[D]")
    first = Bounds(*(each[table.kept] for each in starts.bounds(today)))
    age = presumed_age(first, THINNING if role == "tenure" else 1.0)
    if role == "tenure":
        since = ends.bounds(today)
        ended = np.where(np.isfinite(since.high), since.high, 2 * since.low).max()
        age = round(float(max(age or first.high.max() / YEAR, ended / YEAR + 1)), 3)
    start = _records_start(
        real_dates(starts)[table.kept], real_dates(ends)[table.kept], mapping.cycle
    )
    notes = [
        f"Nobody cancelled before {start}, so those who did are taken to be missing. If not, give "
        f"the first day of {quote(starts.column.heading)} as {option('records_start')}."
    ]
    return replace(
        mapping,
        recruited="list" if is_asked else "records",
        **ladders(**{role: starts, "cancelled": ends}),
        presumed_age=age,
        records_start=start,
        notes=(*mapping.notes, *notes * bool(start and not table.options.records_start)),
    )


def _records_start(starts: Days, ends: Days, cycle: Cycle | None) -> date | None:
    """Return the first cancellation, if at the later rate many should have come before it."""
    is_dated = ~np.isnat(starts)
    starts, ends = starts[is_dated], ends[is_dated]
    if len(cancelled := known(ends)) < A_CROWD:
        return None
    first, until = cancelled.min(), np.fmin(ends, cancelled.max())
    # Nobody can leave before a renewal, nor within a least term.
    stays = (ends - starts)[~np.isnat(ends)].astype(int)
    shortest = max(np.quantile(stays, _RARELY_SOONER), cycle.days if cycle else 0)
    before = ((first - starts).astype(int) - shortest).clip(0).sum()
    since = (until - np.maximum(starts, first)).astype(int).clip(0).sum()
    day: date = first.item()
    return day if before * len(cancelled) > _EXPECTED_LEAVERS * since else None
