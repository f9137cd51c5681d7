import numpy as np
import pytest

from surveyclv import InputError
from surveyclv.ingest.numbers import parse_numbers, typed_number


@pytest.fixture
def numbers(opened):
    def parse(*cells, money=True, separator=",", **options):
        rows = [f"id{separator}amount", *(f'a{separator}"{cell}"' for cell in cells)]
        table = opened("\n".join(rows), **options)
        return parse_numbers(table, table.columns[1], money=money).tolist()

    return parse


@pytest.mark.parametrize(
    "cell",
    [
        *("1234.5", "1234,5", "1,234.50", "1.234,50", "1 234,50", "1\u202f234,50", "1'234.50"),
        *("$1,234.50", "1.234,50 €", "EUR 1234.5", "R$ 1.234,50", "1.2345E+3", "+1234.5"),
    ],
)
def test_spellings_of_one_amount(numbers, cell):
    assert numbers(cell) == [1234.5]


@pytest.mark.parametrize("cell", ["-12.5", "−12.5", "(12.50)", "$-12.50", "-$12.50", "12.50-"])
def test_spellings_of_a_refund(numbers, cell):
    assert numbers(cell) == [-12.5]


def test_one_cell_settles_the_mark_for_the_column(numbers):
    assert numbers("1.234", "5,5") == [1234, 5.5]
    assert numbers("1.234", "5.5") == [1.234, 5.5]
    assert numbers("1,234", "1,234,567") == [1234, 1234567]


def test_a_mark_that_could_be_either_is_refused_until_told(numbers):
    with pytest.raises(InputError, match=r"1\.234 are ambiguous.*--decimal"):
        numbers("1.234", "500", separator=";")
    assert numbers("1.234", "500", separator=";", decimal="comma") == [1234, 500]
    assert numbers("1.234", "500", separator=";", decimal="point") == [1.234, 500]


def test_a_stated_mark_is_not_overruled(numbers):
    with pytest.raises(InputError, match=r'cannot read "12\.5"'):
        numbers("12.5", decimal="comma")


def test_gaps_are_not_zeros(numbers):
    np.testing.assert_array_equal(numbers("1.5", "", "n/a", "NaN"), [1.5, *[np.nan] * 3])


@pytest.mark.parametrize("cell", ["about 5", "inf", "1e999", "#DIV/0!", "1.2.3", "5,5"])
def test_what_is_no_number_is_refused_with_its_row(numbers, cell):
    with pytest.raises(InputError, match=r"column amount: cannot read .* number \(row 4\)"):
        numbers("1.5", "2.5", cell)


@pytest.mark.parametrize("cells", [("€5", "6 EUR"), ("$5", "AUD 6"), ("5 kr", "SEK 6")])
def test_a_sign_and_its_code_are_one_currency(numbers, cells):
    assert numbers(*cells) == [5, 6]


@pytest.mark.parametrize("cells", [("€5", "$6"), ("£5", "JPY 6"), ("$5", "A$6"), ("5 kr", "€6")])
def test_two_currencies_are_refused(numbers, cells):
    with pytest.raises(InputError, match="more than one currency"):
        numbers(*cells)


def test_only_money_has_a_currency(numbers):
    with pytest.raises(InputError, match="cannot read"):
        numbers("$5", money=False)


@pytest.mark.parametrize(
    ("text", "number"),
    [("52000", 52e3), ("52.000", 52e3), ("52,000", 52e3), ("1 250 000", 1.25e6), ("2e6", 2e6),
     ("6,50", 6.5), ("€6.50", 6.5), ("1.234,56", 1234.56), ("0.125", 0.125)],
)  # fmt: skip
def test_an_option_takes_a_number_as_people_write_it(text, number):
    assert typed_number(text) == number


@pytest.mark.parametrize(("text", "message"), [("1.250", "1250 or 1.2500"), ("lots", "such as")])
def test_a_doubtful_spend_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        typed_number(text, may_be_fine=True)
