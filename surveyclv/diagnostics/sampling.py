"""Whether the draws behind the ranges can be trusted."""

from collections.abc import Iterator

from surveyclv.diagnostics.check import Check
from surveyclv.inference.draws import Draws
from surveyclv.inference.posterior import FEWEST_EFFECTIVE
from surveyclv.options import option


def check_sampling(draws: Draws) -> Iterator[Check]:
    if (effective := draws.effective) < FEWEST_EFFECTIVE:
        finding = (
            f"The ranges rest on only about {effective:.0f} independent draws, so their ends "
            "cannot be trusted."
        )
        advice = (
            f"Try another {option('seed')} to see how far they move. More data or "
            f"{option('books')} would steady them."
        )
        yield Check("Ranges", "caution", finding, advice)
