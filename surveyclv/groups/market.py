"""Analysing each brand of a panel, with what is known of one of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.data.panel import penetration
from surveyclv.data.peers import Peers
from surveyclv.errors import FitError, InputError
from surveyclv.forecast.uncertain import ErrorModel
from surveyclv.groups.brand import B
from surveyclv.inference.composition import biases
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.estimation import Estimation, refit
from surveyclv.inference.posterior import DRAWS
from surveyclv.model.priors import LogNormal
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.silence import Silence
from surveyclv.options import option
from surveyclv.valuation.scale import buyers_and_others

FEWEST_BUYERS = 30
"""With fewer, a rival's figures would be the prior's, and would blur every share."""
_SIZES = ("customer_count", "active_customers")


@dataclass(frozen=True, eq=False)
class Borrowed:
    """What a rival's analysis takes from the user's own brand."""

    biases: Mapping[str, LogNormal] = field(default_factory=dict)
    """What its books show of each kind of bias, as a prior."""
    population_error: Floats | None = None

    def applied_to(self, estimation: Estimation) -> Estimation:
        """Return a rival's model, fitted again with the biases."""
        fit, estimates = estimation
        evidence = fit.require_evidence()
        parts = [
            replace(part, prior=self.biases[part.kind])
            for part in biases(evidence.model, evidence.customers)
            if isinstance(part, Telescoping | Silence) and part.kind in self.biases
        ]
        if not parts or fit.cautions:
            return estimation
        informed = refit(fit, *parts)
        return Estimation(informed, estimates and Estimates.of(informed, estimates.design))


@dataclass(frozen=True, eq=False)
class Market(Generic[B]):
    """The brands of one survey. What is `known`, apart from the population, is `peers.own`'s."""

    peers: Peers[Customers]
    analyse_one: Callable[[Customers, Mapping[str, Any], Borrowed], B]
    """It takes the keywords for what is known, as `analyse` does."""
    known: Mapping[str, Any]

    def __post_init__(self) -> None:
        given = [name for name, value in self.known.items() if value is not None]
        if self.peers.own is None and (own := [name for name in given if name != "population"]):
            names = ", ".join(f'"{name}"' for name in self.peers.samples)
            raise InputError(
                f"This survey is of several brands, so say whose {option(own[0])} that is with "
                f"{option('brand')}: {names}."
            )

    @cached_property
    def leading(self) -> tuple[str, B]:
        """The brand that was named or, failing that, the first that has figures."""
        if (own := self.peers.own) is not None:
            known = dict(self.known) | ({"population": None} if self._has_own_size else {})
            return own, self.analyse_one(self.peers.samples[own], known, Borrowed())
        failures = []
        for name, customers in self.peers.samples.items():
            try:
                analysis = self._unnamed(customers, self.known.get("population"), Borrowed())
            except (FitError, InputError) as error:
                failures.append(error)
                continue
            if not analysis.withheld:
                return name, analysis
            failures.append(FitError(analysis.withheld))
        raise failures[0]

    @cached_property
    def population(self) -> float | None:
        """As given, or as the own brand's size and its share of the respondents imply."""
        name, own = self.leading
        if given := self.known.get("population"):
            return float(given)
        share = penetration(self.peers.samples[name])
        if own.withheld or not share or not (own.known.has_size or own.known.ledger):
            return None
        size = own.valuation.scale.customers
        return None if size is None else float(size) / share

    @cached_property
    def shown(self) -> dict[str, LogNormal]:
        """The biases that the own brand's books show, by kind. That takes a size as well."""
        name, own = self.leading
        if own.withheld or not (own.known.ledger and own.valuation.forecast.draws):
            return {}
        if own.known.population:
            size = own.valuation.figures["total"]["customers"].estimate
            known = dict(self.known) | {"population": None, "customer_count": size}
            own = self.analyse_one(self.peers.samples[name], known, Borrowed())
        draws = None if own.withheld else own.valuation.forecast.draws
        if not (draws and draws.model.books and draws.model.books.has_size):
            return {}
        shown = {}
        for part in filter(None, (draws.model.part(Telescoping), draws.model.part(Silence))):
            place = draws.model.names.index(part.parameters[0].name)
            spread = np.linalg.norm(draws.moves[:, place])
            shown[part.kind] = LogNormal(float(np.exp(draws.estimate[place])), float(spread))
        return shown

    def rival(self, customers: Customers) -> B:
        """Return another brand's analysis, or raise FitError or InputError."""
        is_in_market = penetration(customers) is not None or self.known.get("population")
        population, error = self.population if is_in_market else None, None
        if population and not self.known.get("population"):
            # A population that rests on the own brand's share of respondents is as unsure as that.
            own = self.leading[1].valuation.forecast
            errors = ErrorModel(draws=DRAWS, seed=own.errors.seed + 1)
            buyers, others = buyers_and_others(own.customers, errors)
            people = 1 + others / buyers
            error = people.by_chance / people.estimate
        return self._unnamed(customers, population, Borrowed(self.shown, error))

    def _unnamed(self, customers: Customers, population: float | None, borrowed: Borrowed) -> B:
        if len(customers) < FEWEST_BUYERS:
            raise FitError(
                f"A brand needs {FEWEST_BUYERS} buyers among the respondents, not {len(customers)}."
            )
        return self.analyse_one(customers, {"population": population}, borrowed)

    @property
    def _has_own_size(self) -> bool:
        return any(map(self.known.get, _SIZES))
