"""Waves of one survey: each one's figures, and the change from each to the next."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.data.peers import Peers
from surveyclv.errors import SurveyCLVError
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.groups.grouping import Grouping
from surveyclv.groups.parts import Parts
from surveyclv.groups.segments import Groups, Segments
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.effects.terms import TraitDesign
from surveyclv.inference.estimation import refit
from surveyclv.inference.posterior import DRAWS
from surveyclv.model import priors
from surveyclv.valuation.valuation import Valuation


def waves_of(
    latest: Valuation,
    peers: Peers[Customers],
    grouped: Callable[[Customers, Ints], Grouping],
    alone: Callable[[Customers], Valuation],
) -> Segments:
    """Return the latest wave's figures as they are, and each earlier one's in proportion."""
    names, samples = list(peers.samples), list(peers.samples.values())
    counts = np.array([len(sample) for sample in samples])
    codes = np.repeat(np.arange(len(names)), counts)
    own = latest.forecast.customers
    joined = Customers.joined([_as_of(sample, own) for sample in samples])
    joined = replace(joined, segment=np.array(names, object)[codes], audit=own.audit)
    grouping = grouped(joined, codes)
    shares = np.array([np.full(1 + DRAWS, 1.0 * (name == peers.own)) for name in names])
    parts = Parts(latest, grouping.contrast, grouping.spends, shares)
    groups = Groups(parts, grouping, names, counts, 1.0 * np.bincount(codes, joined.weight))
    changes = tuple(groups.differences([(wave + 1, wave) for wave in range(len(names) - 1)]))
    newest = next(change for change in changes if change.name == names[-1])
    each = list(groups.each)
    # A small latest wave says less of a large one's level than its own answers do.
    for wave in np.flatnonzero(
        (counts > priors.MUCH_LARGER_WAVE * counts[-1]) & (not latest.known.ledger)
    ):
        with suppress(SurveyCLVError):
            each[wave] = each[wave].valued_as(alone(samples[wave]))
    return Segments(tuple(each), grouping.p_values, changes, newest.sentence)


def fitted_waves(latest: ScoredSample, joined: Customers, codes: Ints) -> Grouping:
    """Return how waves differ under the latest one's model, with its biases held."""
    fit = latest.estimation.marginal
    held = {
        each.name: fit.params[each.name]
        for each in fit.require_evidence().model.free
        if each.source
    }
    specification = replace(fit.specification, prior="weak")
    together = refit(fit, customers=joined, specification=specification, **held)
    design = TraitDesign.of(joined)
    assert design
    estimates = Estimates.of(together, design, is_pooled=False)
    return Grouping.of_fit(estimates, codes, latest)


def _as_of(wave: Customers, latest: Customers) -> Customers:
    """Return a wave on the latest one's calendar, weighing as much as it is worth."""
    earlier = (latest.as_of - wave.as_of).days if latest.as_of and wave.as_of else 0
    weight = effective_weights(wave.weight)
    return wave.changed(answered=wave.answered + max(earlier, 0), weight=weight)
