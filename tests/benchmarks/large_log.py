"""Read, fit and score a simulated log on workers whose memory is capped below its size.

    python -m tests.benchmarks.large_log [--orders 50000000] [--worker-mb 700]

The log is a CSV file for each month, in a temporary folder. Its customers are simulated in batches,
so the in-memory result to compare with can be worked out a batch at a time.
"""

import argparse
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import numpy as np
import pandas as pd
import psutil
from distributed import LocalCluster

import surveyclv as sc
from surveyclv.simulation import AS_OF, Business, order_log, simulate_population

BUSINESS = Business({"r": 1.0, "alpha": 4.0, "s": 0.7, "beta": 60.0})
CUSTOMERS_A_BATCH = 50_000
WORKERS = 2
READING = {"as_of": AS_OF, "opened": BUSINESS.opened()}
FACTS = ["first_min", "last_min", "count_min", "spend_min", "spend_count"]


def facts_of(customers: sc.Customers) -> pd.DataFrame:
    return pd.DataFrame({f: getattr(customers, f) for f in FACTS}, customers.id.astype(int))


def write_log(folder: Path, orders: int) -> tuple[int, pd.DataFrame]:
    """Write a file for each month, and return the orders written and the in-memory result."""
    written, expected = 0, []
    while written < orders:
        batch = len(expected)
        log = order_log(simulate_population(CUSTOMERS_A_BATCH, BUSINESS, batch))
        log["customer_id"] += batch * CUSTOMERS_A_BATCH
        for month, rows in log.groupby(log["date"].dt.to_period("M")):
            path = folder / f"{month}.csv"
            rows.to_csv(path, mode="a", header=not path.exists(), index=False)
        written += len(log)
        expected.append(facts_of(sc.read(log, **READING)))
    return written, pd.concat(expected).sort_index()


@contextmanager
def step(name: str) -> Iterator[None]:
    """Print the time taken, and the peak memory of this process and of the largest worker."""
    me, done, peaks = psutil.Process(), Event(), np.zeros(2)
    workers = me.children()

    def watch() -> None:
        while not done.wait(0.1):
            sizes = [worker.memory_info().rss for worker in workers]
            np.maximum(peaks, [me.memory_info().rss, max(sizes)], out=peaks)

    Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    yield
    done.set()
    caller, worker = peaks / 1e6
    seconds = time.perf_counter() - start
    print(f"| {name} | {seconds:.0f} s | {caller:,.0f} MB | {worker:,.0f} MB |", flush=True)


def main(orders: int, worker_mb: int, scratch: Path) -> None:
    (folder := scratch / "orders").mkdir()
    written, expected = write_log(folder, orders)
    expected.to_parquet(scratch / "expected.parquet")
    del expected
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    print(f"{written:,} orders in {megabytes:,.0f} MB; {WORKERS} workers of {worker_mb:,} MB")

    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=f"{worker_mb}MB",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=str(scratch),
        silence_logs=logging.ERROR,
    )
    with cluster, sc.connect(cluster.scheduler_address):
        print("| step | time | peak, caller | peak, a worker |\n|---|---|---|---|")
        with step("read"):
            customers = sc.read(folder, **READING)
        with step("fit, with spend"):
            fit = sc.fit(customers)
            assert fit.spend is not None
        with step("score to Parquet"):
            sc.predict_partitions(fit, customers).to_parquet(scratch / "scores")

    found = facts_of(customers).sort_index()
    pd.testing.assert_frame_equal(found, pd.read_parquet(scratch / "expected.parquet"), rtol=1e-12)
    scored = pd.read_parquet(scratch / "scores", columns=["clv"])["clv"]
    np.testing.assert_allclose(scored, fit.predict(customers)["clv"], rtol=1e-8)
    print(f"All {len(customers):,} customers and their scores equal the in-memory ones.\n{fit}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=50_000_000)
    parser.add_argument("--worker-mb", type=int, default=700)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(arguments.orders, arguments.worker_mb, Path(scratch))
