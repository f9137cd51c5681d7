from dataclasses import replace

import numpy as np
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Faults
from surveyclv.units import YEAR


def raised(analysis):
    found = {check.topic: check for check in analysis.checks if check.status != "ok"}
    assert all(check.advice for check in found.values())
    return found


def test_an_honest_sample_passes(usual):
    assert not raised(usual)


def test_the_observed_answers_are_those_given(usual):
    table, customers = usual.agreement.table().set_index("last_purchase"), usual.customers
    this_week = (customers.last_max == 7) & (customers.repeat == 1)
    assert table.loc["Under 1 week", "observed"] == pytest.approx(this_week.sum())
    assert table.loc["Bought only once", "observed"] == pytest.approx((customers.repeat == 0).sum())
    assert table["expected"].sum() == pytest.approx(len(customers))


def test_too_few_responses(ask):
    check = raised(sc.analyse(ask(60)))["Sample size"]
    assert "too few" in check.finding
    assert "surveyclv plan" in check.advice


def test_uneven_weights_count_as_fewer_responses(ask):
    customers = replace(ask(1000), weight=np.where(np.arange(1000) < 50, 30.0, 1.0))
    assert "worth 131" in raised(sc.analyse(customers))["Sample size"].finding


def test_a_model_that_misses_a_schedule_does_not_fit():
    customers = worlds.survey(worlds.MONTHLY, "ordinary-count", 5000, 0)
    assert "Goodness of fit" in raised(sc.analyse(customers, model="interval"))


def test_a_sample_without_lapsed_customers(ask):
    unsaid = replace(ask(2000, screened_days=YEAR), screened_days=np.full(2000, np.inf))
    assert "--screened" in raised(sc.analyse(unsaid))["Lapsed customers"].advice


def test_bands_too_coarse_withhold_every_figure():
    analysis = sc.analyse(worlds.survey(worlds.NEAR_DAILY, "minimal", 2000, 0))
    assert "surveyclv questionnaire fast" in analysis.withheld
    assert not {"total", "per_customer", "new_customer"} & analysis.to_dict().keys()
    for part in ("figures", "scores", "sensitivity", "segments"):
        with pytest.raises(sc.FitError, match="shortest band"):
            getattr(analysis, part)


def test_respondents_who_came_from_the_till_unsaid_are_allowed_for(base, ask):
    analysis = sc.analyse(ask(4000, Faults(at_till=0.3)))
    each = analysis.figures["per_customer"]["purchases"]
    assert each.estimate == pytest.approx(base.expected_purchases(YEAR).mean(), rel=0.25)
    assert any("as they bought" in check.finding for check in analysis.checks)


def test_counts_are_kept_where_they_agree_with_the_dates(ask):
    analysis = sc.analyse(ask(2000, questions="ordinary"))
    assert analysis.fit.specification.counts
    assert not raised(analysis)


@pytest.mark.parametrize(("factor", "finding"), [(0.6, "too few purchases"), (2, "set aside")])
def test_counts_that_are_off_are_corrected_or_set_aside(base, ask, factor, finding):
    analysis = sc.analyse(ask(10_000, Faults(count_factor=factor), "ordinary"))
    assert finding in next(c for c in analysis.checks if c.topic == "Purchase counts").finding
    each = analysis.figures["per_customer"]["purchases"].estimate
    assert each == pytest.approx(base.expected_purchases(YEAR).mean(), rel=0.1)
    if_right = analysis.sensitivity["The remembered counts are right after all"]["per_customer"]
    assert (if_right["purchases"] > each) == (factor > 1)


@pytest.mark.parametrize(
    "facts", [{"last_min": 1, "last_max": 1}, {"count_min": 1, "count_max": 5}]
)
def test_one_precise_respondent_does_not_vouch_for_everyones_bands(facts):
    customers = worlds.survey(worlds.NEAR_DAILY, "minimal", 2000, 0)
    is_precise = np.arange(len(customers)) == customers.first_min.argmax()
    changes = {name: np.where(is_precise, n, getattr(customers, name)) for name, n in facts.items()}
    assert "shortest band" in sc.analyse(replace(customers, **changes)).withheld
