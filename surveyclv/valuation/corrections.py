"""Carrying a factor from one brand's analysis into another's."""

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.corrections import Corrections, Factor
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.uncertain import CHANCE, ErrorModel, Uncertain
from surveyclv.model.parameters import tail_weight


def common_share(gap: Uncertain, level_error: float) -> float:
    """Return how much of a gap between answers and books is a fault of all the answers.

    The rest is chance in who answered about that one brand. Each takes its share of the variance,
    in which `level_error` stands for the faults that are not among the gap's sources.
    """
    sources = gap.sources
    whole = np.linalg.norm([*sources.values(), level_error])
    # A gap far beyond both is a fault, since those have the heavier tails.
    return float(1 - (sources[CHANCE] / whole) ** 2 * tail_weight(np.log(gap.estimate) / whole))


def factor_of(gap: Uncertain, share: float, order: Ints) -> Factor:
    """Return a power of a gap, with its draws from chance in another `order`."""
    effects = dict(zip(gap.errors.names, (share * gap.effects).tolist(), strict=True))
    by_chance = gap.by_chance[order]
    outcomes = by_chance * gap.outcomes / gap.by_chance
    return Factor(float(gap) ** share, effects, by_chance**share, outcomes**share)


def corrected(
    forecast: Forecast, corrections: Corrections | None
) -> tuple[Uncertain | None, Uncertain | None]:
    """Return the factor on a forecast's purchases, and its mean spend, where each is corrected."""
    buying, price = (each and _under(forecast.errors, each) for each in corrections or (None, None))
    return buying, forecast.spend.usual * price if forecast.spend and price else None


def _under(errors: ErrorModel, factor: Factor) -> Uncertain:
    """Return a factor as a figure. With one seed, a source has the same draws in any analysis."""
    steps = np.exp([0, *(factor.effects.get(name, 0) for name in errors.names)])
    draws = factor.by_chance[: errors.draws], factor.outcomes[: errors.draws]
    return Uncertain(np.concatenate([factor.estimate * steps, *draws]), errors)
