"""Brands side by side: each one's figures, its share, and how it differs from the others."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Generic

import numpy as np
import pandas as pd

from surveyclv.data.customers import effective_weights
from surveyclv.data.panel import penetration
from surveyclv.display import Displayed, View
from surveyclv.errors import FitError, InputError
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.groups.brand import B
from surveyclv.groups.differences import Difference, compared, variance_of_one
from surveyclv.groups.market import Market
from surveyclv.inference.posterior import DRAWS
from surveyclv.model.arrivals.trend import ASSUMED_GROWTH
from surveyclv.model.recall.opening import OPENING
from surveyclv.options import option
from surveyclv.tables import records
from surveyclv.valuation.figures import Estimate, described
from surveyclv.valuation.scale import buyers_and_others

# The sources of error that differ from brand to brand. The rest are the survey's, or the market's.
_OWN_SOURCES = (OPENING, ASSUMED_GROWTH)
# A share is of the first of these that every brand has.
_SHARED_OUT = {
    "value_5y": "customer equity, the value of existing customers over five years",
    "purchases_5y": "existing customers' purchases over five years",
    "value": "the value of existing customers over the horizon",
    "purchases": "existing customers' purchases over the horizon",
}
_TOTALS = {"customers": "customers", "active": "active", "purchases": "purchases"}
_NEWCOMER = {"new_purchases": "purchases_5y", "new_value": "value_5y", "new_value_horizon": "value"}
_FEW = 100
"""Buyers below which a brand's figures are shown with every range."""
_BIASES = {
    "recalled": "times are remembered as {:.0%} of what they were",
    "lapsed_reply": (
        "someone who last bought two years ago is {:.0%} as likely to be among the buyers as a "
        "recent one"
    ),
    "counted": "{:.2f} purchases are counted for each one made",
    "pace_bias": "a stated habit is {:.0%} of the true one",
}
_GAPS = {"buying": "purchases", "price": "spend"}


@dataclass(frozen=True, eq=False, repr=False)
class Brands(Displayed, Generic[B]):
    each: Mapping[str, B]
    """The brands that have figures, by name as the file writes it."""
    own: str | None
    missing: Mapping[str, str]
    """The brands that have no figures, each with the reason."""
    _market: Market[B]

    @classmethod
    def of(cls, market: Market[B], leading: B) -> Brands[B]:
        """Return every brand's analysis. `leading` is the market's leading one, or a copy."""
        each, missing = {}, dict(market.peers.unread)
        for name in market.peers.samples:
            try:
                analysis = leading if name == market.leading[0] else market.rival(name)
            except (FitError, InputError) as error:
                missing[name] = str(error)
                continue
            if analysis.withheld:
                missing[name] = analysis.withheld
            else:
                each[name] = analysis
        return cls(each, market.peers.own, missing, market)

    @cached_property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        """The figures by brand, then by the names in `table`. Any that are unknown are absent."""
        return {name: dict(self._figures(name)) for name in self.each}

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each brand: its buyers in the data, and each figure, its `_low` and `_high`."""
        rows = {
            brand: {"size": len(self.each[brand].customers)}
            | {
                name + suffix: value
                for name, each in figures.items()
                for suffix, value in (("", each.estimate), ("_low", each.low), ("_high", each.high))
            }
            for brand, figures in self.figures.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("brand")

    @property
    def few(self) -> list[str]:
        """The brands with so few buyers that a single figure would mislead."""
        sizes = {name: effective_weights(a.customers.weight).sum() for name, a in self.each.items()}
        return [name for name, size in sizes.items() if size < _FEW]

    @cached_property
    def share_of(self) -> str | None:
        """The name in `Analysis.figures` of what is shared out. None without a common base."""
        if len(self.each) < 2 or not all(penetration(a.customers) for a in self.each.values()):
            return None
        averages = [analysis.valuation.draws["per_customer"] for analysis in self.each.values()]
        return next(name for name in _SHARED_OUT if all(name in each for each in averages))

    @cached_property
    def differences(self) -> tuple[Difference, ...]:
        """Each brand against the own one or, where none is named, the one with most buyers."""
        if not self.each:
            return ()
        largest = max(self.each, key=lambda name: penetration(self.each[name].customers) or 0)
        base = self.own if self.own in self.each else largest
        assert base is not None
        return tuple(
            found for name in self.each if name != base for found in self._between(name, base)
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = [f"{name} has no figures. {reason}" for name, reason in self.missing.items()]
        if self.share_of:
            what = _SHARED_OUT[self.share_of]
            notes.append(f"A share is of {what}, among these {len(self.each)} brands alone.")
        elif len(self.each) > 1:
            notes.append(
                'There are no shares, which need a "never" among the answers for each brand.'
            )
        return (*notes, *self._on_scale(), *self._on_books(), *self._on_spend())

    def to_dict(self) -> dict[str, Any]:
        """Return the part of `report --json` that is about brands."""
        brands = {name: self._described(name) for name in self.each}
        return {
            "brand": self.own,
            "brands": brands,
            "brands_without_figures": dict(self.missing),
            "brand_differences": list(map(asdict, self.differences)),
            "brand_notes": list(self.notes),
        }

    def _view(self) -> View:
        rows: dict[str, dict[str, float]] = {}
        for name, figures in self.figures.items():
            rows[name] = {"size": len(self.each[name].customers)}
            rows[name] |= {key: each.estimate for key, each in figures.items()}
            for end in ("low", "high") * (name in self.few):
                rows[f"{name}, {end}"] = {key: getattr(each, end) for key, each in figures.items()}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("brand")
        return View("The brands side by side", table, list(self.notes))

    def _described(self, name: str) -> dict[str, Any]:
        analysis = self.each[name]
        content: dict[str, Any] = (
            analysis.customers.audit.describe() if analysis.customers.audit else {}
        )
        content |= described(analysis.valuation.figures)
        content["decision"] = asdict(analysis.decision)
        for key in ("penetration", "retention", "share"):
            content |= {key: asdict(self.figures[name][key])} if key in self.figures[name] else {}
        groups = {"segments": analysis.segments, "waves": analysis.waves}
        content |= {key: each.to_dict() for key, each in groups.items() if each}
        if analysis.effects is not None:
            content["effects"] = records(analysis.effects)
        return content | {"checks": list(map(asdict, analysis.checks))}

    def _figures(self, name: str) -> Iterator[tuple[str, Estimate]]:
        analysis = self.each[name]
        figures, forecast = analysis.valuation.figures, analysis.valuation.forecast
        known = analysis.valuation.known
        if penetration(analysis.customers):
            yield "penetration", Estimate.of(self._penetration(name))
        # With no size, the totals are only those of the respondents.
        total = figures["total"] if known.has_size or known.ledger else {}
        yield from ((key, total[own]) for key, own in _TOTALS.items() if own in total)
        yield "purchases_each", figures["per_customer"]["purchases"]
        if share := analysis.valuation.bought_again:
            yield "bought_again", Estimate.of(share)
        if forecast.retention:
            yield "retention", Estimate.of(forecast.retention[12])
        new = figures["new_customer"]
        yield from ((key, new[own]) for key, own in _NEWCOMER.items() if own in new)
        if "value_5y" in total:
            yield "equity", total["value_5y"]
        if name in self._shares:
            yield "share", Estimate.of(self._shares[name])

    def _penetration(self, name: str) -> Uncertain:
        analysis = self.each[name]
        buyers, others = buyers_and_others(analysis.customers, analysis.valuation.forecast.errors)
        return buyers / (buyers + others)

    @cached_property
    def _shares(self) -> dict[str, Uncertain]:
        if self.share_of is None:
            return {}
        worth = {}
        for name, analysis in self.each.items():
            valuation = analysis.valuation
            # An implied population is common to all, so only one that was given has a part in it.
            is_given = self._market.known.get("population")
            size = valuation.scale.customers if is_given else self._penetration(name)
            assert size is not None
            worth[name] = self._aligned(name, size * valuation.draws["per_customer"][self.share_of])
        total = Uncertain.stacked(list(worth.values())).summed()
        return {name: each / total for name, each in worth.items()}

    def _between(self, name: str, against: str) -> Iterator[Difference]:
        pair = [self.each[each] for each in (name, against)]
        ours, theirs = (analysis.valuation.draws for analysis in pair)
        common = {g: {k: ours[g][k] for k in ours[g].keys() & theirs[g].keys()} for g in ours}
        one, other = (float(effective_weights(each.customers.weight).sum()) for each in pair)
        for group, key in compared(common):
            ratio = self._aligned(name, ours[group][key]) / self._aligned(
                against, theirs[group][key]
            )
            variance = variance_of_one(ratio, (one, other))
            yield Difference.of((name, against), (group, key), ratio, variance, unit="buyers")

    def _aligned(self, name: str, figure: Uncertain) -> Uncertain:
        """Return a figure for arithmetic with another brand's.

        With one seed, every brand has the same draws of each source of error, which therefore
        cancel. Those of chance, and of a brand's own sources, must be made independent.
        """
        rng = np.random.default_rng([figure.errors.seed, 10, list(self.each).index(name)])
        own = np.linalg.norm([figure.sources.get(source, 0.0) for source in _OWN_SOURCES])
        figure = figure.clip(1e-200)
        shuffled = figure.by_chance[self._market.order(name)]
        others = figure.outcomes / figure.by_chance * rng.lognormal(0, own, DRAWS)
        return Uncertain.of_draws(float(figure), shuffled, shuffled * others)

    def _on_scale(self) -> Iterator[str]:
        population = self._market.population
        if population is None:
            yield f"Give {option('population')} for each brand's customers and customer equity."
        elif not self._market.known.get("population"):
            yield (
                f"The size of {self.own} and its share of the respondents imply a market of "
                f"{population:,.0f} people, which sets the size of the other brands."
            )

    def _on_books(self) -> Iterator[str]:
        market, own = self._market, self._market.leading[1]
        biases = market.biases
        if found := [text.format(biases[n].median) for n, text in _BIASES.items() if n in biases]:
            yield f"With the books of {self.own}, {'; '.join(found)}. Every brand allows for that."
        for kind, (gap, share) in market.gaps.items():
            why = ": the rest may be chance in who answered about one brand" * (share < 1)
            yield (
                f"The books change the {_GAPS[kind]} of {self.own} by {float(gap) - 1:+.0%}, and "
                f"the other brands' by {float(gap) ** share - 1:+.0%}{why}."
            )
        if own.known.ledger and "buying" not in market.gaps:
            yield (
                "The books do not show how far the answers overstate purchases, for any brand. "
                f"That needs a size, such as {option('customer_count')}, and orders or a spend."
            )

    def _on_spend(self) -> Iterator[str]:
        own = self._market.leading[1]
        if own.assumptions.spend:
            yield f"{option('spend')} stands for every brand, in place of any stated spend."
