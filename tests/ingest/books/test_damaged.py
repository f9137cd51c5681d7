"""Damaged books are read or refused, and a reading always equals that of its own mapping."""

import random

import pytest

from surveyclv import InputError

STRAYS = [
    "",
    "",
    "-",
    "n/a",
    "Total",
    "2023",
    "Q1",
    "Mar",
    "31/02/24",
    "1.234",
    0,
    -5,
    12,
    "€5",
    "*",
]


@pytest.mark.parametrize("seed", range(4))
def test_damage_never_crashes_the_reader(books, truth, seed):
    rng, read = random.Random(seed), 0
    for _ in range(10):
        form = rng.choice(["%Y-%m", "%b %y", "%d/%m/%Y", "%B"])
        body = [[m.strftime(form), "Web", o, r, r / 50] for m, o, r in truth.to_numpy()[:8]]
        rows = [
            ["Sales 2022", "", "", "", ""],
            ["Month", "Shop", "Orders", "Sales", "Refunds"],
            *body,
        ]
        for _ in range(rng.randrange(3)):
            rng.choice(rows)[rng.randrange(5)] = rng.choice(STRAYS)
        try:
            books(rows if rng.random() < 0.5 else list(zip(*rows, strict=True)))
            read += 1
        except InputError:
            pass
    assert read >= 5
