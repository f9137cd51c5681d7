"""Each column gets the role that its heading, its values and the rest of the file bear out."""

import math

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.questionnaire import loads
from surveyclv.simulation import Business, simulate_population, simulate_survey
from surveyclv.units import MONTH, WEEK, YEAR

NEW, MIDDLE, OLD = "Less than 1 year ago", "1 to 3 years ago", "More than 3 years ago"
HABITS = ["Daily", "Weekly", "Monthly", "Rarely"]
VAGUE = ["Always", "Often", "Sometimes", "Never"]
YEARS = ["Under 1 year", "1-2 years", "2-5 years", "Over 5 years"]
MONEY = ["Under $20", "$20-$50", "$50-$100", "Over $100"]


def survey(columns):
    return pd.DataFrame({heading: list(cells) * 5 for heading, cells in columns.items()})


def notes(customers):
    return " ".join(customers.audit.notes)


@pytest.fixture(scope="module")
def simulated():
    people = simulate_population(600, Business.like_cdnow(r=2, beta=60))
    table = simulate_survey(people).table()[["first_purchase", "last_purchase"]]
    return people, table


@pytest.mark.parametrize(
    "heading",
    [
        *("VisitFreq", "purchasefrequency", "Frequency of Purchases", "Q7", "I shop online"),
        *("How.often.do.you.order.", "5. How often do you get a takeaway?", "Einkaufshäufigkeit"),
        *(
            "¿Con qué frecuencia nos visita?",
            "Wie oft kaufen Sie bei uns ein?",
            "Frequência de compra",
        ),
        *("À quelle fréquence venez-vous ?", "Quanto spesso ordina?", "Hoe vaak bestelt u?"),
    ],
)
def test_a_habit_is_found_among_others_like_it(heading):
    others = {
        "Browsing_Frequency": HABITS[::-1],
        "Cart_Completion_Frequency": VAGUE,
        "How often do you read reviews before buying?": HABITS[::-1],
        "How often do you cook?": HABITS[::-1],
        "How often would you visit a new branch?": HABITS[::-1],
        "Membership": YEARS,
    }
    assert sc.read(survey(others | {heading: HABITS})).audit.columns == {"how_often": heading}


def test_the_habit_nearest_to_the_surveys_subject_is_taken_and_its_rival_named():
    asked = {"How often do you drink coffee?": HABITS[::-1], "How often do you visit Acme?": HABITS}
    read = sc.read(survey(asked))
    assert read.audit.columns["how_often"] == "How often do you visit Acme?"
    assert 'not "How often do you drink coffee?"' in notes(read)


def test_columns_with_an_equal_claim_are_asked_about_if_their_answers_differ():
    asked = {"How often do you drink coffee?": HABITS, "How often do you visit Acme?": HABITS}
    rival = "How often do you visit Zenith?"
    assert "For another column" in notes(sc.read(survey(asked | {rival: HABITS[::-1]})))
    with pytest.raises(sc.InputError, match=r"--how-often-column 3 .*Zenith.* purchases a year"):
        sc.read(survey(asked | {rival: ["Monthly", "Rarely"] * 2}))


def test_an_unknown_verb_needs_the_word_of_another_question():
    often, long = "How often do you send money?", "How long have you been sending money?"
    assert set(sc.read(survey({often: HABITS, long: YEARS})).audit.columns.values()) == {
        often,
        long,
    }
    with pytest.raises(sc.InputError, match=r"(?s)may not be about buying.*--how-often-column 1"):
        sc.read(survey({often: HABITS}))


@pytest.mark.parametrize(
    "heading", ["When did you first stumble on Acme?", "How many years have you been a nurse?"]
)
def test_a_date_that_may_be_the_first_purchase_is_asked_about(heading):
    frame = survey({"how_often": HABITS, heading: YEARS})
    with pytest.raises(sc.InputError, match=r"--first-column 2 +20 answers, on average"):
        sc.read(frame)
    assert sc.read(frame, first_column=2).first_min.max() == 5 * YEAR
    assert "first_purchase" not in sc.read(frame, first_column="none").audit.columns


@pytest.mark.parametrize(
    ("role", "heading", "cells"),
    [
        ("last_purchase", "When's the last time you dropped in at Acme's?", YEARS),
        ("how_often", "How often do you (or anyone sharing your flat) order from Acme?", HABITS),
        ("how_often", "Fréquence_Consom", ["1 fois par semaine", "1 fois par mois"] * 2),
    ],
)
def test_a_lone_question_in_everyday_words_is_found(role, heading, cells):
    assert sc.read(survey({heading: cells})).audit.columns == {role: heading}


@pytest.mark.parametrize("heading", ["Supporter ID", "Patient no"])
def test_any_word_for_a_customer_heads_their_ids(responses, heading):
    assert sc.read(responses((MIDDLE, NEW, 2), **{heading: ["D1", "D2"]})).id.tolist() == [
        "D1",
        "D2",
    ]


@pytest.mark.parametrize(
    ("heading", "cells", "is_used"),
    [
        ("How often do you shop at Zenith?", HABITS, False),
        ("How long have you been using a smartphone?", YEARS, False),
        ("Without looking it up, when did you first shop?", YEARS, True),
        ("When did you first shop for a sofa?", YEARS, False),
        ("How much do you spend on groceries each week?", MONEY, False),
        ("How long have you been a member of the loyalty club?", YEARS, True),
    ],
)
def test_a_question_on_another_subject_is_never_used_in_silence(heading, cells, is_used):
    read = sc.read(survey({"When did you last shop at Acme?": YEARS[:1] * 4, heading: cells}))
    assert (heading in read.audit.columns.values()) == is_used
    assert "something else" in notes(read)


def test_none_is_a_column_for_doing_without(responses):
    frame = responses((MIDDLE, NEW, 4), how_often=HABITS)
    assert not sc.read(frame, how_often_column="none").has_pace.any()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"How old are you?": YEARS}, 'none of the questions.*"How often do you buy\\?"'),
        ({"How long have you been a customer?": YEARS}, "only how long.*When did you last buy"),
        ({"How often do you shop?": VAGUE}, 'no answer gives a rate.*"About once a month"'),
        ({"How often do you shop?": "1234"}, "look like codes"),
    ],
)
def test_a_survey_that_cannot_show_a_pace_is_told_what_to_ask(columns, message):
    with pytest.raises(sc.InputError, match=message):
        sc.read(survey(columns))


def test_a_vague_habit_beside_the_dates_is_set_aside(responses):
    read = sc.read(responses((MIDDLE, NEW, 4), how_often=VAGUE))
    assert (len(read), read.has_pace.any(), "gives a rate" in notes(read)) == (4, False, True)


def test_in_format_1_a_question_called_how_often_could_be_any_screener(responses):
    saved = loads(
        'format = 1\nquestions.how_often.options = ["A", { label = "B", leave_out = "b" }]'
    )
    assert (
        len(sc.read(responses((MIDDLE, NEW, 3), how_often=list("AAB")), questionnaire=saved)) == 2
    )


@pytest.mark.parametrize(
    ("heading", "days"),
    [
        ("On average, how much would you spend with us per visit?", 0),
        ("How much did you spend in total on your last order?", 0),
        ("In the past year, how much did you spend per order?", 0),
        ("AverageSpend", 0),
        ("How much do you spend annually with us?", YEAR),
        ("How much do you spend in an average week?", WEEK),
        ("How much did you spend in the last 6 months?", 6 * MONTH),
        ("monthly_spend", MONTH),
        ("Amount spent", math.inf),
        ("How much have you spent with us?", math.inf),
        ("¿Cuánto gasta al mes?", MONTH),
        ("Wie viel geben Sie jährlich bei uns aus?", YEAR),
        ("Gesamtumsatz", math.inf),
        ("Combien dépensez-vous par an ?", YEAR),
        ("Quanto você gasta por semana?", WEEK),
        ("Quanto ha speso in totale?", math.inf),
        ("Hoeveel geeft u maandelijks uit?", MONTH),
    ],
)
def test_a_spend_comes_with_its_period(responses, heading, days):
    read = sc.read(responses((MIDDLE, NEW, 4), **{heading: MONEY}))
    assert (read.spend_min.tolist(), set(read.spend_days)) == ([0, 20, 50, 100], {days})


def test_a_spends_period_may_be_in_its_labels(responses):
    read = sc.read(responses((MIDDLE, NEW, 4), spend=[f"{band} a month" for band in MONEY]))
    assert (read.spend_min.tolist(), set(read.spend_days)) == ([0, 20, 50, 100], {MONTH})


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("How much would you pay for delivery?", [5, 10, 15, 20]),
        ("¿Cuánto pagaría por una suscripción?", [5, 10, 15, 20]),
        ("How much do you spend at other stores?", MONEY),
        ("How much time do you spend on a visit?", [5, 10, 15, 20]),
        ("How much have you spent this year?", MONEY),
        ("On a scale of 1-5, how often do you order the wrong size?", [1, 2, 3, 4]),
        ("How many times have you ordered since March?", [1, 2, 3, 4]),
        ("How many times do you shop with us?", [1, 2, 3, 4]),
        ("Number of items in your last order", [1, 2, 3, 4]),
        ("orders_online", [1, 2, 3, 4]),
        ("How many orders were damaged in the last year?", [1, 2, 3, 4]),
        ("How often did you shop before the pandemic?", HABITS),
        ("Preferred delivery frequency", HABITS),
        ("Subscription", ["Monthly", "Yearly"] * 2),
        ("What is your monthly household budget?", MONEY),
        ("Did you use a voucher on your first purchase?", ["Yes", "No"] * 2),
        ("Did a friend help with your first order?", ["Yes", "No"] * 2),
    ],
)
def test_a_question_about_something_else_gets_no_role(responses, heading, cells):
    read = sc.read(responses((MIDDLE, NEW, 4), **{heading: cells}))
    assert set(read.audit.columns) == {"first_purchase", "last_purchase"}


def test_the_dates_show_that_a_plain_count_is_of_all_purchases(simulated):
    people, table = simulated
    assert set(sc.read(table.assign(count=people.repeats + 1)).counted_days) == {math.inf}
    assert set(sc.read(table.assign(count=people.count_within(YEAR))).counted_days) == {YEAR}


@pytest.mark.parametrize(
    ("role", "heading", "cell"),
    [
        ("count", "How many orders did you place in the past year?", 0),
        ("repeat", "Repeat buyer?", "No"),
    ],
)
def test_a_reading_that_much_of_the_file_contradicts_is_not_used(simulated, role, heading, cell):
    frame = simulated[1].assign(**{heading: cell})
    read = sc.read(frame)
    assert (len(read), role in read.audit.columns) == (600, False)
    assert "contradict the dates" in notes(read)
    with pytest.raises(sc.InputError, match=f"(?s)contradict the dates.*--{role}-column none"):
        sc.read(frame, **{f"{role}_column": heading})


def test_a_spend_that_rises_with_the_count_is_a_total(simulated):
    people, table = simulated
    table, count = table.assign(orders=people.repeats + 1), people.repeats + 1
    assert set(sc.read(table.assign(spending=people.mean_spend * count)).spend_days) == {math.inf}
    assert set(sc.read(table.assign(spending=people.mean_spend)).spend_days) == {0}


def test_the_plain_name_spend_is_one_purchases_whatever_its_values(simulated):
    people, table = simulated
    table = table.assign(orders=people.repeats + 1, spend=people.mean_spend * (people.repeats + 1))
    read = sc.read(table)
    assert (set(read.spend_days), "--spend-period all" in notes(read)) == ({0}, True)
    assert set(sc.read(table, spend_period="all").spend_days) == {math.inf}


def test_two_spellings_of_the_top_band_both_stay_open():
    bands = ["Under 10", "11-30", "31 or more", "32 or more"]
    read = sc.read(survey({"How many orders in the past year?": bands}))
    assert read.count_max[:4].tolist() == [10, 30, math.inf, math.inf]


def test_not_applicable_from_many_who_did_buy_is_asked_about(responses):
    assert len(sc.read(responses((MIDDLE, NEW, 18), (MIDDLE, "N/A", 2)))) == 20
    frame = responses((MIDDLE, NEW, 6), (MIDDLE, "N/A", 14))
    with pytest.raises(sc.InputError, match=r'"N/A".*only once, never or long ago.*--save-mapping'):
        sc.read(frame)
    assert sc.draft(frame).unread["last_purchase"] == ["N/A"]


def test_a_question_that_two_branches_ask_is_joined(responses, assert_same, tmp_path):
    whole = responses((MIDDLE, NEW, 9), (OLD, MIDDLE))
    is_first = whole.index < 9
    branches = {
        "When did you last buy?": whole.last_purchase.where(is_first),
        "When did you last buy?.1": whole.last_purchase.mask(is_first),
    }
    frame = whole.drop(columns="last_purchase").assign(**branches)
    assert_same(sc.read(frame), sc.read(whole))
    assert_same(sc.read(frame, questionnaire=sc.draft(frame).questionnaire), sc.read(whole))


def test_a_lists_last_order_wins_over_one_channels():
    dates = {
        "first_order": "2020-01-15",
        "last_order_online": "2021-02-20",
        "last_order": "2022-03-04",
    }
    audit = sc.read(pd.DataFrame([dates | {"orders_online": 3, "orders_offline": 2}])).audit
    assert ("count" in audit.columns, "one way of buying" in " ".join(audit.notes)) == (False, True)
    assert (audit.columns["last_purchase"], audit.kind_name) == ("last_order", "a customer list")


@pytest.mark.parametrize("heading", ["final_weight", "WgtFactor", "Gewichtung", "pondération"])
def test_weights_are_found_under_any_usual_name(responses, heading):
    assert sc.read(responses((NEW, NEW, 2), **{heading: [0.5, 3]})).weight.tolist() == [0.5, 3]


@pytest.mark.parametrize(
    "columns", [{"Weight (kg)": [60, 80]}, {"Weight": [60, 80], "Height": 170}]
)
def test_peoples_own_weights_are_not_the_surveys(responses, columns):
    assert set(sc.read(responses((NEW, NEW, 2), **columns)).weight) == {1}


@pytest.mark.parametrize(
    ("heading", "answers", "screened"),
    [
        ("Have you ever bought from us?", ("No", "Yes"), math.inf),
        ("Do you own a dog?", ("No", "Yes"), math.inf),
        ("Which of these brands have you bought?", ("Zenith", "Acme"), math.inf),
        ("Haben Sie in den letzten 3 Jahren bei uns gekauft?", ("Nein", "Ja"), 3 * YEAR),
    ],
)
def test_those_routed_past_our_questions_are_non_buyers(
    responses, left_out, heading, answers, screened
):
    frame = responses(("", "", 31), (MIDDLE, NEW, 19))
    frame.insert(0, heading, np.repeat(answers, [30, 20]))
    read = sc.read(frame)
    # One of the 20 who passed gave up, which leaves the share of buyers at 20 in 50.
    assert read.audit.never_bought == pytest.approx(30 * 19 / 20)
    assert set(read.screened_days) == {screened}
    assert left_out(read)["no answer on the first or last purchase"] == [31]


def test_those_who_declined_to_take_part_are_no_non_buyers(responses):
    frame = responses(("", "", 30), (MIDDLE, NEW, 20))
    frame.insert(0, "Do you agree to take part?", np.repeat(["No", "Yes"], [30, 20]))
    assert sc.read(frame).audit.never_bought is None


def test_a_non_buyer_who_had_to_pick_a_habit_is_still_one():
    asked = {"Do you order pizza online?": ["Yes"] * 3 + ["No"], "Do you order late?": ["No"] * 4}
    read = sc.read(survey(asked | {"How often do you order pizza online?": HABITS}))
    assert (len(read), read.audit.never_bought) == (15, 5)


def test_of_responses_with_one_id_the_fullest_is_kept(responses, left_out):
    read = sc.read(responses(("", ""), (MIDDLE, NEW, 3), id=[7, 7, 8, 8]))
    assert (read.id.tolist(), left_out(read)) == ([7, 8], {"repeated ID": [1, 4]})


def test_groups_that_each_number_their_respondents_are_not_taken_for_repeats(responses):
    frame = responses((MIDDLE, NEW, 60), id=[*range(30)] * 2, site=np.repeat([1, 2], 30))
    with pytest.raises(sc.InputError, match='--by "site", or take one with --where "site=1"'):
        sc.read(frame)
    assert (len(sc.read(frame, by="site")), len(sc.read(frame, where="site=2"))) == (60, 30)


@pytest.mark.parametrize(
    ("ids", "is_hidden"),
    [
        (["Pat Example", "Sam O'Sample"], True),
        (["EXAMPLE,PAT", "SAMPLE,SAM"], True),
        (["山田太郎", "Иван Пример"], True),
        (["+44 7700 900123", "(555) 010-0199"], True),
        (["07700900123", "555-010-0199"], True),
        (["R_1kd93", "C-0042"], False),
        (["0000012345", "ALFKI"], False),
    ],
)
def test_names_and_phone_numbers_are_ids_only_on_request(responses, ids, is_hidden):
    frame = responses((MIDDLE, NEW, 2), respondent_id=ids)
    read = sc.read(frame)
    assert (ids[0] in repr(read.audit) + sc.customer_table(read).to_csv()) != is_hidden
    assert sc.read(frame, id_column="respondent_id").id.tolist() == ids


@pytest.mark.parametrize(
    "stamps",
    [
        {"respondent_id": [1, 2], "collector_id": 7, "date_modified": ["2024-03-01", "2024-03-05"]},
        {"tnx_timestamp": ["2024-03-01", "2024-03-05"]},
    ],
)
def test_responses_are_dated_under_other_names(stamps):
    read = sc.read(pd.DataFrame(stamps | {"When did you last buy?": NEW}))
    assert read.answered.tolist() == [4, 0]


def test_of_a_workbooks_sheets_the_one_in_words_is_read(tmp_path):
    worded = survey({"How often do you shop?": HABITS})
    with pd.ExcelWriter(tmp_path / "both.xlsx") as book:
        survey({"How often do you shop?": [1, 2, 3, 4]}).to_excel(
            book, sheet_name="Coded", index=False
        )
        worded.value_counts().to_excel(book, sheet_name="Pivot")
        worded.to_excel(book, sheet_name="Responses", index=False)
    assert sc.read(tmp_path / "both.xlsx").audit.source.endswith('"Responses"')


def test_a_count_beside_codes_is_not_taken_for_purchases():
    asked = {"How many times did you order in the past year?": "1234", "Customer since": "4321"}
    assert sc.draft(survey(asked)).unread["count"] == list("1234")


def test_a_log_that_flags_first_orders_is_no_customer_list():
    log = pd.DataFrame({"user_id": [1, 1, 2], "date": ["2024-03-01", "2024-03-09", "2024-03-02"]})
    log = log.assign(is_first_order=["Yes", "No", "Yes"], days_since_last_order=[None, 8, None])
    assert sc.read(log).audit.kind == "log"


def test_a_habit_beside_a_customer_and_a_date_is_a_survey_only_with_one_row_each():
    frame = pd.DataFrame({"customer_id": range(4), "date": "2024-03-01", "VisitFreq": HABITS})
    log = pd.concat([frame, frame.assign(date="2024-05-01")])
    assert [sc.read(each).audit.kind for each in (frame, log)] == ["survey", "log"]
