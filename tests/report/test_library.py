import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import surveyclv as sc
from surveyclv.report.doubts import explained
from surveyclv.report.formats import CHANGE, EACH, FEW, FINE_CHANGE, TOTAL, priced, rounded


def test_tables_hold_the_analysis_figures(analysed, reported):
    tables, figures = reported("log").tables, analysed("log").figures
    new = tables["new_customer"].set_index("Figure")["Estimate"]
    worth = figures["new_customer"]["value_5y"].estimate
    assert new.index[0] == "Revenue over 5 years"
    assert new.iloc[0] == worth
    assert new.iloc[0] + new.iloc[1] == pytest.approx(figures["new_customer"]["clv"].estimate)
    first_year = tables["new_customer_value"]["Estimate"].iloc[12]
    assert new["Revenue in the first 12 months"] == pytest.approx(first_year, 1e-3)
    assert tables["new_customer_value"]["Estimate"].iloc[-1] == pytest.approx(worth, 1e-3)
    next_year = figures["total"]["purchases"]
    assert tables["forecast"]["Estimate"][:12].sum() == pytest.approx(next_year.estimate, 1e-4)
    year, months = tables["forecast_by_year"].iloc[0], tables["forecast_by_month"][:12]
    ends = [next_year.estimate, next_year.low, next_year.high]
    assert list(year[["Purchases", "Low", "High"]]) == pytest.approx(ends, 1e-3)
    assert months["Value"].sum() == pytest.approx(year["Value"])
    value = figures["total"]["value"]
    assert year["High "] / year["Value"] == pytest.approx(value.high / value.estimate, 0.01)
    assert year["Value"] / value.estimate == pytest.approx(1.1**0.5, 0.01)


def test_retention_is_told_as_the_share_who_buy_again(analysed, reported, log):
    days = pd.to_datetime(log["date"]).groupby(log["customer_id"])
    first, second = days.min(), days.agg(lambda own: own[own > own.min()].min())
    counted = ((second - first).dt.days <= 365)[first < "2025"].mean()
    shown = re.search(r"Buy again within a year +(\d+)%", repr(reported("log")))
    assert int(shown[1]) / 100 == pytest.approx(counted, abs=0.04)
    assert "gone for good" not in repr(reported("log"))
    new = reported("log").tables["new_customer"].set_index("Figure")["Estimate"]
    assert new["Not gone for good after 1 year"] == analysed("log").decision.retention_1y.estimate


def test_the_monthly_band_has_no_teeth(reported):
    band = reported("survey").tables["forecast"][["Low", "High"]]
    assert np.abs(np.diff(np.log(band[6:]), 2, axis=0)).max() < 0.01


def test_every_source_of_doubt_is_explained(analysed):
    for kind in ("survey", "late", "often"):
        analysis = analysed(kind)
        for source in analysis.sources("per_customer", "purchases"):
            assert explained(analysis, source).count(".") == 2, source


def test_an_unknown_list_is_told_to_ask_at_the_till(reported):
    told = repr(reported("survey"))
    assert "asking some customers at the till as well" in told
    assert "If the sample is a fair one, say so with --recruited list." in told
    assert "till" not in repr(reported("log")).split()


def test_the_logs_months_lead_into_the_forecast(reported, log):
    sales = reported("log").tables["sales"].set_index("Month")
    days = log.drop_duplicates(["customer_id", "date"])
    assert sales["Past"].dropna()[-12:].sum() == pytest.approx(
        (days["date"] >= "2025").sum(), abs=2
    )
    assert str(sales["Past"].last_valid_index()) == "2025-12-31"
    assert str(sales["Forecast"].first_valid_index()) == "2026-01-31"


def test_books_of_revenue_lead_into_a_forecast_of_revenue(reported):
    sales = reported("survey", revenue_last_year=2e6).tables["sales"]
    assert sales["Past"].sum() == pytest.approx(2e6)
    assert 0.2 < sales["Forecast"].dropna().iloc[0] / (2e6 / 12) < 1


def test_cohorts_hold_the_logs_own_counts(reported, log):
    table = reported("log").tables["cohorts"]
    days = log.drop_duplicates(["customer_id", "date"])
    year = pd.to_datetime(days["date"]).dt.year
    cohort = days[year.groupby(days["customer_id"]).transform("min") == 2023]
    row = table[table["First bought"] == "2023"].iloc[0]
    assert row["Customers"] == cohort["customer_id"].nunique()
    assert row["2025"] == (year[cohort.index] == 2025).sum()
    actual, expected = table.iloc[-3:-1, 3:].sum(axis=1)
    assert expected == pytest.approx(actual, 0.15)


def test_the_grid_falls_with_time_since_the_last_purchase(reported):
    # The last cell has one-time buyers too, who may only be slow.
    oldest = reported("survey").tables["grid_active"].iloc[-1, 1:-1].astype(float)
    assert oldest.is_monotonic_decreasing
    assert oldest.iloc[0] > 0.9 > 0.3 > oldest.iloc[-1]


@pytest.mark.parametrize(
    ("kind", "number", "text"),
    [
        (priced(rounded(EACH), "£"), 238.99, "£240"),
        (priced(rounded(EACH), "CHF"), 4.249, "CHF 4.20"),
        (rounded(EACH), 125, "130"),
        (rounded(FEW), 0.4417, "0.44"),
        (rounded(TOTAL), 1_649_000, "1.6m"),
        (rounded(TOTAL, 3), 4923.4, "4,920"),
        (CHANGE, -0.004, "0%"),
        (FINE_CHANGE, -0.0004, "0.0%"),
        (FINE_CHANGE, -0.004, "-0.4%"),
    ],
)
def test_figures_are_rounded(kind, number, text):
    assert kind.spell(number) == text


def test_a_notebook_shows_the_decision_and_escapes_users_text(analysed, reported):
    report, most = reported("awkward"), analysed("awkward").decision.most_to_pay.estimate
    for shown in (repr(report), report._repr_html_()):
        assert f"The most to pay to win one, if sales cost nothing: {most:.2g} " in shown
    assert "&lt;b&gt;$x" in report._repr_html_()
    axes = report.plot("segments_new_customer_value_5y", Figure().subplots())
    assert axes.get_yticklabels()[0].get_text().startswith("<b>$x^$")
    assert not axes.get_yticklabels()[0].get_parse_math()


@pytest.mark.parametrize("kind", ["log", "backtest"])
def test_matplotlib_draws_each_charts_table(reported, kind):
    report, figure = reported(kind), Figure()
    tables = report.tables
    for name in report.charts:
        axes = report.plot(name, figure.add_subplot())
        assert all([axes.get_title(), axes.get_xlabel(), axes.get_ylabel()])
        bars = [each.datavalues for each in axes.containers if hasattr(each, "datavalues")]
        drawn = axes.lines[0].get_ydata() if axes.lines else bars[0]
        table = tables[{"errors": "methods", "forecast": "sales"}.get(name, name)]
        columns = table.select_dtypes("number").to_numpy().T
        assert any(np.array_equal(drawn, column, equal_nan=True) for column in columns)


def test_mistakes_name_the_remedy(analysed, reported):
    with pytest.raises(sc.InputError, match="Choose from forecast, retention"):
        reported("log").plot("pie")
    with pytest.raises(sc.InputError, match=r"surveyclv\.analyse"):
        sc.Report(analysed("log").fit)


def test_an_interrupted_report_is_whole_when_asked_again(analysed, reported, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    again = sc.Report(analysed("log"))
    with monkeypatch.context() as patch:
        patch.setattr("surveyclv.report.groups.sections", interrupt)
        patch.setattr("surveyclv.report.groups.overview", interrupt)
        for name in ("tables", "overview"):
            with pytest.raises(KeyboardInterrupt):
                getattr(again, name)
    assert again.tables.keys() == reported("log").tables.keys()
    assert repr(again) == repr(reported("log"))
