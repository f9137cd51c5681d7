"""Whether there are enough customers to go by."""

from surveyclv.data.customers import Customers, effective_weights
from surveyclv.diagnostics.check import Check
from surveyclv.options import command

_FEW, _ENOUGH = 100, 300


def check_size(customers: Customers, is_survey: bool) -> Check:
    effective = round(effective_weights(customers.weight).sum())
    finding = f"There are {len(customers):,} {'responses' if is_survey else 'customers'}"
    if effective < 0.95 * len(customers):
        finding += f", whose weights make them worth {effective:,}"
    if effective >= _ENOUGH:
        return Check("Sample size", "ok", f"{finding}.")
    finding += ", which is too few to budget on." if effective < _FEW else ", which is few."
    advice = "Go by the ranges, and not the single figures."
    if is_survey:
        planner = command("`surveyclv plan`", "“No survey yet?”, on the first step,")
        advice += f" {planner} shows how many responses a narrower range needs."
    return Check("Sample size", "caution", finding, advice)
