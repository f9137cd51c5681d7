"""From a table's figures, which may be percentages or weighted, to numbers of people."""

import re
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.errors import InputError
from surveyclv.ingest.numbers import typed_number
from surveyclv.ingest.suggest.survey.counted import is_total_label
from surveyclv.ingest.suggest.survey.crosstabs.blocks import Block, Line, is_measure, is_percent
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.text import quote

_STATED_BASE = re.compile(
    r"\(?\b(?:n|bas[ei]s?) ?[=:] ?(\d{1,3}(?:[.,' ]\d{3})+|\d+)(?![\d+-])\)?", re.IGNORECASE
)
_LETTER = re.compile(r" ?\([A-Za-z]\)$")
_TOLERANCE = 0.04
"""Of a sum of rounded percentages."""


@dataclass
class Head:
    """One column of the banner, which may span several measures."""

    group: str
    label: str
    places: list[int]
    is_percent: list[bool]
    base: float

    @property
    def is_total(self) -> bool:
        return not self.label or is_total_label(self.label)


def heads_of(block: Block) -> list[Head]:
    width = len(block.lines[0].measures[0])
    measures = [row for row in block.banner if all(map(is_measure, filter(None, row)))]
    *_, groups, labels = [[""] * width] * 2 + [row for row in block.banner if row not in measures]
    heads: list[Head] = []
    group = ""
    for place in range(width):
        group, label = groups[place] or group, labels[place]
        if not label and is_total_label(groups[place]):
            label = groups[place]
        if label or not heads:
            bare = _LETTER.sub("", _STATED_BASE.sub("", label).strip())
            heads.append(Head(group, bare, [], [], _stated_base([label])))
        heads[-1].places.append(place)
        heads[-1].is_percent.append(any(is_percent(row[place]) for row in measures))
    return heads


def selections(block: Block, heads: list[Head]) -> tuple[list[list[Head]], list[Head]]:
    """Return each group of columns that may be a question, and columns that hold everyone once."""
    parts = [head for head in heads if not head.is_total]
    groups = [list(run) for _, run in groupby(parts, lambda head: head.group)]
    groups = [group for group in groups if len(group) > 1]
    if any(is_measure(head.label) for head in heads) and not groups:
        return [], []  # "Count" beside "Spend" heads rows of customers.
    totals = [head for head in heads if head.is_total][:1]
    has_base = any(wording_of(line.label).has("base") for line in block.lines)
    return groups, totals or (groups[0] if groups and has_base else [])


def people_in(block: Block, heads: list[Head], chosen: list[Head]) -> tuple[Floats, float]:
    """Return the people in each row of each chosen column, and how many the base has besides."""
    lines = block.answers
    depth, spread = min(len(x.measures) for x in lines), min(len(h.places) for h in chosen)
    bases = _bases(block, chosen)
    versions = [_figures(lines, chosen, *each) for each in product(range(depth), range(spread))]
    counts = next((f for f, marked in versions if not (marked or _are_shares(f, bases))), None)
    if counts is None:
        counts = _from_shares(versions[0][0], block, heads, bases)
    base = bases.sum()
    if counts.sum() > (1 + _TOLERANCE) * base + 2:
        raise InputError(
            f"the figures add up to {counts.sum():,.0f}, and the base is {base:,.0f}. Remove any "
            "rows that sum others, and check that each person gave one answer."
        )
    missing = base - counts.sum() if base - counts.sum() > _TOLERANCE * base else 0.0
    # Weighted counts carry the information of those who really answered.
    scale = _bases(block, chosen, "unweighted").sum() / base
    return counts * (scale if scale > 0 else 1), missing


def _figures(lines: list[Line], chosen: list[Head], row: int, column: int) -> tuple[Floats, bool]:
    """Return one measure's figures, and whether they are marked as percentages."""
    cells = [[line.measures[row][head.places[column]] for head in chosen] for line in lines]
    for line, each in zip(lines, cells, strict=True):
        if text := next((cell.unread for cell in each if cell.unread), ""):
            raise InputError(
                f"cannot read {quote(text)} as a number (row {line.number}). Correct it."
            )
    is_marked = chosen[0].is_percent[column] or any(c.is_percent for each in cells for c in each)
    return np.nan_to_num([[cell.value for cell in each] for each in cells]), is_marked


def _bases(block: Block, chosen: list[Head], kind: str = "base") -> Floats:
    """Return the number of people in each column as the table states it, or NaN."""
    rows = [line for line in block.lines if wording_of(line.label).has(kind)]
    rows.sort(key=lambda line: wording_of(line.label).has("unweighted"))
    stated = np.array([head.base if kind == "base" else np.nan for head in chosen])
    for line in rows[:1]:
        figures = ([line.measures[0][place].value for place in head.places] for head in chosen)
        stated = np.array([np.fmax.reduce(each) for each in figures])
    if kind == "base" and len(chosen) == 1 and np.isnan(stated[0]):
        return np.array([_stated_base(block.titles + block.footnotes)])
    return stated


def _stated_base(texts: list[str]) -> float:
    found = next(filter(None, map(_STATED_BASE.search, texts)), None)
    return typed_number(found[1]) if found else np.nan


def _whole(figures: Floats) -> tuple[int | None, float] | None:
    """Return the axis along which the figures sum to 1 or 100, and which of the two."""
    for axis, whole in product((0, 1, None), (100.0, 1.0)):
        sums = np.atleast_1d(figures.sum(axis))
        if np.allclose(sums[sums > 0], whole, rtol=_TOLERANCE) and (
            axis != 1 or len(figures.T) > 1
        ):
            return axis, whole
    return None


def _are_shares(figures: Floats, bases: Floats) -> bool:
    """Return whether unmarked figures are shares. A hundred people may sum to 100 too."""
    if (found := _whole(figures)) is None or np.allclose(figures.sum(0), bases, rtol=_TOLERANCE):
        return False
    is_one_sum = found[0] is None or figures.shape[1] == 1
    return not is_one_sum or bool((figures % 1).any() or np.isfinite(bases).all())


def _from_shares(shares: Floats, block: Block, heads: list[Head], bases: Floats) -> Floats:
    found = _whole(shares)
    axis, whole = found or (0, 100.0 if shares.max() > 1 else 1.0)
    totals = [head for head in heads if head.is_total]
    if axis == 1:
        sizes = [_figures(block.answers, [head], 0, 0) for head in totals]
        counted = (each for each, marked in sizes if not (marked or np.allclose(each, whole, 0.04)))
        bases = next(counted, np.array([np.nan]))
    elif axis is None and np.isnan(bases.sum()):
        bases = _bases(block, totals[:1] or [Head("", "", [0], [False], np.nan)])
    elif axis is None:
        bases = bases.sum(keepdims=True)
    if np.isnan(bases).any():
        raise InputError(
            "the figures are percentages, with no base for them. Add a row called Base with the "
            "number of people in each column, or give counts."
        )
    # Rounded shares need not sum to the whole. Rounding the running total keeps each base.
    sums = shares.sum(axis, keepdims=True) if found else np.array(whole)
    running = np.round(np.cumsum((shares / np.where(sums, sums, 1) * bases).T))
    return np.diff(running, prepend=0).reshape(shares.T.shape).T
