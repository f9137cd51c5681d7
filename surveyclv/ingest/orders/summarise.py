"""From clean orders to customers, as they stood on one day."""

import math
from dataclasses import replace
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.log_start import as_late
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.origins import (
    Origins,
    find_origins,
    holds_non_buyers,
    is_purged,
    records_start,
)
from surveyclv.ingest.orders.record import ByPeriod, Log, joined
from surveyclv.ingest.orders.settlement import settle
from surveyclv.ingest.orders.signups import Signups, read_signups
from surveyclv.ingest.orders.totals import Totals, follow
from surveyclv.ingest.suggest.cycles import has_only_years, opens_with_a_crowd, renewal_cycle
from surveyclv.ingest.traits import with_traits
from surveyclv.options import option


class Snapshot(NamedTuple):
    customers: Customers
    places: Ints
    """Each customer's place in the log's `ids`, or past their end if only on a sign-up list."""
    start: date
    """The first day of complete records."""


def summarise(log: Log, options: ReadOptions) -> Snapshot:
    """Return the customers at the end of `options.as_of`. No later order or refund is counted."""
    mapping, as_of = log.mapping, options.as_of or log.audit.as_of
    assert as_of
    by_day = cache(lambda: _by_day(log, options, as_of))  # A log by the period may not need it.
    # A saved mapping is the whole reading, unless the user has given a period beside it.
    is_open = mapping.renews is None and (options.mapping is None or mapping.period)
    is_open = is_open and mapping.period != "none" and not options.closed
    history = by_day().customers.history if is_open else None
    if history and (found := renewal_cycle(history, np.datetime64(as_of), mapping.period)):
        mapping = replace(mapping, period=found[0], renews=True, grace_days=found[1])
    elif history and not mapping.period and has_only_years(history, as_of):
        mapping = replace(mapping, period="year")
    if not (cycle := mapping.cycle):
        return by_day()
    if not cycle.is_contract:
        snapshot = _by_day(ByPeriod.of(log, cycle, as_of), options, as_of)
    else:
        snapshot = by_day()
        # Every older subscriber pays within the first period.
        waited = ((as_of - snapshot.start).days - snapshot.customers.first_min).clip(0)
        is_unsaid = mapping.starts_late is None and not options.opened and options.signups is None
        if is_unsaid and opens_with_a_crowd((waited // cycle.days).astype(int)):
            late = replace(log.mapping, starts_late=1.0)
            snapshot = _by_day(replace(log, mapping=late), options, as_of)
    audit = snapshot.customers.audit
    assert audit
    entries = replace(mapping, renews=cycle.is_contract).as_data() | dict(audit.mapping or {})
    notes = (*audit.notes, cycle.note(is_optional=not options.period))
    audit = replace(audit, cycle=cycle, mapping=entries, notes=notes)
    return snapshot._replace(customers=replace(snapshot.customers, audit=audit))


def _by_day(log: Log, options: ReadOptions, as_of: date) -> Snapshot:
    """Return the customers at the end of a day, with a day's orders as one purchase."""
    end, notes = np.datetime64(as_of), _date_notes(log, options)
    signups = Signups.none(log)
    if options.signups is not None:
        signups = read_signups(options.signups, log, options).until(end)

    totals = Totals.of(log, len(signups.ids), None, end)
    _check_dates(log, totals, options, as_of)
    logged_first = totals.first
    start = records_start(log, totals, options, notes)
    if (logged_first < start).any():
        totals = Totals.of(log, len(signups.ids), start, end)
    origins = find_origins(log, totals, logged_first, signups, start, options, notes)

    counted_days = float((end - start).astype(int) + 1)
    is_old = origins.first < start
    screened_days = _screened_days(
        log, is_old, holds_non_buyers(signups, origins, start), start, counted_days, options, notes
    )
    last_ago = np.where(totals.count > 0, _days(end - totals.last), counted_days)
    is_customer = origins.first <= end
    is_screened_out = is_customer & (np.fmin(last_ago, _days(end - origins.first)) >= screened_days)
    if screened_days == counted_days:
        is_screened_out = is_old & (totals.count == 0)
    used = is_customer & ~is_screened_out
    notes += _account_notes(signups, origins, totals, is_screened_out, start)
    if not used.any():
        raise InputError(
            f"{log.audit.source}: nobody bought within the time of {option('screened')}."
        )

    since = start if (logged_first < start).any() else None
    spends, audit = settle(log, totals, origins.first, is_screened_out, since, end)
    rows = slice(None) if used.all() else used  # A slice copies nothing.
    spend, spend_count, spend_first = (fact[rows] for fact in spends)
    customers = replace(
        _customers(origins, totals, end, counted_days, screened_days, rows),
        id=signups.ids[rows],
        spend_min=spend,
        spend_max=spend,
        spend_count=spend_count,
        spend_first=spend_first,
        history=follow(
            log, used, np.isnat(signups.day) & (options.opened is None), origins.surge, start, end
        ),
    )
    customers, on_traits = with_traits(customers, signups.traits.take(rows))
    notes = [*log.audit.notes, *notes, *audit.notes, *on_traits]
    late = origins.surge if options.opened is None else float(origins.is_unknown.any())
    began = max(start, np.fmin.reduce(logged_first)) if options.records_start else start
    mapping = replace(log.mapping, first_day=began.astype(date), starts_late=late).as_data()
    audit = replace(audit, as_of=as_of, notes=tuple(notes), mapping=mapping)
    totals_known = {"customers": len(customers), **audit.totals}
    customers = replace(customers, audit=replace(audit, totals=totals_known))
    return Snapshot(*log.in_order(customers, np.flatnonzero(used)), start.astype(date))


def _customers(
    origins: Origins,
    totals: Totals,
    end: np.datetime64,
    counted_days: float,
    screened_days: float,
    used: Bools | slice,
) -> Customers:
    first, count = origins.first[used], totals.count[used]
    age = _days(end - first)
    known = Customers.of_summary(
        x=count - (first == totals.first[used]),
        t_x=np.where(count > 0, _days(totals.last[used] - first), 0),
        T=age,
        unseen=np.maximum(age - counted_days, 0),
        screened_days=screened_days,
    )
    is_unknown = origins.is_unknown[used]
    if not is_unknown.any():
        return known
    late = as_late(known, is_unknown, counted_days, float(_days(end - origins.opened)))
    return replace(
        late,
        first_max_inferred=is_unknown if origins.is_opening_inferred else None,
        screened_days=np.minimum(late.screened_days, screened_days),
    )


def _days(span: NDArray[np.timedelta64] | np.timedelta64) -> Floats:
    """Return spans of time as numbers of days, with NaN for NaT."""
    return np.asarray(span / ONE_DAY)


def _screened_days(
    log: Log,
    is_old: Bools,
    has_leads: bool,
    start: np.datetime64,
    counted_days: float,
    options: ReadOptions,
    notes: list[str],
) -> float:
    if options.screened is not None:
        # "24m" for two years of records means all of them, though the two differ by a day.
        is_whole = math.isclose(options.screened, counted_days, rel_tol=0.02, abs_tol=3)
        return counted_days if is_whole else options.screened
    if not is_old.any():
        return math.inf
    if has_leads:
        notes.append(
            f"Many who signed up since {start} have never bought, so older accounts with no order "
            "may not be customers either. They are left out, the fit allows for that, and totals "
            "cover only those who bought on record."
        )
        return counted_days
    # A purge knows nothing of the as-of date, so later orders show it too.
    entries = log.each(lambda o: np.bincount(o.customer[o.day >= start], minlength=len(o.ids)))
    if not is_purged(is_old, joined(entries, len(is_old), 0) > 0):
        return math.inf
    notes.append(
        f"Of {np.count_nonzero(is_old):,} customers from before {start}, all or nearly all have "
        "bought since, so dormant accounts seem to have been removed. The fit allows for that, "
        "and totals cover only those who bought on record."
    )
    return counted_days


def _check_dates(log: Log, totals: Totals, options: ReadOptions, as_of: date) -> None:
    source = log.audit.source
    if not totals.count.any():
        reasons = [f"{group.reason}: {len(group.rows):,}" for group in log.audit.left_out]
        left_out = f" Rows left out: {'; '.join(reasons)}." if reasons else ""
        raise InputError(f"{source} holds no purchase by a known customer up to {as_of}.{left_out}")
    if options.records_start and not (totals.last >= np.datetime64(options.records_start)).any():
        raise InputError(
            f"{source} holds no purchase from {option('records_start', options.records_start)} to "
            f"{as_of}."
        )
    if options.opened and (totals.first < (opened := np.datetime64(options.opened))).any():
        rows = log.each(lambda orders: orders.rows[(orders.day < opened) & ~orders.is_refund])
        raise InputError(
            f"{source} has orders from {np.fmin.reduce(totals.first)}, before "
            f"{option('opened', opened)} ({name_rows(np.sort(np.concatenate(rows)))}). Give the "
            "first day that anyone could buy, or remove them."
        )


def _date_notes(log: Log, options: ReadOptions) -> list[str]:
    latest = log.audit.as_of
    if options.as_of is None:
        return [
            f"The as-of date is the log's last day, {latest}. For another, give {option('as_of')}."
        ]
    if latest and (options.as_of - latest).days > 31:
        hint = "" if options.closed else f" If the business is shut, give {option('closed')}."
        return [f"The log ends on {latest}, so nobody is taken to have bought since.{hint}"]
    return []


def _account_notes(
    signups: Signups,
    origins: Origins,
    totals: Totals,
    is_screened_out: Bools,
    start: np.datetime64,
) -> list[str]:
    is_old = origins.first < start
    tallies = {
        f"Customers who first bought before records start on {start} ({{:,}}) are fitted with "
        "that gap.": is_old & ~is_screened_out,
        "Those of them with no purchase on record ({:,}) are included.": (
            is_old & ~is_screened_out & (totals.count == 0)
        ),
        "Customers with no purchase in the screened time ({:,}) are left out.": is_screened_out,
        "Accounts with neither an order nor an earlier first purchase ({:,}) are left out.": (
            np.isnat(origins.first) & ~np.isnat(signups.day)
        ),
    }
    return [sentence.format(rows.sum()) for sentence, rows in tallies.items() if rows.any()]
