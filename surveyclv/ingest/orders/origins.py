"""When each customer first bought, which the records may not show."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools
from surveyclv.data.log_start import refuse_cut
from surveyclv.errors import InputError
from surveyclv.ingest.dates import Days
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import Log
from surveyclv.ingest.orders.signups import Signups
from surveyclv.ingest.orders.surge import natural_delay, opening_surge, start_after_strays
from surveyclv.ingest.orders.totals import Totals
from surveyclv.ingest.suggest.cycles import A_CROWD
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.model.priors import LATE_YEARS
from surveyclv.options import option
from surveyclv.units import YEAR


@dataclass(frozen=True, eq=False)
class Origins:
    """When each customer first bought, and when the business opened."""

    first: Days
    """Each customer's first purchase ever. Where `is_unknown`, it is the first on record."""
    is_unknown: Bools
    opened: np.datetime64
    is_opening_inferred: bool
    surge: float = 0.0
    """As `opening_surge`, where nothing else says whether the log starts late."""


def records_start(
    log: Log, totals: Totals, options: ReadOptions, notes: list[str]
) -> np.datetime64:
    """Return the first day of complete records."""
    first, mapped = totals.first[totals.count > 0], log.mapping.first_day
    if mapped:
        waited = (first - np.datetime64(mapped)) / ONE_DAY
        if waited.min() > WORTH_ASKING * ((log.audit.as_of or mapped) - mapped).days:
            refuse_cut(log.audit.source, waited, mapped)
    if options.records_start is not None:
        return np.datetime64(options.records_start)
    if mapped:
        return _mapped_start(log, first, np.datetime64(mapped))
    earliest, start = first.min(), start_after_strays(first)
    if start == earliest:
        return start
    if options.signups is None and not _opened_before(options, earliest, first):
        since = Totals.of(log, len(totals.count), start, np.fmax.reduce(totals.last))
        if opening_surge(log, since, since.count > 0) < 0.5:
            return earliest
    notes.append(
        f"Only a few stray orders come before {start}, so complete records are taken to start "
        f"then. If that is wrong, give {option('records_start')}."
    )
    return start


def _mapped_start(log: Log, first: Days, start: np.datetime64) -> np.datetime64:
    """Return the mapping's first day, unless this is plainly an export from an earlier one."""
    if np.count_nonzero(first < start) > max(A_CROWD, WORTH_ASKING * len(first)):
        raise InputError(
            f"{log.audit.source} begins on {first.min()}, before the log that it follows, which "
            f"began on {start}. To use it all, give {option('records_start', first.min())}."
        )
    return start


def find_origins(
    log: Log,
    totals: Totals,
    logged_first: Days,
    signups: Signups,
    start: np.datetime64,
    options: ReadOptions,
    notes: list[str],
) -> Origins:
    """Return each customer's first purchase, and whether it may predate the records.

    `logged_first` is their first order anywhere in the log, even before `start`.
    """
    listed = _usable_signups(signups, logged_first, start, notes)
    first = np.fmin(listed, logged_first)
    is_unlisted = np.isnat(listed) & (logged_first >= start)
    nobody = np.zeros(len(first), bool)
    if not is_unlisted.any():
        return Origins(first, nobody, start, False)

    buyers_first = logged_first[~np.isnat(logged_first)]
    log_start = min(start, start_after_strays(buyers_first))
    unknown = f"{np.count_nonzero(is_unlisted):,} customers may have bought before {start}"
    late = log.mapping.starts_late
    if options.opened is not None:
        if not (_opened_before(options, log_start, buyers_first) if late is None else late >= 0.5):
            return Origins(first, nobody, start, False)
        notes.append(f"The business is older than its records, so {unknown}.")
        return Origins(first, is_unlisted, np.datetime64(options.opened), False)

    oldest = np.fmin.reduce(listed)
    if oldest < log_start - natural_delay(buyers_first):
        notes.append(
            f"With no sign-up date, {unknown}. The business is taken to have opened with the "
            f"earliest sign-up, on {oldest}. If it is older, give {option('opened')}."
        )
        return Origins(first, is_unlisted, oldest, True)

    is_old = first < start
    surge = opening_surge(log, totals, ~is_old) if late is None else late
    if surge >= 0.5:
        opened = start - np.timedelta64(round(LATE_YEARS * YEAR), "D")
        notes.append(
            "The log begins with a surge of frequent buyers who only look new, so the business "
            f"seems older than its records, and {unknown}. It is assumed to have opened "
            f"{LATE_YEARS} years before that. Give {option('opened')} with the real date, or "
            f"{option('opened', min(log_start, first[totals.count > 0].min()))} if the log is "
            "complete."
        )
        return Origins(first, is_unlisted, opened, True, surge)
    if options.signups is not None or (options.records_start and not is_old.any()):
        notes.append(
            f"For {np.count_nonzero(is_unlisted):,} customers with no sign-up date, the first "
            f"recorded order is taken as the first ever. If it may not be, give {option('opened')}."
        )
    return Origins(first, nobody, start, False, surge)


def _opened_before(options: ReadOptions, log_start: np.datetime64, first: Days) -> bool:
    if options.opened is None:
        return False
    opened = np.datetime64(options.opened)
    if options.records_start and log_start == np.datetime64(options.records_start):
        return bool(opened < log_start)
    return bool(opened < log_start - natural_delay(first))


def _usable_signups(
    signups: Signups, logged_first: Days, start: np.datetime64, notes: list[str]
) -> Days:
    """Return the sign-up dates that stand for first purchases. Within records, the log decides."""
    day = signups.day.copy()
    if np.isnat(day).all():
        return day
    is_apart = ~(np.abs(day - logged_first) <= ONE_DAY)
    dates, tally = np.unique(day[is_apart & ~np.isnat(day)], return_counts=True)
    if len(tally) and tally.max() >= max(A_CROWD, 10 * np.sort(np.append(0, tally))[-2]):
        is_placeholder = day == dates[tally.argmax()]
        if tally.max() >= 0.1 * np.count_nonzero(~np.isnat(day)):
            day[is_placeholder] = NO_DAY
            notes.append(
                f"The {np.count_nonzero(is_placeholder):,} sign-ups on {dates[tally.argmax()]} "
                "look like the day of a migration, so their dates are taken as unknown."
            )

    is_recent = day >= start
    omits_firsts = np.count_nonzero(is_recent) >= A_CROWD and is_apart[is_recent].mean() > 0.8
    # A log of repeat orders would lack the one-time buyers altogether.
    if signups.names_purchases and omits_firsts and _many_lack(is_recent, ~np.isnat(logged_first)):
        notes.append(
            f"The log seems to omit first purchases, so those come from {option('signups')}."
        )
        return day
    if moved := np.count_nonzero((logged_first < day) | (is_recent & (logged_first > day))):
        notes.append(
            f"For {moved:,} customers the log shows a first order on another day than their "
            "sign-up, and that day is used."
        )
    day[is_recent] = logged_first[is_recent]
    return day


def holds_non_buyers(signups: Signups, origins: Origins, start: np.datetime64) -> bool:
    """Return whether many who signed up within the records have never bought."""
    return _many_lack(signups.day >= start, ~np.isnat(origins.first))


def _many_lack(among: Bools, has: Bools) -> bool:
    return bool(np.count_nonzero(among) >= A_CROWD and has[among].mean() < 0.95)


def is_purged(is_old: Bools, has_bought: Bools) -> bool:
    """Return whether customers older than the records are there only if they bought since.

    A false alarm costs little: the likelihood of a truncated sample is right for any list once
    its dormant accounts are left out.
    """
    return bool(np.count_nonzero(is_old) >= A_CROWD and has_bought[is_old].mean() >= 0.95)
