"""The chance of a history for a customer of known age, from the definition of `Traits`.

Events come at the rate kλ, and every k-th is a purchase. A customer's phase is the number of events
since their latest purchase. Times are business weeks ago.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from mpmath import fp
from mpmath.calculus.quadrature import TanhSinh
from scipy.special import betainc, betaincinv, gammaincinv, gammaln

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.model.distributions import BetaChance, GammaRate
from surveyclv.model.processes.process import Traits
from surveyclv.model.terms import State

# Stands in for no time at all, so that every logarithm is finite.
_INSTANT = 1e-30


@dataclass(frozen=True)
class Story:
    """No repeat purchase in the last `quiet` weeks, and a band of them in the last `window`."""

    quiet: float
    window: float = math.inf
    fewest: float = 0
    most: float = math.inf
    is_dated: bool = False
    """Whether the quiet began with a purchase, so that the chance is a density."""
    entered: float | None = None
    """The first purchase in the window, where that is dated too."""


class Customer:
    """A customer of some `Traits`. `pace` gives any stated pace's chance at each rate."""

    def __init__(
        self,
        traits: Traits,
        state: State,
        pace: Callable[[Floats], Floats] | None,
        degree: int,
        joins_mid_cycle: bool = False,
    ) -> None:
        self._traits, self._k = traits, int(traits.regularity)
        self._joins_mid_cycle = joins_mid_cycle
        self._is_buying = state == State.BUYING
        self._may_be_active = state != State.GONE
        self._may_be_gone = state not in (State.ACTIVE, State.BUYING)
        self._places, self._weights = _rule(degree)
        self._paced, self._anyone = None, 1.0
        if pace:
            places, weights = _rule(degree + 1)
            rates = gammaincinv(traits.buying.shape, places) / traits.buying.rate + _INSTANT
            weights = weights * pace(rates)
            is_kept = weights > 1e-13 * weights.max()
            self._paced, self._anyone = (rates[is_kept], weights[is_kept]), weights.sum()
        if isinstance(leaving := traits.leaving, BetaChance):
            # With a and b near 0, p leaps from 0 to 1, and a rule on each side misses nothing.
            half = betainc(leaving.a, leaving.b, 0.5)
            shares = np.append(half * self._places, half + (1 - half) * self._places)
            self._exits = betaincinv(leaving.a, leaving.b, np.minimum(shares, 1))
            self._weights = np.append(half * self._weights, (1 - half) * self._weights)

    def chance(self, story: Story, age: float) -> float:
        """Return the chance of the story, jointly with the customer's state and stated pace."""
        quiet, window = min(story.quiet, age), min(story.window, age)
        story = replace(story, quiet=quiet, window=max(window, quiet))
        # A count over no time says nothing but that there was a purchase at a dated end.
        least = int(story.is_dated)
        if math.isfinite(story.most) and story.quiet < story.window:
            return self._counted(story, age, max(story.fewest, least), story.most)
        if story.most < 0 or (story.fewest > 0 and window <= quiet):
            return 0.0
        uncounted = self._counted(replace(story, window=quiet), age, least, least)
        return uncounted - self._counted(story, age, least, story.fewest - 1)

    def _counted(self, story: Story, age: float, fewest: float, most: float) -> float:
        if most < fewest:
            return 0.0
        counts, leaving = np.arange(int(fewest), int(most) + 1), self._traits.leaving
        if isinstance(leaving, GammaRate):
            stayers = self._leaving_at_any_time(leaving, story, age, counts)
        else:
            stayers = self._leaving_at_a_purchase(story, age, counts)
        one_time = float(self._traits.one_time or 0)
        left_at_once = self._anyone * (self._may_be_gone and fewest == 0)
        return (1 - one_time) * stayers + one_time * left_at_once

    def _leaving_at_any_time(
        self, leaving: GammaRate, story: Story, age: float, counts: Ints
    ) -> float:
        """Return the story's chance, integrated over the time of leaving, which cuts it short."""

        def staying(until: Real) -> Real:
            return np.exp(-leaving.shape * np.log1p((age - until) / leaving.rate))

        times, weights = [np.zeros(1)], [np.array([staying(0.0) * self._may_be_active])]
        stretches = [(0.0, story.quiet), (story.quiet, story.window)][: 2 - story.is_dated]
        for near, far in stretches * self._may_be_gone:
            if near < far:
                times.append(left := near + (far - near) * self._places)
                density = staying(left) * leaving.shape / (leaving.rate + np.maximum(age - left, 0))
                weights.append((far - near) * self._weights * density)
        chance = np.concatenate(weights) @ self._buying(story, age, counts, np.concatenate(times))
        left_before = self._may_be_gone and counts[0] == 0
        return float(chance.sum() + left_before * self._anyone * (1 - staying(story.window)))

    def _leaving_at_a_purchase(self, story: Story, age: float, counts: Ints) -> float:
        """Return the story's chance, averaged over p. Staying for t is having no event in p·t."""
        p, now = self._exits[:, None], np.zeros(1)
        idle = self._exits * (age - story.window)
        chance = self._buying(story, age, counts, now, idle) * (1 - p) ** counts
        chance *= self._may_be_active
        if self._may_be_gone:
            ended = np.array([story.quiet])
            if story.is_dated:
                reached = self._buying(story, age, counts, ended, idle)
            else:
                # They got to the n-th purchase if, by staying, they would have made n or more.
                each = self._buying(story, age, np.arange(counts[-1] + 1), ended, idle)
                entered = self._buying(Story(0.0, 0.0), 0.0, np.zeros(1, int), now, idle)
                reached = (entered - each.cumsum(axis=1) + each)[:, counts]
                reached[:, counts == 0] = self._anyone - entered
            chance += reached * np.where(counts > 0, p * (1 - p) ** np.maximum(counts - 1, 0), 1)
        return float(self._weights @ chance.sum(axis=1))

    def _buying(
        self, story: Story, age: float, counts: Ints, until: Floats, idle: Real = 0.0
    ) -> Floats:
        """Return the chance of each count for one who buys until each time, as (times, counts).

        Given their number, events fall evenly. Those after the last purchase may fall anywhere, but
        no other may fall in the quiet.
        """
        k, phases = self._k, np.arange(self._k)
        quiet = np.maximum(story.quiet - until, _INSTANT)[:, None, None]
        counted = np.maximum(story.window - np.maximum(story.quiet, until), _INSTANT)[:, None, None]
        span = counted + quiet
        events = np.arange(max(k * counts[0] - k + 1, 0), k * counts[-1] + k)[:, None]
        # Each number of events and final phase implies a first phase, and so a count.
        entry = (phases - events) % k
        count = (entry + events) // k
        before = events - phases - story.is_dated
        ways = gammaln(events + 1) - gammaln(phases + 1) - gammaln(np.maximum(before + 1, 0))
        split = np.exp(ways + phases * np.log(quiet / span) + before * np.log(counted / span))
        split = split / span if story.is_dated else split.cumsum(axis=-1)
        if story.entered is not None:
            share = (story.window - story.entered) / counted
            split = split * _order_density(k - entry, before, share) / counted
        lead = age - story.window
        joint = self._phase_and_events(lead, span[:, 0], events[:, 0], idle)
        if self._joins_mid_cycle and lead > 0:
            joint = joint.mean(axis=-1, keepdims=True).repeat(k, axis=-1)
        chances = joint[:, events - events[0], entry] * split
        if self._is_buying:
            chances = chances * (phases == k - 1)
        return chances.reshape(len(chances), -1) @ (count.reshape(-1, 1) == counts)

    def _phase_and_events(self, lead: float, span: Floats, events: Ints, idle: Real) -> Floats:
        """Return the chance of so many events in `span`, after each phase at the age `lead`.

        It is (times, events, phases), jointly with no event in `idle`, and is a Fourier transform
        of E[(kλ span)^m / m! e^(−kλz)] with z = span + idle + lead (1 − ω), for each k-th root ω.
        """
        k, shape, rate = self._k, self._traits.buying.shape, self._traits.buying.rate
        turned = (
            lead * (1 - np.exp(2j * np.pi * np.arange(k // 2 + 1) / k)) if k > 1 else np.zeros(1)
        )
        waited, power = span + np.reshape(idle, (-1, 1)), events + self._is_buying
        logs = (events * np.log(k * span) - gammaln(events + 1))[..., None]
        if self._paced:
            rates, weights = self._paced
            given = np.exp(logs + power[:, None] * np.log(rates) - k * waited[..., None] * rates)
            moments = given @ (weights[:, None] * np.exp(-k * np.outer(rates, turned)))
        else:
            logs = logs + (gammaln(shape + power) - gammaln(shape) - power * np.log(rate))[:, None]
            stretch = np.log1p(k * (waited + turned) / rate)[:, None]
            moments = np.exp(logs - (shape + power)[:, None] * stretch)
        chances = np.fft.hfft(moments, k) / k if k > 1 else moments
        return chances * k**self._is_buying


def _order_density(rank: Ints, size: Ints, share: Floats) -> Floats:
    """Return the density, at `share`, of the `rank`-th smallest of `size` uniform numbers."""
    size, after = np.maximum(size, 0), np.maximum(size - rank + 1, 0)
    ways = gammaln(size + 1) - gammaln(rank) - gammaln(after)
    below, above = (np.log(np.maximum(side, _INSTANT)) for side in (share, 1 - share))
    return np.exp(ways + (rank - 1) * below + (after - 1) * above)


@cache
def _rule(degree: int) -> tuple[Floats, Floats]:
    """Return mpmath's tanh-sinh nodes and weights on (0, 1), for integrands that take arrays."""
    levels = (TanhSinh(fp).get_nodes(0, 1, level, fp.prec) for level in range(1, degree + 1))
    places, weights = np.array([node for level in levels for node in level]).T
    is_inside = (places > 0) & (places < 1)
    return places[is_inside], weights[is_inside] / 2**degree
