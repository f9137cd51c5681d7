"""A mapping is the whole reading: it can be saved, corrected, and obeyed at any size."""

import pickle
import tomllib

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import surveyclv as sc

SIZE = 120


def summary():
    """Whole months, totals in cents, and traits that a few rows would each have read otherwise."""
    rng = np.random.default_rng(0)
    x = rng.poisson(2.5, SIZE) * (rng.random(SIZE) < 0.7)
    table = pd.DataFrame({"id": [f"c{n}" for n in range(SIZE)], "x": x})
    return table.assign(
        t_x=np.where(x, rng.integers(0, 6, SIZE), 0),
        T=rng.integers(6, 30, SIZE),
        spend=x * rng.integers(900, 1500, SIZE),
        unit="cents",
        Age=np.where(rng.random(SIZE) < 0.04, "unsure", rng.integers(36, 140, SIZE) / 2),
        Shop=rng.choice(["North End", "North End", "northend", "7.50", "South"], SIZE),
        NPS=rng.integers(0, 11, SIZE),
        Store=rng.integers(1, 6, SIZE),
    )


def rfm():
    table = summary()
    orders = table.x + 1
    return table[["id"]].assign(recency=table["T"], frequency=orders, monetary=orders * 1.125)


CASES = {
    "totals": (summary, {"unit": "month"}),
    "quartiles": (summary, {"unit": "month", "by": ["Age", "Shop"]}),
    "covariates": (summary, {"unit": "month", "by": "NPS", "covariates": "Age,Store,Shop"}),
    "rfm": (rfm, {"unit": "week", "kind": "rfm"}),
    "customers": (lambda: sc.customer_table(sc.read(summary(), unit="month", by="Age")), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_any_subset_reads_by_a_saved_mapping_as_it_does_in_the_whole(case, tmp_path):
    make, options = CASES[case]
    table, path, rng = make(), tmp_path / "data.csv", np.random.default_rng(1)
    table.to_csv(path, index=False, sep=";", decimal=",")
    whole = sc.read(path, **options)
    sc.suggest(path, **options).save(tmp_path / "mapping.toml")
    for size in (1, 1, 1, 2, 3, 5, 12, 60, SIZE):
        rows = rng.choice(SIZE, size, replace=False)
        table.iloc[rows].to_csv(path, index=False, sep=";", decimal=",")
        part = sc.read(path, mapping=tmp_path / "mapping.toml")
        pd.testing.assert_frame_equal(sc.customer_table(part), sc.customer_table(whole.take(rows)))
        assert list(part.segment_order) == [s for s in whole.segment_order if s in part.segment]


def test_the_file_shows_each_guess_and_obeys_a_correction(tmp_path):
    sc.suggest(summary(), unit="month").save(path := tmp_path / "mapping.toml")
    text = path.read_text()
    assert 'unit = "month"  # given' in text
    assert 'spend_is = "repeats"  # guessed' in text
    assert tomllib.loads(text)["ignored"] == ["unit", "Age", "Shop", "NPS", "Store"]
    path.write_text(text.replace('= "repeats"', '= "mean"').replace("scale = 0.01", "scale = 1"))
    np.testing.assert_array_equal(
        sc.read(summary(), mapping=path).spend_min[:9], summary().spend.where(summary().x > 0)[:9]
    )


def test_an_option_prevails_and_a_trait_named_again_keeps_its_edges():
    mapping = sc.suggest(summary(), unit="month", by="Age")
    few = sc.read(summary()[:3], mapping=mapping, unit="week", by="Age", spend_column="none")
    assert few.first_min.tolist() == (7 * summary()["T"][:3]).tolist()
    assert few.by_typed == mapping.by != ("Age",)
    assert np.isnan(few.spend_min).all()


def test_a_column_that_the_mapping_does_not_know_is_named_and_one_that_is_gone_refused():
    mapping = sc.suggest(summary(), unit="month")
    assert (
        'not used: "weight"' in sc.read(summary().assign(weight=2), mapping=mapping).audit.notes[0]
    )
    with pytest.raises(sc.InputError, match='no column "spend", which the mapping has'):
        sc.read(summary().drop(columns="spend"), mapping=mapping)


def test_a_mapping_made_on_codes_shows_no_address():
    table = summary()
    mapping = sc.suggest(table, unit="month")
    table.loc[1, "id"] = "buyer@example.org"
    assert sc.read(table, mapping=mapping).id[:3].tolist() == ["c0", "row 2", "c2"]


def test_a_stream_that_can_be_read_only_once_gets_a_mapping():
    stream = pa.Table.from_pandas(summary()).to_reader()
    assert not sc.suggest(stream, unit="month").questions


def test_questions_cross_between_processes():
    with pytest.raises(sc.InputError) as asked:
        sc.read(summary())
    assert pickle.loads(pickle.dumps(asked.value)).questions == asked.value.questions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind = ", "not valid TOML"),
        ('format = 2\nkind = "summary"', "later release"),
        ('kind = "ledger"', "kind must be one of"),
        ('kind = "summary"\nunit = "?"', "still need an answer.*unit"),
        ('kind = "summary"\nunit = "year"', "unit: Input should be"),
        ('kind = "summary"\nunits = "day"', "units is not among the entries"),
        ('kind = "summary"\nscale = -1', "scale must be a positive number"),
        ('kind = "summary"\n[columns]\nprice = "x"', '"price" is no role'),
        ('kind = "summary"\n[columns]\nSpend = "spend"', '"Spend" is no role'),
        ('kind = "summary"', "no unit"),
        ('kind = "summary"\nunit = "day"', "no column for t_x.*--t-x-column"),
    ],
)
def test_a_faulty_mapping_is_refused(save, text, message):
    with pytest.raises(sc.InputError, match=message):
        sc.read(summary(), mapping=save(text, "mapping.toml"))


def test_a_misspelt_role_is_refused_and_not_ignored():
    log = pd.DataFrame({"customer_id": [1, 2], "date": "2024-01-01", "amount": 9.5, "cut": 10})
    with pytest.raises(sc.InputError, match='"discountpercent" is no role'):
        sc.read(log, columns={"discountpercent": "cut"})
