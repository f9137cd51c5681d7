"""A reading is tested before it is used."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError, read
from tests.ingest.orders.reading import facts, left_out, says


def with_till(log, name, orders):
    rng = np.random.default_rng(0)
    till = log.sample(orders, replace=True, random_state=0).assign(customer_id=name)
    return pd.concat([log, till.assign(amount=rng.permutation(till.amount))], ignore_index=True)


@pytest.mark.parametrize(
    ("name", "orders"),
    [("Cash Sale", 30), ("LAUFKUNDSCHAFT", 30), (99999, 400), ("K-1", 3000), ("Front Desk", 3000)],
)
def test_an_id_for_all_who_walk_in_is_no_customer(tidy_log, tidy_facts, name, orders):
    customers = read(with_till(tidy_log, name, orders))
    assert facts(customers) == tidy_facts
    assert customers.audit.rows_used == len(tidy_log)


def test_a_very_busy_account_is_asked_about(tidy_log):
    days = pd.date_range(tidy_log.date.min(), tidy_log.date.max(), freq="2D")
    log = pd.concat([tidy_log, pd.DataFrame({"customer_id": 4711, "date": days, "amount": 900})])
    with pytest.raises(InputError, match=r'--where "customer_id!=4711".*--accept ids'):
        read(log)
    assert len(read(log, accept="ids")) == len(read(log, where="customer_id!=4711")) + 1


@pytest.mark.parametrize(
    "spell",
    ["{:.5E}".format, lambda n: f"{n:.5E}".replace(".", ","), lambda n: round(n, -7)],
    ids=["shown", "comma", "stored"],
)
def test_ids_that_a_spreadsheet_rounded_are_refused(tidy_log, tidy_facts, spell):
    whole = 6_100_000_000_000 + 1_234_567 * tidy_log.customer_id.astype("int64")
    assert facts(read(tidy_log.assign(customer_id=whole))) == tidy_facts
    log = tidy_log.assign(customer_id=whole.map(spell))
    with pytest.raises(InputError, match="rounded these IDs"):
        read(log)
    assert facts(read(log.assign(email=whole.map("u{}@example.com".format)))) == tidy_facts


@pytest.mark.parametrize("strays", [0, 2])
def test_a_hole_is_named_with_what_to_type(tidy_log, strays):
    is_lost = tidy_log.date.between("2025-04-01", "2025-09-30")
    log = pd.concat([tidy_log[~is_lost], tidy_log[is_lost].iloc[100 : 100 + 50 * strays : 50]])
    hole = r"from 2025-0(3-3|4-01).* to 2025-(09-30|10-0).*--records-start 2025-10-0.*--accept gaps"
    with pytest.raises(InputError, match=hole):
        read(log)
    for way in ({"records_start": "2025-10-05"}, {"as_of": "2025-03-31"}, {"accept": "gaps"}):
        assert len(read(log, **way))


def test_a_few_orders_do_not_hide_a_long_hole(tidy_log):
    is_lost = tidy_log.date.between("2023-01-01", "2024-06-30")
    with pytest.raises(InputError, match="has a hole"):
        read(pd.concat([tidy_log[~is_lost], tidy_log[is_lost].iloc[100::200]]))


def test_months_in_which_no_customer_was_recorded_are_a_hole(tidy_log):
    is_lost = tidy_log.date.between("2024-04-01", "2024-07-31")
    with pytest.raises(InputError, match="has a hole"):
        read(tidy_log.assign(customer_id=tidy_log.customer_id.mask(is_lost)))


@pytest.mark.parametrize("since", ["2021", "2024-04"])
def test_a_closed_season_is_no_hole(tidy_log, since):
    log = tidy_log[tidy_log.date.dt.month.between(4, 10) & (tidy_log.date >= since)]
    assert read(log).audit.rows_used == len(log)


def test_a_hole_shows_in_a_seasonal_business_too(tidy_log):
    log = tidy_log[tidy_log.date.dt.month.between(3, 11)]
    with pytest.raises(InputError, match=r"hole: next to no orders from 2024-0[56][-\d]+ to \S+, "):
        read(log[~log.date.between("2024-06-01", "2024-08-31")])


def test_the_quiet_weeks_of_a_charity_or_a_small_shop_are_no_hole(tidy_log):
    appeals = np.cumsum(np.random.default_rng(0).integers(20, 110, 40))
    age = (tidy_log.date - tidy_log.date.min()).dt.days
    in_bursts = tidy_log.date.min() + pd.to_timedelta(appeals[appeals.searchsorted(age)], unit="D")
    for log in (tidy_log.assign(date=in_bursts), tidy_log[tidy_log.customer_id < 25]):
        assert len(read(log, as_of="2026-06-30"))


def test_dates_in_the_future_are_asked_about(tidy_log):
    later = pd.Timestamp(date.today() + timedelta(200)) - tidy_log.date.max()
    with pytest.raises(InputError, match=f"in the future.*--as-of {date.today()} to leave"):
        read(tidy_log.assign(date=tidy_log.date + later))


def test_two_digit_years_may_come_first(tidy_log, tidy_facts):
    assert facts(read(tidy_log.assign(date=tidy_log.date.dt.strftime("%y/%m/%d")))) == tidy_facts


def test_a_repeated_header_is_left_out(save, tidy_log, tidy_facts):
    text = "".join(part.to_csv(index=False) for part in (tidy_log[:900], tidy_log[900:]))
    assert facts(read(save(text))) == tidy_facts


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("starts", [["2024-01-01"], ["2025-12-01"], ["2023-01-01", "2025-01-01"]])
def test_exports_that_overlap_count_once(tidy_log, tidy_facts, starts, numbered):
    log = tidy_log.assign(order_id=tidy_log.index) if numbered else tidy_log
    joined = pd.concat([log, *(log[log.date >= start] for start in starts)])
    customers = read(joined.sample(frac=1, random_state=0))
    assert facts(customers) == tidy_facts
    assert customers.audit.rows_used == len(log)
    assert read(joined, accept="copies", amount_per="line").audit.rows_used == len(joined)


def test_copies_are_found_in_a_large_log(tidy_log, tidy_facts, monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.apply.log.copies._ROWS_SAMPLED", 1000)
    assert facts(read(pd.concat([tidy_log, tidy_log[tidy_log.date >= "2025-07"]]))) == tidy_facts


def test_a_status_may_change_between_two_exports(tidy_log, tidy_facts):
    later = tidy_log[tidy_log.date >= "2025-07"].assign(status="paid")
    earlier = tidy_log.assign(status=np.where(tidy_log.date >= "2025-12", "pending", "paid"))
    assert facts(read(pd.concat([earlier, later]))) == tidy_facts


def test_orders_that_are_alike_now_and_then_are_kept(tidy_log):
    log = pd.concat([tidy_log, tidy_log[::5]])
    assert read(log).audit.rows_used == len(log)


@pytest.fixture
def tickets(tidy_log):
    """An order's total, its price for one ticket, and its number of tickets."""
    rng = np.random.default_rng(0)
    price, count = rng.choice([15, 20, 45], len(tidy_log)), rng.integers(1, 5, len(tidy_log))
    orders = tidy_log.assign(amount=price * count, order_id=tidy_log.index)
    return orders, price, orders.index.repeat(count)


def test_a_row_for_each_ticket_is_told_from_a_repeated_total(tickets):
    orders, price, rows = tickets
    for amount in (price, orders.amount):
        log = orders.assign(amount=amount).loc[rows]
        for each in (log, log.assign(sku=range(len(log)))):
            assert facts(read(each)) == facts(read(orders))


def test_equal_rows_that_could_be_either_are_asked_about(tickets, tidy_log, tidy_facts):
    orders, _, rows = tickets
    log = orders.assign(amount=tidy_log.amount).loc[rows]
    with pytest.raises(InputError, match=r"(?s)--amount-per order.*--amount-per line"):
        read(log)
    assert facts(read(log, amount_per="order")) == tidy_facts
    assert facts(read(log.assign(sku=np.arange(len(log)) % 7))) == tidy_facts
    assert read(log, amount_per="line").spend_min.mean() > 2 * read(tidy_log).spend_min.mean()


def test_a_few_wholesale_accounts_are_real_money(tidy_log):
    days = pd.date_range("2023-01-01", "2025-12-01", freq="QS")
    large = pd.DataFrame({"customer_id": 4711, "date": days, "amount": 40_000})
    customers = read(pd.concat([tidy_log, large]))
    assert customers.spend_min.max() == 40_000
    assert not left_out(customers)


def test_one_huge_amount_is_asked_about(tidy_log):
    log = tidy_log.assign(amount=tidy_log.amount.mask(tidy_log.index == 0, 99_999))
    with pytest.raises(InputError, match=r"99,999.00 is far beyond.*row 1\).*--accept amounts"):
        read(log)
    assert not says(read(log, accept="amounts"), "slips")


def test_a_summary_keeps_its_large_accounts():
    spend = np.r_[np.linspace(20, 60, 300), 39_000, 40_000, 41_000]
    summary = pd.DataFrame({"x": 2, "t_x": 10, "T": 20, "spend": spend})
    assert read(summary, unit="week").spend_min.max() == 41_000
    with pytest.raises(InputError, match="--accept amounts"):
        read(summary[:-2], unit="week")


def test_a_segment_is_that_of_the_earliest_order():
    rows = [
        ("a", "2025-03-01 09:00", 5, "Email"),
        ("a", "2025-01-13 1:30 PM", 5, "Ads"),
        ("a", "2025-01-13 9:00 AM", 5, "Search"),
        ("a", "2025-01-01 9:00 AM", -5, "Phone"),
        ("b", "2025-02-01", 5, "Ads"),
        ("b", "2025-02-01", 5, "Shop"),
        ("c", "2025-02-01", 5, "Shop"),
    ]
    for ordered in (rows, rows[::-1]):
        log = pd.DataFrame(ordered, columns=["customer_id", "date", "amount", "channel"])
        customers = read(log, by="channel")
        found = dict(zip(customers.id, customers.segment, strict=True))
        assert found == {"a": "Search", "b": "Shop", "c": "Shop"}
