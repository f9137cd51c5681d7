"""How many purchases a customer makes in a stretch of time: the whole distribution."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, gammaln

from surveyclv.arrays import Floats, Ints
from surveyclv.models.bg_nbd import BetaGeometricNBD
from surveyclv.models.histories import History, Silent, Tally
from surveyclv.models.pareto_nbd import ParetoNBD
from surveyclv.models.process import Process
from surveyclv.numerics.logs import Log
from surveyclv.numerics.quadrature import integrate


def count_distribution(model: Process, start: ArrayLike, length: ArrayLike, most: int) -> Floats:
    """The chances of 0, 1, … and `most` or more repeat purchases, along a new first axis.

    They are for customers of whom nothing is known, in the `length` weeks from the age `start`.
    """
    start, length = np.broadcast_arrays(*np.atleast_1d(start, length))
    zeros = np.zeros(len(start))
    return from_tails(np.exp(at_least(model, Silent(zeros), zeros, start, length, most).value))


def from_tails(tails: Floats) -> Floats:
    """From the chances of at least 1, 2, … `most` to those of 0, 1, … and `most` or more."""
    return np.maximum(-np.diff(tails, axis=0, prepend=1, append=0), 0)


def at_least(
    model: Process, history: History, T: Floats, wait: Floats, length: Floats, most: int
) -> Log:
    """The chance of a history, jointly with at least 1, 2, … `most` purchases to come.

    Those fall in the `length` weeks that begin `wait` weeks after the age T.
    """
    counts = np.arange(1, most + 1)[:, None]
    match model, history:
        case ParetoNBD(), Silent(window):
            return _pareto_nbd(model, 0, np.minimum(window, T), T + wait, length, counts)
        case ParetoNBD(), Tally(bought, _, window):
            return _pareto_nbd(model, bought, np.minimum(window, T), T + wait, length, counts)
        case BetaGeometricNBD(), Silent(window):
            return _bg_nbd(model, np.minimum(window, T), T + wait, length, counts)
    raise TypeError(history)


def _pareto_nbd(
    model: ParetoNBD, bought: int | Ints, watched: Floats, age: Floats, length: Floats, k: Ints
) -> Log:
    """Integrates over when the k-th purchase comes, at which they must still be a customer."""
    before = np.broadcast_to(bought, len(age))

    def kth_at(rows: Ints, weeks: Floats) -> Log:
        orderings = Log((k - 1) * np.log(np.maximum(weeks, 1e-300)) - gammaln(k))
        buying = model.buying.events(before[rows] + k, watched[rows] + weeks)
        return orderings * buying * model.leaving.events(0, age[rows] + weeks)

    scale = np.full(len(age), model.quickest_change)
    return integrate(kth_at, length, scale, model.evaluator.digits)


def _bg_nbd(model: BetaGeometricNBD, quiet: Floats, age: Floats, length: Floats, k: Ints) -> Log:
    """They must be active at the start, feel like buying k times, and stay after k − 1 of those."""
    buying = model.buying

    def given(rows: Ints, p: Floats, q: Floats) -> Log:
        exposed = p * age[rows] + q * quiet[rows]
        enough = betainc(k, buying.shape, length[rows] / (buying.scale + exposed + length[rows]))
        return buying.events(0, exposed) * Log.of(enough * q ** (k - 1))

    return model.over_p(given, len(age), model.b)
