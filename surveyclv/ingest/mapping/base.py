"""What the mappings of all kinds of input share."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, is_dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

from surveyclv.data.cycle import PERIOD_MONTHS, Cycle
from surveyclv.errors import InputError, name_some
from surveyclv.files import PathLike, refuse_existing, replacing
from surveyclv.ingest.mapping.questions import Key, OpenQuestions, Question
from surveyclv.ingest.mapping.writing import dump_mapping
from surveyclv.ingest.options import (
    DECLARED,
    NO_COLUMN,
    DateOrder,
    DecimalMark,
    Doubt,
    PeriodName,
    ReadOptions,
)
from surveyclv.ingest.text import quote
from surveyclv.options import option

if TYPE_CHECKING:
    from surveyclv.ingest.table import Column, Table

Origin: TypeAlias = Literal["given", "preset", "guessed"]


Ids: TypeAlias = Literal["codes", "personal", "shown"]
IDS = "Results show IDs that are codes, hide personal ones, or show all: codes, personal, shown."
CLOSED = 'Days on which nobody could buy, such as ["2020-03-23..2020-06-14"].'
SCALE = "Money is multiplied by this, such as 0.01 for cents."
TAX = 'The rate of sales tax that the money includes, such as "20%". It is taken out.'


def entry(meaning: str, default: Any = None) -> Any:
    """Return a field that a mapping file holds, under a comment that says its `meaning`."""
    if default == {}:
        return field(default_factory=dict, metadata={"meaning": meaning})
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True, kw_only=True)
class Mapping:
    """How one layout of file is read. Each kind of input adds entries of its own.

    An entry with the name of a reading option stands for that option, and gives way to it.
    """

    # ruff: noqa: RUF009 - `entry` returns a dataclass's `field`
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}
    ROLES: ClassVar[dict[str, str]] = {}
    """What a column can be in this kind of input, with a few words on each role."""

    kind: str = entry(
        "survey, log, summary, rfm, customers, periods, subscriptions, cohorts or books.", "?"
    )
    sheet: str | None = entry("The sheet of the workbook.")
    encoding: str | None = entry("The encoding of the text.")
    decimal: DecimalMark | None = entry("The decimal mark: point or comma.")
    date_order: DateOrder | None = entry("How to read 01/02/24: dmy, mdy or ymd.")
    where: tuple[str, ...] = entry("Only the rows that meet these conditions are read.", ())
    accept: tuple[Doubt, ...] = entry("The checks that you have vouched for.", ())
    by: tuple[str, ...] = entry('Segments, with edges, "each" or "nps" after a colon.', ())
    covariates: tuple[str, ...] = entry('Covariates, with edges, "each" or "number".', ())
    levels: dict[str, tuple[str, ...]] = entry("Their labels, as results spell and list them.", {})
    ignored: tuple[str, ...] = entry("The columns that have no role.", ())
    columns: dict[str, str | tuple[str, ...]] = entry("The column for each role.", {})

    origins: dict[Key, Origin] = field(default_factory=dict, compare=False, repr=False)
    """Where entries came from. A key covers the entries beneath it, and the rest were given."""
    questions: tuple[Question, ...] = field(default=(), compare=False, repr=False)
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Sentences for the audit, on guesses that were not worth a question."""

    def save(self, path: PathLike) -> None:
        """Write the mapping as commented TOML. An existing file is never replaced."""
        refuse_existing(path)
        with replacing(path) as temporary:
            temporary.write_text(dump_mapping(self), encoding="utf-8")

    def as_data(self) -> dict[str, Any]:
        """Return the entries as plain data, which `read` takes as its `mapping` too."""
        held = (each.name for each in fields(self) if "meaning" in each.metadata)
        return dict(_plain({name: getattr(self, name) for name in held}))

    def has(self, role: str) -> bool:
        """Return whether a role has a column."""
        return role in self.columns

    def origin_of(self, *key: str) -> Origin:
        prefixes = (key[:length] for length in range(len(key), -1, -1))
        return next((self.origins[each] for each in prefixes if each in self.origins), "given")

    def require_answers(self, source: str) -> None:
        if self.questions:
            raise OpenQuestions(source, self.questions, self)

    def overridden_by(self, options: ReadOptions) -> Self:
        """Return the mapping with every entry for which an option was given set to that."""
        given = options.as_entries()
        changes = {name: given[name] for name in self._option_names() if name in given}
        named = {role: name for role in self.ROLES if (name := options.column_for(role))}
        columns = {role: name for role, name in (self.columns | named).items() if name != NO_COLUMN}
        keys = [*((name,) for name in changes), *(("columns", role) for role in named)]
        origins: dict[Key, Origin] = dict.fromkeys(keys, "given")
        return replace(self, **changes, columns=columns, origins=self.origins | origins)

    def completing(self, options: ReadOptions) -> ReadOptions:
        """Return the options, with this mapping's entries for those that were not given."""
        entries = self.as_data()
        names = [n for n in self._option_names() if n in entries and getattr(options, n) is None]
        values = {name: DECLARED[name].parse(entries[name], name) for name in names}
        guessed = {name for name in names if self.origin_of(name) != "given"}
        for name in ("by", "covariates"):
            # A column that is named again keeps the grouping that it has here.
            grouped = {each.rpartition(":")[0]: each for each in getattr(self, name)}
            if typed := getattr(options, name):
                values[name] = tuple(grouped.get(each, each) for each in typed)
        return replace(options, **values, guessed=options.guessed | guessed)

    def columns_in(self, table: Table) -> dict[str, list[Column]]:
        """Return the columns of a table that have each role."""
        return {
            role: [self.column_in(table, role, name) for name in names_in(names)]
            for role, names in self.columns.items()
        }

    def column_in(self, table: Table, role: str, name: str) -> Column:
        if found := table.called(name):
            return found[0]
        raise table.error(
            f"there is no column {quote(name)}, which the mapping has for {role}. Correct the "
            f"mapping, or give {option('columns', f'{role}=NAME')}. {table.list_columns()}"
        )

    @property
    def used(self) -> list[str]:
        """The names of the columns that are read."""
        return [name for names in self.columns.values() for name in names_in(names)]

    def ignoring_the_rest_of(self, table: Table) -> Self:
        """Return the mapping with every column of the table that it does not use as ignored."""
        used = {column for name in self.used for column in table.called(name)[:1]}
        return replace(
            self, ignored=tuple(table.name_of(c) for c in table.columns if c not in used)
        )

    def ignoring_what_is_new_in(self, table: Table) -> Self:
        """Return the mapping with the columns that it does not know as ignored, and a note."""
        traits = [each.rpartition(":")[0] or each for each in (*self.by, *self.covariates)]
        names = (*self.used, *self.ignored, *traits)
        known = {column for name in names for column in table.called(name)}
        if not (new := [c for c in table.columns if c not in known and c.heading]):
            return replace(self, notes=())
        named = name_some([column.heading for column in new], 5, quote)
        note = f"The mapping does not know these columns, so they are not used: {named}."
        return replace(self, ignored=(*self.ignored, *map(table.name_of, new)), notes=(note,))

    @classmethod
    def check_roles(cls, roles: list[str], place: str) -> None:
        """Refuse a role that this kind of input lacks. `place` says where the roles were given."""
        if unknown := [role for role in roles if role not in cls.ROLES]:
            raise InputError(
                f"{place}: {quote(unknown[0])} is no role in this kind of input. Its roles are "
                f"{', '.join(cls.ROLES)}."
            )

    def _option_names(self) -> list[str]:
        return [f.name for f in fields(self) if f.name in DECLARED and f.name != "columns"]


@dataclass(frozen=True, kw_only=True)
class CycleMapping(Mapping):
    """The mapping of any customers, who may give or pay by the period."""

    period: PeriodName | None = entry(
        "Customers buy or renew at most once in each: year, quarter or month. Or none."
    )
    renews: bool | None = entry("They pay in every period until they cancel.")
    grace_days: int | None = entry("A renewal can be this late without meaning that they have.")
    donors: bool | None = entry("Results speak of donors and gifts.")

    @property
    def cycle(self) -> Cycle | None:
        if not (months := PERIOD_MONTHS.get(self.period or "")):
            return None
        return Cycle(months, bool(self.renews), self.grace_days or 0, bool(self.donors))


def require_positive(**entries: float | None) -> None:
    """Refuse any of these that is given, and is no positive number of a usable size."""
    for name, number in entries.items():
        if number is not None and not 0 < number < 1e10:
            raise InputError(f"{name} must be a positive number.")


def names_in(names: str | tuple[str, ...]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


def _plain(value: Any) -> Any:
    """Return nested dataclasses, dicts and tuples as JSON has them, without their empty entries."""
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items() if each not in (None, (), {})}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value.isoformat() if isinstance(value, date) else value
