"""Simulated answers to a questionnaire, as a file would hold them or as a reader would."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from datetime import date
from typing import get_args

import numpy as np
import pandas as pd

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.answer import Habit, Meaning, Recruitment, volunteering
from surveyclv.data.customers import Customers, Recruited
from surveyclv.errors import InputError
from surveyclv.questionnaire import Question, Questionnaire, load
from surveyclv.questionnaire.loading import Source
from surveyclv.simulation.business import AS_OF, require_between
from surveyclv.simulation.faults import Faults
from surveyclv.simulation.population import Population, generator
from surveyclv.simulation.records import MARK
from surveyclv.simulation.respondents import Respondents, band_of, choose, recall
from surveyclv.simulation.sampling import Fieldwork, draw_sample
from surveyclv.units import LONGEST_SPAN

_OFFICE_HOURS = (8 * 3600, 20 * 3600)


@dataclass(frozen=True, eq=False, repr=False)
class Survey:
    """The responses of one simulated survey."""

    population: Population
    questionnaire: Questionnaire
    respondents: Respondents
    choices: dict[str, Ints]
    """The option that each respondent picked, for each question that has options."""
    fieldwork: Fieldwork
    said: Recruitment | None = None
    """What the reader is told of who was asked."""

    def __len__(self) -> int:
        return len(self.respondents.who)

    def table(
        self, as_of: date = AS_OF, *, worded: bool = False, codes: bool = False
    ) -> pd.DataFrame:
        """Return a row for each response, given on `as_of` or at a purchase shortly before it.

        Headings are the questions' names, or their wording, and cells are labels, or codes.
        """
        seconds = np.linspace(*_OFFICE_HOURS, len(self)).astype(int)
        days = np.datetime64(as_of) - self.respondents.answered * ONE_DAY
        columns: dict[str, object] = {
            "id": np.arange(1, len(self) + 1),
            "timestamp": days + seconds.astype("timedelta64[s]"),
        }
        for name, question in self.questionnaire.questions.items():
            heading = question.column or (worded and question.text) or name
            if name in self.choices:
                cells = [(codes and option.code) or option.label for option in question.options]
                columns[heading] = np.array([*cells, None], object)[self.choices[name]]
            elif name in self.respondents.facts:
                columns[heading] = self._typed(name)
        columns["segment"] = self.population.segment[self.respondents.who]
        return pd.DataFrame(columns | MARK)

    def customers(self) -> Customers:
        """Return the usable responses, as read with the true opening date. `id` is the table's."""
        answered, (recruited, volunteered) = self.respondents.answered, self._origins()
        age = self.population.business.open_days - answered
        first_min, first_max = self._bounds("first_purchase")
        last_min, last_max = self._bounds("last_purchase")
        count_min, count_max = self._bounds("count")
        spend_min, spend_max = self._bounds("spend", unknown=(np.nan, np.nan))
        pace_min, pace_max = self._bounds("how_often")
        yes, no = (self._said("repeat", phrase) for phrase in ("yes", "no"))
        repeat = np.where(yes | no, yes, np.nan)
        has_count = (count_min > 0) | np.isfinite(count_max)

        is_buying = np.equal(recruited, Recruited.PURCHASE)
        is_today = is_buying & ~self._is_before_today("last_purchase")
        last_min, last_max = np.where(is_today, 0, last_min), np.where(is_today, np.inf, last_max)
        today = is_buying & ~self._is_before_today("count")
        count_min, count_max = (np.maximum(count - today, 0) for count in (count_min, count_max))
        for role in self.choices:
            if self._offers(role, "first_time"):
                is_given = ~self._said(role, "dont_know") & (repeat != 0)
                repeat = np.where(is_buying & is_given, ~self._said(role, "first_time"), repeat)
        if math.isinf(self.questionnaire.count_days):
            repeat = np.where(is_buying & (count_max == 0), 0, repeat)
        had_bought = ~(is_buying & (repeat == 0) & (first_min == 0) & (last_min == 0))

        customers = Customers.of(
            first_min=first_min,
            first_max=np.where(had_bought, np.minimum(first_max, age), 0),
            last_min=last_min,
            last_max=np.where(had_bought, last_max, 0),
            repeat=repeat,
            count_min=count_min,
            count_max=count_max,
            counted_days=np.where(has_count, self.questionnaire.count_days, np.inf),
            screened_days=np.where(is_buying, np.inf, self.fieldwork.screened_days),
            spend_min=np.where(spend_max > 0, spend_min, np.nan),
            spend_max=np.where(spend_max > 0, spend_max, np.nan),
            spend_days=self.questionnaire.spend_days or 0.0,
            pace=self._pace(),
            pace_min=pace_min,
            pace_max=pace_max,
            recruited=recruited,
            volunteered=volunteered,
            answered=answered - answered.min() if answered.any() else 0.0,
        )
        if is_buying.any():
            # Only at the till, where one date is today's, can a count contradict the rest.
            customers = customers.without_counts(is_buying & ~customers.has_possible_count)
        return customers.take(customers.is_possible & ~self._left_out())

    def who(self, customers: Customers) -> Ints:
        """Return the place in the population of each of `customers()`, to look up the truth."""
        return self.respondents.who[customers.id.astype(int) - 1]

    def _typed(self, role: str) -> Floats:
        return np.where(self.respondents.never, np.nan, self.respondents.facts[role])

    def _bounds(
        self, role: str, unknown: tuple[float, float] = (0.0, math.inf)
    ) -> tuple[Floats, Floats]:
        if role not in self.questionnaire.questions:
            return np.full(len(self), unknown[0]), np.full(len(self), unknown[1])
        if role not in self.choices:
            return self._typed(role), self._typed(role)
        bands = map(band_of, self._meanings(role))
        bounds = [(band.low, band.high) if band else unknown for band in bands]
        low, high = np.array([*bounds, unknown])[self.choices[role]].T
        return low, high

    def _pace(self) -> Floats | float:
        if "how_often" not in self.choices:
            return np.nan
        stated = [m.per_year if isinstance(m, Habit) else None for m in self._meanings("how_often")]
        return np.array([*stated, None], float)[self.choices["how_often"]]

    def _origins(self) -> Floats:
        """Return each respondent's `recruited` and `volunteered`, as two rows."""
        options = self.questionnaire.questions.get("source", Question()).options
        ways = [*(each.recruited or self.said for each in options), self.said]
        reaches = [
            way if way in ("current", "purchase") else self.fieldwork.recruited for way in ways
        ]
        facts = [[Recruited[each.upper()] for each in reaches], list(map(volunteering, ways))]
        return np.array(facts, float)[:, self.choices.get("source", np.full(len(self), -1))]

    def _is_before_today(self, role: str) -> np.bool_:
        return np.bool_(self.questionnaire.questions.get(role, Question()).before_today)

    def _meanings(self, role: str) -> list[Meaning | None]:
        return [option.meaning for option in self.questionnaire.questions[role].options]

    def _offers(self, role: str, phrase: str) -> bool:
        return phrase in self._meanings(role)

    def _said(self, role: str, phrase: str) -> Bools:
        if role not in self.choices:
            return np.zeros(len(self), bool)
        is_meant = [meaning == phrase for meaning in self._meanings(role)]
        return np.array([*is_meant, False])[self.choices[role]]

    def _left_out(self) -> Bools:
        left_out = self.respondents.never.copy()
        for name, choice in self.choices.items():
            options = self.questionnaire.questions[name].options
            left_out |= np.array([*(bool(option.leave_out) for option in options), False])[choice]
        return left_out


def simulate_survey(
    population: Population,
    questionnaire: Source = "ordinary",
    responses: int | None = None,
    *,
    recruited: Recruitment | None = None,
    faults: Faults | None = None,
    screened_days: float = math.inf,
    fieldwork_days: float = Fieldwork.days,
    seed: int = 0,
) -> Survey:
    """Survey a random sample of `responses` customers, or all who will reply.

    `recruited` is who is asked, by default as the questionnaire has it: the whole "list", "current"
    customers, or people at a "purchase" in the last `fieldwork_days`. With `screened_days`, only
    those who bought within that time are asked. A "mailing" list leans as `faults` say.
    """
    questionnaire, faults = load(questionnaire), faults or Faults()
    if recruited not in (None, *(ways := get_args(Recruitment))):
        raise InputError(f'recruited must be one of {", ".join(ways)}, not "{recruited}".')
    said = recruited or questionnaire.recruited
    recruited = replace(questionnaire, recruited=said).sample
    if recruited == "purchase":
        faults = replace(faults, till_admitted=1.0, strangers=0.0)
    require_between("fieldwork_days", fieldwork_days, 1, LONGEST_SPAN)
    fieldwork, rng = Fieldwork(recruited, screened_days, fieldwork_days), generator(seed, "survey")
    sample = draw_sample(population, responses, fieldwork, faults, rng)
    if not len(sample.who):
        raise InputError("Nobody answers the survey. Simulate more customers.")
    people = recall(sample, questionnaire, faults, rng)
    choices = choose(questionnaire, people, faults, rng)
    return Survey(population, questionnaire, people, choices, fieldwork, said)
