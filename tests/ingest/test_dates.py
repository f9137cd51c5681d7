from datetime import date, datetime

import pandas as pd
import pytest

from surveyclv import InputError, read
from surveyclv.ingest.dates import parse_dates


@pytest.fixture
def days(opened):
    def parse(cells, **options):
        table = opened(pd.DataFrame({"id": "a", "date": cells}), **options)
        return parse_dates(table, table.columns[1]).tolist()

    return parse


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-31", "2024/3/31", "2024.03.31", "20240331", 20240331, " 2024-03-31 "),
        *("31/03/2024", "3/31/24", "31.03.24", "31-03-2024", "2024年3月31日"),
        *("31 March 2024", "March 31st, 2024", "31-Mar-24", "Sunday, 31 March 2024", "31MAR2024"),
        *("31. März 2024", "31 de marzo de 2024", "31 mars 2024", "31 maart 2024"),
        *("2024-03-31T23:59:59-08:00", "2024-03-31 00:00:01+14:00", "2024-03-31T10:00:00.000Z"),
        *("2024/03/31 11:10:41 PM GMT+4", "3/31/2024 9:05", "Mar 31, 2024 11:35:19 AM"),
        *("Sun Mar 31 10:00:00 UTC 2024", 45382, "45382.75", 1711880000, "1711880000000"),
        *("31/03/2024 9.15.30", "31.3.2024 klo 9.15", "31/03/2024 9:15:30 p. m.", "So., 31.03.24"),
        *("dimanche 31 mars 2024 à 9h15", "zondag 31 maart 2024 om 9:15", "2024/3/31 下午3:05:00"),
        *("domingo, 31 de marzo de 2024 a las 9:15", "31.03.2024, 9 Uhr", "2024. 3. 31 오후 9:15"),
        *(date(2024, 3, 31), datetime(2024, 3, 31, 23), pd.Timestamp("2024-03-31 23:00-05:00")),
    ],
    ids=repr,
)
def test_spellings_of_one_day(days, cell):
    assert days([cell]) == [date(2024, 3, 31)]


def test_one_order_serves_the_whole_column(save):
    customers = read(save("customer_id,date\na,11/01/2025\na,12/20/2025\na,01/15/2026\n"))
    assert (customers.count_min[0] - 1, customers.first_min[0]) == (2, 75)


def test_a_column_that_fits_either_order_is_refused_until_told(days):
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(InputError, match=r"--date-order dmy \(if .* 1 February 2024\) or .* mdy"):
        days(cells)
    assert days(cells, date_order="dmy")[0] == date(2024, 2, 1)
    assert days(cells, date_order="mdy")[0] == date(2024, 1, 2)


def test_dots_put_the_day_first(days):
    assert days(["01.02.2024"]) == [date(2024, 2, 1)]


def test_a_column_in_two_orders_is_refused(days):
    with pytest.raises(InputError, match=r"ambiguous|cannot read"):
        days(["25/01/2024", "01/25/2024"])


def test_a_time_zone_does_not_split_a_day(save):
    text = "customer_id,date\na,2025-01-01T18:00:00-05:00\na,2025-01-01T20:00:00-05:00\n"
    customers = read(save(text))
    assert (customers.count_min[0], customers.audit.as_of) == (1, date(2025, 1, 1))


def test_timestamps_may_be_mixed_with_other_spellings_and_gaps(days):
    cells = ["2024-03-31 10:00:00", "1 April 2024", "", None, "NULL", "2024-04-02"]
    assert days(cells) == [date(2024, 3, 31), date(2024, 4, 1), None, None, None, date(2024, 4, 2)]


@pytest.mark.parametrize(
    "cell", ["2024-02-30", "before 3 May 2024", "soon", "March 2024", "12", "0224-03-31"]
)
def test_what_is_no_day_is_refused_with_its_row(days, cell):
    with pytest.raises(InputError, match=rf'column date: cannot read "{cell}" as a date \(row 2\)'):
        days(["2024-03-31", cell])


def test_dates_that_a_spreadsheet_half_converted_are_refused(days):
    with pytest.raises(InputError, match="swapped their days and months"):
        days([*(datetime(2024, month, 3) for month in range(1, 6)), "25/03/2024"])


@pytest.mark.parametrize("mark", "/-.")
@pytest.mark.parametrize("order", ["ymd", "dmy"])
def test_two_digit_years_come_where_the_column_shows(days, mark, order):
    true = pd.date_range("2021-01-01", "2022-12-31")
    assert days(true.strftime(mark.join(f"%{letter}" for letter in order))) == list(true.date)


def test_two_digit_years_that_could_come_first_are_asked_about(days):
    with pytest.raises(InputError, match=r"the day or the year could come first.*order ymd"):
        days([f"24/03/{day}" for day in range(10, 20)])


def test_unix_time_in_microseconds(days):
    assert days([1704551373000000, 1704877946123456]) == [date(2024, 1, 6), date(2024, 1, 10)]
