"""The order of a trait's labels: that of a ladder if they form one, and else the alphabet's."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TypeAlias

from surveyclv.ingest.answers.grammar import Rule, Vague, read_labels, read_money, time_rule
from surveyclv.ingest.answers.habits import habit_rule
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.vocabulary import fold, phrases_in
from surveyclv.ingest.suggest.terms import is_listed, mentions

MOST_RUNGS = 30

Rank: TypeAlias = tuple[float, ...] | None
"""What a label sorts by, or None if it is off the ladder, as "Don't know" is."""


def in_order(labels: Sequence[str], listed: Sequence[str] = ()) -> tuple[str, ...]:
    """Return the labels in order. `listed` is the order that the file gives, if it gives one."""
    labels = sorted(labels, key=_alphabetical)
    for ranks in _rankings(labels, listed) if len(labels) <= MOST_RUNGS else ():
        off = [label for label, rank in zip(labels, ranks, strict=True) if rank is None]
        if len(off) <= min(len(labels) - 2, (len(labels) + 1) // 3):
            rungs = sorted((rank, i) for i, rank in enumerate(ranks) if rank is not None)
            return (*(labels[i] for _, i in rungs), *off)
    return tuple(labels)


def _alphabetical(label: str) -> list[str | float]:
    """Return a key by which "Store 2" comes before "Store 10"."""
    parts = re.split(r"(^-?\d+(?:\.\d+)?|\d+)", fold(label))
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]


def _rankings(labels: Sequence[str], listed: Sequence[str]) -> Iterator[Sequence[Rank]]:
    if list(listed) != sorted(listed):  # pandas sorts the categories that it is not given.
        places = {fold(label): (float(place),) for place, label in enumerate(listed)}
        yield [places.get(fold(label)) for label in labels]
    steps = dict.fromkeys(step for step, _ in phrases_in("scales"))
    for _, group in groupby(steps, lambda step: step.partition("_")[0]):
        scale = list(enumerate(group))
        ranks = [next(((i,) for i, s in scale if is_listed(x, s, "scales")), None) for x in labels]
        if ranks.count(None) <= 1:
            yield ranks
    yield _claimed(labels, read_money)
    yield _claimed(labels, time_rule(None))
    yield _claimed(labels, habit_rule(None), "habits", never=0.0)
    # Ages and the like, without their unknown words: "18 to 24 years old".
    yield _claimed([re.sub(r"(?<=\d)[^\d+]+$", "", label) for label in labels], read_money)
    yield list(map(_agreement, labels))


def _claimed(
    labels: Sequence[str], rule: Rule, topic: str | None = None, never: float | None = None
) -> list[Rank]:
    ranks: list[Rank] = []
    for claim in read_labels(labels, rule, topic):
        if isinstance(claim, Range):
            ranks.append((claim.low, claim.high))
        elif isinstance(claim, Vague):
            ranks.append((claim.pace,))
        else:
            ranks.append((never,) if claim == "never" and never is not None else None)
    return ranks


def _agreement(label: str) -> Rank:
    """Return a place on a Likert scale, from "Very dissatisfied" to "Very satisfied"."""
    says = partial(mentions, label, table="traits")
    if says("neutral"):
        return (0,)
    sign = -1 if says("disagreeing") else int(says("agreeing"))
    strength = 1 if says("weakly") else 2 + says("strongly")
    return (sign * strength,) if sign else None
