"""Whether the model can account for the answers."""

from surveyclv.diagnostics.agreement import Agreement
from surveyclv.diagnostics.check import Check
from surveyclv.options import command, option

_TOPIC = "Goodness of fit"
_SURPRISING = 0.01
_MISPLACED = 0.03


def check_goodness(agreement: Agreement, is_survey: bool) -> Check:
    what, p_value = "answers" if is_survey else "last-purchase dates", agreement.test()[2]
    if p_value is None:
        finding = f"There are too few different {what} to test the model against."
        advice = (
            "Ask more people, and offer at least five answers to each question."
            if is_survey
            else "If you have a log of orders, "
            + command("try the model on that with `surveyclv backtest`.", "give that instead.")
        )
        return Check(_TOPIC, "caution", finding, advice)
    if p_value >= _SURPRISING:
        return Check(_TOPIC, "ok", f"The {what} match what the model expects.")
    finding = f"{agreement.misplaced:.1%} of the {what} fall where the model does not expect them."
    if agreement.misplaced < _MISPLACED:
        return Check(_TOPIC, "ok", f"Only {finding}")
    advice = (
        "Compare the observed and expected counts. A campaign does this, and so do two quite "
        f"different kinds of customer, whom {option('by')} can tell apart."
    )
    return Check(_TOPIC, "caution", finding, advice)
