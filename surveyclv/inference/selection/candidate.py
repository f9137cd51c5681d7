"""A model under trial."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.inference.likelihood import Likelihood
from surveyclv.inference.search import rough_optimum
from surveyclv.model.model import Model


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model that is fitted roughly, and under the weak prior."""

    model: Model
    kinds: Customers
    point: Floats
    log_posterior: float

    @classmethod
    def of(
        cls, model: Model, kinds: Customers, near: Mapping[str, float] | None = None
    ) -> Candidate:
        optimum = rough_optimum(Likelihood(model, kinds), True, near)
        return cls(model, kinds, optimum.point, optimum.value if optimum.converged else -np.inf)

    @property
    def likelihood(self) -> Likelihood:
        """A new likelihood each time, since the kernels of many candidates would fill memory."""
        return Likelihood(self.model, self.kinds)

    @property
    def values(self) -> dict[str, float]:
        return self.model.values(self.point)
