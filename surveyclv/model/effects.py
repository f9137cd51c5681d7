"""What covariates and segments add to the logs of a customer's rates and spend.

As in Fader and Hardie (2007), a customer with the traits z has α e^(−γ·z) and β e^(−δ·z).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints, Texts
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.options import option

KINDS = ("purchase", "dropout", "spend")
WIDEST_OFFSET = 8.0


@dataclass(frozen=True)
class Term:
    """A covariate that is a number, or one level of a category."""

    column: str | None
    """The covariate's column, or None for the segment."""
    level: str | None = None
    usual: float = 0.0
    """The mean in the fit, which stands in for a value that is missing or was never seen."""
    origin: float = 0.0
    """The value that α and β describe."""
    low: float = 0.0
    high: float = 1.0
    """No effect is carried beyond the values that were fitted."""
    purchase: float = 0.0
    dropout: float = 0.0
    spend: float = 0.0
    """Effects on the logarithm, for each unit."""

    @property
    def name(self) -> str:
        return f"{self.column}" if self.level is None else f"{self.column}={self.level}"


@dataclass(frozen=True)
class Effects:
    """The effects of some covariates and segments, each as a term."""

    terms: tuple[Term, ...]
    """A category has a term for each known level. Its commonest level has effects of 0."""
    spend_level: float = 1.0
    """The mean factor on spend in the fit, by which each customer's is divided."""
    typed: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    """The covariates and the segment's columns as they were asked for, with any edges."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term.column for term in self.terms if term.column is not None))

    @property
    def params(self) -> dict[str, float]:
        """The covariates' effects by name, without those that are 0 by definition."""
        return {
            f"{kind}.{term.name}": getattr(term, kind)
            for kind in KINDS
            for term in self.terms
            if term.column is not None and getattr(term, kind)
        }

    def on(self, customers: Customers) -> Floats:
        """Return each customer's offset on the logarithm of each of `KINDS`, as rows."""
        design, places = self.design(customers)
        effects = np.array([[getattr(term, kind) for term in self.terms] for kind in KINDS])
        offsets = (effects @ design.T).clip(-WIDEST_OFFSET, WIDEST_OFFSET)
        offsets[2] -= np.log(self.spend_level)
        return offsets[:, places]

    def design(self, customers: Customers) -> tuple[Floats, Ints]:
        """Return each distinct set of traits as a row of terms, and each customer's row."""
        sources = dict.fromkeys(term.column for term in self.terms)
        read = {column: self._read(column, customers) for column in sources}
        places = np.zeros(len(customers), np.intp)
        for values in read.values():
            codes, found = pd.factorize(values, use_na_sentinel=False)
            places = pd.factorize(places * len(found) + codes)[0]
        examples = np.empty(places.max() + 1, np.intp)
        examples[places] = np.arange(len(places))
        design = np.empty((len(examples), len(self.terms)))
        for number, term in enumerate(self.terms):
            values = read[term.column][examples]
            own = values.clip(term.low, term.high) if term.level is None else values == number
            design[:, number] = np.where(np.isnan(values), term.usual, own) - term.origin
        return design, places

    def unknowns(self, customers: Customers) -> Iterator[str]:
        """Yield notes on the customers whose traits are missing, unknown or out of range."""
        for column, term in {term.column: term for term in self.terms}.items():
            values, name = self._read(column, customers), column or "segment"
            if count := np.isnan(values).sum():
                yield (
                    f"For {count:,} of {len(customers):,} customers, the {name} is missing or is "
                    "not one that the fit knows. They are taken as average in it."
                )
            if term.level is None and (count := np.sum((values < term.low) | (values > term.high))):
                yield (
                    f"For {count:,} of {len(customers):,} customers, the {name} is outside the "
                    f"fitted {term.low:,.6g} to {term.high:,.6g}, and is taken as the nearer end."
                )

    def _read(self, column: str | None, customers: Customers) -> Floats:
        """Return numbers, or the place of each level among the terms. NaN stands for neither."""
        values = _column(customers, column)
        own = {n: term for n, term in enumerate(self.terms) if term.column == column}
        if all(term.level is None for term in own.values()):
            return pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
        codes, levels = pd.factorize(values)
        places = {_key(term.level): number for number, term in own.items()}
        return np.array([*(places.get(_key(level), np.nan) for level in levels), np.nan])[codes]


def _column(customers: Customers, column: str | None) -> Floats | Texts:
    if column is None:
        return np.full(len(customers), None) if customers.segment is None else customers.segment
    for name, values in customers.covariates.items():
        if _key(name) == _key(column):
            return values
    named = option("covariates", f'"{column}"')
    raise InputError(f"This fit scores customers by their {column}. Give {named}.")


def _key(level: object) -> str:
    return (f"{level:.15g}" if isinstance(level, float) else str(level)).strip().casefold()


def means_by(codes: Ints, values: Sequence[Floats] | Floats, weight: Floats) -> Floats:
    """Return the weighted mean of each row of `values` in each group, as (rows, groups)."""
    totals = np.maximum(np.bincount(codes, weight), 1e-300)
    return np.array([np.bincount(codes, row * weight) for row in values]) / totals
