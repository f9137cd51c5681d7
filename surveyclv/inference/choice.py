"""What the user asks of a model. Whatever they leave open, the data choose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from surveyclv.errors import InputError
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.clocks.seasons import Seasons
from surveyclv.model.processes.regular import MOST_REGULAR
from surveyclv.options import option

_AUTO, _NONE = "auto", "none"


@dataclass(frozen=True)
class Choice:
    model: str | None = None
    prior: str | None = None
    counts: bool = True
    seasons: tuple[float, ...] | None = None
    """Each month's share of a year's sales. Empty for no seasons, and None to learn them."""
    regularity: int | None = None

    @classmethod
    def of(
        cls,
        model: str | None = None,
        prior: str | None = None,
        counts: bool = True,
        seasons: str | Sequence[float] | None = None,
        regularity: str | int | None = None,
    ) -> Choice:
        """Return these options as users give them. A named model gets nothing that is not asked."""
        usual = _NONE if model else _AUTO
        shares = _shares(usual if seasons is None else seasons)
        return cls(
            model, prior, counts, shares, _regularity(usual if regularity is None else regularity)
        )

    @property
    def learns_seasons(self) -> bool:
        return self.seasons is None

    def clock(self, as_of: date | None) -> Clock:
        """Return the seasons that were given, or a steady clock."""
        if not self.seasons:
            return Clock()
        if as_of is None:
            raise InputError(
                f"{option('seasons')} needs to know the time of year. Give {option('as_of')}."
            )
        return Seasons.of_shares(self.seasons, as_of)

    def as_typed(self) -> dict[str, object]:
        """Return the options that differ from what is usual, as the command would take them."""
        usual = Choice.of(self.model)
        seasons = _AUTO if self.seasons is None else ",".join(f"{s:g}" for s in self.seasons)
        return {
            "model": self.model,
            "prior": self.prior,
            "seasons": None if self.seasons == usual.seasons else seasons or _NONE,
            "regularity": None if self.regularity == usual.regularity else self.regularity or _AUTO,
        }


def _shares(seasons: str | Sequence[float]) -> tuple[float, ...] | None:
    numbers: Sequence[str | float] = seasons
    if isinstance(seasons, str):
        text = seasons.strip().lower().replace("%", "")
        if text in (_AUTO, _NONE):
            return None if text == _AUTO else ()
        numbers = re.split(r"[,;\s]+", text)
        if len(numbers) != 12:
            numbers = re.split(r"[;\s]+", text.replace(",", "."))
    try:
        shares = np.array(numbers, float)
    except (TypeError, ValueError):
        shares = np.empty(0)
    if shares.shape != (12,) or not (
        np.isfinite(shares).all() and shares.min() >= 0 < shares.max()
    ):
        raise InputError(
            f"{option('seasons')} must be auto, none, or each month's share of a year's sales from "
            "January to December, such as 6,6,7,7,7,7,6,6,8,9,13,18."
        )
    return tuple(shares.tolist())


def _regularity(regularity: str | int) -> int | None:
    text = str(regularity).strip().lower()
    if text in (_AUTO, _NONE):
        return None if text == _AUTO else 1
    if not (text.isdecimal() and 1 <= int(text[:9]) <= MOST_REGULAR):
        raise InputError(
            f"{option('regularity')} must be auto, none, or a whole number from 1 to "
            f"{MOST_REGULAR}."
        )
    return int(text)
