"""What a comparison of brands needs of each brand's analysis."""

from __future__ import annotations

from typing import Protocol, TypeVar, runtime_checkable

import pandas as pd

from surveyclv.data.customers import Customers
from surveyclv.diagnostics.check import Checks
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.groups.segments import Segments
from surveyclv.inference.estimation import Estimation
from surveyclv.inference.known import Known
from surveyclv.valuation.decision import Decision
from surveyclv.valuation.valuation import Valuation


class Brand(Protocol):
    @property
    def customers(self) -> Customers: ...
    @property
    def assumptions(self) -> Assumptions: ...
    @property
    def known(self) -> Known: ...
    @property
    def withheld(self) -> str | None: ...
    @property
    def valuation(self) -> Valuation: ...
    @property
    def decision(self) -> Decision: ...
    @property
    def checks(self) -> Checks: ...
    @property
    def segments(self) -> Segments | None: ...
    @property
    def waves(self) -> Segments | None: ...
    @property
    def effects(self) -> pd.DataFrame | None: ...


@runtime_checkable
class Fitted(Protocol):
    """A brand that has a model, as one valued at a stated pace has not."""

    @property
    def estimation(self) -> Estimation: ...


B = TypeVar("B", bound=Brand)
