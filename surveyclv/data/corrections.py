"""What one brand's books show to be wrong with a survey's answers about every brand."""

from collections.abc import Mapping
from typing import NamedTuple

from surveyclv.arrays import Floats


class Factor(NamedTuple):
    """An uncertain multiplier, apart from the analysis that it came from."""

    estimate: float
    effects: Mapping[str, float]
    """What one standard deviation of each source of error does to its logarithm."""
    by_chance: Floats
    outcomes: Floats


class Corrections(NamedTuple):
    buying: Factor | None = None
    """On purchases."""
    price: Factor | None = None
    """On the stated spend."""
