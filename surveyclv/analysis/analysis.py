"""What every analysis has, whether it comes from a fit or from a stated pace."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial, wraps
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.targets import Targets
from surveyclv.diagnostics.check import Check, Checks
from surveyclv.diagnostics.size import check_size
from surveyclv.diagnostics.totals import check_totals, gap_notes
from surveyclv.diagnostics.tracking import check_tracking
from surveyclv.display import Displayed, View
from surveyclv.errors import FitError
from surveyclv.fitting.fit import Fit
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.intake import Intake
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.groups.brands import Brands
from surveyclv.groups.effects import ASSOCIATIONS
from surveyclv.groups.grouping import Grouping
from surveyclv.groups.market import Market
from surveyclv.groups.parts import GroupScores
from surveyclv.groups.segments import Segments
from surveyclv.groups.waves import waves_of
from surveyclv.inference.choice import Choice
from surveyclv.inference.effects.terms import segment_codes
from surveyclv.inference.known import Known
from surveyclv.model.spend import SpendModel
from surveyclv.tables import records
from surveyclv.threads import single_threaded
from surveyclv.units import describe_span
from surveyclv.valuation.business import WHOLE, WholeBusiness
from surveyclv.valuation.decision import Decision
from surveyclv.valuation.figures import Estimate, Figures, described
from surveyclv.valuation.past import against_the_model
from surveyclv.valuation.targets import TargetYear, Years
from surveyclv.valuation.valuation import Valuation

A = TypeVar("A", bound="Analysis")
T = TypeVar("T")


def whatever_the_terms(method: Callable[[A], T]) -> Callable[[A], T]:
    """Return a method whose result is worked out once for an analysis on any terms."""
    return wraps(method)(lambda analysis: analysis._once(method, partial(method, analysis)))


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Displayed, ABC):
    """The result of `analyse`. Each part is worked out when first used.

    Where the headline is `withheld`, its figures raise FitError.
    """

    customers: Customers
    assumptions: Assumptions
    known: Known
    choice: Choice
    seed: int
    market: Market[Analysis] | None = field(default=None, kw_only=True)
    """The panel of brands, if any. This analysis is of the named brand, or else the first."""
    new_customers: float | None = field(default=None, kw_only=True)
    """The new customers to win each year, in place of today's rate."""
    plan: Targets | None = field(default=None, kw_only=True)

    _shared: dict[Hashable, Any] = field(default_factory=dict, kw_only=True)
    """Work that no term changes, which the same analysis on other terms holds too."""

    @property
    @abstractmethod
    def fit(self) -> Fit: ...

    @property
    @abstractmethod
    def parameters(self) -> pd.DataFrame:
        """Estimates, standard errors and 95% posterior intervals."""

    @property
    @abstractmethod
    def scores(self) -> pd.DataFrame:
        """A row for each customer."""

    @property
    @abstractmethod
    def grid(self) -> pd.DataFrame:
        """Scores for each pair of answers on the first and the last purchase."""

    @property
    @abstractmethod
    def spend_model(self) -> SpendModel | None: ...

    @property
    def sensitivity(self) -> dict[str, dict[str, dict[str, float]]]:
        """For each what-if, the estimates in `figures`. `notes` names any that failed."""
        return {}

    @property
    def by_retention(self) -> pd.DataFrame | None:
        """The average customer's figures at each rate of retention, where the data show none."""
        return None

    @property
    def is_survey(self) -> bool:
        """Whether the dates are remembered, and not recorded."""
        return self.customers.design.is_survey

    @property
    def is_only_a_sample(self) -> bool:
        """Whether nothing says how large the business is."""
        return self.known.leaves_unsized(self.customers)

    @property
    @whatever_the_terms
    @single_threaded
    def checks(self) -> Checks:
        """The checks on the data and the fit, the gravest first."""
        found = [check_size(self.customers, self.is_survey), *self._own_checks()]
        if not self.withheld:
            found += check_totals(self.valuation, self._books_gap)
        if not self.withheld and self.past_fit:
            found += check_tracking(*self.past_fit, self.known)
        return Checks(sorted(found, key=lambda check: -check.gravity))

    @property
    def withheld(self) -> str | None:
        """Why no figures are given, and what to do, where they would be badly wrong."""
        return None

    @cached_property
    @single_threaded
    def valuation(self) -> Valuation:
        if self.withheld:
            raise FitError(self.withheld)
        return Valuation.of(self._forecast, self.assumptions, self.known).if_credible()

    @property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        """By group ("per_customer", "new_customer", "total", "whole_business"), then by name."""
        return self.valuation.figures | {WHOLE: self.business.figures}

    @cached_property
    @single_threaded
    def business(self) -> WholeBusiness:
        """The existing customers together with those yet to be won."""
        found = WholeBusiness(self.valuation, self._intake, self.new_customers)
        if self.plan or self.new_customers is not None:
            found.require_known("targets" if self.plan else "new_customers")
        return found

    @cached_property
    def years(self) -> Years:
        """The whole business year by year, against any targets."""
        years = Years(self.business, self.plan)
        return years.if_credible() if self.plan else years

    @property
    def targets(self) -> tuple[TargetYear, ...]:
        """What it would take to meet each year's target."""
        return self.years.results if self.plan else ()

    @cached_property
    def customers_won(self) -> pd.DataFrame | None:
        """The customers won in each past 12 months, the latest last, if the data show them."""
        won = self.business.won_by_year
        if not (won and "new_customers" in self.business.draws):
            return None
        ends = dict(zip(("estimate", "low", "high"), won.bounds(), strict=True))
        return pd.DataFrame(ends).rename_axis("years_ago")[::-1]

    @property
    @whatever_the_terms
    @single_threaded
    def past_fit(self) -> tuple[str, pd.DataFrame] | None:
        """What the books or a log count, and how many were `actual` and `expected` in the past."""
        return against_the_model(self.valuation)

    @cached_property
    def decision(self) -> Decision:
        """What may be paid to win a customer, and whether the acquisition cost pays."""
        return Decision.of(self.valuation)

    def with_terms(self, assumptions: Assumptions, new_customers: float | None) -> Self:
        """Return the analysis on other terms, with the same horizon and spend, and no new fit."""
        return replace(self, assumptions=assumptions, new_customers=new_customers)

    def sources(self, group: str, name: str) -> dict[str, float]:
        """Return the standard deviation that each source of error gives a figure's logarithm."""
        return self._draws_by_group[group][name].sources

    @property
    def population(self) -> str:
        """Whom the total covers."""
        scale, screened = self.valuation.scale, self.customers.screened_days
        size = float(scale.customers) if scale.customers else None
        which = ""
        if self.customers.first_unrecorded.all():
            which = " who appear in the log"
        elif np.isfinite(screened).all():
            which = f" who bought in the last {describe_span(screened.max())}"
        is_current = self.valuation.forecast.covers_only_current
        who = f"{'current' if is_current else 'existing'} customers{which}"
        if size is None:
            return f"all {who}"
        if np.isclose(size, self.known.customer_count or self.known.active_customers or 0):
            return f"all {size:,.0f} {who}"
        if (self.known.has_size or self.known.ledger) and size != len(self.customers):
            return f"all {who}, an estimated {float(f'{size:.2g}'):,.0f}"
        if self.is_survey and self.customers.design.has_lapsed == is_current:
            return f"{size:,.0f} {who}, as many as answered"
        answered = " who answered" if self.is_survey and not which else ""
        return f"the {size:,.0f} {who}{answered}"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, and what could not be worked out, in whole sentences."""
        notes = list(self._own_notes())
        if not self.withheld:
            spend = None if self.assumptions.spend else self.spend_model
            notes += [
                *gap_notes(self._books_gap),
                *self.valuation.notes,
                *(spend.notes if spend else ()),
            ]
            notes += [ASSOCIATIONS] * bool(self.customers.covariates)
        notes += self.known.books.sentences if self.known.books else ()
        return (*notes, *(self.plan.notes if self.plan else ()))

    @cached_property
    @single_threaded
    def segments(self) -> Segments | None:
        whole = self.valuation
        if self.customers.segment is None:
            return self.waves if self._is_by_wave else None
        codes, names = segment_codes(self.customers)
        if len(names) == 1 and self._is_by_wave:
            return self.waves
        grouping = self._grouped(codes) if len(names) > 1 else None
        return Segments.of(whole, names, codes, grouping, self._group_scores(codes))

    @cached_property
    @single_threaded
    def waves(self) -> Segments | None:
        """Each wave's figures and each change, where these customers are the latest of several."""
        peers = self.customers.peers
        if not peers or peers.kind != "wave":
            return None
        return waves_of(self.valuation, peers, self._grouped_waves, self._valued_alone)

    @property
    def _is_by_wave(self) -> bool:
        audit = self.customers.audit
        return bool(audit and audit.options.get("by") and self.waves)

    @property
    @abstractmethod
    def effects(self) -> pd.DataFrame | None:
        """Each covariate's effects, with their ranges from chance and in plain words."""

    @property
    def draws(self) -> pd.DataFrame:
        """Equally likely values of every figure, as the ranges see them, with a row for each."""
        figures = self._draws_by_group
        columns = {
            f"{g}.{name}": each.outcomes for g in figures for name, each in figures[g].items()
        }
        return pd.DataFrame(self._parameter_draws() | columns).rename_axis("draw")

    def to_frame(self) -> pd.DataFrame:
        """Return `figures`, with a row for each."""
        rows = {
            (g, name): asdict(each) for g in self.figures for name, each in self.figures[g].items()
        }
        return pd.DataFrame.from_dict(rows, "index").rename_axis(["group", "figure"])

    @cached_property
    def brands(self) -> Brands[Analysis] | None:
        if not self.market:
            return None
        found = self._once("brands", partial(Brands.of, self.market, self))
        each = dict(found.each)
        for name, brand in found.each.items():
            if name == self.market.leading[0]:
                each[name] = self
            elif brand.assumptions != self.assumptions:  # The market keeps its first terms.
                each[name] = brand.with_terms(self.assumptions, None)
        return replace(found, each=each)

    def to_dict(self) -> dict[str, Any]:
        """Return what `report --json` prints. With no brand named, no figures are at the top."""
        content = self._own_dict()
        if self.brands and self.brands.own is None:
            content = {key: content[key] for key in ("kind", "as_of", "assumptions")}
            content |= {"notes": list(self.brands.notes), "withheld": None}
        return content | (self.brands.to_dict() if self.brands else {})

    def _own_dict(self) -> dict[str, Any]:
        audit, size = self.customers.audit, len(self.customers)
        content: dict[str, Any] = {"rows": {"read": size, "used": size}}
        content |= audit.describe() if audit else {}
        content |= {
            "assumptions": asdict(self.assumptions)
            | {"money": self.assumptions.money, "new_customers": self.new_customers},
            "checks": [asdict(check) for check in self.checks],
            "notes": [*(audit.notes if audit else ()), *self.notes],
            "withheld": self.withheld,
        }
        if self.withheld:
            return content
        content |= described(self.figures)
        return content | {
            "decision": asdict(self.decision),
            "population": self.population,
            "customers_won": None if (won := self.customers_won) is None else records(won),
            "targets": [asdict(t) | {"end": t.end and t.end.isoformat()} for t in self.targets],
            "sensitivity": self.sensitivity,
            "segments": self.segments and self.segments.to_dict(),
            "waves": self.waves and self.waves.to_dict(),
            "effects": None if self.effects is None else records(self.effects),
        }

    def _view(self) -> View:
        if self.brands and self.brands.own is None:
            return self.brands._view()
        if self.withheld:
            return View("No figures are given", None, [self.withheld])
        cautions = [f"{check.topic}: {check.finding}" for check in self.checks if check.gravity]
        table = self.to_frame()[["estimate", "low", "high"]]
        terms = self.assumptions.describe(has_money="value" in self.figures["per_customer"])
        notes = [f"The total is for {self.population}.", terms, *cautions]
        return View("What the customers are worth, with 95% ranges", table, notes)

    def _once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Return the result of some work, done only once for this analysis on any terms."""
        if key not in self._shared:
            self._shared[key] = work()
        return self._shared[key]

    @property
    def _draws_by_group(self) -> Figures:
        return self.valuation.draws | {WHOLE: self.business.draws}

    @property
    def _intake(self) -> Intake | None:
        return None

    def _parameter_draws(self) -> dict[str, Floats]:
        return {}

    def _group_scores(self, codes: Ints) -> GroupScores | None:
        return None

    @property
    def _books_gap(self) -> Uncertain | None:
        """The orders in the books, over those that the customers alone imply."""
        return self.valuation.scale.buying if self.known.ledger else None

    @property
    @abstractmethod
    def _forecast(self) -> Forecast: ...

    @abstractmethod
    def _valued_alone(self, customers: Customers) -> Valuation:
        """Return another sample's valuation, on the same assumptions and with no totals known."""

    @abstractmethod
    def _grouped(self, codes: Ints) -> Grouping:
        """Return how the segments differ."""

    @abstractmethod
    def _grouped_waves(self, joined: Customers, codes: Ints) -> Grouping: ...

    @abstractmethod
    def _own_checks(self) -> Iterator[Check]: ...

    @abstractmethod
    def _own_notes(self) -> Iterator[str]: ...
