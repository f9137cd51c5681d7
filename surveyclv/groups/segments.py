"""Each segment's figures, pooled so that small ones borrow from the rest, and how they differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import effective_weights
from surveyclv.display import Displayed, View
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.groups.booked import BookedShares
from surveyclv.groups.differences import Difference, compared, variance_of_one
from surveyclv.groups.grouping import Grouping
from surveyclv.groups.parts import GroupScores, Parts
from surveyclv.inference.posterior import DRAWS
from surveyclv.valuation.decision import Decision
from surveyclv.valuation.figures import Estimate, Figures, described
from surveyclv.valuation.valuation import Valuation

_SIGNIFICANT = 0.05
_FEW = 30
_REST = "the rest"


@dataclass(frozen=True)
class Segment:
    name: str
    size: int
    figures: dict[str, dict[str, Estimate]]
    """The segment's figures, laid out as `Analysis.figures`."""
    decision: Decision
    note: str
    _valued: Callable[[], Valuation] = field(repr=False, compare=False)

    @property
    def valuation(self) -> Valuation:
        """The segment's valuation, worked out each time, since a hundred would fill memory."""
        return self._valued()

    def valued_as(self, valuation: Valuation) -> Segment:
        """Return the segment with another valuation's figures for one customer, and no totals."""
        figures, decision = {**valuation.figures, "total": {}}, Decision.of(valuation)
        return replace(self, figures=figures, decision=decision, _valued=lambda: valuation)


@dataclass(frozen=True, repr=False)
class Segments(Displayed):
    """Segments of one sample, whose totals add up to the whole's, or waves of one survey."""

    each: tuple[Segment, ...]
    p_values: dict[str, float]
    """For each way in which the segments might differ, the p-value of their being alike."""
    differences: tuple[Difference, ...]
    verdict: str
    notes: tuple[str, ...] = ()
    """Notes on the lines of the books that match the segments."""

    @classmethod
    def of(
        cls,
        whole: Valuation,
        names: Sequence[str],
        codes: Ints,
        grouping: Grouping | None,
        scores: GroupScores | None = None,
    ) -> Segments:
        """Return the segments, each set against the rest. With no `grouping`, there is one."""
        if grouping is None:
            only = Segment(
                names[0], len(codes), whole.figures, Decision.of(whole), "", lambda: whole
            )
            return cls((only,), {}, (), "Everyone is in one segment, so nothing is compared.")
        sizes = np.bincount(codes, effective_weights(whole.forecast.customers.weight)) + 1e-9
        shares = _shares(whole, sizes, grouping.contrast.standing)
        parts = Parts(whole, grouping.contrast, grouping.spends, shares, codes, scores)
        parts, notes = _following_books(parts, names)
        groups = Groups(parts, grouping, names, np.bincount(codes), sizes)
        # Bonferroni's correction for asking several questions at once.
        level = _SIGNIFICANT / max(len(grouping.p_values), 1)
        ways = [what for what, p in grouping.p_values.items() if p < level]
        pairs = [(1, 0)] if len(names) == 2 else [(group, None) for group in range(len(names))]
        differences = tuple(groups.differences(pairs, may_be_clear=bool(ways)))
        verdict = _verdict(ways, differences, groups)
        return cls(groups.each, grouping.p_values, differences, verdict, notes)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each figure of each segment."""
        return pd.DataFrame(
            {"segment": segment.name, "size": segment.size, "group": group, "figure": name}
            | asdict(figure)
            for segment in self.each
            for group, figures in segment.figures.items()
            for name, figure in figures.items()
        )

    def _view(self) -> View:
        table = self.to_frame().set_index(["group", "figure", "segment"])
        keys = dict.fromkeys((each.group, each.figure) for each in self.differences)
        shown = table[table.droplevel("segment").index.isin(keys)] if keys else table
        shown = shown[["size", "estimate", "low", "high"]].sort_index(level=0, sort_remaining=False)
        clear = [each.sentence for each in self.differences if each.is_clear]
        return View(self.verdict, shown, [*clear, *self.notes])

    def to_dict(self) -> dict[str, Any]:
        each = [
            {
                "name": segment.name,
                "size": segment.size,
                "figures": described(segment.figures),
                "decision": asdict(segment.decision),
                "note": segment.note,
            }
            for segment in self.each
        ]
        differences = list(map(asdict, self.differences))
        return vars(self) | {"each": each, "differences": differences, "notes": list(self.notes)}


@dataclass(frozen=True, eq=False)
class Groups:
    """The figures of some parts, side by side."""

    parts: Parts
    grouping: Grouping
    names: Sequence[str]
    counts: Ints
    sizes: Floats
    """The groups' effective sample sizes, which allow for weights."""

    @property
    def each(self) -> tuple[Segment, ...]:
        return tuple(segment for segment, _ in self._valued)

    @property
    def unit(self) -> str:
        return "responses" if self.parts.whole.forecast.customers.design.is_survey else "customers"

    def differences(
        self, pairs: Sequence[tuple[int, int | None]], may_be_clear: bool = True
    ) -> Iterator[Difference]:
        """Yield the differences between each pair of groups. None stands for all the others."""
        shares = self.parts.figure(self.parts.shares)
        for key in compared(self.parts.whole.draws):
            figures = Uncertain.stacked([own[key[0]][key[1]] for _, own in self._valued]) + 1e-200
            total = (shares * figures).summed()
            for one, other in pairs:
                rest = (total - shares[one] * figures[one]) / (1 - shares[one]).clip(1e-12)
                ratio = figures[one] / (rest.clip(1e-200) if other is None else figures[other])
                names = self.names[one], _REST if other is None else self.names[other]
                yield Difference.of(
                    names, key, ratio, self._variances[key], may_be_clear, self.unit
                )

    @cached_property
    def _valued(self) -> list[tuple[Segment, Figures]]:
        found, keys = [], compared(self.parts.whole.draws)
        for group, (name, count) in enumerate(zip(self.names, self.counts.tolist(), strict=True)):
            valued = partial(self.parts.valuation, group)
            own, note = valued(), ""
            if count < _FEW:
                note = f"With only {count} {self.unit}, its figures lean on the others'."
            figures = own.figures if self.parts.shares[group, 0] else own.figures | {"total": {}}
            kept = {kind: {figure: own.draws[kind][figure]} for kind, figure in keys}
            found.append((Segment(name, count, figures, Decision.of(own), note, valued), kept))
        return found

    @cached_property
    def _variances(self) -> dict[tuple[str, str], float]:
        """The variance of each log figure from one response, by the two largest groups unpooled."""
        second, first = np.argsort(self.sizes)[-2:]
        shares = np.eye(len(self.sizes))[first][:, None] * np.ones(1 + DRAWS)
        contrast, spends = self.grouping.unpooled
        apart = replace(self.parts, contrast=contrast, spends=spends, shares=shares, scores=None)
        one, other = apart.valuation(second).draws, self.parts.whole.draws
        sizes = self.sizes[first], self.sizes[second]
        return {
            (kind, name): variance_of_one(
                (one[kind][name] + 1e-200) / (other[kind][name] + 1e-200), sizes
            )
            for kind, name in compared(other)
        }


def _shares(whole: Valuation, sizes: Floats, standing: Floats) -> Floats:
    """Return each segment's share and its draws. It is uncertain where it stands for a base."""
    draws = np.tile(sizes, (1 + DRAWS, 1))
    if whole.forecast.customers.design.is_survey and (whole.known.has_size or whole.known.ledger):
        draws[1:] = whole.forecast.errors.random(3).gamma(draws[1:]) + 1e-100
    return (draws * standing).T / (draws @ standing)


def _following_books(parts: Parts, names: Sequence[str]) -> tuple[Parts, tuple[str, ...]]:
    """Return the parts as the books inform them, and what to say of that."""
    books, forecast = parts.whole.known.books, parts.whole.forecast
    if not (books and books.lines):
        return parts, ()
    booked = BookedShares.of(books, names)
    if not forecast.customers.design.is_survey:
        note = "These records show each segment's size, so the books' lines for them are not used."
        return parts, (note,) * bool(booked.lines)
    return booked.applied_to(parts), tuple(booked.notes())


def _verdict(ways: Sequence[str], differences: Sequence[Difference], groups: Groups) -> str:
    if ways:
        return f"The segments differ by more than chance in {', and in '.join(ways)}."
    needed = [each.needed for each in differences if each.needed]
    if not needed:
        return "Any differences between the segments are under 10%."
    return (
        f"There are too few {groups.unit} to tell whether the segments differ. About "
        f"{max(needed):,} in each would show a difference of 20%."
    )
