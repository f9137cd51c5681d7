"""Simulated lists that regulars are likelier to be on, against everyone who ever bought."""

from dataclasses import replace

import numpy as np
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.diagnostics.origins import check_origins
from surveyclv.forecast.newcomer import chance_error
from surveyclv.model.recent import Level
from surveyclv.model.response.volunteers import VOLUNTEERS
from surveyclv.simulation import Faults, simulate_population, simulate_survey
from surveyclv.units import YEAR

BUSINESS = worlds.world(0.8, 6, 0.7, 50)
LEAN = Faults(rare_reply=0.7, lapsed_reply=0.6)
TRUTH = worlds.truth(BUSINESS)


@pytest.fixture(scope="module")
def people():
    return simulate_population(50_000, BUSINESS)


@pytest.fixture(scope="module")
def listed(people):
    return simulate_survey(people, "ordinary", 1500, recruited="mailing", faults=LEAN).customers()


@pytest.fixture(scope="module")
def declared(listed):
    return sc.analyse(listed)


def purchases(analysis):
    return analysis.figures["per_customer"]["purchases"]


def test_a_declared_list_is_corrected(declared):
    assert purchases(declared).estimate == pytest.approx(TRUTH["purchases"], rel=0.2)
    assert declared.sources("per_customer", "purchases")[VOLUNTEERS] > 0.1
    assert declared.verification.error < 1e-4
    assert declared.fit.stderr["mailing.rare"] is None


def test_with_no_word_on_recruitment_only_the_range_allows_for_a_list(listed):
    fair, unsaid = (purchases(sc.analyse(listed.changed(volunteered=v))) for v in (0, np.nan))
    assert unsaid.estimate == pytest.approx(fair.estimate)
    assert fair.estimate > 2 * TRUTH["purchases"]
    assert unsaid.low < 0.85 * fair.low


def test_a_saved_fit_keeps_the_lean(declared, listed, tmp_path):
    declared.fit.save(path := tmp_path / "fit.json")
    some = listed.take(slice(20))
    np.testing.assert_allclose(
        sc.load(path).predict(some)["purchases"], declared.fit.predict(some)["purchases"]
    )


def test_fair_answers_measure_a_list_that_leans_further_than_usual(people):
    steep = replace(LEAN, rare_reply=0.55)
    both = sc.Customers.joined(
        [
            simulate_survey(people, "ordinary", 600, recruited=way, faults=faults).customers()
            for way, faults in (("mailing", steep), ("list", None))
        ]
    )
    analysis = sc.analyse(both)
    assert analysis.fit.params["mailing.frequent"] == pytest.approx(0.55, abs=0.1)
    assert purchases(analysis).estimate == pytest.approx(TRUTH["purchases"], rel=0.15)


def test_a_list_that_leans_in_another_way_hardly_pulls_on_the_till(people):
    """Its members are alike, and stay four times as long, which no lean of ours describes."""
    members = simulate_population(20_000, worlds.world(3, 6, 0.7, 200), seed=1)
    till = simulate_survey(people, "post-purchase", 800).customers()
    listed = simulate_survey(members, "ordinary", 800, recruited="mailing").customers()
    alone, beside = (
        sc.analyse(each).figures["new_customer"]["purchases_5y"].estimate
        for each in (till, sc.Customers.joined([till, listed]))
    )
    assert beside == pytest.approx(alone, rel=0.2)


def test_a_stated_pace_is_corrected_too(people):
    asked = worlds.asking("current-first_purchase")
    survey = simulate_survey(
        people, asked, 1000, recruited="mailing", faults=Faults(rare_reply=0.7)
    )
    customers, truth = survey.customers(), people.rate[people.alive].mean() * YEAR / 7
    corrected, plain = (purchases(sc.analyse(customers.changed(volunteered=v))) for v in (1, 0))
    assert corrected.estimate == pytest.approx(truth, rel=0.2)
    assert plain.estimate > 1.4 * truth


@pytest.mark.parametrize(
    ("factor", "error", "status"), [(1.1, 0.1, "ok"), (3, 0.1, "caution"), (3, 0.5, "ok")]
)
def test_sources_that_disagree_are_named(listed, factor, error, status):
    def newcomer(some):
        return Level(4 * factor ** some.volunteered[0], error)

    (check,) = check_origins(listed.changed(volunteered=np.arange(len(listed)) % 2), newcomer)
    assert check.status == status
    assert "from the mailing list" in check.finding


def test_the_delta_method_agrees_with_the_posterior(declared):
    drawn = (1 + declared.valuation.new.total("purchases_5y")).sources["chance"]
    assert chance_error(declared.marginal) == pytest.approx(drawn, rel=0.25)
