"""What every part of a model has in common, and the places where one can step in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from surveyclv.arrays import Bools, Floats, Real, Texts
from surveyclv.data.customers import Customers
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.terms import Terms

PARTS: dict[str, type[Part]] = {}
"""Every part by its kind, which is how a fit file names it."""


@dataclass(frozen=True)
class Part:
    """A part's fields are its settings, and are saved with a fit. What is estimated is not."""

    kind: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        if "kind" in vars(cls):
            PARTS[cls.kind] = cls

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return ()

    @property
    def is_sound(self) -> bool:
        """Whether settings of the right types, none below 0, also make sense together."""
        return True

    @property
    def assumes(self) -> tuple[str, ...]:
        """What anyone who uses a fit with this part should know, in whole sentences."""
        return ()


class Histories(NamedTuple):
    """Ways in which some answers can come about, each with its typical days ago."""

    record: Customers
    is_buying: Bools
    is_repeat: Bools
    first: Floats
    last: Floats


@dataclass(frozen=True)
class SurveyPart(Part):
    """A part that bears on answers. By default, each hook changes nothing."""

    bears_on_records: ClassVar[bool] = False

    @property
    def last_cuts(self) -> tuple[float, ...]:
        """The days since the last purchase at which `weight` steps."""
        return ()

    def terms(self, terms: Terms) -> Terms:
        """Return the terms, with any other way in which the same answers can come about."""
        return terms

    def weight(self, params: Params, label: Texts, last_days: Floats) -> Real:
        """Return the factor on terms with these labels and times since the last purchase."""
        return 1.0

    def marks(self, histories: Histories) -> Floats | None:
        """Return what `rate_weight` must know of each history, as rows, if it needs anything."""
        return None

    def rate_weight(self, params: Params, rates: Floats, marks: Floats) -> Floats:
        """Return the factor on customers with these marks, as (draws or 1, rates, marks)."""
        return np.ones((1, len(rates), marks.shape[1]))


@dataclass(frozen=True)
class Response(SurveyPart):
    """Some customers are likelier to answer than others. The population is what it was."""


@dataclass(frozen=True)
class Recall(SurveyPart):
    """Answers differ from the facts."""

    def true_days(self, params: Params, days: Floats) -> Floats:
        """Return how long ago it really was. The order of times must not change."""
        return days

    def count_factor(self, params: Params) -> Real:
        """Return the purchases counted for each one made, between the first and the last."""
        return 1.0
