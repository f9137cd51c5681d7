"""Whether the answers on offer were fine enough for how often people buy."""

from surveyclv.diagnostics.check import Check
from surveyclv.inference.resolution import NOTABLE, Resolution, remedy
from surveyclv.inference.result import FittedModel


def check_bands(fit: FittedModel, is_survey: bool) -> Check:
    process = fit.specification.composed.process
    resolution = Resolution.of(process, fit.params, fit.require_evidence().kinds)
    if resolution.unresolved <= NOTABLE:
        return Check("Bands", "ok", "The bands are fine enough for how often people buy.")
    advice = remedy() if is_survey else "Add each customer's number of purchases."
    return Check("Bands", "stop" if resolution.is_poor else "caution", resolution.warning, advice)
