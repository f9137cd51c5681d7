"""The terms that some customers' covariates and segments give, before any is estimated."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.errors import InputError
from surveyclv.model.effects import Effects, Term, means_by
from surveyclv.options import option

MOST_SEGMENTS, MOST_TERMS = 100, 60
# A level with fewer customers gets no effect of its own. It is assumed.
_RAREST_LEVEL = 10


@dataclass(frozen=True, eq=False)
class TraitDesign:
    effects: Effects
    is_free: Bools
    """Whether each term is estimated. A category's commonest level is the reference."""
    units: Floats
    """The size of one unit of each column of `profiles`, in its covariate's own units."""
    profiles: Floats
    """Each distinct set of traits as a row of the free terms, about their means."""
    places: Ints
    """Each customer's profile."""
    weight: Floats

    @classmethod
    def of(cls, customers: Customers) -> TraitDesign | None:
        """Return the design of the covariates and segments, or None if there are none."""
        weight, terms, is_free = effective_weights(customers.weight), [], []
        for column, values in customers.covariates.items():
            own = list((_levels if values.dtype == object else _number)(column, values, weight))
            terms += own
            is_free += [term.level is None or term is not own[0] for term in own]
        if sum(is_free) > MOST_TERMS:
            raise InputError(
                f"{option('covariates')}: the columns have {sum(is_free):,} numbers and levels, "
                f"and the most is {MOST_TERMS}. Group the levels, or use {option('by')}, which "
                "pools small ones."
            )
        if customers.segment is not None:
            terms += list(_segments(customers, weight, Effects(tuple(terms))))
        if not terms:
            return None
        effects = Effects(tuple(terms), typed=customers.covariates_typed, by=customers.by_typed)
        free = np.array(is_free + [True] * (len(terms) - len(is_free)))
        rows, places = effects.design(customers)
        centred = (rows - [term.usual - term.origin for term in terms])[:, free]
        is_number = [term.level is None and (term.low, term.high) != (0, 1) for term in terms]
        spreads = np.sqrt(np.average(centred**2, axis=0, weights=np.bincount(places, weight)))
        units = np.where(np.array(is_number)[free], spreads, 1.0)
        design = cls(effects, free, units, centred / units, places, weight)
        design._require_distinct_covariates()
        return design

    @property
    def terms(self) -> list[Term]:
        """The terms that are free."""
        return [term for term, free in zip(self.effects.terms, self.is_free, strict=True) if free]

    @property
    def are_segments(self) -> Bools:
        return np.array([term.column is None for term in self.terms])

    @property
    def origin(self) -> Floats:
        """The profile that α and β describe."""
        return np.array([term.origin - term.usual for term in self.terms]) / self.units

    def _require_distinct_covariates(self) -> None:
        columns = self.profiles[:, ~self.are_segments]
        # Each diagonal entry is what a column adds to those before it.
        added = np.abs(np.diag(np.linalg.qr(np.pad(columns, [(0, MOST_TERMS), (0, 0)]), "r")))
        for term, new, whole in zip(
            self.terms, added, np.linalg.norm(columns, axis=0), strict=False
        ):
            if new < 1e-6 * whole:
                raise InputError(
                    f'{option("covariates")}: "{term.name}" follows from the others, so their '
                    "effects cannot be told apart. Leave one out."
                )

    def averages(self, codes: Ints) -> Floats:
        """Return the mean profile of each group of customers."""
        columns = (column[self.places] for column in self.profiles.T)
        return np.hstack([means_by(codes, [column], self.weight).T for column in columns])

    def estimated(self, **effects: Floats) -> Effects:
        """Return the terms with these effects, which are on the columns of `profiles`."""
        terms = list(self.effects.terms)
        for column, number in enumerate(np.flatnonzero(self.is_free)):
            own = {kind: float(each[column] / self.units[column]) for kind, each in effects.items()}
            terms[number] = replace(terms[number], **own)  # type: ignore[arg-type]  # All floats.
        factors = np.exp((self.profiles - self.origin) @ effects.get("spend", 0 * self.units))
        level = float(np.average(factors[self.places], weights=self.weight))
        return replace(self.effects, terms=tuple(terms), spend_level=level)


def segment_codes(customers: Customers) -> tuple[Ints, list[str]]:
    """Return each customer's segment as a number, and the names in a report's order."""
    assert customers.segment is not None
    codes, found = pd.factorize(customers.segment, sort=True, use_na_sentinel=False)
    if len(found) > MOST_SEGMENTS:
        raise InputError(
            f"{option('by')}: the column has {len(found):,} different values, and the most is "
            f"{MOST_SEGMENTS}. Group them, or choose another column."
        )
    ranks = {name: rank for rank, name in enumerate(customers.segment_order)}
    order = np.argsort([ranks.get(name, len(ranks)) for name in found], kind="stable")
    return order.argsort()[codes], [str(found[place]) for place in order]


def _number(column: str, values: Floats | Texts, weight: Floats) -> Iterator[Term]:
    is_known = np.isfinite(values) & (weight > 0)
    known = np.asarray(values[is_known], float)
    if not len(known) or not np.ptp(known):
        raise InputError(
            f'{option("covariates")}: "{column}" is the same for everyone, so leave it out.'
        )
    mean = float(np.average(known, weights=weight[is_known]))
    is_flag = np.isin(known, (0, 1)).all()
    yield Term(column, None, mean, 0.0 if is_flag else mean, float(known.min()), float(known.max()))


def _levels(column: str, values: Floats | Texts, weight: Floats) -> Iterator[Term]:
    """Yield a term for each level that enough customers share, the commonest first."""
    codes, levels = pd.factorize(values, sort=True)
    is_known = (codes >= 0) & (weight > 0)
    counts = np.bincount(codes[is_known], minlength=len(levels))
    shares = np.bincount(codes[is_known], weight[is_known], len(levels)) * (counts >= _RAREST_LEVEL)
    if np.count_nonzero(shares) < 2:
        raise InputError(
            f'{option("covariates")}: "{column}" needs two values that at least {_RAREST_LEVEL} '
            "customers share. Group its values, or leave it out."
        )
    for place in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]:
        yield Term(column, str(levels[place]), float(shares[place] / shares.sum()))


def _segments(customers: Customers, weight: Floats, covariates: Effects) -> Iterator[Term]:
    """Yield a term for each segment, unless there is only one or covariates determine them."""
    codes, names = segment_codes(customers)
    if len(names) < 2:
        return
    if covariates.terms:
        design, places = covariates.design(customers)
        pairs = np.unique(places * len(names) + codes)
        known = np.column_stack([np.ones(len(pairs)), design[pairs // len(names)]])
        members = np.eye(len(names))[pairs % len(names)]
        if np.allclose(known @ np.linalg.lstsq(known, members)[0], members, atol=1e-6):
            return
    for name, share in zip(names, np.bincount(codes, weight) / weight.sum(), strict=True):
        yield Term(None, name, float(share), float(share))
