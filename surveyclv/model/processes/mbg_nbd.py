"""MBG/NBD (Batislam, Denizel and Filiztekin, 2007): customers may leave after any purchase.

A share a / (a + b) leave after their first. The rest are BG/NBD's customers, with b + 1 for b.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.model.exact.histories import History, Silent
from surveyclv.model.parameters import Params
from surveyclv.model.processes.bg_nbd import BetaGeometricNBD
from surveyclv.model.processes.process import ClosedForm, Published, Span, Traits
from surveyclv.numerics.log_value import LogValue


@dataclass(frozen=True)
class ModifiedBetaGeometricNBD(BetaGeometricNBD):
    kind = "mbg-nbd"
    published = (Published("mbg-nbd", "MBG/NBD", "whole histories"),)

    @property
    def assumes(self) -> tuple[str, ...]:
        return ("MBG/NBD assumes that customers leave only straight after a purchase.",)

    def traits(self, params: Params) -> Traits:
        one_time = params["a"] / (params["a"] + params["b"])
        return replace(super().traits(_of_stayers(params)), one_time=one_time)

    def closed_form(self, params: Params, digits: int, with_gradient: bool) -> ClosedForm:
        stayers = super().closed_form(_of_stayers(params), digits, with_gradient)
        return _ClosedForm(stayers, params["a"], params["b"], with_gradient)


def _of_stayers(params: Params) -> Params:
    return {**params, "b": params["b"] + 1}


@dataclass(frozen=True)
class _ClosedForm:
    stayers: ClosedForm
    a: Real
    b: Real
    with_gradient: bool

    def likelihood(self, history: History, T: Floats) -> LogValue:
        """Return each history's likelihood, over stayers and one-time buyers (equation 12)."""
        staying = self._staying(self.stayers.likelihood(history, T))
        return staying + self._share("a", "b") if isinstance(history, Silent) else staying

    def active(self, history: History, T: Floats) -> LogValue:
        return self._staying(self.stayers.active(history, T))

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> LogValue:
        return self._staying(self.stayers.purchases(history, T, spans))

    def _staying(self, value: LogValue) -> LogValue:
        gradient = dict(value.gradient)
        if "b" in gradient:
            gradient["b"] = gradient["b"] * (self.b / (self.b + 1))
        return LogValue(value.log, gradient) * self._share("b", "a")

    def _share(self, own: str, other: str) -> LogValue:
        """Return one of a and b over their sum."""
        share, rest = (getattr(self, name) / (self.a + self.b) for name in (own, other))
        return LogValue(np.log(share), {own: rest, other: -rest} if self.with_gradient else {})
