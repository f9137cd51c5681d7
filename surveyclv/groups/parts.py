"""The valuation of each group of customers, as its share of the whole's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Recruited
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.stream import Stream
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.groups.contrast import Contrast, Name, odds
from surveyclv.model.effects import means_by
from surveyclv.units import YEAR
from surveyclv.valuation.scale import Scale
from surveyclv.valuation.valuation import Valuation


@dataclass(frozen=True, eq=False)
class GroupScores:
    """The mean scores of each group, where its customers are all there are and not a sample."""

    p_alive: Floats
    purchases: Mapping[str, Floats]
    spend: Mapping[str, Floats]
    """Each group's mean spend, by span as the purchases are. Empty where none is known."""

    @classmethod
    def of(cls, sample: ScoredSample, codes: Ints) -> GroupScores | None:
        """Return each group's mean scores, or None if the customers are only a sample."""
        if sample.customers.design.remembered_share > 0.5 or not sample.population.is_the_sample:
            return None
        scores, spans, weight = sample.scores, sample.timeline.spans, sample.customers.weight
        purchases, spend = means_by(codes, scores.purchases, weight) + 1e-300, {}
        if sample.spend is not None:
            spent = means_by(codes, scores.purchases * sample.spend, weight)
            spend = dict(zip(spans, spent / purchases, strict=True))
        (p_alive,) = means_by(codes, [scores.p_alive], weight)
        return cls(p_alive, dict(zip(spans, purchases, strict=True)), spend)


@dataclass(frozen=True, eq=False)
class Parts:
    """Groups of customers that, weighted by their `shares`, make up the whole."""

    whole: Valuation
    contrast: Contrast
    spends: Floats
    shares: Floats
    """`spends` and `shares` are (groups, draws). A group with no share has no totals."""
    codes: Ints | None = None
    """The group of each of the whole's customers."""
    scores: GroupScores | None = None

    def valuation(self, group: int) -> Valuation:
        scale, share = self.whole.scale, self.figure(self.shares[group])
        own = Scale(
            scale.customers and scale.customers * share,
            scale.buying,
            scale.spend and scale.spend * self._dearer(group, "purchases"),
            scale.revenue_per_purchase and scale.revenue_per_purchase * share,
        )
        return replace(self.whole, forecast=self._forecast(group), scale=own)

    def figure(self, draws: Floats) -> Uncertain:
        """Return a figure from its estimate and its draws from chance, along the last axis."""
        return self.whole.forecast.errors.by_chance(draws[..., 0], draws[..., 1:])

    def sales(self, is_money: bool) -> Floats:
        """Return today's rate of sales for each customer of each group, up to a factor."""
        stream = self._base.existing
        yearly = float(stream.by_period[0]) * 12 / stream.timeline.months[1]
        rates = np.array([self._own("existing", g)[0] for g in range(len(self.shares))])
        orders = yearly * rates / self._mean("existing")[0] + self._first_purchases[:, None]
        return orders * (self.spends if is_money else 1) + 1e-100

    @property
    def _first_purchases(self) -> Floats:
        """Last year's first purchases for each customer of each group. 0 for a stated pace."""
        customers = self._base.customers
        weight = customers.weight * (customers.has_first & (customers.recruited == Recruited.LIST))
        if self.codes is None or self._base.paced or not weight.any():
            return np.zeros(len(self.shares))
        width = np.maximum(customers.first_max - customers.first_min, 1e-9)
        is_new = ((YEAR - customers.first_min) / width).clip(0, 1)
        # A group with nobody who shows it is like the rest.
        new = np.bincount(self.codes, weight * is_new) + weight @ is_new / len(weight)
        return new / (np.bincount(self.codes, weight) + weight.mean())

    def _forecast(self, group: int) -> Forecast:
        whole, existing, new = self._base, self._existing(group), self._new(group)
        p_alive = whole.p_alive and whole.p_alive * self._relative("p_alive", group)
        if p_alive and self.scores:
            p_alive = p_alive * (self.scores.p_alive[group] / (float(p_alive) + 1e-300))
        own = replace(
            whole,
            customers=whole.customers.take(
                slice(None) if self.codes is None else self.codes == group
            ),
            existing=existing,
            new=new,
            spend=whole.spend and whole.spend.mapped(lambda name, x: x * self._dearer(group, name)),
            p_alive=p_alive and p_alive.clip(high=1),
            retention=whole.retention
            and (whole.retention * self._relative("retention", group)).clip(high=1),
            bought_again=whole.bought_again
            and whole.bought_again.with_odds_times(self._keener(group)),
            booked=None,
            draws=None,
            paced=whole.paced and (existing, new),
        )
        return own.retaining(self.whole.forecast.kept_yearly) if own.paced else own

    @cached_property
    def _base(self) -> Forecast:
        """The whole's forecast or, for a stated pace, that with nobody leaving."""
        forecast = self.whole.forecast
        return forecast.retaining(1.0) if forecast.paced else forecast

    def _existing(self, group: int) -> Stream:
        stream = self._base.existing.times(self._relative("existing", group))
        if not self.scores:
            return stream
        totals = {name: float(each[group]) for name, each in self.scores.purchases.items()}
        return Stream.of(stream.timeline, totals, stream.by_period, stream.drift)

    def _new(self, group: int) -> Stream:
        assert self._base.new
        return self._base.new.times(self._relative("new", group))

    def _relative(self, name: Name, group: int) -> Uncertain:
        """Return one of the contrast's figures for a group, over its mean for all."""
        return self.figure(self._own(name, group) / self._mean(name))

    def _keener(self, group: int) -> Uncertain:
        """Return a group's odds of buying again, over the whole's."""
        own, mean = self._own("bought_again", group), self._mean("bought_again")
        return self.figure(odds(own) / odds(mean))

    def _own(self, name: Name, group: int) -> Floats:
        """Return one of the contrast's figures, with odds as a share, so that groups average."""
        figure = self.contrast.figure(name, group)
        return figure / (1 + figure) if name == "bought_again" else figure

    def _mean(self, name: Name) -> Floats:
        if name not in self._means:
            each = (self.shares[counted] * self._own(name, counted) for counted in self._counted)
            self._means[name] = sum(each, np.zeros(1)) + 1e-300
        return self._means[name]

    @cached_property
    def _means(self) -> dict[str, Floats]:
        return {}

    @property
    def _counted(self) -> list[int]:
        return list(np.flatnonzero(self.shares[:, 0]).tolist())

    def _dearer(self, group: int, name: str) -> Uncertain:
        """Return a group's spend over the whole's, on the purchases that `name` covers."""
        name = name if name in self._mean_spends else "value_5y"
        return self._spend(group, name) / self._mean_spends[name]

    def _spend(self, group: int, name: str) -> Uncertain:
        spends = self.spends[group]
        if self.scores and name in self.scores.spend:
            spends = spends * (self.scores.spend[name][group] / spends[0]) + 1e-300
        return self.figure(spends)

    @cached_property
    def _mean_spends(self) -> dict[str, Uncertain]:
        """The groups' spend, each weighted by its purchases."""
        spans, one = self._base.timeline.spans, self._base.errors.certain(1.0)
        names = (*spans, "repeat", "first")
        if (self.spends == 1).all() and not self.scores:
            return dict.fromkeys(names, one)
        spent = bought = 0 * one
        for group in self._counted:
            existing, repeats = self._existing(group), self._new(group).total("value_5y")
            purchases = Uncertain.stacked([*map(existing.total, spans), repeats, one])
            purchases = purchases * self.figure(self.shares[group]) + 1e-200
            spent += purchases * Uncertain.stacked([self._spend(group, name) for name in names])
            bought += purchases
        return {name: (spent / bought)[place] for place, name in enumerate(names)}
