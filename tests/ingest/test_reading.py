import hashlib

import pytest

from surveyclv import InputError, read
from surveyclv.ingest.text import mask, quote, tidy

LOG = "customer_id,date\na,2024-01-01\nb,2024-02-01\n"


@pytest.mark.parametrize(
    ("text", "options", "kind"),
    [
        (LOG, {}, "log"),
        ("Customer ID , DATE\na,2024-01-01\n", {}, "log"),
        ("Frequency,Recency,T\n1,2,3\n", {"unit": "day"}, "summary"),
        ("n,a,b\n1,2,3\n", {"unit": "day", "t_x_column": "a", "age_column": 3}, "summary"),
        (
            "customer_id,date,first_purchase,last_purchase\na,2024-05-01,2023-01-01,2024-01-01\n",
            {},
            "survey",
        ),
    ],
)
def test_the_kind_is_recognised(save, text, options, kind):
    audit = read(save(text), **options).audit
    assert (audit.kind, audit.checksum) == (kind, hashlib.sha256(text.encode()).hexdigest())


def test_an_unknown_kind_lists_the_columns_and_what_each_kind_needs(save):
    with pytest.raises(
        InputError, match=r'(?s)"colour" \(1\), "size" \(2\).*--last-column.*--id-column'
    ):
        read(save("colour,size\nred,3\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"asof": "2024-01-01"}, "Did you mean as_of"),
        ({"as_of": "01/02/2024"}, "--as-of: .* year first"),
        ({"as_of": "2024-01-01", "opened": "2025-01-01"}, "--opened 2025-01-01 is after"),
        ({"kind": "table"}, "--kind must be one of"),
        ({"encoding": "klingon"}, "is not an encoding"),
        ({"unit": "week"}, "no use for --unit"),
        ({"date_column": "when"}, '--date-column "when" matches no column'),
    ],
)
def test_a_bad_option_is_named(save, options, message):
    with pytest.raises(InputError, match=message):
        read(save(LOG), **options)


def test_columns_of_one_name_need_a_choice_only_if_they_differ(save):
    assert len(read(save("customer_id,date,date\na,2024-01-01,2024-01-01\n"))) == 1
    path = save("customer_id,date,date\na,2024-01-01,2024-02-01\n")
    with pytest.raises(InputError, match=r"--date-column 2\n.*--date-column 3"):
        read(path)
    assert read(path, date_column="3").audit.as_of.month == 2


def test_text_is_tidied_for_reading():
    assert tidy("<b>3&nbsp;to 6</b>\n months\u200b\x1b[31m ") == "3 to 6 months"
    assert tidy("<3 months or >1 year") == "<3 months or >1 year"


@pytest.mark.parametrize(
    "detail", ["ann@example.com", "192.0.2.17", "2001:db8:0:1::7", "48.85837, 2.29448"]
)
def test_messages_hide_personal_details(detail):
    assert quote(f"see {detail} now") == '"see [hidden] now"'


@pytest.mark.parametrize("text", ["1.000.000.000", "10:30:15", "31.03.2024", "3 @ 5.50"])
def test_numbers_and_times_are_not_hidden(text):
    assert mask(text) == text
