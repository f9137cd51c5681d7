"""The report as one page, and an analysis on other terms, which the live page shows."""

import json
import re

import pytest
from lxml import html

import surveyclv as sc
from surveyclv.analysis.entry import revalue
from surveyclv.inference.likelihood import Likelihood
from surveyclv.simulation import simulate_population, simulate_survey

TERMS = {"margin": 0.4, "discount": "4%", "acquisition_cost": 20, "target_return": 2}


def page_of(report, folder):
    return html.fromstring(report.save(folder / "report.html")[0].read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", ["log", "often", "awkward", "brands", "waves", "backtest"])
def test_a_page_needs_no_other_file_and_speaks_of_no_sheet(reported, kind, tmp_path):
    page = page_of(reported(kind), tmp_path)
    assert not page.xpath("//script | //link | //*[@src or @href] | //b")
    assert not re.search(r"url\(|@import", page.findtext(".//style"))
    assert not re.search(r"\bsheet\b|\bnan\b|\bNone\b", page.find(".//main").text_content())
    assert page.xpath("//table")
    assert not [path for path in page.xpath("//svg/path/@d") if re.search("nan|inf", path)]


def test_the_decision_comes_first_and_no_customer_is_named(analysed, reported, tmp_path):
    page, analysis = page_of(reported("awkward"), tmp_path), analysed("awkward")
    value = analysis.figures["new_customer"]["value_5y"].estimate
    assert float(page.find_class("figure")[0].text) == float(f"{value:.2g}")
    assert len(page.xpath("//figure/svg")) >= 5
    assert "<b>$x^$" in page.text_content()
    assert "@home" not in page.text_content()


@pytest.mark.parametrize("kind", ["awkward", "often", "brands", "waves"])
def test_other_terms_give_what_a_new_analysis_would(analysed, inputs, kind):
    def figures(analysis):
        return json.loads(json.dumps(analysis.to_dict()), parse_float=lambda n: f"{float(n):.7g}")

    money = {"spend": 30} if kind == "brands" else {}
    fresh, earlier = sc.analyse(inputs(kind), **TERMS, **money), analysed(kind, **money)
    assert figures(revalue(earlier, **TERMS)) == figures(fresh)


@pytest.mark.parametrize("groups", ["segments", "waves"])
def test_other_terms_fit_no_group_again(inputs, groups, monkeypatch):
    survey = simulate_survey(simulate_population(700), "minimal", 700).table()
    waves = {"Spring": survey[100:], "Autumn": survey[:100]}
    customers = inputs("awkward") if groups == "segments" else sc.read(waves)
    earlier = sc.analyse(customers, spend=30)
    before = getattr(earlier, groups).to_frame()
    monkeypatch.setattr(Likelihood, "__init__", None)
    after = getattr(revalue(earlier, margin=0.5), groups).to_frame()
    is_money = before["figure"] == "value_5y"
    assert is_money.any()
    assert after["estimate"][is_money].tolist() == pytest.approx(before["estimate"][is_money] / 2)
