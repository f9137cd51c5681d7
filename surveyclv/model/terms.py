"""The ways in which a customer's answers can come about, each of them a term of a sum."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from surveyclv.arrays import Bools, Ints, Texts
from surveyclv.data.customers import Customers, Recruited

FIRST_TIMER = "first-timer"


class State(IntEnum):
    """What a customer is doing at the moment of answering."""

    ANY = 0
    ACTIVE = 1
    GONE = 2
    BUYING = 3
    """Making a repeat purchase. Its chance is a rate, so frequent buyers count for more."""
    ARRIVING = 4
    """Making a first purchase."""


@dataclass(frozen=True, eq=False)
class Terms:
    row: Ints
    """The customer whose answers each term explains."""
    record: Customers
    """The history that each term supposes."""
    state: Ints
    label: Texts
    """The tag by which a part recognises the terms that it added. Empty for the plain one."""

    @classmethod
    def of(cls, customers: Customers) -> Terms:
        """Return the terms that follow from how each customer was recruited."""
        size = len(customers)
        states = {Recruited.LIST: State.ANY, Recruited.CURRENT: State.ACTIVE}
        state = np.select(
            [customers.recruited == way for way in states], list(states.values()), State.BUYING
        )
        earlier = customers.changed(repeat=customers.earlier_repeat)
        terms = cls(np.arange(size), earlier, state, np.full(size, "", object))
        first_timers = terms.take(customers.may_be_first_timer & (customers.count_min == 0))
        if not len(first_timers.row):
            return terms.take(customers.may_have_history)
        arriving = first_timers.as_arriving(FIRST_TIMER)
        return cls.joined([terms.take(customers.may_have_history), arriving])

    @classmethod
    def joined(cls, parts: Sequence[Terms]) -> Terms:
        return cls(
            np.concatenate([part.row for part in parts]),
            Customers.joined([part.record for part in parts]),
            np.concatenate([part.state for part in parts]),
            np.concatenate([part.label for part in parts]),
        )

    def take(self, chosen: Bools | Ints) -> Terms:
        return Terms(
            self.row[chosen], self.record.take(chosen), self.state[chosen], self.label[chosen]
        )

    def as_arriving(self, label: str) -> Terms:
        """Return terms for the same customers, as if they were making their first purchase."""
        newcomer = self.record.without_counts().changed(first_max=0, last_max=np.inf)
        return self.read_as(newcomer, State.ARRIVING, label)

    def read_as(self, record: Customers, state: State, label: str) -> Terms:
        """Return terms for the same customers that suppose something else."""
        size = len(self.row)
        return Terms(self.row, record, np.full(size, state), np.full(size, label, object))
