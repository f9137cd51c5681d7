"""Regulars join a mailing list, and answer it, more readily than other customers."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Real
from surveyclv.data.customers import Customers, Recruited
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Histories, Response
from surveyclv.model.response.silence import CUTS, FADING, TYPICAL
from surveyclv.units import WEEK

VOLUNTEERS = "regulars being likelier to answer"
_RARE = "How readily someone on {} answers, against one with twice the purchases."
_FREQUENT = "The same among frequent buyers, of whom most who would join have done so."
_LAPSED = "The same two years after their last purchase, against at once."
# Two days that fall evenly in one stretch are a third of it apart.
_SPANS = np.maximum(TYPICAL[:, None] - TYPICAL, np.diff([0, *CUTS, 2 * TYPICAL[-1] - CUTS[-1]]) / 3)


def readiness(purchases: Floats, rare: Real, frequent: Real) -> Floats:
    """Return the chance of answering after so many purchases, up to a factor.

    Half the purchases multiply it by `rare` among rare buyers, and by `frequent` among others.
    """
    later = np.log2(1 + purchases / priors.FREQUENT_FROM)
    return np.exp(np.log(rare) * (later - np.log2(purchases)) - np.log(frequent) * later)


def credence(customers: Customers) -> Floats:
    """Return what each response counts for in a fit: 1, or less for a mailing list's beside others.

    No real list leans just as `Volunteers` says. At full weight, what that leaves unexplained would
    pull the fit away from the answers that need no correcting.
    """
    others = np.count_nonzero(customers.volunteered == 0)
    listed = priors.MEASURING_ANSWERS / (others + priors.MEASURING_ANSWERS)
    return np.where(customers.volunteered == 1, listed, 1.0)


@dataclass(frozen=True)
class Volunteers(Response):
    """The chance of answering grows with the purchases made, and fades as in `Silence`.

    A repeat buyer is taken to have made two, and those that their rate puts between the two.
    """

    kind = "volunteers"

    trust: float = 1.0
    """The factor on the SDs of the priors, which nears 1 as other data measure the bias."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                name,
                prior._replace(sd=prior.sd * self.trust),
                meaning,
                source=VOLUNTEERS,
                is_reined_in=self.trust < 1,
            )
            for name, prior, meaning in (
                ("mailing.rare", priors.RARE_ON_LIST, _RARE.format("a mailing list")),
                ("mailing.frequent", priors.FREQUENT_ON_LIST, _FREQUENT),
                ("mailing.lapsed", priors.LAPSED_ON_LIST, _LAPSED),
            )
        )

    @property
    def is_sound(self) -> bool:
        return 0 < self.trust <= 1

    @property
    def last_cuts(self) -> tuple[float, ...]:
        return CUTS

    def covers(self, customers: Customers) -> Bools:
        return customers.volunteered == 1

    def marks(self, histories: Histories) -> Floats:
        first, last = (np.digitize(days, CUTS) for days in (histories.first, histories.last))
        marks = [histories.is_repeat, histories.is_repeat * _SPANS[first, last], FADING[last]]
        return np.array(marks) * (self.covers(histories.record) & ~histories.is_buying)

    def rate_weight(self, params: Params, rates: Floats, marks: Floats) -> Floats:
        is_repeat, days, fading = marks
        rare, frequent, lapsed = (np.reshape(each, (-1, 1, 1)) for each in self._lean(params))
        purchases = 1 + is_repeat + rates[:, None] * days / WEEK
        return readiness(purchases, rare, frequent) * lapsed**fading

    def _lean(self, params: Params) -> list[Real]:
        return [params[each.name] for each in self.parameters]


@dataclass(frozen=True)
class PerhapsVolunteers(Volunteers):
    """A lean to regulars among respondents of unstated origin. `Silence` has their fading."""

    kind = "perhaps-volunteers"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = _RARE.format("a list of unknown kind")
        return (Parameter("rare_reply", priors.RARE_REPLY, meaning, source=VOLUNTEERS),)

    def covers(self, customers: Customers) -> Bools:
        return np.isnan(customers.volunteered) & (customers.recruited != Recruited.PURCHASE)

    def _lean(self, params: Params) -> list[Real]:
        return [params["rare_reply"], params["rare_reply"], 1.0]
