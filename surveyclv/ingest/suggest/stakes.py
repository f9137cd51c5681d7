"""Whether a doubt about the reading is worth a question."""

from typing import NamedTuple

WORTH_ASKING = 0.05
"""The share by which another reading must move a total. It is the project's own choice."""


class Size(NamedTuple):
    """What a reading comes to."""

    customers: float
    purchases: float
    money: float

    def effect_of(self, other: "Size") -> str:
        """Return what the other reading changes, as in "money +35%", or "" if nothing matters."""
        changes = (
            f"{name} {theirs / ours - 1:+,.0%}" if ours else f"{name} where there were none"
            for name, ours, theirs in zip(self._fields, self, other, strict=True)
            if abs(theirs - ours) > WORTH_ASKING * min(abs(ours), abs(theirs))
        )
        return ", ".join(changes)
