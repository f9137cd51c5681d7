"""Reading any input: open it, settle its mapping, and apply that."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import pandas as pd

from surveyclv.data.audit import Kind
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.apply.survey.files import gather_files, named_sources
from surveyclv.ingest.id_types import id_heading, with_ids_like
from surveyclv.ingest.kinds import READERS, bound, mapping_for, with_traits_mapped
from surveyclv.ingest.mapping.base import Mapping
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders.partitioned import is_partitioned, read_partitioned
from surveyclv.ingest.suggest.recognition import kind_of, open_input
from surveyclv.ingest.table import Table
from surveyclv.options import option


def read(source: Source | Sequence[Source] | dict[str, Source], **options: Any) -> Customers:
    """Read customers from a survey export, customer list, order log, summary or customer table.

    `source` is a path, or a pandas, Polars, Arrow or DuckDB table. The keywords are the
    command's reading options with underscores, such as `opened="2019-03-01"` or `unit="week"`. The
    result's `audit` says how the input was read and what was left out. Bad input raises
    `InputError`.

    A list of sources, or a dict of them by name, is the waves of one survey. Of several waves or
    brands, the result is the latest wave, or the `brand` named, and its `peers` has them all.

    An order log may also be a folder of files or a Dask DataFrame, and is then read in parts.
    """
    parsed = parse_options(options)
    if not isinstance(source, list | tuple | dict):
        return with_traits_mapped(_read(cast("Source", source), parsed))
    waves = {name: _read(each, parsed) for name, each in named_sources(source).items()}
    return with_traits_mapped(gather_files(waves))


def parse_options(keywords: dict[str, Any]) -> ReadOptions:
    """Return the options as given, with their mapping opened and standing for those not given."""
    options = ReadOptions.parse(**keywords)
    if options.mapping is None:
        return options
    mapping = load_mapping(options.mapping)
    if options.kind not in (None, mapping.kind):
        raise InputError(f"The mapping is for a {mapping.kind}, so leave out {option('kind')}.")
    name = os.fspath(options.mapping) if isinstance(options.mapping, str | os.PathLike) else None
    return mapping.completing(replace(options, mapping=mapping, mapping_file=name))


def _read(source: Source, options: ReadOptions) -> Customers:
    if is_partitioned(source):
        customers, types = read_partitioned(source, options), getattr(source, "dtypes", {})
        if (heading := id_heading(customers)) in types:
            return with_ids_like(customers, pd.Series(dtype=types[heading]))
        return customers
    table = open_input(source, options)
    mapping = mapping_for(table, kind := kind_of(table))
    if kind == "survey":  # Each of its brands and waves is finished by itself.
        return READERS[kind].apply(bound(table, mapping), mapping)
    return _read_table(kind, mapping, bound(table, mapping))


def _read_table(kind: Kind, mapping: Mapping, table: Table) -> Customers:
    # A text file has no types to keep, and a log's reader lets its cells go.
    typed = {c.heading: c.cells.iloc[:100].copy() for c in table.columns if not table.separator}
    customers = READERS[kind].apply(table, mapping)
    if not len(customers):
        raise table.nothing_left()
    examples = typed.get(id_heading(customers) or "")
    return customers if examples is None else with_ids_like(customers, examples)
