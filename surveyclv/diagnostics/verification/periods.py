"""The chances of some lives of whole periods, from mpmath's beta function."""

from collections.abc import Mapping

import mpmath
import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.model.model import Model
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.periods.records import PeriodRecords


def errors_by_period(process: PeriodProcess, params: Mapping[str, float], age: int) -> list[float]:
    """Return the relative error for those of an age who bought in no period, half, and all."""
    goes, stays = (params[name] for name in process.leaving)
    term, errors = getattr(process, "term", 1), []
    sizes = [params.get("within_term", 1)] * (term - 1) + [params.get("first_period", 1)]

    def lasting(periods: int) -> mpmath.mpf:
        ordinary = mpmath.fsum(sizes[:periods]) + max(periods - term, 0)
        return mpmath.beta(goes, stays + ordinary) / mpmath.beta(goes, stays)

    def buying(bought: int, missed: int) -> mpmath.mpf:
        if process.is_contract:
            return int(not missed)
        alpha, beta = params["alpha"], params["beta"]
        return mpmath.beta(alpha + bought, beta + missed) / mpmath.beta(alpha, beta)

    for run in sorted({0, age // 2, age}):
        with mpmath.workdps(30):
            ends = ((lasting(m) - lasting(m + 1)) * buying(run, m - run) for m in range(run, age))
            chance = float(sum(ends) + lasting(age) * buying(run, age - run))
        first, last = (np.array([ago, ago + 1]) * process.days for ago in (age, age - run))
        record = Customers.of(
            first_min=first[0],
            first_max=first[1],
            last_min=last[0],
            last_max=last[1],
            count_min=run + 1,
            count_max=run + 1,
        )
        claimed = PeriodRecords(Model(process), record).mass_at(params).item()
        errors.append(abs(claimed - chance) / max(chance, 1e-300))
    return errors
