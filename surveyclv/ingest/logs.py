"""A log's orders, before they are summed up by customer as of a date."""

from typing import cast

from surveyclv.ingest.kinds import bound, mapping_for
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.opening import open_table
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders.reading import read_orders
from surveyclv.ingest.orders.record import Orders
from surveyclv.ingest.snapshots import Snapshots, snapshots_of_table
from surveyclv.ingest.suggest.log.recognition import looks_like_orders
from surveyclv.ingest.suggest.recognition import periodic_kind
from surveyclv.ingest.table import Table


def load_orders(source: Source, options: ReadOptions | None = None) -> Orders:
    """Return every order and refund in a file or DataFrame, whatever the as-of date."""
    return _orders_in(open_table(source, options, _is_log))


def load_records(source: Source, options: ReadOptions) -> Orders | Snapshots:
    """Return a log's orders, or the snapshots of a table of periods or of subscriptions."""
    table = open_table(source, options, lambda table: _is_log(table) or bool(periodic_kind(table)))
    kind = periodic_kind(table)
    return snapshots_of_table(table, kind) if kind else _orders_in(table)


def _is_log(table: Table) -> bool:
    return looks_like_orders(table, table.options)


def _orders_in(table: Table) -> Orders:
    mapping = cast(LogMapping, mapping_for(table, "log"))
    return read_orders(bound(table, mapping), mapping)
