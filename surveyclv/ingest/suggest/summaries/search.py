"""The columns found so far in a table with a row for each customer, and what is left to ask."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.errors import name_some
from surveyclv.ingest.layouts import layout_named
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.numbers import numbers_in, parse_numbers
from surveyclv.ingest.options import NO_COLUMN, naming
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.roles.catalogue import ID, WEIGHT
from surveyclv.ingest.suggest.roles.finding import find
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.columns import requests_in, wanted_traits

_MOST_SPARE = 20
_CELLS_JUDGED = 200


class ColumnSearch:
    def __init__(self, table: Table, names: Mapping[str, Sequence[str]]) -> None:
        """Find the ID, the weight, and each role that has `names`, which come best first."""
        self.table = table
        self.found: dict[str, Column] = {}
        self.questions: list[Question] = []
        named = {
            role: table.find(role, *usual, *explained(table, role)) for role, usual in names.items()
        }

        def may_have(role: str) -> bool:
            # Reading the wording of headings is slow, and needless once every column has a role.
            taken = {*named.values(), *self.found.values()}
            return bool(table.options.column_for(role)) or not taken.issuperset(table.columns)

        ids = may_have("id") and find(table, ID, named=table.named(*layout_named(table.layout).ids))
        self.take("customer", ids.column if ids else None)
        self.found |= {role: column for role, column in named.items() if column}
        weight = may_have("weight") and find(table, WEIGHT, taken=list(self.found.values()))
        self.take("weight", weight.column if weight else None)

    def take(self, role: str, column: Column | None = None) -> None:
        if column:
            self.found[role] = column

    def take_first(self, role: str, suits: Callable[[Column], object]) -> None:
        """Take the column that the user named for a role, or else the first free one that suits."""
        table = self.table
        free = (c for c in table.questions if c not in self.found.values() and suits(c))
        self.take(role, table.find(role) if table.options.column_for(role) else next(free, None))

    def numbers(self, role: str) -> Floats:
        """Return a role's numbers in the rows that are kept, with NaN where there is none."""
        table, column = self.table, self.found.get(role)
        if column is None:
            return np.full(table.kept.sum(), np.nan)
        numbers = parse_numbers(table, column, money=role == "spend", strict=False)
        return numbers if table.kept.all() else numbers[table.kept]

    def spare(self, besides: Sequence[Column] = ()) -> list[Column]:
        """Return the first few columns of numbers that have no role."""
        table = self.table
        rows = np.flatnonzero(table.kept)[:_CELLS_JUDGED]
        traits = (r for _, typed in wanted_traits(table.options) for r in requests_in(table, typed))
        taken = {*self.found.values(), *(c for each in traits for c in table.called(each.name))}
        unused = [column for column in table.questions if column not in {*taken, *besides}]
        head = Table(table.source, [], table.rows[rows], table.options, separator=table.separator)
        firsts = {column: column.at(rows) for column in unused[:_MOST_SPARE]}
        numbers = {column: np.isfinite(numbers_in(head, cells)) for column, cells in firsts.items()}
        return [c for c, cells in firsts.items() if 2 * numbers[c].sum() > cells.is_filled.sum()]

    def require(self, meanings: Mapping[str, str], *roles: str) -> None:
        """Ask for each of these roles that has no column."""
        for role in (role for role in roles if role not in self.found):
            names = map(self.table.name_of, self.spare())
            text = f"Which column is {role}, {meanings[role]}? Name it with {naming(role)}."
            choices = tuple(column_choice(role, name) for name in names)
            self.questions.append(Question(("columns", role), text, choices))

    def by_words(self, role: str, pattern: str, meaning: str) -> Column | None:
        """Take the one spare column whose every word suits a role. Ask about any that may."""
        if role in self.found or self.table.options.column_for(role):
            return self.found.get(role)
        said = {column: terms_of(column.heading) for column in self.spare()}
        suited = [column for column, heading in said.items() if heading.fits(pattern)]
        if len(suited) == 1 and said[suited[0]].has("bare"):
            self.take(role, *suited)
        elif suited:
            names = [*map(self.table.name_of, suited), NO_COLUMN]
            choices = tuple(column_choice(role, name) for name in names)
            text = f"Which column has {meaning}, if any?"
            self.questions.append(Question(("columns", role), text, choices))
        return self.found.get(role)

    def note_what_is_lacking(self, *roles: str) -> None:
        """Say how to name a column for these roles, if one that is not used might have them."""
        table = self.table
        lacking = [r for r in roles if r not in self.found and not table.options.column_for(r)]
        if lacking and (spare := [column.heading for column in self.spare()]):
            table.notes.append(
                f"No column is taken for {' or '.join(lacking)}. If {name_some(spare, 5, quote)} "
                f"should be, give {' or '.join(map(naming, lacking))}."
            )


def explained(table: Table, symbol: str) -> list[str]:
    """Return the headings that end with a symbol in brackets, as "Repeat orders (x)" does."""
    return [c.heading for c in table.columns if c.heading.replace(" ", "").endswith(f"({symbol})")]
