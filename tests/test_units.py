import pytest

from surveyclv import InputError
from surveyclv.units import describe_span, parse_share, parse_span


@pytest.mark.parametrize(
    ("span", "days", "described"),
    [
        ("90d", 90, "90 days"),
        ("39w", 273, "39 weeks"),
        ("12m", 365.25, "12 months"),
        (" 1 Year ", 365.25, "12 months"),
        ("5y", 1826.25, "5 years"),
        ("1.5y", 547.875, "18 months"),
        ("1 day", 1, "1 day"),
    ],
)
def test_a_span_carries_its_unit(span, days, described):
    assert parse_span(span, "--horizon") == days
    assert describe_span(days) == described


@pytest.mark.parametrize("span", ["12", 12, "", "m", "-3m", "3h", "0d", "201y", "nan y"])
def test_a_bad_span_names_its_option(span):
    with pytest.raises(InputError, match="--horizon"):
        parse_span(span, "--horizon")


@pytest.mark.parametrize("share", [0.1, "0.1", "10%", " 10 % ", "0,1"])
def test_spellings_of_a_tenth(share):
    assert parse_share(share, "--discount") == 0.1


def test_a_bare_one_is_ambiguous_where_one_percent_is_likelier():
    assert parse_share(1, "--margin", may_be_whole=True) == 1
    with pytest.raises(InputError, match=r"Write 1% or 0\.01"):
        parse_share(1, "--discount")


def test_a_bare_ten_is_ambiguous():
    with pytest.raises(InputError, match=r"--discount 10 is ambiguous. Write 10% or 0\.1"):
        parse_share("10", "--discount")


@pytest.mark.parametrize("share", ["-0.1", "101%", "500", "nan", "inf", "a lot", ""])
def test_what_is_no_share_is_refused(share):
    with pytest.raises(InputError, match="not a share from 0 to 1"):
        parse_share(share, "--margin")
