import pandas as pd
import pytest

from examples.cdnow_survey import cdnow_orders, compare


def test_a_survey_of_real_customers_forecasts_their_next_half_year(tmp_path):
    figures = compare(cdnow_orders(), pd.Timestamp("1997-12-31"), tmp_path)
    assert figures["actual"] == 12_272
    assert figures["survey"] == pytest.approx(12_272, rel=0.08)
    assert figures["full_log"] == pytest.approx(12_272, rel=0.02)
    assert (tmp_path / "cdnow_1997-12-31.xlsx").exists()
