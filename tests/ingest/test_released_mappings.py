"""Mapping files that a release saved open whole, and read their data as they did."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.ingest.books import read_books
from surveyclv.ingest.mapping.loading import load_mapping

# Written by release 0.3.0, each beside its simulated data. Never edit these.
FORMAT_1 = Path(__file__).with_name("mapping_format_1")
RELEASED = sorted(FORMAT_1.glob("*.toml"))


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_no_entry_is_lost(path, tmp_path):
    load_mapping(path).save(again := tmp_path / "again.toml")
    old, new = (tomllib.loads(each.read_text("utf-8")) for each in (path, again))
    assert {name: new.get(name) for name in old} | {"format": 1} == old


@pytest.mark.parametrize("kind", ["log", "periods", "subscriptions", "summary", "survey"])
def test_every_customer_is_read(kind):
    data = FORMAT_1 / f"{kind}.csv"
    customers = sc.read(data, mapping=data.with_suffix(".toml"))
    assert sorted(map(int, customers.id)) == sorted(set(pd.read_csv(data).iloc[:, 0]))


def test_the_books_are_read():
    books = read_books(FORMAT_1 / "books.csv", None, FORMAT_1 / "books.toml")
    assert list(books.orders) == list(pd.read_csv(FORMAT_1 / "books.csv")["orders"])
