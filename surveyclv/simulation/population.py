"""Customers who live out a business's story, one purchase after another.

Nothing here draws on the models' formulas, so that it can serve as their check.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.errors import InputError
from surveyclv.simulation.business import Business, require_between
from surveyclv.units import LONGEST_SPAN, WEEK, YEAR

MOST_CUSTOMERS = 10_000_000
MOST_PURCHASES = 50_000_000
MOST_PURCHASES_EACH = 100_000


@dataclass(frozen=True, eq=False)
class Purchases:
    """One entry per purchase."""

    buyer: Ints
    days_ago: Floats
    amount: Floats


@dataclass(frozen=True, eq=False)
class Habits:
    """Each customer's hidden traits and plans. Times are days from now, negative in the past."""

    rate: Floats
    """Purchases a week while a customer."""
    dropout: Floats
    """Pareto/NBD's rate of leaving, per week, or BG/NBD's chance of it at a repeat purchase."""
    leaves: Floats
    """When they stop being a customer. Under BG/NBD it is infinite until it has happened."""
    next_visit: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """Everyone who has bought so far, with the truth that a model can only estimate."""

    business: Business
    seed: int
    habits: Habits
    first: Floats
    """Days since the first purchase."""
    mean_spend: Floats
    purchases: Purchases
    """Each customer's first purchase, in order of customer, and then all repeat purchases."""
    is_member: Bools
    """A segment that keen buyers are likelier to be in."""

    def __len__(self) -> int:
        return len(self.first)

    @property
    def rate(self) -> Floats:
        return self.habits.rate

    @property
    def alive(self) -> Bools:
        return self.habits.leaves > 0

    @property
    def segment(self) -> Texts:
        return np.array(["guest", "member"], object)[self.is_member.astype(int)]

    @cached_property
    def last(self) -> Floats:
        """Days since the latest purchase."""
        last = self.first.copy()
        np.minimum.at(last, self.purchases.buyer, self.purchases.days_ago)
        return last

    @cached_property
    def repeats(self) -> Ints:
        """Purchases after the first."""
        return self.count_within(math.inf) - 1

    def count_within(self, days: float) -> Ints:
        """Return each customer's purchases in the last `days`, with any first purchase."""
        return np.bincount(
            self.purchases.buyer[self.purchases.days_ago < days], minlength=len(self)
        )

    def future_purchases(self, days: float, discount: float = 0.0) -> Floats:
        """Return the purchases that each customer makes in the next `days`.

        They are discounted at a yearly rate. Each span is a draw of its own, so a longer one need
        not contain a shorter.
        """
        require_between("days", days, 0, LONGEST_SPAN)
        rng = generator(self.seed, "future")
        buyer, when, _ = _buy_until(days, self.habits, self.business, rng)
        return np.bincount(buyer, (1 + discount) ** (-when / YEAR), len(self)).astype(float)

    def expected_purchases(self, days: float, discount: float = 0.0) -> Floats:
        """Return the mean of `future_purchases`, given the hidden traits. `days` may be inf."""
        if self.business.seasonality or self.business.regularity != 1:
            raise InputError("Seasonal or regular buying has no formula: use future_purchases.")
        hazard = self.habits.dropout * (self.rate if self.business.leaves_after_buying else 1)
        decay = np.maximum(hazard + math.log1p(discount) * WEEK / YEAR, 1e-100)
        return self.alive * self.rate * -np.expm1(-decay * days / WEEK) / decay


def simulate_population(size: int, business: Business | None = None, seed: int = 0) -> Population:
    """Return `size` customers of a business, and all that they have bought until now."""
    require_between("The number of customers", size, 1, MOST_CUSTOMERS)
    business = business or Business()
    rng = generator(seed, "population")
    first = _arrivals(size, business, rng)
    habits = _habits(first, business, rng)
    buyer, when, habits = _buy_until(0.0, habits, business, rng)
    buyer = np.concatenate([np.arange(size), buyer])

    p, q, gamma = (business.spend[name] for name in ("p", "q", "gamma"))
    mean_spend = p / _positive(rng.gamma(q, 1 / gamma, size))
    amount = rng.gamma(p, mean_spend[buyer] / p)
    mean_rate = business.params["r"] / business.params["alpha"]
    return Population(
        business=business,
        seed=seed,
        habits=habits,
        first=first,
        mean_spend=mean_spend,
        purchases=Purchases(buyer, np.concatenate([first, -when]), amount),
        is_member=rng.exponential(mean_rate, size) < habits.rate,
    )


def generator(seed: int, purpose: str) -> np.random.Generator:
    """Return a generator that shares nothing with one for another purpose under the same seed."""
    require_between("The seed", seed, 0, math.inf)
    return np.random.default_rng([*purpose.encode(), seed])


def _arrivals(size: int, business: Business, rng: np.random.Generator) -> Floats:
    span = min(business.arrival_days, business.open_days)
    steepness = math.log1p(business.growth) * span / YEAR
    share = rng.random(size)
    if steepness:
        share = np.log1p(share * math.expm1(steepness)) / steepness
    return business.open_days - share * span


def _habits(first: Floats, business: Business, rng: np.random.Generator) -> Habits:
    params, size = business.params, len(first)
    rate = _positive(rng.gamma(params["r"], 1 / params["alpha"], size))
    dropout: Floats
    if business.leaves_after_buying:
        dropout = rng.beta(params["a"], params["b"], size)
        leaves = np.full(size, np.inf)
        if business.may_leave_at_first:
            leaves = np.where(rng.random(size) < dropout, -first, leaves)
    else:
        dropout = _positive(rng.gamma(params["s"], 1 / params["beta"], size))
        leaves = rng.exponential(WEEK / dropout) - first
    return Habits(rate, dropout, leaves, _gaps(rate, business, rng) - first)


def _positive(draws: Floats) -> Floats:
    """Return gamma draws that can be divided by. With a small shape, one can round to 0."""
    return np.maximum(draws, 1e-100)


def _gaps(rate: Floats, business: Business, rng: np.random.Generator) -> Floats:
    """Return days to the next visit. Visits come at the peak season's rate, and only some buy."""
    shape = business.regularity
    return rng.standard_gamma(shape, len(rate)) * WEEK / (shape * (1 + business.seasonality) * rate)


def _buy_until(
    end: float, habits: Habits, business: Business, rng: np.random.Generator
) -> tuple[Ints, Floats, Habits]:
    """Return who buys when before `end`, and the habits then. Each round is a visit by everyone."""
    _check_size(end, habits, business)
    leaves, next_visit = habits.leaves.copy(), habits.next_visit.copy()
    visitors = np.arange(len(leaves))
    buyers, times = [visitors[:0]], [next_visit[:0]]
    while len(visitors := visitors[next_visit[visitors] < np.minimum(leaves[visitors], end)]):
        buying = visitors
        if swing := business.seasonality:
            season = np.cos(2 * np.pi * (next_visit[visitors] + business.peak_days_ago) / YEAR)
            buying = visitors[rng.random(len(visitors)) * (1 + swing) < 1 + swing * season]
        buyers.append(buying)
        times.append(next_visit[buying])
        if business.leaves_after_buying:
            leaving = buying[rng.random(len(buying)) < habits.dropout[buying]]
            leaves[leaving] = next_visit[leaving]
        next_visit[visitors] += _gaps(habits.rate[visitors], business, rng)
    after = Habits(habits.rate, habits.dropout, leaves, next_visit)
    return np.concatenate(buyers), np.concatenate(times), after


def _check_size(end: float, habits: Habits, business: Business) -> None:
    weeks = np.maximum(np.minimum(habits.leaves, end) - habits.next_visit, 0) / WEEK
    expected = habits.rate * weeks
    if business.leaves_after_buying:
        expected = np.minimum(expected, 1 / _positive(habits.dropout))
    if expected.sum() > MOST_PURCHASES or expected.max() > MOST_PURCHASES_EACH:
        raise InputError(
            f"That would take over {MOST_PURCHASES:,} purchases, or {MOST_PURCHASES_EACH:,} by one "
            "customer. Simulate fewer customers, or check that alpha is in weeks."
        )
