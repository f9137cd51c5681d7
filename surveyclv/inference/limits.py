"""Fits that run to a limit, where a simpler story explains the data as well as any other."""

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.inference.optimiser import LOWEST, Optimum
from surveyclv.inference.search import is_flat
from surveyclv.model.distributions import GammaRate
from surveyclv.model.grid.traits import Extent, TraitGrid
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.process import Process
from surveyclv.units import WEEK

NO_DROPOUT = "no dropout"
LIMITS = {
    NO_DROPOUT: (
        "The best fit is one in which established customers never leave. The forecast over the "
        "horizon stands, but value for life cannot be told from this data."
    ),
    "one purchase rate": "The best fit is one in which all customers buy at the same rate.",
    "one dropout rate": "The best fit is one in which all customers are equally likely to leave.",
    "undetermined": "Many sets of parameters fit this data equally well.",
}
_HUGE_SHAPE = 1e3


def find_limit(
    optimum: Optimum, process: Process, params: Params, customers: Customers
) -> str | None:
    """Return the key in `LIMITS` that this fit has reached, if any."""
    days = max(customers.first_max.max(), 1.0) * np.array([0.5, 1])
    if isinstance(process, PeriodProcess):
        at_half, at_full = process.retention(params, days)
        buying, shape = 0 if process.is_contract else params["alpha"], params[process.leaving[0]]
    else:
        traits = process.traits(params)
        grid, leaving = TraitGrid.of(traits, Extent(days[1] / WEEK), digits=6), traits.leaving
        at_half, at_full = grid.retention(traits, days / WEEK)[0]
        buying = traits.buying.shape
        shape = leaving.shape if isinstance(leaving, GammaRate) else leaving.a
    # A prior stops short of the limit, where hardly one of these customers would have left.
    if at_full > 0.98 * at_half and (at_half - at_full) * customers.weight.sum() < 1:
        return NO_DROPOUT
    if not (is_flat(optimum) or (optimum.point <= LOWEST).any()):
        return None
    if at_full > 0.999 * at_half or shape < 1e-3:
        return NO_DROPOUT
    if buying > _HUGE_SHAPE:
        return "one purchase rate"
    return "one dropout rate" if shape > _HUGE_SHAPE else "undetermined"
