"""How well segments and covariates are told apart, in simulated surveys with banded answers."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Business, simulate_population, simulate_survey
from surveyclv.units import YEAR
from surveyclv.valuation.what_if import what_if

VALUES = {"new CLV": ("new_customer", "clv"), "purchases": ("per_customer", "purchases")}
SITE_FIGURES = {
    "customers": ("total", "customers"),
    "purchases": ("total", "purchases"),
    "new CLV": ("new_customer", "clv"),
}
EFFECTS = {"purchase.member": 0.4, "dropout.member": -0.5, "purchase.age": 0.02, "dropout.age": 0}


def scaled(business: Business, buying: float, leaving: float = 1.0) -> Business:
    """The business with its customers' two rates multiplied."""
    params = business.params
    rates = {"alpha": params["alpha"] / buying, "beta": params["beta"] / leaving}
    return replace(business, params={**params, **rates})


def survey_of(businesses: Sequence[Business], size: int, seed: int) -> sc.Customers:
    """One survey, with a segment of `size` responses from each business."""
    parts = [
        worlds.survey(business, "ordinary", size, 1000 * seed + number)
        for number, business in enumerate(businesses)
    ]
    names = np.array([f"{number:02}" for number in range(len(parts))], object)
    return replace(sc.Customers.joined(parts), segment=names.repeat(size), audit=parts[0].audit)


def survey_with_effects(size: int, seed: int) -> sc.Customers:
    """Members and others, of ten ages, whose rates differ by `EFFECTS`."""
    member, age = np.divmod(np.arange(20), 10)
    age = 22.0 + 4 * age
    buying = EFFECTS["purchase.member"] * member + EFFECTS["purchase.age"] * (age - 40)
    leaving = EFFECTS["dropout.member"] * member
    businesses = [scaled(worlds.CDNOW, *rates) for rates in np.exp([buying, leaving]).T]
    traits = {"member": 1.0 * member.repeat(size // 20), "age": age.repeat(size // 20)}
    return replace(survey_of(businesses, size // 20, seed), segment=None, covariates=traits)


def pooling(business: Business, runs: int) -> Iterator[dict[str, object]]:
    """Ten segments of 60, whose purchase rates differ by a log-SD of 0.3."""
    found = []
    for seed in range(runs):
        rates = np.random.default_rng(seed).lognormal(0, 0.3, 10)
        businesses = [scaled(business, rate) for rate in rates]
        customers = survey_of(businesses, 60, seed)
        analysis = sc.analyse(customers, spend=1)
        for segment, own in zip(analysis.segments.each, businesses, strict=True):
            members = replace(customers.take(customers.segment == segment.name), segment=None)
            alone = what_if(analysis.valuation, sc.fit(members, model="interval")).draws
            for name, (group, key) in VALUES.items():
                true, figure = worlds.truth(own)[name], segment.figures[group][key]
                estimates = (
                    figure.estimate,
                    alone[group][key].estimate,
                    analysis.valuation.draws[group][key].estimate,
                )
                holds = figure.chance_low <= true <= figure.chance_high
                found.append((name, *np.log(np.divide(estimates, true)) ** 2, holds))
    columns = ["figure", "pooled", "separate", "all the same", "range held"]
    for name, means in pd.DataFrame(found, columns=columns).groupby("figure").mean().iterrows():
        errors = {f"RMS error, {way}": means[way] ** 0.5 for way in columns[1:4]}
        yield {"figure": name, **errors, "range held": means["range held"]}


def claims(runs: int) -> Iterator[dict[str, object]]:
    for name, rates, size in (
        ("ten alike", [1] * 10, 60),
        ("two alike", [1, 1], 500),
        ("one of two buys twice as often", [1, 2], 500),
    ):
        businesses = [scaled(worlds.CDNOW, rate) for rate in rates]
        every = (sc.analyse(survey_of(businesses, size, seed)).segments for seed in range(runs))
        found = [
            ("differ by more" in e.verdict, any(d.is_clear for d in e.differences)) for e in every
        ]
        differ, given = np.mean(found, axis=0)
        yield {
            "segments": name,
            "responses in each": size,
            "said to differ": differ,
            "a difference is given": given,
        }


def survey_of_sites(
    asked: Sequence[int], seed: int
) -> tuple[sc.Customers, pd.DataFrame, pd.DataFrame]:
    """Return the responses of three sites, their books, and each one's true `SITE_FIGURES`.

    Their customers are as 3 to 2 to 1, and their rates differ by a log-SD of 0.4.
    """
    rates = np.random.default_rng(seed).lognormal(0, 0.4, (3, 2))
    people = [
        simulate_population(5000 * (3 - place), scaled(worlds.CDNOW, *each), 10 * seed + place)
        for place, each in enumerate(rates)
    ]
    parts = [
        worlds.as_read(simulate_survey(each, "ordinary", size, seed=seed))
        for each, size in zip(people, asked, strict=True)
    ]
    sites = np.array(["A", "B", "C"], object)
    segment = sites.repeat(list(map(len, parts)))
    customers = replace(sc.Customers.joined(parts), segment=segment, audit=parts[0].audit)
    books = pd.concat(map(worlds.books, people), keys=sites, names=["site"]).reset_index("site")
    true = [
        (len(each), each.expected_purchases(YEAR).sum(), worlds.truth(each.business)["new CLV"])
        for each in people
    ]
    return customers, books, pd.DataFrame(true, columns=list(SITE_FIGURES))


def site_errors(customers: sc.Customers, books: pd.DataFrame, true: pd.DataFrame) -> pd.DataFrame:
    """Return the log error of each site's figures, apart from the level that all share."""
    segments = sc.analyse(customers, books=books, spend=1).segments
    assert segments
    found = [
        [s.figures[g][key].estimate for g, key in SITE_FIGURES.values()] for s in segments.each
    ]
    errors = np.log(np.array(found) / true)
    return errors - errors.mean()


def sites(runs: int) -> Iterator[dict[str, object]]:
    for asked in ((300, 200, 100), (200, 200, 200)):
        errors: dict[str, list[pd.DataFrame]] = {"by site": [], "in total": []}
        for seed in range(runs):
            customers, books, true = survey_of_sites(asked, seed)
            total = books.groupby("month").orders.sum().reset_index()
            for found, each in zip(errors.values(), (books, total), strict=True):
                found.append(site_errors(customers, each, true))
        for name, found in errors.items():
            yield {"responses": asked, "books": name, **(pd.concat(found) ** 2).mean() ** 0.5}


def effects(runs: int, size: int = 2000) -> Iterator[dict[str, object]]:
    fits = [sc.fit(survey_with_effects(size, seed)).summary(profile=True) for seed in range(runs)]
    for name, true in EFFECTS.items():
        each = pd.DataFrame([fit.loc[name] for fit in fits])
        yield {
            "effect": name,
            "true": f"{true:g}",
            "mean estimate": f"{each['estimate'].mean():.3f}",
            "range held": ((each["low"] <= true) & (true <= each["high"])).mean(),
        }


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    for table in (pooling(worlds.CDNOW, runs), claims(runs), effects(runs), sites(runs // 5 + 1)):
        worlds.show(table)
