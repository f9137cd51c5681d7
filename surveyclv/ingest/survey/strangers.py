"""Rows that another column's labels set apart from the business's own customers."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np

from surveyclv.errors import InputError
from surveyclv.ingest.answers.vocabulary import words
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.orders.fates import names_a_test_account
from surveyclv.ingest.orders.values import MOST_KINDS, MOST_TESTS
from surveyclv.ingest.roles.values import is_ladder
from surveyclv.ingest.survey.quality import is_filtered
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import listed, terms_of
from surveyclv.ingest.text import quote
from surveyclv.options import option

_MOST_COLUMNS = 100


def check_strangers(table: Table, used: Collection[Column]) -> None:
    """Look among the unused columns for test accounts, staff and other sellers' customers."""
    for column in table.questions[:_MOST_COLUMNS]:
        if column in used or column.is_personal or is_filtered(table, column):
            continue
        if is_ladder(column) and 1 < len(groups := _groups(table, column)) <= MOST_KINDS:
            _leave_out_tests(table, column, groups)
            _check_accounts(table, column, groups)
            _check_sellers(table, column, groups)


def _groups(table: Table, column: Column) -> dict[str, int]:
    """Return the rows in use that have each label, commonest first."""
    codes, labels = table.labels(column)
    rows = np.bincount(codes[table.kept], minlength=len(labels))
    return {labels[i]: int(rows[i]) for i in np.argsort(-rows, kind="stable") if rows[i]}


def _leave_out_tests(table: Table, column: Column, groups: dict[str, int]) -> None:
    tests = list(filter(names_a_test_account, groups))
    if 0 < sum(map(groups.__getitem__, tests)) < MOST_TESTS * sum(groups.values()):
        codes, labels = table.labels(column)
        table.leave_out(
            np.isin(labels, tests)[codes], f"marked as a test by {quote(column.heading)}"
        )


def _check_accounts(table: Table, column: Column, groups: dict[str, int]) -> None:
    """Note staff, who do buy, and ask about suppliers. Beside no "Customer", either is a job."""
    is_of_accounts = terms_of(column.heading).fits("customer|holder type")
    if not (is_of_accounts or terms_of(next(iter(groups))).fits("customer alone")):
        return
    others = {label: rows for label, rows in groups.items() if terms_of(label).fits("bare")}
    suppliers = {x: rows for x, rows in others.items() if terms_of(x).fits("supplier alone")}
    if suppliers and not table.options.accepts("sellers"):
        raise _not_customers(table, column, suppliers, "rows say")
    _note_kept(table, column, {x: rows for x, rows in others.items() if terms_of(x).has("staff")})


def _check_sellers(table: Table, column: Column, groups: dict[str, int]) -> None:
    """Ask about those who made the very purchases that were asked about with another seller."""
    is_of_the_past = wording_of(column.heading).fits("buy !habitual !typical !hypothetical")
    if not is_of_the_past or table.options.accepts("sellers"):
        return
    others = {label: rows for label, rows in groups.items() if _is_another_seller(label)}
    if others and _points_back(column.heading):
        raise _not_customers(table, column, others, "respondents say")
    _note_kept(table, column, others)


def _not_customers(table: Table, column: Column, groups: dict[str, int], say: str) -> InputError:
    return table.error(
        f"{sum(groups.values()):,} {say} {' or '.join(map(quote, groups))}, so may not be "
        f"customers. To leave them out, give {_without(column, groups)}. If those are your sales "
        f"too, give {option('accept', 'sellers')}.",
        column,
    )


def _is_another_seller(label: str) -> bool:
    said = words(label)
    phrases = {*said, *map(" ".join, pairwise(said))}
    is_rival, is_other, is_seller = (phrases & listed(c) for c in ("rival", "another", "seller"))
    return bool(is_rival or (is_other and is_seller))


def _points_back(heading: str) -> bool:
    """Return whether a question is about "these purchases", and not about any others."""
    pairs = pairwise(words(heading))
    return any(one in listed("these") and wording_of(two).has("buy") for one, two in pairs)


def _note_kept(table: Table, column: Column, groups: dict[str, int]) -> None:
    if groups:
        named = ", ".join(f"{quote(label)} ({rows:,})" for label, rows in groups.items())
        table.notes.append(
            f"Rows whose {quote(column.heading)} is {named} are taken for customers. To leave "
            f"them out, give {_without(column, groups)}."
        )


def _without(column: Column, labels: Collection[str]) -> str:
    return option("where", *(f'"{column.heading}!={label}"' for label in labels))
