"""Questions that their answers give away, and notes on those left. Headings are model-labelled."""

import pandas as pd
import pytest

from surveyclv import read

FIRST, LAST = "When did you first buy?", "When did you last buy from us?"
LASTS = ["Less than 6 months ago", "6-12 months ago"] * 20
AMOUNTS, COUNTS = range(20, 60), [1, 2, 3, 8, 13] * 8


def survey_with(heading, cells):
    return read(pd.DataFrame({FIRST: "1-2 years ago", LAST: LASTS, heading: cells}))


@pytest.mark.parametrize("heading", ["And your latest order?", "Et la dernière fois ?"])
def test_a_question_that_leaves_out_when(heading):
    asked = {FIRST: "1-2 years ago", "How was your last order?": ["Good", "Bad"] * 20}
    found = read(pd.DataFrame({**asked, heading: LASTS}))
    assert found.audit.columns["last_purchase"] == heading


@pytest.mark.parametrize(
    ("role", "heading", "cells"),
    [
        ("count", "Number of purchases made from us to date", COUNTS),
        ("count", "Visits in the last 12 months", COUNTS),
        ("spend", "Wie hoch ist Ihr üblicher Rechnungsbetrag?", AMOUNTS),
        ("date", "Data e ora", "2026-06-30 10:15"),
    ],
)
def test_everyday_wordings(role, heading, cells):
    assert survey_with(heading, cells).audit.columns[role] == heading


@pytest.mark.parametrize(
    ("heading", "cells", "option"),
    [
        ("How many massages have you had in the last year?", COUNTS, "--count-column 3"),
        ("Which is your routine?", ["Weekly", "Monthly"] * 20, "--how-often-column 3"),
        ("How old are you?", AMOUNTS, None),
        ("What is your income?", [f"£{amount}000" for amount in AMOUNTS], None),
    ],
)
def test_an_unused_column_is_named_if_it_may_have_a_role(heading, cells, option):
    notes = [note for note in survey_with(heading, cells).audit.notes if heading in note]
    assert [option in note for note in notes] == [True] * bool(option)


@pytest.mark.parametrize(
    ("heading", "cells", "lowest"),
    [
        ("Average order value (k€)", AMOUNTS, 20_000),
        ("How much do you spend per order (in thousands)?", ["5-10", "10-20"] * 20, 5_000),
        ("How much do you spend per order (in thousands)?", ["5k-10k", "10k-20k"] * 20, 5_000),
        ("How much do you spend per order (up to 1000)?", AMOUNTS, 20),
        ("Average order value (x € 1.000)", AMOUNTS, 20_000),
        ("Average order value per thousand", AMOUNTS, 20),
    ],
)
def test_money_in_thousands(heading, cells, lowest):
    assert survey_with(heading, cells).spend_min.min() == pytest.approx(lowest)
