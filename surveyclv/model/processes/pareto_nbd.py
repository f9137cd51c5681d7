"""Pareto/NBD (Schmittlein, Morrison and Colombo, 1987): customers buy, and leave, at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.model import priors
from surveyclv.model.distributions import GammaRate
from surveyclv.model.exact.fading import log_weeks_ahead
from surveyclv.model.exact.histories import History, LastAt, Recent, Silent, Tally
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.processes.process import (
    BUYING,
    Process,
    Published,
    Span,
    Traits,
    gamma_rate,
    weak,
)
from surveyclv.numerics.hypergeometric import PowerIntegral
from surveyclv.numerics.log_value import LogValue
from surveyclv.numerics.tabulate import tabulated

_LEAVING = (
    weak(
        "s", priors.SHAPE, "How alike customers are in how soon they leave. Higher is more alike."
    ),
    weak(
        "beta",
        priors.WEEKS_STAYED,
        "In weeks. The weekly rate of leaving is s / beta, on average.",
        per="s",
    ),
)


@dataclass(frozen=True)
class ParetoNBD(Process):
    """The purchase rate is Gamma(r, α) across customers, and the rate of leaving Gamma(s, β)."""

    kind = "pareto-nbd"
    has_closed_form = has_closed_form_by_row = True
    scales = ("alpha", "beta")
    published = (
        Published("pareto-nbd", "Pareto/NBD", "complete records"),
        Published("recency-only", "recency-only Pareto/NBD", "dates"),
        Published("interval", "interval-censored Pareto/NBD", "answers"),
    )

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return BUYING + _LEAVING

    def traits(self, params: Params) -> Traits:
        return Traits(gamma_rate(params, "r", "alpha"), gamma_rate(params, "s", "beta"))

    def start(self, between: float, age: float) -> dict[str, float]:
        return {"alpha": between, "beta": age}

    def closed_form(self, params: Params, digits: int, with_gradient: bool) -> "_ClosedForm":
        buying = gamma_rate(params, "r", "alpha", with_gradient)
        return _ClosedForm(buying, gamma_rate(params, "s", "beta", with_gradient), digits)


@dataclass(frozen=True)
class _ClosedForm:
    buying: GammaRate
    leaving: GammaRate
    digits: int

    def likelihood(self, history: History, T: Floats) -> LogValue:
        """Return each history's probability or density at the age T (equations 3 to 5)."""
        if isinstance(history, Recent):
            # Integrate over the wait for the first purchase in the window.
            return self._integral(1, 0.0, 0, T - history.window, history.window)
        return self.active(history, T) + self._gone(history, T)

    def active(self, history: History, T: Floats) -> LogValue:
        return _if_staying(self.buying, history, T) * self.leaving.events(0, T)

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> LogValue:
        """Return the likelihood times the purchases expected in each span (equation 17)."""
        weeks = tabulated(
            lambda logs: log_weeks_ahead(self.leaving.shape, np.exp(logs), spans, self.digits),
            np.log(self.leaving.rate + T),
            self.digits,
        )
        rate = self.buying.events(1, 0.0) * _if_staying(self.buying.size_biased, history, T)
        return rate * self.leaving.events(0, T) * LogValue(weeks)

    def _gone(self, history: History, T: Floats) -> LogValue:
        """Return the chance of the history, jointly with having left since its last purchase."""
        match history:
            case Silent(window):
                watched = np.minimum(window, T)
                gone = self._integral(0, 0.0, 1, T - watched, watched)
                if (watched < T).any():
                    gone += self.leaving.first_between(0.0, T - watched)
                return gone
            case Tally(count, last, window):
                return self._integral(count, np.minimum(window, T) - last, 1, T - last, last)
            case LastAt(last):
                return self._integral(1, 0.0, 1, T - last, last)
        raise TypeError(history)

    def _integral(
        self, bought: int | Ints, watched: Real, left: int, age: Floats, length: Floats
    ) -> LogValue:
        """Return ∫₀^length buying.events(bought, watched + u) leaving.events(left, age + u) du."""
        buying, leaving = self.buying, self.leaving
        A, B = buying.rate + watched, leaving.rate + age
        integral = PowerIntegral(buying.shape + bought, leaving.shape + left, A, B, length)
        J = integral.evaluate(self.digits, with_gradient=bool(buying.names))
        if buying.names and leaving.names:
            by = J.gradient
            gradient = (
                by["p"] * buying.shape,
                by["A"] * (buying.rate / A),
                by["q"] * leaving.shape,
                by["B"] * (leaving.rate / B),
            )
            J = LogValue(J.log, dict(zip(buying.names + leaving.names, gradient, strict=True)))
        return buying.events(bought, watched) * leaving.events(left, age) * J


def _if_staying(buying: GammaRate, history: History, T: Floats) -> LogValue:
    """Return the chance of the history for a customer who has not left."""
    match history:
        case Silent(window):
            return buying.events(0, np.minimum(window, T))
        case Tally(count, _, window):
            return buying.events(count, np.minimum(window, T))
        case LastAt(last):
            return buying.events(1, last)
    raise TypeError(history)
