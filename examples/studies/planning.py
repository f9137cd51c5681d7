"""The errors that `plan` predicts against those of simulated surveys."""

import numpy as np

import surveyclv as sc
from examples.studies import worlds
from surveyclv.inference.specification import Specification
from surveyclv.simulation import Business

CASES = (
    ("CDNOW", worlds.CDNOW, "minimal", 300),
    ("CDNOW", worlds.CDNOW, "minimal", 1000),
    ("CDNOW", worlds.CDNOW, "minimal", 3000),
    ("CDNOW", worlds.CDNOW, "ordinary-count", 300),
    ("CDNOW", worlds.CDNOW, "ordinary-count", 1000),
    ("every 10 weeks", worlds.world(1, 10, 1, 10), "ordinary-count", 1000),
    ("weekly", worlds.WEEKLY, "fast-count", 1000),
    ("CDNOW", worlds.CDNOW, "ordinary", 300),
    ("CDNOW", worlds.CDNOW, "ordinary", 1000),
)
_REPORTED = (*worlds.FIGURES.values(), ("total", "purchases"))


def compare(business: Business, questionnaire: str, size: int, repeats: int) -> np.ndarray:
    """Standard errors and margins, as (which of the two, predicted or simulated, figure)."""
    truth = sc.Fit(Specification("interval", "weak"), business.params)
    plan = sc.plan(worlds.asking(questionnaire), fit=truth, responses=size)
    found = []
    for seed in range(repeats):
        customers = worlds.survey(business, questionnaire, size, size + seed)
        analysis = sc.analyse(customers, spend=1, orders_last_year=1)
        if not analysis.withheld:
            figures = (analysis.figures[group][name] for group, name in _REPORTED)
            found.append([(each.estimate, (each.high - each.low) / 2) for each in figures])
    estimates, half_widths = np.transpose(found)
    return np.array(
        [
            [plan.stderr.loc[size], estimates.std(axis=1, ddof=1) / estimates.mean(axis=1)],
            [plan.margin.loc[size], np.median(half_widths / estimates, axis=1)],
        ]
    )


def main() -> None:
    names = (*worlds.FIGURES, "calibrated total")
    worlds.show(
        {"business": name, "questions": asked, "responses": size, "of": what}
        | {
            figure: "{:.1%} / {:.1%}".format(*pair)
            for figure, pair in zip(names, pairs.T, strict=True)
        }
        for name, business, asked, size in CASES
        for what, pairs in zip(
            ("error", "margin"), compare(business, asked, size, 200), strict=True
        )
    )


if __name__ == "__main__":
    main()
