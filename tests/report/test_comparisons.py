import pytest


def test_each_segment_has_its_decision(analysed, reported):
    analysis, table = analysed("awkward"), reported("awkward").tables["segments_new"]
    described = analysis.to_dict()["segments"]["each"]
    for row, segment in zip(table.to_dict("records"), described, strict=True):
        value, decision = segment["figures"]["new_customer"]["value_5y"], segment["decision"]
        assert row["Most to pay"] == decision["most_to_pay"]["estimate"]
        assert row["Most to pay"] == pytest.approx(value["estimate"] / 3)
        assert row["Buy again within a year"] == decision["bought_again_1y"]["estimate"]


def test_waves_and_effects_are_told_with_their_ranges(analysed, reported):
    analysis, report = analysed("waves", retention=0.5), reported("waves", retention=0.5)
    told = [change.sentence for change in analysis.waves.differences]
    assert all(sentence in repr(report) for sentence in (*told, *analysis.effects["sentence"]))
    assert list(report.tables["waves_new"]["Wave"]) == ["Spring", "Autumn"]
    assert list(report.tables["effects"]["High"]) == list(analysis.effects["high"])
    assert list(report.tables["customers"]["Club"][:2]) == ["in", "out"]


def test_brands_lead_where_none_is_the_users(analysed, reported):
    analysis, report = analysed("brands", population=1e6), reported("brands", population=1e6)
    table, described = report.tables["brands_table"], analysis.to_dict()["brands"]
    assert list(table["Penetration"]) == list(analysis.brands.table["penetration"])
    assert list(table["Active customers"]) == list(analysis.brands.table["active"])
    kept = [each["decision"]["bought_again_1y"]["estimate"] for each in described.values()]
    assert list(table["Buy again within a year"]) == kept
    assert report.subtitle.count("2 brands") == 1
    assert "new_customer" not in report.tables


def test_a_payback_of_one_month_is_singular(reported):
    words = repr(reported("often", retention=0.5, spend=100, acquisition_cost=101))
    assert "to 1 month" in words
    assert "1 months" not in words
