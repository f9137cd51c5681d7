"""A log's orders, before they are summed up by customer as of a date."""

from typing import cast

from surveyclv.ingest.kinds import bound, mapping_for
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.opening import open_table
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders.reading import read_orders
from surveyclv.ingest.orders.record import Orders
from surveyclv.ingest.suggest.log.recognition import looks_like_orders


def load_orders(source: Source, options: ReadOptions | None = None) -> Orders:
    """Return every order and refund in a file or DataFrame, whatever the as-of date."""
    table = open_table(source, options, lambda table: looks_like_orders(table, table.options))
    mapping = cast(LogMapping, mapping_for(table, "log"))
    return read_orders(bound(table, mapping), mapping)
