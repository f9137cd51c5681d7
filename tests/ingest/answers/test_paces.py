"""A ladder of habits that a person has edited."""

import math

from surveyclv.data.answer import Band, Habit
from surveyclv.ingest.answers.paces import pace_ladder


def test_a_pace_may_be_added_beyond_an_open_band():
    rungs = [Habit(2, Band(0, 3)), Habit(6, Band(3, math.inf)), Habit(13, None), Habit(26, None)]
    paces = pace_ladder(dict(enumerate(rungs)), set(), set()).values()
    assert all(pace.low <= pace.stated < pace.high for pace in paces)
