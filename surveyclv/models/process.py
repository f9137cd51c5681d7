"""What a model of buying must supply. How customers were observed is no concern of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeAlias

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.models.histories import History
from surveyclv.numerics.logs import Log
from surveyclv.numerics.overlap import Evaluator

Params: TypeAlias = Mapping[str, Real]
"""Positive numbers by name, in weeks. A column of each scores many alternatives at once."""


@dataclass(frozen=True)
class Span:
    """A stretch of the future, starting now, over which to count purchases."""

    weeks: float = np.inf
    discount: float = 0.0
    """The continuous rate per week."""


class Process(Protocol):
    names: ClassVar[tuple[str, ...]]
    most_at_once: ClassVar[int]
    """Sets of parameters to score together. The hardest of them sets the nodes for all."""

    def __init__(self, params: Params, evaluator: Evaluator, with_slopes: bool = False) -> None: ...

    @property
    def evaluator(self) -> Evaluator: ...

    @property
    def quickest_change(self) -> float:
        """Roughly the shortest time, in weeks, over which a probability changes much."""

    def chance(self, history: History, T: Floats) -> Log:
        """The probability, or density, of each history for a customer of age T."""

    def active(self, history: History, T: Floats) -> Log:
        """The same, jointly with still being a customer."""

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> Log:
        """The chance times the purchases then expected in each span, along a new first axis."""
