"""How far the headline would move if the data were off in ways that no range shows."""

import pandas as pd

from surveyclv.report.content import Table
from surveyclv.report.formats import CHANGE
from surveyclv.report.headline import worth
from surveyclv.units import describe_span
from surveyclv.valuation.analysis import Analysis

DOUBT = "If it turned out that"


def sensitivity_table(analysis: Analysis) -> Table:
    """The change in two figures under each doubt, the gravest first."""
    sales = "purchases" if "purchases" in analysis.figures["total"] else "value"
    horizon = describe_span(analysis.assumptions.horizon_days)
    compared = {
        "New customer, 5 years": ("new_customer", worth(analysis)),
        f"Total, next {horizon}": ("total", sales),
    }
    frame = pd.DataFrame(
        {
            heading: [
                figures[group][name] / max(analysis.figures[group][name].estimate, 1e-300) - 1
                for figures in analysis.sensitivity.values()
            ]
            for heading, (group, name) in compared.items()
        },
        index=pd.Index(analysis.sensitivity, name=DOUBT),
    )
    gravest = frame.abs().max(axis=1).sort_values(ascending=False, kind="stable").index
    return Table(
        "sensitivity",
        "What the ranges leave out",
        frame.loc[gravest].reset_index(),
        dict.fromkeys(compared, CHANGE),
    )
