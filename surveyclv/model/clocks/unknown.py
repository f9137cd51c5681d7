"""Seasons that nothing states. A year's count against the dates within it can still show them."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.model import priors
from surveyclv.model.clocks.clock import Clock, yearly
from surveyclv.model.parameters import Parameter, Params
from surveyclv.units import MONTH

SEASON = "the season"
_STRETCHES = {"season.1m": "the last month", "season.3m": "1 to 3 months ago"}
_STRETCHES |= {"season.6m": "3 to 6 months ago"}
_EDGES_AGO = MONTH * np.array([0, 1, 3, 6, 12])


@dataclass(frozen=True)
class UnknownSeasons(Clock):
    kind = "unknown-seasons"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                name,
                priors.RECENT_SEASON,
                f"How busy {when} was, against 6 to 12 months ago.",
                is_robust=True,
                source=SEASON,
                moves_records=True,
            )
            for name, when in _STRETCHES.items()
        )

    def _if_open(self, params: Params, days: Real) -> Floats:
        levels = np.array([*(params[name] for name in _STRETCHES), 1.0])
        return -yearly(-days, _EDGES_AGO, levels)
