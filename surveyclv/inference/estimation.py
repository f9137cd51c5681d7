"""Fit a model to customers, or say why it cannot be done."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.errors import FitError, InputError
from surveyclv.inference.choice import Choice
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.inference.known import Known
from surveyclv.inference.likelihood import Likelihood
from surveyclv.inference.limits import find_limit
from surveyclv.inference.optimiser import LOWEST, Optimum
from surveyclv.inference.requirements import require_enough
from surveyclv.inference.resolution import Resolution
from surveyclv.inference.result import Evidence, FittedModel
from surveyclv.inference.search import FLAT, find_optimum, rough_optimum
from surveyclv.inference.selection.select import select
from surveyclv.inference.specification import Specification
from surveyclv.inference.weights import sandwich
from surveyclv.model.books import Books
from surveyclv.model.part import Part
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.spend import fit_spend
from surveyclv.options import command, option
from surveyclv.threads import single_threaded


class Estimation(NamedTuple):
    marginal: FittedModel
    """The fit of everyone together, on which the ranges and the checks rest."""
    estimates: Estimates | None = None
    """The effects of any covariates and segments."""

    @property
    def fitted(self) -> FittedModel:
        """The model that scores each customer."""
        return self.estimates.fitted if self.estimates else self.marginal


@single_threaded
def estimate(
    customers: Customers, known: Known, choice: Choice, spend: float | None = None
) -> Estimation:
    """Return the model that suits the customers, fitted. `spend` turns revenue into orders."""
    if not customers.design.shows_leaving:
        raise FitError(
            "These answers say how often people buy, but not how long they stay, so no model of "
            "their lifetime can be fitted. `surveyclv report` values them at their stated pace."
        )
    named = Specification.choose(customers, choice.model, choice.prior, choice.counts)
    process = named.composed.process
    if choice.regularity != 1 and not isinstance(process, ParetoNBD | PeriodProcess):
        raise InputError(f"{option('regularity')} needs a Pareto/NBD model, and not {named.model}.")
    if (ledger := known.ledger) and np.isnan(ledger.orders).all() and not spend:
        stated = fit_spend(customers)
        spend = stated.mean if stated and not stated.is_by_period else None

    chosen = select(customers, known, choice, named, spend)
    result = _fit(chosen.specification, chosen.customers, find_optimum, chosen.near)
    result = replace(result, stderr=_standard_errors(result))
    design = None if result.cautions else TraitDesign.of(chosen.customers)
    return Estimation(result, Estimates.of(result, design) if design else None)


@single_threaded
def refit(
    earlier: FittedModel,
    *parts: Part,
    customers: Customers | None = None,
    specification: Specification | None = None,
    **fixed: float,
) -> FittedModel:
    """Return a what-if, to about three digits and with no standard errors.

    It is an earlier fit with more parts, other customers, another model or parameters held fixed.
    """
    evidence = earlier.require_evidence()
    chosen = (specification or evidence.specification).adding(*parts)
    near = None if earlier.limit else evidence.values
    customers = customers or evidence.customers
    require_enough(chosen.observed(customers))
    # What moves records is slow to search, and a what-if asks about one thing at a time.
    moving = {each.name for each in chosen.composed.free if each.moves_records}
    held = {name: value for name, value in earlier.params.items() if name in moving}
    return _fit(chosen, customers, rough_optimum, near, held | fixed)


def _fit(
    specification: Specification,
    customers: Customers,
    search: Callable[[Likelihood, bool, Mapping[str, float] | None], Optimum],
    near: Mapping[str, float] | None = None,
    fixed: Mapping[str, float] | None = None,
) -> FittedModel:
    model = specification.composed.fixing(**fixed or {})
    (kinds, places) = specification.kinds(customers)
    likelihood = Likelihood(model, kinds)
    optimum = search(likelihood, specification.is_weak, near)
    if not optimum.converged:
        remedy = (
            f"Check how the answers were read{command(', with `surveyclv ingest`', '')}."
            if specification.is_weak
            else f"Try {option('prior', 'weak')}, which steadies a fit that the data leave loose."
        )
        raise FitError(f"No best fit was found, so there is no forecast. {remedy}")

    point, params = optimum.point[None], model.values(optimum.point)
    params = {name: params[name] for name in replace(model, books=None).parameters}
    resolution = Resolution.of(model.process, params, kinds)
    return FittedModel(
        specification.without(Books),
        params,
        log_likelihood=float(optimum.value - model.prior(specification.is_weak)(point)[0][0]),
        size=len(customers),
        limit=find_limit(optimum, model.process, params, kinds),
        cautions=(resolution.warning,) if resolution.is_poor else (),
        evidence=Evidence(customers, specification, likelihood, places, optimum),
    )


def _standard_errors(result: FittedModel) -> dict[str, float | None]:
    """Return standard errors from the Hessian: None on a flat ridge or a narrowed prior."""
    evidence = result.require_evidence()
    optimum = evidence.optimum
    eigenvalues, axes = np.linalg.eigh(optimum.hessian)
    is_flat = eigenvalues < FLAT
    slides = ((axes[:, is_flat] ** 2).sum(axis=1) > 1e-4) | (optimum.point <= LOWEST)
    slides |= np.array([each.is_reined_in for each in evidence.model.free], bool)
    stretch = sandwich(evidence, evidence.likelihood, optimum.point)
    spreads = stretch @ axes[:, ~is_flat] / np.sqrt(eigenvalues[~is_flat])
    errors = np.exp(optimum.point) * np.linalg.norm(spreads, axis=1)
    names = zip(evidence.model.names, slides, errors.tolist(), strict=True)
    found = {name: error for name, slid, error in names if not slid}
    return {name: found.get(name) for name in result.params}
