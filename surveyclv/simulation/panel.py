"""A simulated panel, whose members each answer about several brands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.errors import InputError
from surveyclv.questionnaire import load
from surveyclv.questionnaire.definition import BUSINESS
from surveyclv.questionnaire.loading import Source
from surveyclv.simulation.business import AS_OF
from surveyclv.simulation.faults import Faults
from surveyclv.simulation.population import Population, generator, simulate_population
from surveyclv.simulation.records import MARK
from surveyclv.simulation.survey import simulate_survey


def simulate_panel(
    brands: Mapping[str, Population],
    members: int,
    questionnaire: Source = "brands",
    *,
    as_of: date = AS_OF,
    faults: Faults | None = None,
    codes: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Return a row for each member, with each brand's questions in turn.

    Each brand's whole population is among the `members`, whatever else they buy. Those who never
    bought from it say so, and skip its other questions.
    """
    questionnaire, rng = load(questionnaire), generator(seed, "panel")
    asked = [name for name, q in questionnaire.questions.items() if BUSINESS in q.text]
    table = pd.DataFrame({"id": np.arange(1, members + 1), "timestamp": as_of})
    for place, (brand, population) in enumerate(brands.items()):
        if len(population) > members:
            raise InputError(f"{brand} has more customers than the panel has members.")
        own = questionnaire.for_business(brand)
        survey = simulate_survey(population, own, faults=faults, seed=seed * len(brands) + place)
        answers = survey.table(as_of, worded=True, codes=codes)
        answers.index = pd.Index(rng.permutation(members)[: len(answers)])
        is_outsider, has_denied = ~table.index.isin(answers.index), False
        for question in map(own.questions.__getitem__, asked):
            heading = question.column or question.text
            table[heading] = answers[heading]
            never = next((o for o in question.options if o.meaning == "never"), None)
            if never and not has_denied:
                table.loc[is_outsider, heading] = (codes and never.code) or never.label
                has_denied = True
    return table.assign(**MARK)


def rival_brands(names: Sequence[str], market: Population) -> dict[str, Population]:
    """Return brands that share a market. Each has fewer customers than the last, who buy less."""
    rivals, business = {}, market.business
    for place, name in enumerate(names):
        standing = 1 - place / (len(names) + 1)
        params = {**business.params, "alpha": business.params["alpha"] / standing}
        size = max(round(0.6 * standing * len(market)), 1)
        seed = market.seed * len(names) + place
        rivals[name] = simulate_population(size, replace(business, params=params), seed)
    return rivals
