"""How far those who pay by the period stray from a fit, though none can pay more than once."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.forecast.drift import DRIFT, SWINGS, Drift
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.timeline import MONTHS
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.model import priors
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.units import MONTH


def drifting(forecast: Forecast, process: PeriodProcess) -> Forecast:
    """Return the forecast, whose streams had no drift, with that of its kind of business."""
    errors, timeline, draws = forecast.errors, forecast.timeline, forecast.draws
    existing = forecast.existing
    new = forecast.new
    kept = forecast.retention
    again = forecast.bought_again
    assert draws and new and kept and forecast.p_alive  # noqa: PT018
    months, active = timeline.months[1:], float(forecast.p_alive) + 1e-300
    # The chance that one of today's customers, and that a new one, pays in each period.
    paying = existing.by_period.estimate * process.months / np.diff(timeline.months) / active
    repeating = process.repeats(
        draws.model.values(draws.estimate), process.periods_in(months * MONTH)
    )
    if process.is_contract:
        existing = existing.times(
            _churning(errors, months, paying, active * len(forecast.customers))
        )
        new = new.times(_churning(errors, months, repeating))
        kept = (kept * _churning(errors, MONTHS, kept.estimate)).clip(high=1)
    else:
        drift = Drift(priors.PERIOD_UNSTEADINESS)
        of_old, of_new = (drift.lasting(errors, timeline.middles, each) for each in (False, True))
        existing = replace(existing.times(_on_the_odds(of_old, paying)), drift=drift)
        new = new.times(_on_the_odds(of_new, repeating))
    if process.is_contract or process.months == 12:  # Buying again is then buying next time.
        again = new.so_far(np.array([process.months]))[0].clip(high=1)
    return replace(forecast, existing=existing, new=new, retention=kept, bought_again=again)


def _on_the_odds(factor: Uncertain, chance: Floats) -> Uncertain:
    """Return the factor on a chance, given that on its odds."""
    return factor / (1 + chance.clip(0, 1) * (factor - 1))


def _churning(
    errors: ErrorModel, months: Floats, paying: Floats, subscribers: float = np.inf
) -> Uncertain:
    """Return the factor on the share of some subscribers who are `paying` so many months from now.

    The error is in their rate of churn, and in the luck of who cancels.
    """
    paying = paying.clip(1e-12, 1)
    (drift, swing), years = priors.CHURN_DRIFT, np.clip(months / 12, 1, priors.DRIFT_YEARS)
    luck = 1 / (1 + subscribers * (1 - paying + 1e-12))
    variance = drift**2 * years + swing**2 / np.maximum(months, 1) + luck
    # One may also pay late or come back, which matters among a few dozen.
    strays = errors.factor(SWINGS, 1 / (1 + subscribers))
    return paying ** (errors.factor(DRIFT, np.sqrt(variance)) - 1) * strays
