"""Everything that is said of the whole business, with its formulas built once."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from surveyclv.report.business import sales, targets
from surveyclv.report.business.figures import BusinessFigures
from surveyclv.report.business.live import LiveBusiness
from surveyclv.report.business.outcomes import Outcomes
from surveyclv.report.business.plan import LivePlan
from surveyclv.report.business.targets import Verdict
from surveyclv.report.content import Block, BusinessGlance, Chart, Section, Table


class BusinessContent:
    """The whole business's part of the overview, the first page, the sheets and the workings."""

    def __init__(self, whole: LiveBusiness) -> None:
        self.whole, self.outcomes = whole, Outcomes(whole.analysis.years.picks)
        self._headline = BusinessFigures(whole, self.outcomes)
        self.plan = LivePlan(whole, self.outcomes) if whole.is_counted else None
        self._verdict = Verdict(self.plan, self._headline) if self.plan else None

    def overview(self) -> Iterator[Block]:
        yield self._headline.table().plain
        if self.plan and self._verdict and self.whole.analysis.plan:
            yield from (self._verdict.passage, targets.brief_table(self.plan))

    def glance(self) -> BusinessGlance:
        plan, has_money = self.plan, self.whole.business.has_money
        return BusinessGlance(
            self._verdict.title if self._verdict else None,
            list(self._headline.cards()),
            self._verdict.passage if self._verdict else None,
            targets.brief_table(plan) if plan and has_money else None,
            self._charts,
        )

    def sections(self, can_be_typed_in: bool) -> Iterator[Section]:
        """Yield the Business section, and the Plan if it has targets or they `can_be_typed_in`."""
        yield sales.business_section(self._headline, self._charts[0])
        if self.plan and self._verdict and (can_be_typed_in or self.whole.analysis.plan):
            yield targets.plan_section(self.plan, self._verdict.passage, self._charts[1])

    def appendix(self) -> Section:
        return Section(
            "By month", "The whole business, month by month", [self._months], is_printed=False
        )

    def workings(self) -> Iterator[Table]:
        yield self._headline.table(is_defining=True)
        if self.plan and self._verdict:
            yield from (*self.plan.workings(), self._verdict.workings())

    @cached_property
    def _charts(self) -> list[Chart]:
        layers = sales.layers_chart(self.whole, self._months)
        return [layers, sales.winning_chart(self.whole, self.plan)] if self.plan else [layers]

    @cached_property
    def _months(self) -> Table:
        return sales.by_month(self.whole)
