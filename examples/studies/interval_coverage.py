"""How often 95% intervals hold the truth, where the model is right and where it is wrong."""

import sys
from collections.abc import Sequence

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Business

SIZES = (300, 1000)
OTHER_BUSINESSES = (
    ("near-daily", worlds.NEAR_DAILY, "fast"),
    ("once a year", worlds.YEARLY, "slow"),
    ("seasonal, asked at the peak", worlds.SEASONAL_PEAK, "ordinary"),
    ("seasonal, asked in the trough", worlds.SEASONAL_TROUGH, "ordinary"),
    ("regular monthly", worlds.MONTHLY, "ordinary"),
)


def coverage(
    businesses: Sequence[Business], questionnaire: str, sizes: Sequence[int], repeats: int
) -> dict[str, object]:
    """A fit that fails stops the study. Where spend is asked, the CLV rests on those answers."""
    asks_spend = "spend" in worlds.asking(questionnaire).questions
    outcomes = []
    for business in businesses:
        true = worlds.truth(business)
        true["new CLV"] *= worlds.mean_spend(business) if asks_spend else 1
        for size in list(sizes) * repeats:
            customers = worlds.survey(business, questionnaire, size, 10_000 * size + len(outcomes))
            analysis = sc.analyse(customers, spend=None if asks_spend else 1)
            ran_away = analysis.fit.limit or max(analysis.fit.params[k] for k in "rs") > 100
            outcomes.append(worlds.outcome(analysis, true) | {"ran away": bool(ran_away)})
    return worlds.summary(outcomes) | {"ran away": sum(run["ran away"] for run in outcomes)}


def main(part: str) -> None:
    """`part` is a questionnaire to try in the thesis's worlds, or "others"."""
    if part == "others":
        worlds.show(
            {"business": name, "questions": asked} | coverage([business], asked, SIZES, 20)
            for name, business, whole in OTHER_BUSINESSES
            for asked in (f"{whole}-count", whole)
        )
        return
    repeats = 2 if "count" in worlds.asking(part).questions else 4
    worlds.show(
        {"questions": part, "responses": size}
        | coverage(worlds.THESIS_WORLDS, part, [size], repeats)
        for size in SIZES
    )


if __name__ == "__main__":
    main(*sys.argv[1:2] or ["minimal"])
