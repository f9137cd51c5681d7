"""Whether the data show customers leaving, and whether the fit ran off to a limit."""

from collections.abc import Iterator

from surveyclv.data.customers import Recruited
from surveyclv.diagnostics.check import Check
from surveyclv.forecast.forecast import Forecast
from surveyclv.inference.limits import LIMITS, NO_DROPOUT
from surveyclv.inference.result import FittedModel
from surveyclv.model.distributions import BetaChance
from surveyclv.options import option

_TOPIC = "Lapsed customers"
_NEARLY_ALL = 0.9
# Days. Of those who pass a shorter screen, nearly all may well be active.
_LONG_SCREEN = 370


def check_lapsing(fit: FittedModel, forecast: Forecast, is_survey: bool) -> Iterator[Check]:
    customers = forecast.customers
    if fit.limit not in (None, NO_DROPOUT):
        advice = "The forecast stands, but read nothing into the parameters."
        yield Check("Fit at a limit", "caution", LIMITS[fit.limit or ""], advice)
    advice = (
        "Check that lapsed customers were invited too. If only current customers or recent buyers "
        f"were, say so with {option('recruited', 'current')} or {option('screened')}."
        if is_survey
        else "Check that the records still hold customers who stopped buying. If they hold only "
        f"recent buyers, say so, as in {option('screened', '12m')}."
    )
    process = fit.specification.composed.process
    leaves_at_purchases = not fit.by_period and isinstance(
        process.traits(fit.params).leaving, BetaChance
    )
    may_have_lapsed = (customers.recruited == Recruited.LIST) & (
        customers.screened_days >= _LONG_SCREEN
    )
    if fit.limit == NO_DROPOUT:
        yield Check(_TOPIC, "caution", LIMITS[NO_DROPOUT], advice)
    elif leaves_at_purchases or not may_have_lapsed.any():
        return
    elif (active := float(forecast.p_alive or 0)) > _NEARLY_ALL:
        finding = (
            f"Hardly anyone seems to have lapsed: {active:.0%} look active. Value beyond the next "
            "year or two then rests on little evidence."
        )
        yield Check(_TOPIC, "caution", finding, advice)
    else:
        yield Check(_TOPIC, "ok", "The data hold both active and lapsed customers.")
