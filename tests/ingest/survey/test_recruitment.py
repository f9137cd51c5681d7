"""Who could have answered, and what their answers then mean."""

import math

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.data.customers import Recruited
from surveyclv.ingest.customer_table import customer_table
from surveyclv.questionnaire import loads
from surveyclv.units import MONTH, YEAR

LIST, CURRENT, PURCHASE = Recruited
NOW, LATELY, MIDDLE, OLD = (
    "In the last week",
    "1-12 months ago",
    "1-3 years ago",
    "Over 3 years ago",
)
FIRST_TIME = "This is my first purchase"
DATED = {"as_of": "2025-01-01", "opened": "2015-01-01"}


def history(customers, row):
    names = ("first_min", "first_max", "last_min", "last_max")
    return tuple(getattr(customers, name)[row] for name in names)


def test_the_last_purchase_alone_is_a_list_of_any_age():
    frame = pd.DataFrame({"last_purchase": [LATELY] * 30 + [MIDDLE] * 20 + [OLD] * 5})
    read = sc.read(frame, **DATED)
    assert (history(read, 0), set(read.recruited)) == ((0, 3653, MONTH, YEAR), {LIST})
    assert read.first_max_inferred is None
    read = sc.read(frame)
    assert set(read.first_max) == {4.5 * YEAR}
    assert read.first_max_inferred.all()
    assert "--opened" in " ".join(read.audit.notes)


def test_a_habit_alone_is_from_current_customers_and_needs_no_opening_date(left_out):
    frame = pd.DataFrame({"how_often": ["Weekly", "Monthly", "Never", "I no longer buy", " "]})
    read = sc.read(frame.assign(age=30))
    assert (history(read, 0), set(read.recruited)) == ((0, 10 * YEAR, 0, math.inf), {CURRENT})
    assert left_out(read) == {
        "never bought": [3],
        "no longer a customer": [4],
        "no answer on their purchases": [5],
    }
    assert (read.audit.never_bought, read.answered.strides) == (2, (0,))
    assert "--opened" not in " ".join(read.audit.notes)


def test_whoever_has_stopped_but_gives_a_last_purchase_is_on_the_lowest_rung(responses):
    habits = ["Never", "I no longer buy", "Rarely", "Weekly"]
    read = sc.read(responses((MIDDLE, MIDDLE, 4), how_often=habits))
    assert read.pace_max.tolist() == [26.09] * 3 + [math.inf]


def test_survivors_leave_more_room_for_the_opening():
    frame = pd.DataFrame({"first_purchase": [MIDDLE] * 40 + [OLD] * 20, "count": "0-3"})
    ages = [sc.read(frame, recruited=kind).first_max.max() for kind in ("list", "current")]
    assert ages == [4 * YEAR, 6 * YEAR]


@pytest.mark.parametrize(
    ("heading", "kept"),
    [("How many times have you ordered in the past year?", 3), ("Total number of orders?", 2)],
)
def test_a_current_customer_may_not_have_bought_lately(heading, kept):
    read = sc.read(pd.DataFrame({heading: [0, 2, 2]}))
    assert (len(read), read.has_count.all(), set(read.recruited)) == (kept, True, {CURRENT})


@pytest.mark.parametrize("options", [{}, {"recruited": "purchase"}])
def test_an_option_for_first_timers_makes_the_last_purchase_the_one_before(responses, options):
    frame = responses((FIRST_TIME, FIRST_TIME), (MIDDLE, LATELY), ("Not sure", "Not sure"))
    read = sc.read(frame.assign(timestamp=["2024-12-02", "2024-12-31", "2024-12-30"]), **options)
    assert [history(read, row) for row in (0, 1)] == [(0, 0, 0, 0), (YEAR, 3 * YEAR, MONTH, YEAR)]
    np.testing.assert_array_equal(read.repeat, [0, 1, np.nan])
    assert (set(read.recruited), read.answered.tolist()) == ({PURCHASE}, [29, 0, 1])


def test_never_before_today_is_a_first_purchase():
    frame = pd.DataFrame({"Before today, when did you last order?": ["Never", LATELY]})
    read = sc.read(frame)
    assert (set(read.recruited), read.repeat.tolist()) == ({PURCHASE}, [0, 1])
    assert (history(read, 0), read.audit.never_bought) == ((0, 0, 0, 0), None)


def test_first_timers_who_are_routed_past_the_last_visit_show_that_it_is_the_one_before():
    asked = {"Is this your first visit?": ["Yes", "No"], "When was your last visit?": ["", MIDDLE]}
    read = sc.read(pd.DataFrame(asked))
    assert (set(read.recruited), read.repeat.tolist()) == ({PURCHASE}, [0, 1])
    assert read.last_min.tolist() == [0, YEAR]


def test_another_question_about_todays_visit_shows_where_a_habit_was_asked():
    frame = pd.DataFrame({"How was your visit today?": "Good", "how_often": ["Weekly", "Monthly"]})
    assert set(sc.read(frame).recruited) == {PURCHASE}
    assert set(sc.read(frame, recruited="current").recruited) == {CURRENT}


def test_the_option_alone_makes_it_the_one_before_unless_all_have_just_bought(responses):
    spread = sc.read(responses((MIDDLE, NOW, 5), (MIDDLE, LATELY, 5)), recruited="purchase")
    assert set(spread.last_max) == {7, YEAR}
    just_now = sc.read(responses((MIDDLE, NOW, 19), (MIDDLE, LATELY)), recruited="purchase")
    assert (set(just_now.last_min), set(just_now.last_max)) == ({0}, {math.inf})


def test_wording_for_the_till_does_not_outweigh_lapsed_customers(responses):
    read = sc.read(responses((FIRST_TIME, NOW, 5), (OLD, MIDDLE, 5), (MIDDLE, NOW, 5)))
    assert set(read.recruited) == {LIST}


@pytest.mark.parametrize(
    ("heading", "counts"),
    [
        ("How many times have you bought in the last year?", [0, 2]),
        ("Not counting today, how many times have you bought in the last year?", [1, 3]),
    ],
)
def test_todays_purchase_is_taken_out_of_a_count(heading, counts):
    read = sc.read(pd.DataFrame({heading: [1, 3]}), recruited="purchase")
    assert read.count_min.tolist() == read.count_max.tolist() == counts


@pytest.fixture
def mixed(responses):
    """The last forty have just bought."""
    return responses((OLD, MIDDLE, 20), (MIDDLE, NOW, 40))


@pytest.mark.parametrize(
    ("heading", "ways"),
    [
        ("How did you find this survey?", ("By e-mail", "In store")),
        ("Wie sind Sie zu dieser Umfrage gekommen?", ("E-Mail", "Kassenbon")),
        ("Source", ("Newsletter", "Receipt QR")),
        ("Collector", ("A1", "Tablet 3")),
        ("entry", ("mailing", "checkout page")),
        ("recruited", ("list", "purchase")),
    ],
)
def test_a_column_sets_it_row_by_row(mixed, heading, ways):
    read = sc.read(mixed.assign(**{heading: np.repeat(ways, 30)}), screened="5y")
    assert read.recruited.tolist() == [LIST] * 30 + [PURCHASE] * 30
    assert (read.last_max[29], read.last_max[30]) == (7, math.inf)
    assert (read.screened_days[29], read.screened_days[30]) == (5 * YEAR, math.inf)
    assert read.audit.columns["source"] == heading


@pytest.mark.parametrize("heading", ["Source", "How do you pay?", "How did you find this survey?"])
def test_a_column_is_no_recruitment_if_its_people_had_not_just_bought(mixed, heading):
    ways = np.repeat(["At the till", "Online"], [15, 45])
    read = sc.read(mixed.assign(**{heading: ways}))
    assert set(read.recruited) == {LIST}


def test_a_saved_questionnaire_still_leaves_out_the_till(mixed, left_out):
    frame = mixed.assign(source=np.repeat([1, 4], 30))
    saved = loads('format = 1\nextends = "minimal"')
    assert len(left_out(sc.read(frame, questionnaire=saved))["recruited from a receipt"]) == 30
    assert (sc.read(frame, questionnaire="minimal").recruited == PURCHASE).sum() == 30


@pytest.mark.parametrize(("given", "unsaid"), [(None, np.nan), ("list", 0), ("mailing", 1)])
def test_each_way_of_coming_says_whether_people_chose_to_join(responses, given, unsaid):
    ways = {
        "Email newsletter": 1,
        "The loyalty app": 1,
        "Instagram": 1,
        "Über den Newsletter": 1,
        "A personal invitation": 0,
        "Survey panel": 0,
        "QR code on my receipt": 0,
        "Email": unsaid,
        "An e-mail, text or letter invited me": unsaid,
    }
    frame = responses((MIDDLE, NOW, 27), **{"How did you find this survey?": [*ways] * 3})
    read = sc.read(frame, recruited=given, **DATED)
    for each in (read, sc.read(frame, mapping=read.audit.mapping, **DATED)):
        np.testing.assert_array_equal(each.volunteered, [*ways.values()] * 3)
        assert list(each.recruited) == [PURCHASE if "QR" in way else LIST for way in ways] * 3
    assert f"{18 if unsaid == 1 else 12} rows are read as from a mailing" in str(read.audit.notes)
    np.testing.assert_array_equal(sc.read(customer_table(read)).volunteered, read.volunteered)


def test_a_mailing_list_has_no_lapsed_customers_unless_they_could_say_so(responses):
    habits = pd.DataFrame({"how_often": ["Weekly", "Monthly"] * 3})
    asked = responses((MIDDLE, LATELY, 6), **{"How did you find this survey?": "Newsletter"})
    for read in (sc.read(habits, recruited="mailing"), sc.read(asked, recruited="current")):
        assert (set(read.recruited), set(read.volunteered)) == ({CURRENT}, {1})


def test_where_a_customer_was_won_is_not_how_they_came_to_the_survey(responses):
    frame = responses((MIDDLE, LATELY, 9), Source=["Newsletter", "Google", "A friend"] * 3)
    assert np.isnan(sc.read(frame, **DATED).volunteered).all()


@pytest.mark.parametrize(("strangers", "volunteered"), [(2, np.nan), (40, 0)])
def test_a_panel_is_a_fair_sample(responses, strangers, volunteered):
    read = sc.read(responses((MIDDLE, LATELY, 40), ("Never", "Never", strangers)), **DATED)
    np.testing.assert_array_equal(read.volunteered, volunteered)


def test_records_are_no_survey_however_rough_their_dates(responses):
    frame = responses(("before 2020", "Q1 2023", 5), ("2022", "Q2 2024", 5))
    assert sc.read(frame, **DATED).design.remembered_share == 1
    read = sc.read(frame, recruited="records", **DATED)
    assert read.audit.in_numbers() == ["10 customers"]
    for each in (read, sc.read(customer_table(read))):
        assert (each.design.remembered_share, each.design.is_survey) == (0, False)
        assert set(each.volunteered) == {0}
    with pytest.raises(sc.InputError, match="no last purchase"):
        sc.read(pd.DataFrame({"how_often": ["Weekly", "Monthly"]}), recruited="records")
