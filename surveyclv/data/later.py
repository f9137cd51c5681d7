"""Customers as they stand on a later day, if none has bought since."""

from __future__ import annotations

from dataclasses import replace
from datetime import date

from surveyclv.data.customers import TIMES, Customers
from surveyclv.options import option


def brought_up_to(customers: Customers, day: date | None) -> Customers:
    """Return records that were dated by their own last purchase as of `day`, if that is later."""
    audit, history = customers.audit, customers.history
    if not (day and audit and audit.as_of and audit.as_of < day) or "as_of" in audit.options:
        return customers
    if audit.cycle and audit.kind != "log":  # Its periods end on its own date.
        return customers
    if not (audit.kind == "log" or (audit.is_list and "date" not in audit.columns)):
        return customers
    days = (day - audit.as_of).days
    later = customers.changed(**{name: getattr(customers, name) + days for name in TIMES})
    if history:
        history = replace(
            history, days_ago=history.days_ago + days, recorded_days=history.recorded_days + days
        )
    note = (
        f"These records end on {audit.as_of}, before the fit's date. They are scored as of {day}, "
        f"with no purchase in between. To score them on another day, give {option('as_of')}."
    )
    return replace(
        later, history=history, audit=replace(audit, as_of=day, notes=(*audit.notes, note))
    )
