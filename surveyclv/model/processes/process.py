"""What a model of buying must supply. How customers were observed is no concern of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.model import priors
from surveyclv.model.distributions import BetaChance, GammaRate
from surveyclv.model.exact.histories import History
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Part
from surveyclv.numerics.log_value import LogValue


@dataclass(frozen=True)
class Span:
    """A stretch of the future, starting now, over which to count purchases."""

    weeks: float = np.inf
    discount: float = 0.0
    """The continuous rate per week."""


@dataclass(frozen=True)
class Traits:
    """How customers differ. Every probability and forecast follows from this."""

    buying: GammaRate
    leaving: GammaRate | BetaChance
    """A rate that runs all the time, or a chance at each repeat purchase."""
    one_time: Real | None = None
    """The share who leave straight after their first purchase, if any can."""
    regularity: float = 1
    """A purchase is every k-th event of a Poisson process with k times the purchase rate.

    Between two whole numbers, some customers have each.
    """

    @property
    def cycles(self) -> list[tuple[int, float]]:
        """Each whole k that customers have, with the share who have it."""
        lower, share = int(self.regularity), self.regularity % 1
        return [(lower, 1 - share), (lower + 1, share)] if share else [(lower, 1.0)]

    @property
    def quickest_change(self) -> Real:
        """Roughly the shortest time, in weeks, over which a probability changes much."""
        rates = [rate for rate in (self.buying, self.leaving) if isinstance(rate, GammaRate)]
        return reduce(np.minimum, [rate.quickest_change for rate in rates])


class ClosedForm(Protocol):
    """A process at given parameters, scoring exact records far faster than its traits can."""

    def likelihood(self, history: History, T: Floats) -> LogValue:
        """Return the probability, or density, of each history for a customer of age T."""

    def active(self, history: History, T: Floats) -> LogValue:
        """Return the likelihood jointly with still being a customer."""

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> LogValue:
        """Return the likelihood times the purchases then expected, with a row for each span."""


@dataclass(frozen=True)
class Published:
    """A model that `--model` can name."""

    name: str
    title: str
    reads: Literal["complete records", "dates", "answers", "whole histories", "periods"]
    """The data read. "whole histories" takes any dates, but only counts of a whole life."""


PUBLISHED: dict[str, tuple[Published, type[Process]]] = {}


@dataclass(frozen=True)
class Process(Part):
    published: ClassVar[tuple[Published, ...]] = ()
    has_closed_form: ClassVar[bool] = False
    has_closed_form_by_row: ClassVar[bool] = False
    """Whether the closed form also takes different `scales` for each customer."""
    scales: ClassVar[tuple[str | None, str]]
    """The parameters in proportion to which buying, if it varies, and leaving slow down."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        PUBLISHED.update({model.name: (model, cls) for model in vars(cls).get("published", ())})

    def traits(self, params: Params) -> Traits:
        raise NotImplementedError

    def shifted(self, params: Params, offsets: Floats | None) -> Params:
        """Return the parameters of customers with offsets on the logs of buying and of leaving."""
        if offsets is None:
            return params
        factors = zip(self.scales, np.exp(-offsets), strict=True)
        return {**params, **{name: params[name] * factor for name, factor in factors if name}}

    def start(self, between: float, age: float) -> dict[str, float]:
        """Return a first guess, from the usual weeks between purchases and since the first."""
        raise NotImplementedError

    def closed_form(self, params: Params, digits: int, with_gradient: bool) -> ClosedForm:
        raise NotImplementedError


def weak(name: str, prior: priors.LogNormal, meaning: str, per: str | None = None) -> Parameter:
    """Return a parameter whose prior only keeps it from running off to infinity."""
    return Parameter(name, prior, meaning, relative_to=per, is_prior_optional=True)


BUYING = (
    weak("r", priors.SHAPE, "How alike customers are in how often they buy. Higher is more alike."),
    weak(
        "alpha",
        priors.WEEKS_BETWEEN,
        "In weeks. Active customers buy r / alpha times a week.",
        per="r",
    ),
)


def gamma_rate(params: Params, shape: str, rate: str, with_gradient: bool = False) -> GammaRate:
    return GammaRate(params[shape], params[rate], (shape, rate) if with_gradient else None)
