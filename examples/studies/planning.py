"""The errors that `plan` predicts against those of simulated surveys."""

from typing import Any

import numpy as np

import surveyclv as sc
from examples.studies import worlds
from surveyclv.inference.specification import Specification
from surveyclv.planning.business import CUSTOMERS, ORDERS
from surveyclv.planning.precision import FIGURES
from surveyclv.questionnaire import SHIPPED, load
from surveyclv.simulation import Business, Population, simulate_population, simulate_survey
from surveyclv.units import YEAR

MONTHLY = worlds.world(1, 4, 0.8, 60)
CASES = (
    ("CDNOW", worlds.CDNOW, "minimal", 1000, ORDERS),
    ("CDNOW", worlds.CDNOW, "ordinary", 1000, ORDERS),
    ("CDNOW", worlds.CDNOW, "minimal-first_purchase", 1000, "books, customer count"),
    *(
        ("monthly", MONTHLY, questionnaire, 1000, known)
        for questionnaire in ("post-purchase", "current")
        for known in ("nothing", "books, customer count")
    ),
)


def compare(
    business: Business, questionnaire: str, size: int, repeats: int, known: str = ORDERS
) -> np.ndarray:
    """Return standard errors and margins, as (which of the two, predicted or simulated, figure)."""
    asked = load(questionnaire) if questionnaire in SHIPPED else worlds.asking(questionnaire)
    truth = sc.Fit(Specification("interval", "weak"), business.params)
    plan = sc.plan(asked, fit=truth, responses=size)
    predicted = [table.loc[known].iloc[0] for table in (plan.known_stderr, plan.known_margin)]
    found = []
    for seed in range(size, size + repeats):
        people = simulate_population(CUSTOMERS, business, seed)
        customers = worlds.as_read(simulate_survey(people, asked, size, seed=seed))
        analysis = sc.analyse(customers, spend=1, **_knowing(people, known))
        if not analysis.withheld:
            found.append([_outcome(analysis, *place) for place in FIGURES.values()])
    estimates, half_widths = np.transpose(found)
    estimates[predicted[0].isna()] = np.nan
    stderr = estimates.std(axis=1, ddof=1) / estimates.mean(axis=1)
    simulated = [stderr, np.median(half_widths / estimates, axis=1)]
    return np.stack([predicted, simulated], axis=1)


def _knowing(people: Population, known: str) -> dict[str, Any]:
    facts = {
        ORDERS: {"orders_last_year": int(people.count_within(YEAR).sum())},
        "books": {"books": worlds.books(people)},
        "customer count": {"customer_count": len(people)},
    }
    return {key: value for fact in known.split(", ") for key, value in facts.get(fact, {}).items()}


def _outcome(analysis: sc.Analysis, group: str, name: str) -> tuple[float, float]:
    """Return a figure's estimate, and half the width of its range from chance."""
    figure = analysis.figures[group][name]
    return figure.estimate, (figure.chance_high - figure.chance_low) / 2


def main() -> None:
    worlds.show(
        {"business": name, "questions": asked, "responses": size, "known": known, "of": what}
        | {
            figure: "" if np.isnan(pair[0]) else "{:.1%} / {:.1%}".format(*pair)
            for figure, pair in zip(FIGURES, pairs.T, strict=True)
        }
        for name, business, asked, size, known in CASES
        for what, pairs in zip(
            ("error", "margin"), compare(business, asked, size, 100, known), strict=True
        )
    )


if __name__ == "__main__":
    main()
