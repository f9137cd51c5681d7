"""What `plan` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from surveyclv.tables import records


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The precision to expect. Errors are shares of the figure, and tables have a column for each:

    - `purchases`: the average customer's, over the horizon
    - `p_alive`: the share of customers still active
    - `new_clv`: a new customer's value for life
    - `calibrated_total`: all customers' purchases, given last year's orders or what else is known

    A figure that these answers cannot give is missing.
    """

    business: str
    """What was assumed of the business, in words."""
    params: Mapping[str, float]
    target: float
    stderr: pd.DataFrame
    """By number of responses: how much the estimate varies from one survey to the next."""
    margin: pd.DataFrame
    """By number of responses: half the width of the report's 95% range from chance."""
    needed: pd.DataFrame
    """By the questions asked: the responses that bring `margin` within `target`, if any do."""
    asked: str
    """The row of `needed` that is the questionnaire's own."""
    known_stderr: pd.DataFrame
    known_margin: pd.DataFrame
    """The same as `stderr` and `margin`, by what else is known and then by number of responses."""
    limit: pd.DataFrame
    """By what else is known: the margin left at a million responses, with growth in doubt."""
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return what `plan --json` prints."""
        tables = ("stderr", "margin", "known_stderr", "known_margin", "limit")
        return {
            "business": self.business,
            "params": dict(self.params),
            "target": self.target,
            **{name: records(getattr(self, name)) for name in tables},
            "needed": self.needed.to_dict("index"),
            "asked": self.asked,
            "notes": list(self.notes),
        }

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"

    def __repr__(self) -> str:
        margin, limit = (
            table.to_string(float_format="{:.0%}".format, na_rep="-")
            for table in (self.margin, self.limit)
        )
        parts = (
            self.business,
            f"Margins of error at 95%\n{margin}",
            f"Responses needed for a margin of {100 * self.target:g}%\n{self.needed.to_string()}",
            f"Margins that no number of responses removes\n{limit}",
        )
        return "\n\n".join([*parts, *self.notes])
