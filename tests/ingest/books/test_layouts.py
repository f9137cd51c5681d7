import pandas as pd
import pytest

from surveyclv import InputError
from surveyclv.ingest.books import read_books


def across(label, values):
    return [label, *values, round(sum(values), 2)]


def test_the_plainest_form(books, truth, is_true):
    sales = books(truth.assign(month=truth.month.astype(str), new_customers=50))
    assert is_true(sales)
    assert sales.new_customers.tolist() == [50] * 30
    assert sales.notes == (
        'Read orders from "orders"; revenue from "revenue"; new customers from "new_customers".',
    )


def test_months_in_the_index(truth, is_true):
    assert is_true(read_books(truth.set_index("month").rename_axis(None)))
    assert is_true(read_books(truth.set_index("month").to_timestamp().orders), "orders")


def test_newest_first_under_a_title_with_a_total(books, truth, is_true):
    rows = [[r, f"{m.strftime('%b %Y')}", o] for m, o, r in truth.to_numpy()[::-1]]
    top = [["Acme Ltd"], ["January 2022 - June 2024"], [], ["Sales", "Month", "No. of orders"]]
    sales = books([*top, *rows, [1e6, "Total", 3e4], [], ["Printed by the till"]])
    assert is_true(sales)
    assert "Left out 1 row: a total, or with no period (row 35)." in sales.notes


@pytest.mark.parametrize("form", ["%m", "%B"])
@pytest.mark.parametrize("is_merged", [False, True])
def test_a_year_column_and_a_month_column(books, truth, is_true, form, is_merged):
    rows = [["Jahr", "Monat", "Bestellungen", "Nettoumsatz"]]
    for month, *amounts in truth.to_numpy():
        year = "" if is_merged and month.month > 1 else month.year
        rows.append([year, month.strftime(form), *amounts])
        if month.month == 12:
            rows.append([f"{month.year} Gesamt", "", 15000, 600000])
    assert is_true(books(rows))
    assert is_true(books(Tabelle=list(zip(*rows, strict=True))))


@pytest.mark.parametrize("label", ["{}", "Total {}", "FY{}"])
def test_yearly_subtotals_are_left_out_and_counted(books, truth, is_true, label):
    rows = [["Month", "Orders"]]
    for year, part in truth.groupby(truth.month.dt.year):
        rows += [*part.to_numpy()[:, :2].tolist(), [label.format(year), part.orders.sum()]]
    sales = books(rows)
    assert is_true(sales, "orders")
    assert "Left out 3 rows: a total (rows 14, 27, 34)." in sales.notes


@pytest.mark.parametrize("has_subtotal", [False, True])
def test_a_pivot_table_with_months_under_their_year(books, truth, is_true, has_subtotal):
    rows = [["Row Labels", "Sum of Revenue"]]
    for year, part in truth.groupby(truth.month.dt.year):
        rows.append([year, part.revenue.sum() if has_subtotal else None])
        rows += [[m.strftime("%b"), r] for m, _, r in part.to_numpy()]
    assert is_true(books(Pivot=[*rows, ["Grand Total", 1e6]]), "revenue")


def grid(truth, measure):
    table = truth.pivot_table(measure, truth.month.dt.year, truth.month.dt.month)
    names = [pd.Timestamp(2000, month, 1).strftime("%b") for month in table.columns]
    rows = [
        [year, *row.astype(object).where(row.notna(), None), row.sum()]
        for year, row in table.iterrows()
    ]
    return [["", *names, "Total"], *rows]


def test_a_grid_of_years_and_months_either_way(books, truth, is_true):
    rows = grid(truth, "orders")
    assert is_true(books([["Orders by month"], *rows]), "orders")
    assert is_true(books(Orders=list(zip(*rows, strict=True))), "orders")
    assert is_true(books(grid(truth, "revenue")), "revenue")
    with pytest.raises(InputError, match="Which row holds the actual revenue"):
        books(Sheet1=rows)
    assert is_true(books(Sheet1=rows, columns="orders=Sheet1"), "orders")


def test_a_grid_for_each_measure(books, truth, is_true):
    orders, revenue = grid(truth, "orders"), grid(truth, "revenue")
    assert is_true(books([["Orders"], *orders, [], ["Revenue"], *revenue]))
    orders, revenue = (list(map(list, zip(*rows, strict=True))) for rows in (orders, revenue))
    assert is_true(books([["Orders"], *orders, [], ["Revenue"], *revenue]))


def test_a_grid_of_fiscal_years(books, truth, is_true):
    rows = [[truth.month[i].strftime("%b"), *truth.orders[[i, i + 12]]] for i in range(3, 15)]
    assert is_true(books([["Orders", "2022/23", "2023/24"], *rows]), "orders", rows=slice(3, 27))
    with pytest.raises(InputError, match="run on past December"):
        books([["Orders", 2022, 2023], *rows])
    told = books([["Orders", 2022, 2023], *rows], settings={"years_named_by": "start"})
    assert is_true(told, "orders", rows=slice(3, 27))


@pytest.mark.parametrize("total", ["Total Income", "Total for Income", "Total Trading Income", ""])
def test_a_profit_and_loss_report(books, truth, is_true, total):
    money = truth.revenue
    rows = [
        *(["Acme Ltd"], ["Profit and Loss"], ["January 2022 - June 2024"], []),
        ["Account", *truth.month.dt.strftime("%b %Y"), "Total"],
        ["Income"],
        across("  Sales", money - 500),
        across("  Repairs", [500] * 30),
        *([across(total, money)] if total else []),
        ["Cost of Sales"],
        across("  Purchases", money * 0.4),
        across("Total Cost of Sales", money * 0.4),
        across("Gross Profit", money * 0.6),
        ["Expenses"],
        across("  Sales staff", money * 0.1),
        across("Total Other Income", [7] * 30),
        across("Net Income", money * 0.5),
        ["Accrual basis, Monday, 1 July 2024"],
    ]
    sales = books(Report=rows)
    assert is_true(sales, "revenue")
    assert "Left out 1 column: a total, or with no period (column AF)." in sales.notes


def test_a_shop_report_gives_net_sales(books, truth, is_true):
    money, first = truth.revenue, truth.month.dt.start_time
    columns = {
        "Month": first,
        "Orders": truth.orders,
        "Gross sales": money + 90,
        "Discounts": -90,
        "Net sales": money,
        "Taxes": money / 5,
        "Total sales": money * 1.2,
        "Average order value": 41.4,
        "Month (previous_year)": first - pd.DateOffset(years=1),
        "Orders (previous_year)": 5,
        "Net sales (previous_year)": 200,
    }
    sales = books(pd.DataFrame(columns))
    assert is_true(sales)
    assert sales.notes[0] == 'Read orders from "Orders"; revenue from "Net sales".'
    assert '"Total sales"' in sales.notes[1]


@pytest.mark.parametrize("total", [None, "Total", "All channels"])
@pytest.mark.parametrize("is_merged", [False, True])
def test_rows_for_each_channel_are_added(books, truth, is_true, total, is_merged):
    rows = [["Month", "Channel", "Orders"]]
    for month, orders, _ in truth.to_numpy():
        again = "" if is_merged else month
        rows += [[month, "Shop", 100], [again, "Web", orders - 100]]
        rows += [[again, total, orders]] if total else []
    sales = books(rows)
    assert is_true(sales, "orders")
    assert ("Several rows for one period are added up." in sales.notes) == (total is None)


def test_columns_for_each_shop_are_added(books, truth, is_true):
    rows = [[m, 100, 4000, o - 100, r - 4000] for m, o, r in truth.to_numpy()]
    assert is_true(books([["", "Leeds", "", "York"], ["Month", *["Orders", "Sales"] * 2], *rows]))
    names = ["Month", "Web orders", "Web sales", "Shop orders", "Shop sales"]
    assert is_true(books([names, *rows]))
    rows = [[m, 100, o - 100, o] for m, o, _ in truth.to_numpy()]
    assert is_true(books([["Orders"], ["Month", "Leeds", "York", "Total"], *rows]), "orders")


def test_one_measure_twice_is_not_added(books, truth):
    frame = truth[["month"]].assign(orders_placed=truth.orders, orders_shipped=truth.orders - 9)
    with pytest.raises(InputError, match=r"(?s)could each be the orders.*=orders_shipped"):
        books(frame)


def test_a_row_for_each_measure(books, truth, is_true):
    assert is_true(books(truth.assign(costs=5).melt("month", var_name="metric")))


def test_budgets_are_not_used(books, truth, is_true):
    sales = books(truth.assign(**{"Budget revenue": 5e4, "Orders forecast": 900}))
    assert is_true(sales)
    assert 'Other columns are not used: "Budget revenue", "Orders forecast".' in sales.notes
    months = [cell for month in truth.month for cell in (str(month), None)]
    orders = [cell for count in truth.orders for cell in (count, 900)]
    sales = books(Sheet=[["", *months], ["", *["Actual", "Budget"] * 30], ["Orders", *orders]])
    assert is_true(sales, "orders")
    assert any(note.startswith("Left out 30 columns: a total, a forecast") for note in sales.notes)


def rows_of(frame):
    return [list(frame), *frame.astype({"month": str}).to_numpy().tolist()]


def test_sheets_of_different_years_or_measures_are_joined(books, truth, is_true):
    years = {
        str(year): rows_of(part.assign(month=part.month.dt.strftime("%B")))
        for year, part in truth.groupby(truth.month.dt.year)
    }
    sales = books(Notes=[["Ask accounts"]], Budget=rows_of(truth.assign(orders=5)), **years)
    assert is_true(sales)
    assert sales.notes[-1] == 'Other sheets are not used: "Notes", "Budget".'
    one, other = (rows_of(truth[["month", measure]]) for measure in ("orders", "revenue"))
    assert is_true(books(One=one, Other=other, Years=[["Year", "Orders"], [2022, 13000]]))


def test_sheets_that_disagree_are_asked_about(books, truth, is_true):
    shops = {"Leeds": rows_of(truth.assign(orders=5)), "York": rows_of(truth.assign(orders=6))}
    with pytest.raises(InputError, match="orders=Leeds > orders"):
        books(**shops)
    both = {"orders": ["Leeds > orders", "York > orders"]}
    assert books(**shops, columns=both).orders.tolist() == [11] * 30
    assert is_true(books(**shops, Total=rows_of(truth)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("Name,Orders\nAnn,5\n", "Found no days, months"),
        ("Month,Visitors\n2024-01,5\n2024-02,6\n", 'of amounts are "Visitors"'),
        ("Month,Sales\n2024-01,1,200\n2024-02,1,300\n", "put quotes around"),
    ],
)
def test_what_is_no_books_is_refused(books, text, message):
    with pytest.raises(InputError, match=message):
        books(text)


def test_too_many_cells_are_refused(books, truth, monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.opening.sheets.MOST_BOOKS_CELLS", 50)
    with pytest.raises(InputError, match="more than 50 cells"):
        books(truth)


def test_accounts_indented_by_column(books):
    sales = books("""
        ,,Jan 24,Feb 24,"Mar 1 - 15, 24",TOTAL
        Income
        ,Sales,100,110,50,260
        Total Income,,100,110,50,260
        Expense
        ,Purchases,40,40,20,100
        ,Vans,500,0,0,500
        """)
    assert sales.notes[0] == 'Read revenue from "Total Income".'
    assert sales.revenue.tolist() == [100, 110]


def test_rows_labelled_on_their_right(books):
    sales = books("2024-01,2024-02,Account\n5,6,Orders\n50.5,60,Revenue\n")
    assert (sales.orders.tolist(), sales.revenue.tolist()) == ([5, 6], [50.5, 60])
