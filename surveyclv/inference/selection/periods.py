"""The parts of a model of customers who give or pay by the period."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.data.distinct import distinct
from surveyclv.data.whole_periods import in_whole_periods, share_giving_notice
from surveyclv.errors import FitError, InputError
from surveyclv.inference.choice import Choice
from surveyclv.inference.composition import needed_parts
from surveyclv.inference.known import Known
from surveyclv.inference.requirements import require_enough
from surveyclv.inference.selection.least_term import least_term
from surveyclv.inference.specification import Specification
from surveyclv.model import priors
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.bg_bb import BGBB
from surveyclv.model.processes.subscription import Subscription
from surveyclv.model.recall.opening import Opening
from surveyclv.options import option
from surveyclv.units import MONTH

# Assumed. With more, a forecast of a payment in every period would be plainly too high.
_MOST_MISSED = 0.1
# Assumed. A smaller share who pay at a longer period would hardly move the totals.
_MOST_ON_OTHER_PLANS = 0.05


def by_period(
    customers: Customers, known: Known, choice: Choice, named: Specification, spend: float | None
) -> Specification:
    """Return the named model at the customers' period, with the parts that they call for."""
    if not (cycle := customers.cycle):
        raise InputError(
            f"The {named.model} model is of customers who pay at most once in each period. Give "
            f"{option('period', 'year')}, quarter or month."
        )
    _require_plain(customers, choice)
    # A large table of exact records says no more than its few distinct ones.
    is_large = len(customers) >= priors.LARGE_LOG
    seen = distinct(customers)[0] if is_large and customers.design.is_complete else customers
    process: PeriodProcess = BGBB(cycle.months)
    if named.model == "subscription":
        whole = in_whole_periods(seen, cycle)
        process = Subscription(cycle.months, share_giving_notice(whole, cycle.days))
        if not choice.model:
            process = replace(process, first_differs=True, term=least_term(whole, cycle.days))
        _require_unbroken(seen, process.days, cycle.name)
    plain = named.adding(process)
    readable = plain.readable(seen)
    require_enough(readable)
    if process.is_contract and readable.design.is_from_list and not readable.last_min.any():
        raise FitError(
            "Nobody here has missed a renewal, so nothing shows how long subscribers stay. Add "
            f"those who have left or, for a rough figure, give {option('recruited', 'current')}."
        )
    needed = needed_parts(readable, known, Clock(), spend)
    # Otherwise a guess at how long the oldest have stayed would decide how churn falls with time.
    if process.is_contract and not needed and (opening := Opening.inferred_in(readable)):
        needed = (opening,)
    is_published = is_large and not (needed or process.is_contract)
    prior = named.prior if choice.prior or choice.model or is_published else "weak"
    return replace(plain, prior=prior).adding(*needed)


def _require_plain(customers: Customers, choice: Choice) -> None:
    """Refuse what only a model of days can allow for."""
    assert customers.audit
    unsuited = {
        option("seasons"): choice.seasons,
        option("regularity"): (choice.regularity or 1) > 1,
        option("closed"): customers.audit.closed,
        "answers given at the till": Recruited.PURCHASE in customers.design.recruited,
        "a mailing list's lean to regulars": (customers.volunteered == 1).any(),
    }
    for what in (what for what, is_given in unsuited.items() if is_given):
        raise InputError(
            f"A model of periods cannot allow for {what}. Do without it, or give "
            f"{option('period', 'none')}."
        )


def _require_unbroken(customers: Customers, days: float, period: str) -> None:
    counted = customers.take(customers.has_exact_dates & np.isinf(customers.counted_days))
    due = np.round((counted.first_min - counted.last_min) / days) + 1
    skipped = (due - counted.count_max).clip(0)
    renewals, weight = counted.count_max - 1, counted.weight
    missed, every = skipped @ weight, due @ weight
    is_broken = missed > _MOST_MISSED * every
    for name, months in PERIOD_MONTHS.items():
        slower = weight * ((skipped > 0) & (due - 1 == renewals * round(months * MONTH / days)))
        is_many = slower.sum() > _MOST_ON_OTHER_PLANS * weight[renewals > 0].sum()
        if (is_broken or is_many) and 2 * skipped @ slower > missed:
            raise InputError(
                f"At least {slower.sum():,.0f} of these subscribers pay by the {name}, and others "
                f"by the {period}. Value each kind by itself, with {option('where')} or in a file "
                "of its own."
            )
    if is_broken:
        raise InputError(
            f"These customers skip {missed / every:.0%} of their periods and come back, which "
            f"subscribers do not. Use {option('model', 'bg-bb')}."
        )
