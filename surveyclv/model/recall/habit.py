"""An answer to "how often?" is a noisy reading of the purchase rate."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from surveyclv.arrays import Floats, Real, Texts
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Histories, Recall
from surveyclv.model.terms import State, Terms
from surveyclv.numerics.log_value import LogValue
from surveyclv.units import WEEK, YEAR

STATED_PACE = "an overstated or understated habit"
BIAS = Parameter(
    "pace_bias", priors.PACE_BIAS, "The stated pace over the true one.", source=STATED_PACE
)
_NOISE = Parameter(
    "pace_noise", priors.PACE_NOISE, "How far one person's stated pace is off, in logs."
)
_LAPSED = (
    Parameter(
        "old_habit",
        priors.LAPSED_HABIT,
        "The odds that someone who has left gives their old habit.",
    ),
    Parameter(
        "no_habit",
        priors.LAPSED_HABIT,
        "The odds that they state the lowest pace, whatever it was.",
    ),
)
_LAST_YEAR = "last year's pace"


@dataclass(frozen=True)
class Habit(Recall):
    """The stated pace is log-normal about the rate.

    Someone who has left gives their old habit, the lowest answer, or what they bought last year.
    """

    kind = "habit"
    has_lapsed: bool = True
    """Whether anyone who has left could have answered."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (BIAS, _NOISE, *_LAPSED * self.has_lapsed)

    def terms(self, terms: Terms) -> Terms:
        is_open = terms.record.has_pace & (terms.state == State.ANY)
        if not is_open.any():
            return terms
        stated = terms.take(is_open)
        record, lowest = stated.record, stated.take(stated.record.pace_min == 0)
        counted = record.without_paces().changed(
            count_min=np.ceil(record.pace_min),
            count_max=np.ceil(record.pace_max) - 1,
            counted_days=YEAR,
        )
        last_year = stated.read_as(counted, State.GONE, _LAST_YEAR)
        return Terms.joined(
            [
                terms.take(~is_open),
                stated.read_as(record, State.ACTIVE, ""),
                stated.read_as(record, State.GONE, "old_habit"),
                lowest.read_as(lowest.record.without_paces(), State.GONE, "no_habit"),
                last_year.take(counted.count_min <= counted.count_max),
            ]
        )

    def weight(self, params: Params, label: Texts, last_days: Floats) -> Real:
        odds = {each.name: params.get(each.name, each.prior.median) for each in _LAPSED}
        odds[_LAST_YEAR] = 1.0
        whole = sum(odds.values())
        return np.select([label == name for name in odds], [o / whole for o in odds.values()], 1.0)

    def marks(self, histories: Histories) -> Floats | None:
        record = histories.record
        return np.array([record.pace_min, record.pace_max]) if record.has_pace.any() else None

    def rate_weight(self, params: Params, rates: Floats, marks: Floats) -> Floats:
        """Return the chance of stating each band of pace."""
        bias, noise = (np.reshape(params[each.name], (-1, 1, 1)) for each in (BIAS, _NOISE))
        # The bias is in the mean, so that noise alone moves no total.
        centre = np.log(bias * rates[:, None] * YEAR / WEEK) - noise**2 / 2
        edges, places = np.unique(marks, return_inverse=True)
        z = (LogValue.of(edges).log - centre) / noise
        # Tails are subtracted from tails, so that neither side loses its digits.
        tail, is_above = ndtr(-np.abs(z)), z > 0
        signed, (below, above) = np.where(is_above, -tail, tail), places.reshape(2, -1)
        return (
            signed[..., above] - signed[..., below] + (is_above[..., above] ^ is_above[..., below])
        )
