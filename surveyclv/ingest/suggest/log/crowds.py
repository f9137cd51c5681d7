"""IDs that stand for many people, such as a till's account for those who walk in."""

import re
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.errors import InputError
from surveyclv.ingest.orders.record import Log, Orders, merge_days
from surveyclv.options import option

_PLACEHOLDER = re.compile(r"\D{0,4}(?:0+|9{3,}|-1)(?:\.0)?")
_MOST_CROWDS = 20
_FEWEST_ORDERS, _FEWEST_OTHERS, _LEAST_SHARE = 100, 30, 0.02
# How many times as busy as any real customer an ID is, to be doubted and to be surely a crowd.
_DOUBTFUL, _SURE = 5, 10
_SELDOM = 0.01


class _Habits(NamedTuple):
    orders: int
    days: int
    money: float

    @property
    def orders_a_day(self) -> float:
        return self.orders / max(self.days, 1)

    @property
    def spend(self) -> float:
        return self.money / max(self.orders, 1)


def find_crowds(log: Log) -> tuple[str, ...]:
    """Return the IDs that are plainly crowds. Ask if in doubt."""
    counts = np.concatenate(log.each(Orders.counts))
    busiest = np.argpartition(-counts, min(_MOST_CROWDS, len(counts) - 1))[: _MOST_CROWDS + 1]
    busiest = busiest[np.argsort(-counts[busiest], kind="stable")]
    is_placeholder = np.array([bool(_PLACEHOLDER.fullmatch(key)) for key in log.keys[busiest]])
    others = counts[busiest[~is_placeholder]]
    crowds = list(busiest[is_placeholder & (counts[busiest] >= max(10, 3 * others.max(initial=0)))])

    suspects, usual = _far_ahead(counts, busiest[~is_placeholder])
    for place in suspects:
        lead = counts[place] / usual[0]
        own, rest = _habits(log, np.arange(len(counts)) == place), _habits(log, counts <= usual[0])
        is_like_others = not own.spend > 3 * rest.spend
        if lead >= _SURE and own.orders_a_day >= 1.5 * rest.orders_a_day and is_like_others:
            crowds.append(place)
        elif _chance_of_lead(lead, usual) < _SELDOM:
            shown = log.keys[place] if log.ids[place] == log.keys[place] else "..."
            without = option("where", f'"{log.audit.columns["customer_id"]}!={shown}"')
            raise InputError(
                f"{log.audit.source}: {log.name_of(place)} has {counts[place]:,} orders, "
                f"{lead:.0f} times as many as any usual customer, so may stand for many people, "
                f"such as all who walk in. If so, give {without}. If it is one customer, give "
                f"{option('accept', 'ids')}."
            )
    return tuple(log.keys[crowds])


def _far_ahead(counts: Ints, busiest: Ints) -> tuple[Ints, Ints]:
    """Return the few who are far busier than all the rest, and the orders of those next."""
    ranked = np.maximum(counts[busiest], 1)
    least = max(_FEWEST_ORDERS, _LEAST_SHARE * counts.sum())
    leaps = np.flatnonzero((ranked[:-1] >= _DOUBTFUL * ranked[1:]) & (ranked[:-1] >= least))
    ahead = leaps[-1] + 1 if len(leaps) and np.count_nonzero(counts) >= _FEWEST_OTHERS else 0
    return busiest[:ahead], ranked[ahead:]


def _chance_of_lead(lead: float, usual: Ints) -> float:
    """Return the chance of so great a lead, by Hill's estimate of the tail of the usual counts."""
    return float(lead ** (-1 / max(np.log(usual / usual[-1]).mean(), 0.1)))


def _habits(log: Log, among: Bools) -> _Habits:
    return _Habits(*np.sum(log.each(_habits_in_part, among), axis=0))


def _habits_in_part(orders: Orders, among: Bools) -> Floats:
    rows = among[orders.customer] & ~(orders.is_refund | orders.is_extra_line)
    days = len(merge_days(orders.customer, orders.day, rows).day)
    return np.array([rows.sum(), days, np.nansum(orders.amount[rows])])
