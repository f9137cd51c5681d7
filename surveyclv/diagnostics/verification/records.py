"""A record's probability given its frame, as mpmath's integral over the ages that it allows."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
from mpmath import fp

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.diagnostics.verification.customer import Customer, Story
from surveyclv.model.ages import Ages
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.records import routes
from surveyclv.model.terms import State, Terms


class Records:
    """Reference probabilities of single records. `degree` is that of the tanh-sinh rule."""

    def __init__(self, model: Model, params: Params) -> None:
        self._model, self._params = model, params
        self._frames: dict[tuple[object, ...], float] = {}

    def probability(self, record: Customers, degree: int) -> float:
        """Return a record's chance given its frame, as a density in weeks for an exact date."""
        (route,) = routes(self._model, record)
        model = route.model
        unasked = model.arrivals.unasked(record)
        facts = {
            name: getattr(unasked, name).item()
            for name in ("first_min", "first_max", "screened_days", "recruited", "answered")
        }
        if record.first_unrecorded.item():
            facts |= {"first_unrecorded": 1, "counted_days": record.counted_days.item()}
        if (
            key := (model is self._model, route.engine, degree, *facts.values())
        ) not in self._frames:
            frame = Customers.of(last_min=0, last_max=math.inf, **facts)
            self._frames[key] = self._mass(model, frame, degree, route.joins_mid_cycle)
        return self._mass(model, record, degree, route.joins_mid_cycle) / self._frames[key]

    def log_timing(self, record: Customers) -> float:
        """Return the log-density of a tally's other purchase times, which closed forms include."""
        (route,) = routes(self._model, record)
        model = route.model
        has_first = (record.first_min < record.counted_days) | (record.first_unrecorded == 1)
        others = (record.count_min - 1 - has_first).item()
        if others <= 0 or not route.is_published_form:
            return 0.0
        days = np.array([np.minimum(record.first_min, record.counted_days), record.last_min])
        start, last = model.weeks_ago(self._params, days, record.answered).ravel()
        return fp.loggamma(others + 1) - others * math.log(start - last)

    def _mass(self, model: Model, record: Customers, degree: int, joins_mid_cycle: bool) -> float:
        terms = Terms.of(record)
        for part in model.survey_parts:
            terms = part.terms(terms)
        each = (terms.take(np.array([row])) for row in range(len(terms.row)))
        return sum(
            _Term(model, self._params, term, degree, joins_mid_cycle).total() for term in each
        )


class _Term:
    """One way in which a record can come about. Its facts are in days, as stated."""

    def __init__(
        self, model: Model, params: Params, term: Terms, degree: int, joins_mid_cycle: bool
    ) -> None:
        self.model, self.params, self.degree = model, params, degree
        self.own, self.label, self.state = term.record, term.label, State(term.state.item())
        self.low, self.high = self.own.last_min.item(), self.own.latest_max.item()
        self.window = self.own.counted_days.item()
        self.is_late = bool(self.own.first_unrecorded.item())
        self.cuts = [cut for part in model.survey_parts for cut in part.last_cuts]
        pace = self._pace_chances if self.own.has_pace.item() else None
        traits = model.process.traits(params)
        self.customers = [
            (
                share,
                Customer(
                    replace(traits, regularity=k), self.state, pace, degree + 1, joins_mid_cycle
                ),
            )
            for k, share in traits.cycles
        ]

    def total(self) -> float:
        first, oldest = self.own.first_min.item(), self.own.first_max.item()
        is_dated, total = self.low == self.high, 0.0
        if first == oldest or (self.is_late and is_dated):
            total += self._at_age(first, first)(self._weeks(first))
            first = self.window if self.is_late else oldest
        elif is_dated and first <= self.low < oldest:
            total += self._at_age(self.low, self.low)(self._weeks(self.low))
        cuts = (self.low, self.high, self.window, *self.cuts, *self.model.arrivals.steps)
        edges = sorted({first, *(cut for cut in (*cuts, oldest) if first < cut <= oldest)})
        for low, high in pairwise(edges):
            if low >= self.low:
                ends = [self._weeks(low), self._weeks(high)]
                total += fp.quad(self._at_age(low, high), ends, maxdegree=self.degree)
        return total

    def _at_age(self, low: float, high: float) -> Callable[[float], float]:
        """Return the integrand between two ages with no edge of an answer between them."""
        age, own = (low + high) / 2, self.own
        is_old = self.is_late and age > self.window
        ages = Ages(*(np.array([fact]) for fact in (0, low, high, low, self.is_late, is_old)))
        is_first_counted = age < self.window
        counts = own.count_min.item() - is_first_counted, own.count_max.item() - is_first_counted
        is_entered = is_old and own.count_min.item() > 1
        entered = self._weeks(own.first_min.item()) if is_entered else None
        story = Story(math.inf, self._weeks(self.window), *counts, entered=entered)

        stories: dict[Story, float] = {}
        if own.repeat.item() != 1 and (age == self.low or self.low < age < self.high):
            stories[story] = self._weight(age)
        if own.repeat.item() != 0 and self.low < age:
            if self.low == self.high:
                dated = replace(story, quiet=self._weeks(self.low), is_dated=True)
                stories[dated] = self._weight(self.low)
            # The last purchase is in a band if they were quiet for its near end but not its far.
            top = min(self.high, age)
            edges = sorted({self.low, top, *(cut for cut in self.cuts if self.low < cut < top)})
            for near, far in pairwise(edges):
                weight = self._weight((near + far) / 2)
                for days, sign in ((near, 1), (far, -1)):
                    quiet = replace(story, quiet=self._weeks(days)) if days < age else story
                    stories[quiet] = stories.get(quiet, 0.0) + sign * weight

        def integrand(T: float) -> float:
            rate = self.model.arrivals.rate(self.params, ages, np.array([T]))
            chance = sum(
                weight * share * customer.chance(each, T)
                for (each, weight), (share, customer) in product(stories.items(), self.customers)
                if weight
            )
            return chance if rate is None else chance * math.exp(rate.log.item())

        return integrand

    def _weeks(self, days: float) -> float:
        return self.model.weeks_ago(self.params, np.array([days]), self.own.answered).item()

    def _weight(self, last_days: float) -> float:
        days = np.array([0.0 if self.state >= State.BUYING else last_days])
        each = (part.weight(self.params, self.label, days) for part in self.model.survey_parts)
        return math.prod(float(np.sum(weight)) for weight in each)

    def _pace_chances(self, rates: Floats) -> Floats:
        band = np.array([self.own.pace_min, self.own.pace_max])
        each = (part.rate_weight(self.params, rates, band) for part in self.model.recall)
        return np.ravel(math.prod(each))
