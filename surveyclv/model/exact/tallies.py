"""Counted exact records under Pareto/NBD with any regularity, at a cost that no count changes.

Buying owes nothing to leaving, so each record needs one integral, over when the customer left. An
unknown age only changes the distribution of that time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints, Real
from surveyclv.data.customers import Customers
from surveyclv.errors import ConvergenceError, impossible_records
from surveyclv.model.ages import Ages, ages_of
from surveyclv.model.distributions import GammaRate
from surveyclv.model.exact.histories import History, Recent, Silent
from surveyclv.model.exact.records import Quantity, histories_of, is_exact
from surveyclv.model.exact.renewal import Events
from surveyclv.model.grid.traits import FURTHEST
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.processes.process import Span
from surveyclv.numerics.batches import slices
from surveyclv.numerics.log_value import LogValue
from surveyclv.numerics.poisson import roots_of_unity
from surveyclv.numerics.quadrature import gauss, integrate, ragged_gauss
from surveyclv.numerics.tabulate import Series

_MOST_NODES = 120
_WORTH_A_SERIES = 10
# The most that the log of arrivals is resolved to change over a range of ages.
_STEEPEST_TREND = 20


def is_tallied(customers: Customers) -> Bools:
    """Return whose record is exact, with a whole count of purchases."""
    return is_exact(customers) & (customers.count_min == customers.count_max)


class Tallies:
    """The likelihood of `is_tallied` customers, or their frames. A term is one history."""

    def __init__(self, model: Model, customers: Customers) -> None:
        self._model, self._customers, self._size = model, customers, len(customers)
        self._kinds: list[tuple[Ages, History, bool]] = []
        for ages in ages_of(customers, model.arrivals.steps):
            for chosen, history in histories_of(customers, ages):
                is_older = vars(history)["window"] < ages.middle[chosen]
                for rows in filter(len, map(np.flatnonzero, (is_older, ~is_older))):
                    self._kinds.append(
                        (ages.take(chosen[rows]), history.take(rows), is_older[rows[0]])
                    )
        terms = np.bincount(np.concatenate([k[0].rows for k in self._kinds]), minlength=self._size)
        if not terms.all():
            raise impossible_records(customers.id[terms == 0])
        self.cost = int(terms.sum())
        """Roughly how many histories one evaluation scores."""

    def total(
        self, quantity: Quantity, params: Params, digits: int, with_gradient: bool = False
    ) -> LogValue:
        """Return a quantity summed over all that each record allows, with no gradient."""
        rows, parts = [], []
        for terms in self._terms(params, digits):
            rows.append(terms.rows)
            match quantity:
                case str(name):
                    parts.append(terms.log_active() if name == "active" else terms.log_likelihood())
                case float() | int() as quiet:
                    parts.append(terms.after(quiet).log_likelihood())
                case spans:
                    parts.append(terms.log_purchases(spans))
        owners = np.concatenate(rows)
        order = owners.argsort(kind="stable")
        starts = np.searchsorted(owners[order], np.arange(self._size))
        return LogValue(np.concatenate(parts, axis=-1)).take(order).sum_runs(starts)

    def steady_purchases(
        self, params: Params, log_weights: Floats, weeks: Floats, digits: int
    ) -> Floats:
        """Return a weighted sum of purchases by each time, as if all were at a random phase.

        The weights multiply each record's likelihood. They and the result have a row for each draw.
        """
        total: Real = 0.0
        for terms in self._terms(params, digits):
            rates = (
                terms.log_level + terms.events.log_rate(*terms.buying) + log_weights[:, terms.rows]
            )
            hazards, shares = terms.hazards(terms.log_staying(0.0) + rates)
            total = total + shares @ _weeks_stayed(hazards, weeks).T
        return np.asarray(total)

    def _terms(self, params: Params, digits: int) -> Iterator[_Terms]:
        model, own, offsets = self._model, self._customers, self._customers.offsets
        for ages, history, is_older in self._kinds:
            answered = own.answered[ages.rows]

            def weeks(days: Floats, answered: Floats = answered) -> Floats:
                return model.weeks_ago(params, days, answered)

            theirs = model.process.shifted(
                params, None if offsets is None else offsets[:, ages.rows]
            )
            traits = model.process.traits(theirs)
            assert isinstance(traits.leaving, GammaRate)
            T, log_weights = self._ages(ages, weeks, traits.leaving, params, digits)
            entered = np.where(ages.is_before_records, weeks(own.first_min[ages.rows]), np.nan)
            timed = history.timed(weeks)
            for k, share in traits.cycles:
                yield _Terms(
                    ages.rows,
                    timed,
                    Events.of(timed, k, None if is_older else T[0], entered),
                    (traits.buying.shape, traits.buying.rate),
                    traits.leaving,
                    0.0 if traits.one_time is None else traits.one_time,
                    T,
                    [each + math.log(share) for each in log_weights],
                    digits,
                )

    def _ages(
        self,
        ages: Ages,
        weeks: Callable[[Floats], Floats],
        leaving: GammaRate,
        params: Params,
        digits: int,
    ) -> tuple[Floats, list[Floats]]:
        """Return Gauss–Legendre nodes over the ages, as rows, and the log-weight of each."""

        def log_rate(age: Floats) -> Real:
            rate = self._model.arrivals.rate(params, ages, age)
            return 0.0 if rate is None else rate.log

        T, steps = weeks(ages.low)[None], np.ones((1, 1))
        if ages.are_ranges:
            width = weeks(ages.high) - T[0]
            scale = np.median(leaving.quickest_change) + T[0] - weeks(ages.edge)
            span = np.log1p(width / scale)
            youngest, oldest = log_rate(T[0]), log_rate(T[0] + width)
            steepness = min(np.max(np.abs(oldest - youngest)), _STEEPEST_TREND)
            count = 2 + digits * (0.6 + 0.3 * span.max()) + 0.77 * np.sqrt(digits * steepness)
            nodes, weights = gauss(int(count))
            T = T + scale * np.expm1(nodes[:, None] * span)
            steps = weights[:, None] * span * (scale + T - weeks(ages.low))
        return T, [np.log(step) + log_rate(each) for step, each in zip(steps, T, strict=True)]


@dataclass(frozen=True)
class _Terms:
    """Histories of one kind and one k. Results end in an axis of terms, after any of draws."""

    rows: Ints
    history: History
    events: Events
    buying: tuple[Real, Real]
    leaving: GammaRate
    one_time: Real
    ages: Floats
    log_weights: list[Floats]
    """The log quadrature weights, one for each row of `ages`."""
    digits: int

    @property
    def log_level(self) -> Floats:
        return self.events.log_level(*self.buying) + np.log1p(-self.one_time)

    def after(self, weeks: float) -> _Terms:
        """Return the terms as they would be after so many more weeks with no purchase."""
        events = replace(self.events, quiet=self.events.quiet + weeks)
        return replace(self, events=events, ages=self.ages + weeks)

    def log_staying(self, ago: Real, rows: Ints | slice = slice(None), left: int = 0) -> Floats:
        """Return the log-chance of still being a customer some weeks ago, over the ages.

        With `left` as 1, it is the density of leaving just then.
        """
        leaving = GammaRate(self.leaving.shape, _of(self.leaving.rate, rows))
        logs = (
            leaving.events(left, np.maximum(age[rows] - ago, 0)).log + _of(weight, rows)
            for age, weight in zip(self.ages, self.log_weights, strict=True)
        )
        if len(self.ages) == 1:
            return next(logs)
        every = np.array(list(logs))
        largest = every.max(axis=0)
        return largest + np.log(np.exp(every - largest).sum(axis=0))

    def log_active(self) -> Floats:
        quiet = self.events.log_chance(*self.buying, self.events.quiet)
        return self.log_level + quiet + self.log_staying(0.0)

    def log_likelihood(self) -> Floats:
        """Return each term's log-likelihood, whether still active or gone (equation 13)."""
        if isinstance(self.history, Recent):
            # Integrate over the wait for the first purchase in the window.
            return self._log_integral(left=0)
        found = np.logaddexp(self.log_active(), self._log_integral(left=1))
        if not isinstance(self.history, Silent):
            return found
        for age, weight in zip(self.ages, self.log_weights, strict=True):
            left = -np.expm1(self.leaving.events(0, np.maximum(age - self.events.quiet, 0)).log)
            unseen = LogValue.of(self.one_time + (1 - self.one_time) * left)
            found = np.logaddexp(found, unseen.log + weight)
        return found

    def log_purchases(self, spans: Sequence[Span]) -> Floats:
        """Return the log of the likelihood times the purchases in each span, at one draw."""
        weeks, discounts = np.transpose([(span.weeks, span.discount) for span in spans])
        stayed = np.empty((len(spans), len(self.rows)))
        for rows in slices(len(self.rows), 100 * len(self.ages)):
            hazards, shares = self.hazards(None, rows)
            stayed[:, rows] = _weeks_stayed(hazards + discounts[:, None], weeks) @ shares.T
        for root, multiple in zip(*roots_of_unity(self.events.k), strict=True):
            stayed += multiple * self._waves(complex(root), weeks, discounts)
        rate = self.log_level + self.events.log_rate(*self.buying) + self.log_staying(0.0)
        return rate + LogValue.of(np.maximum(stayed, 0)).log

    def hazards(self, log_sizes: Floats | None, rows: slice = slice(None)) -> tuple[Floats, Floats]:
        """Return a grid of rates of leaving, and the share of active customers at each.

        The shares have a row for each term or, if summed with `log_sizes`, for each draw.
        """
        leaving = GammaRate(self.leaving.shape, _of(self.leaving.rate, rows))
        rule = leaving.rule(1, max(self.ages.max(), FURTHEST), self.digits + 1)
        hazards, staying = leaving.nodes(rule), self.log_staying(0.0, rows)
        total: Real = 0.0
        for age, weight in zip(self.ages[:, rows], self.log_weights, strict=True):
            share = np.exp(leaving.events(0, age).log + _of(weight, rows) - staying)
            if log_sizes is None:
                theirs = GammaRate(leaving.shape, (leaving.rate + age)[:, None])
                total = total + share[:, None] * theirs.weights(rule)
            else:
                # Surviving to an age weighs each rate by e^(−μ age), whatever the draw.
                sizes = np.exp(log_sizes + weight - staying).clip(max=1e200)
                total = total + sizes @ np.exp(-age[:, None] * hazards) * leaving.weights(rule)
        return hazards, np.asarray(total)

    def _log_integral(self, left: int) -> Floats:
        """Return the log of ∫ chance(quiet for u) × `log_staying` over the quiet."""
        events, (r, alpha) = self.events, self.buying
        # After a few gaps, nobody who stays is still quiet.
        shape, scale = r + events.fewest, alpha / events.k + events.span
        most = 2 * events.k + _fall(self.digits) + math.sqrt(4 * events.k * _fall(self.digits))
        reach = _over_draws(np.max, scale * np.expm1(np.minimum(most / shape, 50)))
        age = self.ages[0] - events.quiet
        leaving = (self.leaving.rate + np.maximum(age, 0)) / (self.leaving.shape + 1)
        changes = np.minimum(scale * events.k / (shape + events.k), leaving)
        # Suit the usual draw, but keep the quickest within the reach of halving.
        quickest = np.minimum(_over_draws(np.median, changes), 100 * _over_draws(np.min, changes))

        staying = self._log_staying_by_time(left)

        def integrand(rows: Ints, quiet: Floats) -> LogValue:
            chance = events.take(rows).log_chance(r, _of(alpha, rows), quiet)
            return LogValue(chance + staying(events.quiet[rows] - quiet, rows))

        width = np.minimum(events.quiet, reach)
        return self.log_level + integrate(integrand, width, quickest, self.digits).log

    def _log_staying_by_time(self, left: int) -> Callable[..., Floats]:
        """Return `log_staying`, from a series if all the terms have the same unknown age."""
        directly, longest = partial(self.log_staying, left=left), self.events.quiet.max()
        is_shared = not np.ptp(self.ages, axis=1).any() and np.shape(self.leaving.rate)[-1:] <= (1,)
        if len(self.ages) == 1 or len(self.rows) < _WORTH_A_SERIES or not (is_shared and longest):
            return directly
        scale = np.min(self.leaving.rate) + max(self.ages[0, 0], longest)

        def at(logs: Floats) -> Floats:
            return directly(scale - np.exp(logs), np.zeros(len(logs), int))

        try:
            series = Series.of(at, math.log(scale - longest), math.log(scale), self.digits + 1)
        except ConvergenceError:
            return directly
        return lambda ago, _: series(np.log(scale - ago))

    def _waves(self, root: complex, weeks: Floats, discounts: Floats) -> Floats:
        """Return the weeks at the steady rate that one root's wave is worth in each span."""
        events, (r, alpha) = self.events, self.buying
        shape, scale = r + events.fewest + 1, alpha / events.k + events.span + events.quiet
        # The wave is (1 + u (1 − root) / scale)^−shape, and has died out at `reach`.
        fall, turn = _fall(self.digits), 2 * (1 - root.real)
        grown = np.expm1(np.minimum(2 * fall / shape, 50))
        reach = scale * (np.sqrt(0.25 + grown / turn) - 0.5)
        leaving = (self.leaving.rate + self.ages[0]) / (self.leaving.shape + 1)
        quickest = np.minimum(scale / (shape * turn**0.5), leaving)
        ends = np.where(np.isinf(weeks), fall / np.maximum(discounts, 1e-9), weeks)
        edges, places = np.unique(np.append(0, ends), return_inverse=True)
        rates, which = np.unique(discounts, return_inverse=True)
        pieces = np.zeros((len(rates), len(edges), len(self.rows)))
        for some in slices(len(self.rows), 40 * len(edges), 200_000):
            lags = np.minimum(edges[:, None], reach[some])
            stretch = np.log1p(lags / quickest[some])
            change = (shape + events.k)[some] * np.log1p(lags * (1 - root) / scale[some])
            steep = np.abs(np.diff(change, axis=0)) + np.diff(stretch, axis=0)
            piece, row = np.nonzero(steep)
            counts = 2 + np.sqrt(fall * steep[piece, row] / 4) + steep[piece, row] / 4
            owner, place, weight = ragged_gauss(counts.clip(2, _MOST_NODES).astype(int))
            piece, row = piece[owner], row[owner]
            low, width = stretch[piece, row], stretch[piece + 1, row] - stretch[piece, row]
            row = row + some.start
            lag = quickest[row] * np.expm1(low + place * width)
            kept = np.exp(self.log_staying(-lag, row) - self.log_staying(0.0)[row])
            wave = events.wave(r, alpha, root, row, lag) * kept
            wave *= weight * width * (quickest[row] + lag)
            for sums, rate in zip(pieces, rates, strict=True):
                np.add.at(sums, (piece + 1, row), wave * np.exp(-rate * lag))
        return pieces.cumsum(axis=1)[which, places[1:]]


def _weeks_stayed(hazards: Floats, weeks: Floats) -> Floats:
    """Return ∫ e^(−μu) du up to each time, as (times, hazards)."""
    return -np.expm1(-weeks[:, None] * hazards) / hazards


def _of(values: Real, rows: Ints | slice) -> Real:
    """Return `values` for the terms in `rows`, or unchanged if all terms share them."""
    return values[..., rows] if isinstance(values, np.ndarray) and values.shape[-1] > 1 else values


def _over_draws(summary: Callable[..., Floats], values: Floats) -> Floats:
    return summary(np.atleast_2d(values), axis=0)


def _fall(digits: int) -> float:
    return (digits + 1) * math.log(10)
