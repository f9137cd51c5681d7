"""The description of a role, and what a heading alone says for it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from surveyclv.ingest.options import DECLARED, column_option, naming
from surveyclv.ingest.suggest.parse import Wording
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.suggest.wording import unnumbered, wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.options import option

T = TypeVar("T")


class Strength(IntEnum):
    """How strongly a heading points to a role."""

    NONE = 0
    HINTED = 1
    """The column could have the role, if its values and the rest of the file bear that out."""
    WORDED = 2
    """The column has the role, unless its values object."""
    NAMED = 3
    """The user chose it, or it has the role's own name. It must be read, or the run stops."""


@dataclass(frozen=True, eq=False)
class Reading(Generic[T]):
    """A column's values as a role would have them, and how well they suit it."""

    values: T
    objection: str = ""
    """Why the values cannot be used, if they cannot."""
    is_akin: bool = True
    """Whether the values are of the role's kind. If not, the heading is passed over in silence."""

    @property
    def is_usable(self) -> bool:
        return self.is_akin and not self.objection


@dataclass(frozen=True, eq=False)
class Role(Generic[T]):
    """Wordings, hints and those against are patterns of cues, as `Wording.fits` takes them."""

    name: str
    read: Callable[[Table, Column], Reading[T]]
    names: tuple[str, ...] = ()
    """Plain names, best first, which match whatever their case, spacing and punctuation."""
    wordings: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    """Wordings in the terms of a business's records, which head a list's columns."""
    against: tuple[str, ...] = ()
    prefers: tuple[str, ...] = ()
    """What decides among columns that are equally well worded, most telling first."""
    in_metadata: bool = False
    """Whether a survey platform's own columns may have it."""
    may_be_personal: bool = False
    """Whether a column of names or addresses may have it."""
    wording: Callable[[str], Wording] = wording_of
    """Finds the cues in a heading."""

    @property
    def is_asked(self) -> bool:
        """Whether the role is a survey's, whose branches may each have a column for it."""
        return self.wording is wording_of

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").replace("how often", "pace of buying")

    def option(self, *column: object) -> str:
        """Return the option that names this role's column, with a column if one is given."""
        if column_option(self.name) not in DECLARED:
            return naming(self.name, *(str(each).strip('"') for each in column))
        return option(column_option(self.name), *column)

    def strength(self, heading: str) -> Strength:
        wording = self.wording(heading)
        if self.is_ruled_out(heading):
            return Strength.NONE
        if any(map(wording.fits, self.wordings)):
            return Strength.WORDED
        is_term = self.terms and wording.has("name")
        if is_term and any(map(terms_of(unnumbered(heading)).fits, self.terms)):
            return Strength.WORDED
        return Strength.HINTED if any(map(wording.fits, self.hints)) else Strength.NONE

    def is_ruled_out(self, heading: str) -> bool:
        return any(map(self.wording(heading).fits, self.against))

    def preference(self, heading: str) -> list[bool]:
        """Return a key by which the headings that the role `prefers` sort last."""
        return list(map(self.wording(heading).fits, self.prefers))
