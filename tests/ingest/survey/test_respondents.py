import math
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.model.model import Model
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.records import blocks_of
from surveyclv.questionnaire import loads
from surveyclv.units import MONTH, YEAR

NEW, MIDDLE, OLD = "Less than 1 year ago", "1 to 3 years ago", "More than 3 years ago"


def bounds(customers, row):
    names = ("first_min", "first_max", "last_min", "last_max")
    return tuple(getattr(customers, name)[row] for name in names)


def test_awkward_respondents_are_each_accounted_for(responses, left_out):
    read = sc.read(
        responses(
            (MIDDLE, "Don't remember"),
            ("Don't remember", MIDDLE),
            ("", "Never"),
            (NEW, MIDDLE),
            ("", ""),
            (OLD, NEW, 20),
            weight=[1, 1, 2.5, *[1] * 22],
        ),
        as_of="2025-01-01",
        opened="2020-01-01",
    )
    assert left_out(read) == {
        "never bought": [3],
        "no answer on the first or last purchase": [5],
        "last purchase before the first": [4],
    }
    assert bounds(read, 0) == (YEAR, 3 * YEAR, 0, math.inf)
    assert bounds(read, 1) == (0, 1827, YEAR, 3 * YEAR)
    assert bounds(read, 2) == (3 * YEAR, 1827, 0, YEAR)
    assert (read.audit.never_bought, read.audit.rows_used, len(read)) == (2.5, 22, 22)
    label = next(r for r in read.audit.labels if (r.role, r.label) == ("first_purchase", MIDDLE))
    assert (label.low, label.high, label.rows) == (YEAR, 3 * YEAR, 1)


def test_the_opening_date_extends_the_neighbouring_band(responses):
    frame = responses((NEW, NEW, 70), (MIDDLE, NEW, 40), (OLD, NEW, 30))
    read = sc.read(frame, as_of="2025-01-01")
    assert read.first_max[-1] == pytest.approx(4.5 * YEAR)
    assert read.first_max_inferred.tolist() == [False] * 110 + [True] * 30
    assert "2020-07-02" in " ".join(read.audit.notes)
    assert read.audit.never_bought is None


def test_a_first_purchase_is_also_the_last(responses):
    read = sc.read(
        responses(
            ("This is my first purchase", MIDDLE),
            (MIDDLE, "I have only bought once"),
            ("This is my first purchase", ""),
            ("Today was my first time", ""),
            (NEW, NEW),
        )
    )
    assert [bounds(read, row)[:2] for row in range(4)] == [
        *[(YEAR, 3 * YEAR)] * 2,
        (0, YEAR),
        (0, 1),
    ]
    assert read.last_max[:4].tolist() == read.first_max[:4].tolist()
    assert read.repeat[:4].tolist() == [0] * 4


def test_each_response_counts_back_from_its_own_day(responses):
    stamps = ["2024-04-10 23:00", "2024-05-10 08:00", "2024-03-20 12:00"]
    read = sc.read(responses(("March 2024", "2024-03-15", 3), timestamp=stamps))
    assert [bounds(read, row) for row in range(3)] == [
        (10, 41, 26, 26),
        (40, 71, 56, 56),
        (0, 20, 5, 5),
    ]
    assert read.audit.as_of == date(2024, 5, 10)


def test_months_that_a_spreadsheet_stored_as_dates_stay_months(responses, assert_same):
    cells, texts = (
        sc.read(responses(*((month(m), "Within 1 month") for m in (1, 2, 3))), as_of="2024-06-30")
        for month in (lambda m: datetime(2024, m, 1), lambda m: f"{m:02}/2024")
    )
    assert_same(cells, texts)


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ([(NEW, OLD, 9), (NEW, NEW, 9)], {}, "columns may be swapped"),
        ([("2020", NEW)], {}, "--as-of"),
        ([("2030", NEW, 9)], {"as_of": "2025-01-01"}, "after the as-of date"),
        ([(OLD, NEW, 9)], {}, "Give --opened"),
        ([(OLD, NEW, 9)], {"as_of": "2025-01-01", "opened": "2024-01-01"}, "earlier --opened"),
        ([(NEW, NEW, 90), (NEW, "Ages ago", 4)], {}, r'"Ages ago".*rows 91, 92.*--save-mapping'),
        ([("1", "2"), ("3", "1")], {}, "look like codes"),
        ([(NEW, "<1"), (NEW, "1-3")], {}, "without a unit"),
        ([(NEW, "<1"), (NEW, "03-Jun")], {}, "a spreadsheet made a date"),
        ([(NEW, "<1"), (NEW, datetime(2024, 6, 3))], {}, "a spreadsheet made a date"),
        ([(NEW, f"word{n}") for n in range(10_001)], {}, "over 10,000 different answers"),
    ],
)
def test_what_would_be_a_guess_is_refused(responses, answers, options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.read(responses(*answers), **options)


def test_stray_answers_are_counted_and_not_repeated(responses):
    strays = ["ask Pat Example", "pat@example.org", "Never, says Pat", "never stopped"]
    read = sc.read(responses((MIDDLE, NEW, 200), *((MIDDLE, stray) for stray in strays)))
    assert bounds(read, -1)[2:] == (0, math.inf)
    assert (len(read), "(4)" in " ".join(read.audit.notes)) == (204, True)
    assert "pat" not in repr(read.audit).lower()


def test_overlapping_options_draw_a_note(responses):
    read = sc.read(responses(("1 to 6 years", NEW, 5), ("Over 3 years", NEW, 5)))
    assert "overlap" in " ".join(read.audit.notes)


def test_two_candidates_are_not_guessed_between(responses):
    frame = responses((MIDDLE, NEW), (MIDDLE, MIDDLE)).rename(
        columns={"last_purchase": "When did you last buy online?"}
    )
    frame["When did you last buy online? - Other - Text"] = ""
    frame["Last order type"] = "Gift"
    assert sc.read(frame).audit.columns["last_purchase"] == "When did you last buy online?"
    frame["When did you last buy in a store?"] = NEW
    with pytest.raises(sc.InputError, match="--last-column"):
        sc.read(frame)
    assert sc.read(frame, last_column="2").last_min.tolist() == [0, YEAR]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("repeat", [True, False]),
        ("repeat", ["1", "0"]),
        ("repeat", ["Y", "N"]),
        ("repeat", ["More than once", "Only once"]),
        ("Was this your first order?", ["No", "Yes"]),
        ("Haben Sie mehr als einmal gekauft?", ["Ja", "Nein"]),
    ],
)
def test_more_than_once(responses, heading, cells):
    assert sc.read(responses((NEW, NEW, 2), **{heading: cells})).repeat.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("heading", "days"),
    [
        ("count", YEAR),
        ("How many times have you bought in the last 6 months?", 6 * MONTH),
        ("How many times have you bought from us?", math.inf),
    ],
)
def test_a_count_covers_the_period_that_was_asked(responses, heading, days):
    read = sc.read(responses((MIDDLE, NEW), **{heading: "3-5"}))
    assert (read.count_min[0], read.count_max[0], read.counted_days[0]) == (3, 5, days)


def test_a_count_is_dropped_just_where_no_history_fits_it(responses):
    bands = ["Under 6 months", "6 to 18 months", "18 to 36 months", "Don't know"]
    pairs = [(first, last) for i, first in enumerate(bands) for last in {*bands[: i + 1], bands[3]}]
    frame = responses(*pairs).merge(pd.DataFrame({"repeat": ["yes", "no", ""]}), how="cross")
    fitting = responses((NEW, NEW, 100), repeat="no", count=1)
    for count in (0, 1, 2):
        read = sc.read(pd.concat([frame.assign(count=count), fitting]))
        facts = ("first_min", "first_max", "last_min", "last_max", "repeat")
        for row in range(len(read) - len(fitting)):
            known = {name: getattr(read, name)[row] for name in facts}
            one = sc.Customers.of(**known, count_min=count, count_max=count, counted_days=YEAR)
            assert read.has_count[row] == can_be_scored(one)
        assert "contradict the dates" in " ".join(read.audit.notes)


def can_be_scored(customers):
    try:
        return bool(list(blocks_of(Model(ParetoNBD()), customers)))
    except sc.InputError:
        return False


def test_spend_is_banded_exact_or_unknown(responses):
    read = sc.read(responses((NEW, NEW, 5), spend=["Under €20", "€20+", "€12.50", "", "Not sure"]))
    np.testing.assert_array_equal(read.spend_min, [0, 20, 12.5, np.nan, np.nan])
    np.testing.assert_array_equal(read.spend_max, [20, np.inf, 12.5, np.nan, np.nan])


def test_a_screened_survey_by_segment(responses, left_out):
    frame = responses((MIDDLE, NEW, 2), (MIDDLE, MIDDLE), region=["N", "", "S"])
    read = sc.read(frame, screened="12m", by="Region")
    assert left_out(read) == {"no purchase in the screened period": [3]}
    assert (read.screened_days.tolist(), read.segment.tolist()) == ([YEAR] * 2, ["N", "(blank)"])


def test_a_questionnaire_names_exclusions_and_columns(responses, left_out):
    questionnaire = loads("""
        format = 1
        [questions]
        id.column = "ref"
        check = { column = "Q9", options = ["Blue"], leave_out_others = "inattentive" }
        last_purchase.options = [{ label = "Right now", leave_out = "at the till" }]
    """)
    frame = responses(
        (NEW, NEW, 2), (NEW, "Right now"), Q9=["blue", "Red", "Blue"], ref=list("abc")
    )
    read = sc.read(frame, questionnaire=questionnaire)
    assert (read.id.tolist(), left_out(read)) == (["a"], {"inattentive": [2], "at the till": [3]})
    with pytest.raises(sc.InputError, match='a column "Q9"'):
        sc.read(frame.drop(columns="Q9"), questionnaire=questionnaire)


def test_a_question_that_nobody_answered_is_refused(responses):
    with pytest.raises(sc.InputError, match="column last_purchase: nobody answered"):
        sc.read(responses((NEW, "", 20)))


def test_a_phone_number_is_no_spend(responses):
    read = sc.read(responses((MIDDLE, NEW, 100), spend=[*range(1, 100), 5551234]))
    assert np.isnan(read.spend_min).tolist() == [False] * 99 + [True]


@pytest.mark.parametrize("address", ["{}@example.org", "192.0.2.{}"])
def test_an_id_that_is_an_address_is_shown_only_on_request(responses, address):
    ids = [address.format(number) for number in (1, 2, 2)]
    frame = responses((MIDDLE, NEW, 3), id=ids)
    assert sc.read(frame).id.tolist() == [1, 2]
    assert sc.read(frame, id_column="id").id.tolist() == ids[:2]
