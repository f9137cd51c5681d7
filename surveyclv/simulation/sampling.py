"""Who answers a survey, and what they had really bought when they did."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.answer import Recruitment
from surveyclv.errors import InputError
from surveyclv.simulation.faults import Faults
from surveyclv.simulation.population import Population, simulate_population

_NOT_BUYING = -1


@dataclass(frozen=True)
class Fieldwork:
    """How people are invited."""

    recruited: Recruitment
    screened_days: float = math.inf
    days: float = 30.0
    """For how long, up to now, people were asked as they bought. All others answer now."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The respondents. Times count back from the moment of each response."""

    population: Population
    who: Ints
    """Each sampled customer's place in the population."""
    occasion: Ints
    """The place in `population.purchases` of the purchase at which they answered, if any."""

    @property
    def at_till(self) -> Bools:
        return self.occasion != _NOT_BUYING

    @property
    def answered(self) -> Floats:
        """Days since the response."""
        return np.where(self.at_till, self.population.purchases.days_ago[self.occasion], 0.0)

    @property
    def first(self) -> Floats:
        return self.population.first[self.who] - self.answered

    def history(self) -> tuple[Ints, Floats, Floats]:
        """Return each purchase made by the response: its respondent, days ago and amount."""
        purchases = self.population.purchases
        is_asked = np.bincount(self.who, minlength=len(self.population)) > 0
        theirs = np.flatnonzero(is_asked[purchases.buyer])
        theirs = theirs[np.argsort(purchases.buyer[theirs], kind="stable")]
        start, end = (
            np.searchsorted(purchases.buyer[theirs], self.who, side) for side in ("left", "right")
        )
        respondent = np.repeat(np.arange(len(self.who)), end - start)
        rows = theirs[np.arange(len(respondent)) + (end - np.cumsum(end - start))[respondent]]
        ago = purchases.days_ago[rows] - self.answered[respondent]
        return respondent[ago >= 0], ago[ago >= 0], purchases.amount[rows][ago >= 0]


def _invitable(population: Population, fieldwork: Fieldwork) -> Ints:
    """Return the places of the customers, or else of the purchases, that a survey can reach."""
    if fieldwork.recruited == "purchase":
        return _recent_purchases(population, fieldwork)
    is_current = population.alive | (fieldwork.recruited == "list")
    return np.flatnonzero(is_current & (population.last < fieldwork.screened_days))


def large_enough(population: Population, recruited: Recruitment) -> Population:
    """Return a population of the same business, in which a survey can reach as many as this has."""
    wanted = len(population)
    while (reached := len(_invitable(population, Fieldwork(recruited)))) < wanted:
        size = int(len(population) * min(1.2 * wanted / max(reached, 1), 100)) + 1
        population = simulate_population(size, population.business, population.seed)
    return population


def draw_sample(
    population: Population,
    responses: int | None,
    fieldwork: Fieldwork,
    faults: Faults,
    rng: np.random.Generator,
) -> Sample:
    """Return a random `responses` of the customers who are invited and reply, or else all."""
    willing = _invitable(population, fieldwork)
    if fieldwork.recruited == "purchase":
        if math.isfinite(fieldwork.screened_days):
            raise InputError("People who answer as they buy cannot be screened.")
        occasion = _some(willing, responses, "purchases were made during the fieldwork", rng)
        return Sample(population, population.purchases.buyer[occasion], occasion)

    if faults.lapsed_reply < 1:
        is_recent = population.last[willing] < faults.lapsed_days
        willing = willing[is_recent | (rng.random(len(willing)) < faults.lapsed_reply)]
    if faults.rare_reply < 1:
        purchases = 1 + population.repeats[willing]
        chance = faults.rare_reply ** np.log2(purchases.max(initial=1) / purchases)
        willing = willing[rng.random(len(willing)) < chance]
    who = _some(willing, responses, "customers reply", rng)
    occasion = np.full(len(who), _NOT_BUYING)
    if (at_till := rng.random(len(who)) < faults.at_till).any():
        recent = _recent_purchases(population, fieldwork)
        if not len(recent):
            raise InputError("Nobody comes to the till: every customer has left.")
        occasion[at_till] = recent[(rng.random(at_till.sum()) * len(recent)).astype(int)]
        who[at_till] = population.purchases.buyer[occasion[at_till]]
    return Sample(population, who, occasion)


def _recent_purchases(population: Population, fieldwork: Fieldwork) -> Ints:
    return np.flatnonzero(population.purchases.days_ago < fieldwork.days)


def _some(places: Ints, responses: int | None, what: str, rng: np.random.Generator) -> Ints:
    if responses is None:
        return places
    if not 0 < responses <= len(places):
        raise InputError(f"Cannot get {responses:,} responses: {len(places):,} {what}.")
    return rng.choice(places, responses, replace=False)
