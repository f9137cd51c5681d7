"""How far a log is to be read as beginning after its business did."""

from __future__ import annotations

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.data.distinct import pooled_to
from surveyclv.data.log_start import as_complete, as_late
from surveyclv.inference.likelihood import ROUGH
from surveyclv.inference.selection.candidate import Candidate
from surveyclv.model import priors
from surveyclv.model.arrivals.observed import Arrivals
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.exact.records import ExactRecords
from surveyclv.model.grid.traits import Extent, TraitGrid
from surveyclv.model.model import Model
from surveyclv.model.shrinkage import NOTABLE, weight_of_gain
from surveyclv.units import WEEK, YEAR

_POOLS = 1500


def weigh_start(customers: Customers, fit: Candidate) -> tuple[Customers, dict[str, float]]:
    """Return the customers, read as late if that has any weight, and the trend's held values.

    A late reading whose earlier arrivals shrink to none is the complete one. The weight is the
    reader's, from the log's opening surge, or that from how much better the histories then fit.
    """
    history, weight = customers.history, float(customers.design.is_late)
    assert history
    days = history.recorded_days
    is_guessed = history.is_first_guessed & (customers.first_min < days)
    # In a single cohort, first purchases stop early.
    is_cohort = np.mean(customers.first_min <= days / 4) < 0.002
    if (
        history.surge < 1
        and is_guessed.all()
        and len(customers) >= priors.FEWEST_JUDGED
        and not is_cohort
    ):
        age = days + round(priors.LATE_YEARS * YEAR)
        gain, effect, fit = _as_late(fit, days, age)
        # A start that changes nothing is not worth a slower fit and a longer story.
        matters = np.interp(effect / NOTABLE, [0.5, 1.5], [0, 1])
        weight = float(matters * max(history.surge, weight_of_gain(gain, priors.LATE_GAIN)))
        weight = max(weight, float(np.interp(history.surge, priors.SURE_SURGE, [0, 1])))
        if weight and not customers.design.is_late:
            customers = as_late(customers, is_guessed, days, age)
    return customers, _held_trend(fit, weight) if weight else {}


def _held_trend(late: Candidate, weight: float) -> dict[str, float]:
    """Return the trend's parameters where they are not to be left to the fit.

    One that runs far beyond its prior is explaining a few big campaigns, and fades to level.
    """
    values = late.values
    furthest = max(abs(np.log(values[p.name])) / p.prior.sd for p in Trend().parameters)
    belief = 1 - weight_of_gain(furthest, priors.BELIEVABLE_TREND, power=12)
    held = {"earlier": weight * values["earlier"] ** belief} if weight * belief < 1 else {}
    return held | ({"growth": values["growth"] ** belief} if belief < 1 else {})


def _as_late(fit: Candidate, days: float, age: float) -> tuple[float, float, Candidate]:
    """Return the late reading's gain in log-likelihood, its effect on repeats, and its fit."""
    kinds = fit.kinds.changed(
        weight=fit.kinds.weight * min(priors.MOST_TELLING_LOG / fit.kinds.weight.sum(), 1)
    )
    pools = pooled_to(as_late(kinds, np.ones(len(kinds), bool), days, age), _POOLS)[0]
    late = Candidate.of(fit.model.with_parts(Trend()), pools, fit.values)
    pools = as_complete(pools, np.ones(len(pools), bool))
    complete = Candidate.of(fit.model.with_parts(Arrivals()), pools, fit.values)
    if not np.isfinite(late.log_posterior):
        return 0.0, 0.0, late
    as_it_is = complete.likelihood.values(complete.point[None], ROUGH + 2)[0]
    effect = abs(np.log(_repeats(late) / _repeats(complete)))
    return _given_first_orders(late, days, age) - as_it_is, effect, late


def _repeats(fit: Candidate) -> float:
    """Return a new customer's repeat purchases in five years."""
    traits, weeks = fit.model.process.traits(fit.values), 5 * YEAR / WEEK
    return float(
        TraitGrid.of(traits, Extent(weeks), ROUGH).repeats(traits, np.array([weeks])).sum()
    )


def _given_first_orders(late: Candidate, days: float, age: float) -> float:
    """Return the log-likelihood given the day of each first order, as a complete log's is.

    Otherwise a campaign that won many customers at once would count as evidence.
    """
    model, params, kinds = late.model, late.values, late.kinds
    firsts, places = np.unique(kinds.first_min, return_inverse=True)
    first, start, opened = (
        WEEK * model.weeks_ago(params, np.asarray(d)) for d in (firsts, days, age)
    )
    on_entering = Customers.of(
        first_min=0,
        first_max=opened - first,
        last_min=0,
        last_max=0,
        count_min=1,
        count_max=1,
        counted_days=start - first,
        first_unrecorded=1,
    )
    steady = ExactRecords(Model(model.process, model.arrivals), on_entering)
    entering = steady.total("likelihood", params, ROUGH + 2).log
    entering -= first / YEAR * np.log(params["growth"])
    whole = ExactRecords(model, kinds).total("likelihood", params, ROUGH + 2).log
    return float((whole - entering[places]) @ kinds.weight)
