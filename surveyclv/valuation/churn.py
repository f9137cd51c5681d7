"""What sales would gain if customers left more slowly.

Each customer leaves at a steady risk of their own. If every risk were c times as large, as many
would be left after the time t as are now left after c·t, so no model has to be fitted again.
"""

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.forecast.newcomer import retention
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.units import MONTH
from surveyclv.valuation.business import WholeBusiness
from surveyclv.valuation.spread import Spread

CUTS = np.linspace(0, 1, 21)
"""The shares of churn to take away, from none to all."""


def gains_from_less_churn(business: WholeBusiness, spread: Spread) -> tuple[Floats, Floats] | None:
    """Return two gains for each of `CUTS` in each stretch, or None if no model shows churn.

    They are a share of existing customers' sales, and repeats for each customer won a year.
    """
    valuation, forecast = business.valuation, business.valuation.forecast
    if not (forecast.draws and valuation.new):
        return None
    timeline, model, point = forecast.timeline, forecast.draws.model, forecast.draws.estimate
    used = timeline.months[:-1] < spread.ends[-1]
    slower, process = 1 - CUTS[:, None], model.process
    if isinstance(process, PeriodProcess):
        periods = process.periods_in(timeline.months[1:][used] * MONTH)
        staying = np.exp(process.log_staying(model.values(point), slower * periods))
        late = process.months / 2  # A period's payment needs them to have stayed through it.
    else:
        days = slower * timeline.middles[used] * MONTH
        staying, late = retention(model, point[None], days.ravel()).reshape(days.shape), 0.0
    kept = (staying + 1e-200) / (staying[0] + 1e-200) - 1
    by_age = np.tensordot(spread.years, spread.repeats, 1) * valuation.new.by_period.estimate

    # Whole years show how existing customers fade, free of seasons.
    sales = business.purchases.estimate * business.relative_spend
    years = [sales @ timeline.within(start, start + 12) + 1e-200 for start in range(0, 60, 12)]
    logs, middles = np.log(np.minimum.accumulate(years)), np.arange(6, 60, 12) + late

    def fading(months: Floats) -> Floats:
        """Return the log of sales, on a straight line between the two nearest years."""
        year = ((months - middles[0]) // 12).clip(0, len(logs) - 2).astype(int)
        return logs[year] + np.diff(logs)[year] * (months - middles[year]) / 12

    months = timeline.middles[used] + late
    lasting = np.expm1((fading(slower * months) - fading(months)).clip(0, 50))
    by_period = (spread.existing * sales)[:, used]
    return lasting @ by_period.T / (by_period.sum(axis=1) + 1e-200), kept.clip(0) @ by_age[
        :, used
    ].T
