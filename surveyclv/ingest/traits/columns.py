"""Finding the columns of traits, and reading their cells as numbers or text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from surveyclv.arrays import Bools, Ints, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.numbers import numbers_of, split_number
from surveyclv.ingest.options import ReadOptions, column_option
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.options import option

TraitRole: TypeAlias = Literal["segment", "covariate"]

MOST_COLUMNS: dict[TraitRole, int] = {"segment": 2, "covariate": 20}
COVARIATE_PREFIX = "covariate."
"""Marks a covariate's column in the customer table."""

_NUMBER = r"-?\d+(?:\.\d+)?"
_GROUPING = re.compile(
    rf"(.+):\s*(each|number|nps|{_NUMBER}(?:\s*,\s*{_NUMBER})*)\s*", re.IGNORECASE
)
_CODE = re.compile(r"0\d+|\d{16,}")
# The roles of the columns that say nothing of how much someone buys.
_INCIDENTAL = ("id", "customer_id", "weight", "source", "segment", "covariate", "wave", "brand")


@dataclass(frozen=True, eq=False)
class Trait:
    role: TraitRole
    typed: str
    """The option's value that asks for it."""
    name: str
    """The heading or the short name, whichever was typed, as the file writes it."""
    heading: str
    values: Texts
    """A float for a number, and otherwise text, which is empty for an empty cell."""
    edges: tuple[float, ...] = ()
    grouping: str = ""
    """As the user says: "each" for labels, "number" for a measure, or "nps" for a score."""
    listed: tuple[str, ...] = ()
    """The answers in the order that the file lists them."""
    is_fitted: bool = False
    """Whether the same column also tells of the customers' purchases."""
    called: str = ""
    """The column's name in the option."""
    known: tuple[str, ...] = ()
    """The labels that a mapping lists for it."""
    is_mapped: bool = False
    """Whether it is read by a mapping, so that a few rows need not bear out its grouping."""

    def typed_with(self, grouping: str) -> str:
        return option(column_option(self.role), f'"{self.name}:{grouping}"')


@dataclass(frozen=True, eq=False)
class Traits:
    each: tuple[Trait, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence[Traits]) -> Traits:
        """Return the traits of several groups of customers end to end."""
        alike = zip(*(part.each for part in parts), strict=True)
        return cls(
            tuple(replace(t[0], values=np.concatenate([each.values for each in t])) for t in alike)
        )

    def asked_for(self, role: TraitRole, typed: str) -> list[Trait]:
        return [trait for trait in self.each if (trait.role, trait.typed) == (role, typed)]

    def take(self, rows: Ints | Bools | slice) -> Traits:
        return Traits(tuple(replace(trait, values=trait.values[rows]) for trait in self.each))


class Request(NamedTuple):
    """One column that an option names, and what follows its colon."""

    name: str
    grouping: str = ""

    def __str__(self) -> str:
        return f"{self.name}:{self.grouping}" if self.grouping else self.name


def read_traits(
    table: Table, options: ReadOptions | None = None, *, may_lack: bool = False
) -> Traits:
    """Return the traits of every row. With `may_lack`, a column may be in another file instead."""
    found: dict[TraitRole, dict[str, Trait]] = {"segment": {}, "covariate": {}}
    for role, typed in wanted_traits(options or table.options):
        requests = requests_in(table, typed)
        if not (requests or may_lack):
            raise no_such_column(table, role, typed)
        traits = [_trait(table, role, typed, request) for request in requests]
        found[role] |= {trait.heading: trait for trait in traits}
    for role, headings in found.items():
        if len(headings) > (most := MOST_COLUMNS[role]):
            named = option(column_option(role))
            raise InputError(f"{named} takes at most {most} columns, not {len(headings)}.")
        for number, heading in enumerate(headings, 1):
            table.matched[f"{role} {number}" if number > 1 else role] = heading
    return Traits(tuple(trait for traits in found.values() for trait in traits.values()))


def wanted_traits(options: ReadOptions) -> list[tuple[TraitRole, str]]:
    """Return each value of `--by` and `--covariate`, with its role."""
    given: dict[TraitRole, tuple[str, ...] | None] = {
        "segment": options.by,
        "covariate": options.covariates,
    }
    return [(role, typed) for role, each in given.items() for typed in each or ()]


def no_such_column(table: Table, role: TraitRole, typed: str) -> InputError:
    given = option(column_option(role), quote(typed))
    return table.error(f"{given} matches no column. {table.list_columns()}")


def requests_in(table: Table, typed: str) -> list[Request]:
    """Return the columns in "Region", "Age:25,40" or "Region,Age", or none if any is not there."""
    if found := _request(table, typed):
        return [found]
    # A heading may have commas of its own, so the longest that fits comes first.
    for comma in reversed([match.start() for match in re.finditer(",", typed)]):
        if first := _request(table, typed[:comma]):
            rest = requests_in(table, typed[comma + 1 :])
            return [first, *rest] if rest else []
    return []


def _request(table: Table, typed: str) -> Request | None:
    typed = typed.strip()
    is_heading = any(typed in (column.code, column.heading) for column in table.columns)
    grouped = None if is_heading else _GROUPING.fullmatch(typed)
    if grouped and _columns(table, grouped[1].strip()):
        return Request(grouped[1].strip(), grouped[2].lower())
    return Request(typed) if _columns(table, typed) else None


def _columns(table: Table, name: str) -> list[Column]:
    return table.called(name) or table.named(COVARIATE_PREFIX + name)


def _trait(table: Table, role: TraitRole, typed: str, request: Request) -> Trait:
    column = table.choose(role, _columns(table, request.name))
    assert column is not None
    word = request.grouping if request.grouping.isalpha() else ""
    edges = () if word else tuple(map(float, filter(None, request.grouping.split(","))))
    if any(low >= high for low, high in pairwise(edges)):
        raise InputError(
            f"{option(column_option(role), quote(str(request)))}: the edges must rise, and have no "
            'thousands marks, as in "Income:20000,50000".'
        )
    is_by_code = name_key(request.name) == name_key(column.code)
    fitted = {h for key, h in table.matched.items() if key.split()[0] not in _INCIDENTAL}
    mapping = table.options.mapping
    known = mapping.levels.get(request.name, ()) if mapping else ()
    is_mapped = bool(mapping and request.grouping)
    return Trait(
        role,
        typed,
        (column.code if is_by_code else column.heading).removeprefix(COVARIATE_PREFIX),
        column.heading.removeprefix(COVARIATE_PREFIX),
        _cells(table, column, known, is_mapped),
        edges,
        word,
        column.options,
        is_fitted=column.heading in fitted,
        called=request.name,
        known=known,
        is_mapped=is_mapped,
    )


def _cells(table: Table, column: Column, known: Sequence[str], is_mapped: bool) -> Texts:
    if column.cells.dtype.kind == "f" or (
        column.cells.dtype.kind in "iu" and not (column.cells.abs() >= 1e15).any()
    ):
        numbers = column.cells.to_numpy(float, na_value=np.nan)
        cells = numbers.astype(object)
        cells[~np.isfinite(numbers)] = ""
        return cells
    codes, labels = table.labels(column)
    values, listed = labels.copy(), set(known)
    places = np.flatnonzero([label not in listed and _is_number(label) for label in labels])
    if is_mapped or 2 * len(places) > np.count_nonzero(labels != ""):
        numbers = numbers_of(table, column, labels[places], money=True)
        values[places[~np.isnan(numbers)]] = numbers[~np.isnan(numbers)]
    return values[codes]


def _is_number(text: str) -> bool:
    """Return whether a text is a number or an amount, and no code such as 007 or NYC 2."""
    number = split_number(text, money=True)
    return bool(number and not number.currency.isalpha() and not _CODE.fullmatch(text))
