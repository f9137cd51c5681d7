"""The difference between two groups' figures, with its range and what can be said of it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.forecast.uncertain import Uncertain
from surveyclv.valuation.figures import Figures

# In order of preference within each group.
_COMPARED = {
    "new_customer": {
        "value_5y": "a new customer's value",
        "purchases_5y": "a new customer's purchases",
    },
    "per_customer": {"purchases": "the average customer's purchases"},
}
_WORTH_SEEING, _SLIGHT = 1.2, 1.1
# Standard errors by which a difference must stand out to be found four times in five.
_POWER = 1.96 + 0.84


@dataclass(frozen=True)
class Difference:
    name: str
    against: str
    group: str
    figure: str
    """The figure's name, within `group` in `Analysis.figures`."""
    estimate: float
    low: float
    high: float
    """The difference and its range as shares: −0.2 is 20% lower. Shared errors have cancelled."""
    is_clear: bool
    needed: int | None
    """The responses in each group that would reveal a difference that is not clear or slight."""
    sentence: str

    @classmethod
    def of(
        cls,
        names: tuple[str, str],
        key: tuple[str, str],
        ratio: Uncertain,
        variance: float,
        may_be_clear: bool = True,
        unit: str = "responses",
    ) -> Difference:
        """Return the difference for a `ratio`. `variance` is its log's, from one response."""
        estimate, low, high = ratio.bounds().tolist()
        is_clear, needed, verdict = may_be_clear and not low <= 1 <= high, None, ""
        if not is_clear and max(high, 1 / low) < _SLIGHT:
            verdict = f" Any difference is under {_SLIGHT - 1:.0%}."
        elif not is_clear:
            size = max(abs(math.log(estimate)), math.log(_WORTH_SEEING))
            needed = int(float(f"{max(2 * variance * (_POWER / size) ** 2, 30):.2g}"))
            shown = "that difference" if size > math.log(_WORTH_SEEING) else "a difference of 20%"
            verdict = (
                f" Too few {unit} to tell. About {needed:,} in each group would reveal {shown}."
            )
        what = _COMPARED[key[0]][key[1]]
        sentence = (
            f"{names[0] or '(blank)'} against {names[1] or '(blank)'}, {what}: {_said(estimate)} "
            f"({_said(low)} to {_said(high)}).{verdict}"
        )
        return cls(*names, *key, estimate - 1, low - 1, high - 1, is_clear, needed, sentence)


def compared(draws: Figures) -> list[tuple[str, str]]:
    """Return the figures by which groups are compared."""
    firsts = ((g, next((n for n in names if n in draws[g]), "")) for g, names in _COMPARED.items())
    return [(group, name) for group, name in firsts if name]


def variance_of_one(ratio: Uncertain, sizes: tuple[float, float]) -> float:
    """Return the variance that one response gives a figure's log, from two groups' ratio."""
    _, low, high = ratio.bounds(by_chance=True)
    return float((np.log(high / low) / (2 * 1.96)) ** 2 / (1 / sizes[0] + 1 / sizes[1]))


def _said(ratio: float) -> str:
    return f"{abs(ratio - 1):.0%} {'higher' if ratio >= 1 else 'lower'}"
