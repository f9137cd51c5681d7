"""What misremembered dates and silent lapsed customers do, and how much known totals repair."""

from collections.abc import Iterator

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Faults, simulate_population, simulate_survey
from surveyclv.units import YEAR
from surveyclv.valuation.books import Books, Scale
from surveyclv.valuation.figures import draws_of
from surveyclv.valuation.prospects import Prospects

FAULTS = {
    "none": Faults(),
    "dates 20% too recent": Faults(too_recent=0.2),
    "lapsed over a year reply half as often": Faults(lapsed_reply=0.5),
    "half of those lapsed over two years say never": Faults(lapsed_days=2 * YEAR, lapsed_never=0.5),
}


def errors(faults: Faults, questionnaire: str, base: int, responses: int) -> dict[str, float]:
    """Relative errors in next year's total and in a new customer's CLV, by what else is given."""
    population = simulate_population(base, worlds.CDNOW, seed=1)
    survey = simulate_survey(population, questionnaire, responses, faults=faults, seed=1)
    analysis = sc.analyse(survey.customers(), spend=1)
    prospects, bought = Prospects(analysis.fit, analysis.assumptions), population.count_within(YEAR)
    orders, active = int(bought.sum()), int((bought > 0).sum())
    given = {
        "count": Books(customer_count=base),
        "active": Books(active_customers=active),
        "orders": Books(orders_last_year=orders),
        "orders and count": Books(orders_last_year=orders, customer_count=base),
    }
    figures = {name: draws_of(prospects, Scale.of(b, prospects)) for name, b in given.items()}
    total, clv = population.expected_purchases(YEAR).sum(), worlds.truth(worlds.CDNOW)["new CLV"]
    return {
        f"total, {name}": float(figures[name]["total"]["purchases"][0] / total - 1)
        for name in ("count", "active", "orders")
    } | {
        f"new CLV, {name}": float(figures[name]["new_customer"]["clv"][0] / clv - 1)
        for name in ("orders", "orders and count")
    }


def coverage(repeats: int, responses: int) -> Iterator[dict[str, object]]:
    """How often the total's interval holds the truth in an honest survey, by what is given."""
    population = simulate_population(500_000, worlds.CDNOW, seed=2)
    bought, total = population.count_within(YEAR), population.expected_purchases(YEAR).sum()
    given = {
        "customer_count": len(population),
        "active_customers": int((bought > 0).sum()),
        "orders_last_year": int(bought.sum()),
    }
    asked = worlds.asking("ordinary-count")
    surveys = [simulate_survey(population, asked, responses, seed=s) for s in range(repeats)]
    for name, number in given.items():
        analyses = [sc.analyse(survey.customers(), **{name: number}) for survey in surveys]
        found = [a.figures["total"]["purchases"] for a in analyses if not a.withheld]
        yield {
            "given": name,
            "runs": repeats,
            "withheld": repeats - len(found),
            "covered": sum(f.low <= total <= f.high for f in found) / len(found),
            "mean half-width": sum((f.high - f.low) / 2 / total for f in found) / len(found),
        }


def main() -> None:
    worlds.show(
        {"fault": name, "questions": asked} | errors(faults, asked, 1_000_000, 200_000)
        for name, faults in FAULTS.items()
        for asked in ("minimal", "ordinary")
    )
    worlds.show(coverage(100, 1000))


if __name__ == "__main__":
    main()
