"""The story that simulated customers follow."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from types import MappingProxyType

from surveyclv.errors import InputError
from surveyclv.units import LONGEST_SPAN, YEAR

CDNOW = {
    "pareto-nbd": MappingProxyType({"r": 0.55, "alpha": 10.58, "s": 0.61, "beta": 11.67}),
    "bg-nbd": MappingProxyType({"r": 0.243, "alpha": 4.41, "a": 0.793, "b": 2.43}),
    "mbg-nbd": MappingProxyType({"r": 0.525, "alpha": 6.18, "a": 0.891, "b": 1.61}),
}
CDNOW_SPEND = MappingProxyType({"p": 6.25, "q": 3.74, "gamma": 15.44})
AS_OF = date(2025, 12, 31)
"""The default last day of simulated data. It is fixed, so that a seed always gives one file."""


@dataclass(frozen=True)
class Business:
    """How customers arrive, buy, spend and leave. The defaults resemble CDNOW's."""

    params: Mapping[str, float] = field(default_factory=CDNOW["pareto-nbd"].copy)
    """Pareto/NBD's r, alpha, s and beta, or BG/NBD's r, alpha, a and b, in weeks."""
    open_days: float = 5 * YEAR
    """How long ago it opened. At 0, every customer is new today."""
    arrival_days: float = math.inf
    """For how long after opening new customers came. At 0, they are one cohort."""
    growth: float = 0.0
    """Yearly growth in the rate of new customers: 0.2 for 20%."""
    spend: Mapping[str, float] = field(default_factory=CDNOW_SPEND.copy)
    """The gamma-gamma model's p, q and gamma."""
    seasonality: float = 0.0
    """Repeat buying swings by this share above and below its mean, once a year."""
    peak_days_ago: float = 0.0
    """When the season last peaked."""
    regularity: float = 1.0
    """The gamma shape of the gaps between purchases: 1 is random, 16 keeps them to about ±25%."""
    may_leave_at_first: bool = False
    """MBG/NBD's story: as BG/NBD's, but a customer may leave after the first purchase too."""

    def __post_init__(self) -> None:
        if not any(self.params.keys() == params.keys() for params in CDNOW.values()):
            raise InputError("Give the parameters r, alpha, s and beta, or r, alpha, a and b.")
        if self.may_leave_at_first and not self.leaves_after_buying:
            raise InputError("may_leave_at_first needs the parameters r, alpha, a and b.")
        if self.spend.keys() != CDNOW_SPEND.keys():
            raise InputError("Give the spend parameters p, q and gamma.")
        for name, value in {**self.params, **self.spend, "regularity": self.regularity}.items():
            require_between(name, value, 1e-6, 1e9)
        require_between("The number of days since opening", self.open_days, 0, LONGEST_SPAN)
        require_between("arrival_days", self.arrival_days, 0, math.inf)
        require_between("growth", self.growth, -0.9, 10)
        require_between("seasonality", self.seasonality, 0, 1)

    @classmethod
    def like_cdnow(cls, model: str = "pareto-nbd", /, **changes: float) -> Business:
        """Return a business with CDNOW's parameters for a model and spend, but for `changes`."""
        if model not in CDNOW:
            raise InputError(f'Simulate {" or ".join(CDNOW)}, not "{model}".')
        known = {**CDNOW[model], **CDNOW_SPEND}
        if unknown := ", ".join(name for name in changes if name not in known):
            raise InputError(f"{model} has no parameter {unknown}. It has {', '.join(known)}.")
        values = known | changes
        return cls(
            params={name: values[name] for name in CDNOW[model]},
            spend={name: values[name] for name in CDNOW_SPEND},
            may_leave_at_first=model == "mbg-nbd",
        )

    @property
    def leaves_after_buying(self) -> bool:
        """Whether a customer can only leave at a purchase, as under BG/NBD and MBG/NBD."""
        return "a" in self.params

    def opened(self, as_of: date = AS_OF) -> date:
        """Return the first day that anyone could buy."""
        return as_of - timedelta(math.floor(self.open_days))


def require_between(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,.10g} to {high:,.10g}, not {value:,.10g}.")
