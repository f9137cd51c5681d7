"""From what is asked and what is known to the parts of a model."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from surveyclv.data.closures import Closures
from surveyclv.data.customers import Customers
from surveyclv.inference.choice import Choice
from surveyclv.inference.composition import needed_parts, survey_weight
from surveyclv.inference.known import Known
from surveyclv.inference.requirements import require_enough
from surveyclv.inference.selection.answers import for_answers
from surveyclv.inference.selection.candidate import Candidate
from surveyclv.inference.selection.lateness import weigh_start
from surveyclv.inference.selection.periods import by_period
from surveyclv.inference.selection.regularity import regularity_of
from surveyclv.inference.selection.seasonality import from_books, from_log
from surveyclv.inference.specification import Specification
from surveyclv.model import priors
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.processes.regular import RegularParetoNBD


class Selection(NamedTuple):
    specification: Specification
    customers: Customers
    near: dict[str, float] | None = None
    """Where the optimum is likely to be."""


def select(
    customers: Customers, known: Known, choice: Choice, named: Specification, spend: float | None
) -> Selection:
    """Return the named model with every part that these data call for."""
    if known.is_covered_by(customers):
        # The log itself shows those sales, so the books have nothing to tell the model.
        known = Known(growth=known.growth, as_of=known.as_of)
    if named.published.reads == "periods":
        return Selection(by_period(customers, known, choice, named, spend), customers)
    require_enough(named.observed(customers))
    is_open = not choice.model or choice.learns_seasons or choice.regularity is None
    is_weighed, closed = bool(customers.history and is_open), Closures.of(customers.audit)

    def composed(
        customers: Customers, known: Known, clock: Clock, regularity: float
    ) -> Specification:
        needed = needed_parts(
            named.readable(customers), known, replace(clock, closed=closed), spend
        )
        process = RegularParetoNBD(regularity, joins_mid_cycle=customers.design.is_complete)
        added = [clock] * (not clock.is_steady) + [process] * (regularity > 1)
        # Added parts bring ridges of their own, and have no published fit to agree with. In a small
        # log the prior stays when their weight falls to 0, or it would make a step there.
        is_small = is_weighed and len(customers) < priors.LARGE_LOG
        keeps_prior = choice.prior or not (is_small or added or (needed and not choice.model))
        parts = (*[Clock(closed=closed)] * bool(closed), *added, *needed)
        return replace(named, prior=named.prior if keeps_prior else "weak", parts=parts)

    clock = choice.clock(known.as_of)
    if is_weighed:
        plain = composed(customers, Known(), clock, 1)
        fit = Candidate.of(plain.composed, plain.kinds(customers)[0])
        if choice.learns_seasons and (seasons := from_log(customers, fit.model, fit.values)):
            clock, fit = seasons, Candidate.of(fit.model.with_parts(seasons), fit.kinds, fit.values)
        customers, held = (customers, {}) if choice.model else weigh_start(customers, fit)
        assert customers.history
        regularity = choice.regularity or regularity_of(customers.history, fit.model.clock)
        chosen = composed(customers, known, clock, regularity)
        return Selection(replace(chosen, held=held).without(), customers, fit.values)

    if choice.learns_seasons and known.books and known.as_of:
        clock = from_books(known.books, known.as_of, closed) or clock
    chosen = composed(customers, known, clock, choice.regularity or 1)
    if not (is_open and survey_weight(customers)):
        return Selection(chosen, customers)
    chosen, near = for_answers(chosen, customers, choice)
    return Selection(chosen, customers, near)
