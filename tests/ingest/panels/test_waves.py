"""Waves, in several files or in a column."""

from datetime import date

import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.data.panel import wave_peers


@pytest.fixture(scope="module")
def wave(answers):
    def build(buyers, day, first_id=0, **columns):
        frame = answers(buyers).rename(columns={"last": "last_purchase", "first": "first_purchase"})
        return frame.assign(id=range(first_id, first_id + 120), response_date=day, **columns)

    return build


def sizes(peers):
    return [(name, len(each)) for name, each in peers.samples.items()]


def test_files_are_waves_in_order_of_time(wave, tmp_path, cli):
    paths = [tmp_path / "autumn.csv", tmp_path / "spring.csv"]
    wave(70, "2026-10-01").to_csv(paths[0], index=False)
    wave(90, "2026-04-01").to_csv(paths[1], index=False)
    customers = sc.read(paths)
    assert sizes(customers.peers) == [("spring", 90), ("autumn", 70)]
    assert (customers.peers.own, customers.as_of) == ("autumn", date(2026, 10, 1))
    assert "2 waves" in cli("ingest", *paths).out
    with pytest.raises(sc.InputError, match="are the same"):
        sc.read([paths[0], paths[0]])


def test_undated_waves_keep_the_order_given(wave):
    frames = [wave(buyers, "").drop(columns="response_date") for buyers in (70, 90)]
    assert sizes(sc.read(frames).peers) == [("Wave 1", 70), ("Wave 2", 90)]
    assert sc.read({"Before": frames[0], "After": frames[1]}).peers.own == "After"


def test_logs_are_no_waves():
    log = pd.DataFrame(
        {"customer_id": [1, 1, 2], "date": ["2025-01-02", "2025-02-03", "2025-03-04"]}
    )
    with pytest.raises(sc.InputError, match="in one folder"):
        sc.read([log, log])


@pytest.mark.parametrize(
    ("heading", "later", "first_id", "options", "is_split"),
    [
        ("Wave", "2026-10-20", 0, {}, True),
        ("Wave", "2026-10-20", 500, {}, True),
        ("Wave", "2026-10-20", 500, {"wave_column": "none"}, False),
        ("Wave", "2026-04-09", 500, {}, False),
        ("Wave", "2026-04-09", 500, {"by": "wave"}, True),
        ("Quarter", "2026-10-20", 0, {}, True),
        ("Quarter", "2026-10-20", 500, {}, False),
        ("Quarter", "2026-10-20", 500, {"by": "Quarter"}, True),
        ("Batch", "2026-04-09", 500, {"by": "Batch"}, False),
        ("Batch", "2026-04-09", 500, {"wave_column": "Batch"}, True),
    ],
)
def test_a_column_makes_waves_unless_they_are_batches(
    wave, heading, later, first_id, options, is_split
):
    parts = [wave(70, later, first_id, **{heading: "B"}), wave(90, "2026-04-02", **{heading: "Z"})]
    customers = sc.read(pd.concat(parts), **options)
    if is_split:
        assert sizes(customers.peers) == [("Z", 90), ("B", 70)]
        assert customers.segment is None
    else:
        assert (customers.peers, len(customers)) == (None, 160)


def test_dates_are_read_by_the_whole_file_and_stray_rows_counted(wave):
    frame = pd.concat([wave(90, "03/04/2026", Wave=1), wave(70, "25/10/2026", Wave=2)])
    frame.iloc[0, -1] = None
    first = sc.read(frame).peers.samples["1"]
    assert first.as_of == date(2026, 4, 3)
    assert first.audit.describe()["left_out"]["no wave"] == 1


def test_each_brand_of_a_tracker_has_its_waves(wave):
    parts = [
        wave(buyers + gain, day, Wave=day[:4], Brand=brand)
        for day, gain in (("2025-10-01", 0), ("2026-10-01", 5))
        for brand, buyers in (("Aurora", 80), ("Dune", 40))
    ]
    customers = sc.read(pd.concat(parts), brand="Dune")
    assert sizes(customers.peers) == [("Aurora", 85), ("Dune", 45)]
    assert sizes(wave_peers(customers)) == [("2025", 40), ("2026", 45)]
