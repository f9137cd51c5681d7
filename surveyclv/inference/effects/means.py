"""Effects on the mean of a positive amount, such as a spend or a stated pace.

It is a gamma regression with a log link, which is right about the mean whatever the distribution.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.effects.pooling import Posterior
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.model import priors

# With fewer amounts, no effect is fitted. It is assumed.
_FEWEST = 10


def effects_on_mean(
    design: TraitDesign, amounts: Floats, is_pooled: bool = True
) -> Posterior | None:
    """Return the posterior of an intercept and the effects. None where few amounts differ."""
    is_known = np.isfinite(amounts)
    weight, places = design.weight[is_known], design.places[is_known]
    if np.count_nonzero(weight) < _FEWEST or not np.ptp(amounts[is_known][weight > 0]):
        return None
    shares = amounts[is_known] / np.average(amounts[is_known], weights=weight)
    columns = np.column_stack([np.ones(len(design.profiles)), design.profiles])
    sizes, sums = (np.bincount(places, weight * each, len(columns)) for each in (1, shares))
    is_shared = np.append(False, design.are_segments & is_pooled)
    sds = np.where(is_shared, np.inf, priors.EFFECT_SD)
    point: Floats = np.zeros(len(sds))
    # The scatter about the effects sets how much the amounts are worth, so they come first.
    for _ in range(2):
        gaps = shares / np.exp(columns @ point)[places] - 1
        scatter = max(float(np.average(gaps**2, weights=weight)), 1e-4)
        regression = _GammaRegression(columns, sizes / scatter, sums / scatter)
        found = Posterior.of(regression, point, sds, [np.flatnonzero(is_shared)])
        point = found.mean
    return found


@dataclass(frozen=True)
class _GammaRegression:
    columns: Floats
    sizes: Floats
    sums: Floats

    def expand(self, point: Floats) -> tuple[float, Floats, Floats | None]:
        logs = self.columns @ point
        seen = self.sums * np.exp(-logs)
        return -float(seen.sum() + self.sizes @ logs), (seen - self.sizes) @ self.columns, None

    def hessian(self, point: Floats) -> Floats:
        return self.columns.T * (self.sums * np.exp(-self.columns @ point)) @ self.columns
