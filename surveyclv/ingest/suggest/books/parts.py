"""Where the books divide their sales, as by site or channel."""

from collections.abc import Iterator, Sequence

from surveyclv.ingest.suggest.books.accounts import Account, names_of
from surveyclv.ingest.suggest.books.draft import Draft
from surveyclv.ingest.suggest.books.measures import verdict_on
from surveyclv.ingest.suggest.books.rows import heading_of
from surveyclv.ingest.suggest.books.words import is_plain

_MOST_LINES = 100
"""As many as there can be segments. More are invoices or products."""


def guess_parts(draft: Draft, accounts: Sequence[Account]) -> None:
    books, measure = draft.books, draft.mapping.sales
    used = {each for part in books.parts_of(measure) for each in part}
    chosen = [each for each in accounts if each.series in used]
    parts = [leaf for each in chosen for leaf in _leaves(each)]
    if len(parts) == 1:  # A total may stand apart from its parts, where no sum finds it.
        alike = (each for each in accounts if verdict_on(each.heading) == measure)
        parts = [each for each in alike if not (each.parts or each in chosen)]
        parts = [each for each in parts if not is_plain(" ".join(each.series.headings))]
    parts = [each for each in parts if verdict_on(each.heading) != "something else"]
    if 1 < len(parts) <= _MOST_LINES and not used.issuperset(each.series for each in parts):
        draft.name("parts", names_of(books, parts))
    columns = [
        heading_of(layout, column)
        for layout in books.layouts.values()
        for column in layout.texts
        if draft.mapping.add_rows and layout.series
        if 1 < len({row[column] for row in layout.sheet.rows}) - 1 <= _MOST_LINES
    ]
    draft.name("segment", columns)


def _leaves(account: Account) -> Iterator[Account]:
    if not account.parts:
        yield account
    for part in sorted(account.parts, key=lambda each: each.series.column):
        yield from _leaves(part)
