"""Groups' figures, given that a gap which their draws leave open is known to be nil.

It is the ensemble Kalman update: each logarithm is regressed on its own group's gap.
"""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.groups.contrast import Contrast, Name


def conditioned(figure: Floats, gap: Floats) -> Floats:
    """Return a figure without what the gap explains. Both end in an estimate and its draws."""
    moves = gap[..., 1:] - gap[..., 1:].mean(axis=-1, keepdims=True)
    covariance = (np.log(figure[..., 1:] + 1e-200) * moves).sum(axis=-1, keepdims=True)
    return figure * np.exp(-gap * covariance / ((moves**2).sum(axis=-1, keepdims=True) + 1e-12))


@dataclass(frozen=True, eq=False)
class ConditionedContrast:
    contrast: Contrast
    gaps: Floats
    """Each group's gap from the books, as (groups, draws)."""

    def figure(self, name: Name, group: int) -> Floats:
        return conditioned(self.contrast.figure(name, group), self.gaps[group])

    @property
    def standing(self) -> Floats:
        return self.contrast.standing
