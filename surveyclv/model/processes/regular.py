"""Pareto/NBD with Erlang gaps between purchases, for customers who buy on a rough schedule."""

from dataclasses import dataclass, replace

from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.process import Traits

MOST_REGULAR = 12
# With regular gaps, nobody who stays is slow enough to pass for a one-time buyer.
_ONE_TIME = Parameter(
    "one_time", priors.ONE_TIME, "The odds that a new customer leaves straight after one purchase."
)


@dataclass(frozen=True)
class RegularParetoNBD(ParetoNBD):
    """As Platzer and Reutterer's (2016) Pareto/GGG, with one shape k, or two neighbouring ones."""

    kind = "regular"
    has_closed_form = has_closed_form_by_row = False
    regularity: float = 2
    joins_mid_cycle: bool = False
    """Whether anyone older than a log is at a random point between purchases when it begins.

    Otherwise their cycle is followed from their first purchase, which needs the slower grid.
    """

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*super().parameters, _ONE_TIME)

    @property
    def is_sound(self) -> bool:
        return 1 <= self.regularity <= MOST_REGULAR

    @property
    def assumes(self) -> tuple[str, ...]:
        return (
            "These customers buy more regularly than at random: each one's gaps between purchases "
            f"vary by about {self.regularity**-0.5:.0%}, against 100%. The forecast allows for it.",
        )

    def traits(self, params: Params) -> Traits:
        share = params["one_time"] / (1 + params["one_time"]) * min(self.regularity - 1, 1)
        return replace(super().traits(params), one_time=share, regularity=self.regularity)
