"""How each file is read, as controls beside its first rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import get_args

import numpy as np

from surveyclv.analysis.entry import read_plan
from surveyclv.app.fields import EDIT, FIELDS, RECRUITED, Control, Key, in_words
from surveyclv.app.project import DATA, role_key
from surveyclv.app.views import FileReading, Grid, Problem
from surveyclv.app.work.inputs import Inputs
from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers
from surveyclv.data.panel import brand_peers, wave_peers
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.conditions import Condition
from surveyclv.ingest.mapping.base import Mapping, names_in
from surveyclv.ingest.mapping.editing import ANSWERS, entries
from surveyclv.ingest.mapping.loading import load_mapping
from surveyclv.ingest.mapping.log import FateName
from surveyclv.ingest.opening.sheets import open_sheets
from surveyclv.ingest.options import DECLARED, NO_COLUMN, PLUS
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import as_text, tidy
from surveyclv.report.formats import HUNDREDTHS, WHOLE, priced, spell_day
from surveyclv.report.wording import Wording

_ROWS, _COLUMNS, _LETTERS, _MOST_LABELS, _FEW_VALUES = 6, 200, 80, 60, 12
_SETTINGS = (
    *("kind", "as_of", "where", "sheet", "date_order", "decimal", "period", "unit", "spend_is"),
    *("amount_per", "count_period", "spend_period", "records_start", "screened", "closed"),
    *("accept", "encoding"),
)
_YES_NO = {"yes": "Yes", "no": "No"}


def file_readings(inputs: Inputs) -> dict[str, FileReading]:
    found = {DATA: _customers(inputs)}
    for slot, describe in (("books", _books), ("targets", _plan)):
        if slot in inputs.files:
            found[slot] = view = FileReading(inputs.files[slot])
            try:
                describe(inputs, view)
            except InputError as error:
                view.problem = Problem.of(error)
    return found


def applies(keyword: str, kind: str) -> bool:
    """Return whether an option has any use for a kind of input."""
    return keyword not in DECLARED or kind in (DECLARED[keyword].only_for or [kind])


def column_names(table: Table | None) -> dict[str, str]:
    """Return each column's heading, by what a mapping calls it."""
    columns = table.columns[:_COLUMNS] if table else ()
    return {table.name_of(each): _short(each.heading or each.code) for each in columns if table}


def _customers(inputs: Inputs) -> FileReading:
    mapping, table, customers = inputs.mapping or Mapping(), inputs.table, inputs.customers
    view = FileReading(", ".join(inputs.project.files[DATA]))
    view.problem = Problem.of(inputs.error) if inputs.error else None
    if customers and (audit := customers.audit):
        _describe(audit, view)
        view.totals += _usual_spend(customers, audit.currency) if audit.is_asked else []
        for peers in filter(None, (brand_peers(customers), wave_peers(customers))):
            view.totals = [] if peers.kind == "brand" else view.totals
            view.totals += [
                (f"{len(each):,}", f"customers: {n}") for n, each in peers.samples.items()
            ]
    names = column_names(table)
    view.grid = _first_rows(table, mapping) if table else None
    roles = [(role, _role(role_key(role), role, mapping, names)) for role in mapping.ROLES]
    in_grid = {role for each in getattr(mapping, "brands", {}).values() for role in each}
    roles = [(role, control) for role, control in roles if role not in in_grid]
    view.columns = [control for role, control in roles if mapping.has(role)]
    settings = [
        _setting(name, mapping, inputs) for name in _SETTINGS if applies(name, mapping.kind)
    ]
    details = list(_details(mapping, (EDIT,), names))
    groups = {
        "Columns for other roles": [("", [c for role, c in roles if not mapping.has(role)])],
        "Each brand's columns": [("", [c for c in details if c.key[1] == "brands"])],
        "What the statuses mean": list(_statuses(mapping)),
        "What the answers mean": list(_answers(mapping, customers.audit if customers else None)),
        "Dates, numbers and rows to keep": [("", settings)],
        "Finer points": [("", [c for c in details if c.key[1] != "brands"])],
    }
    view.groups = [(title, each) for title, each in groups.items() if any(c for _, c in each)]
    return view


def _describe(audit: Audit, view: FileReading) -> None:
    words, when = Wording.of(audit), f", as of {spell_day(audit.as_of)}" if audit.as_of else ""
    view.summary = f"Read as {audit.kind_name}{f' from {audit.layout}' * bool(audit.layout)}{when}."
    view.totals = [(figure, words(text)) for figure, text in audit.spelled_totals()]
    view.totals.append((f"{audit.rows_used:,}", f"of {audit.rows_read:,} rows used"))
    view.notes = [
        *(f"Left out, {len(g.rows):,}: {g.reason} ({name_rows(g.rows)})." for g in audit.left_out),
        *audit.notes,
    ]


def _usual_spend(customers: Customers, currency: str | None) -> list[tuple[str, str]]:
    """Return the median answer on spend, by which a wrong column shows itself."""
    is_said = np.isfinite(customers.spend_min) & (customers.spend_days == 0)
    bands = sorted(zip(customers.spend_min[is_said], customers.spend_max[is_said], strict=True))
    if not bands:
        return []
    money = priced(HUNDREDTHS, currency)
    low, high = (money.spell(end).removesuffix(".00") for end in bands[len(bands) // 2])
    upto = "" if low == high else " or more" if high.endswith("inf") else f" to {high}"
    return [(low + upto, "a purchase, as the middle answer")]


def _first_rows(table: Table, mapping: Mapping) -> Grid:
    """Return a table's first rows, with the columns that are used on the left."""
    uses = [
        (in_words(role), name) for role, each in mapping.columns.items() for name in names_in(each)
    ]
    for brand, own in getattr(mapping, "brands", {}).items():
        uses += [(f"{brand}: {in_words(r)}", n) for r, each in own.items() for n in names_in(each)]
    uses += [("Status" if mapping.kind == "log" else "Used", name) for name in mapping.used]
    roles = {column: use for use, name in reversed(uses) for column in table.called(name)[:1]}
    columns = sorted(table.columns[:_COLUMNS], key=lambda column: column not in roles)
    cells = [[_short(as_text(c)) for c in each.cells.iloc[:_ROWS].tolist()] for each in columns]
    headings = [_short(each.heading) for each in columns]
    return Grid(headings, list(zip(*cells, strict=True)), [roles.get(c, "") for c in columns])


def _role(key: Key, role: str, mapping: Mapping, names: dict[str, str]) -> Control:
    now = PLUS.join(names_in(mapping.columns.get(role, NO_COLUMN)))
    choices = {NO_COLUMN: "None", now: "None" if now == NO_COLUMN else now} | names
    return Control(key, in_words(role), mapping.ROLES[role].capitalize() + ".", choices, now)


def _setting(name: str, mapping: Mapping, inputs: Inputs) -> Control:
    guess = mapping.as_data().get(name, "") if mapping.ROLES else ""
    if name == "as_of" and inputs.customers:
        guess = inputs.customers.as_of or ""
    control = FIELDS[name]._replace(
        guess=",".join(guess) if isinstance(guess, list) else str(guess)
    )
    return (
        control._replace(choices=conditions(inputs.table, column_names(inputs.table)))
        if name == "where"
        else control
    )


def conditions(table: Table | None, names: dict[str, str]) -> dict[str, str]:
    """Return conditions on rows, with their words, for each named column that has few values."""
    found = {"": "All of them"}
    for name, heading in names.items():
        assert table
        column = table.called(name)[0]
        if 1 < len(values := column.cells.iloc[:2000].dropna().unique()) <= _FEW_VALUES:
            for test, words in (("=", "Only"), ("!=", "All but"))[: len(values) - 1]:
                for value in filter(None, sorted(map(tidy, values))):
                    found[str(Condition(name, test, value))] = (
                        f"{words} “{_short(value)}”: {heading}"
                    )
    return found


def _statuses(mapping: Mapping) -> Iterator[tuple[str, list[Control]]]:
    fates = {fate: fate.capitalize() for fate in get_args(FateName)}
    for column, labels in getattr(mapping, "statuses", {}).items():
        shown = list(labels.items())[:_MOST_LABELS]
        yield column, [Control(("status", label), label, "", fates, fate) for label, fate in shown]


def _answers(mapping: Mapping, audit: Audit | None) -> Iterator[tuple[str, list[Control]]]:
    read = {(each.role, each.label): each for each in (audit.labels if audit else ())}
    for role, question in mapping.as_data().get(ANSWERS, {}).items():
        controls = []
        for option in question.get("options", ())[:_MOST_LABELS]:
            label = option["label"]
            said = code if isinstance(code := option.get("code"), str) else label
            key = (EDIT, ANSWERS, role, said)
            found = read.get((role, said)) or read.get((role, label))
            hint = f"{found.rows:,} said this. It is read as: {found.meaning}." if found else ""
            if role == "source":
                controls.append(Control(key, said, hint, RECRUITED, option.get("recruited", "")))
            elif role in mapping.ROLES:
                is_unread = option.get("means") == "?"
                hint = "Not understood. Retype it, as in “2 to 5 years ago”." if is_unread else hint
                controls.append(Control(key, said, hint, guess=label))
        yield question.get("text", role), controls


def _details(mapping: Mapping, start: Key, names: dict[str, str]) -> Iterator[Control]:
    for key, meaning, text, is_yes_or_no in entries(mapping):
        label = ": ".join([*key[1:-1], in_words(key[-1])])
        if key[0] == "brands":
            yield Control((*start, *key), label, "", {NO_COLUMN: "None", text: text} | names, text)
        else:
            place = (*start, *key) if start == (EDIT,) else (*start, ".".join(key))
            yield Control(place, label, meaning, _YES_NO if is_yes_or_no else None, text)


def _books(inputs: Inputs, view: FileReading) -> None:
    try:
        assert inputs.books
        view.summary, view.notes = inputs.books.describe(), list(inputs.books.notes)
        mapping = load_mapping(dict(inputs.books.mapping or {}))
    except InputError as error:
        view.problem, mapping = Problem.of(error), inputs.suggest_for_books()
    view.grid = _top_of(view.name, mapping.sheet, mapping.encoding)
    names = {name: name for name in (*mapping.used, *mapping.ignored) if name != "*"}
    roles = {role: _role(("books_columns", role), role, mapping, names) for role in mapping.ROLES}
    is_main = {role: mapping.has(role) or role in ("revenue", "orders") for role in roles}
    view.columns = [control for role, control in roles.items() if is_main[role]]
    settings = [
        FIELDS[name]._replace(key=("books_settings", name), guess=mapping.as_data().get(name, ""))
        for name in ("sheet", "date_order", "decimal")
    ]
    view.groups = [
        (
            "Columns or rows for other roles",
            [("", [c for r, c in roles.items() if not is_main[r]])],
        ),
        ("Finer points", [("", [*settings, *_details(mapping, ("books_settings",), names)])]),
    ]


def _plan(inputs: Inputs, view: FileReading) -> None:
    view.grid = _top_of(view.name)
    if inputs.customers:
        books = None
        with suppress(InputError):
            books = inputs.books
        plan = read_plan(view.name, inputs.customers, books)
        view.summary, view.notes = "Read as these targets for revenue.", list(plan.notes)
        money = priced(WHOLE, plan.currency)
        view.totals = [(money.spell(target.revenue), target.year) for target in plan.years]


def _top_of(name: str, sheet: str | None = None, encoding: str | None = None) -> Grid:
    rows: Iterable[Sequence[object]] = open_sheets(name, sheet, encoding)[0].rows[: 2 * _ROWS]
    return Grid((), [[_short(as_text(cell)) for cell in row[:40]] for row in rows])


def _short(text: str) -> str:
    return text if len(text) <= _LETTERS else f"{text[: _LETTERS // 2]}…{text[-_LETTERS // 2 :]}"
