"""From a table and its mapping to a log's orders, and to its customers."""

from surveyclv.data.customers import Customers
from surveyclv.ingest.apply.log.census import Census
from surveyclv.ingest.apply.log.rows import orders_of
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.orders.record import Orders
from surveyclv.ingest.orders.summarise import summarise
from surveyclv.ingest.orders.vetting import vetted
from surveyclv.ingest.table import Table


def read_log(table: Table, mapping: LogMapping) -> Customers:
    return summarise(read_orders(table, mapping), table.options).customers


def read_orders(table: Table, mapping: LogMapping) -> Orders:
    """Return every order and refund in a table, whatever the as-of date. It gives up its cells."""

    def apply(mapping: LogMapping) -> tuple[Orders, Census]:
        draft = table.draft()
        draft.notes, draft.left_out = list(table.notes), list(table.left_out)
        return orders_of(draft, mapping)

    orders = vetted(apply, mapping, table.options)
    table.columns = ()  # The cells take more memory than all that follows.
    return orders
