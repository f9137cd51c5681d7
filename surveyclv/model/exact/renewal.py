"""The chance of an exact record for a customer who stays, when every k-th event is a purchase.

Events come at the rate ν = kλ, which is Gamma(r, α/k). A record needs some number of events up to
its last purchase, and fewer than k since. So its chance is a sum of positive terms, each a multiple
of E[ν^n e^(−νt)]. Anyone older than the records is at a random phase when those begin.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlogy

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.model.exact.histories import History, Recent, Silent, Tally
from surveyclv.numerics.log_value import log_stretch


@dataclass(frozen=True)
class Events:
    """The events that some records need. Arrays end in an axis of records, and times are weeks."""

    k: int
    fewest: Floats
    """The fewest events up to the last purchase."""
    log_ways: Floats
    lead: Floats
    """The coefficients of ν^fewest, ν^(fewest + 1) and so on, over e^log_ways."""
    span: Floats
    """The weeks from the start of the record to its last purchase."""
    quiet: Floats
    """The weeks from the last purchase until now."""
    is_phase_unknown: bool = False
    """Whether the quiet began at a random phase, and not with a purchase."""

    @classmethod
    def of(cls, history: History, k: int, age: Floats | None, entered: Floats) -> Events:
        """Return the events of one kind of history.

        `age` is None for customers older than its window. `entered` is when their first purchase in
        it was, or NaN where the record does not say.
        """
        match history:
            case Tally(count, last, _) if age is not None:
                fewest, span = k * count * 1.0, age - last
                return cls(
                    k, fewest, _log_ways(fewest - 1, span), np.ones((1, len(span))), span, last
                )
            case Tally(count, last, window):
                between, extra = k * (count - 1.0), np.arange(k)[:, None]
                is_dated = np.isfinite(entered) & (count > 1)
                start = np.where(is_dated, entered, window)
                dated = _log_ways(extra, window - start) + _log_ways(
                    between - is_dated, start - last
                )
                ways = np.where(is_dated, dated, _log_ways(between + extra, start - last))
                largest = ways.max(axis=0)
                return cls(k, between + 1, largest, np.exp(ways - largest) / k, window - last, last)
            case Recent(window):
                none = np.zeros(len(window))
                return cls(k, none + 1, none, none[None] + 1 / k, none, window)
            case Silent(window):
                none, quiet = np.zeros(len(window)), window if age is None else age
                return cls(k, none, none, none[None] + 1, none, quiet, age is None)
        raise TypeError(history)

    def take(self, rows: Ints) -> Events:
        arrays = (self.fewest, self.log_ways, self.lead, self.span, self.quiet)
        fewest, log_ways, lead, span, quiet = (each[..., rows] for each in arrays)
        return Events(self.k, fewest, log_ways, lead, span, quiet, self.is_phase_unknown)

    def log_level(self, r: Real, alpha: Real) -> Floats:
        """Return the log of the factor that `log_chance` leaves out, since no time changes it."""
        rising = gammaln(r + self.fewest) - gammaln(r)
        return self.log_ways + rising - self.fewest * np.log(alpha / self.k)

    def log_chance(self, r: Real, alpha: Real, quiet: Floats) -> Floats:
        """Return the log-chance of the record with so long a quiet, less `log_level`."""
        return self._log_moments(r, alpha, self._terms(quiet, 1), self.span + quiet)

    def log_rate(self, r: Real, alpha: Real) -> Floats:
        """Return `log_chance` until now, jointly with the purchase rate λ."""
        moments = self._log_moments(r, alpha, self._terms(self.quiet, 1), self.span + self.quiet, 1)
        return moments + np.log((r + self.fewest) / alpha)

    def wave(self, r: Real, alpha: Real, root: complex, rows: Ints, lags: Floats) -> Floats:
        """Return what one k-th root of unity adds to the rate `lags` from now, as a share of λ.

        `r` and `alpha` are numbers, or have a value for each record.
        """
        terms, watched = self._terms(self.quiet, root)[:, rows], (self.span + self.quiet)[rows]
        steady = self._log_moments(r, alpha, self._terms(self.quiet, 1), self.span + self.quiet, 1)
        r, alpha = (np.broadcast_to(each, len(self.span))[rows] for each in (r, alpha))
        turned = self.take(rows)._log_moments(r, alpha, terms, watched + lags * (1 - root), 1)
        return np.exp(turned - steady[rows]).real

    def _terms(self, quiet: Floats, root: complex) -> Floats:
        """Return the coefficients of ν^(fewest + n), with a final phase j times root^(j+1)."""
        turns = root ** np.arange(1, self.k + 1)
        if self.is_phase_unknown:
            turns = turns[::-1].cumsum()[::-1] / self.k
        terms = np.zeros((len(self.lead) + self.k - 1, len(quiet)), np.result_type(turns, float))
        ways = np.ones(len(quiet))
        for events, turn in enumerate(turns):
            terms[events : events + len(self.lead)] += self.lead * (ways * turn)
            ways = ways * quiet / (events + 1)
        return terms

    def _log_moments(
        self, r: Real, alpha: Real, terms: Floats, weeks: Floats, extra: int = 0
    ) -> Floats:
        """Return log Σ terms[n] E[ν^n e^(−ν weeks)], for ν ~ Gamma(r + fewest + extra, α/k)."""
        shape, scale = r + self.fewest + extra, alpha / self.k
        inverse = 1 / (scale + weeks)
        total = terms[-1] + 0 * (ratio := (shape + (len(terms) - 2)) * inverse)
        for term in terms[-2::-1]:
            total *= ratio
            total += term
            ratio -= inverse
        return np.log(total + 1e-300) - shape * log_stretch(weeks / scale, shape)


def _log_ways(events: Floats | Ints, weeks: Floats) -> Floats:
    """Return log(weeks^events / events!), the volume of the times at which they can fall."""
    return xlogy(events, weeks) - gammaln(events + 1)
