"""Garbled answers and questionnaires give a sound result or a clear refusal, and nothing else.

SURVEYCLV_FUZZ sets how many of each are tried.
"""

import os
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.models.observations import Observations
from surveyclv.questionnaire import SHIPPED, dump, load, loads

TRIES = int(os.environ.get("SURVEYCLV_FUZZ", 40))
ODD = [
    *("", "0", "1", "-1", "1e9", "99999999999999999999999", "1.2.3", "0.0001", "٣", "²", "½"),
    *("inf", "2024", "1900", "2100", "March 2024", "2024-02-30", "2024-03-05", "1970-01-01", "nan"),
    *("this year", "last month", "before records began", "today", "longer ago", "or", "to", "-"),
    *("(", ")", "[", "]", "{", "}", '"', "'", "\\", "=", ",", "+", "<", ">", "€", "\n", "\0", "#"),
    *("true", "2024-01-01T10:00:00", "{business}", "[questions]", "a" * 300, "1 " * 150, "k"),
]  # fmt: skip


def ladders():
    found = {}
    text = (Path(__file__).parents[1] / "answers/ladders.txt").read_text("utf-8")
    for line in text.splitlines():
        if line.endswith("]"):
            section = found[line.strip("[]")] = []
        elif found and line:
            section.append(line.rsplit(" => ", 1)[0].split(" | "))
    dates = ["2020-05-06", "2023-01-01", "2024-12-31", "", "1900-01-01", "before records began"]
    for role in ("first_purchase", "last_purchase"):
        found[role] += [dates, ["Before 2020", "2020-2023", "This year", "Last year"]] * 10
    return found | {"repeat": [["Yes", "No", "Not sure"], ["1", "0"], ["Once", "Twice or more"]]}


def garble(rng, text, pool):
    parts = text.split(" ")
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(len(parts) + 1)
        parts[at : at + rng.randint(0, 1)] = [rng.choice(rng.choice([ODD, pool]))]
    return " ".join(parts)


def check(customers):
    assert customers.audit.rows_used == len(customers)
    assert np.isfinite(customers.first_max).all()
    for fact in ("first", "last", "count", "spend"):
        low, high = getattr(customers, f"{fact}_min"), getattr(customers, f"{fact}_max")
        assert not ((low < 0) | (low > high) | np.isinf(low)).any()
    Observations(customers)


def test_garbled_answers():
    known = ladders()
    pool = " ".join(label for sets in known.values() for s in sets for label in s).split()
    for seed in range(TRIES):
        rng, frame = random.Random(seed), pd.DataFrame()
        for role, sets in known.items():
            labels = [garble(rng, x, pool) if rng.random() < 0.07 else x for x in rng.choice(sets)]
            rare = [garble(rng, rng.choice(labels), pool) for _ in range(2)]
            frame[role] = rng.choices(labels, k=98) + rare
        options = {"as_of": "2025-01-31", "opened": rng.choice([None, "2010-01-01"])}
        try:
            read = sc.read(frame, **options)
        except sc.InputError:
            with suppress(sc.InputError):
                dump(sc.draft(frame, **options).questionnaire)
        else:
            check(read)
            text = dump(sc.draft(frame, **options).questionnaire)
            again = sc.read(frame, questionnaire=loads(text), **options)
            pd.testing.assert_frame_equal(
                sc.customer_table(again), sc.customer_table(read), obj=f"seed {seed}"
            )


@pytest.mark.parametrize("name", SHIPPED)
def test_garbled_questionnaires(name):
    lines = dump(load(name)).splitlines()[10:]
    pool = " ".join(lines).split()
    for seed in range(TRIES):
        rng, garbled = random.Random(seed), list(lines)
        at = rng.randrange(len(lines))
        garbled[at] = garble(rng, rng.choice([lines[at]] * 3 + [rng.choice(lines)]), pool)
        try:
            loaded = loads("\n".join(garbled))
        except sc.InputError:
            continue
        assert loads(dump(loaded)) == loaded
