"""A list of when customers first bought, which reaches back further than the log."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools, Ints, Texts
from surveyclv.ingest.apply.log.buyers import read_keys
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.mapping.questions import OpenQuestions
from surveyclv.ingest.opening import open_table
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders.record import Log, first_places
from surveyclv.ingest.privacy import personal_keys
from surveyclv.ingest.suggest.log import roles
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.keys import usable_dates
from surveyclv.ingest.suggest.roles.finding import find_all
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.columns import Traits, no_such_column, read_traits, wanted_traits
from surveyclv.options import flag, option

# A segment's name, which scores and saved fits hold, so it is the same in every front end.
_UNLISTED = f"(not in {flag('signups')})"


@dataclass(frozen=True, eq=False)
class Signups:
    """The log's customers in its order, and then those who are only on the list."""

    ids: Texts
    day: Days
    """NaT for those with no date on the list."""
    traits: Traits
    names_purchases: bool = False
    """Whether the dates' heading says that they are purchases, and not just new accounts."""

    @classmethod
    def none(cls, log: Log) -> "Signups":
        return cls(log.ids, np.full(len(log.ids), "NaT", "datetime64[D]"), log.traits)

    def until(self, end: np.datetime64) -> "Signups":
        """Return the list as it stood at the end of a day."""
        return replace(self, day=np.where(self.day > end, NO_DAY, self.day))


def read_signups(source: Source, log: Log, options: ReadOptions) -> Signups:
    # What was found out about the log need not hold for the list.
    given = options.as_entries()
    own_options = ReadOptions(
        date_order=given.get("date_order"),
        encoding=options.encoding,
        first_column=options.first_column or cast(str, log.mapping.columns.get("first_purchase")),
        decimal=given.get("decimal"),
        by=options.by,
        covariates=options.covariates,
        where=options.where,
    )
    table = open_table(source, own_options)
    id_column, date_column = _find_columns(table, log)
    listed = read_keys(table, id_column, bool(log.mapping.ids_are_names))
    table.leave_out((listed.values == "")[listed.codes], "no ID")
    days = parse_dates(table, date_column)
    opened = np.datetime64(options.opened) if options.opened else NO_DAY
    # Another time zone can put the first day's sign-ups on the day before.
    days = np.where(days == opened - ONE_DAY, opened, days)
    if (is_early := (days < opened) & table.kept).any():
        raise table.error(
            f"some customers first bought before {option('opened', options.opened)}",
            date_column,
            is_early,
            f"Correct the dates, or give an earlier {option('opened')}.",
        )

    place, is_extra = _places(table, id_column, listed.values, log.keys)
    extra_rows = first_places(listed.codes, len(place))[is_extra]
    extra_ids = listed.values[is_extra]
    if options.id_column is None:
        is_personal = personal_keys(id_column, extra_ids, listed.values)
        extra_ids[is_personal] = [f"sign-up row {n}" for n in table.rows[extra_rows[is_personal]]]
    ids = np.append(log.ids, extra_ids)
    customer = place[listed.codes][table.kept]
    day = np.full(len(ids), "NaT", "datetime64[D]")
    np.fmin.at(day, customer, days[table.kept])

    traits = _traits(table, log, customer, len(ids))
    names_purchases = terms_of(date_column.heading).fits("first order|transaction|payment")
    return Signups(ids, day, traits, names_purchases)


def _traits(table: Table, log: Log, customer: Ints, size: int) -> Traits:
    """Return each customer's traits as the list has them or, failing that, as the log does."""
    listed, traits = read_traits(table, may_lack=True).take(table.kept), []
    for role, typed in wanted_traits(table.options):
        own, logged = listed.asked_for(role, typed), log.traits.asked_for(role, typed)
        # Customers with no order have a trait only if the list gives it.
        if not own and (not logged or size > len(log.ids)):
            raise no_such_column(table, role, typed)
        for place, trait in enumerate(own):
            is_text = role == "segment" and pd.api.types.infer_dtype(trait.values) == "string"
            values = np.full(size, _UNLISTED if is_text else "", object)
            if logged:
                values[: len(log.ids)] = logged[place].values
            values[customer] = trait.values
            traits.append(replace(trait, values=values))
        traits += [] if own else logged
    return Traits(tuple(traits))


def _find_columns(table: Table, log: Log) -> tuple[Column, Column]:
    """Return the columns of customers and of dates. Of several IDs, the log's are wanted."""
    sample = sample_of(table)
    draft, role = LogDraft(table, sample), roles.FIRST_PURCHASE
    date = draft.take(role.name, lambda: draft.best(role.name, role, usable_dates(draft, role)))
    if draft.doubts:
        raise OpenQuestions(table.source, draft.doubts)
    ids = [*sample.named(log.audit.columns["customer_id"]), *find_all(sample, roles.CUSTOMER)]
    ids = [column for column in ids if column is not date]
    if not ids:
        raise table.error(f"{option('signups')} needs a customer_id column. {table.list_columns()}")
    logged = pd.Index(log.keys, dtype=object)
    shared = (c for c in ids if logged.isin(set(read_keys(sample, c).values) - {""}).any())
    customer = next(shared, ids[0]) if ids[1:] else ids[0]
    found = customer, date or sample.require("first_purchase", "first_purchase")
    customer, date = (table.columns[sample.columns.index(column)] for column in found)
    return customer, date


def _places(table: Table, column: Column, listed: Texts, logged: Texts) -> tuple[Ints, Bools]:
    """Return each listed ID's place among all customers, and whether the log lacks it."""
    place = pd.Index(logged, dtype=object).get_indexer(pd.Index(listed, dtype=object))
    is_extra = (place < 0) & (listed != "")
    is_unlisted = logged != ""
    is_unlisted[place[place >= 0]] = False
    if is_unlisted.any():
        loose = {_loosely(key): key for key in logged[is_unlisted]}
        twins = [key for key in listed[is_extra] if _loosely(key) in loose]
        if twins:
            pair = np.array([twins[0], loose[_loosely(twins[0])]], object)
            example = f": {quote(pair[0])} here is {quote(pair[1])} there"
            if any(personal_keys(column, pair, pair[[i]]).any() for i in range(2)):
                example = ", as some have lost a leading zero"
            raise table.error(
                f"IDs are not written as in the log{example}. Export both with their IDs as text.",
                column,
            )
        if not (place[listed != ""] >= 0).any():
            raise table.error("none of these IDs is in the log. Give both the same IDs.", column)
    place[is_extra] = len(logged) + np.arange(np.count_nonzero(is_extra))
    return place, is_extra


def _loosely(key: str) -> str:
    """Return an ID without what a spreadsheet adds or takes away."""
    return key.removesuffix(".0").lstrip("0")
