"""Revenue is what customers paid and kept, and a count is not added up over products."""

import numpy as np
import pytest

from surveyclv import InputError


@pytest.fixture
def report(truth):
    """Rows of a report with months across. A line is a title, or a name and its amounts."""

    def rows(*lines, corner="Account"):
        months = [corner, *truth.month.dt.strftime("%B %Y"), "Total"]
        return [months] + [
            [line]
            if isinstance(line, str)
            else [line[0], *line[1].round(2), line[1].sum().round(2)]
            for line in lines
        ]

    return rows


def test_a_total_of_subaccounts_is_not_the_total_income(books, report, truth, is_true):
    money = truth.revenue
    lines = [
        *("Income", "Sales", ("Stall", money * 0.7), ("Web", money * 0.5)),
        *(("Total for Sales", money * 1.2), ("Discounts given", money * -0.15)),
        *(("Refunds-Allowances", money * -0.05), ("Total for Income", money)),
        *("Expenses", ("Sales Commissions", money / 9), ("Net Income", money * 8 / 9)),
    ]
    sales = books(report(*lines))
    assert is_true(sales, "revenue")
    assert sales.notes[0] == 'Read revenue from "Total for Income".'


def test_sales_by_customer_are_totalled_and_name_nobody(books, report, truth, is_true):
    refund = np.where(truth.index == 4, -8.75, np.nan)
    lines = [(f"Buyer {i}", truth.revenue * share) for i, share in enumerate([0.1, 0.3, 0.6])]
    rows = report(*lines, ("TOTAL", truth.revenue), corner="Customer")
    rows.insert(2, ["Buyer's Yard", *(None if np.isnan(x) else x for x in refund), -8.75])
    sales = books(Report=[["Sales by Customer Summary"], ["January 2022 - June 2024"], *rows])
    assert is_true(sales, "revenue")
    assert "Buyer" not in f"{sales.notes} {sales.mapping}"


def test_customers_with_no_total_are_added_up_whoever_they_are(books, report, truth, is_true):
    def sheet(customers):
        lines = [(f"Buyer {'x' * i}", truth.revenue / customers) for i in range(1, customers + 1)]
        return [["Sales by Customer"], *report(*lines, corner="Customer")]

    assert is_true(books(sheet(10), mapping=books(sheet(8)).mapping), "revenue")


@pytest.mark.parametrize("is_total_first", [False, True])
@pytest.mark.parametrize("name", ["Grant income", "Interest Income", "Tips", "VAT"])
def test_what_is_no_sale_comes_off_a_total(books, report, truth, is_true, name, is_total_first):
    other = 90_000.0 * (truth.month.dt.month == 5)
    parts, total = (
        [("Sales", truth.revenue), (name, other)],
        ("Total Income", truth.revenue + other),
    )
    sales = books(report(*([total, *parts] if is_total_first else [*parts, total])))
    assert is_true(sales, "revenue")
    assert sales.notes[0] == f'Read revenue from "Total Income", less "{name}".'


@pytest.mark.parametrize(
    "shares",
    [
        {"Gross sales": 1.15, "Discounts": 0.1, "Refunds": 0.05},
        {"Sales": 1.1, "Refunds": -0.1},
        {"Sales": 1.02, "Refunds": 0.02},
        {"Sales inc VAT": 1.2, "VAT": 0.2},
        {"Gross": 1.2, "VAT": 0.2, "Net": 1},
        {"Gross": 1.05, "Refunds": -0.05, "Fees": -0.03, "Net": 0.97},
        {"Product sales": 0.9, "Shipping": 0.1, "Taxes": 0.2, "Total sales": 1.2},
        {"Tax return fees": 0.7, "Bookkeeping": 0.3, "Total income": 1},
        {"Revenue": 1, "Costs": 0.6, "Tax": 0.1, "Profit": 0.3},
        {"Cash": 0.25, "Card": 0.75},
    ],
    ids=" ".join,
)
def test_revenue_is_net(books, truth, is_true, shares):
    columns = {name: truth.revenue * share for name, share in shares.items()}
    assert is_true(books(truth[["month"]].assign(**columns)), "revenue")


@pytest.mark.parametrize("name", ["VAT", "Discounts"])
def test_a_large_deduction_that_may_be_made_already_is_asked_about(books, truth, is_true, name):
    frame = truth[["month"]].assign(Sales=truth.revenue * 1.2, **{name: truth.revenue * 0.2})
    with pytest.raises(InputError, match=f'(?s)Should "{name}" be taken off.*"less=none"'):
        books(frame)
    assert is_true(books(frame, columns=f"less={name}"), "revenue")
    assert books(frame, columns="less=none").revenue == pytest.approx(frame.Sales.to_numpy())


def test_daily_takings_are_the_total_of_cash_and_card(books):
    rows = [[f"{day:02}/04/2024", 10 + day, 50, 200 + day, 250 + day] for day in range(1, 31)]
    sales = books([["Date", "Transactions", "Cash", "Card", "Total"], *rows])
    assert (sales.orders.tolist(), sales.revenue.tolist()) == ([765], [7965])
    rows[3][2] = ""
    assert books([["Date", "Transactions", "Cash", "Card", "Total"], *rows]).revenue == [7965]


def by_product(truth, shares):
    rows = [
        [month, name, revenue * share, orders // 2, 40]
        for month, orders, revenue in truth.to_numpy()
        for name, share in shares.items()
    ]
    return [["Month", "Product title", "Net sales", "Orders", "New customers"], *rows]


def test_counts_are_not_added_up_over_products(books, truth, is_true):
    rows = by_product(truth, {"Tea": 0.6, "Total Body Wash": 0.25, "All day menu": 0.15})
    sales = books(rows)
    assert is_true(sales, "revenue")
    assert np.isnan(sales.new_customers).all()
    assert any(note.startswith("The new customers are divided by") for note in sales.notes)
    assert books(rows, columns="new_customers=New customers").new_customers[0] == 120
    with pytest.raises(InputError, match="counts some several times"):
        books(rows, columns="revenue=none")


def test_subtotals_among_the_products_are_left_out(books, truth, is_true):
    shares = {"Tea": 0.2, "Coffee": 0.25, "Total Drinks": 0.45, "Cakes": 0.55}
    assert is_true(books(by_product(truth, shares)), "revenue")


def test_a_remark_is_no_total(books, truth, is_true):
    assert is_true(books(truth.assign(Notes=["Total refit", "January sales", *[""] * 28])))


def test_tax_comes_off_a_total_of_shops(books, truth, is_true):
    shares = {"North": 0.3, "South": 0.7, "All stores": 1}
    rows = [
        [str(month), shop, 1.2 * share * revenue, 0.2 * share * revenue]
        for month, revenue in zip(truth.month, truth.revenue, strict=True)
        for shop, share in shares.items()
    ]
    assert is_true(books([["Period", "Store", "Sales inc VAT", "VAT"], *rows]), "revenue")


def test_sales_grouped_by_customer_are_one_list(books, truth, is_true):
    rows = [["", "Date", "Amount"]]
    for day in range(1, 29):
        for month, revenue in zip(truth.month, truth.revenue, strict=True):
            rows += [[f"Buyer {len(rows)}", "", ""]] * (month.month % 3 == 1)
            rows += [["", f"{month}-{day:02}", revenue / 28]]
    rows += [["", "2024-06-30", 0]]
    sales = books(rows)
    assert is_true(sales, "revenue")
    assert "Buyer" not in str(sales.mapping)


def test_ingest_shows_how_the_books_are_read(saved, truth, cli):
    run = cli("ingest", saved([[*truth], *truth.to_numpy().tolist()]), "--kind", "books")
    assert f"revenue of {truth.revenue[-12:].sum():,.0f}" in " ".join(run.out.split())
