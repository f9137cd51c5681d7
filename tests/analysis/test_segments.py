from dataclasses import replace

import numpy as np
import pytest

import surveyclv as sc
from examples.studies import comparisons, worlds
from surveyclv.simulation import simulate_population, simulate_survey, summary
from surveyclv.units import YEAR


def split(customers, names):
    return replace(customers, segment=np.resize(np.array(names, object), len(customers)))


def surveyed(base, questions, size):
    survey = simulate_survey(base, questions, size)
    customers = survey.customers()
    return replace(customers, segment=base.segment[survey.who(customers)])


def assert_adds_up(analysis):
    totals = (
        analysis.segments.to_frame().query("group == 'total'").groupby("figure")["estimate"].sum()
    )
    whole = {name: figure.estimate for name, figure in analysis.figures["total"].items()}
    assert totals.to_dict() == pytest.approx(whole)


def test_keen_members_stand_out_and_share_the_books(base):
    orders = int(base.count_within(YEAR).sum())
    analysis = sc.analyse(
        surveyed(base, worlds.asking("ordinary-count"), 20_000), orders_last_year=orders
    )
    assert "differ by more than chance in how they buy" in analysis.segments.verdict
    for segment in analysis.segments.each:
        true = base.expected_purchases(YEAR)[base.segment == segment.name].sum()
        assert segment.figures["total"]["purchases"].estimate == pytest.approx(true, rel=0.12)
    assert_adds_up(analysis)


def test_those_asked_as_they_bought_stand_for_their_segments_true_size(base):
    analysis = sc.analyse(
        surveyed(base, "post-purchase", 4000), books=worlds.books(base), customer_count=len(base)
    )
    members = analysis.segments.each[1]
    assert members.size / 4000 > 1.5 * base.is_member.mean()
    share = members.figures["total"]["customers"].estimate / len(base)
    assert share == pytest.approx(base.is_member.mean(), rel=0.25)


def test_books_by_site_mend_a_survey_that_asked_too_many_at_one():
    customers, books, true = comparisons.survey_of_sites((200, 200, 200), 0)
    analysis = sc.analyse(customers, books=books)
    totals = [each.figures["total"]["purchases"].estimate for each in analysis.segments.each]
    shares = list(true.purchases / true.purchases.sum())
    assert totals / np.sum(totals) == pytest.approx(shares, abs=0.05)
    assert "follow the books" in analysis.segments.notes[0]
    assert_adds_up(analysis)


def test_a_difference_holds_the_truth_and_owes_nothing_to_shared_doubts():
    businesses = [comparisons.scaled(worlds.CDNOW, rate) for rate in (1, 2)]
    segments = sc.analyse(comparisons.survey_of(businesses, 3000, 0)).segments
    difference = next(each for each in segments.differences if each.figure == "purchases")
    assert difference.is_clear
    assert 0 < difference.low < 1 < difference.high
    for segment, business in zip(segments.each, businesses, strict=True):
        new = simulate_population(20_000, replace(business, open_days=0)).future_purchases(YEAR)
        assert float(segment.valuation.bought_again) == pytest.approx((new > 0).mean(), abs=0.04)
    own = segments.each[0].figures["per_customer"]["purchases"]
    assert (1 + difference.high) / (1 + difference.low) < (own.high / own.low) ** 0.5


def test_a_random_split_is_too_few_to_tell_and_never_no_difference(usual):
    segments = sc.analyse(split(usual.customers, ["a", "b"])).segments
    assert "too few responses to tell" in segments.verdict
    for difference in segments.differences:
        assert not difference.is_clear
        assert difference.needed > 1000
        assert f"About {difference.needed:,} in each group" in difference.sentence


def test_a_small_segment_leans_on_the_rest_with_a_wider_range(usual):
    analysis = sc.analyse(split(usual.customers, ["many"] * 199 + ["few"]))
    few, many = (each.figures["new_customer"]["value_5y"] for each in analysis.segments.each)
    assert few.estimate == pytest.approx(many.estimate, rel=0.3)
    assert few.chance_high / few.chance_low > 1.3 * many.chance_high / many.chance_low
    assert "only 10 responses" in analysis.segments.each[0].note
    assert_adds_up(analysis)


def test_the_scores_of_records_use_the_segment_and_add_up_to_it():
    people = simulate_population(3000, seed=2)
    analysis = sc.analyse(replace(summary(people), segment=people.segment))
    scores = analysis.scores
    for segment in analysis.segments.each:
        for name in ("purchases", "value", "clv"):
            own = scores.loc[scores["segment"] == segment.name, name].sum()
            assert own == pytest.approx(segment.figures["total"][name].estimate)
    assert_adds_up(analysis)
    new = scores[(people.repeats == 0) & (people.first < 60)].groupby("segment")["purchases"].mean()
    assert new["member"] > 1.3 * new["guest"]


def test_a_hundred_meaningless_segments_leave_the_scores_as_they_were():
    customers = summary(simulate_population(1000, seed=5))
    many = split(customers, [f"s{number}" for number in range(100)])
    plain, pooled = (sc.fit(each).predict(each)["purchases"].sum() for each in (customers, many))
    assert pooled == pytest.approx(plain, rel=0.03)


def test_segments_keep_the_order_of_their_ladder(usual):
    customers = split(usual.customers, ["low", "mid", "high"])
    analysis = sc.analyse(replace(customers, segment_order=("low", "mid", "high")))
    assert [segment.name for segment in analysis.segments.each] == ["low", "mid", "high"]


def test_stated_paces_are_pooled_too():
    weekly = np.arange(600) % 2 == 0
    pace = np.where(weekly, 52, 12) * np.random.default_rng(0).choice([0.5, 1, 1.5], 600)
    customers = sc.Customers.of(
        first_min=0, first_max=1000, last_min=0, last_max=np.inf, recruited=1,
        pace=pace, pace_min=0.8 * pace, pace_max=1.2 * pace,
    )  # fmt: skip
    analysis = sc.analyse(split(customers, ["weekly", "monthly"]), spend=5)
    paces = [each.figures["per_customer"]["purchases"].estimate for each in analysis.segments.each]
    assert paces == pytest.approx([pace[~weekly].mean(), pace[weekly].mean()], rel=0.02)
    assert_adds_up(analysis)


def test_a_column_of_names_is_no_segment(usual):
    with pytest.raises(sc.InputError, match="500 different values"):
        sc.analyse(split(usual.customers, [f"n{i}" for i in range(500)])).to_dict()


def test_segments_leave_the_grid_of_scores_as_it_was(base):
    customers = surveyed(base, "ordinary", 400)
    split_up, whole = (
        sc.analyse(each).grid for each in (customers, replace(customers, segment=None))
    )
    np.testing.assert_allclose(split_up["purchases"], whole["purchases"], rtol=1e-9)
