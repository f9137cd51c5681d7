import math
from collections import Counter

import pytest

from surveyclv.ingest.answers.vocabulary import languages
from surveyclv.ingest.suggest.wording import count_period
from surveyclv.units import MONTH, YEAR


@pytest.mark.parametrize(
    ("heading", "days"),
    [
        ("How many times have you bought from us in the past year?", YEAR),
        ("In the last six months, how many orders did you place?", 6 * MONTH),
        ("Combien de fois avez-vous commandé au cours des 3 derniers mois ?", 3 * MONTH),
        ("How many times have you ever bought from us?", math.inf),
        ("How many times did you buy in 2024?", None),
        ("How many times a month do you shop with us?", None),
        ("How many times have you ordered this year?", None),
    ],
)
def test_the_period_of_a_count(heading, days):
    assert count_period(heading) == days


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.code)
def test_no_phrase_has_two_meanings(language):
    meanings = Counter(phrase for phrase, _ in set(language.entries()))
    assert [phrase for phrase, count in meanings.items() if count > 1] == []
