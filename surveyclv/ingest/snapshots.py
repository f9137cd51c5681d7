"""Customers who give or pay by the period, as their records had them on any day."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TypeAlias

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.audit import Kind
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.apply.survey.samples import copied
from surveyclv.ingest.kinds import READERS, bound, mapping_for
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import Log
from surveyclv.ingest.orders.summarise import summarise
from surveyclv.ingest.table import Table

Snapshots: TypeAlias = Callable[[date | None], tuple[Customers, Ints]]
"""From a day, or None for the last, to the customers then and a number for each that lasts."""


def snapshots_of_table(table: Table, kind: Kind) -> Snapshots:
    mapping = mapping_for(table, kind)

    def on(day: date | None) -> tuple[Customers, Ints]:
        own = copied(table)
        own.options = replace(table.options, as_of=day or table.options.as_of)
        customers = READERS[kind].apply(bound(own, mapping), mapping)
        if not len(customers):
            raise own.nothing_left()
        return customers, np.flatnonzero(own.kept)

    return on


def snapshots_of_log(log: Log, options: ReadOptions) -> Snapshots | None:
    """Return a log's snapshots, each at the period of the whole, or None if that has none."""
    cycle = None
    with suppress(InputError):  # A backtest has its own words for what is wrong.
        cycle = summarise(log, options).customers.cycle
    if not cycle:
        return None
    entries = {"period": cycle.name, "renews": cycle.is_contract, "grace_days": cycle.grace_days}
    own = replace(log, mapping=replace(log.mapping, **entries))  # type: ignore[arg-type]
    return lambda day: summarise(own, replace(options, as_of=day or options.as_of))[:2]
