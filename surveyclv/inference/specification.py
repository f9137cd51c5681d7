"""What a fit is of: a published model, what it reads of each customer, and any parts added."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.customers import Customers, Recruited, effective_weights
from surveyclv.data.cycle import Cycle
from surveyclv.data.distinct import distinct
from surveyclv.data.whole_periods import in_whole_periods
from surveyclv.errors import InputError
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.model import Model
from surveyclv.model.part import Part
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.process import PUBLISHED, Published
from surveyclv.model.response.volunteers import credence
from surveyclv.options import option
from surveyclv.units import MONTH

PRIORS = ("weak", "none")
MOST_PURCHASES = 1_000_000
WIDEST_COUNT_BAND = 1000


@dataclass(frozen=True)
class Specification:
    model: str
    prior: str
    counts: bool = True
    """Whether counts of purchases are read, in the fit and for whoever is scored later."""
    parts: tuple[Part, ...] = ()
    held: Mapping[str, float] = field(default_factory=dict)
    """The parameters of parts that the data only partly support, at their shrunken values."""
    is_named: bool = field(default=True, compare=False)
    """Whether the user named the model, so that spend too is fitted just as published."""

    def __post_init__(self) -> None:
        for name, allowed in (("model", sorted(PUBLISHED)), ("prior", PRIORS)):
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f'There is no {name} "{value}". Choose from {", ".join(allowed)}.')

    @classmethod
    def choose(
        cls, customers: Customers, model: str | None, prior: str | None, counts: bool
    ) -> Specification:
        """Return the model asked for, if it suits these customers, or else the one that does."""
        is_dated, is_complete = bool(customers.is_dated.all()), customers.design.is_complete
        is_named = model is not None
        has_more = (counts and customers.has_count.any()) or customers.has_pace.any()
        if model is None and (cycle := customers.cycle):
            model = "subscription" if cycle.is_contract else "bg-bb"
        elif model is None and is_complete and counts:
            model = "pareto-nbd"
        elif model is None:
            model = "recency-only" if is_dated and not has_more else "interval"
        reads = cls(model.lower(), "weak").published.reads
        is_classic = is_complete and reads in ("complete records", "whole histories")
        if reads == "periods":
            is_classic = is_complete and (counts or model.lower() == "subscription")
        prior = (prior or ("none" if is_classic else "weak")).lower()

        if reads == "complete records" and not (is_complete and counts):
            instead = "recency-only" if is_dated else "interval"
            raise InputError(
                f"The {model} model needs exact dates and an exact count of purchases for every "
                f"customer. Use {option('model', instead)}, or leave {option('model')} out."
            )
        if reads == "dates" and not is_dated:
            raise InputError(
                f"The {model} model needs the exact date of each first and last purchase. Use "
                f"{option('model', 'interval')} for bands, or leave {option('model')} out."
            )
        # With the counts of a complete record, the interval model would be plain Pareto/NBD.
        counts = counts and not (reads == "answers" and is_complete)
        return cls(model.lower(), prior, counts, is_named=is_named)

    @property
    def published(self) -> Published:
        return PUBLISHED[self.model][0]

    @cached_property
    def composed(self) -> Model:
        return Model(PUBLISHED[self.model][1]()).with_parts(*self.parts).fixing(**self.held)

    @property
    def is_weak(self) -> bool:
        return self.prior == "weak"

    def adding(self, *parts: Part) -> Specification:
        return replace(self, parts=(*self.parts, *parts))

    def without(self, *kinds: type[Part]) -> Specification:
        """Return the specification with no part of these kinds."""
        parts = tuple(part for part in self.parts if not isinstance(part, kinds))
        names = {each.name for part in parts for each in part.parameters}
        return replace(self, parts=parts, held={n: v for n, v in self.held.items() if n in names})

    def kinds(self, customers: Customers) -> tuple[Customers, Ints]:
        """Return the distinct records that are observed, and where each customer is among them."""
        weight = effective_weights(customers.weight) * credence(customers)
        return self.distinct(replace(customers, weight=weight))

    def distinct(self, customers: Customers) -> tuple[Customers, Ints]:
        """Return the distinct records as `kinds` does, but with the weights left unscaled."""
        if self.published.reads != "periods":
            return distinct(self.observed(customers))
        # Periods leave few distinct records, so a large table is collapsed before it is converted.
        given, places = distinct(customers)
        kinds, kind = distinct(self.observed(given))
        return kinds, kind[places]

    def observed(self, customers: Customers) -> Customers:
        """Return the customers as this model sees them: each the same, whoever is beside them."""
        customers, arrivals = self.readable(customers), self.composed.arrivals
        is_open = customers.first_max_inferred
        if isinstance(arrivals, Levels) and arrivals.is_opening_booked and is_open is not None:
            oldest = np.maximum(
                customers.first_max, is_open * (arrivals.edges[-1] - customers.answered)
            )
            customers = customers.changed(first_max=oldest)
        return _as_of_one_day(customers, self.composed) if customers.answered.any() else customers

    def readable(self, customers: Customers) -> Customers:
        """Return the customers with only the facts that the published model reads."""
        customers = replace(customers, history=None)
        if self.published.reads == "periods":
            return self._by_period(customers)
        if customers.cycle:
            assert customers.audit
            customers = replace(customers, audit=replace(customers.audit, cycle=None))
        if customers.has_count.any():
            customers = self._with_readable_counts(customers)
        if customers.has_pace.any():
            # A count says the same thing better.
            customers = customers.without_paces(
                customers.has_count | (self.published.reads == "dates")
            )
        return customers

    def _by_period(self, customers: Customers) -> Customers:
        process, cycle = self.composed.process, customers.cycle
        assert isinstance(process, PeriodProcess)
        if customers.audit and not (cycle and cycle.months == process.months):
            raise InputError(
                f"This {self.model} model is of customers who pay at most once in a "
                f"{(name := Cycle(process.months).name)}. Give {option('period', name)}."
            )
        if not self.counts:
            customers = self._with_readable_counts(customers)
        grace = cycle.grace_days if cycle and process.is_contract else 0
        return in_whole_periods(customers, Cycle(process.months, process.is_contract, grace))

    def _with_readable_counts(self, customers: Customers) -> Customers:
        reads = self.published.reads
        if self.counts and reads in ("complete records", "answers"):
            return _checked(customers)
        if customers.design.is_late:
            raise InputError(
                f"The {self.model} model cannot allow for customers who may be older than the log. "
                f"Leave {option('model')} out, give {option('signups')}, or give the log's first "
                f"day as {option('opened')} to take everyone for new."
            )
        if not self.counts or reads == "dates":
            return customers.without_counts()
        is_whole = (customers.count_min == customers.count_max) & customers.has_exact_dates
        is_whole &= customers.counted_days > customers.first_max
        is_read = is_whole | (customers.recruited != Recruited.LIST) | ~customers.has_last
        return _checked(customers if is_read.all() else customers.without_counts(~is_read))


def _as_of_one_day(customers: Customers, model: Model) -> Customers:
    """Return the customers with response days rounded to the month, or to 0 without seasons."""
    first_max = customers.first_max
    if isinstance(model.arrivals, Levels):
        age = model.arrivals.edges[-1]
        is_oldest = (first_max + customers.answered >= age - 1) & (customers.first_min < first_max)
        first_max = np.where(is_oldest, np.maximum(age, first_max), first_max)
    month = 0 if model.clock.is_steady else (customers.answered // MONTH + 0.5) * MONTH
    return customers.changed(first_max=first_max, answered=month * (customers.answered > 3))


def _checked(customers: Customers) -> Customers:
    width = np.nan_to_num(customers.count_max - customers.count_min, posinf=0)
    if customers.count_min.max() > MOST_PURCHASES or width.max() > WIDEST_COUNT_BAND:
        raise InputError(
            f"A customer can have at most {MOST_PURCHASES:,} purchases, and a closed band of "
            f"counts can span at most {WIDEST_COUNT_BAND:,}. Check that the column holds counts."
        )
    return customers
