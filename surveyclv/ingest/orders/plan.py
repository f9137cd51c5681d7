"""Settling once, for all the parts of a large log, how they are read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.buyers import accounts_by_contact
from surveyclv.ingest.kinds import bound, mapping_for
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.pieces import Plan, pairs_in_part, require_one_layout, sample_part
from surveyclv.ingest.suggest.log.recognition import has_repeat_orders
from surveyclv.ingest.suggest.sample import SAMPLE_ROWS
from surveyclv.ingest.suggest.survey.recognition import looks_like_survey
from surveyclv.ingest.table import Table
from surveyclv.options import with_spelling

_SAMPLED_AT_ONCE = 3


def plan_reading(client: Any, name: str, inputs: Sequence[Any], options: ReadOptions) -> Plan:
    """Return how to read files or partitions, to judge by a sample of them."""
    from dask import delayed

    sample = _sample(client, name, inputs, options)
    if (
        options.kind is None
        and looks_like_survey(sample, options)
        and not has_repeat_orders(sample)
    ):
        raise sample.error("only an order log can be read in parts. Name the file itself.")
    source, sample.source = sample.source, name
    mapping = cast(LogMapping, mapping_for(sample, "log"))
    sample = bound(sample, mapping)
    empty = [replace(column, cells=pd.Series([])) for column in sample.columns]
    bare = replace(sample, source=source, columns=empty, rows=np.arange(0), checksum=None)
    plan = Plan(name, bare, mapping, {})
    if "contact" not in mapping.columns:
        return plan

    # A guest's orders must go to the same worker as those of their account.
    shared, pairs = delayed(plan, traverse=False), pd.DataFrame({"contact": [], "key": []})
    pairing = delayed(with_spelling(pairs_in_part))
    futures = client.compute([pairing(each, shared) for each in inputs])
    while futures:
        pairs = pd.concat([pairs.astype(object), futures.pop(0).result()]).drop_duplicates()
    return replace(plan, accounts=accounts_by_contact(pairs))


def _sample(client: Any, name: str, inputs: Sequence[Any], options: ReadOptions) -> Table:
    """Return rows from the first, middle and last of the inputs, and from more if those are few."""
    from dask import delayed

    waiting = list(dict.fromkeys([0, len(inputs) // 2, len(inputs) - 1, *range(len(inputs))]))
    found: dict[int, Table] = {}
    sampling = delayed(with_spelling(sample_part))
    while waiting and sum(map(len, found.values())) < SAMPLE_ROWS:
        size = max(_SAMPLED_AT_ONCE, len(found))
        places, waiting = waiting[:size], waiting[size:]
        futures = client.compute([sampling(inputs[i], options) for i in places])
        found |= {i: t for i, t in zip(places, client.gather(futures), strict=True) if t}
    if not found:
        raise InputError(f"{name} holds no rows of data.")
    first, *others = tables = [found[place] for place in sorted(found)]
    for other in others:
        require_one_layout(name, first, other)
    columns = [
        replace(column, cells=pd.concat([t.columns[i].cells for t in tables], ignore_index=True))
        for i, column in enumerate(first.columns)
    ]
    return first.with_rows(columns, np.arange(sum(map(len, tables))))
