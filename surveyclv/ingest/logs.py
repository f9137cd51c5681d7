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


def load_records(source: Source, options: ReadOptions) -> Orders | Snapshots:
    """Return a log's orders, or the snapshots of a table of periods or of subscriptions."""
    table = open_table(source, options, lambda t: looks_like_orders(t) or bool(periodic_kind(t)))
    if kind := periodic_kind(table):
        return snapshots_of_table(table, kind)
    mapping = cast(LogMapping, mapping_for(table, "log"))
    return read_orders(bound(table, mapping), mapping)
