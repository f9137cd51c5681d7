"""Crosstabs and frequency tables, as agencies deliver them, turned into counted rows.

Each way of reading a table, such as which question runs across the top, is tried as a survey. The
one in which most questions can be read, with fewest impossible answers, is taken.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, permutations

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.opening import open_grids
from surveyclv.ingest.options import Source
from surveyclv.ingest.roles.catalogue import QUESTIONS
from surveyclv.ingest.survey.counted import FEWEST_PEOPLE, MOST_COUNTED_ROWS, TALLY, holds_labels
from surveyclv.ingest.survey.crosstab.blocks import Block, find_blocks
from surveyclv.ingest.survey.crosstab.counts import (
    Head,
    Uncountable,
    heads_of,
    people_in,
    selections,
)
from surveyclv.ingest.survey.hints import ASKING, TELLING_ROLES
from surveyclv.ingest.survey.recognition import holds_answers, tried
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES

MOST_ANSWERS = 60
_UNTITLED = ("Rows", "Columns")
_BETWEEN_QUESTIONS = re.compile(r"(?<=\?)|[\\*×|]|\s(?:by|x|vs\.?|versus|nach|par|por|/)\s", re.I)
_TABLE_NUMBER = re.compile(r"^\W*(?:tab\w*\.? ?\d+\W*)?(?:by |x |vs\.? )?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class _Way:
    """One way of reading a block."""

    table: Table
    block: Block
    heads: list[Head]
    chosen: list[Head]
    answers: dict[str, Answers]
    impossible: float
    """The share of the figures that would have the last purchase before the first."""

    @property
    def unread(self) -> int:
        return sum(len(each.unreadable) for each in self.answers.values())

    @property
    def merit(self) -> tuple[object, ...]:
        return len(self.answers), *(role in self.answers for role in TELLING_ROLES)


def open_crosstab(source: Source, opened: Table) -> Table | None:
    """Return the counted rows of a crosstab, if that is what an input is."""
    options = opened.options
    if opened.layout or options.respondents_column or len(opened) > MOST_COUNTED_ROWS:
        return None
    is_workbook = opened.sheet is not None
    if not (is_workbook or _has_figures(opened)) or (is_workbook and holds_answers(opened)):
        return None
    best: list[_Way] = []
    for grid in open_grids(source, options)[0]:
        blank = Table(grid.source, (), np.zeros(0, int), options, opened.checksum)
        for block in find_blocks(islice(grid.every_row(), MOST_COUNTED_ROWS)):
            ways = _ways(blank, block) if len(block.answers) <= MOST_ANSWERS else ()
            best += sorted(
                ways, key=lambda way: (way.merit, -way.unread, -way.impossible), reverse=True
            )[:1]
    if not best:
        return None
    way = max(best, key=lambda each: each.merit)
    table = _counted(way)
    if rival := next(
        (w for w in best if w.merit == way.merit and _differs(_counted(w), table)), None
    ):
        raise table.error(
            f"the tables at row {way.block.answers[0].number} and at row "
            f"{rival.block.answers[0].number} of {rival.table.source} could each hold the data. "
            f"Keep one, or name its sheet with {option('sheet')}."
        )
    if any(each.answers.keys() - way.answers.keys() for each in best):
        table.notes.append(
            "The other tables are not used, as they do not say who gave which answer."
        )
    return table if table.columns[-1].cells.sum() >= FEWEST_PEOPLE else None


def _has_figures(table: Table) -> bool:
    """Return whether a table has figures beside its labels, and no IDs or dates before them."""
    first, *others = table.columns
    is_numbered = first.cells.dtype.kind in "iuM"
    return not is_numbered and not all(map(holds_labels, others))


def _ways(blank: Table, block: Block) -> Iterator[_Way]:
    heads = heads_of(block)
    groups, everyone = selections(block, heads)
    questions = _questions([*block.titles, *(head.group for head in heads)])
    layouts = [([row], everyone) for row in [*questions, _UNTITLED[0]] if everyone]
    for group in groups:
        across = _questions([group[0].group])
        pairs = [*permutations(questions, 2), *permutations(TIME_ROLES), _UNTITLED]
        pairs += [
            pair for each in questions for pair in ((each, _UNTITLED[1]), (_UNTITLED[0], each))
        ]
        layouts += [(list(pair), group) for pair in pairs if not across or pair[1] in across]
    for headings, chosen in layouts:
        figures = np.array(
            [[line.measures[0][h.places[0]].value for h in chosen] for line in block.answers]
        )
        table = _table(blank, block, headings, chosen, np.nan_to_num(figures))
        try:
            answers = tried(table).answers
        except InputError:
            continue
        is_guess = set(headings) == set(TIME_ROLES)
        impossible = _impossible(answers, table.columns[-1].cells.to_numpy())
        # Without titles, only the empty corner tells the two dates apart.
        is_belied = is_guess and impossible > 0.05
        fit = [_is_ladder(each, questions, chosen[0].group) for each in answers.values()]
        if len(answers) == len(headings) and all(fit) and not is_belied:
            yield _Way(table, block, heads, chosen, answers, impossible)


def _is_ladder(answers: Answers, questions: list[str], group: str) -> bool:
    """Return whether labels answer their question. The survey's reader names any that it cannot."""
    heading, unread = answers.column.heading, len(answers.unreadable)
    # Under "Age", 18-24 would pass for a count.
    is_across = answers.column is answers.table.columns[1]
    if answers.is_typed.any() or (
        answers.role == "count" and is_across and heading not in (group or heading)
    ):
        return False
    return (
        bool(answers.rungs or answers.paces)
        if heading in questions
        else 2 * unread < len(answers.labels)
    )


def _questions(texts: list[str]) -> list[str]:
    """Return the parts of some titles that may be our questions, in their order."""
    parts = (part for text in texts for part in _BETWEEN_QUESTIONS.split(text))
    parts = (_TABLE_NUMBER.sub("", part).strip() for part in parts)
    return [
        part
        for part in dict.fromkeys(parts)
        if any(role.strength(part) for role in QUESTIONS.values() if role.name != "how_often")
        or wording_of(part).has(*ASKING)
    ][:4]


def _table(
    blank: Table, block: Block, headings: list[str], chosen: list[Head], people: Floats
) -> Table:
    """Return a row for each of a block's cells, or with one heading, for each of its rows."""
    lines = block.answers
    across = [head.label for head in chosen] if len(headings) > 1 else [""]
    people = people if len(headings) > 1 else people.sum(1)
    down = [line.label for line in lines]
    cells = (np.repeat(down, len(across)), np.tile(across, len(lines)))
    columns = [
        Column(heading, heading, pd.Series(labels, dtype=object), tuple(options))
        for heading, labels, options in zip(headings, cells, (down, across), strict=False)
    ]
    return replace(
        blank,
        columns=[*columns, Column(TALLY, TALLY, pd.Series(people.ravel()), is_metadata=True)],
        rows=np.repeat([line.number for line in lines], len(across)),
        matched={},
        left_out=[],
        notes=[],
    )


def _impossible(answers: dict[str, Answers], people: Floats) -> float:
    if not answers.keys() >= set(TIME_ROLES) or not people.any():
        return 0.0
    days = np.full(len(people), date.today(), "datetime64[D]")
    first, last = (answers[role].bounds(days) for role in TIME_ROLES)
    return float(people[last.low >= first.high].sum() / people.sum())


def _counted(way: _Way) -> Table:
    try:
        people, missing = people_in(way.block, way.heads, way.chosen)
    except Uncountable as error:
        raise way.table.error(str(error)) from None
    headings = [column.heading for column in way.table.columns[:-1]]
    table = _table(way.table, way.block, headings, way.chosen, people)
    table.notes.append(f"This is read as a table of {' by '.join(map(quote, headings))}.")
    if missing:
        table.notes.append(f"Its base has {missing:,.0f} more people, whose answers are not shown.")
    return table


def _differs(one: Table, other: Table) -> bool:
    mine, theirs = (np.sort(table.columns[-1].cells.to_numpy()) for table in (one, other))
    return len(mine) != len(theirs) or not np.allclose(mine, theirs, atol=2)
