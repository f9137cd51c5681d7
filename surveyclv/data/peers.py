"""Samples that one input holds side by side: several brands, or several waves of one survey."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

Sample = TypeVar("Sample")


@dataclass(frozen=True, eq=False)
class Peers(Generic[Sample]):
    kind: Literal["brand", "wave"]
    samples: Mapping[str, Sample]
    """By name as the file writes it, each with its own audit, date and IDs. Waves run in time."""
    own: str | None
    """The sample that the fit and headline are for: the latest wave, or a named brand."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """The brands that are not among the samples, each with the reason."""
