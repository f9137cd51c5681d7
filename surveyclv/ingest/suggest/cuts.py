"""Whether a table of customers holds only those who have bought lately."""

import math

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.ingest.suggest.cycles import A_CROWD
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.options import option
from surveyclv.units import LONGEST_SPAN, MONTH, type_span

# Assumed. Last purchases that thin out by themselves leave about two in the earliest tenth of
# their span, and far fewer in its earliest quarter than in the next.
_FEWEST_AT_A_CUT = 5
# Assumed. In any list, the first few customers may outlast the first to leave.
_MUCH_OLDER = 0.1


def cut_at(first: Floats, last: Floats) -> str | None:
    """Return the span at which last purchases stop short, though many customers are older.

    The times are days ago. A false alarm costs little, as the span leaves nobody out.
    """
    last = last[~np.isnan(last)]
    if not 0 < (earliest := last.max(initial=0)) < LONGEST_SPAN / 2:
        return None
    older = np.count_nonzero(first > (1 + _MUCH_OLDER) * earliest)
    tenth, quarter, half = (np.sum(last > earliest - np.ptp(last) / n) for n in (10, 4, 2))
    is_sharp = tenth >= _FEWEST_AT_A_CUT or quarter >= max(_FEWEST_AT_A_CUT, half / 3)
    if not is_sharp or older < max(A_CROWD, WORTH_ASKING * len(last)):
        return None
    months = (earliest // MONTH + 1) * MONTH
    is_near = months - earliest <= WORTH_ASKING * earliest
    return type_span(months) if is_near else f"{math.floor(earliest) + 1}d"


def cut_note(span: str) -> str:
    return (
        "Many began before the earliest last purchase, so the list is taken to hold only those "
        f"who have bought since then, as with {option('screened', span)}. If not, give another."
    )
