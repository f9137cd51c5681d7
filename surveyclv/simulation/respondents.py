"""Who answers a survey, and what they believe about their own purchases."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.errors import InputError
from surveyclv.simulation.business import require_between
from surveyclv.simulation.population import Population
from surveyclv.units import YEAR


@dataclass(frozen=True)
class Faults:
    """What goes wrong in a survey. By default, nothing. A number is a share unless it says."""

    too_recent: float = 0.0
    """At 0.2, a purchase 10 months ago is recalled as 8 months ago."""
    recall_noise: float = 0.0
    """The standard deviation of random error in the log of each recalled time."""
    lapsed_days: float = YEAR
    """The days without a purchase after which the next two faults apply."""
    lapsed_reply: float = 1.0
    """How often lapsed customers reply, against the others."""
    lapsed_never: float = 0.0
    """Lapsed respondents who say that they never bought."""
    at_till: float = 0.0
    """Respondents recruited as they bought, which favours frequent buyers."""
    till_admitted: float = 0.0
    """Of those, the ones who say so when asked how they came to the survey."""
    count_factor: float = 1.0
    """What counts are multiplied by."""
    count_rounded: bool = False
    """Whether counts from 4 up go to the nearest 5."""
    strangers: float = 0.0
    """Respondents who really never bought."""
    dont_know: float = 0.0
    """Answers that are "don't remember", where it is on offer."""
    swapped: float = 0.0
    """Respondents who mix up their first and last purchase."""

    def __post_init__(self) -> None:
        highest = {"recall_noise": 10, "lapsed_days": math.inf, "count_factor": 100}
        for name, value in vars(self).items():
            require_between(name, value, 0, highest.get(name, 1))


AWKWARD = Faults(at_till=0.02, till_admitted=1.0, strangers=0.02, dont_know=0.02, swapped=0.01)
"""The nuisances of any real survey, without the faults that no reader can see."""


@dataclass(frozen=True, eq=False)
class Respondents:
    """Each respondent's memory, before any questionnaire puts it in bands."""

    who: Ints
    """Their place in the population."""
    facts: dict[str, Floats]
    """By role, with times in days ago."""
    never: Bools
    admits_till: Bools


def recruit(
    population: Population,
    responses: int | None,
    count_days: float,
    screened_days: float,
    faults: Faults,
    rng: np.random.Generator,
) -> Respondents:
    who, at_till = _sample(population, responses, screened_days, faults, rng)
    size = len(who)
    repeat = at_till | (population.repeats[who] > 0)
    true_last = np.where(at_till, 0, population.last[who])
    first, last = _recall_dates(population, who, true_last, repeat, faults, rng)

    # Whoever pulls dates closer also pulls older purchases into the counted period.
    reach = count_days / (1 - faults.too_recent) if faults.too_recent < 1 else math.inf
    count = _recall_count(population.count_within(reach)[who] + at_till, faults)
    # The count never gives itself away by contradicting the other answers.
    fewest = 1 + (repeat & (first < count_days))
    count = np.where(last < count_days, np.where(repeat, np.maximum(count, fewest), 1), 0)

    forgot = (true_last >= faults.lapsed_days) & (rng.random(size) < faults.lapsed_never)
    swapped = rng.random(size) < faults.swapped
    facts = {
        "first_purchase": np.where(swapped, last, first),
        "last_purchase": np.where(swapped, first, last),
        "repeat": repeat.astype(float),
        "count": count.astype(float),
        "spend": _recall_spend(population, who),
    }
    return Respondents(
        who,
        facts,
        never=forgot | (rng.random(size) < faults.strangers),
        admits_till=at_till & (rng.random(size) < faults.till_admitted),
    )


def _sample(
    population: Population,
    responses: int | None,
    screened_days: float,
    faults: Faults,
    rng: np.random.Generator,
) -> tuple[Ints, Bools]:
    """The customers who respond, and which of them do so at the till."""
    willing = np.flatnonzero(population.last < screened_days)
    if faults.lapsed_reply < 1:
        is_recent = population.last[willing] < faults.lapsed_days
        willing = willing[is_recent | (rng.random(len(willing)) < faults.lapsed_reply)]
    if responses is None:
        who = willing
    elif 0 < responses <= len(willing):
        who = rng.choice(willing, responses, replace=False)
    else:
        raise InputError(f"Cannot get {responses:,} responses: {len(willing):,} customers reply.")
    at_till = rng.random(len(who)) < faults.at_till
    if at_till.any():
        footfall = population.rate * population.alive
        if not footfall.any():
            raise InputError("Nobody comes to the till: every customer has left.")
        who[at_till] = rng.choice(len(population), at_till.sum(), p=footfall / footfall.sum())
    return who, at_till


def _recall_dates(
    population: Population,
    who: Ints,
    last: Floats,
    repeat: Bools,
    faults: Faults,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """People keep their purchases in order, and put none before the business opened."""
    errors = (1 - faults.too_recent) * rng.lognormal(0, faults.recall_noise, (2, len(who)))
    oldest = np.nextafter(population.business.open_days, 0)
    first, last = np.minimum(errors * [population.first[who], last], oldest)
    last = np.where(repeat, last, first)
    return np.maximum(first, last), np.minimum(first, last)


def _recall_count(count: Ints, faults: Faults) -> Floats:
    scaled = np.round(count * float(faults.count_factor))
    return np.where(faults.count_rounded & (scaled >= 4), 5 * np.round(scaled / 5), scaled)


def _recall_spend(population: Population, who: Ints) -> Floats:
    """The mean of what they have paid, to two significant digits."""
    spent = np.bincount(population.purchases.buyer, population.purchases.amount)[who]
    cents = np.maximum(100 * spent / (population.repeats[who] + 1), 1)
    step = 10 ** np.maximum(np.floor(np.log10(cents)) - 1, 0)
    return np.round(cents / step) * step / 100
