"""How often the ranges for a panel's brands, and for their differences, hold the truth."""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

import surveyclv as sc
from examples.studies import worlds
from examples.studies.comparisons import scaled
from surveyclv.simulation import Faults, simulate_panel, simulate_population
from surveyclv.units import WEEK, YEAR

BUYERS = {"Own": 150, "Large": 400, "Middling": 150, "Few": 40}
MEMBERS, EACH = 1500, 100
"""The panel, and the people in the market for each of them."""
USUAL = worlds.world(1.2, 10, 1, 70)
FAULTS = {
    "none": Faults(),
    "counts × 1.4": Faults(count_factor=1.4),
    "dates 20% too recent": Faults(too_recent=0.2),
    "40% of the lapsed say never": Faults(lapsed_never=0.4),
}


def outcomes(faults: Faults, size: str, seed: int) -> Iterator[dict[str, object]]:
    """Yield each rival's errors in one panel, whose brands' rates differ by a log-SD of 0.5."""
    rates = np.random.default_rng(seed).lognormal(0, 0.5, (len(BUYERS), 2))
    stories = {name: scaled(USUAL, *each) for name, each in zip(BUYERS, rates, strict=True)}
    people = {
        name: simulate_population(BUYERS[name], story, 10 * seed + place)
        for place, (name, story) in enumerate(stories.items())
    }
    panel = simulate_panel(people, MEMBERS, faults=faults, seed=seed)
    own = simulate_population(EACH * BUYERS["Own"], stories["Own"], 10 * seed + 9)
    sizes = {"population": EACH * MEMBERS, "customer_count": len(own)}
    brands = sc.analyse(
        sc.read(panel, brand="Own", opened=USUAL.opened()),
        books=worlds.books(own),
        spend=1,
        **{size: sizes[size]},
    ).brands
    assert brands
    true = {name: _truth(story) for name, story in stories.items()}
    for each in brands.differences:
        ratio = true[each.name][each.group] / true["Own"][each.group]
        ends = np.add(1, [each.estimate, each.low, each.high])
        yield _scored(each.name, f"difference, {each.group}", ratio, *ends)
    for name, row in brands.table.drop(index="Own", errors="ignore").iterrows():
        total = EACH * BUYERS[name] * true[name]["per_customer"]
        yield _scored(name, "total", total, row.purchases, row.purchases_low, row.purchases_high)


def _truth(story: sc.simulation.Business) -> dict[str, float]:
    r, alpha, s, beta = story.params.values()
    weeks = (np.arange(5000) + 0.5) / 1000 * YEAR / WEEK
    staying = (1 + weeks / beta) ** -s * (1 + worlds.DISCOUNT) ** (-weeks * WEEK / YEAR)
    new = 1 + r / alpha * staying.mean() * 5 * YEAR / WEEK
    return {"new_customer": new, "per_customer": worlds.truth(story)["purchases"]}


def _scored(brand: str, figure: str, true: float, *ends: float) -> dict[str, object]:
    estimate, low, high = np.log(np.divide(ends, true))
    return {"brand": brand, "figure": figure, "error": estimate, "held": low <= 0 <= high}


def coverage(runs: int) -> Iterator[dict[str, object]]:
    for size in ("population", "customer_count"):
        for name, faults in FAULTS.items():
            found = pd.DataFrame(row for s in range(runs) for row in outcomes(faults, size, s))
            totals, few = found[found.figure == "total"], found[found.brand == "Few"]
            leads = found[found.figure == "difference, new_customer"]
            yield {
                "size": size,
                "fault": name,
                **{f"{key} held": each.held.mean() for key, each in found.groupby("figure")},
                "the fewest's held": few.held.mean(),
                "bias in totals": totals.error.median(),
                "bias in a new customer's lead": leads.error.median(),
            }


if __name__ == "__main__":
    worlds.show(coverage(int(sys.argv[1]) if sys.argv[1:] else 20))
