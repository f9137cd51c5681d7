"""Some of a list sample answered as they bought, and did not say so."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real, Texts
from surveyclv.data.customers import Recruited
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Response
from surveyclv.model.terms import State, Terms

TILL = "answers given at the till"
_LABEL = "till"


@dataclass(frozen=True)
class Till(Response):
    """Undeclared till respondents, who give the purchase in hand as their last and count it."""

    kind = "till"
    usual: float = 1.0
    """The value of the parameter at which about one answer in twenty comes that way."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = "As many answered at the till as if all who bought in this many weeks had too."
        return (
            Parameter(
                "till",
                priors.UNDECLARED_TILL._replace(median=self.usual),
                meaning,
                source=TILL,
                is_size=True,
            ),
        )

    def terms(self, terms: Terms) -> Terms:
        record = terms.record
        may_be = (terms.state == State.ANY) & (record.last_min == 0) & (record.count_max >= 1)
        chosen = terms.take(may_be & (record.repeat != 0) & (terms.label == ""))
        before = chosen.record.changed(
            recruited=Recruited.PURCHASE,
            last_max=np.inf,
            screened_days=np.inf,
            repeat=np.nan,
            count_min=np.maximum(chosen.record.count_min - 1, 0),
            count_max=chosen.record.count_max - 1,
        )
        is_new = (record.first_min == 0) & (record.first_max > 0) & (record.count_min <= 1)
        new = terms.take(may_be & is_new & (record.repeat != 1) & (terms.label == ""))
        return Terms.joined(
            [terms, chosen.read_as(before, State.BUYING, _LABEL), new.as_arriving(_LABEL)]
        )

    def weight(self, params: Params, label: Texts, last_days: Floats) -> Real:
        return np.where(label == _LABEL, params["till"], 1.0)
