"""Analysing each brand of a panel, with what is known of one of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.corrections import Corrections
from surveyclv.data.customers import Customers
from surveyclv.data.panel import penetration
from surveyclv.data.peers import Peers
from surveyclv.errors import FitError, InputError
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.groups.borrowing import biases_in, likenesses, reply_rate, with_biases
from surveyclv.groups.brand import B, Fitted
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.estimation import Estimation, refit
from surveyclv.inference.posterior import DRAWS
from surveyclv.inference.result import Evidence, FittedModel
from surveyclv.model import priors
from surveyclv.model.recall.likeness import Likeness
from surveyclv.options import option
from surveyclv.valuation.corrections import common_share, factor_of
from surveyclv.valuation.scale import buyers_and_others

FEWEST_BUYERS = 30
"""The fewest buyers for another brand's figures. With fewer, they would be the prior's."""
_SIZES = ("customer_count", "active_customers")


@dataclass(frozen=True, eq=False)
class Borrowed:
    """What a brand's analysis takes from the rest of its panel."""

    corrections: Corrections | None = None
    """The factors from another brand's books. None for a business that is not in a panel."""
    population_error: Floats | None = None
    estimation: Estimation | None = None
    """The brand's model, where that has been fitted already."""


_NOTHING_YET = Borrowed(Corrections())


@dataclass(frozen=True, eq=False)
class Market(Generic[B]):
    """The brands of one survey. What is `known`, apart from the population, is `peers.own`'s."""

    peers: Peers[Customers]
    analyse_one: Callable[[Customers, Mapping[str, Any], Borrowed], B]
    """Analyses one brand, given the keywords for what is known as `analyse` takes them."""
    known: Mapping[str, Any]
    seed: int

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
            return own, self.analyse_one(self.peers.samples[own], known, _NOTHING_YET)
        failures = []
        for name in self.peers.samples:
            try:
                analysis = self.rival(name)
            except (FitError, InputError) as error:
                failures.append(error)
                continue
            if not analysis.withheld:
                return name, analysis
            failures.append(FitError(analysis.withheld))
        raise failures[0]

    @cached_property
    def population(self) -> float | None:
        """The market's size: as given, or as the named brand's size and penetration imply."""
        if given := self.known.get("population"):
            return float(given)
        if not ((own := self._own) and (own.known.has_size or own.known.ledger)):
            return None
        size, share = own.valuation.scale.customers, penetration(own.customers)
        if not (size and share):
            return None
        return float(size) * (reply_rate(self._booked) if self._booked else 1) / share

    @cached_property
    def biases(self) -> dict[str, priors.LogNormal]:
        """The biases of the answers, by parameter, as the named brand's books showed them."""
        draws = self._own and self._own.valuation.forecast.draws
        return biases_in(self._booked, draws) if self._booked and draws else {}

    @cached_property
    def gaps(self) -> dict[str, tuple[Uncertain, float]]:
        """The own brand's books over its answers, and the share of that which all brands have.

        They are by the fields of `Corrections`, and are what the `biases` leave unexplained.
        """
        own, gaps = self._own, {}
        if not (own and (ledger := own.known.ledger)):
            return {}
        if buying := own.valuation.scale.buying:
            books = self._booked and self._booked.model.books
            error = priors.LEVEL_ERROR if ledger.order_value else priors.PRICED_LEVEL_ERROR
            # A fit that knew the size has already put chance down to that brand's customers.
            gaps["buying"] = buying, 1 if books and books.has_size else common_share(buying, error)
        if price := own.valuation.price_level:
            gaps["price"] = price, common_share(price, priors.PRICED_LEVEL_ERROR)
        return gaps

    def order(self, name: str) -> Ints:
        """Return the order in which a brand's draws from chance meet those of the others.

        With one seed they would all rise and fall together.
        """
        rng = np.random.default_rng([self.seed, 9, list(self.peers.samples).index(name)])
        return np.arange(DRAWS) if name == self.peers.own else rng.permutation(DRAWS)

    def rival(self, name: str) -> B:
        """Return another brand's analysis, or raise FitError or InputError."""
        customers, estimation = self.peers.samples[name], self._first[name]
        if isinstance(estimation, Exception):
            raise estimation
        if estimation and name in self._likenesses:
            estimation = _with_effects(refit(estimation[0], self._likenesses[name]), estimation)
        is_in_market = penetration(customers) is not None or self.known.get("population")
        population, error = self.population if is_in_market else None, None
        if population and estimation and self.biases:
            # The lapsed customers who are missing are in the panel, among those who say "never".
            population /= reply_rate(estimation.marginal.require_evidence())
        if population and self._own and not self.known.get("population"):
            # A population that rests on the own brand's share of respondents is as unsure as that.
            errors = ErrorModel(draws=DRAWS, seed=self.seed + 1)
            buyers, others = buyers_and_others(self._own.valuation.forecast.customers, errors)
            people = 1 + others / buyers
            error = people.by_chance / people.estimate
        # Once they are put in the rival's order, these draws are the own brand's again.
        order = np.argsort(self.order(name))
        factors = {kind: factor_of(*gap, order) for kind, gap in self.gaps.items()}
        borrowed = Borrowed(Corrections(**factors), error, estimation)
        return self.analyse_one(customers, {"population": population}, borrowed)

    @cached_property
    def _first(self) -> dict[str, Estimation | FitError | InputError | None]:
        """Each brand's model before it leans on the others', or why it has no figures."""
        found: dict[str, Estimation | FitError | InputError | None] = {}
        for name in self.peers.samples:
            try:
                found[name] = self._estimated(name)
            except (FitError, InputError) as error:
                found[name] = error
        return found

    def _estimated(self, name: str) -> Estimation | None:
        """Return a brand's model with the own brand's biases, or None for a stated pace."""
        customers, is_own = self.peers.samples[name], name == self.peers.own
        if not is_own and len(customers) < FEWEST_BUYERS:
            raise FitError(
                f"A brand needs {FEWEST_BUYERS} buyers among the respondents, not {len(customers)}."
            )
        alone = self.leading[1] if is_own else self.analyse_one(customers, {}, _NOTHING_YET)
        if reason := alone.withheld:
            raise FitError(reason)
        if not isinstance(alone, Fitted):
            return None
        if is_own or not self._booked:
            return alone.estimation
        return _with_effects(with_biases(alone.estimation.marginal, self.biases), alone.estimation)

    @cached_property
    def _likenesses(self) -> dict[str, Likeness]:
        fits = self._first.items()
        return likenesses({n: each.marginal for n, each in fits if isinstance(each, Estimation)})

    @property
    def _own(self) -> B | None:
        """The brand that was named, if it has figures."""
        return None if self.peers.own is None or self.leading[1].withheld else self.leading[1]

    @property
    def _has_own_size(self) -> bool:
        return any(map(self.known.get, _SIZES))

    @property
    def _booked(self) -> Evidence | None:
        """What the own brand was fitted to, if it has books."""
        own = self._own
        if own and own.known.ledger and isinstance(own, Fitted):
            return own.estimation.marginal.require_evidence()
        return None


def _with_effects(fit: FittedModel, earlier: Estimation) -> Estimation:
    """Return a model that was fitted again, with the effects of any segments and covariates."""
    return Estimation(fit, earlier.estimates and Estimates.of(fit, earlier.estimates.design))
