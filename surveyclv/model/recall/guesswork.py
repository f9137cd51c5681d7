"""Some counts are guesses, which say nothing of what was bought."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real, Texts
from surveyclv.model import priors
from surveyclv.model.parameters import Params
from surveyclv.model.part import Recall
from surveyclv.model.terms import State, Terms

_COUNTED, _GUESSED = "counted", "guessed"


@dataclass(frozen=True)
class Guesswork(Recall):
    """A mixture in which a `share` of counts are guesses: none at 0, and all at 1."""

    kind = "guesswork"
    share: float

    @property
    def is_sound(self) -> bool:
        return 0 < self.share < 1

    def terms(self, terms: Terms) -> Terms:
        is_counted = terms.record.has_count & (terms.state == State.ANY) & (terms.label == "")
        if not is_counted.any():
            return terms
        own = terms.take(is_counted)
        counted = own.read_as(own.record, State.ANY, _COUNTED)
        guessed = own.read_as(own.record.without_counts(), State.ANY, _GUESSED)
        return Terms.joined([terms.take(~is_counted), counted, guessed])

    def weight(self, params: Params, label: Texts, last_days: Floats) -> Real:
        weights = [1 - self.share, self.share * priors.GUESS_CHANCE]
        return np.select([label == _COUNTED, label == _GUESSED], weights, 1.0)
