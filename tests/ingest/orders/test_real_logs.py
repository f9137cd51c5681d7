"""How a log's rows become purchases. Every log here but CDNOW's is made up."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveyclv.errors import InputError
from surveyclv.ingest import read
from surveyclv.ingest.logs import load_records
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.summarise import summarise
from tests.ingest.orders.reading import histories, left_out, says

HEADER = "customer_id,date,amount\n"


def test_cdnow_gives_the_published_summary(cdnow_log, cdnow_folder):
    customers = read(cdnow_log, as_of="1997-09-30")
    published = pd.read_csv(cdnow_folder / "cdnow_customers_summary_with_transactions.csv")
    x, t_x, T, spend = np.array(list(histories(customers).values())).T
    assert customers.id[0] == "00004"
    assert x.tolist() == published.x.tolist()
    assert t_x / 7 == pytest.approx(published.t_x, abs=0.006)
    assert pytest.approx(published["T"], abs=0.006) == T / 7
    assert np.where(x > 0, spend, 0) == pytest.approx(published.zbar, abs=0.006)
    assert says(customers, "amount of zero (8)")


def test_the_holdout_merges_days_too(cdnow_log):
    assert (
        len(load_records(cdnow_log, ReadOptions()).purchases(since=date(1997, 10, 1)).day) == 1882
    )


def test_same_day_orders_are_one_purchase(read_log):
    customers = read_log(HEADER + "a,2025-01-01,5\na,2025-01-11,10\na,2025-01-11,20")
    assert histories(customers) == {"a": (1, 10, 10, 30)}
    assert says(customers, "(1) are merged")
    assert customers.audit.rows_used == 3


def test_a_refund_lowers_spend_and_is_no_purchase(read_log):
    customers = read_log(HEADER + "a,2025-01-01,50\na,2025-01-10,-50")
    assert histories(customers) == {"a": (0, 0, 9, 0)}
    assert customers.spend_count == [0]
    assert says(customers, "Refunds (1, worth 50.00)")


@pytest.mark.parametrize(
    ("refund", "spend"),
    [
        ("01-05,-10", 30),
        ("01-11,-10", 25),
        ("01-25,-60", 0),
        ("01-25,-100", 30),
        ("01-25,-130", 15),
    ],
)
def test_a_refund_goes_to_a_purchase_that_it_can_be_for(read_log, refund, spend):
    log = f"a,2025-01-01,100\na,2025-01-11,20\na,2025-01-21,40\na,2025-{refund}"
    assert read_log(HEADER + log).spend_min == [spend]


def test_a_later_refund_does_not_reach_back(read_log, tmp_path):
    whole = read_log(HEADER + "a,2025-01-01,5\na,2025-01-11,40\na,2025-02-01,-30")
    options = ReadOptions()
    orders = load_records(tmp_path / "orders.csv", options)
    assert summarise(orders, replace(options, as_of=date(2025, 1, 31))).customers.spend_min == [40]
    assert summarise(orders, options).customers.spend_min == whole.spend_min == [10]


def test_no_row_vanishes(read_log):
    customers = read_log(
        """
        customer_id,date,amount
        a,2025-01-01,0
        ,2025-01-02,10
        Guest,2025-01-02,10
        b,2025-01-03,-10
        a,,10
        a,1970-01-01,10
        a,2025-01-05,
        c,2025-03-01,10
        """,
        as_of="2025-01-31",
    )
    assert histories(customers) == {"a": (1, 4, 30, 0)}
    assert left_out(customers) == {
        "no date": [6, 7],
        "guest order with no customer": [3, 4],
        "after the as-of date, 2025-01-31": [9],
        "refund of a purchase that is not on record": [5],
    }
    assert says(customers, "no amount (1)")


def test_ids_stay_text_in_order_of_appearance(read_log):
    log = "7,2025-02-01,1\n007,2025-01-01,1\n0,2025-01-01,1\n1e3,2025-01-01,1"
    assert read_log(HEADER + log).id.tolist() == ["7", "007", "0", "1e3"]


def test_an_id_of_zero_on_a_crowd_of_orders_means_guests(read_log):
    log = "".join(f"0,2025-01-{day:02},9\n" for day in range(1, 20)) + "5,2025-01-01,9"
    assert read_log(HEADER + log).id.tolist() == ["5"]


def test_dates_take_one_order_for_the_column(read_log):
    customers = read_log(HEADER + "a,11/01/2025,1\na,12/20/2025,1\na,01/15/2026,1")
    assert histories(customers) == {"a": (2, 75, 75, 1)}
    with pytest.raises(InputError, match="--date-order"):
        read_log(HEADER + "a,11/01/2025,1\na,12/02/2025,1")


def test_a_time_zone_does_not_split_a_day(read_log):
    stamps = ["2025-01-01T18:00:00-05:00", "2025-01-01T20:00:00-05:00"]
    from_file = read_log(HEADER + "".join(f"a,{stamp},10\n" for stamp in stamps))
    from_frame = read(
        pd.DataFrame({"customer_id": "a", "date": pd.to_datetime(stamps), "amount": 10})
    )
    assert histories(from_file) == histories(from_frame) == {"a": (0, 0, 0, 20)}


def test_the_as_of_date_is_honoured_and_shown(read_log):
    log = HEADER + "a,2021-01-01,5"
    assert read_log(log, as_of="2023-01-01").first_min == [730]
    assert read_log(log, as_of="2023-01-01").audit.as_of == date(2023, 1, 1)
    assert says(read_log(log), "last day, 2021-01-01")


def test_one_mistyped_year_does_not_become_today(read_log):
    log = HEADER + "a,2025-01-01,5\n" * 300 + "b,2052-01-01,5"
    with pytest.raises(InputError, match=r"row 302.*--as-of 2025-01-01"):
        read_log(log)
    assert len(read_log(log, as_of="2025-01-01")) == 1


def test_currency_symbols_are_read_and_mixed_currencies_refused(read_log):
    log = 'a,2025-01-01,$5\na,2025-01-02,"$1,200.50"\na,2025-01-03,($200.00)'
    assert read_log(HEADER + log).spend_min == [1000.5]
    with pytest.raises(InputError, match="more than one currency"):
        read_log(HEADER + "a,2025-01-01,$5\na,2025-01-02,€5")
    rows = "\na,2025-01-01,5,USD\na,2025-01-02,5,usd\na,2025-01-03,5,EUR"
    with pytest.raises(InputError, match=r'more than one currency.*"currency=USD'):
        read_log("customer_id,date,amount,currency" + rows)
    assert read_log("customer_id,date,Amount (USD),currency" + rows).spend_min == [5]


EXPORTS = {
    "invoice lines": """
        InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID
        1,1,2025-01-01,10,9
        2,5,2025-01-11,5.5,9
        2,5,2025-01-11,5.5,9
        C3,-3,2025-01-21,5,9
        """,
    "amounts of lines": """
        order_id,customer_id,date,amount
        1,a,2025-01-01,4
        1,a,2025-01-01,6
        2,a,2025-01-11,20
        2,a,2025-01-11,20
        3,,2025-01-21,1
        """,
    "a total on every line": """
        order_id,customer_id,date,amount
        1,a,2025-01-01,10
        1,a,2025-01-01,10
        2,a,2025-01-11,20
        2,a,2025-01-11,20
        3,a,2025-01-11,20
        4,,2025-01-21,1
        """,
    "totals without order numbers": """
        customer_id,date,product,order_total
        a,2025-01-01,tea,10
        a,2025-01-11,tea,40
        a,2025-01-11,cup,40
        ,2025-01-21,cup,40
        """,
    "refunds in words": """
        customer_id,date,type,amount
        a,2025-01-01,Sale,10
        a,2025-01-11,Sale,55
        a,2025-01-21,Refund,15
        """,
}  # fmt: skip


@pytest.mark.parametrize("shop", EXPORTS)
def test_every_export_of_one_customer_reads_alike(read_log, shop):
    assert list(histories(read_log(EXPORTS[shop])).values()) == [(1, 10, 20, 40)]


def test_an_order_marked_refunded_is_worth_nothing(read_log):
    log = "customer_id,date,amount,status\na,2025-01-01,5,paid\na,2025-01-02,8,Refunded"
    assert histories(read_log(log)) == {"a": (1, 1, 1, 0)}


def test_a_cancelled_subscription_keeps_its_payments(read_log):
    rows = [f"{who},2025-0{month}-01,9,cancelled" for who in "abc" for month in (1, 2)]
    customers = read_log(
        "\n".join(["customer_id,date,amount,status", *rows, "d,2025-03-01,9,active"])
    )
    assert customers.audit.rows_used == 7
    assert says(customers, "describes customers")


def test_columns_can_be_named(read_log):
    log = (
        "who,when,ref,paid,shop\na,2025-01-01,1,9,North\na,2025-01-01,1,9,North\nb,2025-01-01,2,5,"
    )
    names = {"id_column": "who", "date_column": "when", "amount_column": "paid"}
    customers = read_log(log, order_column="ref", by="shop", **names)
    assert customers.spend_min.tolist() == [9, 5]
    assert customers.segment.tolist() == ["North", "(blank)"]


def test_a_log_needs_no_amounts(read_log):
    customers = read_log("date,id\n2025-01-01,1\n2025-01-05,1")
    assert customers.count_min == [2]
    assert np.isnan(customers.spend_min).all()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (",2025-01-01,5", {}, "guest order with no customer: 1"),
        ("a,2025-01-01,-5", {}, "no purchase"),
        ("a,2025-01-01,5", {"as_of": "2024-01-01"}, "no purchase.*2024-01-01"),
        ("a,2025-01-01,5", {"opened": "2025-02-01"}, r"before --opened.*row 2"),
        ("a,2025-01-01,5", {"records_start": "2025-02-01"}, "--records-start"),
        ("a,soon,5", {}, r"column date.*row 2"),
        ("a,2025-01-01,lots", {}, r"column amount.*row 2"),
        ("a,2025-01-01,1e300", {}, "too large"),
    ],
)
def test_bad_logs_are_refused_with_the_cause(read_log, rows, options, message):
    with pytest.raises(InputError, match=message):
        read_log(HEADER + rows, **options)


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 6), st.integers(0, 50)), min_size=1)
)
def test_the_summary_agrees_with_plain_python(rows):
    log = pd.DataFrame(rows, columns=["customer_id", "day", "amount"])
    log["day"] = np.datetime64("2025-01-01") + log["day"].to_numpy().astype("m8[D]")
    spent = {}
    for who, day, amount in rows:
        spent.setdefault(who, {}).setdefault(day, []).append(amount)
    expected = {}
    for who, by_day in spent.items():
        days = sorted(by_day)
        spend = np.mean([sum(by_day[day]) for day in days[1:] or days]).round(6)
        expected[who] = (len(days) - 1, days[-1] - days[0], 9 - days[0], spend)
    assert list(histories(read(log, as_of="2025-01-10")).items()) == list(expected.items())


def test_a_refund_in_the_buyers_currency_lowers_a_converted_amount(read_log):
    log = """
        Customer ID,Created date (UTC),Amount,Amount Refunded,Converted Amount
        a,2025-01-01,100,0,50
        a,2025-02-01,100,40,50
        """
    assert read_log(log).spend_min.tolist() == [30]


def test_a_barcode_among_the_amounts_is_no_sale(tidy_log):
    is_slip = tidy_log.index == len(tidy_log) - 1
    slipped, blank = (
        read(tidy_log.assign(amount=tidy_log.amount.mask(is_slip, value)))
        for value in (5012345678900, np.nan)
    )
    np.testing.assert_array_equal(slipped.spend_min, blank.spend_min)
    assert any(f"row {len(tidy_log)}" in note for note in slipped.audit.notes)


def test_an_export_pasted_in_twice_counts_once(tidy_log):
    twice = read(pd.concat([tidy_log, tidy_log], ignore_index=True))
    np.testing.assert_array_equal(twice.spend_min, read(tidy_log).spend_min)
    assert twice.audit.rows_used == len(tidy_log)


def test_one_date_a_few_months_late_does_not_become_today(tidy_log):
    late = tidy_log.date.mask(tidy_log.index == 5, pd.Timestamp("2026-03-01"))
    with pytest.raises(InputError, match=r"row 6.*--as-of 2025-12-3"):
        read(tidy_log.assign(date=late))


def test_addresses_are_hidden_under_any_heading(read_log):
    log = HEADER + "a@example.com,2025-01-01,5\nb@example.com,2025-01-02,5"
    assert read_log(log).id.tolist() == ["row 2", "row 3"]
