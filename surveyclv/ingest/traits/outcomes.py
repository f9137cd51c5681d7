"""Traits that are themselves a result of buying, and so explain nothing."""

from surveyclv.ingest.suggest.roles.catalogue import COUNT, HOW_OFTEN, LAST_PURCHASE, REPEAT, SPEND
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.columns import Trait


def outcome_warning(trait: Trait) -> str | None:
    """Return a warning if a trait is one of the columns fitted, or is headed like one."""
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
