"""Columns beside our questions that change who counts, or only look like the spend."""

import numpy as np
import pandas as pd
import pytest

from surveyclv import InputError, read

ANSWERS = [
    ("1-2 years ago", "Less than 6 months ago", 20),
    ("Over 2 years ago", "6-12 months ago", 20),
]


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [("Attention check", "Passed", "Failed"), ("speeder_flag", 0, 1), ("QC passed", "Yes", "No")],
)
def test_invalid_responses_are_left_out(responses, left_out, heading, good, bad):
    survey = responses(*ANSWERS, **{heading: [bad] * 2 + [good] * 38})
    assert left_out(read(survey)) == {f'marked as invalid by "{heading}"': [1, 2]}
    assert len(read(survey, where=f"{heading}!=")) == 40


def test_a_screener_may_stand_after_our_questions(responses):
    screener = {"Have you ever bought from us?": ["Yes"] * 40 + ["No"] * 10}
    assert read(responses(*ANSWERS, ("", "", 10), **screener)).audit.never_bought == 10


@pytest.mark.parametrize(
    "heading",
    [
        "How much do you spend per order at other roasters?",
        "¿Cuánto gasta por compra en otras cafeterías?",
        "What do you spend in a typical shop, across all supermarkets?",
        "How many loyalty points do you usually spend per order?",
    ],
)
def test_another_spend_is_not_ours(responses, heading):
    assert "spend" not in read(responses(*ANSWERS, **{heading: range(20, 60)})).audit.columns


def test_dollars_and_cents_are_dollars(responses):
    spend = {"How much, in dollars and cents, do you spend per order?": 24.5}
    assert (read(responses(*ANSWERS, **spend)).spend_min == 24.5).all()


def survey_of(responses, heading, cells, main="When did you last buy from us?"):
    return responses(*ANSWERS, **{heading: cells}).rename(columns={"last_purchase": main})


@pytest.mark.parametrize(
    ("main", "heading", "is_used"),
    [
        ("When did you last shop at Acme?", "How much do you spend per visit at Zenith?", False),
        ("When did you last shop at Acme?", "How much do you spend per visit at Acme?", True),
        ("When did you last buy from us?", "How much do you spend per visit at Zenith?", False),
        ("Wann haben Sie zuletzt bei Acme gekauft?", "Was zahlen Sie je Kauf bei Zenith?", False),
        ("When did you last buy from us?", "How much does your partner spend per order?", False),
        ("When did you last buy from us?", "¿Cuánto gasta su pareja en cada compra?", False),
        ("When did you last buy from us?", "How much do you and your partner spend?", True),
        ("When did you last buy from us?", "If we moved, what would you typically spend?", False),
        ("When did you last buy from us?", "If you bought, how much did you spend?", True),
        ("When did you last buy from us?", "What does a normal order come to, in euros?", True),
    ],
)
def test_the_spend_is_the_respondents_own_with_us(responses, main, heading, is_used):
    audit = read(survey_of(responses, heading, range(20, 60), main)).audit
    assert ("spend" in audit.columns) == is_used
    assert is_used or any("--spend-column 3" in note for note in audit.notes)


def test_sums_of_money_under_an_unknown_heading_are_pointed_out(responses):
    heading = "How dear is your typical order?"
    audit = read(survey_of(responses, heading, range(20, 60))).audit
    assert "spend" not in audit.columns
    assert any("--spend-column 3" in note for note in audit.notes)
    with pytest.raises(InputError, match="--spend-column 3"):
        read(survey_of(responses, heading, ["$20", "$35"] * 20))


def test_a_question_is_known_by_its_number_too(responses):
    months = {"Q1. Month of first order": "March 2020", "Q2. Month of last order": "May 2023"}
    found = read(pd.DataFrame({"Completed": ["2024-02-13"] * 40, **months}))
    assert str(found.as_of) == "2024-02-13"


def test_statuses_that_are_kept_beside_complete_are_named(responses):
    status = ["Quality terminate"] * 2 + ["Over quota"] * 3 + ["Complete"] * 35
    found = read(responses(*ANSWERS, Disposition=status))
    assert len(found) == 38
    assert any('"Over quota" (3) are used' in note for note in found.audit.notes)


def test_a_questions_number_is_no_part_of_its_wording():
    months = {"Q1_months_since_first_order": range(10, 50), "Q2_months_since_last_order": range(40)}
    found = read(pd.DataFrame({**months, "Q3_avg_order_usd": 25}))
    assert set(found.audit.columns) == {"first_purchase", "last_purchase", "spend"}


def test_the_screened_out_are_left_out_after_non_buyers_are_counted(responses, left_out):
    status = ["Screened out"] * 2 + ["Complete"] * 38 + ["Screened out"] * 10
    found = read(responses(*ANSWERS, ("Never", "Never", 10), Disposition=status))
    assert left_out(found)['marked as invalid by "Disposition"'] == [1, 2]
    assert found.audit.never_bought == 10


@pytest.fixture
def customer_list():
    orders = np.arange(40) % 8 + 1
    last = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(40) * 7, "D")
    first = last - pd.to_timedelta(30 * (orders - 1), "D")
    return pd.DataFrame({"First order": first, "Last order": last, "Orders": orders})


@pytest.mark.parametrize("is_total", [True, False])
def test_a_lists_order_value_is_a_total_if_it_rises_with_the_orders(customer_list, is_total):
    customer_list["Order value"] = 30 * customer_list["Orders"] ** is_total
    assert (np.isinf(read(customer_list).spend_days) == is_total).all()


def test_scores_beside_a_lists_dates_are_passed_over(customer_list):
    scores = np.minimum(customer_list.pop("Orders"), 5)
    found = read(customer_list.assign(Recency=scores, Frequency=scores))
    assert set(found.audit.columns) == {"first_purchase", "last_purchase"}


def test_a_word_for_a_purchase_may_be_cut_short(responses):
    survey = responses(("1-2 years ago", "Under 6 months ago", 9), ("2-5 years", "6-12 months", 9))
    short = survey.rename(columns={"last_purchase": "last_purch"})
    assert read(short).audit.columns["last_purchase"] == "last_purch"


def test_a_platforms_stamp_dates_responses_whose_headings_are_no_questions(responses):
    survey = responses(("March 2023", "May 2025", 9), ("June 2024", "April 2025", 9))
    dated = read(survey.assign(**{"Completion time": "2025-06-30 10:15"}))
    assert str(dated.as_of) == "2025-06-30"


def test_a_question_that_may_be_the_first_purchase_is_asked_about(responses):
    survey = responses(*ANSWERS)
    survey.columns = ["When did you discover our café?", *survey.columns[1:]]
    with pytest.raises(InputError, match="Is it the first purchase"):
        read(survey)


def test_a_price_in_whole_numbers_is_asked_about(responses):
    with pytest.raises(InputError, match="Which column says what they spend"):
        read(survey_of(responses, "Usual price", range(20, 60)))
