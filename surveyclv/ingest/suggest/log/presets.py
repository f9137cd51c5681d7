"""Vendors' exports, each of which a file under presets/logs describes."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.options import NO_COLUMN
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.table import Table

_NEEDED = ("customer", "date")
_FOLLOW_THE_AMOUNT = (
    *("amount", "price", "quantity", "discount", "discount_percent", "discount_share", "tax"),
    *("tax_percent", "refund", "unconverted", "adjusted", "currency", "amount_per", "repeated"),
)


def preset_for(table: Table) -> dict[str, Any] | None:
    """Return the first export of which the table has every one of the `signs`."""
    return next((each for each in _exports() if all(map(table.named, each["signs"]))), None)


def enter_preset(draft: LogDraft, export: dict[str, Any]) -> None:
    """Settle every role, unless the export lacks it or the user has named other money."""
    sample = draft.sample
    found = {}
    for role, names in export["columns"].items():
        listed = [names] if isinstance(names, str) else names
        columns = [column for name in listed for column in sample.named(name)[:1]]
        if column := next((c for c in columns if c.is_filled.any()), next(iter(columns), None)):
            found[role] = sample.name_of(column)
    is_own_money = "amount" in found and not any(
        (wanted := draft.options.column_for(role))
        and sample.called(wanted) != sample.called(found["amount"])
        for role in ("amount", "price")
    )
    open_to_guess = {*_NEEDED} - {*found} | set(() if is_own_money else _FOLLOW_THE_AMOUNT)
    draft.preset = {r: found.get(r, NO_COLUMN) for r in LogMapping.ROLES if r not in open_to_guess}

    for name in export.keys() - {"vendor", "signs", "columns", "statuses", *open_to_guess}:
        draft.entries[name] = tuple(value) if isinstance(value := export[name], list) else value
        draft.origins[name,] = "preset"
    for heading, fates in export["statuses"].items():
        draft.statuses |= {column: dict(fates) for column in sample.named(heading)[:1]}
    draft.notes.append(f"The headings are those of an export from {export['vendor']}.")


@cache
def _exports() -> list[dict[str, Any]]:
    folder = files("surveyclv.ingest") / "presets" / "logs"
    vendors = (tomllib.loads(file.read_text("utf-8")) for file in sorted(folder.iterdir(), key=str))
    return [
        {"vendor": vendor["vendor"], "statuses": vendor.get("statuses", {}), **export}
        for vendor in vendors
        for export in vendor["exports"]
    ]
