"""Covariates' effects as a table, each with its range and in plain words."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.model.effects import KINDS, Term

ASSOCIATIONS = (
    "Effects are associations, each with the other columns held level. Changing a customer's "
    "traits need not change what they buy."
)
_WORDS = {
    "purchase": ("buy {} more often", "buy {} less often"),
    "dropout": ("leave {} faster", "leave {} more slowly"),
    "spend": ("spend {} more on a purchase", "spend {} less on a purchase"),
}


def effects_table(design: TraitDesign, draws: Mapping[str, Floats]) -> pd.DataFrame:
    """Return a row for each effect. `draws` start with the estimate, and go by parameter name.

    `estimate`, `low` and `high` are shares: 0.3 is 30% more, for `who` against the others.
    """
    rows = []
    for term, unit in zip(design.terms, design.units, strict=True):
        step, who = _who(term, unit, design)
        for kind in KINDS:
            if (logs := draws.get(name := f"{kind}.{term.name}")) is None:
                continue
            estimate, low, high = np.expm1(
                step * np.r_[logs[0], np.quantile(logs[1:], [0.025, 0.975])]
            )
            said = _WORDS[kind][int(estimate < 0)].format(f"{abs(estimate):.0%}")
            if is_clear := not low <= 0 <= high:
                ends = sorted([abs(low), abs(high)])
                sentence = f"{who} {said}, {ends[0]:.0%} to {ends[1]:.0%}."
            else:
                sentence = (
                    f"{who} may {said}, but there are too few to tell: it could be anything "
                    f"from {low:+.0%} to {high:+.0%}."
                )
            rows.append(
                (name, term.column, term.level, kind, estimate, low, high, is_clear, sentence)
            )
    columns = ["covariate", "level", "on", "estimate", "low", "high", "is_clear", "sentence"]
    return pd.DataFrame(rows, columns=["parameter", *columns]).set_index("parameter")


def _who(term: Term, unit: float, design: TraitDesign) -> tuple[float, str]:
    """Return the step in a covariate that an effect is told for, and its sentence's subject."""
    if term.level is not None:
        usual = next(each.level for each in design.effects.terms if each.column == term.column)
        return 1.0, f"Against “{usual}”, customers whose {term.column} is “{term.level}”"
    if (term.low, term.high) == (0, 1):
        return 1.0, f"Against 0, customers whose {term.column} is 1"
    step = 10.0 ** round(math.log10(unit))
    return step, f"For each {step:,.10g} more in {term.column}, customers"
