"""Amounts with a stated rate of sales tax read as the same amounts without it do."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc

LOG = pd.DataFrame(
    {
        "customer_id": [1, 1, 1, 2, 2],
        "date": ["2025-01-01", "2025-02-01", "2025-02-03", "2025-01-05", "2025-03-01"],
        "amount": [10.0, 30, -5, 20, 40],
    }
)
SUMMARY = pd.DataFrame({"x": [1, 2], "t_x": [5, 9], "T": 20, "spend": [10.0, 25]})
SURVEY = pd.DataFrame(
    {"first_purchase": "1-2 years ago", "last_purchase": "1-3 months ago", "spend": [10.0, 25]}
)


@pytest.mark.parametrize(("net", "options"), [(LOG, {}), (SUMMARY, {"unit": "w"}), (SURVEY, {})])
def test_tax_comes_out_and_a_mapping_keeps_the_rate(net, options):
    money = net.columns[-1]
    gross, twin = net.assign(**{money: net[money] * 1.25}), sc.read(net, **options)
    read = sc.read(gross, tax="25%", **options)
    again = sc.read(gross, mapping=read.audit.mapping)
    for each in (read, again, sc.read(net, mapping=read.audit.mapping, tax=0)):
        for fact in ("spend_min", "spend_max", "spend_first"):
            np.testing.assert_allclose(getattr(each, fact), getattr(twin, fact))
        assert each.audit.totals == pytest.approx(twin.audit.totals)
    assert read.audit.options["tax"] == "25%"
    assert "Sales tax of 25% is taken out" in " ".join(again.audit.notes)


@pytest.mark.parametrize(
    ("frame", "options", "problem"),
    [
        (LOG, {"tax": 20}, "ambiguous"),
        (LOG.drop(columns="amount"), {"tax": 0.2}, "no amounts"),
        (SURVEY.drop(columns="spend"), {"tax": 0.2}, "no amounts"),
        (LOG.assign(VAT=LOG.amount / 6), {"tax": 0.2, "columns": {"tax": "VAT"}}, "twice"),
    ],
)
def test_a_rate_that_cannot_be_right_is_refused(frame, options, problem):
    with pytest.raises(sc.InputError, match=problem):
        sc.read(frame, **options)
