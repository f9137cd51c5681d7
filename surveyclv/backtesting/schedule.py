"""Where a backtest cuts a log, and how far past each cutoff it looks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np

from surveyclv.errors import InputError
from surveyclv.ingest.options import ReadOptions, parse_date
from surveyclv.ingest.orders.record import Log
from surveyclv.ingest.orders.surge import start_after_strays
from surveyclv.ingest.orders.totals import Totals
from surveyclv.options import option
from surveyclv.units import MONTH, WEEK, YEAR, describe_roughly, parse_span

Cutoffs: TypeAlias = date | str | Iterable[date | str]

USUAL_CUTOFFS, MOST_CUTOFFS = 5, 60
# "6m" from the end of December means to the end of June, which is two days short of it.
_SLACK_DAYS = 3


class Holdout(NamedTuple):
    cutoff: date
    end: date
    """The last day of the holdout, which begins on the day after the cutoff."""

    @property
    def days(self) -> int:
        return (self.end - self.cutoff).days


@dataclass(frozen=True)
class Schedule:
    """What the user asked for. The log's length settles the rest."""

    cutoffs: tuple[date, ...]
    count: int | None
    horizon_days: int | None

    @classmethod
    def of(cls, cutoff: Cutoffs | None, count: int | None, horizon: str | None) -> Schedule:
        cutoffs = _dates(cutoff)
        if cutoffs and count is not None:
            raise InputError(
                f"{option('cutoffs')} chooses the dates for you, so give it or {option('cutoff')}."
            )
        if count is not None and not (isinstance(count, Integral) and 1 <= count <= MOST_CUTOFFS):
            raise InputError(
                f"{option('cutoffs')} is a number of them, from 1 to {MOST_CUTOFFS}. Give dates as "
                f"{option('cutoff')}."
            )
        if len(cutoffs) > MOST_CUTOFFS:
            raise InputError(f"Give {option('cutoff')} at most {MOST_CUTOFFS} dates.")
        days = None if horizon is None else max(round(parse_span(horizon, option("horizon"))), 1)
        return cls(cutoffs, count, days)

    def holdouts(self, log: Log, options: ReadOptions) -> list[Holdout]:
        """Return the cutoffs from the earliest to the latest."""
        source, latest = log.audit.source, log.audit.as_of
        assert latest is not None
        end = options.as_of or latest
        firsts = Totals.of(log, len(log.ids), None, None).first
        firsts = firsts[~np.isnat(firsts)]
        if not len(firsts):
            reasons = "; ".join(f"{rows.reason}: {len(rows.rows):,}" for rows in log.audit.left_out)
            left_out = f" Rows left out: {reasons}." if reasons else ""
            raise InputError(f"{source} holds no purchase by a known customer.{left_out}")
        earliest, last = firsts.min().item(), min(end, latest)
        if not self.cutoffs:
            start = options.records_start or start_after_strays(firsts).astype(date)
            return self._spread(source, max(start, earliest), last)
        for cutoff in self.cutoffs:
            if not earliest <= cutoff < last:
                raise InputError(
                    f"{option('cutoff', cutoff)} must leave orders on both sides, and {source} "
                    f"runs from {earliest} to {last}. Give a date in between, such as "
                    f"{earliest + (last - earliest) * 3 // 4}, or leave it out."
                )
        return [self._after(cutoff, end) for cutoff in self.cutoffs]

    def _after(self, cutoff: date, end: date) -> Holdout:
        left = (end - cutoff).days
        if self.horizon_days and self.horizon_days > left + _SLACK_DAYS:
            raise InputError(
                f"{option('horizon')} runs past {end}, where the log ends {describe_roughly(left)} "
                f"after {option('cutoff', cutoff)}. Give an earlier cutoff, or at most "
                f"{option('horizon', f'{left}d')}."
            )
        days = self.horizon_days or (round(YEAR) if self.cutoffs[1:] else left)
        return Holdout(cutoff, cutoff + timedelta(min(days, left)))

    def _spread(self, source: str, start: date, end: date) -> list[Holdout]:
        """Return holdouts spaced evenly over the later half of the days that leave room for one."""
        length = (end - start).days + 1
        horizon = self.horizon_days or _suitable_horizon(length)
        span, runs = (length - horizon) // 2, f"{source} runs from {start} to {end}"
        if span < 1:
            remedy = (
                f" Give a shorter {option('horizon')}, or leave it out."
                if self.horizon_days
                else ""
            )
            raise InputError(f"{runs}, which is too short to both fit and test.{remedy}")
        count = self.count or min(USUAL_CUTOFFS, 1 + int(span // WEEK))
        if count > span + 1:
            raise InputError(
                f"{runs}, which leaves room for at most {option('cutoffs', span + 1)}."
            )
        step = span // max(count - 1, 1)
        ends = (end - timedelta(step * back) for back in reversed(range(count)))
        return [Holdout(each - timedelta(horizon), each) for each in ends]


def _dates(cutoff: Cutoffs | None) -> tuple[date, ...]:
    """Return the distinct dates in order. Text may hold several, with commas between them."""
    if cutoff is None:
        return ()
    given = cutoff if isinstance(cutoff, Iterable) and not isinstance(cutoff, str) else [cutoff]
    texts = (text for each in given for text in str(each).split(","))
    return tuple(sorted({parse_date(text, option("cutoff")) for text in texts}))


def _suitable_horizon(length: int) -> int:
    """Return 12 months, or a third of a log under three years long, in whole months or weeks."""
    # A log seldom has orders on its very first and last days.
    days = min(1.02 * length / 3, YEAR)
    unit = next((unit for unit in (MONTH, WEEK) if days >= unit), 1)
    return max(round(days // unit * unit), 1)
