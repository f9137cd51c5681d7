"""A fit given each customer's traits, made from the fit of everyone together."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.effects.means import effects_on_mean
from surveyclv.inference.effects.pooling import Posterior
from surveyclv.inference.effects.rates import Rates
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.inference.result import FittedModel
from surveyclv.inference.search import rough_optimum
from surveyclv.model import priors
from surveyclv.model.effects import KINDS

_NEXT_TO_NONE = 1e-14


@dataclass(frozen=True, eq=False)
class Estimates:
    marginal: FittedModel
    design: TraitDesign
    rates: Rates
    of_rates: Posterior
    of_spend: Posterior | None
    is_weak: bool
    log_likelihood: float

    @classmethod
    def of(cls, marginal: FittedModel, design: TraitDesign, is_pooled: bool = True) -> Estimates:
        evidence, asked = marginal.require_evidence(), marginal.specification
        is_weak = asked.is_weak or bool(marginal.limit)
        rates, point = Rates(evidence, design, is_weak), evidence.optimum.point
        if marginal.limit:
            point = rough_optimum(evidence.likelihood, True).point
        own = rates.model.point(evidence.model.values(point))
        is_shared = design.are_segments & is_pooled
        # With no prior, a small group in which nobody has left runs off to a limit.
        sds = np.where(
            ((is_weak or not asked.is_named) | design.are_segments) & ~is_shared,
            priors.EFFECT_SD,
            np.inf,
        )
        start = np.append(own, np.zeros(2 * len(sds)))
        families = [len(own) + np.flatnonzero(is_shared) + len(sds) * rate for rate in (0, 1)]
        of_buying = sds if rates.scales[0].any() else np.ones(len(sds))
        every = np.concatenate([np.full(len(own), np.inf), of_buying, sds])
        of_rates = Posterior.of(rates, start, every, families, rates.noise(start))
        of_spend = effects_on_mean(design, marginal.amounts(evidence.customers), is_pooled)
        value, whole = rates.log_likelihood(of_rates.mean), evidence.likelihood
        if not rates.is_analytic:
            # The grid and the books change it by a constant, so only the gain is taken.
            value -= rates.log_likelihood(start + _NEXT_TO_NONE)
            value += float(whole.values(point[None], whole.digits)[0])
        return cls(marginal, design, rates, of_rates, of_spend, is_weak, value)

    @cached_property
    def fitted(self) -> FittedModel:
        """The model that scores customers by their traits."""
        point, design = self.of_rates.mean, self.design
        effects = design.estimated(**self._by_kind(point, lambda posterior: posterior.mean))
        own = self.rates.model.values(self.rates.at_profile(point, design.origin))
        params = {name: own[name] for name in self.marginal.params}
        return replace(
            self.marginal,
            specification=replace(
                self.marginal.specification, prior="weak" if self.is_weak else "none"
            ),
            params=params | effects.params,
            stderr={**self.marginal.stderr, **self._errors(params)},
            log_likelihood=self.log_likelihood,
            effects=effects,
            saved_spend=self.marginal.spend,
        )

    def draws(self, seed: int) -> dict[str, Floats]:
        """Return the estimate and then the draws of each parameter that the traits bear on."""
        rng = np.random.default_rng([seed, 0])
        points = self.of_rates.with_draws(rng)
        own = np.exp(self.rates.at_profile(points, self.design.origin)).T
        effects = self._by_kind(points, lambda posterior: posterior.with_draws(rng))
        return dict(zip(self.rates.model.names, own, strict=True)) | named(self.design, effects)

    def _by_kind(self, of_rates: Floats, taken: Callable[[Posterior], Floats]) -> dict[str, Floats]:
        """Return the effects by kind: on rates from `of_rates`, and on spend as `taken`."""
        of_spend = [taken(self.of_spend)[..., 1:]] if self.of_spend else []
        found = dict(zip(KINDS, [*self.rates.split(of_rates)[1:], *of_spend], strict=False))
        if not self.rates.scales[0].any():  # Subscribers all pay as often.
            del found[KINDS[0]]
        return found

    def _errors(self, params: dict[str, float]) -> dict[str, float]:
        steps = self.of_rates.root.T
        own = self.rates.at_profile(steps, self.design.origin).T
        moves = {name: params[name] * own[n] for n, name in enumerate(self.rates.model.names)}
        moves |= named(self.design, self._by_kind(steps, lambda posterior: posterior.root.T))
        return {name: float(np.linalg.norm(each)) for name, each in moves.items()}


def named(design: TraitDesign, effects: dict[str, Floats]) -> dict[str, Floats]:
    """Return the covariates' effects by name and in their own units, from the last axis."""
    return {
        f"{kind}.{term.name}": values[..., column] / design.units[column]
        for kind, values in effects.items()
        for column, term in enumerate(design.terms)
        if term.column is not None
    }
