"""Covariates, as numbers or as categories."""

import numpy as np

from surveyclv.arrays import Floats, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.text import level_key, quote
from surveyclv.ingest.traits.columns import Trait
from surveyclv.ingest.traits.levels import Grouped, binned, labelled, trait_numbers, typed_edges
from surveyclv.options import option

MOST_LEVELS = 50
_MOST_CODES = 8
_TRUTHS = {"false": 0.0, "true": 1.0}


def covariate_of(trait: Trait, notes: list[str]) -> tuple[Floats | Texts, Grouped]:
    """Return numbers with NaN where missing, or categories with None, and their grouping."""
    numbers, name = trait_numbers(trait), quote(trait.name)
    if numbers is not None and not trait.edges:
        _note_missing(name, int(np.isnan(numbers).sum()), notes)
        _note_codes(trait, np.unique(numbers[~np.isnan(numbers)]), notes)
        return numbers, Grouped(None, "number")
    if numbers is None:
        levels = labelled(trait.values, known=trait.known)
    else:
        levels = binned(numbers, trait.edges, trait.known)
    if len(levels.names) > MOST_LEVELS and not trait.known:
        raise InputError(
            f"{option('covariates', name)} has {len(levels.names):,} different values, and the "
            f"most for a category is {MOST_LEVELS}. Group them, or choose another column."
        )
    _note_missing(name, int((levels.codes < 0).sum()), notes)
    grouped = Grouped(levels, typed_edges(trait.edges) or "each")
    keys = list(map(level_key, levels.names))
    if _TRUTHS.keys() >= set(keys):
        return np.array([*map(_TRUTHS.get, keys), np.nan])[levels.codes], grouped
    return levels.texts(missing=None), grouped


def _note_missing(name: str, count: int, notes: list[str]) -> None:
    if count:
        notes.append(f"The covariate {name} is missing for {count:,} of the customers.")


def _note_codes(trait: Trait, values: Floats, notes: list[str]) -> None:
    if (
        not trait.grouping
        and 2 < len(values) <= _MOST_CODES
        and values[0] in (0, 1)
        and (np.diff(values) == 1).all()
    ):
        notes.append(
            f"The covariate {quote(trait.name)} is read as a number. If its values are codes for "
            f"categories, give {trait.typed_with('each')}."
        )
