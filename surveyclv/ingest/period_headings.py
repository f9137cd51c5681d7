"""Headings that name one period after another, as in "2021, 2022" or "Month 0, Month 1"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.ingest.dates import Unordered
from surveyclv.ingest.periods import Label, month_index, read_label, unknown_words

FEWEST_PERIODS = 3
_NUMBERED = re.compile(r"(\D*)(\d{1,3})(\D*)")
_LONGEST_HEADING = 60


class Run(NamedTuple):
    """Headings that differ only in their period, from the earliest."""

    places: tuple[int, ...]
    numbers: tuple[int, ...]
    """Each period's last month, as `month_index` counts, or else its bare number."""
    is_dated: bool
    words: str
    """What else they say."""

    @property
    def step(self) -> int:
        return min(b - a for a, b in zip(self.numbers, self.numbers[1:], strict=False))

    @property
    def is_unbroken(self) -> bool:
        return self.numbers[-1] - self.numbers[0] == self.step * (len(self.numbers) - 1)


def runs_in(headings: Sequence[str]) -> list[Run]:
    """Return the sets of years, quarters, months or numbers from 0 or 1, the longest first."""
    groups: dict[tuple[bool, str, int], dict[int, int]] = defaultdict(dict)
    starts: set[int] = set()
    for place, heading in enumerate(headings):
        if len(heading) > _LONGEST_HEADING or not re.search(r"\d", heading):
            continue
        label, words = label_in(heading)
        if label and (month := last_month(label)) is not None:
            groups[True, words, label.months].setdefault(month, place)
            starts |= {place} if label.dates and _day_of(label).day == 1 else set()
        elif match := _NUMBERED.fullmatch(heading):
            groups[False, f"{match[1]} {match[3]}".strip(), 1].setdefault(int(match[2]), place)
    runs = []
    for (is_dated, words, _), places in groups.items():
        numbers = tuple(sorted(places))
        run = Run(tuple(map(places.__getitem__, numbers)), numbers, is_dated, words)
        if len(numbers) < FEWEST_PERIODS:
            continue
        if is_dated and run.step in PERIOD_MONTHS.values():
            # The first day of a quarter or a year stands for all of it.
            rest = (run.step - 1) * starts.issuperset(run.places)
            runs.append(run._replace(numbers=tuple(number + rest for number in numbers)))
        elif not is_dated and numbers[0] <= 1 and run.step == 1 and run.is_unbroken:
            runs.append(run)
    return sorted(runs, key=lambda run: (-run.is_dated, -len(run.places)))


def label_in(heading: str) -> tuple[Label | None, str]:
    """Return the period in a heading such as "Gave 2021", and its other words."""
    if label := read_label(heading):
        return label, ""
    words = unknown_words(heading)
    rest = re.sub(r"[^\W\d_]+", lambda word: word[0] * (not unknown_words(word[0])), heading)
    return read_label(rest.strip(" _-:()£$€")) if words else None, " ".join(words)


def last_month(label: Label) -> int | None:
    """Return the `month_index` of a period's end, if it has a year."""
    if label.dates:
        return month_index(_day_of(label))
    return 12 * label.year + label.month - 1 if label.year and not label.week else None


def _day_of(label: Label) -> date:
    """Return a label's last date. One that can be read two ways is the first of a month."""
    day = label.dates[-1]
    if not isinstance(day, Unordered):
        return day
    readings = filter(None, (day.read("dmy"), day.read("mdy"), day.read("ymd")))
    return min(readings, key=lambda each: each.day != 1, default=date.min)
