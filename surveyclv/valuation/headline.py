"""One fit's figures with their intervals. A whole sample has one, and so has each segment."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.inference.assumptions import LOWEST_DISCOUNT, Assumptions
from surveyclv.inference.fitting import refit
from surveyclv.inference.posterior import Posterior
from surveyclv.inference.result import Fit
from surveyclv.inference.weights import sandwich
from surveyclv.valuation.books import Books, Scale
from surveyclv.valuation.figures import Draws, Estimate, draws_of, is_calibrated
from surveyclv.valuation.prospects import Prospects

_FEWEST_DRAWS = 100


@dataclass(frozen=True, eq=False)
class Headline:
    fit: Fit
    assumptions: Assumptions
    books: Books
    seed: int

    @cached_property
    def posterior(self) -> Posterior:
        """Always under the weak prior, without which a loose fit has no interval at all."""
        weak = self.fit if self.fit.prior == "weak" else refit(self.fit, prior="weak")
        evidence = weak.require_evidence()
        rng = np.random.default_rng([self.seed, 0])
        posterior = Posterior.around(evidence.peak, evidence.likelihood, rng)
        centre = evidence.peak.point
        return replace(posterior, points=centre + (posterior.points - centre) @ sandwich(weak).T)

    @cached_property
    def prospects(self) -> Prospects:
        return Prospects(self.fit, self.assumptions, self.posterior, self.seed)

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.books, self.prospects)

    @cached_property
    def draws(self) -> Draws:
        return draws_of(self.prospects, self.scale)

    @property
    def notes(self) -> list[str]:
        """How the books bear on the figures, and what is missing from them."""
        notes, scale = [], self.scale
        if scale.buying is not None:
            gap = 1 / scale.buying[0] - 1
            notes.append(
                f"The customers imply {abs(gap):.0%} {'more' if gap > 0 else 'fewer'} orders last "
                "year than your books show. Purchases and values are calibrated to the books."
            )
        if scale.spend is not None:
            stated = self.prospects.spend
            against = f", against {stated['purchases'][0]:,.2f} in the data" if stated else ""
            notes.append(f"Your books put a purchase at {scale.spend[0]:,.2f}{against}.")
        if scale.buying is None and self.books.has_sales and not self.books.has_size:
            notes.append(
                "Only the total is calibrated to your books. Add --customer-count to calibrate "
                "the figures for one customer too."
            )
        if self.posterior.effective_draws < _FEWEST_DRAWS:
            notes.append(
                "The data leave the parameters so loose that the ends of the ranges are rough. "
                "Another --seed shows how rough."
            )
        if self.assumptions.discount < LOWEST_DISCOUNT:
            notes.append("With no discount, value for life has no limit, so it is left out.")
        return notes

    def estimates(self, draws: Draws, posterior: Posterior) -> dict[str, dict[str, Estimate]]:
        return {
            group: {
                name: Estimate.of(
                    values, posterior, is_calibrated(group, name, self.books, self.scale)
                )
                for name, values in figures.items()
            }
            for group, figures in draws.items()
        }
