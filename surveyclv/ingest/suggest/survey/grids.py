"""Brands in columns: matrix questions, or a question for each brand.

The brands' answers to each question are pooled in one column, so that the rest is judged as for one
business, and a small brand's ladder has the rungs that only a large one's buyers chose.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.ingest.apply.survey.asked import TELLING_ROLES
from surveyclv.ingest.apply.survey.exclusions import TICKS, has_ticked, lists_brand
from surveyclv.ingest.apply.survey.samples import at_rows, mapping_of, refuse_too_many_brands
from surveyclv.ingest.layouts import layout_named
from surveyclv.ingest.mapping.base import names_in
from surveyclv.ingest.options import NO_COLUMN
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.roles.finding import MOST_HEADINGS
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.roles.values import is_ladder, shows_currency
from surveyclv.ingest.suggest.survey.brand_names import brands_in_headings, question_in
from surveyclv.ingest.suggest.survey.doubts import mean_answer
from surveyclv.ingest.suggest.survey.draft import MOST_JUDGED, Draft, Grid, thinned
from surveyclv.ingest.suggest.survey.subjects import has_question
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key, quote, tidy
from surveyclv.options import option
from surveyclv.questionnaire.definition import plain

_CROSSES = frozenset({"", "0", "false", "not selected", "unchecked"})
_CELLS_TRIED = 500


def find_grids(draft: Draft) -> None:
    """Enter the brands, if the headings have several, and pool their answers."""
    table, given = draft.table, draft.given
    are_expected = bool(draft.mapping.brand) or given.brands is not None
    picked = (
        table.options.column_for(r) or (r in given.questions and given.questions[r].column)
        for r in TELLING_ROLES
    )
    if not are_expected and any(name and name != NO_COLUMN for name in picked):
        return  # The user has picked one brand's columns.
    names = brands_in_headings(table, are_expected)
    grids = _worded_grids(table, names) if names else []
    is_unworded = not (names or has_question(table, *TELLING_ROLES))
    if is_unworded and (are_expected or layout_named(table.layout).has_unworded_grids):
        grids = _named_grids(draft)
        names = list(grids[0]) if grids else []
    refuse_too_many_brands(table, len(names))
    spelled = {name_key(name): name for name in given.brands or ()}
    brands = {name: spelled.get(name_key(name), name) for name in names if _is_a_brand(name)}
    if len(brands) > 1:
        draft.enter(brands={brand: {} for brand in brands.values()})
        _pool(draft, grids, brands)
        if is_unworded and not any(map(draft.named, TELLING_ROLES)):
            _word_by_answers(draft)


def pool_mapped_brands(draft: Draft) -> None:
    """Pool the answers of the brands that a mapping already has."""
    grids: dict[object, Grid] = defaultdict(dict)
    for brand in draft.mapping.brands:
        own = mapping_of(draft.table, draft.mapping, brand).columns
        for role in own.keys() & QUESTIONS.keys():
            for branch, name in enumerate(names_in(own[role])):
                grids[role, branch][brand] = draft.mapping.column_in(draft.table, role, name)
    if grids:
        _pool(draft, list(grids.values()), {brand: brand for brand in draft.mapping.brands})


def _pool(draft: Draft, grids: Sequence[Grid], brands: dict[str, str]) -> None:
    """Give the draft a row for each respondent and brand. `brands` has each name's spelling."""
    whole = draft.table
    part = thinned(whole, MOST_JUDGED // len(brands))
    own = dict(zip(whole.columns, part.columns, strict=True))
    draft.table = pooled = at_rows(part, np.tile(np.arange(len(part)), len(brands)))
    pooled.columns = columns = list(pooled.columns)
    blank = pd.Series("", range(len(part)), dtype=object)
    for grid in grids:
        # The first brand stands for them all. The others' columns can only be named.
        first = next((name for name in grid if name in brands), "")
        is_ticks = all(_is_box(part, own[column], name) for name, column in grid.items())
        cells = [
            (_yes_or_no(part, own[grid[name]], name) if is_ticks else own[grid[name]].cells)
            if name in grid
            else blank
            for name in brands
        ]
        answers = pd.concat([each.astype(object) for each in cells], ignore_index=True)
        options = tuple(
            dict.fromkeys(x for column in grid.values() for x in column.options * (not is_ticks))
        )
        for name, column in grid.items():
            place = whole.columns.index(column)
            heading = _neutral(column, name) if name == first else column.heading
            columns[place] = replace(
                column, heading=heading, cells=answers, options=options, is_metadata=name != first
            )
            draft.grids[place] = {
                brands[each]: draft.whole.columns[whole.columns.index(c)]
                for each, c in grid.items()
                if each in brands
            }
            draft.ticks |= {place} if is_ticks else set()
    for place, column in enumerate(part.columns[:MOST_HEADINGS]):
        if place not in draft.grids and column in part.questions and _lists_brands(column, brands):
            answers = pd.concat([_yes_or_no(part, column, x) for x in brands], ignore_index=True)
            cells_tried = column.distinct.values[:_CELLS_TRIED]
            if any(mentions(tidy(cell), "none_of_them") for cell in cells_tried):
                answers = answers.mask(~columns[place].is_filled, "")
            columns[place] = replace(column, cells=answers, options=())
            draft.ticks.add(place)


def _neutral(column: Column, brand: str) -> str:
    """Return a heading to read, in which no name such as First Direct passes for wording."""
    if role := next((role for role in QUESTIONS if name_key(role + brand) in column.keys), None):
        return role
    ours, other = wording_of(column.heading), wording_of(column.heading.replace(brand, "Acme"))
    is_same = (ours.cues, ours.window, ours.rate) == (other.cues, other.window, other.rate)
    return column.heading if is_same else column.heading.replace(brand, f"Brand{name_key(brand)}")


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


def _named_grids(draft: Draft) -> list[Grid]:
    """Return the grids that have no question, but only names: Aurora, Dune, Aurora2, Dune2."""
    table, rows = draft.table, dict[str, list[Column]]()
    for column in table.questions[:MOST_HEADINGS]:
        heading = column.heading
        stems = (heading[:-cut].rstrip(" .") for cut in (1, 2) if heading[-cut:].isdecimal())
        name = next((stem for stem in stems if stem in rows), heading)
        if name and wording_of(name).has("name"):
            rows.setdefault(name, []).append(column)
    named = [column for role in TELLING_ROLES for column in draft.named(role) or ()]
    size = max((len(each) for each in rows.values() if set(each) & set(named)), default=0)
    rows = {
        name: each
        for name, each in rows.items()
        if len(each) == size > 1
        or any(_role_suited(table, column) in TELLING_ROLES for column in each)
    }
    return [
        {name: each[place] for name, each in rows.items() if place < len(each)}
        for place in range(max(map(len, rows.values()), default=0))
    ]


def _word_by_answers(draft: Draft) -> None:
    """Head each grid with the role that its answers suit, or ask where they do not tell."""
    table, by_role = draft.table, defaultdict(list)
    for place in draft.grids:
        if not (column := table.columns[place]).is_metadata and (
            role := _role_suited(table, column)
        ):
            by_role[role].append(column)
    times = by_role.pop("last_purchase", [])
    times.sort(key=lambda column: mean_answer(guess_answers(table, column, "last_purchase")))
    remedy = (
        f"give {option('brand', quote(next(iter(draft.mapping.brands))))}, and that brand's "
        f"columns with {option('last_column')}, {option('first_column')} and so on."
    )
    if len(times) > 2 or any(len(each) > 1 for each in by_role.values()):
        text = "The file lacks its grids' questions, and the answers do not tell them apart."
        draft.ask(("columns", "last_purchase"), f"{text} To say which is which, {remedy}")
        return
    roles = dict(zip(times, ("last_purchase", "first_purchase"), strict=False))
    roles |= {column: role for role, (column,) in by_role.items()}
    table.columns = [replace(c, heading=roles[c]) if c in roles else c for c in table.columns]
    taken = ", ".join(f"{quote(c.heading)} for the {QUESTIONS[r].title}" for c, r in roles.items())
    draft.note(
        "The file lacks its grids' questions, so by their answers they are taken as follows: "
        f"{taken}. If that is wrong, {remedy}"
    )


def _role_suited(table: Table, column: Column) -> str | None:
    """Return the role that a column's answers suit. Both dates go as the last purchase."""
    if not is_ladder(column):
        return None
    if shows_currency(column):
        return "spend"
    # Bare numbers are more likely a rating, and "1-2" may be anything.
    is_worded = any(re.search(r"[^\W\d]", tidy(value)) for value in column.distinct.values[:20])
    for role in ("last_purchase", "count", "how_often") * is_worded:
        found = guess_answers(table, column, role)
        if found.is_readable and len(found.rungs or found.paces) > 1:
            return role
    return None


def _is_a_brand(name: str) -> bool:
    return not any(mentions(name.split()[0], word) for word in ("another", "none_of_them"))


def _is_box(table: Table, column: Column, brand: str) -> bool:
    """Return whether a column only says if a brand was ticked."""
    is_asked = any(role.strength(column.heading) is Strength.WORDED for role in QUESTIONS.values())
    if is_asked or len(column.distinct.values) > 3:
        return False
    marks = set(map(plain, table.labels(column).values)) - _CROSSES
    return len(marks) < 2 and marks <= TICKS | {plain(brand)}


def _lists_brands(column: Column, brands: dict[str, str]) -> bool:
    """Return whether most of a column's different cells name one of the brands, or several."""
    if column.cells.dtype.kind != "O":
        return False
    cells = [tidy(value) for value in column.distinct.values[:_CELLS_TRIED]]
    naming = sum(any(lists_brand(cell, brand) for brand in brands) for cell in cells)
    return naming > 1 and 2 * naming > len(cells) - 2


def _yes_or_no(table: Table, column: Column, brand: str) -> "pd.Series[str]":
    return pd.Series(np.where(has_ticked(table, column, brand), "Yes", "No"), dtype=object)
