"""Covariates, as numbers or as categories."""

import numpy as np

from surveyclv.arrays import Floats, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.text import level_key, quote
from surveyclv.ingest.traits.columns import Trait
from surveyclv.ingest.traits.levels import binned, labelled, trait_numbers
from surveyclv.options import option

MOST_LEVELS = 50
_MOST_CODES = 8
_TRUTHS = {"false": 0.0, "true": 1.0}


def covariate_of(trait: Trait, notes: list[str]) -> Floats | Texts:
    """Return numbers with NaN where they are missing, or categories with None."""
    numbers, name = trait_numbers(trait), quote(trait.name)
    if numbers is not None and not trait.edges:
        _note_missing(name, int(np.isnan(numbers).sum()), notes)
        _note_codes(trait, np.unique(numbers[~np.isnan(numbers)]), notes)
        return numbers
    levels = labelled(trait.values) if numbers is None else binned(numbers, trait.edges)
    if len(levels.names) > MOST_LEVELS:
        raise InputError(
            f"{option('covariates', name)} has {len(levels.names):,} different values, and the "
            f"most for a category is {MOST_LEVELS}. Group them, or choose another column."
        )
    _note_missing(name, int((levels.codes < 0).sum()), notes)
    keys = list(map(level_key, levels.names))
    if _TRUTHS.keys() >= set(keys):
        return np.array([*map(_TRUTHS.get, keys), np.nan])[levels.codes]
    return levels.texts(missing=None)


def _note_missing(name: str, count: int, notes: list[str]) -> None:
    if count:
        notes.append(f"The covariate {name} is missing for {count:,} of the customers.")


def _note_codes(trait: Trait, values: Floats, notes: list[str]) -> None:
    if 2 < len(values) <= _MOST_CODES and values[0] in (0, 1) and (np.diff(values) == 1).all():
        notes.append(
            f"The covariate {quote(trait.name)} is read as a number. If its values are codes for "
            f"categories, give {trait.typed_with('each')}."
        )
