"""A brand's customers buy and leave somewhat as those of the other brands in its panel do."""

from dataclasses import dataclass, replace

from surveyclv.model.parameters import Parameter
from surveyclv.model.part import Recall
from surveyclv.model.priors import LogNormal
from surveyclv.model.processes.pareto_nbd import ParetoNBD

RATES = tuple(each for each in ParetoNBD().parameters if each.name in ParetoNBD.scales)


@dataclass(frozen=True)
class Likeness(Recall):
    """Priors on the `RATES` from a panel's other brands. The part changes no answer."""

    kind = "likeness"
    weeks_between: LogNormal
    weeks_stayed: LogNormal

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        priors = dict(zip(RATES, (self.weeks_between, self.weeks_stayed), strict=True))
        # The tails are heavy, so that a brand which is plainly unlike the rest stays so. The shapes
        # come too, since a what-if may put another process beside this part.
        return tuple(
            replace(each, prior=priors[each], is_robust=True) if each in priors else each
            for each in ParetoNBD().parameters
        )

    @property
    def is_sound(self) -> bool:
        return min(*self.weeks_between, *self.weeks_stayed) > 0

    @property
    def assumes(self) -> tuple[str, ...]:
        return (
            "Where its own buyers say little, rates of buying and leaving lean on the others'.",
        )
