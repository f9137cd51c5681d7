"""What `plan` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The precision to expect. Errors are shares of the figure, and tables have a column for each:

    - `purchases`: the average customer's, over the horizon
    - `p_alive`: the share of customers still active
    - `new_clv`: a new customer's value for life
    - `calibrated_total`: all customers' purchases, given last year's orders
    """

    business: str
    """What was assumed of it, in words."""
    params: Mapping[str, float]
    target: float
    stderr: pd.DataFrame
    """By number of responses: how much the estimate varies from one survey to the next."""
    margin: pd.DataFrame
    """By number of responses: half the width of the report's 95% range."""
    needed: pd.DataFrame
    """By the questions asked: the responses that bring `margin` within `target`, if any do."""
    asked: str
    """The row of `needed` that is the questionnaire's own."""
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `plan --json` prints."""
        return {
            "business": self.business,
            "params": dict(self.params),
            "target": self.target,
            "stderr": self.stderr.reset_index().to_dict("records"),
            "margin": self.margin.reset_index().to_dict("records"),
            "needed": self.needed.to_dict("index"),
            "asked": self.asked,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        parts = (
            self.business,
            f"Margins of error at 95%\n{self.margin.map('{:.0%}'.format).to_string()}",
            f"Responses needed for a margin of {100 * self.target:g}%\n{self.needed.to_string()}",
        )
        return "\n\n".join([*parts, *self.notes])
