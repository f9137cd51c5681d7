"""A model with its estimates, and what they were made from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.closures import Closures
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.inference.likelihood import Likelihood
from surveyclv.inference.limits import LIMITS, NO_DROPOUT
from surveyclv.inference.optimiser import Optimum
from surveyclv.inference.specification import Specification
from surveyclv.model.effects import Effects
from surveyclv.model.model import Model
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.recall.habit import Habit
from surveyclv.model.spend import Paces, SpendModel, fit_spend

_AMOUNTS = ("spend_min", "spend_max", "spend_first")


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a model of everyone together was fitted to. It is kept for ranges, and never saved."""

    customers: Customers
    specification: Specification
    """The fit's specification, still with any books."""
    likelihood: Likelihood
    places: Ints
    """Where each customer is among the likelihood's distinct ones."""
    optimum: Optimum

    @property
    def model(self) -> Model:
        return self.likelihood.model

    @property
    def kinds(self) -> Customers:
        return self.likelihood.customers

    @property
    def values(self) -> dict[str, float]:
        return self.model.values(self.optimum.point)

    @cached_property
    def paces(self) -> Paces:
        """Each customer's chance of being active and purchase rate, at the estimate."""
        return Paces.of(self.model, self.values, self.kinds).take(self.places)


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """A model's specification and its estimates. α and β are in weeks."""

    specification: Specification
    params: Mapping[str, float]
    stderr: Mapping[str, float | None] = field(default_factory=dict)
    """Standard errors. None for a parameter that ran to a limit, or was shrunk and held."""
    log_likelihood: float | None = None
    """The log-likelihood at the estimates, without the prior."""
    size: int | None = None
    """The number of customers fitted."""
    limit: str | None = None
    cautions: tuple[str, ...] = ()
    saved_spend: SpendModel | None = None
    effects: Effects | None = None
    evidence: Evidence | None = None

    @property
    def model(self) -> str:
        return self.specification.model

    @property
    def prior(self) -> str:
        return self.specification.prior

    @property
    def by_period(self) -> PeriodProcess | None:
        """The fit's process if customers give or pay by the period, or else None."""
        process = self.specification.composed.process
        return process if isinstance(process, PeriodProcess) else None

    @property
    def has_lifetime(self) -> bool:
        """Whether customers leave, so that value for life can be told."""
        return self.limit != NO_DROPOUT

    @property
    def notes(self) -> tuple[str, ...]:
        """What anyone who uses this fit should know, in whole sentences."""
        return (*self.cautions, *([LIMITS[self.limit]] if self.limit else []), *self.assumes)

    @property
    def assumes(self) -> tuple[str, ...]:
        return tuple(note for part in self.specification.composed.parts for note in part.assumes)

    @cached_property
    def spend(self) -> SpendModel | None:
        """The model of spend on one purchase, where the data had amounts."""
        if self.saved_spend or not self.evidence:
            return self.saved_spend
        customers = self.evidence.customers
        return fit_spend(
            customers, self._paces(customers), is_published=self.specification.is_named
        )

    def kinds(self, customers: Customers) -> tuple[Customers, Ints]:
        """Return the distinct records that this fit sees, and where each customer is among them."""
        if self.effects:
            buying, leaving, _ = self.effects.on(customers)
            customers = customers.changed(buying_offset=buying, leaving_offset=leaving)
        return self.specification.distinct(customers)

    def applied_to(self, observed: Customers) -> tuple[Model, dict[str, float]]:
        """Return the model and its values, on these customers' day and able to read their paces."""
        model = self.specification.composed
        clock = replace(model.clock, closed=Closures.of(observed.audit) or model.clock.closed)
        model = model.with_parts(clock.on(observed.as_of))
        if observed.has_pace.any() and not model.part(Habit):
            model = model.with_parts(Habit())
        return model, model.values(model.point(self.params)) | dict(self.params)

    def spend_of(self, customers: Customers, given: float | None = None) -> Floats | None:
        """Return each customer's expected spend on one purchase, where anything is known of it."""
        if given is not None:
            return np.broadcast_to(given, len(customers))
        paces = self._paces(customers)
        if not (model := self.spend or fit_spend(customers, paces)):
            return None
        if not self.effects:
            return model.expected(customers, paces)
        # Each is judged against what is usual for their traits.
        factors = np.exp(self.effects.on(customers)[2])
        amounts = {name: getattr(customers, name) / factors for name in _AMOUNTS}
        return factors * model.expected(customers.changed(**amounts), paces)

    def amounts(self, customers: Customers) -> Floats:
        """Return what each customer's own record shows of a purchase's amount, or else NaN."""
        if self.spend is None:
            return np.full(len(customers), np.nan)
        return self.spend.shown(customers, self._paces(customers))

    def require_evidence(self) -> Evidence:
        if self.evidence is None:
            raise InputError("A saved fit holds no customers. Fit them again to get intervals.")
        return self.evidence

    def _paces(self, customers: Customers) -> Paces | None:
        """Return the paces that turn a period's spend into one purchase's, or None if unneeded."""
        if not customers.spend_days.any():
            return None
        if (evidence := self.evidence) and evidence.customers is customers and not self.effects:
            return evidence.paces
        kinds, places = self.kinds(customers)
        return Paces.of(*self.applied_to(kinds), kinds).take(places)
