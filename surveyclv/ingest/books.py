"""Reading a business's sales by period, as accounting packages and spreadsheets hold them."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from surveyclv.data.sales import Sales
from surveyclv.errors import InputError, inside
from surveyclv.ingest.apply.books import apply_books
from surveyclv.ingest.mapping.base import Origin
from surveyclv.ingest.mapping.books import BooksMapping
from surveyclv.ingest.mapping.editing import edited
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.ingest.mapping.questions import Key
from surveyclv.ingest.opening.sheets import Sheet, open_sheets
from surveyclv.ingest.option_parsers import parse_columns, parse_roles
from surveyclv.ingest.options import PLUS, ReadOptions, Source
from surveyclv.ingest.suggest.books import complete, nothing_given
from surveyclv.options import option


def read_books(
    source: Source,
    as_of: date | None = None,
    mapping: Any = None,
    columns: Any = None,
    settings: Any = None,
) -> Sales:
    """Return the finished periods in a file or DataFrame of orders or revenue.

    `as_of` is the last day that counts. `columns` and `settings` replace entries of the `mapping`
    or, without one, of the suggested mapping. Bad or ambiguous input raises `InputError`.
    """
    sheets, reading, roles, entries = _opened(source, mapping, columns, settings)
    reading.require_answers(sheets[0].workbook or sheets[0].source)
    files = {"books": source, "books_mapping": mapping}
    paths = {n: Path(f).resolve() for n, f in files.items() if isinstance(f, str | os.PathLike)}
    pairs = {"books_columns": roles, "books_settings": entries}
    typed = {name: "\n".join(map("=".join, each.items())) for name, each in pairs.items() if each}
    return replace(apply_books(sheets, reading, as_of), paths=paths, options=typed)


def books_mapping(source: Source, mapping: Any, columns: Any, settings: Any) -> BooksMapping:
    """Return the mapping by which `read_books` would read, with any questions that are open."""
    return _opened(source, mapping, columns, settings)[1]


def _opened(
    source: Source, mapping: Any, columns: Any, settings: Any
) -> tuple[list[Sheet], BooksMapping, dict[str, str], dict[str, str]]:
    """Return the sheets and their mapping, and then the roles and the entries that were given."""
    given = nothing_given() if mapping is None else load_mapping(mapping)
    if not isinstance(given, BooksMapping):
        raise InputError(f"{option('books_mapping')} is for a {given.kind}, and not for the books.")
    roles, entries = _by_name(columns, "books_columns"), _by_name(settings, "books_settings")
    given.check_roles(list(roles), option("books_columns"))
    given = _with_entries(given.overridden_by(ReadOptions(columns=roles)), entries)
    sheets = open_sheets(source, given.sheet, given.encoding)
    return sheets, complete(sheets, given) if mapping is None else given, roles, entries


def _by_name(given: Any, keyword: str) -> dict[str, str]:
    """Return a dict, or texts such as "revenue=Cash", as a dict. What repeats is to be added."""
    if isinstance(given, dict):
        lists = {k: each if isinstance(each, list | tuple) else [each] for k, each in given.items()}
        given = [f"{k}={'none' if v is None else v}" for k, each in lists.items() for v in each]
    found: dict[str, str] = {}
    for text in parse_columns(given or (), keyword) or ():
        if not all(map(str.strip, text.partition("="))):
            example = "revenue=Sales" if keyword == "books_columns" else "year_end=3"
            raise InputError(f"{option(keyword)} takes a name and a value, as in {example}.")
        for name, value in (parse_roles(text, keyword) or {}).items():
            found[name] = f"{found[name]}{PLUS}{value}" if name in found else value
    return found


def _with_entries(mapping: BooksMapping, entries: dict[str, str]) -> BooksMapping:
    if not entries:
        return mapping
    edits = {
        tuple(name.split(".", 1)) if name.startswith(("words.", "segments.")) else (name,): text
        for name, text in entries.items()
    }
    origins: dict[Key, Origin] = dict.fromkeys(edits, "given")
    with inside(option("books_settings")):
        changed = edited(mapping, edits)
        if not isinstance(changed, BooksMapping):
            raise InputError("the kind cannot be changed.")
    return replace(changed, origins=mapping.origins | origins)
