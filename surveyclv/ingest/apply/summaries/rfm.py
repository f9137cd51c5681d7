"""RFM tables, whose recency is the time since the last order and frequency includes the first."""

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.ingest.apply.summaries.figures import Figures, mean_spend, unit_days
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.mapping.summary import RfmMapping
from surveyclv.ingest.table import Table
from surveyclv.options import option
from surveyclv.units import LONGEST_SPAN, YEAR, describe_span


def apply_rfm(table: Table, mapping: RfmMapping) -> Customers:
    days, figures = unit_days(table, mapping), Figures(table, mapping)
    last = figures.numbers(figures.required("t_x")) * days
    count = figures.numbers(figures.required("x"))
    age_column = figures.column("T") if mapping.span else figures.required("T")
    first = figures.numbers(age_column) * days if age_column else last
    spend = mean_spend(figures, mapping, count - 1)
    figures.refuse(
        count < 1, "frequency is 0", f"With {option('kind', 'rfm')}, it includes the first order."
    )
    figures.refuse(np.floor(count) < count, "frequency is not a whole number", "Correct it.")
    figures.refuse(
        last > first, "recency is greater than T", "T is the time since the first order."
    )
    figures.refuse(
        (count == 1) & (first - last > days),
        "frequency is 1 but recency is not T",
        "With one order, both are the time since it.",
    )
    figures.refuse(
        first > LONGEST_SPAN,
        f"a time is over {describe_span(LONGEST_SPAN)}",
        f"Check {option('unit')}.",
    )
    figures.raise_any()

    first_min = first_max = np.where(count > 1, np.maximum(first, last + days / 2), last)
    if age_column is None:
        age = (mapping.span or 0) * days
        first_min, first_max = last, np.where(count > 1, np.maximum(age, last + days), last)
        table.notes.append(
            f"With no column T, first orders are taken to lie in the {age / YEAR:.1f} years that "
            "the table spans. Add T, the time since the first order, if you can."
        )
    customers = Customers.of(
        id=figures.ids,
        first_min=first_min,
        first_max=first_max,
        last_min=last,
        last_max=last,
        repeat=count > 1,
        count_min=count,
        count_max=count,
        weight=figures.weight,
        screened_days=table.options.screened or np.inf,
        first_max_inferred=None if age_column else count > 1,
    )
    if spend is not None:
        customers = customers.changed(spend_min=spend, spend_max=spend, spend_count=count - 1)
    return keep_possible(table, customers, "rfm")
