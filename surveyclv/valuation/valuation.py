"""From purchases to money: the figures for the average customer, a new customer and the total."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from surveyclv.forecast.assumptions import LOWEST_DISCOUNT, MONEY, PURCHASES, Assumptions
from surveyclv.forecast.forecast import Forecast, Spend, drift_over
from surveyclv.forecast.stream import Stream
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.inference.known import Known
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.options import option
from surveyclv.threads import single_threaded
from surveyclv.valuation.figures import Estimate, Figures, with_later
from surveyclv.valuation.scale import Scale

PRIOR_DECIDES = 0.5


@dataclass(frozen=True, eq=False)
class Valuation:
    """A forecast in money and at the business's scale: of a sample, a segment or a what-if."""

    forecast: Forecast
    assumptions: Assumptions
    known: Known
    scale: Scale

    @classmethod
    def of(cls, forecast: Forecast, assumptions: Assumptions, known: Known) -> Valuation:
        return cls(forecast, assumptions, known, Scale.of(known, forecast))

    def if_credible(self) -> Valuation:
        """Return the valuation, or raise `InputError` if its books cannot be these customers'."""
        if self.known.books:
            self.scale.require_credible(self.known.books, len(self.forecast.customers))
        return self

    def retaining(self, rate: float) -> Valuation:
        """Return the valuation of a stated pace, if this share of customers stayed each year."""
        return replace(self, forecast=self.forecast.retaining(rate))

    @property
    def with_newcomers(self) -> Valuation:
        """This valuation or, if it shows no retention, one that counts a first year alone."""
        return self if self.new else self.retaining(0.0)

    @cached_property
    def existing(self) -> Stream:
        return self._calibrated(self.forecast.existing)

    @cached_property
    def new(self) -> Stream | None:
        return self.forecast.new and self._calibrated(self.forecast.new)

    @property
    def bought_again(self) -> Uncertain | None:
        """The share of new customers who buy again within a year, where the data show it."""
        share = self.forecast.bought_again
        return share and share.with_odds_times(self.scale.buying or 1.0)

    @cached_property
    def price_level(self) -> Uncertain | None:
        """The spend that the books imply, over that in the data. None unless both are known."""
        stated, implied = self.forecast.spend, self.scale.spend
        return implied / stated.usual if implied and stated and float(stated.usual) > 0 else None

    @cached_property
    def spend(self) -> Spend | None:
        """The forecast's spend, at the level that the books imply where they do."""
        stated, level = self.forecast.spend, self.price_level
        if stated and level:
            # The books' mean order already has first purchases in it.
            stated = replace(stated, first=stated.repeat).mapped(lambda _, each: each * level)
        elif self.scale.spend:
            stated = Spend.flat(self.scale.spend)
        return stated and stated.drifting(self.assumptions.horizon_days)

    @property
    def first_price(self) -> float:
        """What a first purchase is worth, in a newcomer's repeat purchases."""
        spend = self.spend
        return (
            float(spend.first) / float(spend.repeat) if spend and float(spend.repeat) > 0 else 1.0
        )

    def worth_of_newcomer(self, repeats: Uncertain) -> Uncertain:
        """Return the value of a first purchase and so many repeats. With no spend, each is 1."""
        if not (spend := self.spend):
            return 1 + repeats
        return self.assumptions.kept * (spend.first + spend.repeat * repeats)

    @cached_property
    @single_threaded
    def draws(self) -> Figures:
        """Every figure, with value as in equation 18, unless no spend is known."""
        spans, scale, kept = self.forecast.timeline.spans, self.scale, self.assumptions.kept
        existing = {name: self.existing.total(name) for name in spans}
        new = {name: self.new.total(name) for name in spans} if self.new else {}
        average, newcomer = (
            {label: group[name] for name, label in PURCHASES.items() if name in group}
            for group in (existing, new)
        )
        money = [name for name in MONEY if name in spans]
        if spend := self.spend:
            average |= {name: kept * spend.by_span[name] * existing[name] for name in money}
            newcomer |= {name: self.worth_of_newcomer(new[name]) for name in money if new}
            if not new:
                average["revenue"] = spend.usual * existing["purchases"]

        active = {} if self.forecast.p_alive is None else {"p_alive": self.forecast.p_alive}
        if scale.customers is None:
            assert scale.revenue_per_purchase is not None
            each, days = kept * scale.revenue_per_purchase, self.assumptions.horizon_days
            total = {n: each * drift_over(each.errors, n, days) * existing[n] for n in money}
        else:
            total = {"customers": scale.customers}
            if active:
                total["active"] = scale.customers * active["p_alive"]
            total |= {name: scale.customers * values for name, values in average.items()}
        figures = {"per_customer": active | average, "new_customer": newcomer, "total": total}
        for group in (each for each in figures.values() if "clv" in each):
            # Spend drifts by the span, which could leave a short life worth less than its start.
            group["clv"] = group["value_5y"] + with_later(group)["beyond_5y"]
        return figures

    @cached_property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        return {
            group: {name: self.estimate(group, name, figure) for name, figure in figures.items()}
            for group, figures in self.draws.items()
        }

    def estimate(self, group: str, name: str, figure: Uncertain) -> Estimate:
        draws = self.forecast.draws
        from_prior = bool(draws and draws.prior_share(figure.by_chance) > PRIOR_DECIDES)
        return Estimate.of(figure, self._is_calibrated(group, name), from_prior)

    @property
    def guests_left_out(self) -> float:
        """The share of orders that guests placed, if it matters and no books make up for it."""
        audit = self.forecast.customers.audit
        share = audit.guest_share if audit and not self.known.ledger else 0
        return share if share > WORTH_ASKING else 0

    @property
    def notes(self) -> list[str]:
        """How the books bear on the figures, and what is missing from them."""
        notes, scale = [], self.scale
        if guests := self.guests_left_out:
            notes.append(
                f"Revenue, purchases and targets leave out guests, who placed {guests:.0%} of the "
                f"orders. To include them, give {option('books')}."
            )
        if self.known.ledger and scale.spend is not None:
            note = f"Your books put a purchase at {float(scale.spend):,.2f}"
            if (stated := self.forecast.spend) and (level := self.price_level):
                note += (
                    f", against {float(stated.usual):,.2f} in the data ({float(level) - 1:+.0%})"
                )
            notes.append(f"{note}.")
        if self.known.ledger and not self._has_size:
            notes.append(
                f"Only the total is calibrated to your books. Add {option('active_customers')}, "
                "who bought in the last 12 months, to calibrate the figures for one customer too."
            )
        if self.assumptions.discount < LOWEST_DISCOUNT:
            notes.append("With no discount, value for life has no limit, so it is left out.")
        return notes

    @property
    def _has_size(self) -> bool:
        is_priced = self.scale.spend is not None and self.forecast.customers.cycle is not None
        return self.known.has_size or self.scale.buying is not None or is_priced

    def _is_calibrated(self, group: str, name: str) -> bool:
        ledger = self.known.ledger
        # Sales alone fix the total, and say nothing of how many customers share it.
        if name in ("p_alive", "customers", "active") or not ledger:
            return False
        is_level_known = (
            name in (*MONEY, "revenue")
            or self.scale.spend is None
            or ledger.order_value is not None
        )
        return is_level_known and (self._has_size or group == "total")

    def _calibrated(self, stream: Stream) -> Stream:
        return stream.times(self.scale.buying) if self.scale.buying else stream
