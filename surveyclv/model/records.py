"""The likelihood of each customer's record, by closed forms where they serve, or on the grid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.distinct import distinct
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.clocks.unknown import UnknownSeasons
from surveyclv.model.exact.records import ExactRecords, is_exact
from surveyclv.model.exact.tallies import Tallies, is_tallied
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.model import Model
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.periods.records import PeriodRecords
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.frame import frame_of
from surveyclv.numerics.log_value import LogValue
from surveyclv.units import WEEK

# Enough histories at a time to hide Python's overhead, and few enough to stay in the cache.
HISTORIES = 24_000
_GRID_ROWS, _PERIOD_ROWS = 500, 10_000


Records: TypeAlias = ExactRecords | Tallies | GridRecords | PeriodRecords


def any_records(model: Model, customers: Customers) -> GridRecords | PeriodRecords:
    """Return what gives the chance of records of every kind under a model."""
    is_by_period = isinstance(model.process, PeriodProcess)
    return (PeriodRecords if is_by_period else GridRecords)(model, customers)


@dataclass(frozen=True, eq=False)
class Block:
    """Some customers, followed by their frames where those do not simply have the chance 1."""

    rows: Ints
    customers: Customers
    model: Model
    """The model, with only the parts that bear on these customers."""
    records: Records
    frames: Ints | None
    """Where each customer's frame is among the records."""

    def log_likelihood(
        self, whole: Model, points: Floats, digits: int, with_gradient: bool = False
    ) -> Iterator[tuple[Ints, LogValue]]:
        """Yield some of the points at a time, with each customer's log-likelihood there."""
        if isinstance(self.records, GridRecords | PeriodRecords):
            mass = LogValue.of(self.records.mass(whole, points, digits))
            yield np.arange(len(points)), self._as_stated(self.given_frames(mass), whole, points)
            return
        step = max(HISTORIES // self.records.cost, 1)
        for alike in whole.alike(points):
            # A lone point takes a shortcut, whose error would spoil differences between points.
            for draws in np.array_split(alike, max(len(alike) // step, 1)):
                params = whole.params(points[draws])
                mass = self.records.total("likelihood", params, digits, with_gradient)
                yield draws, self._as_stated(self.given_frames(mass), whole, points[draws])

    def without_frames(self) -> Records:
        if self.frames is None:
            return self.records
        return type(self.records)(self.model, self.customers)

    def given_frames(self, mass: LogValue) -> LogValue:
        """Return each record's chance, given that it could be in the data (equation 7)."""
        if self.frames is None:
            return mass
        return mass.take(np.arange(len(self.rows))) / mass.take(self.frames)

    def _as_stated(self, density: LogValue, whole: Model, points: Floats) -> LogValue:
        """Return densities of exact dates with the Jacobian of any fitted stretching of time."""
        own, stretches = self.customers, (Telescoping, UnknownSeasons)
        if not any(map(self.model.part, stretches)):
            return density
        is_dated = (own.last_min == own.last_max) & (own.last_min < own.first_max)
        days = own.last_min[is_dated] + np.array([[0], [1]])
        logs = np.zeros((len(points), len(own)))
        for draws in whole.alike(points) if is_dated.any() else ():
            weeks = self.model.weeks_ago(whole.params(points[draws]), days, own.answered[is_dated])
            logs[np.ix_(draws, is_dated)] = np.log(WEEK * np.diff(weeks, axis=0))
        return density * LogValue(logs)


def blocks_of(
    model: Model,
    customers: Customers,
    histories: int = HISTORIES,
    weeks_ahead: float = 0.0,
    in_bulk: bool = False,
    are_kept: bool = False,
) -> Iterator[Block]:
    """Yield blocks that hold each customer once. `weeks_ahead` is any forecast's reach.

    Blocks that `are_kept` side by side share the memory for kernels. Others each have it all.
    """
    for rows, own_model, engine in routes(model, customers, in_bulk):
        own = customers if len(rows) == len(customers) else customers.take(rows)
        if engine is PeriodRecords:
            cost = np.arange(1, len(rows) + 1) * (histories / _PERIOD_ROWS)
        elif engine is not GridRecords:
            if own.first_unrecorded.any():
                # Neighbours then share the costly part of their likelihood.
                rows = rows[np.lexsort([own.count_min, own.last_min])]
            cost = np.where((customers.first_min < customers.first_max)[rows], 8, 1).cumsum()
        else:
            # Only those who counted many purchases need a fine grid.
            rows = rows[own.count_min.argsort(kind="stable")]
            cost = np.arange(1, len(rows) + 1) * (histories / _GRID_ROWS)
        marks = np.linspace(0, cost[-1], int(cost[-1] // histories) + 2)
        for start, stop in pairwise(np.unique(np.searchsorted(cost, marks, side="right"))):
            share = (stop - start) / len(customers) if are_kept else 1.0
            yield _block(own_model, customers, rows[start:stop], engine, weeks_ahead, share)


class Route(NamedTuple):
    """Some customers, the model as it bears on them, and what scores them."""

    rows: Ints
    model: Model
    engine: type[Records]

    @property
    def is_on_the_grid(self) -> bool:
        return self.engine is GridRecords

    @property
    def is_published_form(self) -> bool:
        """Whether the engine gives gradients, and the density of purchase times as papers do."""
        return self.engine is ExactRecords

    @property
    def joins_mid_cycle(self) -> bool:
        return self.engine is Tallies


def routes(model: Model, customers: Customers, in_bulk: bool = False) -> Iterator[Route]:
    """Yield the route of each kind of record, and then that of the answers.

    For many points `in_bulk`, closed forms with an outer integral give way to quicker engines.
    """
    if isinstance(process := model.process, PeriodProcess):
        yield from [Route(np.arange(len(customers)), model, PeriodRecords)] * bool(len(customers))
        return
    are_records = is_exact(customers)
    has_form = (
        process.has_closed_form if customers.offsets is None else process.has_closed_form_by_row
    )
    are_tallies = np.zeros(len(customers), bool)
    if isinstance(process, RegularParetoNBD):
        is_whole = customers.first_max < customers.counted_days
        are_tallies = is_tallied(customers) & (is_whole | process.joins_mid_cycle)
    elif in_bulk and isinstance(process, ParetoNBD):
        are_tallies = is_tallied(customers) & customers.design.is_late
    elif in_bulk:
        has_form &= bool(is_tallied(customers)[are_records].all())
    found: list[tuple[Bools, Model, type[Records]]] = [
        (are_tallies, model.for_records(), Tallies),
        (
            are_records & ~are_tallies,
            model.for_records(),
            ExactRecords if has_form else GridRecords,
        ),
        (~are_records, model, GridRecords),
    ]
    for rows, own_model, engine in found:
        if rows.any():
            yield Route(np.flatnonzero(rows), own_model, engine)


def _block(
    model: Model,
    customers: Customers,
    rows: Ints,
    engine: type[Records],
    weeks_ahead: float,
    share: float,
) -> Block:
    is_a_run = (np.diff(rows) == 1).all()  # A slice copies nothing.
    own = customers.take(slice(rows[0], rows[-1] + 1) if is_a_run else rows)
    every, places = own, None
    if needs_frame(model, own).any():
        frames, places = distinct(frame_of(own, model.arrivals))
        every, places = Customers.joined([own, frames]), places + len(own)
    if engine is not GridRecords:
        return Block(rows, own, model, engine(model, every), places)
    records = GridRecords(model, every, weeks_ahead, share=share)
    return Block(rows, own, model, records, places)


def needs_frame(model: Model, customers: Customers) -> Bools:
    """Return whose chance of being in the data is other than 1."""
    is_selected = np.isfinite(customers.screened_days) | (customers.recruited != Recruited.LIST)
    is_weighted = bool(model.response) or isinstance(model.arrivals, Levels)
    return is_selected | is_weighted | (customers.first_min < customers.first_max)
