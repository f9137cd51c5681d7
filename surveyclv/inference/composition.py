"""The parts that some customers, and what is known of their business, call for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.panel import brand_peers
from surveyclv.errors import InputError
from surveyclv.inference.blocks import books_of
from surveyclv.inference.known import Known
from surveyclv.model import priors
from surveyclv.model.arrivals.levels import Levels, arrivals_shown
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.books import Books
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.clocks.unknown import UnknownSeasons
from surveyclv.model.model import Model
from surveyclv.model.part import Part
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.recall.habit import Habit
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.recall.opening import Opening
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.first_timers import FirstTimers
from surveyclv.model.response.silence import Silence
from surveyclv.model.response.volunteers import PerhapsVolunteers, Volunteers
from surveyclv.options import option
from surveyclv.units import MONTH, YEAR, describe_roughly


def needed_parts(
    customers: Customers, known: Known, clock: Clock, spend: float | None
) -> tuple[Part, ...]:
    """Return the parts without which these data cannot be read, whatever the model."""
    parts: list[Part] = []
    design, ledger = customers.design, known.ledger
    books = books_of(ledger, known, clock, spend) if ledger else None
    # A brand's few buyers may happen to hold no loyal customer, which resampling cannot make up
    # for. With levels the model infers the population, and does so alike for every brand.
    if books or not design.shows_arrivals or known.corrections or brand_peers(customers):
        if_open = books
        if ledger and clock.closed:  # Growth is judged as if the business had stayed open.
            if_open = books_of(ledger, known, replace(clock, closed=None), spend)
        parts.append(_levels(customers, known, if_open))
    elif known.growth is not None:
        raise InputError(
            f"{option('growth')} is for surveys that cannot show how fast customers arrived. These "
            "data show it, so leave it out."
        )
    elif design.is_late:
        parts.append(Trend())
    if customers.has_pace.any():
        parts.append(Habit(has_lapsed=Recruited.LIST in design.recruited))
    if Volunteers().covers(customers).any():
        parts.append(Volunteers(_measure_of_list(customers, books)))
    return (*parts, books) if books else tuple(parts)


def with_assumptions(model: Model, customers: Customers) -> Model:
    """Return the model with each assumption of the estimate freed as a parameter."""
    parts: list[Part | None] = [Opening.inferred_in(customers), *biases(model, customers)]
    parts += [FirstTimers()] * bool(customers.may_be_first_timer.any())
    parts = [part for part in parts if part and not model.part(type(part))]
    if isinstance(model.arrivals, Levels) and model.arrivals.is_growth_in_doubt:
        parts.append(replace(model.arrivals, growth=None, growth_trust=1))
    if model.part(Volunteers):
        parts.append(Volunteers())
    return replace(model, fixed={}).with_parts(*filter(None, parts))


def survey_weight(customers: Customers) -> float:
    """Return how far a survey's biases apply, from 0 for records to 1 for rough answers."""
    return float(np.interp(customers.design.remembered_share, priors.REMEMBERED_SHARES, [0, 1]))


def biases(model: Model, customers: Customers) -> list[Part]:
    """Return a part for each bias that these answers can have."""
    if not survey_weight(customers):
        return []
    arrivals, books = model.arrivals, model.books
    oldest = arrivals.edges[-1] if isinstance(arrivals, Levels) else customers.design.business_age
    found: list[Part] = [Telescoping(oldest)]
    is_listed = (customers.recruited == Recruited.LIST) & ~Volunteers().covers(customers)
    if (is_listed & customers.has_last).any():
        found.append(Silence())
    if isinstance(model.process, PeriodProcess):  # The rest bear on rates of buying.
        return found
    if PerhapsVolunteers().covers(customers).any():
        found.append(PerhapsVolunteers())
    if customers.has_count.any():
        found.append(Miscount())
    is_season_known = model.clock.has_seasons or (books and books.has_parts_of_years)
    if customers.has_last.any() and not is_season_known:
        found.append(UnknownSeasons())
    return found


def checked_biases(model: Model, customers: Customers) -> list[Part]:
    """Return the biases that answers alone cannot show, where sales and a size can."""
    if not (model.books and model.books.has_size):
        return []
    return [part for part in biases(model, customers) if isinstance(part, Telescoping | Silence)]


def _measure_of_list(customers: Customers, books: Books | None) -> float:
    """Return how far, from 0 to 1, books or fair answers measure a mailing list's bias."""
    if books and books.has_size:
        return 1.0
    others = np.count_nonzero(customers.volunteered == 0) + 1
    return others / (others + priors.MEASURING_ANSWERS)


def _levels(customers: Customers, known: Known, books: Books | None) -> Levels:
    age, growth, swing = customers.design.business_age, None, None
    if books:
        if books.recent[-1] > age and customers.audit and "opened" in customers.audit.options:
            raise InputError(
                f"The books show sales {describe_roughly(books.recent[-1])} ago, before the "
                f"business opened. Correct {option('opened')}, or leave those periods out."
            )
        age = max(age, books.distant[-1] if books.recent[-1] >= age - MONTH else 0)
        growth, swing = _growth_in(books)
    levels = Levels.suiting(customers, age, swing)
    levels = replace(levels, is_opening_booked=age > customers.design.business_age)
    if known.growth is not None:
        if growth:
            raise InputError(f"The books show the growth, so leave out {option('growth')}.")
        return replace(levels, growth=1 + known.growth)
    if growth:
        return replace(levels, usual_growth=growth)
    if not (trust := arrivals_shown(customers)):
        return replace(levels, growth=1.0, is_growth_in_doubt=True)
    is_in_doubt = trust * priors.GROWTH.sd < priors.UNSEEN_GROWTH.sd
    return replace(levels, growth_trust=trust, is_growth_in_doubt=is_in_doubt)


def _growth_in(books: Books) -> tuple[float | None, float | None]:
    """Return the yearly factor on sales, and the standard deviation of their change by block.

    Each is None with too few blocks. One with few orders or few months counts for little.
    """
    if len(books.orders) < 2:
        return None, None
    changes = -np.diff(np.log(books.orders / np.subtract(books.distant, books.recent)))
    years = np.diff(np.add(books.distant, books.recent)) / 2 / YEAR
    weight = 1 / (np.square(books.errors[1:]) + priors.BLOCK_ERRORS[1] ** 2)
    growth = float(np.exp(np.clip(weight @ changes / (weight @ years), -1, 1.5)))
    swing = float(np.sqrt(np.cov(changes, aweights=weight, ddof=0)))
    return growth, swing if len(changes) > 2 else None
