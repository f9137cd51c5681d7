"""Whether the draws behind the ranges can be trusted."""

from collections.abc import Iterator

from surveyclv.diagnostics.check import Check
from surveyclv.inference.draws import Draws
from surveyclv.inference.posterior import FEWEST_EFFECTIVE


def check_sampling(draws: Draws) -> Iterator[Check]:
    if (effective := draws.effective) < FEWEST_EFFECTIVE:
        finding = (
            f"The ranges rest on only about {effective:.0f} independent draws, so their ends "
            "cannot be trusted."
        )
        advice = (
            "Try another --seed to see how far they move. More data or --books would steady them."
        )
        yield Check("Ranges", "caution", finding, advice)
