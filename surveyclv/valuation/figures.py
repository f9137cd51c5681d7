"""A figure as users see it: an estimate and its ranges."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

from surveyclv.forecast.uncertain import Uncertain

Figures: TypeAlias = dict[str, dict[str, Uncertain]]
"""By group and then by name."""


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float
    """The 95% range for what will really happen."""
    chance_low: float
    chance_high: float
    """The 95% range from sampling alone."""
    calibrated: bool = False
    """Whether the business's own sales set the figure's level."""
    from_prior: bool = False
    """Whether the prior says more about the figure than the data do."""

    @classmethod
    def of(cls, figure: Uncertain, calibrated: bool = False, from_prior: bool = False) -> Estimate:
        _, chance_low, chance_high = figure.bounds(by_chance=True).tolist()
        estimate, low, high = figure.bounds().tolist()
        return cls(estimate, low, high, chance_low, chance_high, calibrated, from_prior)


def described(figures: Mapping[str, Mapping[str, Estimate]]) -> dict[str, Any]:
    """Return figures by group and then by name, as JSON holds them."""
    return {
        group: {name: asdict(figure) for name, figure in own.items()}
        for group, own in figures.items()
    }


def with_later(draws: dict[str, Uncertain]) -> dict[str, Uncertain]:
    """Return a group's figures, with the value beyond five years where there is one for life."""
    if "clv" not in draws:
        return draws
    return draws | {"beyond_5y": (draws["clv"] - draws["value_5y"]).clip(0)}
