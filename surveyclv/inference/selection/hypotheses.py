"""The search for the sets of explanations that a survey's answers favour."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import distinct
from surveyclv.inference.likelihood import ROUGH
from surveyclv.inference.selection.candidate import Candidate
from surveyclv.model import priors
from surveyclv.model.model import Model
from surveyclv.model.part import Part
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.response.frame import frame_of
from surveyclv.model.response.till import Till

_REGULARITIES = (1, 2, 3, 5, 8)
# These bounds on the search are assumed. A hypothesis is built on if it has this share of the best
# one's chance.
_PROMISING = 0.15
# Gains below which an explanation, and regularity, are not tried again beside the others.
_HOPEFUL, _HOPELESS = 1.0, -10.0


class Hypothesis(NamedTuple):
    biases: frozenset[Part] = frozenset()
    steps: int = 0
    """The index of the regularity in `_REGULARITIES`."""

    def adding(self, part: Part) -> Hypothesis:
        return self._replace(biases=self.biases | {part})

    @property
    def regularity(self) -> int:
        return _REGULARITIES[self.steps]

    @property
    def needed_gain(self) -> float:
        further = max(self.steps - 1, 0) * priors.MORE_REGULAR_GAIN
        each = (priors.HABIT_GAIN if isinstance(p, Till) else priors.BIAS_GAIN for p in self.biases)
        return sum(each) + (self.steps > 0) * priors.HABIT_GAIN + further


class Trial(NamedTuple):
    hypothesis: Hypothesis
    fit: Candidate
    chance: float


@dataclass(eq=False)
class Search:
    """Fits the neighbours of each promising hypothesis, the likeliest first."""

    model: Model
    kinds: Customers
    explanations: list[Part]
    may_be_regular: bool
    _tried: dict[Hypothesis, Candidate] = field(default_factory=dict)
    _worth: dict[Candidate, float] = field(default_factory=dict)

    def run(self) -> list[Trial]:
        """Return every hypothesis that was fitted, with its chance."""
        self._tried[Hypothesis()] = Candidate.of(self.model, self.kinds)
        hopeful, built_on = list(self.explanations), set()
        while True:
            chances = dict(zip(self._tried, self._chances().tolist(), strict=True))
            waiting = [each for each in chances if each not in built_on]
            parent = max(waiting, key=chances.__getitem__, default=None)
            if parent is None or chances[parent] < _PROMISING * max(chances.values()):
                return [Trial(each, self._tried[each], chances[each]) for each in chances]
            built_on.add(parent)
            if self._tried[parent].model.fixed:
                self._fit(parent, self._tried[parent])
            for child in self._neighbours(parent, hopeful):
                if child not in self._tried:
                    self._fit(child, self._tried[parent], holds=True)
            hopeful = [
                part
                for part in hopeful
                if part in parent.biases or self._gain(parent, parent.adding(part)) > _HOPEFUL
            ]
            if self.may_be_regular and not parent.steps:
                self.may_be_regular = self._gain(
                    parent, parent._replace(steps=1)
                ) > _HOPELESS or any(
                    self._gain(parent, parent.adding(part)) > 0 for part in hopeful
                )

    def _neighbours(self, parent: Hypothesis, hopeful: list[Part]) -> Iterator[Hypothesis]:
        for part in self.explanations:
            # An earlier explanation may only have stood in for a later one.
            if part in hopeful or part in parent.biases:
                yield parent._replace(biases=parent.biases ^ {part})
        if (self.may_be_regular or parent.steps) and parent.steps + 1 < len(_REGULARITIES):
            yield parent._replace(steps=parent.steps + 1)

    def _fit(self, hypothesis: Hypothesis, near: Candidate, holds: bool = False) -> None:
        """Fit a hypothesis from `near`. With `holds`, parameters that move records stay fixed."""
        model = self.model.with_parts(*(p for p in self.explanations if p in hypothesis.biases))
        if hypothesis.steps:
            model = model.with_parts(RegularParetoNBD(hypothesis.regularity))
        moving = {each.name for each in model.free if each.moves_records and holds}
        held = {name: value for name, value in near.values.items() if name in moving}
        self._tried[hypothesis] = Candidate.of(model.fixing(**held), self.kinds, near.values)

    def _gain(self, parent: Hypothesis, child: Hypothesis) -> float:
        return self._scale() * (
            self._tried[child].log_posterior - self._tried[parent].log_posterior
        )

    def _chances(self) -> Floats:
        fits = np.array([max(each.log_posterior, -1e100) for each in self._tried.values()])
        needed = [each.needed_gain for each in self._tried]
        return softmax((self._scale() * (fits - fits.max()) - needed) / priors.GAIN_PER_LOG_ODDS)

    def _scale(self) -> float:
        best = max(self._tried.values(), key=lambda each: each.log_posterior)
        if best not in self._worth:
            self._worth[best] = _worth_of_gains(best) if len(self._tried) > 1 else 1.0
        return self._worth[best]


def _worth_of_gains(best: Candidate) -> float:
    """Return the factor on a gain in log-likelihood, which allows for what no hypothesis fits.

    Any extra parameter soaks up some misfit: that which shows in Pearson's χ², and that which a
    large sample must be expected to have (Miller and Dunson's coarsened posterior, 2019).
    """
    kinds = best.kinds
    if not np.isfinite(best.log_posterior):
        return 1.0
    frames, places = distinct(frame_of(kinds, best.model.arrivals))
    expected = frames.weight[places] * np.exp(best.likelihood.by_record(best.point[None], ROUGH)[0])
    common = np.interp(expected, [2, 4], [0, 1])
    freedom = max(common.sum() - len(frames) - 4, 0)
    chi_squared = common @ ((kinds.weight - expected) ** 2 / np.maximum(expected, 2))
    dispersion = max((chi_squared + 5) / (freedom + 5), 1)
    return float(1 / dispersion / (1 + kinds.weight.sum() / priors.MOST_TELLING_SAMPLE))
