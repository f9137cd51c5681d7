"""Whether respondents who came in different ways tell of the same customers."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.diagnostics.check import Check
from surveyclv.errors import SurveyCLVError
from surveyclv.model.recent import Level
from surveyclv.options import option

_TOPIC = "Sources of responses"
# Both are assumed. They decide what is said, and move no figure.
_FEWEST, _AGREE = 100, 1.5


def check_origins(customers: Customers, newcomer: Callable[[Customers], Level]) -> Iterator[Check]:
    """Yield a check, given the purchases that some customers alone foretell for a `newcomer`."""
    origins = {name: rows for name, rows in customers.origins.items() if rows.sum() >= _FEWEST}
    alone = {}
    for name, rows in origins.items() if len(origins) > 1 else ():
        with suppress(SurveyCLVError):
            alone[name] = newcomer(customers.take(rows))
    if len(alone) < 2:
        return
    fewest, *_, most = sorted(alone.values())
    by_chance = 1.96 * np.hypot(fewest.error, most.error)
    each = ", and ".join(f"{figure.value:,.1f} by those {name}" for name, figure in alone.items())
    finding = f"In five years a new customer makes this many purchases: {each}."
    if np.log(most.value / fewest.value) <= max(np.log(_AGREE), by_chance):
        yield Check(_TOPIC, "ok", f"The sources of responses agree. {finding}")
        return
    advice = (
        "The figures use all of them, and trust a mailing list least. Run the other responses "
        f"alone too, with {option('where')}, and budget on the lower figure."
    )
    yield Check(_TOPIC, "caution", f"The sources of responses disagree. {finding}", advice)
