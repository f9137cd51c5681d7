"""A model: the parts that it is composed of, and the parameters that they declare."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.model.arrivals.observed import Arrivals
from surveyclv.model.books import Books
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.parameters import Parameter, Params, Prior
from surveyclv.model.part import Part, Recall, Response, SurveyPart
from surveyclv.model.processes.process import Process
from surveyclv.units import WEEK

P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Model:
    """The parts of a model. A point is a row with the logarithm of each `free` parameter."""

    process: Process
    arrivals: Arrivals = field(default_factory=Arrivals)
    clock: Clock = field(default_factory=Clock)
    response: tuple[Response, ...] = ()
    recall: tuple[Recall, ...] = ()
    books: Books | None = None
    fixed: Mapping[str, float] = field(default_factory=dict)
    """Parameters that are held at a value, as in a what-if."""

    @property
    def survey_parts(self) -> tuple[SurveyPart, ...]:
        return (*self.response, *self.recall)

    @property
    def parts(self) -> tuple[Part, ...]:
        books = (self.books,) if self.books else ()
        return (self.process, self.arrivals, self.clock, *self.survey_parts, *books)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {each.name: each for part in self.parts for each in part.parameters}

    @cached_property
    def free(self) -> tuple[Parameter, ...]:
        return tuple(each for each in self.parameters.values() if each.name not in self.fixed)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.free)

    @property
    def is_published(self) -> bool:
        """Whether every free parameter is of a model whose published fits it must reproduce."""
        return all(each.is_prior_optional for each in self.free)

    def part(self, kind: type[P]) -> P | None:
        return next((part for part in self.parts if isinstance(part, kind)), None)

    def with_parts(self, *parts: Part) -> Model:
        """Return the model with each part in its place, instead of any of the same kind."""
        model = self
        for part in parts:
            match part:
                case Process():
                    model = replace(model, process=part)
                case Arrivals():
                    model = replace(model, arrivals=part)
                case Clock():
                    # Closures are facts, which hold in any season.
                    closed = part.closed or model.clock.closed
                    model = replace(model, clock=replace(part, closed=closed) if closed else part)
                case Response():
                    model = replace(model, response=_with(model.response, part))
                case Recall():
                    model = replace(model, recall=_with(model.recall, part))
                case Books():
                    model = replace(model, books=part)
        return model

    def fixing(self, **values: float) -> Model:
        return replace(self, fixed={**self.fixed, **values})

    def for_records(self) -> Model:
        """Return the model without what bears on answers alone."""
        kept = tuple(part for part in self.recall if part.bears_on_records)
        return replace(self, response=(), recall=kept)

    def prior(self, is_weak: bool = True) -> Prior:
        return Prior(self.free, self.fixed, is_weak)

    def point(self, values: Mapping[str, float]) -> Floats:
        """Return the point with these values, and the prior's for any that are missing."""
        found = {**self.fixed}
        for each in self.free:
            usual = each.prior.median * (found[each.relative_to] if each.relative_to else 1)
            found[each.name] = values.get(each.name, usual)
        return np.log([found[name] for name in self.names])

    def values(self, point: Floats) -> dict[str, float]:
        """Return every parameter's value at one point."""
        found = dict(zip(self.names, np.exp(point).tolist(), strict=True)) | dict(self.fixed)
        return {name: found[name] for name in self.parameters}

    def params(self, points: Floats) -> dict[str, Real]:
        """Return the parameters at many points, as columns. Any that move records use row 0."""
        params: dict[str, Real] = {**self.values(points[0])}
        if len(points) > 1:
            columns = zip(self.free, np.exp(points).T[..., None], strict=True)
            params |= {each.name: column for each, column in columns if not each.moves_records}
        return params

    def alike(self, points: Floats) -> Iterator[Ints]:
        """Yield the rows of each group of points that read records alike, the first row's first."""
        moving = points[:, [each.moves_records for each in self.free]]
        waiting = np.arange(len(points))
        while len(waiting):
            is_alike = (moving[waiting] == moving[waiting[0]]).all(axis=1)
            yield waiting[is_alike]
            waiting = waiting[~is_alike]

    def weeks_ago(self, params: Params, days: Floats, answered: Real = 0.0) -> Floats:
        """Return the business weeks for which stated `days` stand, back from each response."""
        for part in self.recall:
            days = part.true_days(params, days)
        if self.clock.is_steady:
            return days / WEEK
        now, then = (self.clock.elapsed(params, -ago) for ago in (answered, answered + days))
        return (now - then) / WEEK


def _with(parts: tuple[P, ...], part: P) -> tuple[P, ...]:
    return (*(each for each in parts if each.kind != part.kind), part)
