"""What the models of periods share: a chance of leaving in each, which varies between customers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from scipy.special import betaln

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.model.parameters import Params
from surveyclv.model.processes.process import Process, Span
from surveyclv.units import MONTH, WEEK

Periods: TypeAlias = Real | Ints

# A span within this share of a whole period counts as one, so that "365d" is a year.
_NEARLY = 0.02
# An endless sum is taken term by term this far, and as an integral from there (Euler–Maclaurin).
_TERMS = 32
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)
_FADED = 36


@dataclass(frozen=True)
class PeriodProcess(Process):
    """Before each period but their first, a customer leaves with a chance from a beta."""

    is_contract: ClassVar[bool]
    """Whether whoever stays pays, so that leaving is seen."""
    leaving: ClassVar[tuple[str, str]]
    """The names of the parameters of the beta distribution of leaving."""
    months: int = 12
    noticed: float = 0.0
    """Of the subscribers who will not renew next time, the share who have already cancelled."""

    @property
    def days(self) -> float:
        return self.months * MONTH

    @property
    def is_sound(self) -> bool:
        return self.months in PERIOD_MONTHS.values() and self.noticed <= 1

    def start(self, between: float, age: float) -> dict[str, float]:
        return {}  # The priors' medians serve at any period.

    def log_buying(self, params: Params, bought: Periods, missed: Periods) -> Floats:
        """Return the log-chance of one pattern of purchases, in periods through which they stay."""
        raise NotImplementedError

    def log_staying(self, params: Params, periods: Periods) -> Floats:
        """Return the log-chance of staying for so many periods after the first."""
        goes, stays = (params[name] for name in self.leaving)
        return np.asarray(betaln(goes, stays + periods) - betaln(goes, stays))

    def chance_of_leaving(self, params: Params, periods: Periods) -> Floats:
        """Return the chance of leaving next, for those who have stayed for so many periods."""
        goes, stays = (params[name] for name in self.leaving)
        return np.asarray(goes / (goes + stays + periods))

    def periods_in(self, days: Real) -> Ints:
        """Return a new customer's chances to buy again in so many days."""
        return np.floor(np.asarray(days) / self.days + _NEARLY).astype(int)

    def retention(self, params: Params, days: Floats) -> Floats:
        """Return the share of new customers who have not left after each number of days."""
        return np.exp(self.log_staying(params, self.periods_in(days)))

    def repeats(self, params: Params, periods: Periods) -> Floats:
        """Return a new customer's chance of buying in each of these periods after the first."""
        return np.exp(self.log_staying(params, periods) + self.log_buying(params, 1, 0))

    def repeats_between(self, params: Params, edges: Floats) -> Floats:
        """Return a new customer's repeat purchases between some ages in days."""
        so_far = self.periods_in(edges)
        return np.diff(so_far) * self.repeats(params, (so_far[:-1] + 1 + so_far[1:]) / 2)

    def purchases_by_age(self, params: Params, weeks: Floats) -> Floats:
        """Return the repeat purchases so far, of one arrival a week for so many weeks."""
        periods = np.arange(1, weeks.max() * WEEK / self.days + 2)
        waited = np.maximum(weeks - periods[:, None] * self.days / WEEK, 0)
        return np.atleast_2d(self.repeats(params, periods)) @ waited

    def buying_again(self, params: Params) -> Floats:
        """Return the share of new customers who buy again within a year."""
        periods = np.arange(1, 12 // self.months + 1)
        firsts = self.log_staying(params, periods) + self.log_buying(params, 1, periods - 1)
        return np.atleast_2d(np.exp(firsts)).sum(axis=1)

    def counted(self, spans: Sequence[Span], is_new: bool = False) -> tuple[Floats, Floats]:
        """Return some periods ahead, and what a purchase in each counts for, as (periods, spans).

        A new customer's purchases fall whole periods on, and others' anywhere within a period.
        """
        each = [self._counted(span, is_new) for span in spans]
        periods = np.unique(np.concatenate([own for own, _ in each]))
        weights = [np.bincount(periods.searchsorted(own), w, len(periods)) for own, w in each]
        return periods, np.transpose(weights)

    def _counted(self, span: Span, is_new: bool) -> tuple[Floats, Floats]:
        end, rate = span.weeks * WEEK / self.days, span.discount * self.days / WEEK
        if np.isfinite(end):
            last = self.periods_in(span.weeks * WEEK) if is_new else np.ceil(end - 1e-9)
            periods = np.arange(1.0, int(last) + 1)
            weights = np.ones(len(periods))
        else:
            start = _TERMS + 0.5
            reach = np.log1p(_FADED / rate / start) / 2
            later = start * np.exp(reach * (1 + _NODES))
            periods = np.r_[1 : _TERMS + 2, later]
            weights = np.r_[np.ones(_TERMS - 1), 23 / 24, 1 / 24, reach * _WEIGHTS * later]
        if is_new:
            return periods, weights * np.exp(-rate * periods)
        part = np.minimum(end - periods + 1, 1)
        within = -np.expm1(-rate * part) / rate if rate else part
        return periods, weights * np.exp(-rate * (periods - 1)) * within
