"""How fast a business won customers, which matters only where sign-up dates are unknown."""

from typing import ClassVar

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.models.process import Params
from surveyclv.numerics.logs import Log
from surveyclv.units import WEEK, YEAR


class Arrivals:
    """New customers grow by the factor `growth` a year, from `earlier` times the level before
    the records began."""

    names: ClassVar[tuple[str, ...]] = ("growth", "earlier")

    def __init__(self, params: Params, with_slopes: bool = False) -> None:
        self.growth, self.earlier = (params.get(name, 1.0) for name in self.names)
        self.with_slopes = with_slopes

    def at(self, T: Floats, is_before_records: Bools) -> Log:
        """The rate T weeks ago, as a multiple of today's."""
        years, step = T * (WEEK / YEAR), is_before_records.astype(float)
        value = step * np.log(self.earlier) - years * np.log(self.growth)
        return Log(value, {"growth": -years, "earlier": step} if self.with_slopes else {})
