"""A spot check of a fit's likelihood, by other formulas and with mpmath's quadrature.

The engine integrates the density of the last purchase by Gauss–Legendre rules, and averages over a
grid of traits. The check averages over traits in closed form, takes differences of distribution
functions, and integrates over ages and times of leaving by the tanh-sinh rule. Both use float64.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.customers import Customers
from surveyclv.diagnostics.verification.kinds import counts_to_add, examples
from surveyclv.inference.likelihood import EXACT, Likelihood
from surveyclv.inference.result import FittedModel
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.model import Model
from surveyclv.model.records import routes
from surveyclv.model.response.volunteers import VOLUNTEERS, Volunteers

TOLERANCE = 1e-6
"""The check refines its rule until it is this near the engine's value, or its own last one."""
# Differences of probabilities keep too few digits below this, so errors count as shares of it.
_RAREST = 1e-9
_GRID_DIGITS = 7
_DEGREES = range(2, 7)
# Past this many pairs of a number of events and a phase, one age is all that there is time for.
_MOST_PAIRS = 100


@dataclass(frozen=True)
class Verification:
    records: int
    error: float
    """The largest relative error in a probability. Up to `TOLERANCE` may be the check's own."""
    kinds: tuple[str, ...] = ()
    """The kinds of record that were checked, in plain words."""
    simplified: tuple[str, ...] = ()
    """What was left out of the model on both routes, in plain words."""

    @classmethod
    def of(cls, fit: FittedModel) -> Verification:
        """Return the check of one typical record of each kind that was fitted."""
        evidence = fit.require_evidence()
        params = evidence.model.values(evidence.optimum.point)
        if process := fit.by_period:
            from surveyclv.diagnostics.verification.periods import errors_by_period

            age = int(process.periods_in(evidence.kinds.first_min.max()))
            errors = errors_by_period(process, params, age)
            return cls(len(errors), max(errors), ("whole periods",))
        return cls.at(evidence.model, params, evidence.kinds)

    @classmethod
    def at(cls, model: Model, params: Mapping[str, float], customers: Customers) -> Verification:
        """Return the check against mpmath at any values of the parameters."""
        rows = examples(customers)
        chosen = customers.take(np.unique(list(rows.values())))
        model, left_out = replace(model, books=None, fixed={}), []
        if (is_slow := _is_slow(chosen, model.process.traits(params).regularity)).any():
            chosen = _at_one_age(chosen, is_slow)
            left_out.append("the spread of ages in a wide band of counts")
        if isinstance(model.arrivals, Trend) and any(
            route.is_on_the_grid for route in routes(model, chosen)
        ):
            # The grid takes growth in steps, which is up to about 1% from the smooth curve.
            params = {**params, "growth": 1.0}
            left_out.append("growth in new customers")

        if model.part(Volunteers):
            # Its weights are defined on the grid's own stretches of time.
            model = replace(
                model, response=tuple(p for p in model.response if not isinstance(p, Volunteers))
            )
            left_out.append(VOLUNTEERS)

        # How misremembering moves a count has no definition but the engine's own approximation.
        doubts = {
            part: each.source or part.kind
            for part in model.recall
            for each in part.parameters
            if each.moves_records and not part.bears_on_records
        }
        simpler = replace(model, recall=tuple(p for p in model.recall if p not in doubts))
        if (is_counted := (chosen.has_count | chosen.has_pace) & bool(doubts)).any():
            left_out += [f"the effect on counts of {doubt}" for doubt in doubts.values()]
        plain, counted = chosen.take(~is_counted), chosen.take(is_counted)
        if not plain:
            # One record's dates alone can still put the whole model to the test.
            plain = chosen.take(slice(1)).without_counts().without_paces()
        error = max(_largest_error(model, params, plain), _largest_error(simpler, params, counted))
        return cls(len(chosen), error, tuple(rows), tuple(left_out))


def _is_slow(own: Customers, regularity: float) -> Bools:
    is_banded = (own.first_min < own.first_max) & (own.first_unrecorded == 0)
    return is_banded & (own.repeat != 0) & (regularity**2 * counts_to_add(own) > _MOST_PAIRS)


def _at_one_age(own: Customers, rows: Bools) -> Customers:
    age = (np.maximum(own.first_min, own.last_min) + own.first_max) / 2
    return own.changed(
        first_min=np.where(rows, age, own.first_min), first_max=np.where(rows, age, own.first_max)
    )


def _largest_error(model: Model, params: Mapping[str, float], customers: Customers) -> float:
    # Importing mpmath is slow, and only a report needs it.
    from surveyclv.diagnostics.verification.records import Records

    if not customers:
        return 0.0
    likelihood = Likelihood(model, customers)
    point = model.point(params)[None]
    (claimed,) = likelihood.by_record(point, EXACT if likelihood.is_analytic else _GRID_DIGITS)
    records, errors = Records(model, params), []
    for row, log_likelihood in enumerate(claimed):
        record, found = customers.take(np.array([row])), np.nan
        engine = np.exp(log_likelihood - records.log_timing(record))
        for degree in _DEGREES:
            before, found = found, records.probability(record, degree)
            if min(_gap(found, engine), _gap(found, before)) < TOLERANCE:
                break
        errors.append(_gap(found, engine))
    return max(errors)


def _gap(one: float, other: float) -> float:
    """Return the relative difference of two probabilities, or 1 if either is not finite."""
    if not np.isfinite([one, other]).all():
        return 1.0
    return float(abs(one - other) / max(one, other, _RAREST))
