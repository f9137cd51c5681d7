"""The option that each respondent picks."""

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.answer import Band, Habit, Meaning
from surveyclv.errors import InputError
from surveyclv.questionnaire import Option, Questionnaire
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES
from surveyclv.simulation.faults import Faults
from surveyclv.simulation.respondents import Respondents

_SKIPPED = -1
"""The choice of someone who gave no answer. It indexes the entry after a question's options."""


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
