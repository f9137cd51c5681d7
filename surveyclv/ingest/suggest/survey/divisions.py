"""The columns that divide a survey's rows into waves, or into brands."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from surveyclv.ingest.apply.survey.asked import column_for
from surveyclv.ingest.apply.survey.customer_list import are_all_dates
from surveyclv.ingest.apply.survey.identities import response_days
from surveyclv.ingest.apply.survey.samples import MOST_SAMPLES, levels_of, requests_of
from surveyclv.ingest.suggest.roles.finding import MOST_HEADINGS
from surveyclv.ingest.suggest.roles.values import variety
from surveyclv.ingest.suggest.survey.brand_names import mentions_brands
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.ingest.suggest.survey.recognition import likely_answers
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import name_key, quote
from surveyclv.ingest.traits.levels import Levels
from surveyclv.options import option
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES

SHORTEST_TRACKER = 80
"""Days from the first wave to the last. Sooner than that, they are batches of one fieldwork."""
SMALLEST_WAVE = 100
"""Smaller waves are more use pooled, unless the user or their IDs say otherwise."""


def find_waves(draft: Draft) -> None:
    """Enter a column called "Wave" or the like, or else "Year" or the like, if it gives waves."""
    if (found := draft.named("wave")) is None:
        questions = draft.table.questions[:MOST_HEADINGS]
        short = [c for c in questions if wording_of(c.heading).fits("name !buy !first !last")]
        columns = (c for word in ("wave", "season") for c in short if mentions(c.heading, word))
        groups = _dividing(draft, dict.fromkeys(columns))
        found = [column for column, levels in groups if _are_waves(draft, column, levels)]
    draft.take("wave", *found[:1])


def find_brand_rows(draft: Draft) -> bool:
    """Enter the column that names each row's brand, and return whether the matter is settled."""
    if (found := draft.named("brand")) is not None:
        draft.take("brand", *found)
        return True
    wanted = name_key(draft.mapping.brand or "")
    questions = draft.table.questions[:MOST_HEADINGS]
    columns = [column for column in questions if wanted or mentions_brands(column.heading)]
    for column, levels in _dividing(draft, columns):
        has_own = any(name_key(name).startswith(wanted) for name in levels.names)
        if has_own and _are_brands(draft, column, levels):
            draft.take("brand", column)
            return True
    return False


def _dividing(draft: Draft, columns: Iterable[Column]) -> Iterator[tuple[Column, Levels]]:
    """Yield the columns that give a few groups and leave few rows over, with their levels."""
    for column in (column for column in columns if variety(column) <= 2 * MOST_SAMPLES):
        levels = levels_of(draft.table, column)
        is_filled = (levels.codes[draft.table.kept] >= 0).sum() > 0.9 * draft.table.kept.sum()
        if is_filled and 1 < len(levels.names) <= MOST_SAMPLES:
            yield column, levels


def _repeats_ids(draft: Draft, levels: Levels) -> bool | None:
    """Return whether many IDs occur under several values, and few twice in one. None if no IDs."""
    table = draft.table
    if (column := column_for(table, draft.mapping, "customer")) is None:
        return None
    facts = {"id": column.distinct.codes}
    if wave := column_for(table, draft.mapping, "wave"):
        facts["wave"] = wave.distinct.codes
    rows = pd.DataFrame(facts | {"level": levels.codes})[table.kept & column.is_filled]
    repeats, twice = rows.duplicated(list(facts)).sum(), rows.duplicated().sum()
    return bool(repeats and repeats - twice >= max(len(rows) / 20, 4 * twice))


def _is_segment(draft: Draft, column: Column) -> bool:
    segments = requests_of(draft.table, draft.table.options.by)
    return any(column in draft.table.called(each.name) for each in segments)


def _are_waves(draft: Draft, column: Column, levels: Levels) -> bool:
    is_called_so, repeats_ids = mentions(column.heading, "wave"), _repeats_ids(draft, levels)
    is_meant = bool(_is_segment(draft, column) or repeats_ids)
    if is_called_so == is_meant:
        return is_meant
    span = _days_spanned(draft, levels)
    if is_meant:
        return bool(repeats_ids if span is None else span)
    sizes = np.bincount(levels.codes[draft.table.kept & (levels.codes >= 0)])
    if span and span >= SHORTEST_TRACKER and np.median(sizes) >= SMALLEST_WAVE:
        return True
    draft.note(
        f"The {len(sizes)} values of {quote(column.heading)} are read as one sample. To compare "
        f"them, give {option('wave_column', quote(column.heading))}."
    )
    return False


def _days_spanned(draft: Draft, levels: Levels) -> float | None:
    """Return the days from the first group to the last: 0 if they overlap, and None if undated."""
    days = response_days(draft.table, draft.mapping) if draft.mapping.has("date") else None
    if days is None:
        return None
    groups = (days[(levels.codes == code) & draft.table.kept] for code in range(len(levels.names)))
    spreads = sorted(np.quantile(group.astype(int), [0.1, 0.5, 0.9]).tolist() for group in groups)
    if any(earlier[2] >= later[0] for earlier, later in pairwise(spreads)):
        return 0
    return spreads[-1][1] - spreads[0][1]


def _are_brands(draft: Draft, column: Column, levels: Levels) -> bool:
    """Return whether the answers are about the brand, and it is not just one more answer."""
    if repeats_ids := _repeats_ids(draft, levels):
        return True
    heading, is_segment = column.heading, _is_segment(draft, column)
    if not all(mentions(w, "brand") or w in ("name", "id") for w in wording_of(heading).words):
        return False
    if draft.mapping.brand or (is_segment and repeats_ids is not None):
        return bool(draft.mapping.brand)
    answers = likely_answers(draft.table)
    is_ours = any(
        wording_of(answers[r].column.heading).has("us") for r in MAIN_ROLES if r in answers
    )
    if not (is_ours or are_all_dates([answers[role] for role in TIME_ROLES if role in answers])):
        return True
    if not is_segment:
        draft.note(
            f"The values of {quote(heading)} are read as one business. To compare them as rivals, "
            f"give {option('brand_column', quote(heading))}."
        )
    return False
