"""The one record that every reader writes and every model reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surveyclv.arrays import Bools, Floats, Ints, Real, Texts, is_constant
from surveyclv.data.audit import Audit
from surveyclv.data.cycle import Cycle
from surveyclv.data.design import SampleDesign
from surveyclv.data.facts import TIMES as TIMES
from surveyclv.data.facts import UNKNOWN as UNKNOWN
from surveyclv.data.facts import Facts
from surveyclv.data.facts import Recruited as Recruited
from surveyclv.data.history import PurchaseLog
from surveyclv.data.peers import Peers


@dataclass(frozen=True, eq=False, repr=False)
class Customers(Facts):
    """The facts of some customers, with who they are and where they came from.

    Build one with `Customers.of`.
    """

    id: Texts | Ints
    """Text as the user wrote it, or row numbers where there is none."""
    segment: Texts | None = None
    first_max_inferred: Bools | None = None
    """Where `first_max` is an opening date that was inferred and not given."""
    audit: Audit | None = None
    history: PurchaseLog | None = None
    """The customers' purchases day by day, if they were read from an order log."""
    segment_order: tuple[str, ...] = ()
    """The segments as a report lists them, where that is not by the alphabet."""
    covariates: Mapping[str, Floats | Texts] = field(default_factory=dict)
    """By column: numbers with NaN where missing, or categories with None."""
    covariates_typed: tuple[str, ...] = ()
    by_typed: tuple[str, ...] = ()
    """The columns as typed, such as "Age:25,40", so that other files are grouped alike."""
    trait_levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The labels of each categorical column, in order."""
    peers: Peers[Customers] | None = None

    @classmethod
    def of(
        cls,
        *,
        first_min: ArrayLike,
        first_max: ArrayLike,
        last_min: ArrayLike,
        last_max: ArrayLike,
        id: ArrayLike | None = None,
        segment: Texts | None = None,
        first_max_inferred: Bools | None = None,
        audit: Audit | None = None,
        **facts: ArrayLike,
    ) -> Customers:
        """Return customers from the facts at hand. One number may serve for all."""
        given = UNKNOWN | facts
        given |= {
            "first_min": first_min,
            "first_max": first_max,
            "last_min": last_min,
            "last_max": last_max,
        }
        (size,) = np.broadcast_shapes(1, *map(np.shape, given.values()))
        return cls(
            id=np.arange(1, size + 1) if id is None else np.asarray(id, object),
            segment=segment,
            first_max_inferred=first_max_inferred,
            audit=audit,
            **_columns(given, size),  # type: ignore[arg-type]  # mypy takes any key for `history`
        )

    @classmethod
    def of_summary(
        cls,
        *,
        t_x: ArrayLike,
        T: ArrayLike,
        x: ArrayLike | None = None,
        unseen: ArrayLike = 0.0,
        **facts: Any,
    ) -> Customers:
        """Return customers from the papers' summary, with times in days.

        `T` is the customer's age, `t_x` their age at the last purchase, and `x` the number of
        repeat purchases since records began, at age `unseen`.
        """
        t_x, T, unseen = (np.asarray(days, float) for days in (t_x, T, unseen))
        has_gap = unseen > 0
        last_is_unseen = has_gap & (t_x <= unseen)
        if x is not None:
            count = np.asarray(x, float) + ~has_gap
            counted_days = np.where(has_gap, T - unseen, np.inf) if has_gap.any() else np.inf
            facts |= {"count_min": count, "count_max": count, "counted_days": counted_days}
            last_is_unseen = has_gap & (count == 0)
        last = np.where(last_is_unseen, T - unseen, T - t_x)
        return cls.of(
            first_min=T,
            first_max=T,
            last_min=last,
            last_max=np.where(last_is_unseen, np.inf, last) if has_gap.any() else last,
            repeat=np.where(last_is_unseen, np.nan, t_x > 0),
            **facts,
        )

    @classmethod
    def joined(cls, parts: Sequence[Customers]) -> Customers:
        """Return the facts of several groups end to end, without their audits."""
        facts: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in (*TIMES, *UNKNOWN)
        }
        ids: Any = np.concatenate([part.id for part in parts])
        return replace(cls.of(**facts), id=ids)

    def __len__(self) -> int:
        return len(self.id)

    def __repr__(self) -> str:
        source = f" from {self.audit.source}" if self.audit else ""
        return f"<{len(self):,} customers{source}>"

    def take(self, rows: Ints | Bools | slice) -> Customers:
        """Return some of the customers. The audit stays that of the whole input."""
        ids = self.id[rows]
        # Equal bounds often share one array, and unknown facts one number. So do their parts.
        parts = {id(self.id): ids}
        arrays = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        for values in arrays.values():
            if id(values) in parts:
                continue
            if not (len(ids) and is_constant(values)):
                parts[id(values)] = values[rows]
            elif len(ids) <= len(values):
                parts[id(values)] = values[: len(ids)]
            else:
                parts[id(values)] = np.broadcast_to(values[0], len(ids))
        taken: dict[str, Any] = {name: parts[id(values)] for name, values in arrays.items()}
        taken["covariates"] = {name: values[rows] for name, values in self.covariates.items()}
        return replace(self, **taken, history=self.history and self.history.take(rows))

    def changed(self, **facts: ArrayLike) -> Customers:
        """Return the same customers with other facts. One number serves for all."""
        columns: dict[str, Any] = _columns(facts, len(self))
        return replace(self, **columns)

    def without_paces(self, rows: Bools | bool = True) -> Customers:
        """Return the customers with no stated pace, for everyone or for `rows`."""
        names = ("pace", "pace_min", "pace_max")
        return self.changed(**{name: self._forgotten(name, rows) for name in names})

    def without_counts(self, rows: Bools | bool = True) -> Customers:
        """Return the customers with no count of purchases, for everyone or for `rows`."""
        return self.changed(
            count_min=self._forgotten("count_min", rows),
            count_max=self._forgotten("count_max", rows),
            counted_days=self._forgotten("counted_days", rows & (self.first_unrecorded == 0)),
        )

    def _forgotten(self, name: str, rows: Bools | bool) -> Real:
        return UNKNOWN[name] if np.all(rows) else np.where(rows, UNKNOWN[name], getattr(self, name))

    @property
    def as_of(self) -> date | None:
        return self.audit.as_of if self.audit else None

    @property
    def cycle(self) -> Cycle | None:
        """The period in which they give or pay at most once, if there is one."""
        return self.audit.cycle if self.audit else None

    @property
    def are_subscribers(self) -> bool:
        """Whether the customers pay in every period until they cancel."""
        return bool(self.cycle and self.cycle.is_contract)

    @cached_property
    def design(self) -> SampleDesign:
        # A copy of the facts, since a cycle of references would keep a large sample in memory.
        facts = Facts(*(getattr(self, each.name) for each in fields(Facts)))
        return SampleDesign(facts, self.audit)


def effective_weights(weight: Floats) -> Floats:
    """Return weights that sum to Kish's effective sample size, whatever scale they came in."""
    weight = weight / weight.max()
    return weight * (weight.sum() / (weight @ weight))


def _columns(facts: dict[str, Any], size: int) -> dict[str, Floats]:
    """Return read-only arrays of one length. Facts given as one array stay one array."""
    shared = {id(each): np.broadcast_to(np.asarray(each, float), size) for each in facts.values()}
    return {name: shared[id(each)] for name, each in facts.items()}
