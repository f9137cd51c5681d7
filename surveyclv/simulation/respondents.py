"""What respondents believe about their own purchases, and the options that they pick."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.answer import Band, Habit, Meaning
from surveyclv.errors import InputError
from surveyclv.questionnaire import Option, Questionnaire
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES
from surveyclv.simulation.faults import Faults
from surveyclv.simulation.sampling import Sample
from surveyclv.units import WEEK, YEAR

_SKIPPED = -1
"""The choice of someone who gave no answer. It indexes the entry after a question's options."""


@dataclass(frozen=True, eq=False)
class Respondents:
    """Each respondent's memory, before any questionnaire puts it in bands."""

    who: Ints
    """Each respondent's place in the population."""
    facts: dict[str, Floats]
    """By role, with times in days before the response, and a habit in purchases a year."""
    never: Bools
    admits_till: Bools
    is_first_timer: Bools
    """Whether each respondent answered at their first purchase."""
    answered: Ints
    """Whole days since the response."""


def recall(
    sample: Sample, questionnaire: Questionnaire, faults: Faults, rng: np.random.Generator
) -> Respondents:
    """Return what each of a sample would say to the questionnaire's questions."""
    size, at_till = len(sample.who), sample.at_till
    respondent, ago, amount = sample.history()

    def count_within(days: float) -> Ints:
        return np.bincount(respondent[ago < days], minlength=size)

    def leaves_out_today(role: str) -> Bools:
        question = questionnaire.questions.get(role)
        return at_till & bool(question and question.before_today)

    bought = count_within(math.inf)
    repeat, is_previous = bought > 1, leaves_out_today("last_purchase")
    true_last = sample.first.copy()
    is_meant = (ago > 0) | ~is_previous[respondent]
    np.minimum.at(true_last, respondent[is_meant], ago[is_meant])
    first, last = _recall_dates(sample, true_last, bought - is_previous > 1, faults, rng)

    # Whoever pulls dates closer also pulls older purchases into the counted period.
    days = questionnaire.count_days
    reach = days / (1 - faults.too_recent) if faults.too_recent < 1 else math.inf
    count = _recall_count(count_within(reach), faults)
    # The count never gives itself away by contradicting the other answers.
    fewest = 1 + (repeat & (first < days))
    count = np.where(at_till | (last < days), np.where(repeat, np.maximum(count, fewest), 1), 0)

    is_covered = ago < (questionnaire.spend_days or math.inf)
    spent = np.bincount(respondent[is_covered], amount[is_covered], size).astype(float)
    forgot = ~at_till & (true_last >= faults.lapsed_days) & (rng.random(size) < faults.lapsed_never)
    swapped = rng.random(size) < faults.swapped
    never = forgot | (rng.random(size) < faults.strangers)
    admits_till = at_till & (rng.random(size) < faults.till_admitted)
    facts = {
        "first_purchase": np.where(swapped, last, first),
        "last_purchase": np.where(swapped, first, last),
        "repeat": repeat.astype(float),
        "count": (count - leaves_out_today("count")).astype(float),
        "spend": _two_digits(spent if questionnaire.spend_days else spent / bought),
    }
    if "how_often" in questionnaire.questions:
        facts["how_often"] = _recall_habit(sample, count_within(YEAR), faults, rng)
    # The few from the till in another sample carry no date that would give them away.
    answered = sample.answered.astype(int) * at_till.all()
    return Respondents(sample.who, facts, never, admits_till, at_till & ~repeat, answered)


def _recall_dates(
    sample: Sample, last: Floats, are_two: Bools, faults: Faults, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the recalled first and last purchases, in order and not before the opening."""
    errors = (1 - faults.too_recent) * rng.lognormal(0, faults.recall_noise, (2, len(last)))
    oldest = np.nextafter(sample.population.business.open_days - sample.answered, 0)
    first, last = np.minimum(errors * [sample.first, last], oldest)
    last = np.where(are_two, last, first)
    return np.maximum(first, last), np.minimum(first, last)


def _recall_count(count: Ints, faults: Faults) -> Floats:
    scaled = np.round(count * float(faults.count_factor))
    return np.where(faults.count_rounded & (scaled >= 4), 5 * np.round(scaled / 5), scaled)


def _recall_habit(
    sample: Sample, last_year: Ints, faults: Faults, rng: np.random.Generator
) -> Floats:
    population, size = sample.population, len(sample.who)
    error = faults.habit_factor * rng.lognormal(0, faults.habit_noise, size)
    has_left = ~population.alive[sample.who] & ~sample.at_till
    counts = has_left & (rng.random(size) >= faults.old_habit)
    return np.where(counts, last_year, population.rate[sample.who] * YEAR / WEEK * error)


def _two_digits(amounts: Floats) -> Floats:
    """Return money to two significant digits, and at least a cent where there was any."""
    cents = np.maximum(100 * amounts, 1)
    step = 10 ** np.maximum(np.floor(np.log10(cents)) - 1, 0)
    return np.where(amounts > 0, np.round(cents / step) * step / 100, 0.0)


def choose(
    questionnaire: Questionnaire, people: Respondents, faults: Faults, rng: np.random.Generator
) -> dict[str, Ints]:
    """Return the place of each respondent's answer, for each question that has options."""
    questions = questionnaire.questions
    if not questions.keys() & set(MAIN_ROLES):
        raise InputError(f"To simulate answers, ask at least one of {', '.join(MAIN_ROLES)}.")
    for role in (*TIME_ROLES, "repeat", "how_often"):
        if role in questions and not questions[role].options:
            raise InputError(f"To simulate answers, the question {role} needs a list of options.")
    return {
        name: _answer(name, question.options, people, faults, rng)
        if name in people.facts
        else _answer_screener(name, question.options, people)
        for name, question in questions.items()
        if question.options
    }


def band_of(meaning: Meaning | None) -> Band | None:
    """Return the values for which an option is the true answer, if it has any."""
    band = meaning.band if isinstance(meaning, Habit) else meaning
    return band if isinstance(band, Band) else None


def _answer(
    role: str,
    options: tuple[Option, ...],
    people: Respondents,
    faults: Faults,
    rng: np.random.Generator,
) -> Ints:
    fact, meanings = people.facts[role], [option.meaning for option in options]
    choice = np.full(len(fact), _SKIPPED)
    for index, meaning in enumerate(meanings):
        choice[_is_true(meaning, role, fact)] = index
    if "first_time" in meanings:
        choice[people.is_first_timer] = meanings.index("first_time")
    if (choice == _SKIPPED).any():
        raise InputError(
            f"No option of the question {role} holds {fact[choice == _SKIPPED][0]:.4g}"
            f"{' days ago' if role in TIME_ROLES else ''}. To simulate answers, give each option "
            "its bounds, with times as spans ago, and leave no gaps."
        )
    if "dont_know" in meanings:
        choice[rng.random(len(fact)) < faults.dont_know] = meanings.index("dont_know")
    choice[people.never] = meanings.index("never") if "never" in meanings else _SKIPPED
    return choice


def _is_true(meaning: Meaning | None, role: str, fact: Floats) -> Bools:
    if band := band_of(meaning):
        is_closed = role == "count" or band.low == band.high
        return (band.low <= fact) & (fact <= band.high if is_closed else fact < band.high)
    return (role == "repeat" and meaning in ("yes", "no")) & (fact == (meaning == "yes"))


def _answer_screener(name: str, options: tuple[Option, ...], people: Respondents) -> Ints:
    """Return options that pass the screen, except for those who admit coming from the till."""
    is_till = [bool(option.leave_out) or option.recruited == "purchase" for option in options]
    # An option that names no kind of sample is true of any.
    others = (place for place, till in enumerate(is_till) if not till)
    passing = min(others, key=lambda place: bool(options[place].recruited), default=_SKIPPED)
    admitting = is_till.index(True) if True in is_till else passing
    return np.where(people.admits_till & (name == "source"), admitting, passing)
