"""Arrivals as the sample shows them. Other kinds build on this."""

from dataclasses import dataclass

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.model.ages import Ages
from surveyclv.model.parameters import Params
from surveyclv.model.part import Part
from surveyclv.numerics.log_value import LogValue


@dataclass(frozen=True)
class Arrivals(Part):
    """Each customer's first purchase is taken as given, and as even within its band."""

    kind = "observed"

    @property
    def steps(self) -> tuple[float, ...]:
        """The ages, in days, at which the rate jumps."""
        return ()

    def cuts(self, customers: Customers) -> tuple[float, ...]:
        """Return ages between which the rate can be taken as constant."""
        return self.steps

    def rate(
        self, params: Params, ages: Ages, T: Floats, with_gradient: bool = False
    ) -> LogValue | None:
        """Return the relative rate T weeks ago, for T within `ages`. None means 1."""
        return None

    def unasked(self, customers: Customers) -> Customers:
        """Return the customers without those facts of the first purchase that this part models."""
        if not customers.first_unrecorded.any():
            return customers
        return customers.changed(first_min=customers.first_min * (1 - customers.first_unrecorded))
