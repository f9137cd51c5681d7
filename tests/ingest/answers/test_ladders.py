import math
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from surveyclv.units import parse_span


def ladders():
    for line in Path(__file__).with_name("ladders.txt").read_text("utf-8").splitlines():
        if line.endswith("]"):
            role = line.strip("[]")
        elif line and not line.startswith("#"):
            labels, readings = line.rsplit(" => ", 1)
            yield role, dict(zip(labels.split(" | "), expected(role, readings), strict=True))


def expected(role, readings):
    edges = [word for word in readings.split() if word[0].isdigit() or word == "inf"]
    phrases = readings.split()[len(edges) :]
    if role == "count":
        ends = [edge.split("-") for edge in edges]
        return [(float(end[0]), float(end[-1] or math.inf)) for end in ends] + phrases
    numbers = [parse_span(edge, "") if edge[-1] in "dwmy" else float(edge) for edge in edges]
    return [*pairwise(numbers), *phrases]


def reading(answers, labels):
    low, high = answers.bounds()
    return {
        label: (low[row], high[row]) if code in answers.rungs else answers.labels[code].claim
        for row, (label, code) in enumerate(zip(labels, answers.codes, strict=False))
    }


@pytest.mark.parametrize(("role", "ladder"), list(ladders()), ids=lambda x: next(iter(x)))
def test_a_ladder_is_read_from_its_labels_in_any_order(read_column, role, ladder):
    labels = list(ladder)
    for _ in range(2):
        assert reading(read_column(labels, role), labels) == ladder
        random.Random(1).shuffle(labels)


@pytest.mark.parametrize(
    "label",
    [
        *("A few months ago", "Recently", "Not in a long time", "Months ago", "Almost a year"),
        *("About a year ago", "Last summer", "Once a month", "Next month", "Never again"),
        *("I haven't bought since the pandemic", "Not the first time", "Yes", "3", "1-3"),
        *("Hace meses", "Vor Jahren", "Depuis toujours", "Mai più", "03-Jun", "Dec-24"),
        *("6 to 3 months ago", "More than 900 years ago", "Last month - 30 days"),
    ],
)
def test_what_is_not_certain_is_not_read(read_column, label):
    answers = read_column(["Less than 2 days ago", label])
    assert [unread.text for unread in answers.unreadable] == [label]


def test_options_with_nothing_between_them_are_not_read(read_column):
    assert len(read_column(["1 month", "3 months", "6 months", "1 year"]).unreadable) == 4


def test_an_option_that_nobody_chose_is_not_given_to_its_neighbours(read_column):
    labels = ["1-3 months", "7-12 months"]
    assert reading(read_column(labels), labels)["1-3 months"] == expected("", "1m 3m")[0]


def test_a_stray_answer_does_not_move_the_options(read_column):
    labels = ["Within the last month", "Within the last year", "less than 9 months"]
    read = reading(read_column(labels + labels[:2] * 100), labels)
    assert [read[label] for label in labels[:2]] == expected("", "0 1m 1y")


@pytest.mark.parametrize(
    ("heading", "ladder", "edges"),
    [
        ("How many months ago did you last buy?", "<1 | 1-3 | 3-6 | 6+", "0 1m 3m 6m inf"),
        ("Last order (weeks ago)", "0 | 1 | 2", "0 1w 2w 3w"),
        ("days_since_last_order", "2014 | 2015", "2014d 2015d 2016d"),
        ("Vor wie vielen Jahren?", "unter 1 | 1 bis 2 | über 2", "0 1y 2y inf"),
    ],
)
def test_bare_numbers_take_their_unit_from_the_question(read_column, heading, ladder, edges):
    labels = ladder.split(" | ")
    read = reading(read_column(labels, heading=heading), labels)
    assert list(read.values()) == expected("", edges)


@pytest.mark.parametrize(
    ("ladder", "edges"),
    [
        ("2024 or later | 2023 | 2020-2022 | Before 2020", "2024-01 2023-01 2020-01"),
        ("Since 2023 | Since 2020 | Before 2020 | Before 2015", "2023-01 2020-01 2015-01"),
        (
            "Earlier in 2025 | Q4 2024 | January to September 2024 | 2023 or earlier",
            "2025-01 2024-10 2024-01",
        ),
        (
            "This month | Last month | Earlier this year | Last year | Before last year",
            "2025-06 2025-05 2025-01 2024-01",
        ),
        ("Ab März 2024 | Februar 2024 | Vor Februar 2024", "2024-03 2024-02"),
        ("Après 2022 | En 2022 | Avant 2022", "2023-01 2022-01"),
        ("Jun-25 | May-25 | Apr-25 | Before April 2025", "2025-06 2025-05 2025-04"),
    ],
)
def test_calendar_bands_count_back_from_the_day_of_the_response(read_column, ladder, edges):
    labels = ladder.split(" | ")
    days = np.full(len(labels), "2025-06-15", "datetime64[D]")
    ago = [(days[0] - np.datetime64(f"{month}-01")).astype(int) + 1 for month in edges.split()]
    bounds = read_column(labels).bounds(days)
    assert list(zip(*bounds, strict=True)) == list(pairwise([0, *ago, math.inf]))


@pytest.mark.parametrize("typed", ["today", "yesterday", "2 days ago"])
def test_a_typed_answer_does_not_split_the_shortest_option(read_column, typed):
    labels = ["Within the past week", "Within the past month", typed]
    read = reading(read_column(labels + labels[:2] * 100), labels)
    week, month = expected("", "0 1w 1m")
    assert [read[label] for label in labels] == [week, month, week]


def test_digits_of_another_script_keep_their_value(read_column):
    low, high = read_column(["٣", "٤-٦", "१२+"], "count").bounds()
    assert (low.tolist(), high.tolist()) == ([3, 4, 12], [3, 6, math.inf])
