"""Whose order each row is."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Ints, Texts
from surveyclv.ingest.answers.vocabulary import fold, phrases_in
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.lines import Lines
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.orders.record import first_places
from surveyclv.ingest.privacy import look_personal
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.text import as_text, is_missing, quote
from surveyclv.options import option

# WooCommerce gives every guest the ID 0, but in other logs 0 is just the first customer.
NO_ACCOUNT = ("0", "-1")
_PHONE = re.compile(r"[\d ().+-]{9,}")
_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+))?E\+(\d\d)", re.IGNORECASE)
_ROWS_TRIED = 6_000


class Buyers(NamedTuple):
    codes: Ints
    keys: Texts
    """Row `i` is an order by `keys[codes[i]]`, which is "" for a guest who cannot be told apart."""
    is_contact: Bools | None = None
    """Marks the keys that are a contact and no ID, if any row went by its contact."""


def find_buyers(
    table: Table,
    columns: LogColumns,
    mapping: LogMapping,
    lines: Lines | None,
    accounts: Mapping[str, str] | None = None,
) -> Buyers:
    """Return each row's customer. `accounts` are by contact, for a table that is part of a log."""
    codes, keys = _account_holders(table, columns, mapping, lines)
    if columns.contact is None or not (is_guest := (keys == "")[codes]).any():
        return Buyers(codes, keys)

    contacts = _contacts(table, columns.contact, lines)
    guests = contacts.among(is_guest := is_guest & (contacts.values != "")[contacts.codes])
    if not is_guest.any():
        return Buyers(codes, keys)
    if accounts is None:
        accounts = accounts_by_contact(_pairs(Distinct(codes, keys), contacts))
    known = np.array([accounts.get(contact, contact) for contact in guests.values], object)
    merged = _either(Distinct(codes, keys), Distinct(guests.codes, known), is_guest)
    alone = [contact for contact in guests.values if contact and contact not in accounts]
    return Buyers(*merged, pd.Index(merged.values, dtype=object).isin(alone))


def shown_ids(table: Table, columns: LogColumns, mapping: LogMapping, buyers: Buyers) -> Texts:
    """Return what results call each customer: their key, or their first row if that is personal."""
    codes, keys, is_contact = buyers
    heading, size = quote(columns.customer.heading), len(keys)
    if is_contact is None or columns.contact is None:
        is_contact = np.zeros(size, bool)
        table.matched.pop("contact", None)
    else:
        table.notes.append(
            f"Orders with no {heading} go by {quote(columns.contact.heading)}, and join any one "
            "account that has it. Results name the other guests by their first row."
        )
    is_hidden = is_contact
    if mapping.ids != "shown":
        is_personal = keys != "" if mapping.ids == "personal" else look_personal(keys)
        if (is_personal := is_personal & ~is_contact).any():
            is_hidden = is_hidden | is_personal
            table.notes.append(
                f"Customers are told apart by {heading}, which is personal, so results name each "
                f"by their first row. To show it, give {option('id_column', heading)}."
            )
    if not is_hidden.any():
        return keys
    first = first_places(np.where(table.kept, codes, size), size + 1)[:-1][is_hidden]
    ids = keys.copy()
    ids[is_hidden] = [f"row {row}" for row in table.rows[np.minimum(first, len(table) - 1)]]
    return ids


def contact_pairs(
    table: Table, columns: LogColumns, mapping: LogMapping, lines: Lines | None
) -> pd.DataFrame:
    """Return each contact with each `key` that it occurs with, which is "" for a guest."""
    assert columns.contact is not None
    holders = _account_holders(table, columns, mapping, lines)
    return _pairs(holders, _contacts(table, columns.contact, lines))


def accounts_by_contact(pairs: pd.DataFrame) -> dict[str, str]:
    """Return the account of each guest whose contact is on one account, and no more."""
    is_guest = pairs["key"] == ""
    held = pairs[~is_guest & pairs["contact"].isin(pairs["contact"][is_guest])]
    held = held.drop_duplicates("contact", keep=False)
    return dict(zip(held["contact"], held["key"], strict=True))


def _pairs(holders: Distinct, contacts: Distinct) -> pd.DataFrame:
    both = pd.unique(contacts.codes.astype(np.int64) * len(holders.values) + holders.codes)
    contact, key = np.divmod(both, len(holders.values))
    pairs = {"contact": contacts.values[contact], "key": holders.values[key]}
    return pd.DataFrame(pairs, dtype=object)[pairs["contact"] != ""]


def _account_holders(
    table: Table, columns: LogColumns, mapping: LogMapping, lines: Lines | None
) -> Distinct:
    holders = read_keys(table, columns.customer, bool(mapping.ids_are_names))
    if columns.recipient is not None and columns.money is not None:
        is_outgoing = numbers_in(table, columns.money) < 0
        holders = _either(holders, read_keys(table, columns.recipient), is_outgoing)
    if columns.customer.cells.dtype == np.int64 and columns.customer.cells.min() > 0:
        return holders
    return _without_guests(holders, lines, NO_ACCOUNT if columns.contact else ())


def _contacts(table: Table, column: Column, lines: Lines | None) -> Distinct:
    return _without_guests(read_keys(table, column, are_names=True), lines, NO_ACCOUNT)


def _without_guests(keys: Distinct, lines: Lines | None, numbers: tuple[str, ...]) -> Distinct:
    if guests := _guest_words().union(numbers).intersection(keys.values.tolist()):
        keys = keys.renamed("" if key in guests else key for key in keys.values)
    if lines is None:
        return keys
    return Distinct(lines.filled(keys.codes, (keys.values == "")[keys.codes]), keys.values)


@cache
def _guest_words() -> frozenset[str]:
    """Return the words for no customer in particular, as they may be spelled."""
    phrases = {phrase for cue, phrase in phrases_in("records", str) if cue == "nobody"}
    spellings = {
        spell(phrase.replace(" ", gap, gaps))
        for phrase in phrases | set(map(fold, phrases))
        for gap, gaps in (("_", -1), ("-", -1), ("-", 1), (" ", 0), ("", -1))
        for spell in (str.lower, str.upper, str.title, str.capitalize)
    }
    return frozenset({*spellings, *(word.replace("-In", "-in") for word in spellings), ","})


def _either(usual: Distinct, other: Distinct, is_other: Bools) -> Distinct:
    """Return the usual keys with the other's on some rows, in order of first appearance."""
    values = np.append(usual.values, other.values)
    codes, used = pd.factorize(np.where(is_other, other.codes + len(usual.values), usual.codes))
    return Distinct(codes, values[used]).renamed(values[used])


def read_keys(table: Table, column: Column, are_names: bool = False) -> Distinct:
    """Return a column's IDs. Letter case tells codes apart, but not names or e-mail addresses."""
    keys = table.ids(column)
    if column.cells.dtype.kind == "f" and column.cells.abs().max() >= 2**53:
        raise table.error(
            "these IDs are too long for the floating-point numbers that hold them, so customers "
            "may have merged. Load them as text, or with dtype_backend='pyarrow'.",
            column,
        )
    if column.cells.dtype.kind != "O":
        return keys
    if "@" in "".join(keys.values.tolist()):
        keys = keys.renamed(key.lower() if "@" in key else key for key in keys.values)
    if not are_names:
        return keys
    spelling = {plain_key(key): key for key in sorted(keys.values, reverse=True)}
    return keys.renamed(spelling[plain_key(key)] for key in keys.values)


def plain_key(key: str) -> str:
    """Return what every spelling of a name or a phone number has in common."""
    if _PHONE.fullmatch(key):
        return "".join(filter(str.isdigit, key))
    return " ".join(key.casefold().split())


def refuse_rounded_ids(table: Table, column: Column) -> None:
    rows = np.arange(0, len(table), max(len(table) // _ROWS_TRIED, 1))
    if not table.options.accepts("ids") and are_rounded(column.at(rows)):
        raise table.error(
            "a spreadsheet has rounded these IDs, as it does with long numbers, so customers "
            "have merged. Export the log again and do not save it from Excel, or name another "
            f"column with {option('id_column')}. If the IDs are whole, give "
            f"{option('accept', 'ids')}.",
            column,
        )


def are_rounded(column: Column) -> bool:
    """Return whether a spreadsheet has cut IDs short, as in 6.10001E+12 or 6100010000000."""
    if column.cells.dtype == np.int64 and column.cells.max() < 10**11:
        return False
    codes, values = column.distinct
    texts = [as_text(value).strip() for value in values]
    is_cut = [
        match is not None and len(match[1] or "") < int(match[2])
        for match in map(_SCIENTIFIC.fullmatch, texts)
    ]
    if np.mean(np.array(is_cut)[codes]) > 0.01:
        return True
    long = [text for text in texts if len(text) > 11 and text.isdecimal()]
    if len(long) < max(5, sum(not is_missing(text) for text in texts) / 10):
        return False
    # Excel shows 6 digits of a long number, and keeps 15.
    return any(
        all(len(text) > kept and not text[kept:].strip("0") for text in long) for kept in (6, 15)
    )
