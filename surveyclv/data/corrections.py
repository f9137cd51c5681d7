"""What one brand's books show to be wrong with a survey's answers about every brand."""

from collections.abc import Mapping
from typing import NamedTuple

from surveyclv.arrays import Floats


class Factor(NamedTuple):
    """An uncertain multiplier, apart from the analysis that it came from."""

    estimate: float
    effects: Mapping[str, float]
    """The change in the factor's logarithm for one SD of each source of error."""
    by_chance: Floats
    outcomes: Floats


class Corrections(NamedTuple):
    buying: Factor | None = None
    """The factor on purchases."""
    price: Factor | None = None
    """The factor on the stated spend."""
