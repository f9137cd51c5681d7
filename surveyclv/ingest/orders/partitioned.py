"""A log in a folder of files or a Dask DataFrame. Its orders stay on a cluster's workers."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surveyclv.arrays import Bools, Ints
from surveyclv.cluster import connect
from surveyclv.data.audit import LeftOut
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.buyers import accounts_by_contact
from surveyclv.ingest.apply.log.rows import Census
from surveyclv.ingest.kinds import bound, mapping_for
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.pieces import (
    Outline,
    Plan,
    cut,
    pairs_in_part,
    rejoin,
    require_one_layout,
    sample_part,
)
from surveyclv.ingest.orders.reading import vetted
from surveyclv.ingest.orders.record import Log, Orders, T
from surveyclv.ingest.orders.settlement import by_reason
from surveyclv.ingest.orders.summarise import summarise
from surveyclv.ingest.suggest.log.recognition import has_repeat_orders
from surveyclv.ingest.suggest.sample import SAMPLE_ROWS
from surveyclv.ingest.suggest.survey.recognition import looks_like_survey
from surveyclv.ingest.table import Table
from surveyclv.ingest.traits import Traits
from surveyclv.options import option, with_spelling

BYTES_A_PART = 16_000_000
MOST_PARTS = 256
FEWEST_ROWS_A_PART = 50_000
_SAMPLED_AT_ONCE = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class PartitionedLog(Log):
    client: Any
    parts: Sequence[Any]
    """A future of each part's `Orders`."""
    sizes: Sequence[int]
    first_rows: Ints

    def each(self, step: Callable[..., T], *facts: NDArray[Any]) -> list[T]:
        return [future.result() for future in self._submit(step, *facts)]

    def without_customers(self, customers: Bools, reason: str) -> "PartitionedLog":
        rows = self.each(lambda o, marks: o.rows[marks[o.customer] & (o.rows > 0)], customers)
        left_out = (*self.audit.left_out, LeftOut(reason, np.sort(np.concatenate(rows))))
        parts = self._submit(partial(Orders.without_customers, reason=reason), customers)
        return replace(self, parts=parts, audit=replace(self.audit, left_out=left_out))

    def in_order(self, customers: Customers, places: Ints) -> tuple[Customers, Ints]:
        only_listed = np.iinfo(np.int64).max
        first_rows = np.append(self.first_rows, only_listed)[np.minimum(places, len(self.ids))]
        order = np.argsort(first_rows, kind="stable")
        return customers.take(order), places[order]

    def _submit(self, step: Callable[..., Any], *facts: NDArray[Any]) -> list[Any]:
        task = with_spelling(step)
        shares = (slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0)))
        return [
            self.client.submit(task, part, *(fact[share] for fact in facts), pure=False)
            for part, share in zip(self.parts, shares, strict=True)
        ]


def is_partitioned(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.path.isdir(os.path.expanduser(source)) and source != ""  # noqa: PTH111, PTH112
    return hasattr(source, "npartitions") and hasattr(source, "columns")


def read_partitioned(source: Any, options: ReadOptions) -> Customers:
    with open_partitioned(source, options) as log:
        return summarise(log, options).customers


@contextmanager
def open_partitioned(source: Any, options: ReadOptions) -> Iterator[PartitionedLog]:
    """Yield the log while its cluster runs. Rows are counted on from one file to the next."""
    is_folder = isinstance(source, str | os.PathLike)
    name = Path(source).resolve().name if is_folder else "Dask DataFrame"
    if options.kind not in (None, "log"):
        raise InputError(f"{name}: only an order log can be read in parts.")
    options.check_applies("log", name)
    if is_folder:
        if not (inputs := _files(Path(source).expanduser())):
            raise InputError(f"{source} is a folder with no files in it.")
        count = math.ceil(sum(file.stat().st_size for file in inputs) / BYTES_A_PART)
    else:
        inputs, count = source.to_delayed(), source.npartitions
    with connect(options.scheduler) as client:
        yield _load(client, name, inputs, options, min(max(count, 1), MOST_PARTS))


def _files(folder: Path) -> list[Path]:
    """Return every file but the hidden ones and markers such as _SUCCESS, with 2 before 10."""
    files = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] in "._~" for part in path.relative_to(folder).parts)
    ]
    files.sort(key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), str(path)))
    return [file.absolute() for file in files]


def _deal_out(
    client: Any, plan: Plan, inputs: Sequence[Any], count: int
) -> tuple[list[Outline], list[Any]]:
    """Return each input's outline, and futures of up to `count` parts with whole customers."""
    from dask import delayed

    shared, cutting = delayed(plan, traverse=False), delayed(with_spelling(cut), nout=count + 1)
    futures = client.compute([each for i in inputs for each in cutting(i, shared, count)])
    cuts = [futures[at : at + count + 1] for at in range(0, len(futures), count + 1)]
    filled = [(outline, pieces) for first, *pieces in cuts if (outline := first.result())]
    outlines = [outline for outline, _ in filled]
    if all(outline.unmatched for outline in outlines):
        problem = f"no part has a row that meets {option('where')}. {outlines[0].unmatched}"
        raise InputError(f"{plan.source}: {problem}")

    *starts, rows = accumulate((outline.length for outline in outlines), initial=0)
    in_use = rows - sum(len(group.rows) for outline in outlines for group in outline.left_out)
    # A part must be large enough to show whether exports overlap.
    step = min(count, max(in_use // FEWEST_ROWS_A_PART, 1))
    parts, task = [], with_spelling(rejoin)
    for number in range(step):
        shares = [pieces[number::step] for _, pieces in filled]
        own_starts = [start for start, share in zip(starts, shares, strict=True) for _ in share]
        parts.append(client.submit(task, plan, own_starts, *chain(*shares), pure=False))
    return outlines, parts  # Workers drop each piece once it is rejoined.


def _load(
    client: Any, name: str, inputs: Sequence[Any], options: ReadOptions, count: int
) -> PartitionedLog:
    # The workers need only know whether there is a list of sign-ups.
    theirs = replace(options, scheduler=None, signups=None if options.signups is None else "FILE")
    plan = plan_reading(client, name, inputs, theirs)

    def apply(mapping: LogMapping) -> tuple[PartitionedLog, Census]:
        return _apply(client, replace(plan, mapping=mapping), inputs, count)

    return vetted(apply, plan.mapping, options)


def _apply(
    client: Any, plan: Plan, inputs: Sequence[Any], count: int
) -> tuple[PartitionedLog, Census]:
    outlines, read = _deal_out(client, plan, inputs, count)
    described = client.gather(client.map(_describe, read))
    if not any(described):
        raise InputError(f"{plan.source} holds no rows of data.")
    parts = [client.submit(itemgetter(0), r) for r, d in zip(read, described, strict=True) if d]
    logs, first_rows, censuses = zip(*filter(None, described), strict=True)

    *starts, rows = accumulate((outline.length for outline in outlines), initial=0)
    early = [
        [LeftOut(group.reason, group.rows + start) for group in outline.left_out]
        for outline, start in zip(outlines, starts, strict=True)
    ]
    keys, is_named = np.concatenate([log.keys for log in logs]), [o.ids is o.keys for o in logs]
    audits = [log.audit for log in logs]
    notes = [*(outline.notes for outline in outlines), plan.bare.notes, *(a.notes for a in audits)]
    audit = replace(
        audits[0],
        rows_read=rows,
        left_out=by_reason([*early, *(audit.left_out for audit in audits)]),
        columns={role: heading for audit in audits for role, heading in audit.columns.items()},
        notes=tuple(dict.fromkeys(chain(*notes))),
    )
    log = PartitionedLog(
        ids=keys if all(is_named) else np.concatenate([log.ids for log in logs]),
        keys=keys,
        traits=Traits.joined([log.traits for log in logs]),
        audit=audit,
        mapping=plan.mapping,
        client=client,
        parts=parts,
        sizes=[len(log.keys) for log in logs],
        first_rows=np.concatenate(first_rows),
    )
    return log, reduce(Census.plus, censuses)


def _describe(part: tuple[Orders, Census] | None) -> tuple[Orders, Ints, Census] | None:
    """Return a part without its entries, each customer's first row, and its census."""
    if part is None:
        return None
    orders, census = part
    first_rows, has_row = np.full(len(orders.ids), np.iinfo(np.int64).max), orders.rows > 0
    np.minimum.at(first_rows, orders.customer[has_row], orders.rows[has_row])
    return orders.take(np.zeros(len(orders.rows), bool)), first_rows, census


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
