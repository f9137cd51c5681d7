"""Spend from recorded amounts: Gamma-Gamma where it describes them, and their mean where not."""

import math
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import effective_weights
from surveyclv.model import priors
from surveyclv.model.shrinkage import NOTABLE, shrunk, weight_of_gain
from surveyclv.model.spend.gamma_gamma import GammaGamma, fit_gamma_gamma
from surveyclv.model.spend.model import SpendModel, relative_error


def fit_recorded(spend: Floats, count: Floats, weight: Floats) -> SpendModel:
    """Fit to each customer's mean of `count` repeat amounts, or first amount where that is 0."""
    spend = np.maximum(spend, 0)
    repeats = count > 0
    if repeats.sum() < priors.FEWEST_REPEAT_BUYERS:
        # A summary writes 0 for the spend of a one-time buyer, which says nothing.
        used = repeats | (spend > 0) if spend.any() else np.ones_like(repeats)
        fewest = priors.FEWEST_REPEAT_BUYERS
        reason = f"Fewer than {fewest} customers have an amount for a repeat purchase"
        model = _observed(spend[used], effective_weights(weight[used]), reason)
        return replace(model, shrinkage=1.0)
    spend, count, weight = spend[repeats], count[repeats], effective_weights(weight[repeats])
    model = fit_repeat_buyers(spend, count, weight)
    if unpaid := np.count_nonzero(spend == 0):
        note = (
            f"Net spend on repeat purchases is zero or less for {unpaid:,} of {len(spend):,} "
            "repeat buyers. They count as zero in the mean."
        )
        model = replace(model, notes=(*model.notes, note))
    return model


def fit_repeat_buyers(spend: Floats, count: Floats, weight: Floats) -> SpendModel:
    """Return Gamma-Gamma for means of `count` amounts each, or their mean where it fails."""
    paid = spend > 0
    if paid.sum() < priors.FEWEST_REPEAT_BUYERS or np.ptp(spend[paid]) < 1e-9 * spend.max():
        return _observed(spend, weight, "The amounts vary too little for the Gamma-Gamma model")
    fit = fit_gamma_gamma(spend[paid], count[paid], weight[paid])
    if fit.q <= 1:
        reason = f"Spend is so uneven that the Gamma-Gamma model has no mean (q = {fit.q:.2f})"
    elif fit.covariance is None:
        reason = "The Gamma-Gamma model has no best fit to these amounts"
    else:
        model = _gamma_gamma(fit, fit.covariance, weight[paid].sum(), weight.sum())
        # Near q = 1 the model's mean comes from a tail that it assumes and the data lack.
        observed = float(np.average(spend, weights=weight))
        error = relative_error(spend - observed, weight, observed)
        least_gap, errors = priors.SPEND_MISFIT
        gap = (model.mean / observed - 1) / max(least_gap, errors * error)
        if (misfit := weight_of_gain(abs(gap), 1, power=16)) < 1:
            mean = model.mean ** (1 - misfit) * observed**misfit
            error = (1 - misfit) * model.mean_error + misfit * error
            return replace(model, mean=mean, baseline=mean, mean_error=error)
        reason = f"The Gamma-Gamma model's mean, {model.mean:,.2f}, does not match the amounts"
    return replace(_observed(spend, weight, reason), shrinkage=max(fit.q - 1, 0) / fit.p)


def _gamma_gamma(fit: GammaGamma, covariance: Floats, paying: float, size: float) -> SpendModel:
    params = {"p": fit.p, "q": fit.q, "gamma": fit.gamma}
    errors = np.sqrt(np.diag(covariance)) * list(params.values())
    mean = float(paying / size * fit.p * fit.gamma / (fit.q - 1))
    slope = np.array([1, -fit.q / (fit.q - 1), 1])
    return SpendModel(
        method="gamma-gamma",
        mean=mean,
        mean_error=math.sqrt(slope @ covariance @ slope + 1 / paying - 1 / size),
        baseline=mean,
        shrinkage=(fit.q - 1) / fit.p,
        params=params,
        stderr=dict(zip(params, errors.tolist(), strict=True)),
        log_likelihood=fit.log_likelihood,
    )


def _observed(spend: Floats, weight: Floats, reason: str) -> SpendModel:
    mean = float(np.average(spend, weights=weight))
    return SpendModel(
        method="observed",
        mean=mean,
        mean_error=relative_error(spend - mean, weight, mean),
        baseline=mean,
        notes=(f"{reason}, so spend rests on the observed mean, {mean:,.2f} a purchase.",),
    )


def allow_for_frequency(
    model: SpendModel, spend: Floats, count: Floats, weight: Floats, is_published: bool
) -> SpendModel:
    """Return the model with a new customer's spend at the mean over purchases.

    Gamma-Gamma takes spend to be independent of frequency, so that the mean over customers would
    serve. That is kept as far as the mean over purchases rests on a few large orders or, in
    a published model, does not clearly differ.
    """
    if (repeats := count > 0).sum() < priors.FEWEST_REPEAT_BUYERS:
        return model
    spend, count = np.maximum(spend[repeats], 0), count[repeats]
    weight = effective_weights(weight[repeats])
    if np.ptp(count) == 0 or np.ptp(spend) < 1e-9 * spend.max() or not spend.any():
        return model
    by_purchase = float(np.average(spend, weights=weight * count))
    pull = (spend - by_purchase) * count / np.average(count, weights=weight)
    error = relative_error(pull, weight, by_purchase)
    mean = shrunk(by_purchase, error, model.mean, priors.SPEND_GAP)
    if is_published:
        least_gap, errors = priors.CLEAR_DEPENDENCE
        clear = weight_of_gain(abs(mean / model.mean - 1), max(least_gap, errors * error), power=16)
        mean, error = (
            clear * new + (1 - clear) * old
            for new, old in ((mean, model.mean), (error, model.mean_error))
        )
    moments = np.cov(spend, count, aweights=weight, ddof=0)
    correlation = f"correlation {moments[0, 1] / math.sqrt(moments[0, 0] * moments[1, 1]):.2f}"
    note = f"Spend shows no strong link to how often a customer buys ({correlation})."
    if abs(gap := mean / model.mean - 1) > NOTABLE:
        note = (
            f"Frequent buyers spend {'more' if gap > 0 else 'less'} on each purchase "
            f"({correlation}), so a new customer's repeat purchase averages {mean:,.2f}, "
            f"{abs(gap):.0%} {'above' if gap > 0 else 'below'} the mean over customers."
        )
    return replace(model, mean=mean, mean_error=error, notes=(*model.notes, note))
