"""A plan as people type it reads as the plain one does."""

from datetime import date

import pandas as pd
import pytest

from surveyclv import InputError
from surveyclv.ingest.targets import read_targets

TODAY = date(2026, 12, 31)
PLAIN = [(0, 1.2e6), (12, 1.5e6), (24, 2.25e6)]
FILES = {
    "down": "Year,Revenue\n1,1200000\n2,1500000\n3,2250000",
    "across": "Year,2027,2028,2029\nRevenue (£m),1.2,1.5,2.25",
    "titled": 'Acme: plan B\n£000\n\n,FY27,FY28,FY29\nSales,"1,200","1,500","2,250"',
    "short": "Y1,Y2,Y3\n£1.2m,1500k,2.25 million",
    "german": "Jahr;Umsatz (Mio. €)\n2027;1,2\n2028;1,5\n2029;2,25",
    "points": "Jahr;Umsatz\n2027;1.200.000\n2028;1.500.000\n2029;2.250.000",
    "backwards": "Year to,Target ($bn)\n31/12/2029,0.00225\n31/12/2028,0.0015\n31/12/2027,0.0012",
    "alone": "Revenue\n1200000\n1500000\n2250000",
    "split years": "2026/27,2027/28,2028/29,Total\n1.2m,1.5m,2.25m,4.95m",
    "a whole plan": (
        "£m,FY25A,FY26A,FY27F,FY28F,FY29F\nOnline sales,0.4,0.5,0.6,0.7,1\n"
        "Total revenue,0.9,1,1.2,1.5,2.25\nGrowth,,11%,20%,25%,50%\nCost of sales,1,1,1,1,1\n"
        "New customers,900,950,1000,1100,1200"
    ),
    "units": "Reaching 2 million\n,2027,2028,2029,2027-2028\n,£000,£000,£000\n"
    "Sales ex VAT,1200,1500,2250,2700",
    "parts": "£m,1,2,3\nOnline sales,1,1,1\nTotal,1.2,1.5,2.25\nSales per customer,9,9,9",
    "by customer": "£m,1,2,3\nNew customer revenue,1,1,1\nRevenue,1.2,1.5,2.25",
    "named": "£m,1,2,3\nAcme sales,1.2,1.5,2.25\nSales growth,9%,25%,50%\nCost of sales,1,1,1",
    "cases": "Year (£m),Low,Base,High\n1,1,1.2,2\n2,1,1.5,3\n3,1,2.25,4",
    "actuals beside": "Year,Actual,Target (m)\n2026,1000000,\n2027,,1.2\n2028,,1.5\n2029,,2.25",
}


def read(text, folder, as_of=TODAY, **options):
    (path := folder / "plan.csv").write_text(text, encoding="utf-8")
    return read_targets(path, as_of, **options)


def pairs(targets):
    return [(year.start, pytest.approx(year.revenue)) for year in targets.years]


@pytest.mark.parametrize("name", FILES)
def test_a_plan_reads_alike_however_it_is_typed(name, tmp_path):
    assert pairs(read(FILES[name], tmp_path)) == PLAIN


def test_tables_lists_and_workbooks_read_alike(tmp_path):
    frame = pd.DataFrame({"Revenue (£m)": [1.2, 1.5, 2.25]}, pd.Index([2027, 2028, 2029]))
    frame.T.to_excel(tmp_path / "plan.xlsx", startrow=2, startcol=1)
    amounts = [amount for _, amount in PLAIN]
    for source in (frame, frame.T, tmp_path / "plan.xlsx", amounts, dict(enumerate(amounts, 1))):
        assert pairs(read_targets(source, TODAY)) == PLAIN
    assert read_targets(frame, TODAY).currency == "£"
    assert read_targets(pd.Series([5], name="Umsatz (T€)"), TODAY).currency == "€"
    by_march = pd.Series([5, 6], pd.period_range("2028", periods=2, freq="Y-MAR"))
    assert pairs(read_targets(by_march, TODAY)) == [(3, 5), (15, 6)]


def test_what_goes_unused_is_named(tmp_path):
    notes = " ".join(read(FILES["a whole plan"], tmp_path).notes)
    assert all(
        word in notes for word in ("FY25, FY26", "Online sales", "New customers", "December")
    )


@pytest.mark.parametrize(
    ("text", "year_end", "start"),
    [
        ("Years end in March\n,FY28,FY29\nRevenue,5,6", 6, 3),
        (",FY28,FY29\nRevenue,5,6", 6, 6),
        (",FY27,FY28\nRevenue,5,6", 6, -6),
        (",Mar-28,Mar-29\nRevenue,5,6", None, 3),
        ("Year ending 31 March,2028,2029\nRevenue,5,6", None, 3),
        ("The year starts in April\n,FY28,FY29\nRevenue,5,6", None, 3),
        ("From,To,Revenue\n01/04/2027,31/03/2028,5\n01/04/2028,31/03/2029,6", None, 3),
        (",Year 1,Year 2\n,2028,2029\nRevenue,5,6", None, 12),
        (",Year 1 (2028),Year 2 (2029)\nRevenue,5,6", None, 12),
        (",2028,2029\nRevenue,5,6", None, 12),
    ],
)
def test_years_begin_when_the_calendar_says(text, year_end, start, tmp_path):
    assert [y.start for y in read(text, tmp_path, year_end=year_end).years] == [start, start + 12]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Year,Low case,High case\n2027,5,6\n2028,6,7", '"Low case", "High case" could be'),
        (",2027\nNew customer revenue,6\nExisting customer revenue,15", "from all customers"),
        (",2027\nRevenue from new customers,6", "from all customers"),
        (",2027\nOnline sales,6\nRepeat sales,15", '"Online sales", "Repeat sales" could be'),
        (",2027\nOnline sales,6\nWholesale,15", '"Online sales", "Wholesale" could be'),
        ("Year,New customers\n2027,500\n2028,600", "must be amounts of revenue"),
        ("Year,2027,2028\nRevenue,+10%,+20%", "must be amounts"),
        ("Year,Revenue\n2027,5\n2028,lots", '"lots" as the revenue for 2028'),
        ("Year,Revenue\n2027,£5\n2028,€6", "Convert them to one"),
        ("Year,Revenue\n2020,5\n2021,6", "every year is over"),
        ("Year,Revenue\n2035,5\n2040,6", "more than 10 years away"),
        ("Month,Revenue\nJan 2027,50\nFeb 2027,60", "no years were found"),
    ],
)
def test_an_unclear_plan_is_refused_with_the_cause(text, problem, tmp_path):
    with pytest.raises(InputError, match=problem):
        read(text, tmp_path)
