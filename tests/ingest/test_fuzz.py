"""Garbled answers, questionnaires and tables give a sound result or a clear refusal.

SURVEYCLV_FUZZ sets how many of each are tried. A reader that refused them all would fail too.
"""

import json
import os
import random
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.model.model import Model
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.records import blocks_of
from surveyclv.questionnaire import SHIPPED, dump, load, loads
from surveyclv.simulation import order_log, simulate_population, simulate_survey, summary_table

SEEDS = range(int(os.environ.get("SURVEYCLV_FUZZ", 30)))
FEWEST_READ = len(SEEDS) // 8
ODD = [
    *("", "0", "1", "-1", "1e9", "99999999999999999999999", "1.2.3", "0.0001", "٣", "²", "½"),
    *("inf", "2024", "1900", "2100", "March 2024", "2024-02-30", "2024-03-05", "1970-01-01", "nan"),
    *("this year", "last month", "before records began", "today", "longer ago", "or", "to", "-"),
    *("(", ")", "[", "]", "{", "}", '"', "'", "\\", "=", ",", "+", "<", ">", "€", "\n", "\0", "#"),
    *("true", "2024-01-01T10:00:00", "{business}", "[questions]", "a" * 300, "1 " * 150, "k"),
]  # fmt: skip


def ladders():
    found = {}
    text = (Path(__file__).parent / "answers/ladders.txt").read_text("utf-8")
    for line in text.splitlines():
        if line.endswith("]"):
            section = found[line.strip("[]")] = []
        elif found and line:
            section.append(line.rsplit(" => ", 1)[0].split(" | "))
    dates = ["2020-05-06", "2023-01-01", "2024-12-31", "", "1900-01-01", "before records began"]
    for role in ("first_purchase", "last_purchase"):
        found[role] += [dates, ["Before 2020", "2020-2023", "This year", "Last year"]] * 10
    habits = (Path(__file__).parent / "answers/habits.txt").read_text("utf-8").splitlines()
    found["how_often"] = [line.split(" => ")[0].split(" | ") for line in habits if " => " in line]
    return found | {"repeat": [["Yes", "No", "Not sure"], ["1", "0"], ["Once", "Twice or more"]]}


def garble(rng, text, pool):
    parts = text.split(" ")
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(len(parts) + 1)
        parts[at : at + rng.randint(0, 1)] = [rng.choice(rng.choice([ODD, pool]))]
    return " ".join(parts)


def check(customers):
    assert customers.audit.kind == "log" or customers.audit.rows_used == len(customers)
    assert np.isfinite(customers.first_max).all()
    for fact in ("first", "last", "count", "spend", "pace"):
        low, high = getattr(customers, f"{fact}_min"), getattr(customers, f"{fact}_max")
        assert not ((low < 0) | (low > high) | np.isinf(low)).any()
    assert (customers.is_possible & customers.has_possible_count).all()
    assert list(blocks_of(Model(ParetoNBD()), customers))


def test_garbled_answers():
    known = ladders()
    pool = " ".join(label for sets in known.values() for s in sets for label in s).split()
    read_well = 0
    for seed in SEEDS:
        rng, frame = random.Random(seed), pd.DataFrame()
        for role, sets in known.items():
            labels = [garble(rng, x, pool) if rng.random() < 0.07 else x for x in rng.choice(sets)]
            rare = [garble(rng, rng.choice(labels), pool) for _ in range(2)]
            frame[role] = rng.choices(labels, k=98) + rare
        frame = frame[[role for role in frame if rng.random() < 0.7]].assign(age=30)
        options = {"as_of": "2025-01-31", "opened": rng.choice([None, "2010-01-01"])}
        options["recruited"] = rng.choice([None, None, "list", "current", "purchase"])
        try:
            read = sc.read(frame, **options)
        except sc.InputError:
            with suppress(sc.InputError):
                dump(sc.draft(frame, **options).questionnaire)
        else:
            check(read)
            read_well += 1
            text = dump(sc.draft(frame, **options).questionnaire)
            again = sc.read(frame, questionnaire=loads(text), **options)
            pd.testing.assert_frame_equal(
                sc.customer_table(again), sc.customer_table(read), obj=f"seed {seed}"
            )
    assert read_well >= FEWEST_READ


@pytest.mark.parametrize("name", SHIPPED)
def test_garbled_questionnaires(name):
    lines = dump(load(name)).splitlines()[10:]
    pool, read_well = " ".join(lines).split(), 0
    worded = [at for at, line in enumerate(lines) if line.count('"') > 1]
    for seed in SEEDS:
        rng, garbled = random.Random(seed), list(lines)
        at = rng.randrange(len(lines))
        garbled[at] = garble(rng, rng.choice([lines[at]] * 3 + [rng.choice(lines)]), pool)
        if (
            seed % 2
        ):  # Garbling within quotes gets past the TOML, to the questionnaire's own checks.
            garbled, at = list(lines), rng.choice(worded)
            before, text, after = lines[at].split('"', 2)
            garbled[at] = before + json.dumps(garble(rng, text, pool)) + after
        try:
            loaded = loads("\n".join(garbled))
        except sc.InputError:
            continue
        assert loads(dump(loaded)) == loaded
        read_well += 1
    assert read_well >= FEWEST_READ


@cache
def clean_table(kind):
    people = simulate_population(25)
    if kind == "survey":
        return simulate_survey(people, load("ordinary").for_business("Acme")).table(worded=True)
    if kind == "summary":
        return summary_table(people)
    log = order_log(people)
    return log.assign(order_id=log.index // 2, status="paid", quantity=1, refunded_amount=0)


@pytest.mark.parametrize("kind", ["survey", "log", "summary"])
def test_garbled_tables(kind, tmp_path):
    path, options = tmp_path / "table.csv", {"unit": "week"} if kind == "summary" else {}
    marks = [b'"', b",", b";", b"\t", b"\n", b"\r", b"\xff", b"\xef\xbb\xbf", b"refund", b"."]
    read_well = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        frame = clean_table(kind).astype(object).sample(rng.choice([1, 3, 25]), random_state=seed)
        for _ in range(rng.choice([0, 1, 3])):
            rows = rng.choice([slice(None), *rng.choices(range(len(frame)), k=3)])
            frame.iloc[rows, rng.randrange(frame.shape[1])] = rng.choice(ODD)
        data = bytearray(frame.to_csv(index=False, sep=rng.choice(",;\t")).encode())
        for _ in range(rng.choice([0, 1, 3])):
            at, cut = rng.randrange(len(data) + 1), rng.choice([0, 0, 1, 5, 60, len(data)])
            data[at : at + cut] = rng.choice([*marks, rng.choice(ODD).encode(), b""])
        path.write_bytes(data)
        with suppress(sc.InputError):
            check(sc.read(path, **options))
            read_well += 1
    assert read_well >= FEWEST_READ
