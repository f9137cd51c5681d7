"""Brands in columns: matrix questions, or a question for each brand."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.options import ReadOptions, column_option
from surveyclv.ingest.panels import ticks
from surveyclv.ingest.panels.headings import brands_in_headings, question_in
from surveyclv.ingest.panels.ladders import with_shared_options
from surveyclv.ingest.panels.rows import MOST_SAMPLES, unmarked
from surveyclv.ingest.panels.unworded import Grid, unworded_grids
from surveyclv.ingest.roles.catalogue import QUESTIONS
from surveyclv.ingest.roles.finding import MOST_HEADINGS, NO_COLUMN, candidates
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.survey.hints import TELLING_ROLES, has_question
from surveyclv.ingest.survey.questions import questionnaire_for
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.ingest.traits.columns import requests_in
from surveyclv.ingest.traits.words import mentions
from surveyclv.options import option
from surveyclv.questionnaire import Questionnaire


def grid_tables(table: Table) -> dict[str, Table]:
    """Return a table for each brand, with its own columns and those that all share, or none."""
    questionnaire = questionnaire_for(unmarked(table))
    chosen = _chosen_columns(table.options, questionnaire)
    are_expected = bool(table.options.brand) or questionnaire.brands is not None
    if any(chosen.get(role, NO_COLUMN) != NO_COLUMN for role in TELLING_ROLES) and not are_expected:
        return {}  # The user has picked one brand's columns.

    if names := brands_in_headings(table, are_expected):
        grids = _worded_grids(table, names)
        roles = {role: grid for role in QUESTIONS for grid in grids if _is_named(grid, role)}
    elif not has_question(table, *TELLING_ROLES):
        grids, roles = unworded_grids(table)
        names = list(grids[0]) if grids else []
        _explain_unworded(table, grids, roles, chosen)
    if len(names) > MOST_SAMPLES:
        raise table.error(f"this asks about {len(names):,} brands, and the most is {MOST_SAMPLES}")
    brands = [name for name in names if not _is_no_brand(name)]
    if len(brands) < 2:
        return {}
    panel = _Panel(table, brands, grids, roles, chosen)
    spelled = {name_key(name): name for name in questionnaire.brands or ()}
    return {spelled.get(name_key(brand), brand): panel.table_for(brand) for brand in brands}


@dataclass(frozen=True, eq=False)
class _Panel:
    table: Table
    brands: Sequence[str]
    grids: Sequence[Grid]
    roles: Mapping[str, Grid]
    """The grids whose question the usual reading of headings would not find."""
    chosen: Mapping[str, str]
    """The column that the user gave for a role. Any brand's stands for its whole grid."""

    def table_for(self, brand: str) -> Table:
        own = self._own(brand)
        lists = {c: ticks.from_list(self.table, c, brand) for c in self._lists}
        kept = [c for c in self.table.columns if c in own or c not in self._grid_of]
        part = unmarked(self.table)
        part.columns = [own.get(column) or lists.get(column) or column for column in kept]
        numbers = {column: str(number) for number, column in enumerate(kept, 1)}

        def placed(name: str) -> str | None:
            """Return how to name, in this brand's table, the column that a user means."""
            found = next(iter(self.table.called(name)), None)
            if found not in self._grid_of:
                return numbers[found] if found and name.isdecimal() else name
            if (twin := self._grid_of[found].get(brand)) is None:
                return None
            return twin.code if self.table.called(twin.code) == [twin] else numbers[twin]

        named = {role: placed(name) or NO_COLUMN for role, name in self.chosen.items()}
        taken = [column for name in named.values() for column in part.called(name)]
        for role, grid in self.roles.items():
            if brand in grid and own[grid[brand]] not in taken:
                named.setdefault(role, numbers[grid[brand]])
        changes: dict[str, Any] = {
            column_option(role): name
            for role, name in _pinned(part, set(own.values()), named).items()
        }
        for keyword in ("by", "covariates"):
            typed = getattr(self.table.options, keyword) or ()
            changes[keyword] = tuple(_placed_traits(self.table, typed, placed)) or None
        part.options = replace(part.options, **changes)
        return part

    @cached_property
    def _grid_of(self) -> dict[Column, Grid]:
        return {column: grid for grid in self.grids for column in grid.values()}

    @cached_property
    def _lists(self) -> list[Column]:
        shared = [c for c in self.table.questions[:MOST_HEADINGS] if c not in self._grid_of]
        return [column for column in shared if ticks.lists_brands(column, self.brands)]

    @cached_property
    def _offering(self) -> dict[Column, Column]:
        alike = (list(grid.values()) for grid in self.grids)
        pairs = (zip(each, with_shared_options(self.table, each), strict=True) for each in alike)
        return dict(pair for each in pairs for pair in each)

    def _own(self, brand: str) -> dict[Column, Column]:
        """Return each of a brand's columns as it is to be read."""
        own = {grid[brand]: self._offering[grid[brand]] for grid in self.grids if brand in grid}
        is_misleading = any(_changes_question(brand, column.heading) for column in own)
        name = f"Brand{name_key(brand)}" if is_misleading else brand
        for original, column in own.items():
            heading = column.heading.replace(brand, name)
            if not any(role.strength(heading) is Strength.WORDED for role in QUESTIONS.values()):
                column = ticks.from_box(self.table, column, brand)
            own[original] = replace(column, heading=heading, written=original.heading)
        return own


def _chosen_columns(options: ReadOptions, questionnaire: Questionnaire) -> dict[str, str]:
    chosen = {role: question.column for role, question in questionnaire.questions.items()}
    given = {role: options.column_for(role) or chosen.get(role) for role in QUESTIONS}
    given |= {role: options.column_for(role) for role in ("id", "date", "weight", "respondents")}
    return {role: name for role, name in given.items() if name}


def _worded_grids(table: Table, brands: Sequence[str]) -> list[Grid]:
    """Return the columns whose headings name one brand, by what they say apart from that."""
    names = "|".join(map(re.escape, sorted(brands, key=len, reverse=True)))
    # Within a sentence only its capital tells the brand Next from the word.
    pattern = re.compile(rf"(?<![^\W_])(?:(?:{names})(?![^\W_])|(?i:{names})(?=\]?$))")
    spelled = {name.casefold(): name for name in brands}
    grids: dict[str, Grid] = defaultdict(dict)
    for column in table.questions[:MOST_HEADINGS]:
        heading = question_in(column.heading)
        if len(named := {spelled[name.casefold()] for name in pattern.findall(heading)}) == 1:
            brand, rest = named.pop(), pattern.sub("", heading)
            while brand in grids[rest]:  # Each branch of a survey may ask it anew.
                rest += " "
            grids[rest][brand] = column
    return list(grids.values())


def _is_no_brand(row: str) -> bool:
    return mentions(row.split()[0], "other") or mentions(row.split()[0], "none")


def _is_named(grid: Grid, role: str) -> bool:
    return all(name_key(role + brand) in column.keys for brand, column in grid.items())


def _changes_question(brand: str, heading: str) -> bool:
    """Return whether a name such as First Direct would be read as part of the question."""
    ours, plain = wording_of(heading), wording_of(heading.replace(brand, "Acme"))
    return (ours.cues, ours.window, ours.rate) != (plain.cues, plain.window, plain.rate)


def _pinned(table: Table, own: set[Column], named: Mapping[str, str]) -> dict[str, str]:
    """Return `named`, and what else keeps a question on the whole category from being taken."""
    named = dict(named)
    for name, role in QUESTIONS.items():
        if name in named:
            continue
        worded = [c for s in (Strength.NAMED, Strength.WORDED) for c in candidates(table, role, s)]
        shared = [c for c in worded if c not in own and role.read(table, c).is_usable]
        if not shared and any(role.strength(column.heading) for column in own):
            continue
        taken = [column for each in named.values() for column in table.called(each)]
        fitting = (c for c in worded if c in own and c not in taken)
        column = next((c for c in fitting if role.read(table, c).is_usable), None)
        named[name] = str(table.columns.index(column) + 1) if column else NO_COLUMN
        if shared and not column:
            table.notes.append(
                f"{quote(shared[0].heading)} is not used as the {role.title}, since it names no "
                f"brand. To use it for all, give {role.option(quote(shared[0].code))}."
            )
    return named


def _placed_traits(
    table: Table, typed: Sequence[str], placed: Callable[[str], str | None]
) -> Iterator[str]:
    for text in typed:
        if not (requests := requests_in(table, text)):
            yield text
        for request in requests:
            if name := placed(request.name):
                yield str(request._replace(name=name))


def _explain_unworded(
    table: Table, grids: Sequence[Grid], roles: Mapping[str, Grid], chosen: Mapping[str, str]
) -> None:
    if not grids:
        return
    brand = next(iter(grids[0]))
    remedy = (
        f"give {option('brand', quote(brand))}, and that brand's columns with "
        f"{option('last_column')}, {option('first_column')} and so on."
    )
    if not (roles or chosen.keys() & set(TELLING_ROLES)):
        raise table.error(
            "Microsoft Forms does not export a grid's question, and the answers do not tell "
            f"these grids apart. To say which is which, {remedy}"
        )
    if guessed := [role for role in roles if role not in chosen and brand in roles[role]]:
        taken = ", ".join(
            f"{quote(roles[role][brand].heading)} for the {QUESTIONS[role].title}"
            for role in guessed
        )
        table.notes.append(
            "Microsoft Forms does not export a grid's question, so by their answers the grids are "
            f"taken as follows: {taken}. If that is wrong, {remedy}"
        )
