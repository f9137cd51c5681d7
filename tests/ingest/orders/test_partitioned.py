"""A log read in parts, on a real local cluster, against the same log in memory."""

from datetime import date

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest

import surveyclv as sc
from surveyclv.simulation import order_log, signups, simulate_population
from tests.ingest.orders.reading import facts, histories

START = date(2024, 1, 1)


@pytest.fixture(scope="module")
def client():
    with sc.connect() as client:
        yield client


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.orders.partitioned.BYTES_A_PART", 40_000)
    monkeypatch.setattr("surveyclv.ingest.orders.partitioned.FEWEST_ROWS_A_PART", 700)


@pytest.fixture(scope="module")
def people():
    return simulate_population(3000)


@pytest.fixture(scope="module")
def log(people):
    """It starts late, repeats each order's total on its lines, and has guests and refunds."""
    orders = order_log(people, records_start=START).rename(columns={"amount": "order_total"})
    number = orders.index
    orders["order_id"], orders["shop"] = number, np.where(orders.customer_id % 3, "north", "south")
    orders["customer_id"] = orders.customer_id.astype(str).str.zfill(5).mask(number % 17 == 0)
    orders.loc[number % 23 == 0, "order_total"] *= -1
    return orders.loc[number.repeat(1 + number % 3)].reset_index(drop=True)


@pytest.fixture
def folder(log, tmp_path):
    (folder := tmp_path / "orders").mkdir()
    first, second, third = np.array_split(np.arange(len(log)), 3)
    log.take(first).to_csv(folder / "2.csv", index=False, sep=";", decimal=",")
    log.take(second).to_parquet(folder / "3.parquet", index=False)
    log.head(0).to_csv(folder / "4.csv", index=False)
    log.take(third).to_csv(folder / "10.csv", index=False)
    (folder / "_SUCCESS").touch()
    return folder


def assert_same(parts, whole):
    pd.testing.assert_frame_equal(sc.customer_table(parts), sc.customer_table(whole))
    assert parts.audit.describe() == whole.audit.describe()
    rows = [{g.reason: g.rows.tolist() for g in each.audit.left_out} for each in (parts, whole)]
    assert rows[0] == rows[1]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"as_of": "2025-06-30", "records_start": "2024-03-01", "by": "shop", "covariates": "shop"},
    ],
)
def test_a_folder_gives_the_same_customers(client, folder, log, options):
    assert_same(sc.read(folder, **options), sc.read(log, **options))


def test_rows_are_filtered_in_every_part(client, folder, log):
    where = ["shop=north", f"date>={log.date.iloc[len(log) // 2]:%Y-%m-%d}"]
    both = (sc.read(source, where=where) for source in (folder, log))
    assert_same(*(customers.take(np.argsort(customers.id)) for customers in both))
    with pytest.raises(sc.InputError, match=r'no part has a row.*"north", "south"'):
        sc.read(folder, where="shop=east")


def test_arrow_dates_and_long_ids_survive_dask(client):
    ids, days = [2**60 + 1, None, 2**60 + 2, 2**60 + 1], [date(2024, 1, d) for d in range(1, 5)]
    frame = pd.DataFrame({"customer_id": pd.array(ids, "int64[pyarrow]")})
    frame["date"] = pd.array(days, "date32[pyarrow]")
    customers = sc.read(dd.from_pandas(frame, 2))
    assert list(map(int, customers.id)) == [2**60 + 1, 2**60 + 2]
    assert customers.first_min.tolist() == [3, 1]


def test_a_dask_frame_gives_the_same_customers_by_address(client, log, people):
    listed = signups(people).assign(customer_id=lambda s: s.customer_id.astype(str).str.zfill(5))
    parts = sc.read(dd.from_pandas(log, 4), signups=listed, scheduler=client.scheduler.address)
    assert_same(parts, sc.read(log, signups=listed))


def test_scores_in_partitions_are_the_same(client, log, monkeypatch):
    monkeypatch.setattr("surveyclv.fitting.partitioned.CUSTOMERS_A_PARTITION", 700)
    customers = sc.read(log, opened="2021-01-01")
    fit = sc.fit(customers)
    scores = sc.predict_partitions(fit, customers, margin=0.3)
    assert scores.npartitions > 1
    expected = fit.predict(customers, margin=0.3)
    pd.testing.assert_frame_equal(scores.compute(), expected, check_dtype=False, rtol=1e-8)


def test_the_local_cluster_listens_on_this_machine_alone(client):
    listening = [c for c in psutil.Process().net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


@pytest.mark.parametrize("text", ["customer_id,date\n1,2025-01-01\n", "name,phone\nAnn,1\n"])
@pytest.mark.parametrize("name", ["5.csv", "11.csv"])
def test_a_stray_file_is_named(client, folder, text, name):
    (folder / name).write_text(text)
    with pytest.raises(sc.InputError, match=f"{name} has other columns than 2.csv"):
        sc.read(folder)


def test_a_folder_of_surveys_is_refused(client, tmp_path):
    (tmp_path / "1.csv").write_text("id,date,first_purchase,last_purchase\n1,,,\n")
    with pytest.raises(sc.InputError, match=r"1\.csv: only an order log"):
        sc.read(tmp_path)


def by_year(log, folder):
    for year, rows in log.groupby(log.iloc[:, 1].dt.year):
        rows.to_csv(folder / f"{year}.csv", index=False)
    return folder


def test_a_messy_log_is_settled_as_a_whole(client, tidy_log, tmp_path):
    """No heading is known, a till has an ID, two exports overlap and some orders failed."""
    till = tidy_log.sample(4000, replace=True, random_state=0).assign(customer_id=777_000)
    till["amount"] += np.arange(len(till)) / 100
    log = pd.concat([tidy_log, till]).sort_values("date", kind="stable", ignore_index=True)
    log["outcome"] = np.where(log.index % 50, "paid", "failed")
    log = pd.concat([log, log[log.date >= "2025-07-01"]], ignore_index=True)
    log.columns = ["kto", "kiedy", "ile", "jak"]
    whole = sc.read(log)
    assert len(whole.audit.left_out) == 3
    parts = sc.read(by_year(log, tmp_path))
    assert (histories(parts), parts.audit.describe()) == (histories(whole), whole.audit.describe())


def test_a_guest_joins_their_account_in_another_file(client, tidy_log, tidy_facts, tmp_path):
    log = tidy_log.assign(email=tidy_log.customer_id.map("u{}@example.com".format))
    log["customer_id"] = log.customer_id.where(log.date >= "2024-01-01", 0)
    parts = sc.read(by_year(log, tmp_path))
    assert facts(parts) == tidy_facts
    assert_same(parts, sc.read(log))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda log: log[log.date.dt.year != 2023], "has a hole"),
        (lambda log: log.assign(x=np.where(log.date < "2022", "SEK", "EUR")), "one currency"),
        (lambda log: log.assign(status=np.where(log.date < "2023", "Z9", "paid")), "Z9"),
        (lambda log: log.assign(amount=log.amount.mask(log.index == 9, 99999)), r"row 10\)"),
    ],
)
def test_a_folder_is_checked_as_a_whole(client, tidy_log, tmp_path, spoil, message):
    with pytest.raises(sc.InputError, match=message):
        sc.read(by_year(spoil(tidy_log), tmp_path))


def test_nothing_is_written_among_the_files(cli, folder):
    run = cli("ingest", folder, "-o", folder / "2.csv")
    assert (run.code, "in the folder that is being read" in run.err) == (2, True)


def test_a_single_file_takes_no_scheduler(log):
    with pytest.raises(sc.InputError, match="only for a log in a folder"):
        sc.read(log, scheduler="tcp://127.0.0.1:8786")
