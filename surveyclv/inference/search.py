"""Find the parameters that best explain a sample, cheaply at first and exactly at the end."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.errors import ConvergenceError
from surveyclv.inference.likelihood import EXACT, ROUGH, Likelihood, LogPosterior
from surveyclv.inference.optimiser import Optimum, maximise
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.units import WEEK, YEAR

# How alike the records in a pool are. The fine pools' standard errors are right to about 0.2%.
_COARSE, FINE = 0.6, 0.125
FLAT = 1e-3
MOST_ON_THE_GRID = 4000
"""Past this many distinct records, a fit without closed forms is made on as many pools."""
# A gain in log-posterior that leaves each parameter within a twentieth of a standard error.
_SLIGHT_GAIN = 1e-3
_CRUDE = 2
_GRID_DIGITS = (ROUGH, 7, 10, 14, 20)


def find_optimum(
    likelihood: Likelihood, is_weak: bool, near: Mapping[str, float] | None = None
) -> Optimum:
    """Return the highest point of the likelihood times its prior, starting `near` any values."""
    sketch = sketch_of(likelihood)
    first = _start(sketch, near)
    finish = _finish_exactly if likelihood.is_analytic else _finish_on_the_grid
    optimum = finish(likelihood, sketch, is_weak, _approach(sketch, is_weak, first))
    if optimum.converged and not is_flat(optimum):
        return optimum
    # A ridge that runs off to a limit can hide a true optimum, so look from other sides as well.
    shifts = np.pad([[-1, -2, -1, -3], [1, 1, 1, 3]], [(0, 0), (0, len(first))])[:, : len(first)]
    others = (
        finish(likelihood, sketch, is_weak, _approach(sketch, is_weak, first + s)) for s in shifts
    )
    return max([optimum, *others], key=lambda found: (found.converged, round(found.value, 4)))


def rough_optimum(
    likelihood: Likelihood, is_weak: bool, near: Mapping[str, float] | None = None
) -> Optimum:
    """Return the optimum to about three digits, which is enough for a what-if."""
    sketch = sketch_of(likelihood)
    optimum = _approach(sketch, is_weak, _start(sketch, near))
    if sketch is likelihood or not likelihood.is_analytic:
        return optimum
    return _roughly(likelihood, is_weak, optimum.point, _measured(sketch, is_weak, optimum).hessian)


def sketch_of(likelihood: Likelihood) -> Likelihood:
    """Return a likelihood of the same shape that is cheap enough to evaluate often."""
    if likelihood.is_analytic:
        return finest_of(likelihood)
    return likelihood.pooled_to(600 // _cost(likelihood))


def finest_of(likelihood: Likelihood) -> Likelihood:
    """Return a likelihood whose curvature is that of the whole, but whose cost has a limit."""
    if likelihood.is_analytic and not _is_late(likelihood):
        return likelihood.pooled(FINE)
    if likelihood.customers.cycle:  # Its pools have their members' periods, and not their mean.
        return likelihood
    return likelihood.pooled_to(MOST_ON_THE_GRID // _cost(likelihood))


def is_flat(optimum: Optimum) -> bool:
    """Return whether some mix of parameters could change a billionfold and hardly matter."""
    return bool(np.linalg.eigvalsh(optimum.hessian)[0] < FLAT)


def _cost(likelihood: Likelihood) -> int:
    """Return the cost of one of this likelihood's records on the grid, in ordinary records."""
    process = likelihood.model.process
    is_mixed = isinstance(process, RegularParetoNBD) and process.regularity % 1 > 0
    return (3 if _is_late(likelihood) and not process.has_closed_form else 1) + is_mixed


def _is_late(likelihood: Likelihood) -> bool:
    """Return whether ages are unknown, which makes each record slow and fine pools few."""
    return likelihood.customers.design.is_late


def _finish_exactly(
    likelihood: Likelihood, sketch: Likelihood, is_weak: bool, optimum: Optimum
) -> Optimum:
    exact = LogPosterior(likelihood, likelihood.model.prior(is_weak), EXACT)
    # The standard errors come from this curvature, so it is measured on fine pools.
    fine = likelihood.pooled(FINE) if _is_late(likelihood) else sketch
    # It is right to about 0.2%, so a step this long ends within 1e-5 of the optimum.
    last_step = 1e-4 if fine is likelihood else 5e-3
    for _ in range(2):
        near = _measured(fine, is_weak, optimum)
        optimum = maximise(exact, near.point, last_step, borrowed=near.hessian)
        if np.abs(optimum.point - near.point).max() < 0.01:
            return optimum
    return maximise(exact, optimum.point, 1e-4)


def _finish_on_the_grid(
    likelihood: Likelihood, sketch: Likelihood, is_weak: bool, optimum: Optimum
) -> Optimum:
    """Search with ever finer rules, until the next finer one would change nothing that matters."""
    model, prior = likelihood.model, likelihood.model.prior(is_weak)
    likelihood = finest_of(likelihood)
    # A published model is reproduced to its last digits. Others need only be well within chance.
    is_published = model.is_published
    tolerance, least_gain = (1e-7, 1e-8) if is_published else (2e-4, _SLIGHT_GAIN)
    ladder = _GRID_DIGITS[is_published:]
    for digits, finer in pairwise(ladder):
        objective = LogPosterior(likelihood, prior, digits)
        if digits > ROUGH or likelihood.customers is not sketch.customers:
            optimum = maximise(
                objective, optimum.point, 1e-4, borrowed=optimum.hessian, least_gain=least_gain
            )
        if not np.isfinite(optimum.value):
            return optimum
        point = optimum.point[None]
        with np.errstate(all="ignore"):
            gaps = likelihood.by_record(point, digits) - likelihood.by_record(point, finer)
        if np.average(np.abs(gaps[0]), weights=likelihood.customers.weight) < tolerance:
            value = optimum.value - gaps[0] @ likelihood.customers.weight
            is_slow = any(each.moves_records for each in model.free)
            rough = LogPosterior(sketch, prior, ROUGH)
            hessian = rough.expand(optimum.point)[2] if is_slow else None
            hessian = objective.hessian(optimum.point) if hessian is None else hessian
            return replace(optimum, value=value, hessian=hessian)
    raise ConvergenceError


def _start(likelihood: Likelihood, near: Mapping[str, float] | None) -> Floats:
    """Return a point from which to search: the values given, and a crude fit of any others."""
    model, near = likelihood.model, near or {}
    if all(each.name in near for each in model.process.parameters if each.is_prior_optional):
        return model.point(near)
    start = model.point({**_first_guess(likelihood), **near})
    # A long walk outgrows one grid after another, so it takes the cheapest.
    return _steadily(likelihood, start, _CRUDE).point if likelihood.is_on_the_grid else start


def _approach(likelihood: Likelihood, is_weak: bool, start: Floats) -> Optimum:
    """Return the optimum to about three digits."""
    is_steady = not any(each.moves_records for each in likelihood.model.free)
    if is_weak and is_steady and likelihood.pooled(_COARSE) is likelihood:
        return _roughly(likelihood, is_weak, start)
    near = _steadily(likelihood, start, ROUGH)
    return _roughly(
        likelihood, is_weak, near.point, near.hessian if likelihood.is_analytic else None
    )


def _steadily(likelihood: Likelihood, start: Floats, digits: int) -> Optimum:
    """Return a point near the optimum, from coarse pools and with what moves records held.

    The weak prior keeps these crude steps from starting the rest off at a limit.
    """
    coarse = likelihood.pooled(_COARSE)
    steady = np.array([not each.moves_records for each in likelihood.model.free])
    if not steady.all():
        held = dict(
            zip(np.array(likelihood.model.names)[~steady], np.exp(start[~steady]), strict=True)
        )
        coarse = Likelihood(coarse.model.fixing(**held), coarse.customers)
    near = _roughly(coarse, True, start[steady], precision=0.25, digits=digits)
    point = start.copy()
    point[steady] = near.point
    return replace(near, point=point)


def _measured(likelihood: Likelihood, is_weak: bool, optimum: Optimum) -> Optimum:
    """Return the optimum with its own Hessian, in place of a borrowed one."""
    objective = LogPosterior(likelihood, likelihood.model.prior(is_weak), ROUGH)
    return replace(optimum, hessian=objective.hessian(optimum.point))


def _roughly(
    likelihood: Likelihood,
    is_weak: bool,
    start: Floats,
    borrowed: Floats | None = None,
    precision: float = 0.01,
    digits: int = ROUGH,
) -> Optimum:
    objective = LogPosterior(likelihood, likelihood.model.prior(is_weak), digits)
    # How far off the log-likelihood may be.
    noise = float(likelihood.customers.weight.sum()) * 10.0 ** -(digits + 2)
    if likelihood.is_analytic:
        return maximise(objective, start, precision, borrowed=borrowed, noise=noise)
    gain = _SLIGHT_GAIN * (precision / 0.01) ** 2 / 2
    return maximise(objective, start, 1e-3, noise=noise, least_gain=gain)


def _first_guess(likelihood: Likelihood) -> dict[str, float]:
    """Return shapes of 1, with the time between purchases and the lifetime as the data suggest."""
    customers = likelihood.customers
    age = max(_mean(customers, customers.first_min + customers.first_max) / 2 / WEEK, 1.0)
    return likelihood.model.process.start(_weeks_between_purchases(customers) or age / 4, age)


def _weeks_between_purchases(customers: Customers) -> float | None:
    if customers.pace_min.any():
        return YEAR / WEEK / _mean(customers, 1.5 * customers.pace_min)
    watched = np.minimum(customers.first_min, customers.counted_days)
    repeats = np.maximum(customers.count_min - (customers.first_min < customers.counted_days), 0)
    if not (repeats.any() and watched.any()):
        return None
    return max(_mean(customers, watched) / WEEK / 2 / _mean(customers, repeats), 0.01)


def _mean(customers: Customers, values: Floats) -> float:
    return float(values @ customers.weight / customers.weight.sum())
