"""How far a part of a model counts, so that none is switched on or off by one more answer."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import expit

from surveyclv.model.priors import NEGLIGIBLE_CHANCE

NOTABLE = 0.05
"""Whatever moves a figure by more than this share is named in the notes."""


def weight_of_chance(chance: float) -> float:
    """Return a part's weight, which follows its chance but reaches 0 and 1 (equation 25)."""
    return float(np.interp(chance, [NEGLIGIBLE_CHANCE, 1 - NEGLIGIBLE_CHANCE], [0, 1]))


def weight_of_gain(gain: float, even: float, power: float = 2) -> float:
    """Return a part's weight from its gain in log-likelihood: ½ at `even` (equation 24).

    The odds go as a power of the gain, and not as its exponential. Real data never fit exactly,
    so a gain varies from sample to sample in proportion to its size.
    """
    return weight_of_chance(expit(power * math.log(max(gain, 1e-9) / even)))


def shrunk(estimate: float, error: float, usual: float, spread: float) -> float:
    """Return the posterior median of a positive quantity with a log-normal prior about `usual`.

    `error` is the estimate's relative standard error, and `spread` the prior's.
    """
    trust = spread**2 / (spread**2 + error**2)
    return float(estimate**trust * usual ** (1 - trust))


def nearly_whole(number: float) -> float:
    """Return a continuous stand-in for `round`, which moves in the middle half of each step."""
    return math.floor(number) + float(np.interp(number % 1, [0.25, 0.75], [0, 1]))
