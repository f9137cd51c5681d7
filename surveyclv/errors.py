"""The errors that a user can act on. Anything else that escapes is a bug."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from surveyclv.options import option

T = TypeVar("T")


class SurveyCLVError(Exception):
    """A problem whose message says, in plain words, what is wrong and what to do."""


class InputError(SurveyCLVError, ValueError):
    """A file or an option cannot be used as it is."""

    def __init__(self, message: str, detail: str | None = None) -> None:
        super().__init__(message)
        self.detail = detail or message
        """The problem and its remedy, without the file and the column."""


class NoRows(InputError):
    """A table is empty, which one part of a larger log may be."""


class FitError(SurveyCLVError):
    """The data were read, but they do not support a forecast."""


class ConvergenceError(FitError):
    """An integral did not reach the accuracy that was asked of it."""

    def __str__(self) -> str:
        return (
            "An integral did not converge at these parameters, so there is no forecast. They are "
            "far outside those of any business: check how the input was read, or try "
            f"{option('prior', 'weak')}."
        )


@contextmanager
def inside(place: str) -> Iterator[None]:
    """Put a place in front of any `InputError`'s message, outermost first."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def install(extra: str) -> str:
    """Return the words that say how to get an optional dependency."""
    return f'install the {extra} extra: in surveyclv\'s folder, pip install ".[{extra}]"'


def impossible_records(ids: Iterable[int]) -> InputError:
    return InputError(
        "No purchase history fits both the dates and the count of the customers in "
        f"{name_rows(ids)}. Correct them, or leave the count out."
    )


def name_rows(rows: Iterable[int | str], most: int = 5) -> str:
    """Spell out row numbers for a message: "row 4", or "rows 4, 9 and 120 more"."""
    rows = dict.fromkeys(rows)  # A counted row occurs once for each of its people.
    return f"{'row' if len(rows) == 1 else 'rows'} {name_some(rows, most)}"


def name_some(items: Collection[T], most: int, name: Callable[[T], str] = str) -> str:
    """Return the names of the first few items, and how many are left: "a, b and 3 more"."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(name, islice(items, most))) + rest
