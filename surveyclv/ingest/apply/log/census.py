"""What the checks of a whole log need to know of its rows. The counts of its parts add up."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from surveyclv.ingest.apply.log.statuses import Status
from surveyclv.ingest.dates import Days


class Census(NamedTuple):
    days: Counter[int]
    """The rows on each day, counted from 1970, whether they are in use or not."""
    statuses: Counter[Status]
    currencies: Counter[str]
    times_exported: dict[int, int]
    """By day, if the rows of some days are there several times."""

    def plus(self, other: "Census") -> "Census":
        return Census(
            self.days + other.days,
            self.statuses + other.statuses,
            self.currencies + other.currencies,
            self.times_exported | other.times_exported,
        )


def tally_days(days: Days) -> Counter[int]:
    if not len(days):
        return Counter()
    first = int((numbers := days.view(np.int64)).min())
    tally = np.bincount(numbers - first)
    used = np.flatnonzero(tally)
    return Counter(dict(zip((used + first).tolist(), tally[used].tolist(), strict=True)))
