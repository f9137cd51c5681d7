"""Notes on unused columns whose values would suit a question that the file seems to lack."""

from collections.abc import Callable, Collection
from functools import partial

from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import read_answers
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.orders.sample import sample_of
from surveyclv.ingest.orders.values import looks_like_money
from surveyclv.ingest.roles.catalogue import HOW_OFTEN, QUESTIONS
from surveyclv.ingest.roles.values import are_like_amounts, is_ladder, shows_currency
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote

_MOST_COLUMNS = 100


def note_lookalikes(table: Table, found: Collection[str], taken: Collection[Column]) -> None:
    """Name, for each role that was not `found`, the first column that may have it all the same."""
    missing = [name for name in _TESTS if name not in found and not table.options.column_for(name)]
    free = [column for column in table.questions[:_MOST_COLUMNS] if column not in taken]
    if not (missing and free):
        return
    sample = sample_of(table)
    sampled = dict(zip(table.columns, sample.columns, strict=True))
    for name in missing:
        role = QUESTIONS[name]
        for column in free:
            is_noted = any(quote(column.heading) in note for note in table.notes)
            if is_noted or column.is_personal or role.is_ruled_out(column.heading):
                continue
            if _TESTS[name](sample, sampled[column]):
                table.notes.append(
                    f"{quote(column.heading)} is not used. If it is the {role.title}, give "
                    f"{role.option(table.columns.index(column) + 1)}."
                )
                break


def _can_answer(name: str, pattern: str, sample: Table, column: Column) -> bool:
    """Return whether a heading fits a pattern, and its cells can be read as a role's answers."""
    if not wording_of(column.heading).fits(pattern):
        return False
    try:
        answers = read_answers(sample, column, name, None)
    except InputError:
        return False
    return answers.is_readable and bool(len(answers.rungs) > 1 or answers.is_typed.any())


def _may_be_spend(sample: Table, column: Column) -> bool:
    wording = wording_of(column.heading)
    if wording.has("weight") or terms_of(column.heading).fits("quantity !amount !spend"):
        return False
    if shows_currency(column) or looks_like_money(column):
        return True
    may_ask = wording.fits("how_much|typical|each_time|in_all !how_many !purchases")
    return may_ask and are_like_amounts(sample, column)


def _may_be_pace(sample: Table, column: Column) -> bool:
    """Return whether a column's answers read as paces of buying, though its heading is silent.

    A heading that asks how often, of something else, has been judged by its wording.
    """
    is_unworded = not wording_of(column.heading).has("often", "frequency", "how_many")
    return is_unworded and is_ladder(column) and HOW_OFTEN.read(sample, column).is_usable


_TESTS: dict[str, Callable[[Table, Column], bool]] = {
    "last_purchase": partial(_can_answer, "last_purchase", "buy|last !first !how_long !number"),
    "first_purchase": partial(_can_answer, "first_purchase", "buy|first !last !number"),
    "how_often": _may_be_pace,
    "spend": _may_be_spend,
    "count": partial(_can_answer, "count", "number|purchases|window buy|window !each_time"),
}
