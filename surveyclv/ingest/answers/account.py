"""How a column was read, in words: for the audit, and for the message when it could not be."""

import math
import re
from collections.abc import Iterable
from datetime import timedelta
from typing import TypeAlias

import numpy as np

from surveyclv.data.answer import Period
from surveyclv.data.audit import LabelReading
from surveyclv.errors import InputError, name_some
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.labels import TOO_MANY
from surveyclv.ingest.answers.ladder import Bounds, overlapping
from surveyclv.ingest.answers.paces import Pace
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.vocabulary import fold
from surveyclv.ingest.dates import month_number
from surveyclv.ingest.text import quote
from surveyclv.options import command, flag, option
from surveyclv.questionnaire.definition import TIME_ROLES
from surveyclv.units import DAYS_IN

_Ends: TypeAlias = tuple[float, float] | tuple[()]

LABELS_QUOTED = 3
_PHRASES: dict[object, str] = {
    "never": "never bought",
    "first_time": "bought only once",
    "today_only": "bought only once, today",
    "lapsed": "no longer buys",
    "dont_know": "not known",
    "blank": "no answer",
    "before_records": "before records began",
    "yes": "bought more than once",
    "no": "bought only once",
    None: "not understood, so not known",
}
_MANGLED = re.compile(r"\d\d?[-. ]+[^\W\d]{3,4}\.?|[^\W\d]{3,4}[-. ]+\d\d|\d+[-/.]\d+[-/.]\d+")
_BARE_RANGE = re.compile(r"[<>≤≥= ]*\d+(?: ?[-–] ?\d+| ?\+)?")


def label_readings(answers: Answers, day: np.datetime64 | None) -> list[LabelReading]:
    """Return each label with its bounds on `day`, from the lowest. Free text is not repeated."""
    low, high = answers.label_bounds(day)
    typed = int(answers.is_typed.sum())
    readings: dict[tuple[str, str], LabelReading] = {}
    for i in answers.in_order(day):
        label = answers.labels[i]
        text, rows = (label.text, label.rows) if label.text else ("(blank)", label.rows - typed)
        if not rows and i not in answers.rungs:
            continue
        meaning, band = _describe(answers, i, (float(low[i]), float(high[i])))
        text = "(free text)" if label.may_be_personal else text
        rows += readings[text, meaning].rows if (text, meaning) in readings else 0
        readings[text, meaning] = LabelReading(answers.role, text, meaning, rows, *band)
    if not typed:
        return list(readings.values())
    are_months = answers.dates is not None and answers.dates.are_months
    name = "(amounts)" if answers.dates is None else "(dates)"
    meaning = "the whole month" if are_months else "exact"
    return [LabelReading(answers.role, name, meaning, typed), *readings.values()]


def _describe(answers: Answers, place: int, band: tuple[float, float]) -> tuple[str, _Ends]:
    """Return a label's meaning in words, and its band unless the words say it all."""
    label = answers.rungs.get(place) or answers.labels[place]
    if place in answers.paces and not isinstance(label.claim, str):
        return _describe_pace(answers.paces[place]), band
    if place not in answers.rungs:
        return _PHRASES[label.claim], ()
    if isinstance(label.claim, Period):
        return _describe_period(label.claim), ()
    if isinstance(label.claim, Named):
        return _describe_named(label.claim), ()
    return _describe_band(answers.role, *band), band


def _describe_band(role: str, low: float, high: float) -> str:
    digits, unit = (0, " days ago") if role in TIME_ROLES else (2, "")
    start, end = (f"{round(value, digits):,.15g}" for value in (low, high))
    if math.isinf(high):
        return f"{start} or more{unit}"
    return f"{start}{unit}" if low == high else f"{start} to {end}{unit}"


def _describe_pace(pace: Pace) -> str:
    low, high = (f"{float(f'{value:.3g}'):,g}" for value in (pace.low, pace.high))
    band = f"{low} or more" if math.isinf(pace.high) else f"{low} to {high}"
    stated = "" if math.isnan(pace.stated) else f", stated as {float(f'{pace.stated:.3g}'):,g}"
    return f"{band} a year{stated}"


def _describe_period(period: Period) -> str:
    last = period.before and period.before - timedelta(1)
    if period.start and last:
        return f"{period.start} to {last}"
    return f"{period.start} or later" if period.start else f"{last} or earlier"


def _describe_named(named: Named) -> str:
    unit = next((name for name, days in DAYS_IN.items() if days == named.unit), "quarter")
    which = f"the calendar {unit} {named.back} before" if named.back else f"the calendar {unit} of"
    return f"{which} the response{', or earlier' * named.or_earlier}"


def overlap(answers: Answers, places: Iterable[int], day: np.datetime64 | None) -> str:
    """Return in quotes two labels at these places whose bands overlap, or "" if none do."""
    low, high = answers.label_bounds(day)
    # Two spellings of one band are no overlap.
    bands = list({(low[i], high[i]): i for i in places}.values())
    pair = overlapping(Bounds(low[bands], high[bands] + (answers.role == "count")))
    return " and ".join(quote(answers.labels[bands[i]].text) for i in pair or ())


def unreadable_error(answers: Answers) -> InputError:
    """Return the error for a column in which too many answers are not understood."""
    return answers.error(why_unreadable(answers), answers.said(None), remedy(answers))


def why_unreadable(answers: Answers) -> str:
    """Return the clause that names the labels that are not understood, and any likely cause."""
    texts = [label.text for label in answers.unreadable]
    named = name_some(texts, LABELS_QUOTED, quote)
    if texts == [TOO_MANY]:
        return f"there are {TOO_MANY}, which is more than can be read"
    if answers.why_unread:
        return f"cannot read {named}, as {answers.why_unread}"
    if answers.is_coded:
        return f"{named} look like codes, which do not say what was answered"
    if mangled := next(filter(_is_like_a_date, texts), None):
        return f"cannot read {quote(mangled)}, which may be a range that a spreadsheet made a date"
    if answers.role in TIME_ROLES and not answers.unit and all(map(_BARE_RANGE.fullmatch, texts)):
        return f"cannot read {named} without a unit of time"
    return f"cannot read {named} for certain"


def _is_like_a_date(text: str) -> bool:
    words = re.findall("[a-z]+", fold(text))
    return bool(_MANGLED.fullmatch(text)) and all(map(month_number, words))


def remedy(answers: Answers) -> str:
    """Return the sentence that says how to give unread answers their meanings."""
    if answers.table.options.mapping is not None:
        return f"Give their meanings in the mapping, under [answers.{answers.role}]."
    start = (
        f"Export the answers as text, name the {option('questionnaire')} that was used, or"
        if answers.is_coded
        else "Correct the answers, or"
    )
    return command(
        f"{start} give their meanings in a mapping: add {flag('save_mapping')} survey.toml to "
        "`surveyclv ingest`, which writes one to edit.",
        "Put each one in plainer words, under “What the answers mean”.",
    )
