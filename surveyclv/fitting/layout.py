"""The mapping that a fit keeps, by which it reads other files of the same layout."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from surveyclv.data.customers import Customers
from surveyclv.errors import InputError, name_some

if TYPE_CHECKING:
    from surveyclv.ingest.options import Source

_NOT_KEPT = ("where", "as_of", "encoding", "by", "covariates")
"""Entries that belong to one run or one file. The fit's effects name its traits."""
_FOUND_AGAIN = ("crowds", "overlaps")
"""Entries that pick out one file's rows, and may hold IDs."""
_OF_THE_BUSINESS = ("recruited", "closed", "tax", "period")
_OF_SAVING = ("sheet", "decimal")
"""Entries that change when a spreadsheet saves the same columns again."""


@dataclass(frozen=True)
class Layout:
    """The fitted file's mapping, so that a customer is read alike in any other file."""

    entries: Mapping[str, Any]
    """A mapping's data. An empty list stands for an entry that must be found in each file."""

    @classmethod
    def of(cls, customers: Customers) -> Layout | None:
        if not ((audit := customers.audit) and (entries := audit.mapping)):
            return None
        kept = {name: value for name, value in entries.items() if name not in _NOT_KEPT}
        if not (audit.is_asked or "screened" in audit.options):
            # Where one list stops short says nothing of the next, whose lapsed need scores too.
            kept.pop("screened", None)
        return cls(kept | {name: [] for name in _FOUND_AGAIN if name in kept})

    @property
    def of_the_business(self) -> dict[str, Any]:
        """The reading options that hold for the business's data in any layout."""
        return {n: self.entries[n] for n in _OF_THE_BUSINESS if n in self.entries}

    def read(
        self, source: Source, options: dict[str, Any], read: Callable[[Any], Customers]
    ) -> tuple[Customers, list[str]]:
        """Return a source's customers, and notes on whatever the mapping did not cover.

        `read` takes a mapping's data, or None to guess. `options` are those that it reads with.
        """
        try:
            customers = self._by_mapping(source, options, read)
        except InputError:
            if self._suits(source, options):
                raise
        else:
            from surveyclv.ingest.text import quote

            ignored = _entries_of(customers).get("ignored", ())
            new = [name for name in ignored if name not in self.entries.get("ignored", ())]
            if not new:
                return customers, []
            if not set(new) & set(_guessed(source, options).get("used", ())):
                return customers, [f"The fit does not use {name_some(new, 5, quote)}."]
        return read(None), [
            "These data are not laid out as the fitted ones were, so they are read afresh. Check "
            "that reading."
        ]

    def _by_mapping(
        self, source: Source, options: dict[str, Any], read: Callable[[Any], Customers]
    ) -> Customers:
        entries = dict(self.entries)
        if lacking := [name for name in _FOUND_AGAIN if name in entries]:
            found = _guessed(source, self._as_options(options))
            entries |= {name: found.get(name, []) for name in lacking}
        if entries.keys() & _OF_SAVING:
            with suppress(InputError):
                return read(entries)
        return read({name: value for name, value in entries.items() if name not in _OF_SAVING})

    def _as_options(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the options that answer again whatever was asked about the fitted file."""
        from surveyclv.ingest.options import DECLARED, column_option

        entries = self.entries
        options = {name: entries[name] for name in (entries.keys() & DECLARED) - {*_OF_SAVING}}
        columns = {role: n for role, n in entries.get("columns", {}).items() if isinstance(n, str)}
        columns = {role: n for role, n in columns.items() if column_option(role) not in given}
        fates = {k: fate for own in entries.get("statuses", {}).values() for k, fate in own.items()}
        return options | {"columns": columns, "status": fates} | given

    def _suits(self, source: Source, options: dict[str, Any]) -> bool:
        """Return whether a file or table has every column that the mapping uses."""
        from surveyclv.ingest.combined import add_combined
        from surveyclv.ingest.mapping.loading import load_mapping
        from surveyclv.ingest.options import ReadOptions
        from surveyclv.ingest.suggest.recognition import open_input

        if options.get("kind") not in (None, self.entries["kind"]):
            return False
        opening = {name: options.get(name) for name in ("sheet", "encoding")}
        try:
            table = open_input(source, ReadOptions.parse(**opening))
        except InputError:
            return False
        add_combined(table, used := load_mapping(dict(self.entries)).used)
        return all(map(table.called, used))


def _entries_of(customers: Customers) -> Mapping[str, Any]:
    return (customers.audit and customers.audit.mapping) or {}


def _guessed(source: Source, options: dict[str, Any]) -> dict[str, Any]:
    """Return the entries that would be suggested, with the columns `used`. Empty if none can be."""
    from surveyclv.ingest.suggesting import suggest

    try:
        mapping = suggest(source, **options)
    except InputError:
        return {}
    asked = [choice.entry for question in mapping.questions for choice in question.choices]
    return mapping.as_data() | {"used": [*mapping.used, *asked]} if mapping.columns else {}
