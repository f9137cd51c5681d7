"""What kind of customer each one is: the columns that `--by` and `--covariate` name.

columns.py takes them from a table, and `with_traits` turns those of the customers in use into
segments and covariates, so that bins and spellings owe nothing to rows that were left out.
"""

from dataclasses import replace

from surveyclv.data.customers import Customers
from surveyclv.ingest.traits.columns import Traits, read_traits
from surveyclv.ingest.traits.covariates import MOST_LEVELS, covariate_of
from surveyclv.ingest.traits.outcomes import outcome_warning
from surveyclv.ingest.traits.segments import segment_levels, segments_of

__all__ = ["Traits", "read_traits", "with_traits"]


def with_traits(customers: Customers, traits: Traits) -> tuple[Customers, list[str]]:
    """Return the customers with their segments and covariates, and notes for the audit."""
    notes: list[str] = []
    dividing = {t: segment_levels(t, notes) for t in traits.each if t.role == "segment"}
    if dividing:
        segment, order = segments_of([each.levels for each in dividing.values() if each.levels])
        customers = replace(customers, segment=segment, segment_order=order)
    covariates = {t: covariate_of(t, notes) for t in traits.each if t.role == "covariate"}
    notes += dict.fromkeys(filter(None, map(outcome_warning, traits.each)))
    grouped = {trait: each for trait, (_, each) in covariates.items()} | dividing
    typed = {trait: f"{trait.called}:{each.grouping}" for trait, each in grouped.items()}
    names = {trait.called: each.levels.names for trait, each in grouped.items() if each.levels}
    return replace(
        customers,
        covariates={trait.name: values for trait, (values, _) in covariates.items()},
        covariates_typed=tuple(typed[trait] for trait in covariates),
        by_typed=tuple(typed[trait] for trait in dividing),
        trait_levels={name: own for name, own in names.items() if 0 < len(own) <= MOST_LEVELS},
    ), notes
