"""The table of the constants behind an analysis."""

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.model.priors import CONSTANTS, HOW_TO_READ, Topic
from surveyclv.report.content import Table


def constants_table(analysis: Analysis) -> Table:
    """Return the constants of every topic that bears on these figures."""
    customers = analysis.customers
    applies: dict[Topic, object] = {
        "Periods": customers.cycle,
        "Answers": analysis.is_survey,
        "Logs": customers.history,
        "Arrivals": not customers.history,
        "Plan": not analysis.withheld and analysis.business.is_known,
        "Books": analysis.known.ledger,
        "Seasons": (customers.history or analysis.known.books) and not customers.cycle,
        "Spend": analysis.spend_model and not analysis.assumptions.spend,
        "Groups": customers.covariates or customers.segment is not None or customers.peers,
    }
    rows = [
        (each.topic, each.meaning, each.spelt, each.source)
        for each in CONSTANTS
        if applies.get(each.topic, True)
    ]
    frame = pd.DataFrame(rows, columns=["Topic", "Constant", "Value", "Source"])
    title = "The constants that may shape them"
    return Table("constants", title, frame, note=HOW_TO_READ, is_appendix=True)
