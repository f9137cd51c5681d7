from datetime import date

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError


def test_money_as_accountants_write_it(books):
    sales = books('Month,Sales\n2024-01,"$1,200.50"\n2024-02,($30.00)\n2024-03," $ 900 "\n')
    assert sales.revenue.tolist() == [1200.5, -30, 900]
    sales = books("Mois;Commandes;CA HT\n01/2024;1.200;48 000,50 €\n02/2024;950;39 000,00 €\n")
    assert (sales.orders.tolist(), sales.revenue.tolist()) == ([1200, 950], [48000.5, 39000])


@pytest.mark.parametrize(
    ("title", "heading", "scale"),
    [
        *(("", f"Revenue {unit}", 1e3) for unit in ("(£000)", "$'000s", "k€", "in thousands")),
        ("", "Umsatz in TEUR", 1e3),
        ("", "Omzet (x € 1.000)", 1e3),
        ("", "Revenue ($m)", 1e6),
        ("All amounts in thousands of euros", "Revenue", 1e3),
        ("Circle K", "Revenue", 1),
    ],
)
def test_a_stated_scale_applies_to_money_alone(books, title, heading, scale):
    sales = books([[title], ["Month", "Orders", heading], ["2024-01", 5, 41.5], ["2024-02", 6, 50]])
    assert (sales.orders.tolist(), sales.revenue.tolist()) == ([5, 6], [41.5 * scale, 50 * scale])


def test_credits_are_reversed(books, truth, is_true):
    assert is_true(books(truth.assign(revenue=-truth.revenue)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Month,Sales\n2024-01,€5\n2024-02,$6\n", "more than one currency"),
        ("Month,Currency,Sales\n2024-01,EUR,5\n2024-01,SEK,60\n", "more than one currency"),
        ("Month,Sales EUR,Sales SEK\n2024-01,5,60\n2024-02,6,70\n", "more than one currency"),
        ("Month,Sales\n2024-01,5\n2024-02,#REF!\n2024-03,5\n", r'"#REF!".*\(row 3\)'),
        ("Month,Orders\n2024-01,5\n2024-02,-6\n", r"negative \(row 3\)"),
        ("Month,Orders\n2024-01,512.25\n2024-02,630.10\n", "have cents"),
        ("Month,Orders\n2024-01,5\n2024-02,6\n2024-02,7\n2024-04,8\n", "February 2024 is given"),
    ],
)
def test_doubtful_amounts_are_refused(books, text, message):
    with pytest.raises(InputError, match=message):
        books(text)


def test_a_row_pasted_twice_counts_once(books, truth, is_true):
    sales = books(pd.concat([truth, truth.tail(2)]))
    assert is_true(sales)
    assert "Left out 2 rows: a copy of another (rows 31, 32)." in sales.notes


def test_a_blank_is_missing_and_a_zero_is_zero(books):
    sales = books("month,orders,sales\n2024-01,5,50\n2024-02,,\n2024-03,0,0\n2024-04,,70\n")
    assert sales.start.astype(str).tolist() == ["2024-01-01", "2024-03-01", "2024-04-01"]
    np.testing.assert_array_equal(sales.orders, [5, 0, np.nan])
    assert "Left out 1 row: with no amount (February 2024)." in sales.notes


def test_one_shops_blank_makes_the_month_missing_unless_it_was_not_open(books, truth):
    web = [None] * 5 + [7] * 10 + [None] + [7] * 14
    sales = books(truth[["month"]].assign(shop_orders=100, web_orders=web))
    assert sales.orders.tolist() == [100] * 5 + [107] * 24
    sales = books(truth[["month"]].assign(shop_orders=100, web_orders=[*[7] * 29, None]))
    assert sales.orders.tolist() == [107] * 29


def test_swapped_headings(books, truth, is_true):
    swapped = truth.rename(columns={"orders": "revenue", "revenue": "orders"})
    with pytest.raises(InputError, match=r"(?s)0\.024 an order.*swapped.*revenue_scale=1000"):
        books(swapped)
    assert is_true(books(swapped, columns=["orders=revenue", "revenue=orders"]))


@pytest.mark.parametrize("heading", ["Revenue", "Revenue YTD"])
@pytest.mark.parametrize("year", ["Y-DEC", "Y-MAR"])
def test_year_to_date_amounts_are_undone(books, truth, is_true, heading, year):
    running = truth.revenue.groupby(truth.month.dt.asfreq(year)).cumsum()
    sales = books(truth[["month"]].assign(**{heading: running}))
    assert is_true(sales, "revenue", rows=slice(int(year == "Y-MAR"), None))
    assert is_true(books(truth.assign(ytd_revenue=running)))
    assert "The figures for revenue are the rises in a running total." in sales.notes


def test_a_total_that_never_restarts_must_say_so(books, truth, is_true):
    months, running = truth[["month"]], truth.orders.cumsum()
    with pytest.raises(InputError, match="Is it a running total"):
        books(months.assign(orders=running))
    later = slice(1, None)  # The first total may hold earlier months too.
    told = books(months.assign(orders=running), settings="running_totals=orders")
    assert is_true(told, "orders", rows=later)
    assert is_true(books(months.assign(cumulative_orders=running)), "orders", rows=later)
    assert books(months.assign(monthly_orders=running)).orders.tolist() == running.tolist()


def test_steady_growth_is_no_running_total(books, truth):
    orders = np.round(100 * 1.1 ** np.arange(30))
    assert books(truth[["month"]].assign(orders=orders)).orders.tolist() == orders.tolist()


def test_the_as_of_date_cuts_the_books(books, truth, is_true):
    assert is_true(books(truth, date(2024, 4, 30)), rows=slice(-2))
    sales = books(truth, date(2024, 4, 29))
    assert is_true(sales, rows=slice(-3))
    assert sales.notes[1:] == (
        "Left out 1 row: unfinished on the as-of date, 2024-04-29 (April 2024).",
        "Left out 2 rows: after the as-of date, 2024-04-29 (May 2024, June 2024).",
    )
    with pytest.raises(InputError, match="no finished period"):
        books(truth, date(2020, 1, 1))


@pytest.mark.parametrize(
    "label",
    [
        "Jun 2024 (MTD)",
        "1-15 Jun",
        "Jun 1-15",
        "Jun 1 - 15, 2024",
        "June so far",
        "June 2024 (to 15th)",
        "MTD",
    ],
)
def test_a_month_labelled_as_unfinished_is_left_out(books, truth, is_true, label):
    sales = books(truth.assign(month=[*truth.month.dt.strftime("%b %Y")[:-1], label]))
    assert is_true(sales, rows=slice(-1))
    assert sales.notes[-1].startswith("Left out 1 row")


def test_a_last_date_that_ends_no_month_is_unfinished(books, truth, is_true):
    days = [*truth.month.dt.end_time[:-1], date(2024, 6, 28)]
    assert is_true(books(truth.assign(month=days)), rows=slice(-1))


def test_this_month_and_those_to_come_are_left_out(books):
    months = pd.period_range(pd.Period(date.today(), "M") - 2, periods=5)
    sales = books(pd.DataFrame({"month": months, "orders": [5, 6, 6, 0, None]}))
    assert sales.orders.tolist() == [5, 6]


def test_zeros_after_the_last_sales_are_left_out(books, truth, is_true):
    truth.loc[27:, ["orders", "revenue"]] = 0
    assert is_true(books(truth), rows=slice(27))


@pytest.mark.parametrize(("months", "share"), [(30, 0.6), (24, 0.6), (8, 0.4)])
def test_a_part_month_shows_in_its_amount(books, truth, is_true, months, share):
    part = truth[["month", "revenue"]].head(months).copy()
    assert is_true(books(part), "revenue", rows=slice(months))
    part.loc[months - 1, "revenue"] *= share
    sales = books(part)
    assert is_true(sales, "revenue", rows=slice(months - 1))
    assert "looks unfinished" in sales.notes[-1]


def test_a_quiet_january_is_no_part_month(books, truth, is_true):
    assert is_true(books(truth.head(25)), rows=slice(25))


@pytest.mark.parametrize(("heading", "sign"), [("Sales (£)", "£"), ("Sales", None)])
def test_the_revenues_heading_gives_the_currency(books, heading, sign):
    assert books(f"Month,{heading},Rent ($)\n2024-01,1200,5\n2024-02,900,5\n").currency == sign


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("(£),Jan 2024,Feb 2024,Mar 2024\nSales,1200,900,950\n", "£"),
        ("Month (GBP),Sales\n2024-01,1200\n2024-02,900\n", "£"),
        ("£000,Sales\n2024-01,12\n2024-02,9\n", "£"),
        ("(£),Sales (€)\n2024-01,1200\n2024-02,900\n", "€"),
        ("Euro Parts\n,Sales\n2024-01,1200\n2024-02,900\n", None),
    ],
)
def test_the_corner_heading_gives_the_currency(books, text, sign):
    assert books(text).currency == sign
