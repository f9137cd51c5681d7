"""The samples in one table: its waves, and its brands in rows or in columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.audit import LeftOut
from surveyclv.errors import name_some
from surveyclv.ingest.apply.survey.asked import column_for
from surveyclv.ingest.apply.survey.counted import fill_down
from surveyclv.ingest.mapping.base import names_in
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.options import column_option
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key, quote, tidy
from surveyclv.ingest.traits.columns import Request, requests_in
from surveyclv.ingest.traits.levels import Levels, commonest_spellings, places_among
from surveyclv.ingest.traits.order import in_order
from surveyclv.options import option
from surveyclv.questionnaire.definition import ANSWER_ROLES

MOST_SAMPLES = 60
"""Brands, or waves."""
NUMBERING = re.compile(r"^[A-Za-z]{0,2}\d{1,3}(?:[._]\d+|[a-z])?[.):]?\s+(?!-)")
"""The "7." before a question, which differs from brand to brand."""
_MOST_NAMES_SHOWN = 12


class Sample(NamedTuple):
    """The rows of one brand in one wave, and the mapping that reads them."""

    table: Table
    mapping: SurveyMapping
    wave: str = ""
    brand: str = ""

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.brand, self.wave)))


def waves_of(table: Table, mapping: SurveyMapping) -> list[Sample]:
    """Return each wave, which may hold several brands. A survey with none is one."""
    table = copied(table)
    fill_down(table, mapping)
    parts = _divided(table, mapping, "wave") or {"": table}
    return [Sample(part, mapping, wave) for wave, part in parts.items()]


def brands_of(wave: Sample) -> tuple[list[Sample], str | None]:
    """Return each brand of a wave, and the name of the user's own. One business has no name."""
    table, mapping = wave.table, wave.mapping
    refuse_too_many_brands(table, len(mapping.brands))
    parts = _divided(table, mapping, "brand") or {
        brand: _with_traits_of(table, mapping, brand) for brand in mapping.brands
    }
    own, samples = _own_brand(table, mapping.brand, list(parts)), []
    for brand, part in parts.items():
        its = mapping_of(table, mapping, brand) if brand in mapping.brands else mapping
        if own not in (None, brand):  # The other brands may well be older, and have stayed open.
            its = replace(its, opened=None, records_start=None, closed=())
        samples.append(Sample(part, its, wave.wave, brand))
    return samples or [wave], own


def refuse_too_many_brands(table: Table, count: int) -> None:
    if count > MOST_SAMPLES:
        raise table.error(f"this asks about {count:,} brands, and the most is {MOST_SAMPLES}")


def levels_of(table: Table, column: Column) -> Levels:
    """Return the levels of the rows in use, in no order. Any other row with that value has one."""
    codes, labels = table.labels(column)
    names = tuple(commonest_spellings(labels, np.bincount(codes, minlength=len(labels))))
    codes, cells = column.distinct
    return Levels(places_among(names, map(tidy, cells))[codes], names)


def requests_of(table: Table, typed: Iterable[str] | None) -> Iterator[Request]:
    """Yield each column that the values of `--by` or `--covariate` name."""
    for text in typed or ():
        yield from requests_in(table, text) or [Request(text)]


def copied(table: Table) -> Table:
    """Return the same table with an account of its own, which starts as this one's stands."""
    copy = table.draft()
    copy.matched, copy.notes, copy.left_out = dict(table.matched), [*table.notes], [*table.left_out]
    return copy


def at_rows(table: Table, places: Ints) -> Table:
    """Return a copy of the table with only the rows at these places, and their account."""
    part = replace(
        copied(table), columns=[c.at(places) for c in table.columns], rows=table.rows[places]
    )
    part.kept = table.kept[places]
    part.shares = None if table.shares is None else table.shares[places]
    groups = (LeftOut(g.reason, g.rows[np.isin(g.rows, part.rows)]) for g in table.left_out)
    part.left_out = [group for group in groups if len(group.rows)]
    return part


def quoted_names(names: list[str]) -> str:
    return name_some(names, _MOST_NAMES_SHOWN, quote)


def _divided(table: Table, mapping: SurveyMapping, role: str) -> dict[str, Table]:
    """Return a table for each value of a role. Rows that have none are in each, as left out."""
    if (column := column_for(table, mapping, role)) is None:
        return {}
    codes, names = levels_of(table, column)
    if len(names) > MOST_SAMPLES:
        raise table.error(
            f"this has {len(names):,} different values, and the most is {MOST_SAMPLES}. Choose "
            f"another {option(column_option(role))}, or take some with {option('where')}.",
            column,
        )
    by = tuple(
        str(each)
        for each in requests_of(table, table.options.by)
        if column not in table.called(each.name)
    )
    in_file_order = dict.fromkeys(codes[codes >= 0].tolist())
    parts = {}
    for code in in_file_order if role == "brand" else map(names.index, in_order(names)):
        places = np.flatnonzero((codes == code) | (codes < 0))
        parts[names[code]] = part = at_rows(table, places)
        part.leave_out(codes[places] < 0, f"no {role}")
        part.options = replace(table.options, by=by or None)
    return parts


def mapping_of(table: Table, mapping: SurveyMapping, brand: str) -> SurveyMapping:
    """Return one brand's mapping. Under `columns`, any brand's question stands for its grid."""
    columns = dict(mapping.columns)
    for role in columns.keys() & ANSWER_ROLES:
        twins = (_twin(table, mapping, brand, name) for name in names_in(columns.pop(role)))
        columns |= {role: names} if (names := tuple(filter(None, twins))) else {}
    return replace(mapping, columns=columns).for_brand(brand)


def _with_traits_of(table: Table, mapping: SurveyMapping, brand: str) -> Table:
    """Return the table with each trait that names a brand changed to this brand's column."""
    part = copied(table)
    by, covariates = (
        tuple(
            str(request._replace(name=name))
            for request in requests_of(table, typed)
            if (name := _twin(table, mapping, brand, request.name))
        )
        for typed in (table.options.by, table.options.covariates)
    )
    part.options = replace(table.options, by=by or None, covariates=covariates or None)
    return part


def _twin(table: Table, mapping: SurveyMapping, brand: str, name: str) -> str | None:
    """Return the name of a brand's column in the same grid as `name`, or `name` if in no grid."""
    heading = next(
        (name_key(NUMBERING.sub("", column.heading)) for column in table.called(name)), ""
    )
    keys = sorted(map(name_key, mapping.brands), key=len, reverse=True)
    if (named := next((key for key in keys if key in heading), None)) is None:
        return name
    columns = {name_key(NUMBERING.sub("", column.heading)): column for column in table.columns}
    twins = {key: columns.get(heading.replace(named, key)) for key in keys}
    if sum(map(bool, twins.values())) < 2:
        return name
    return table.name_of(twin) if (twin := twins[name_key(brand)]) else None


def _own_brand(table: Table, wanted: str | None, names: list[str]) -> str | None:
    """Return the name that `--brand` gives in full, or that it alone begins."""
    if wanted is None:
        return None
    if not names:
        raise table.error(
            f"{option('brand', quote(wanted))} is for a survey of several brands, and none were "
            f"found. If a column names them, give {option('brand_column')}. Otherwise leave "
            f"{option('brand')} out."
        )
    key = name_key(wanted)
    found = [name for name in names if name_key(name) == key]
    found = found or [name for name in names if name_key(name).startswith(key)]
    if len(found) != 1:
        raise table.error(f"{option('brand', quote(wanted))} must be one of {quoted_names(names)}.")
    return found[0]
