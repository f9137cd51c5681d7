"""What kind of customer each one is: the columns that `--by` and `--covariate` name.

columns.py takes them from a table, and `with_traits` turns those of the customers in use into
segments and covariates, so that bins and spellings owe nothing to rows that were left out.
"""

from dataclasses import replace

from surveyclv.data.customers import Customers
from surveyclv.ingest.suggest.roles.catalogue import COUNT, HOW_OFTEN, LAST_PURCHASE, REPEAT, SPEND
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.columns import Trait, Traits, read_traits
from surveyclv.ingest.traits.covariates import MOST_LEVELS, covariate_of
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
    notes += dict.fromkeys(filter(None, map(_outcome_warning, traits.each)))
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


def _outcome_warning(trait: Trait) -> str | None:
    """Return a warning if a trait is a result of buying, and so explains nothing."""
    if trait.is_fitted:
        what = "is one of the columns that the figures are worked out from"
    elif _tells_of_buying(trait.heading):
        what = "seems to describe how much they have bought, which is an outcome"
    else:
        return None
    return (
        f"{quote(trait.name)} {what}. Customers will differ by it even if they are alike at heart, "
        "so those differences are overstated, and say nothing of a new customer."
    )


def _tells_of_buying(heading: str) -> bool:
    roles = (LAST_PURCHASE, HOW_OFTEN, COUNT, REPEAT, SPEND)
    is_asked = any(role.strength(heading) is Strength.WORDED for role in roles)
    return is_asked or (wording_of(heading).has("name") and mentions(heading, "outcome", "traits"))
