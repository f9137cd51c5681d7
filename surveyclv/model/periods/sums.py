"""Sums over lives, arranged so that whatever they share is worked out once."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.data.customers import Customers
from surveyclv.model.ages import Ages
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.lives import WHENEVER, Lives, overlap, spread
from surveyclv.model.periods.process import PeriodProcess, Periods
from surveyclv.units import WEEK


class Sums:
    """Sums over lives. A stay is a set of first periods with a last, and a cell one such pair.

    Arrays have a column for each draw.
    """

    def __init__(self, model: Model, customers: Customers, lives: Lives) -> None:
        assert isinstance(model.process, PeriodProcess)
        self._model, self._process, self._lives = model, model.process, lives
        self._offsets, row = customers.offsets, lives.row
        profile = 0 * row if self._offsets is None else _kinds(*self._offsets)[1][row]
        window = np.where(customers.first_unrecorded, customers.counted_days, 0)[row]

        chosen, self._pattern = _kinds(profile, lives.bought, lives.missed)
        self.bought, self.missed, self._of_pattern = (
            each[chosen] for each in (lives.bought, lives.missed, row)
        )
        stays, self._stay = _kinds(profile, window, lives.began_min, lives.began_max, lives.left)
        stay, began = spread(lives.began_min[stays], lives.began_max[stays])
        life = stays[stay]
        cells, cell = _kinds(profile[life], window[life], began, lives.left[life])
        shares = overlap(began, lives.began_min[life], lives.began_max[life])
        self._by_stay = csr_array((shares, (stay, cell)), (len(stays), len(cells)))
        self.began, life = began[cells], life[cells]
        self._left, self._window, self._of_cell = lives.left[life], window[life], row[life]
        self._lengths, self._length = _kinds(profile[life], self.began - self._left)

        entries = lives.weight, (row, np.arange(len(row)))
        self._by_row = csr_array(entries, (len(customers), len(row)))
        self.cost = len(row) + len(cells) + 1

    def of_patterns(self, params: Params) -> Params:
        return self._shifted(params, self._of_pattern)

    def of_cells(self, params: Params, cells: slice = slice(None)) -> Params:
        return self._shifted(params, self._of_cell[cells])

    def buying(self, params: Params, bought: Periods = 0, missed: Periods = 0) -> Floats:
        """Return the chance of each pattern, followed by so many periods with and without."""
        own = self.of_patterns(params)
        return _columns(
            np.exp(self._process.log_buying(own, self.bought + bought, self.missed + missed))
        )

    def staying(self, params: Params) -> Floats:
        """Return the chance of each cell, times how fast customers arrived in its first period."""
        periods, process = (self.began - self._left)[self._lengths], self._process
        own = self._shifted(params, self._of_cell[self._lengths])
        stayed = _columns(np.exp(process.log_staying(own, periods)))[self._length]
        leaving = _columns(process.chance_of_leaving(own, periods))[self._length]
        left = self._left[:, None]
        chances = np.where(left == WHENEVER, 1, stayed * np.where(left > 0, leaving, 1))
        days = (self.began + 0.5) * process.days
        is_late = self._window > 0
        ages = Ages(self._of_cell, days, days, days, is_late, is_late & (days > self._window))
        rate = self._model.arrivals.rate(params, ages, days / WEEK)
        return chances if rate is None else chances * _columns(np.exp(rate.log))

    def total(self, params: Params, by_pattern: Floats, by_cell: Floats) -> Floats:
        """Return each record's sum of a value of each pattern times each cell's (equation 14)."""
        by_stay = self._by_stay @ by_cell
        terms = by_stay[self._stay] * self._of_lives(params, by_pattern)
        return np.asarray(self._by_row @ terms)

    def by_cell(self, params: Params, by_pattern: Floats, weights: Floats) -> Floats:
        """Return what multiplies each cell's value in a weighted sum of the records' `total`."""
        terms = (self._by_row.T @ weights) * self._of_lives(params, by_pattern)
        lives = np.arange(len(terms))
        gather = csr_array(
            (1.0 + 0 * lives, (self._stay, lives)), (self._by_stay.shape[0], len(lives))
        )
        return np.asarray(self._by_stay.T @ (gather @ terms))

    def _of_lives(self, params: Params, by_pattern: Floats) -> Floats:
        values, last = by_pattern[self._pattern], self._lives.last
        for part in self._model.response:
            days = (np.arange(last.max(initial=0) + 1) + 0.5) * self._process.days
            values = values * _columns(part.weight(params, np.full(len(days), ""), days))[last]
        return values

    def _shifted(self, params: Params, rows: Ints) -> Params:
        offsets = None if self._offsets is None else self._offsets[:, rows]
        return self._process.shifted(params, offsets)


def _columns(values: Real) -> Floats:
    return np.ascontiguousarray(np.atleast_2d(values).T)


def _kinds(*columns: Floats | Ints) -> tuple[Ints, Ints]:
    """Return one row of each kind, and each row's kind."""
    kind = np.zeros(len(columns[0]), int)
    for column in columns:
        if len(column) and column.min() < column.max():
            codes, values = pd.factorize(column)
            kind = pd.factorize(kind * len(values) + codes)[0]
    example = np.zeros(kind.max(initial=-1) + 1, int)
    example[kind] = np.arange(len(kind))
    return example, kind
