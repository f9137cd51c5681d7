"""The customers whom a business won in each past year, and how fast it wins them today."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.closures import open_share
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import Cycle
from surveyclv.forecast.drift import BOOKED_SPEND
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.forecast.population import Population
from surveyclv.forecast.scores import chance_of_being_new
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.model import priors
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.model import Model
from surveyclv.model.monthly import decomposed, free_level
from surveyclv.model.parameters import Params
from surveyclv.units import MONTH, WEEK, YEAR

_MOST_YEARS, _MONTHS_JUDGED = 40, 60


@dataclass(frozen=True, eq=False)
class Intake:
    """New customers won, for each of the existing customers whom the totals cover."""

    by_year: Uncertain
    """The customers won in each 12 months, the latest first."""
    rate: Uncertain
    """The customers won in a year, at today's pace."""
    is_counted: bool = False
    """Whether records show the new customers, as against a model."""
    seasons: Floats | None = None
    """How busy each of the next 12 months is for new customers, if they have their own seasons."""
    returning: Uncertain | None = None
    """By period: the purchases of earlier customers whom a late log or a screen leaves out."""
    miscount: Uncertain | float = 1.0
    """The factor by which the customers behind the same sales may differ. Its estimate is 1."""

    @classmethod
    def of(cls, sample: ScoredSample) -> Intake | None:
        """Return a sample's intake, or None where nothing shows when customers came."""
        population, design = sample.population, sample.customers.design
        model, edges = population.draws.model, sample.timeline.months * MONTH
        returning = population.pools.unseen_purchases(population.draws.estimate, edges)
        unseen = None
        if returning is not None:
            seen = sample.forecast.existing.by_period
            unseen = seen * (returning / (seen.estimate + 1e-200))
        if population.pool is not None and design.shows_arrivals:
            return (_answered if design.is_survey else _recorded)(sample, unseen)
        if isinstance(model.arrivals, Levels) and (design.is_survey or model.books):
            return _inferred(sample, model.arrivals, unseen)
        return None


def months_ago(customers: Customers, count: int) -> Floats:
    """Return the days ago on which so many months, counted back from today, end and begin."""
    if customers.cycle or not customers.as_of:
        return MONTH * np.arange(count + 1.0)
    return 1.0 * Cycle(1).edges(customers.as_of, count * MONTH)[: count + 1]


def todays_rate(won: Floats, open_part: Floats) -> tuple[float, Floats]:
    """Return the customers won a year as of today, and how busy each of the next 12 months is.

    `won` is by month, the latest first. It is the last year's count, with each of its months
    brought up to today's trend, so that a campaign counts once a year and a lasting step in full.
    """
    ago = np.flatnonzero(open_part >= priors.LEAST_OPEN)
    if not (len(ago) and won[ago].any()):
        return 0.0, np.ones(12)
    won, open_part, since = won[ago] + 1e-9, open_part[ago], ago[-1] - ago
    # A month with next to none is no noisier than its busier neighbours, or a halt would be chance.
    nearby = np.convolve(np.pad(won, (6, 5), "symmetric"), np.full(12, 1 / 12), "valid")
    noise = 2 / (won + nearby + 1)
    steps = np.array(priors.INTAKE_STEPS)
    parts = decomposed(
        np.log((won + 0.5) / open_part),
        ago % 12,
        free_level(since) + np.diag(noise),
        1.0 * np.minimum.outer(since, since),
        steps,
        -np.log(steps),
    )
    seasons = np.exp(parts.seasons) / np.exp(parts.seasons).mean()
    usual = np.exp(parts.trend - parts.trend[0]) * seasons[ago % 12] * open_part
    return float(12 * won[:12].sum() / usual[:12].sum()), seasons[::-1]


def _recorded(sample: ScoredSample, returning: Uncertain | None) -> Intake:
    """Return the intake that records show. In a late log, each counts as far as they are new."""
    population, evidence = sample.population, sample.estimation.marginal.require_evidence()
    kinds, errors, pool = evidence.kinds, population.errors, population.pool
    assert pool is not None
    years = _years_shown(sample.customers)
    edges = months_ago(sample.customers, 12 * years)
    share, low, high = kinds.weight / kinds.weight.sum(), *_bands(kinds)
    new = share * (
        chance_of_being_new(evidence.model, evidence.values, kinds) if kinds.design.is_late else 1
    )
    shown_days = min(sample.customers.screened_days.min(), high.max() + 1)
    monthly = np.diff(_won_since(edges, low, high, new))
    by_year = errors.certain(monthly.reshape(years, 12).sum(axis=1))
    if kinds.design.is_late:
        year = np.searchsorted(edges[12::12], (low + high) / 2, "right")
        seen, won = np.full((2, years + 1, len(population.pools.customers)), 1e-200)
        np.add.at(seen, (year, pool), share)
        np.add.at(won, (year, pool), new)
        odds, chances = population.odds_of_being_new(), (won / seen).clip(max=1)
        each = (errors.certain(chances[n]).with_odds_times(odds) for n in range(years))
        by_year = Uncertain.stacked([p.summed(seen[n]) for n, p in enumerate(each)])
        # Whoever was not new had come back, as others like them will.
        old = (seen[0].sum() - by_year[0]).clip(1e-6 * seen[0].sum())
        returning = returning and returning * (old / float(old))

    shown = min(max(int(shown_days / MONTH + 0.05), 1), _MONTHS_JUDGED, len(monthly))
    rate, seasons = float(by_year[0]) * 12 / min(shown, 12), None
    if np.average(high - low, weights=share) < 1.5 * MONTH:
        closed, size = evidence.model.clock.closed, len(sample.customers)
        open_part = open_share(closed, edges[:shown], edges[1 : shown + 1])
        yearly, seasons = todays_rate(size * monthly[:shown], open_part)
        rate = yearly / size
    doubt = (by_year[0] + 1e-100) / (float(by_year[0]) + 1e-100)
    return Intake(_whole_year(by_year, sample.customers), doubt * rate, True, seasons, returning)


def _answered(sample: ScoredSample, returning: Uncertain | None) -> Intake:
    """Return the intake that a fair sample's first purchases show."""
    population, kinds = sample.population, sample.estimation.marginal.require_evidence().kinds
    model, points, pool = population.draws.model, population.draws.points, population.pool
    assert pool is not None
    days, weights = YEAR * np.arange(_years_shown(sample.customers) + 1), population.standing()
    said = kinds.weight * kinds.has_first / np.bincount(pool, kinds.weight + 1e-100)[pool]
    found = np.empty((len(days), len(points)))
    for draws in model.alike(points):
        params = model.params(points[draws[:1]])
        low, high = (model.weeks_ago(params, each) for each in _bands(kinds))
        is_younger = _weeks_back(model, params, days)[:, None] - low
        shares = (is_younger / np.maximum(high - low, 1e-9)).clip(0, 1)
        *younger, everyone = (np.bincount(pool, said * each) for each in (*shares, 1))
        found[:, draws] = younger @ weights[draws].T / (everyone @ weights[draws].T)
    by_year = population.errors.at_points(np.diff(found, axis=0), is_share=True)
    by_year = _whole_year(by_year, sample.customers)
    return Intake(by_year, by_year[0] * _open_year(population, YEAR), returning=returning)


def _inferred(sample: ScoredSample, levels: Levels, returning: Uncertain | None) -> Intake:
    """Return the intake that a model's own arrivals give."""
    population, books = sample.population, sample.known.books
    model, points = population.draws.model, population.draws.points
    # Half a year lags less behind a change, but only monthly books tell it from a season.
    is_monthly = books is not None and (np.diff(books.end).astype(int) <= 31).sum() >= 11
    latest = YEAR / 2 if is_monthly and not sample.customers.cycle else YEAR
    years = int(np.clip(np.ceil(levels.edges[-1] / YEAR - 0.02), 1, _MOST_YEARS))
    days = np.append(YEAR * np.arange(years + 1), latest)
    found = np.empty((len(days), len(points)))
    for draws in model.alike(points):
        params = model.params(points[draws])
        edges = model.weeks_ago(params, np.array(levels.edges))
        weeks = (_weeks_back(model, params, days)[:, None] - edges[:-1]).clip(0, np.diff(edges))
        rates = np.atleast_2d(np.exp(levels.log_rates(params)))
        found[:, draws] = weeks @ rates.T / (rates @ np.diff(edges))
    shares = np.vstack([np.diff(found[:-1], axis=0), found[-1:]])
    won = population.errors.at_points(shares, is_share=True) * sample.forecast.ever_bought
    rate = won[-1] * _open_year(population, min(latest, levels.edges[-1]))
    return Intake(won[:-1], rate, returning=returning, miscount=_miscount(sample))


def _miscount(sample: ScoredSample) -> Uncertain:
    """Return the error factor on a count of new customers that comes from revenue alone."""
    errors, evidence = sample.population.errors, sample.estimation.marginal.require_evidence()
    books = evidence.model.books
    if books and books.order_value and not (books.has_size or sample.known.has_size):
        return errors.factor(BOOKED_SPEND, priors.PRICED_LEVEL_ERROR)
    return errors.certain(1.0)


def _years_shown(customers: Customers) -> int:
    """Return how many years the first purchases reach, the oldest perhaps in part."""
    reach = np.ceil(_bands(customers)[1].max() / YEAR - 0.01)
    return int(np.clip(min(reach, customers.screened_days.min() / YEAR + 0.01), 1, _MOST_YEARS))


def _whole_year(by_year: Uncertain, customers: Customers) -> Uncertain:
    """Return the years' intake. A screen of under a year hides some, who count as the rest do."""
    return by_year * max(0.99 * YEAR / customers.screened_days.min(), 1)


def _bands(customers: Customers) -> tuple[Floats, Floats]:
    """Return the bounds of each customer's first purchase on record, in days ago."""
    period = customers.cycle.days if customers.cycle else 0
    low = customers.first_min
    return low, np.where(customers.first_unrecorded, low + period, customers.first_max)


def _won_since(days: Floats, low: Floats, high: Floats, weight: Floats) -> Floats:
    """Return the weight of those who came under so many days ago, evenly within their bands."""
    bands, places = np.unique(low + 1j * high, return_inverse=True)
    widths = np.maximum(bands.imag - bands.real, 1e-6)
    each = np.bincount(places, weight)
    return np.array([((day - bands.real) / widths).clip(0, 1) @ each for day in days])


def _weeks_back(model: Model, params: Params, days: Floats) -> Floats:
    return -model.clock.elapsed(params, -days) / WEEK


def _open_year(population: Population, days: float) -> float:
    """Return an ordinary year's business time, over that in so many days up to today."""
    model = population.draws.model
    weeks = _weeks_back(model, model.values(population.draws.estimate), np.array(days))
    return float(YEAR / WEEK / weeks)
