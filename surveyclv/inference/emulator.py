"""A costly log-posterior at many points, from its values and gradients at a few."""

from itertools import product

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.inference.newton import Objective

_DEGREE = 4
_EQUATIONS_PER_TERM = 2
# In the log, at the peak. It is wider lower down, where few draws fall.
_TOLERANCE = 0.1
_NEGLIGIBLE_FALL = 15


class Emulator:
    """A polynomial around the peak, which knows where it cannot be trusted.

    Points are placed at `centre + z @ root.T`, where z is roughly standard normal.
    """

    def __init__(self, objective: Objective, centre: Floats, root: Floats) -> None:
        self._centre, self._root, size = centre, root, len(centre)
        every = np.array(list(product(range(_DEGREE + 1), repeat=size)))
        self._powers = every[every.sum(axis=1) <= _DEGREE]
        count = _EQUATIONS_PER_TERM * len(self._powers) // (size + 1)
        z = 1.4 * np.random.default_rng(0).standard_normal((count, size))
        values, gradients = objective(centre + z @ root.T)
        # An impossible point leaves every height in doubt.
        values = np.where(np.isfinite(values), values, np.nan)

        slopes = [self._terms(z, step) * (self._powers @ step) for step in np.eye(size, dtype=int)]
        miss = np.tile(_likely_miss(z), size + 1)
        design = np.vstack([self._terms(z), *slopes]) / miss[:, None]
        seen = np.concatenate([values - values.max(), *(gradients @ root).T]) / miss
        self._inverse, self._top = np.linalg.pinv(design), values.max()
        self._coefficients = self._inverse @ seen
        self._noise = np.linalg.norm(design @ self._coefficients - seen)
        self._noise /= np.sqrt(len(seen) - len(self._powers))

    def __call__(self, points: Floats) -> tuple[Floats, Bools]:
        """The heights, and which of them are in doubt."""
        z = np.linalg.solve(self._root, (points - self._centre).T).T
        terms = self._terms(z)
        heights = terms @ self._coefficients
        error = self._noise * np.hypot(
            _likely_miss(z), np.linalg.norm(terms @ self._inverse, axis=1)
        )
        is_sure = (error < _TOLERANCE * (1 - heights.clip(max=0) / 4)) | (
            heights + 5 * error < -_NEGLIGIBLE_FALL
        )
        return heights + self._top, ~is_sure

    def _terms(self, z: Floats, lowered: Floats | int = 0) -> Floats:
        powers = z[..., None] ** np.arange(_DEGREE + 1)
        return powers[:, range(z.shape[1]), np.maximum(self._powers - lowered, 0)].prod(axis=-1)


def _likely_miss(z: Floats) -> Floats:
    """The first term left out grows as the next power of the distance."""
    return (1 + (z**2).sum(axis=1) / 4) ** ((_DEGREE + 1) / 2)
