"""The biases that a fit found in a survey's answers, and allowed for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from surveyclv.data.customers import Recruited
from surveyclv.data.distinct import distinct
from surveyclv.diagnostics.check import Check
from surveyclv.inference.likelihood import ROUGH
from surveyclv.inference.result import FittedModel
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.recall.guesswork import Guesswork
from surveyclv.model.response.frame import frame_of
from surveyclv.options import option

_ALLOWED = "The figures allow for it."
_TILL_TOPIC = "Just-bought respondents"
_LARGE_SHARE, _LARGE_MISCOUNT = 0.25, 1.5


def check_biases(fit: FittedModel) -> Iterator[Check]:
    kinds, params = fit.require_evidence().kinds, fit.params
    if fit.by_period:
        return
    ask = (
        f"Ask how each person came to the survey, or give {option('recruited', 'purchase')} if all "
        "were buying."
    )
    check_counts = (
        f"Check the period that the count covers. {option('books')} would settle the level."
    )
    if "till" in fit.specification.held and till_share(fit) < _LARGE_SHARE:
        finding = (
            "Rather many respondents have only just bought, so some may have answered as they did "
            "so. The figures allow for that in part."
        )
        yield Check(_TILL_TOPIC, "caution", finding, ask)
    elif "till" in params:
        share = till_share(fit)
        finding = f"About {share:.0%} seem to have answered as they bought. {_ALLOWED}"
        if share < _LARGE_SHARE:
            yield Check(_TILL_TOPIC, "ok", finding)
        else:
            yield Check(_TILL_TOPIC, "caution", finding, ask)
    if "counted" in params:
        factor = params["counted"]
        finding = (
            f"Beside their dates, people seem to count {abs(factor - 1):.0%} too "
            f"{'many' if factor > 1 else 'few'} purchases. {_ALLOWED}"
        )
        if guessed := fit.specification.composed.part(Guesswork):
            finding += f" Even so they contradict the dates, and {guessed.share:.0%} are set aside."
        if 1 / _LARGE_MISCOUNT < factor < _LARGE_MISCOUNT:
            yield Check("Purchase counts", "ok", finding)
        else:
            yield Check("Purchase counts", "caution", finding, check_counts)
    elif fit.require_evidence().customers.has_count.any() and not fit.specification.counts:
        finding = "The counts contradict the dates, however they are scaled, and are set aside."
        yield Check("Purchase counts", "caution", finding, check_counts)
    elif kinds.has_count.any() and (kinds.has_last & (kinds.recruited == Recruited.LIST)).any():
        yield Check("Purchase counts", "ok", "The counts are used beside the dates.")
    if "season.1m" in params:
        finding = (
            "A year's counts against the dates suggest that the last few months were "
            f"{'busier' if params['season.1m'] * params['season.3m'] > 1 else 'quieter'} than "
            f"usual. {_ALLOWED}"
        )
        yield Check("Season", "ok", finding)


def till_share(fit: FittedModel) -> float:
    """Return the share of respondents who answered as they bought, and did not say so."""
    evidence = fit.require_evidence()
    model = replace(evidence.model, fixed={})
    points = np.tile(model.point(evidence.values), (2, 1))
    points[1, model.names.index("till")] = -100
    frames = distinct(frame_of(evidence.kinds, model.arrivals))[0]
    everyone, others = GridRecords(model, frames).mass(model, points, ROUGH)
    return float(np.average(1 - others / everyone, weights=frames.weight))
