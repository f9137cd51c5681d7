"""Suggesting a mapping for the books. Each step builds on the guesses before it."""

from collections.abc import Sequence

from surveyclv.errors import InputError
from surveyclv.ingest.mapping.base import Origin
from surveyclv.ingest.mapping.books import MEASURES, THE_REST, BooksMapping
from surveyclv.ingest.mapping.questions import Key
from surveyclv.ingest.opening.sheets import Sheet, open_sheets
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.suggest.books.accounts import Account, accounts_in
from surveyclv.ingest.suggest.books.axis import drafts_by_layout
from surveyclv.ingest.suggest.books.calendar import guess_calendar, guess_closed_days
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.figures import ask_if_swapped, guess_decimal, guess_units
from surveyclv.ingest.suggest.books.measures import guess_measures, guess_parts
from surveyclv.ingest.suggest.books.netting import guess_deductions
from surveyclv.ingest.suggest.books.rows import ask_for_words, guess_repeats, guess_rows
from surveyclv.ingest.suggest.books.words import said_in
from surveyclv.options import option


def suggest_books(source: Source, options: ReadOptions) -> BooksMapping:
    """Return the mapping for the books, with any questions that they leave open."""
    BooksMapping.check_roles(list(options.columns or ()), option("columns"))
    given: BooksMapping = (options.mapping or nothing_given()).overridden_by(options)
    if options.mapping is not None:
        return given
    return complete(open_sheets(source, given.sheet, given.encoding), given)


def nothing_given() -> BooksMapping:
    origins: dict[Key, Origin] = {(): "guessed", ("kind",): "given"}
    return BooksMapping(kind="books", origins=origins)


def complete(sheets: Sequence[Sheet], given: BooksMapping) -> BooksMapping:
    """Return a mapping with a guess, or a question, for whatever the user has not given."""
    wanted = [sheet for sheet in sheets if sheet.name not in given.other_sheets]
    actual = [sheet for sheet in wanted if not said_in(sheet.name).has("budget")] or wanted
    drafts, refusals = [], []
    for draft in drafts_by_layout(sheets, actual, given):
        try:
            _guess_the_rest(draft)
            drafts.append(draft)
        except InputError as refusal:
            refusals.append(refusal)
    if drafts:
        return max(drafts, key=_merit).mapping
    if refusals:
        raise refusals[0]
    draft = BooksDraft(sheets, given)
    text = "Found no days, months, quarters or years. Which column or row holds the periods?"
    draft.ask(("columns", "period"), text, {}, "NAME")
    return draft.mapping


def _guess_the_rest(draft: BooksDraft) -> None:
    guess_decimal(draft)
    guess_rows(draft)
    ask_for_words(draft)
    if draft.books.series:
        guess_calendar(draft)
        guess_repeats(draft)
        draft.is_laid_out = True
        accounts = accounts_in(draft.books)
        guess_measures(draft, accounts)
        guess_units(draft)
        guess_deductions(draft, accounts)
        guess_closed_days(draft)
        ask_if_swapped(draft)
        _guess_unused(draft, accounts)
    else:
        text = "Found no amounts beside a period. Which column or row holds the revenue?"
        draft.ask(("columns", "revenue"), text, {}, "NAME")


def _guess_unused(draft: BooksDraft, accounts: Sequence[Account]) -> None:
    books = draft.books
    # Customers' names are kept out of the mapping, which results record.
    is_by_customer = said_in(*draft.titles[:9], *draft.mapping.names("label")).has("customer")
    if not is_by_customer:
        guess_parts(draft, accounts)
    used = {each for role in (*MEASURES, "less") for part in books.parts_of(role) for each in part}
    if used:
        used.update(books.named("parts"))
        read = {series.sheet.name for series in used}
        draft.guess(other_sheets=tuple(s.name for s in draft.sheets if s.name not in read))
    idle = [each for each in books.series if each not in used]
    ignored = tuple(dict.fromkeys(each.names[0] for each in idle))
    draft.guess(ignored=(THE_REST,) if idle and is_by_customer else ignored)


def _merit(draft: BooksDraft) -> tuple[int, ...]:
    """Return a key that prefers the sheets that surely give the most measures and periods."""
    measures = sum(bool(draft.mapping.names(measure)) for measure in ("orders", "revenue"))
    periods = {p for series in draft.books.series for p in draft.books.periods(series).values()}
    months = {(period.start.year, period.start.month) for period in periods}
    return measures > 0, not draft.mapping.questions, len(months), measures, -len(periods)
