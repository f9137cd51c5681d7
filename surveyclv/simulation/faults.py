"""What goes wrong in a survey."""

import math
from dataclasses import dataclass

from surveyclv.simulation.business import require_between
from surveyclv.units import YEAR


@dataclass(frozen=True)
class Faults:
    """A survey's faults: by default, only noise in a habit. Numbers are shares unless they say."""

    too_recent: float = 0.0
    """At 0.2, a purchase 10 months ago is recalled as 8 months ago."""
    recall_noise: float = 0.0
    """The standard deviation of random error in the log of each recalled time."""
    lapsed_days: float = YEAR
    """The days without a purchase after which the next two faults apply."""
    lapsed_reply: float = 1.0
    """How often lapsed customers reply, against the others."""
    lapsed_never: float = 0.0
    """Lapsed respondents who say that they never bought."""
    at_till: float = 0.0
    """Respondents recruited as they bought, which favours frequent buyers."""
    till_admitted: float = 0.0
    """Respondents at the till who say so when asked how they came to the survey."""
    count_factor: float = 1.0
    """What counts are multiplied by."""
    count_rounded: bool = False
    """Whether counts from 4 up go to the nearest 5."""
    strangers: float = 0.0
    """Respondents who really never bought."""
    dont_know: float = 0.0
    """Answers that are "don't remember", where it is on offer."""
    swapped: float = 0.0
    """Respondents who mix up their first and last purchase."""
    habit_noise: float = 0.4
    """The standard deviation of random error in the log of a stated habit."""
    habit_factor: float = 1.0
    """What stated habits are multiplied by."""
    old_habit: float = 0.5
    """Of those who have left, the ones who state their old habit, and not last year's count."""
    rare_reply: float = 1.0
    """How often someone replies, against one who has made twice the purchases."""

    def __post_init__(self) -> None:
        highest = {"recall_noise": 10, "lapsed_days": math.inf, "count_factor": 100}
        highest |= {"habit_noise": 10, "habit_factor": 100}
        for name, value in vars(self).items():
            require_between(name, value, 0, highest.get(name, 1))


AWKWARD = Faults(at_till=0.02, till_admitted=1.0, strangers=0.02, dont_know=0.02, swapped=0.01)
"""The nuisances of any real survey, without the faults that no reader can see."""
