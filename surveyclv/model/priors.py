"""The constants that shape a figure or a range, each with its meaning and its source.

The workbook's Method sheet lists `CONSTANTS`, and `docs/priors.md` the main ones. Tolerances are
not here, since a finer one gives the same figure, and a few minor bounds are marked where used.
"""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from surveyclv.data.design import LEAST_LISTED

Topic: TypeAlias = Literal[
    "Buying",
    "Periods",
    "Answers",
    "Logs",
    "Arrivals",
    "Plan",
    "Books",
    "Seasons",
    "Spend",
    "Groups",
    "Drift",
]
T = TypeVar("T")

HOW_TO_READ = (
    "SD is the standard deviation of a logarithm, so 0.1 is about 10%. A value with an SD is the "
    "median of a log-normal prior."
)
ASSUMED = "assumed"
_SIMULATED = "simulated samples, whose fits it keeps finite"
_BACKTESTS = "backtests on twelve real businesses"
_SEVEN = "backtests on seven of those"
_AMAZON = "665 Amazon customers' answers against their records"


class Constant(NamedTuple):
    topic: Topic
    meaning: str
    value: Any
    source: str

    @property
    def spelt(self) -> str:
        """The value, for a reader."""
        is_list = type(self.value) is tuple
        return ", ".join(map(str, self.value)) if is_list else str(self.value)


class LogNormal(NamedTuple):
    median: float
    sd: float
    upside: float = 1.0
    """The upper standard deviation over the lower."""

    def __str__(self) -> str:
        above = f" below, {self.sd * self.upside:.2g} above" if self.upside != 1 else ""
        return f"{self.median:g} (SD {self.sd:g}{above})"


CONSTANTS: list[Constant] = []


def _listed(topic: Topic, value: T, meaning: str, source: str = ASSUMED) -> T:
    CONSTANTS.append(Constant(topic, meaning, value, source))
    return value


SHAPE = _listed("Buying", LogNormal(1, 1), "The shapes r, s and a", _SIMULATED)
WEEKS_BETWEEN = _listed("Buying", LogNormal(20, 2.5), "Weeks between purchases, α/r", _SIMULATED)
WEEKS_STAYED = _listed("Buying", LogNormal(40, 2.5), "Weeks as a customer, β/s", _SIMULATED)
ODDS_OF_STAYING = _listed("Buying", LogNormal(3, 2), "Odds of staying after a purchase, b/a")
ONE_TIME = _listed("Buying", LogNormal(0.1, 1.5), "Odds of buying once, where gaps are regular")
LARGEST_EFFECT = _listed("Buying", 3, "Largest SD that one source of error gives a figure")
NEGLIGIBLE_CHANCE = _listed("Buying", 0.05, "Chance below which a part of the model is left out")
ROBUST_BEYOND = _listed(
    "Buying", 1.2, "SDs beyond which the books or a bias's prior pull no harder"
)

ODDS_OF_SKIPPING = _listed("Periods", LogNormal(1, 2), "Odds of not buying in a period")
ODDS_OF_LASTING = _listed("Periods", LogNormal(5, 2), "Odds of staying for another period")
FIRST_PERIOD = _listed(
    "Periods", LogNormal(1, 0.5), "Ordinary periods that lose as many subscribers as the first"
)
WITHIN_TERM = _listed(
    "Periods", LogNormal(0.1, 2), "Ordinary periods that lose as many as one within a least term"
)
LEAST_TERM = _listed(
    "Periods", (3, 5), "Rise in churn that shows a least term: as a factor, and in standard errors"
)
ON_CYCLE = _listed(
    "Periods", (0.85, 0.03), "Least share of gaps of one period, and most of longer, to subscribe"
)
PRESUMED_COHORT = _listed("Periods", 1000, "Subscribers in a cohort that is given only in shares")
PERIOD_UNSTEADINESS = _listed(
    "Periods", 0.5, "Drift in periods with a purchase, over the usual", _BACKTESTS
)
CHURN_DRIFT = _listed(
    "Periods",
    (0.3, 0.8),
    "SDs of subscribers' churn: a year on, and in one month",
    "backtests on two real businesses",
)

RECALLED = _listed("Answers", LogNormal(1, 0.12, 0.4), "Time recalled, over the true time")
LAPSED_REPLY = _listed(
    "Answers", LogNormal(1, 0.45, 0.15), "Reply rate two years after buying, over that at once"
)
REPLY_MONTHS = _listed("Answers", 6, "Months after buying over which the reply rate fades")
RARE_ON_LIST = _listed(
    "Answers",
    LogNormal(0.65, 0.25),
    "Reply rate on a mailing list, over that at twice the buying",
)
FREQUENT_ON_LIST = _listed("Answers", LogNormal(0.8, 0.25), "The same among frequent buyers")
FREQUENT_FROM = _listed("Answers", 8, "Purchases at which the one gives way to the other")
LAPSED_ON_LIST = _listed(
    "Answers", LogNormal(0.5, 0.4), "The same two years after buying, over that at once"
)
RARE_REPLY = _listed(
    "Answers", LogNormal(1, 0.2, 0.05), "The first of those, where nobody says who was asked"
)
MEASURING_ANSWERS = _listed(
    "Answers", 100, "Other answers that halve a mailing list's weight, and free half its priors"
)
COUNTED = _listed("Answers", LogNormal(1, 0.12), "Purchases counted for each one made")
RECENT_SEASON = _listed(
    "Answers", LogNormal(1, 0.2), "How busy recent months were, if no books say"
)
PACE_BIAS = _listed("Answers", LogNormal(1, 0.29), "Stated pace over the true one", _AMAZON)
PACE_NOISE = _listed(
    "Answers",
    LogNormal(0.73, 0.4),
    "SD of one person's stated pace",
    f"{_AMAZON}; its own SD is assumed",
)
LAPSED_HABIT = _listed(
    "Answers", LogNormal(0.5, 1.5), "Odds that the lapsed state their old habit, or none"
)
LEAST_PACE_AT_TILL = _listed("Answers", 1.0, "Fewest purchases a year of someone asked at the till")
FIRST_TIMERS = _listed(
    "Answers", LogNormal(1, 0.2), "First-timers at the till, over their usual share"
)
UNDECLARED_TILL = _listed(
    "Answers", LogNormal(0.05, 1.5), "Share who answered at the till unasked, if any did"
)
BIAS_GAIN = _listed(
    "Answers", 6.0, "Log-likelihood that a miscount or a season must gain for even odds"
)
HABIT_GAIN = _listed("Answers", 5.0, "The same for answers at the till, and for regular buying")
MORE_REGULAR_GAIN = _listed("Answers", 2.0, "The same for each further step in regularity")
DATES_GAIN = _listed("Answers", 2.0, "The same for the dates, if the counts are set aside")
GUESS_CHANCE = _listed("Answers", 0.2, "Chance of any one answer, if a count is a guess")
GAIN_PER_LOG_ODDS = _listed("Answers", 1.25, "Gain that multiplies those odds by e")
MOST_TELLING_SAMPLE = _listed(
    "Answers", 5000, "Responses beyond which a gain is put down to misfit"
)
DATED_SHARES = _listed(
    "Answers", (0.5, 0.9), "Shares with a last purchase for no test of guesses, and a full one"
)
_listed("Answers", LEAST_LISTED, "Share from a list at which the figures cover lapsed customers")
REMEMBERED_SHARES = _listed(
    "Answers", (0.1, 0.9), "Shares of banded answers for none of a survey's biases, and for all"
)

LATE_YEARS = _listed("Logs", 5, "Years that a business was open before a late log")
LATE_GAIN = _listed("Logs", 10.0, "Log-likelihood that a late start must gain for even odds")
MOST_TELLING_LOG = _listed("Logs", 4000, "Customers beyond which that gain is put down to misfit")
SURGE = _listed("Logs", 1.1, "Early over later first orders, for even odds of a late start")
SURGE_ERRORS = _listed("Logs", 2.5, "Standard errors by which those early customers buy more")
FEWEST_JUDGED = _listed("Logs", 50, "Fewest customers in whom a late start is looked for")
SHORTEST_JUDGED = _listed("Logs", 42, "Fewest days in which a surge is looked for")
SURE_SURGE = _listed(
    "Logs", (0.4, 1), "Weights of a surge at which it starts to count alone, and decides"
)
EARLIER = _listed("Logs", LogNormal(1, 1.5), "Arrivals before a late log, over their trend")
LATE_GROWTH = _listed("Logs", LogNormal(1, 0.5), "Yearly growth in a late log's new customers")
BELIEVABLE_TREND = _listed("Logs", 4.0, "SDs at which those two are as likely to be campaigns")
REGULAR_GAIN = _listed("Logs", 10.0, "Log-likelihood that regular gaps must gain for even odds")
SHORTEST_MEAN_GAP = _listed("Logs", 3, "Days between orders below which gaps show no regularity")
REGULAR_SHARES = _listed(
    "Logs", (0.75, 0.9), "Shares of k between which the gaps' shape comes to count as k"
)
LARGE_LOG = _listed("Logs", 2000, "Customers from which a log with no added part has no prior")

GROWTH = _listed(
    "Arrivals", LogNormal(1, 0.7), "Yearly growth in new customers, where the data show it"
)
UNSEEN_GROWTH = _listed("Arrivals", LogNormal(1, 0.2), "The same where they do not")
GROWTH_SHOWN = _listed(
    "Arrivals", (0.02, 0.25), "Shares of rows from a list that show none of it, and all"
)
TREND_YEARS = _listed("Arrivals", 8, "Years for which that growth counts, at most")
ARRIVAL_JITTER = _listed("Arrivals", 0.1, "SD of arrivals from one stretch to the next")
ARRIVAL_WALK = _listed("Arrivals", 0.15, "Further SD over a year, without books")
LEAST_ARRIVAL_WALK = _listed("Arrivals", 0.04, "The least such SD, with them")
SEEN_STEP = _listed("Arrivals", 1.5, "SDs that a step seen in first purchases counts as, at most")
OPENING = _listed(
    "Arrivals", LogNormal(1, 0.45), "Reach of the oldest customers, over that inferred"
)
USUAL_AGE_YEARS = _listed("Arrivals", 10, "Years open, where nothing shows it")
THINNING = _listed("Arrivals", 3.0, "How much sparser survivors are in the oldest band")

INTAKE_STEPS = _listed(
    "Plan",
    (0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 0.8, 1.6),
    "SDs of a month's change in the trend of new customers, each as likely as its inverse",
)
WINNING = _listed("Plan", 0.35, "SD of the customers won, about today's rate and its drift", _SEVEN)
PARTING = _listed(
    "Plan", (0.15, 3), "Gap between a year's sales and the model's for a caution, and years judged"
)

BLOCK_ERRORS = _listed("Books", (0.015, 0.06), "SD of sales about the model: least and usual")
UNSEASONED_ERROR = _listed("Books", 0.12, "The same for half a year with no season allowed for")
MISSING_ERROR = _listed("Books", 0.3, "The same for a period with all its months missing")
LEVEL_ERROR = _listed("Books", 0.05, "SD of orders over days with a purchase")
PRICED_LEVEL_ERROR = _listed("Books", 0.15, "The same where revenue stands in for orders")
PRICE_GROWTH = _listed(
    "Books",
    LogNormal(1.03, 0.05),
    "Yearly growth in the mean order, where they show revenue alone",
)
BOOK_YEARS = _listed("Books", 8, "Years of books that are used")

SEASON_SIZES = _listed(
    "Seasons",
    (0.02, 0.04, 0.07, 0.11, 0.17, 0.25, 0.4, 0.6, 0.9),
    "SDs of seasons, and of single months, that are averaged over",
)
TREND_SIZES = _listed(
    "Seasons", (0.001, 0.003, 0.01, 0.03, 0.08), "The same for a month's change in the trend"
)
MONTHLY_GROWTH = _listed("Seasons", 0.1, "SD of steady monthly growth in the books")
CLOSED_PACE = _listed("Seasons", 0.01, "The pace of the clock while the business is closed")
LEAST_OPEN = _listed("Seasons", 0.25, "Share of a month that must be open for it to show a season")
LAUNCH_MONTHS = _listed("Seasons", 1.5, "Months over which a launch fades")
SEASON_NEIGHBOURS = _listed(
    "Seasons", 0.5, "Share of a month's season that its neighbours have too"
)
SEASON_GAIN = _listed("Seasons", 4.0, "Log-likelihood that seasons must gain for even odds")

SPEND_LEVEL_SD = _listed("Spend", 2.0, "SD of the typical stated spend, about that of the bands")
SPEND_SPREAD = _listed("Spend", LogNormal(0.8, 0.4), "SD of stated spend between people")
OPEN_BAND_ERROR = _listed("Spend", 0.25, "SD of an open band's excess over its lower end")
ONE_BAND_ERROR = _listed("Spend", 0.5, "SD of spend, if all of it is in one open band")
FEWEST_REPEAT_BUYERS = _listed("Spend", 10, "Repeat buyers from which Gamma-Gamma is fitted")
SPEND_GAP = _listed("Spend", 0.3, "SD of the mean order over purchases, about that over customers")
SPEND_MISFIT = _listed(
    "Spend", (0.05, 2.0), "Gap, and standard errors, for even odds that Gamma-Gamma's mean is off"
)
CLEAR_DEPENDENCE = _listed(
    "Spend", (0.1, 3.0), "The same for a named model to heed frequent buyers' spend"
)
FIRST_AMOUNT_ERRORS = _listed(
    "Spend", 2.0, "Standard errors for even odds that first amounts foretell later ones"
)
FEWEST_PAIRS = _listed("Spend", 30, "Repeat buyers from which a first amount's effect is measured")
FIRST_AMOUNT_POWER = _listed(
    "Spend", 0.5, "The power of a first amount, with fewer", "real logs show 0.25 to 0.85"
)
WIDEST_SPEND_ERROR = _listed("Spend", 2.0, "Largest SD of the mean spend")
KEY_ACCOUNT = _listed(
    "Spend", (20, 4), "Multiple of the usual order, and repeats, that keep one's own mean"
)

YEARLY_STEPS = _listed(
    "Spend",
    (0.025, 0.05, 0.1, 0.2, 0.4),
    "SDs of a year's change in prices, or in a cohort's buying, that are averaged over",
)
LARGE_VALUE = _listed(
    "Spend", (0.02, 5), "Share of its year, and multiple of the mean, past which an order is shared"
)
EFFECT_SD = _listed("Groups", 1.0, "SD of a covariate's effect")
SEGMENT_SD = _listed("Groups", 0.3, "Half-Cauchy scale of the SD between segments")
UNEVEN_ASKING = _listed(
    "Groups", 0.2, "Least SD of a segment's chance of answering, against books by segment"
)
BORROWED_COHORTS = _listed(
    "Groups", 1000, "Most customers that all first purchases count for in a segment"
)
MUCH_LARGER_WAVE = _listed(
    "Groups", 3, "Multiple of the latest wave's size at which another keeps its own level"
)
OWN_SHAPES = _listed(
    "Groups", (300, 0.01), "Size, and p-value, at which segments get shapes of their own"
)

DRIFT = _listed("Drift", 0.26, "SD of buying a year on, growing as the root of time", _BACKTESTS)
SWING = _listed("Drift", 0.68, "SD of one month's purchases", _BACKTESTS)
COHORT = _listed("Drift", 0.28, "SD of new customers' buying, over earlier ones'", _BACKTESTS)
PRICES = _listed("Drift", 0.04, "SD of the mean order a year on, growing likewise", _BACKTESTS)
NEW_PRICES = _listed("Drift", 0.13, "SD of new customers' orders, over earlier ones'", _BACKTESTS)
USUAL_MISS = _listed(
    "Drift",
    (0.1, 0.38),
    "SDs of a usual log's earlier misses: from a year's drift, and a month's swing",
    _SEVEN,
)
UNSTEADINESS = _listed("Drift", LogNormal(1, 0.35), "One business's drift, over the usual", _SEVEN)
TRACK_RECORD = _listed(
    "Drift", (4, 182, 365), "Earlier forecasts of a log, and most days between them and ahead"
)
BOOKED_MISS = _listed(
    "Drift", 1.35, "A miss from monthly books alone, over that from the log", "nine of those"
)
FEWEST_FORECAST = _listed("Drift", 30, "Fewest purchases that must follow one for it to count")
MISS_WEIGHT = _listed("Drift", 0.7, "What each earlier forecast counts for, as they overlap")
DRIFT_TAILS = _listed("Drift", (2, 3), "Degrees of freedom of one miss, and of that drift")
DRIFT_YEARS = _listed("Drift", 20, "Years after which drift stops growing")
