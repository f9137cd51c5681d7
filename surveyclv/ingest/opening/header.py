"""Finding the header among a file's first rows, and the platform that wrote it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from surveyclv.errors import InputError
from surveyclv.ingest.layouts import GOOGLE_FORMS, LAYOUTS, PLAIN, SURVEYMONKEY, Layout
from surveyclv.ingest.limits import LONGEST_CELL
from surveyclv.ingest.opening.grid import Grid
from surveyclv.ingest.period_headings import FEWEST_PERIODS, runs_in
from surveyclv.ingest.text import as_text, mask, name_key, tidy

Row = list[str]

_PLAIN_KEYS = PLAIN.metadata_keys | {
    *("firstpurchase", "lastpurchase", "amount", "tx", "t", "frequency", "recency"),
    *("firstmindays", "lastmindays"),
}
_VALUE = re.compile(r"[-+$€£]?\d[\d\s.,:/+TZ-]*(?:[AP]M.*)?")
_OPTION_MARKS = {"Response", "Open-Ended Response"}


@dataclass(frozen=True)
class Header:
    row: int
    first_data_row: int
    """The row at which the data start. In a file with no header, it equals `row`."""
    layout: Layout
    names: Row
    questions: Row | None = None
    options: Row | None = None
    """The row below the questions that names each one's answers, a column for each."""

    @property
    def is_export(self) -> bool:
        return self.layout is not PLAIN


def find_header(grid: Grid) -> Header:
    width = max(map(len, grid.head), default=0)
    texts = [[as_text(cell).strip() for cell in row] for row in grid.head]
    if not any(map(any, texts)):
        raise InputError(f"{grid.source} is empty.")
    # Rows past the end read as empty, which spares a check at each look below.
    rows = [row + [""] * (width - len(row)) for row in [*texts, [], [], []]]
    at = 0 if grid.starts_with_header else _header_row(rows)
    if max(map(len, rows[at] + rows[at + 1])) > LONGEST_CELL:
        raise InputError(f"{grid.source} has a cell longer than {LONGEST_CELL:,} characters.")
    names = [tidy(cell) for cell in rows[at]]
    layout = _layout_of(names)
    if layout is PLAIN and _holds_data(names):
        if grid.starts_with_header:
            raise InputError(
                f"{grid.source} has no header row: its headings are a row of data. "
                "Load it again with that row among the rest, as with header=None."
            )
        at = next(i for i, row in enumerate(rows) if i == at or 2 * row.count("") < width)
        return Header(at, at, PLAIN, [f"Column {number}" for number in range(1, width + 1)])

    below, questions, options = at + 1, None, None
    if layout.has_question_row and not any(map(_VALUE.fullmatch, rows[below])):
        questions, below = [tidy(cell) for cell in rows[below]], below + 1
    elif layout.has_question_row and at and rows[at - 1][0] == "V1":
        # Old Qualtrics files number their own columns, and name them in the row of questions.
        questions = names
        pairs = zip(rows[at - 1], questions, strict=True)
        names = [text if re.fullmatch(r"V\d+", code) else code for code, text in pairs]
    elif _lists_options(rows, at):
        options, below = [tidy(cell) for cell in rows[below]], below + 1
        layout = SURVEYMONKEY if layout is PLAIN else layout
    if _is_machine_row(rows[below]):
        below += 1
    return Header(at, min(below, len(texts)), layout, names, questions, options)


def _header_row(rows: Sequence[Row]) -> int:
    """Return the first row with known names or else about as much text as any has."""
    scores = [len(set(row) - {""}) - 2 * sum(map(_is_value, row)) for row in rows]
    enough = 0.75 * max(scores)
    filled = [i for i, row in enumerate(rows) if any(row)]
    fullest = next((i for i in filled if scores[i] >= enough), filled[0])
    for i in filled:
        if i > fullest + 5:
            break
        keys = set(map(name_key, rows[i]))
        is_known = len(keys & _PLAIN_KEYS) > 1 or any(x.matches(keys) for x in LAYOUTS)
        if (
            is_known
            or _names_periods(rows[i])
            or (_lists_options(rows, i) and not any(map(_is_value, rows[i])))
        ):
            return i
    return fullest


def _names_periods(row: Row) -> bool:
    """Return whether most of a row is one period after another, and its only figures are those."""
    if sum(map(_is_value, row)) < FEWEST_PERIODS - 1:
        return False
    return any(
        run.is_unbroken
        and len(run.places) < len(row)
        and list(run.places) in (sorted(run.places), sorted(run.places, reverse=True))
        and not any(_is_value(cell) for place, cell in enumerate(row) if place not in run.places)
        for run in runs_in(row)
    )


def _is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text))


def _holds_data(names: Row) -> bool:
    """Return whether the would-be header is a customer's row, which no message may repeat."""
    if set(map(name_key, names)) & _PLAIN_KEYS or any("?" in name for name in names):
        return False
    if _names_periods(names):
        return False
    return any(mask(name) != name or (_is_value(name) and len(name) > 4) for name in names)


def _layout_of(names: Row) -> Layout:
    keys = set(map(name_key, names))
    for layout in LAYOUTS:
        if layout.matches(keys):
            return layout
    asks = any("?" in name or name.count(" ") > 3 for name in names)
    return GOOGLE_FORMS if asks and name_key(names[0]) in GOOGLE_FORMS.metadata_keys else PLAIN


def _lists_options(rows: Sequence[Row], at: int) -> bool:
    """Return whether the next row lists answer options, as SurveyMonkey's second row does."""
    names, options, *answers = rows[at:]
    if any(name and option in _OPTION_MARKS for name, option in zip(names, options, strict=True)):
        return True
    # An export may have been trimmed of the columns by which it is known.
    has_grid = sum(bool(o and not n) for n, o in zip(names, options, strict=True)) > 1
    if _layout_of(names) is SURVEYMONKEY or (has_grid and "respondentid" in map(name_key, names)):
        return not any(
            o for n, o in zip(names, options, strict=True) if name_key(n) == "respondentid"
        )
    # With a column for each option, an answer repeats the option above it.
    echoes = [
        {row[i] for row in answers} == {"", option}
        for i, option in enumerate(options)
        if option and not names[i]
    ]
    return sum(echoes) > max(1, len(echoes) / 4) and "" in rows[at + 2]


def _is_machine_row(row: Row) -> bool:
    """Return whether a row holds Qualtrics' import IDs, or KoboToolbox's #tags."""
    filled = [cell for cell in row if cell]
    is_tagged = bool(filled) and all(re.match(r"#[a-z]", cell) for cell in filled)
    return is_tagged or any(re.match(r"""\{["']ImportId""", cell) for cell in filled)
