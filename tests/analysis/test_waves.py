from dataclasses import replace

import pytest

import surveyclv as sc
from examples.studies import comparisons, worlds
from surveyclv.data.peers import Peers
from surveyclv.simulation import simulate_population
from surveyclv.units import YEAR


def tracked(earlier, later, size):
    samples = {
        name: worlds.survey(business, "ordinary", size, seed)
        for seed, (name, business) in enumerate({"Spring": earlier, "Autumn": later}.items())
    }
    return sc.analyse(replace(samples["Autumn"], peers=Peers("wave", samples, "Autumn")))


def true_change(earlier, later):
    return worlds.truth(later)["purchases"] / worlds.truth(earlier)["purchases"] - 1


@pytest.mark.parametrize(
    "later",
    [comparisons.scaled(worlds.CDNOW, 0.8, 1.5), worlds.world(3, 70, 2, 80)],
    ids=["other rates", "other shapes"],
)
def test_a_change_has_a_range_that_holds_it(later):
    analysis = tracked(worlds.CDNOW, later, 5000)
    change = next(each for each in analysis.waves.differences if each.figure == "purchases")
    assert change.low < true_change(worlds.CDNOW, later) < change.high < 0
    spring, autumn = analysis.waves.each
    assert autumn.figures["total"]["value"].estimate == pytest.approx(
        analysis.figures["total"]["value"].estimate
    )
    assert not spring.figures["total"]
    for wave, business in ((spring, worlds.CDNOW), (autumn, later)):
        new = simulate_population(20_000, replace(business, open_days=0)).future_purchases(YEAR)
        assert float(wave.valuation.bought_again) == pytest.approx((new > 0).mean(), abs=0.06)


def test_small_waves_are_too_few_to_tell():
    verdict = tracked(worlds.CDNOW, comparisons.scaled(worlds.CDNOW, 0.9), 300).waves.verdict
    assert "Autumn against Spring" in verdict
    assert "Too few responses to tell. About" in verdict
