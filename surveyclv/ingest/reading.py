"""Recognising what kind of input a table is, and handing it to that kind's reader."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, cast

import pandas as pd

from surveyclv.data.audit import Kind
from surveyclv.data.customers import Customers
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.customer_table import looks_like_customer_table, read_customer_table
from surveyclv.ingest.id_types import id_heading, with_ids_like
from surveyclv.ingest.opening import open_table
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders import looks_like_orders, read_orders
from surveyclv.ingest.orders.partitioned import is_partitioned, read_partitioned
from surveyclv.ingest.orders.recognition import has_repeat_orders
from surveyclv.ingest.orders.sample import sample_of
from surveyclv.ingest.panels.files import gather_files, named_sources
from surveyclv.ingest.panels.gathering import read_samples
from surveyclv.ingest.rfm import looks_like_rfm, read_rfm
from surveyclv.ingest.roles.catalogue import LAST_PURCHASE
from surveyclv.ingest.roles.finding import find_all
from surveyclv.ingest.summary import looks_like_summary, read_summary
from surveyclv.ingest.survey.by_values import has_list_values
from surveyclv.ingest.survey.crosstab import open_crosstab
from surveyclv.ingest.survey.hints import has_question
from surveyclv.ingest.survey.recognition import (
    holds_answers,
    is_plainly_survey,
    may_be_survey,
)
from surveyclv.ingest.survey.respondents import read_survey
from surveyclv.ingest.table import Table
from surveyclv.options import option


def read(source: Source | Sequence[Source] | Mapping[str, Source], **options: Any) -> Customers:
    """Read customers from a survey export, customer list, order log, summary or customer table.

    `source` is a path, or a pandas, Polars, Arrow or DuckDB table. The keywords are the
    command's reading options with underscores, such as `opened="2019-03-01"` or `unit="week"`. The
    result's `audit` says how the input was read and what was left out. Bad input raises
    `InputError`.

    A list of sources, or a dict of them by name, is the waves of one survey. Of several waves or
    brands, the result is the latest wave, or the `brand` named, and its `peers` has them all.

    An order log may also be a folder of files or a Dask DataFrame, and is then read in parts.
    """
    parsed = ReadOptions.parse(**options)
    if not isinstance(source, list | tuple | dict):
        return _read(cast("Source", source), parsed)
    waves = {name: _read(each, parsed) for name, each in named_sources(source).items()}
    return gather_files(waves)


def _read(source: Source, options: ReadOptions) -> Customers:
    if is_partitioned(source):
        customers, types = read_partitioned(source, options), getattr(source, "dtypes", {})
        if (heading := id_heading(customers)) in types:
            return with_ids_like(customers, pd.Series(dtype=types[heading]))
        return customers
    table = open_input(source, options)
    kind = options.kind or _recognise(table) or _presume(table)
    table.options.check_applies(kind, table.source)
    read_one = partial(_read_table, kind)
    return read_samples(table, read_one) if kind == "survey" else read_one(table)


def _read_table(kind: Kind, table: Table) -> Customers:
    # A text file has no types to keep, and a log's reader lets its cells go.
    typed = {c.heading: c.cells.iloc[:100].copy() for c in table.columns if not table.separator}
    customers = _READERS[kind][1](table, table.options)
    if not len(customers):
        reasons = "; ".join(f"{group.reason}: {len(group.rows):,}" for group in table.left_out)
        raise table.error(f"every row was left out ({reasons})")
    examples = typed.get(id_heading(customers) or "")
    return customers if examples is None else with_ids_like(customers, examples)


def open_input(source: Source, options: ReadOptions) -> Table:
    """Open an input. Of a workbook's sheets, take the one that a reader can read."""

    def is_readable(table: Table) -> bool:
        kind = _recognise(table)
        return holds_answers(table) if kind == "survey" else kind is not None

    table = open_table(source, options, is_readable)
    kind = _recognise(table)
    may_be_crosstab = (options.kind or kind or "survey") == "survey"
    if may_be_crosstab and (crosstab := open_crosstab(source, table)):
        return crosstab
    if kind is None and table.sheet and options.sheet is None:
        return open_table(source, options, lambda table: _recognise(table) is not None)
    return table


def _recognise(table: Table) -> Kind | None:
    for kind, (looks_like, _) in _READERS.items():
        if table.options.kind in (None, kind) and looks_like(table, table.options):
            return kind
    return None


def _presume(table: Table) -> Kind:
    """The kind that the platform or the options point to. Its reader then says what is missing."""
    options = table.options
    if may_be_survey(table) or options.brand:
        return "survey"
    if options.unit or table.named("t_x", "recency"):
        return "summary"
    if options.amount_column or options.date_column or options.signups is not None:
        return "log"
    raise table.error(
        f"cannot tell what kind of data this is. {table.list_columns()}\nA survey must ask when "
        f"they last bought or how often they buy (name the question with {option('last_column')} "
        f"or {option('how_often_column')}), an order log needs customer_id and date "
        f"({option('id_column')}, {option('date_column')}), and a summary needs t_x and T "
        f"({option('t_x_column')}, {option('age_column')})."
    )


def _is_survey(table: Table, options: ReadOptions) -> bool:
    if is_plainly_survey(table, options) or options.brand_column or options.wave_column:
        return True
    if not (has_question(table, "last_purchase", "how_often") or has_list_values(table)):
        return False
    # A log may have such headings too, but its customers come again. So do a tracker's respondents.
    return not (looks_like_orders(table, options) and has_repeat_orders(table)) or _is_banded(table)


def _is_banded(table: Table) -> bool:
    """Return whether last purchases are given in bands of time, as no log has them."""
    sample = sample_of(table)
    found = (
        LAST_PURCHASE.read(sample, column).values for column in find_all(sample, LAST_PURCHASE)
    )
    claims = (label.claim for answers in found for label in answers.labels)
    return any(isinstance(claim, Range) and not claim.is_point for claim in claims)


# In order of recognition: a survey can also have a customer_id and a date, as a log does.
_READERS: dict[
    Kind, tuple[Callable[[Table, ReadOptions], bool], Callable[[Table, ReadOptions], Customers]]
] = {
    "customers": (looks_like_customer_table, read_customer_table),
    "summary": (looks_like_summary, read_summary),
    "rfm": (looks_like_rfm, read_rfm),
    "survey": (_is_survey, read_survey),
    "log": (looks_like_orders, read_orders),
}
