"""The sets of questions that a plan compares, and how often each would get each set of answers."""

import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.distinct import distinct
from surveyclv.errors import InputError
from surveyclv.inference.likelihood import ROUGH, Likelihood
from surveyclv.planning.business import TrueBusiness
from surveyclv.questionnaire import Questionnaire, load
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES
from surveyclv.simulation.respondents import band_of
from surveyclv.units import describe_span

MOST_ANSWERS = 5000
# A typed count says hardly more than these bands do.
_TYPED_COUNT = (*range(7), 8, 11, 15, 21, 30, 45, 70, 110, 180, 366, math.inf)
_BOUNDS = {
    "first_purchase": "first",
    "last_purchase": "last",
    "count": "count",
    "how_often": "pace",
}
_ANY = [(0.0, math.inf)]
_ROLES = (*TIME_ROLES, "how_often", "repeat", "count")


def name_of(asked: Questionnaire) -> str:
    """Return the questions that bear on the fit, in words."""
    words = ", ".join(role.replace("_", " ") for role in _ROLES if role in asked.questions)
    return words.replace("first purchase, last purchase", "dates")


def _includes_today(asked: Questionnaire, role: str) -> bool:
    """Return whether answers to a question take in the purchase at which they are given."""
    return asked.sample == "purchase" and not asked.questions[role].before_today


def alternatives(asked: Questionnaire) -> dict[str, Questionnaire]:
    """Return a questionnaire and its neighbours by name, with lacking questions as shipped."""
    own = {role for role in _ROLES if role in asked.questions}
    if own.isdisjoint(MAIN_ROLES):
        raise InputError(f"To plan, ask at least one of {', '.join(MAIN_ROLES)}.")
    if own & set(MAIN_ROLES) == {"last_purchase"} and _includes_today(asked, "last_purchase"):
        raise InputError(
            "For people who answer as they buy, the last purchase is today's, which says nothing. "
            "Ask about the one before: `surveyclv questionnaire post-purchase`."
        )
    is_buying, dates = asked.sample == "purchase", set(TIME_ROLES)
    if own >= dates and "how_often" not in own and not is_buying:
        sets = [dates, dates | {"repeat"}, dates | {"count"}, dates | {"repeat", "count"}]
    else:
        optional = (*TIME_ROLES, *["repeat"] * (own >= dates and not is_buying), "count")
        sets = [own, *(own | {role} for role in optional)]
    ordinary = load("ordinary")
    questions = {**ordinary.questions, **(load("post-purchase").questions if is_buying else {})}
    questions |= asked.questions
    base = replace(asked if "count" in own else ordinary, recruited=asked.sample)
    chosen = (replace(base, questions={role: questions[role] for role in roles}) for roles in sets)
    return {name_of(each): each for each in chosen}


def expected_answers(
    asked: Questionnaire, business: TrueBusiness, screened_days: float
) -> Customers:
    """Return a row for each set of answers, weighted by its probability among the responses."""
    every = _combinations(asked, business.open_days).changed(screened_days=screened_days)
    every = every.take(every.is_possible & every.has_possible_count)
    if len(every):
        model = business.model_of(every)
        (logs,) = Likelihood(model, every).by_record(model.point(business.values)[None], ROUGH + 1)
        if abs(np.exp(logs).sum() - 1) < 1e-3:
            return every.changed(weight=np.exp(logs)).take(logs > math.log(1e-9))
    raise InputError(
        "The questionnaire's options leave gaps or overlap. To plan, each question needs one "
        f"option for every customer of a business open {describe_span(business.open_days)}."
    )


def _combinations(asked: Questionnaire, open_days: float) -> Customers:
    """Return the answers as they would be read, possible or not."""
    choices = [_bands(asked, role) for role in _BOUNDS]
    is_buying = asked.sample == "purchase"
    meanings = [option.meaning for each in asked.questions.values() for option in each.options]
    tells_repeat = "repeat" in asked.questions or (is_buying and "first_time" in meanings)
    repeats = (0.0, 1.0) if tells_repeat else (math.nan,)
    if math.prod(map(len, (*choices, repeats))) > MOST_ANSWERS:
        raise InputError(f"A plan can take at most {MOST_ANSWERS:,} combinations of answers.")
    rows = [(*sum(bands, ()), repeat) for bands in product(*choices) for repeat in repeats]
    names = [*(f"{fact}_{end}" for fact in _BOUNDS.values() for end in ("min", "max")), "repeat"]
    facts = dict(zip(names, np.transpose(rows), strict=True))
    facts["first_max"] = np.minimum(facts["first_max"], open_days)
    every = Customers.of(
        **facts,
        counted_days=asked.count_days if "count" in asked.questions else math.inf,
        recruited=Recruited[asked.sample.upper()],
    )
    every = every.take(every.first_min < open_days)
    if is_buying:
        is_first_timer = every.repeat == 0
        dates = ("first_min", "first_max", "last_min", "last_max")
        every = every.changed(**{n: np.where(is_first_timer, 0, getattr(every, n)) for n in dates})
    return distinct(every)[0]


def _bands(asked: Questionnaire, role: str) -> list[tuple[float, float]]:
    """Return the bands on offer. For someone who is buying, they leave that purchase out."""
    question = asked.questions.get(role)
    # Beside a count, the fit sets a stated habit aside.
    if question is None or (role == "how_often" and "count" in asked.questions):
        return _ANY
    has_today = _includes_today(asked, role)
    if role == "last_purchase" and has_today:
        return _ANY
    if role == "count" and not question.options:
        return [(low, high - 1) for low, high in pairwise(_TYPED_COUNT)]
    bands = [band for option in question.options if (band := band_of(option.meaning))]
    if not bands:
        raise InputError(
            f"To plan, the question {role} needs a list of options, each with its meaning, and "
            "times as spans ago. `surveyclv questionnaire ordinary --format toml` shows how."
        )
    today = float(has_today and role == "count")
    return [(max(band.low - today, 0), band.high - today) for band in bands if band.high >= today]
