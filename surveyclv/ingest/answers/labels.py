"""A column's distinct answers, and what each says by itself."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.answer import Band, Habit
from surveyclv.ingest.answers.grammar import (
    Claim,
    is_in_vocabulary,
    read_count,
    read_labels,
    read_money,
    read_repeat,
    time_rule,
)
from surveyclv.ingest.answers.habits import habit_rule
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.dates import full_year
from surveyclv.ingest.table import Column, Table
from surveyclv.questionnaire.definition import TIME_ROLES, Question, plain
from surveyclv.units import LONGEST_SPAN

MOST_LABELS = 10_000
"""Distinct answers in a column, apart from dates and amounts of money."""
TOO_MANY = f"over {MOST_LABELS:,} different answers"
"""Stands for them all, and cannot be read."""
MOST_PURCHASES = 100_000
MOST_CODES = 15

_CODE = re.compile(r"-?\d{1,2}(?:\.0+)?|A(?:O0)?\d{1,2}")
_NUMBER = re.compile(r"\d{1,9}(?:\.\d{1,20})?")
_SHORT_MONTH = re.compile(r"([^\W\d_]{3,4})\.?[- ]'?(\d\d)")
_COUNTS: dict[object, Band] = {"never": Band(0, 0), "first_time": Band(1, 1)}
_REPEATS: dict[object, Claim] = {Range(2): "yes", Range(1, 1): "no"}
_TOPICS = {"how_often": "habits"}
_TRUTHS: dict[str, Claim] = {"1": "yes", "0": "no", "y": "yes", "n": "no"}


@dataclass(frozen=True)
class Label:
    text: str
    rows: int
    claim: Claim | Band | Habit | None = None
    """None where it cannot be read for certain."""
    is_fixed: bool = False
    """Given its meaning by a questionnaire."""
    is_rare: bool = False
    """So seldom given that it may have been typed into an "other" box."""
    is_unlisted: bool = False
    """Missing from a mapping's options. It is then rare too, and moves no other label's band."""
    topic: str | None = None
    """The vocabulary that it is read with, beyond the usual one."""

    @property
    def may_be_personal(self) -> bool:
        return (self.is_rare or self.claim is None) and not is_in_vocabulary(self.text, self.topic)


def labels_in(
    table: Table, column: Column, question: Question, most_rare: float
) -> tuple[Ints, list[Label]]:
    """Return each row's place among the labels, and the labels. Those that nobody chose come last.

    A label that is not on offer is rare if it has at most `most_rare` rows.
    """
    codes, values = column.distinct.among(table.kept)
    if len(values) > MOST_LABELS:
        is_given = (values != "")[codes]
        given = int(is_given.sum())
        blank = Label("", int(table.kept.sum()) - given)
        return is_given.astype(int), [blank, Label(TOO_MANY, given)]
    codes, texts = table.labels(column)
    counts = np.bincount(codes, table.kept, len(texts)).astype(int)
    offered = {plain(text): text for text in column.options}
    offered |= {plain(option.label): option.label for option in question.options}
    labels, chosen = [], set()
    for text, rows in zip(texts, counts.tolist(), strict=True):
        option = question.option_for(text)
        chosen |= {plain(text), plain(option.label if option else text)}
        is_listed = option is not None or plain(text) in offered
        labels.append(Label(text, rows, is_rare=rows <= most_rare and not is_listed))
    unchosen = [text for key, text in offered.items() if key not in chosen]
    return codes, labels + [Label(text, 0) for text in unchosen[:MOST_LABELS]]


def look_like_codes(texts: Iterable[str]) -> bool:
    """Return whether a column's distinct texts are a few options' numbers, such as 2 or A3."""
    given = list(filter(None, texts))
    return 0 < len(given) <= MOST_CODES and all(map(_CODE.fullmatch, given))


def option_words(label: Label, question: Question) -> str:
    """Return the words of the option that a label or a code stands for, or else its own."""
    option = question.option_for(label.text)
    return option.label if option else label.text


def interpret(
    label: Label, claim: Claim | None, role: str, question: Question, is_inverted: bool
) -> Label:
    """Return a label with the meaning that a question gives it, or else the `claim` of its words.

    A repeat question `is_inverted` if a bare "yes" means one purchase.
    """
    option, label = question.option_for(label.text), replace(label, topic=_TOPICS.get(role))
    if option and (option.meaning or option.leave_out):
        given = option.meaning or "blank"
        given = _COUNTS.get(given, given) if role == "count" else given
        return replace(label, claim=given, is_fixed=True)
    # As an option, "Never tried Acme's" is plain enough. Typed in, it may be "Never stopped".
    if claim == "never" and role in TIME_ROLES and label.is_rare and label.may_be_personal:
        return label
    if is_inverted and claim in ("yes", "no"):
        claim = "no" if claim == "yes" else "yes"
    return replace(label, claim=_REPEATS.get(claim, claim) if role == "repeat" else claim)


def unread(labels: Sequence[Label], places: Iterable[int]) -> list[Label]:
    """Return the labels with no claim at these places, unless a questionnaire gave it."""
    doubtful = set(places)
    return [
        replace(label, claim=None) if i in doubtful and not label.is_fixed else label
        for i, label in enumerate(labels)
    ]


def claims_of(texts: list[str], role: str, unit: float | None) -> list[Claim | None]:
    """Return what the words of one question's labels say. The first few tell the language."""
    if role in TIME_ROLES:
        return _times(texts, unit)
    if role in ("repeat", "screener"):
        return _repeats(texts)
    if role == "how_often":
        return read_labels(texts, habit_rule(unit), _TOPICS[role])
    if role == "count":
        return [c if _is_a_count(c) else None for c in read_labels(texts, read_count)]
    return read_labels(texts, read_money)


def _times(texts: list[str], unit: float | None) -> list[Claim | None]:
    # Among days, 2015 is no year, and in no unit is 1.125 a thousand.
    points = {
        text: Range(float(text) * unit, float(text) * unit, unit)
        for text in texts
        if unit and _NUMBER.fullmatch(text) and float(text) * unit <= LONGEST_SPAN
    }
    others = [text for text in texts if text not in points]
    said = dict(zip(others, read_labels(_with_full_years(others), time_rule(unit)), strict=True))
    claims = [points.get(text) or said[text] for text in texts]
    return [None if _exceeds(claim, LONGEST_SPAN) else claim for claim in claims]


def _with_full_years(texts: list[str]) -> list[str]:
    """Return the labels with "Mar-24" as "Mar 2024", unless it may be Excel's form of "3-24"."""
    months = [_SHORT_MONTH.fullmatch(text) for text in texts]
    others = [text for text, month in zip(texts, months, strict=True) if not month]
    if len(texts) - len(others) < 3 or any(map(is_relative, others)):
        return texts
    return [
        f"{month[1]} {full_year(month[2])}" if month else text
        for text, month in zip(texts, months, strict=True)
    ]


def is_relative(text: str) -> bool:
    """Return whether a label has a number, and no year."""
    return bool(re.search(r"\d", text)) and not re.search(r"\d{4}", text)


def _repeats(texts: list[str]) -> list[Claim | None]:
    """Return the claims on buying more than once. 1 and 0 are yes and no, unless among codes."""
    claims = read_labels(texts, read_repeat)
    numbers = {plain(text) for text in texts if _CODE.fullmatch(text)}
    for i, (text, claim) in enumerate(zip(texts, claims, strict=True)):
        if plain(text) in numbers or plain(text) in _TRUTHS:
            claims[i] = _TRUTHS[plain(text)] if numbers <= _TRUTHS.keys() else None
        elif isinstance(claim, Range):
            fewest, most = claim.low + claim.excludes_low, claim.high - claim.excludes_high
            claims[i] = Range(2) if fewest > 1 else Range(1, 1) if most == 1 else None
    return claims


def _is_a_count(claim: Claim | None) -> bool:
    if not isinstance(claim, Range):
        return True
    ends = [end for end in (claim.low, claim.high) if math.isfinite(end)]
    return not _exceeds(claim, MOST_PURCHASES) and all(end % 1 == 0 for end in ends)


def _exceeds(claim: Claim | None, limit: float) -> bool:
    return isinstance(claim, Range) and (claim.low > limit or limit < claim.high < math.inf)
