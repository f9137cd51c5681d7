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
from surveyclv.ingest.apply.survey.asked import TELLING_ROLES
from surveyclv.ingest.mapping.survey import Crosstab
from surveyclv.ingest.opening import open_grids
from surveyclv.ingest.options import Source
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.survey.counted import (
    FEWEST_PEOPLE,
    MOST_COUNTED_ROWS,
    TALLY,
    holds_labels,
)
from surveyclv.ingest.suggest.survey.crosstabs.blocks import MOST_LINES, Block, find_blocks
from surveyclv.ingest.suggest.survey.crosstabs.counts import (
    Head,
    heads_of,
    people_in,
    selections,
)
from surveyclv.ingest.suggest.survey.recognition import holds_answers, likely_answers
from surveyclv.ingest.suggest.survey.subjects import ASKING
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES

_UNTITLED = ("Rows", "Columns")
_BETWEEN_QUESTIONS = re.compile(r"(?<=\?)|[\\*×|]|\s(?:by|x|vs\.?|versus|nach|par|por|/)\s", re.I)
_TABLE_NUMBER = re.compile(r"^\W*(?:tab\w*\.? ?\d+\W*)?(?:by |x |vs\.? )?", re.IGNORECASE)


@dataclass(eq=False)
class CountedTable(Table):
    """A crosstab's cells as counted rows."""

    crosstab: Crosstab | None = None


@dataclass(frozen=True, eq=False)
class _Way:
    """One way of reading a block."""

    blank: CountedTable
    block: Block
    crosstab: Crosstab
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
    if options.mapping is not None:
        entry = getattr(options.mapping, "crosstab", None)
        return entry and _mapped(list(_blocks(source, opened)), entry, opened)
    if opened.layout or options.respondents_column or len(opened) > MOST_COUNTED_ROWS:
        return None
    is_workbook = opened.sheet is not None
    if not (is_workbook or _has_figures(opened)):
        return None
    if (is_workbook or len(opened) > MOST_LINES) and holds_answers(opened):
        return None
    best: list[_Way] = []
    for number, (blank, block) in enumerate(_blocks(source, opened), 1):
        if ways := list(_ways(blank, block, number)):
            best.append(max(ways, key=lambda way: (way.merit, -way.unread, -way.impossible)))
    if not best:
        return None
    way = max(best, key=lambda each: each.merit)
    table = _counted(way.blank, way.block, way.crosstab)
    for other in (each for each in best if each.merit == way.merit):
        if _differs(_counted(other.blank, other.block, other.crosstab), table):
            raise table.error(
                f"the tables at row {way.block.answers[0].number} and at row "
                f"{other.block.answers[0].number} of {other.blank.source} could each hold the "
                f"data. Keep one, or name its sheet with {option('sheet')}."
            )
    if any(each.answers.keys() - way.answers.keys() for each in best):
        table.notes.append(
            "The other tables are not used, as they do not say who gave which answer."
        )
    return table if table.columns[-1].cells.sum() >= FEWEST_PEOPLE else None


def _blocks(source: Source, opened: Table) -> Iterator[tuple[CountedTable, Block]]:
    """Yield each table of results in a file, with an empty table for its sheet."""
    for grid in open_grids(source, opened.options)[0]:
        blank = CountedTable(grid.source, (), np.zeros(0, int), opened.options, opened.checksum)
        for block in find_blocks(islice(grid.every_row(), MOST_COUNTED_ROWS)):
            yield blank, block


def _mapped(blocks: list[tuple[CountedTable, Block]], entry: Crosstab, opened: Table) -> Table:
    if not (0 < entry.table <= len(blocks) and _chosen(blocks[entry.table - 1][1], entry)):
        raise opened.error(
            f"of its {len(blocks)} tables of results, none is where the mapping's crosstab says."
        )
    return _counted(*blocks[entry.table - 1], entry)


def _chosen(block: Block, entry: Crosstab) -> list[Head]:
    """Return the banner's columns that are read: one question's, or else everyone's."""
    groups, everyone = selections(block, heads_of(block))
    return dict(enumerate(groups, 1)).get(entry.banner, []) if entry.across else everyone


def _has_figures(table: Table) -> bool:
    """Return whether a table has figures beside its labels, and no IDs or dates before them."""
    first, *others = table.columns
    is_numbered = first.cells.dtype.kind in "iuM"
    return not is_numbered and not all(map(holds_labels, others))


def _ways(blank: CountedTable, block: Block, number: int) -> Iterator[_Way]:
    heads = heads_of(block)
    groups, everyone = selections(block, heads)
    questions = _questions([*block.titles, *(head.group for head in heads)])
    layouts = [
        (Crosstab(row, None, number), everyone) for row in [*questions, _UNTITLED[0]] if everyone
    ]
    for place, group in enumerate(groups, 1):
        across = _questions([group[0].group])
        pairs = [*permutations(questions, 2), *permutations(TIME_ROLES, 2), _UNTITLED]
        pairs += [
            pair for each in questions for pair in ((each, _UNTITLED[1]), (_UNTITLED[0], each))
        ]
        layouts += [
            (Crosstab(*pair, number, place), group)
            for pair in pairs
            if not across or pair[1] in across
        ]
    for entry, chosen in layouts:
        figures = np.array(
            [[line.measures[0][h.places[0]].value for h in chosen] for line in block.answers]
        )
        table = _table(blank, block, entry, chosen, np.nan_to_num(figures))
        answers = likely_answers(table)
        impossible = _impossible(answers, table.columns[-1].cells.to_numpy())
        # Without titles, only the empty corner tells the two dates apart.
        is_belied = {entry.down, entry.across} == set(TIME_ROLES) and impossible > 0.05
        fit = [_is_ladder(each, questions, chosen[0].group) for each in answers.values()]
        if len(answers) == len(table.columns) - 1 and all(fit) and not is_belied:
            yield _Way(blank, block, entry, answers, impossible)


def _is_ladder(answers: Answers, questions: list[str], group: str) -> bool:
    """Return whether labels answer their question. The survey's reader names any that it cannot."""
    heading, unread = answers.column.heading, len(answers.unreadable)
    # Under "Age", 18-24 would pass for a count.
    is_across = answers.column is answers.table.columns[1]
    may_be_ages = answers.role == "count" and is_across and heading not in (group or heading)
    if answers.is_typed.any() or may_be_ages:
        return False
    if heading in questions:
        return bool(answers.rungs or answers.paces)
    return 2 * unread < len(answers.labels)


def _questions(texts: list[str]) -> list[str]:
    """Return the parts of some titles that may be questions on buying, in their order."""
    parts = (part for text in texts for part in _BETWEEN_QUESTIONS.split(text))
    parts = (_TABLE_NUMBER.sub("", part).strip() for part in parts)
    return [
        part
        for part in dict.fromkeys(parts)
        if any(role.strength(part) for role in QUESTIONS.values() if role.name != "how_often")
        or wording_of(part).has(*ASKING)
    ][:4]


def _table(
    blank: CountedTable, block: Block, entry: Crosstab, chosen: list[Head], people: Floats
) -> Table:
    """Return a row for each of a block's cells, or with one heading, for each of its rows."""
    lines, headings = block.answers, list(filter(None, (entry.down, entry.across)))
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
        crosstab=entry,
    )


def _impossible(answers: dict[str, Answers], people: Floats) -> float:
    if not answers.keys() >= set(TIME_ROLES) or not people.any():
        return 0.0
    days = np.full(len(people), date.today(), "datetime64[D]")
    first, last = (answers[role].bounds(days) for role in TIME_ROLES)
    return float(people[last.low >= first.high].sum() / people.sum())


def _counted(blank: CountedTable, block: Block, entry: Crosstab) -> Table:
    chosen = _chosen(block, entry)
    try:
        people, missing = people_in(block, heads_of(block), chosen)
    except InputError as error:
        raise blank.error(str(error)) from None
    table = _table(blank, block, entry, chosen, people)
    headings = " by ".join(quote(column.heading) for column in table.columns[:-1])
    table.notes.append(f"This is read as a table of {headings}.")
    if missing:
        table.notes.append(f"Its base has {missing:,.0f} more people, whose answers are not shown.")
    return table


def _differs(one: Table, other: Table) -> bool:
    mine, theirs = (np.sort(table.columns[-1].cells.to_numpy()) for table in (one, other))
    return len(mine) != len(theirs) or not np.allclose(mine, theirs, atol=2)
