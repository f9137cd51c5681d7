"""What to know about a plan's margins, in whole sentences."""

from collections.abc import Iterator

from surveyclv.data.customers import Customers
from surveyclv.inference.resolution import NOTABLE, Resolution
from surveyclv.options import command, option
from surveyclv.planning.business import Business
from surveyclv.planning.precision import Precision


def notes_on(business: Business, answers: Customers, alone: Precision) -> Iterator[str]:
    """`alone` is the precision of the answers with nothing else known."""
    resolution = Resolution.of(business.process, business.params, answers)
    if not answers.design.shows_leaving:
        yield (
            "These questions show how often people buy, but not how long they stay. No number of "
            "responses gives an active share or a new customer's value."
        )
    elif resolution.unresolved > NOTABLE:
        yield (
            "The bands are too coarse for how often these customers buy, and the report would "
            f"{'withhold' if resolution.is_poor else 'warn about'} its figures. Use shorter bands "
            f"and a count: {command('`surveyclv plan fast`', 'the questionnaire called “fast”')}."
        )
    if not answers.design.has_lapsed and answers.design.shows_leaving:
        yield (
            "Nobody who has left can answer, so purchases are those of the average current "
            "customer. With the customer count, they are for all who ever bought, and there is an "
            "active share."
        )
    if alone.is_assumed.any():
        yield (
            "These answers cannot tell growth from leaving. Without the books, a margin takes "
            "growth as known, and the one that no number of responses removes does not."
        )
    yield (
        "This is chance alone. Survey bias, such as misremembered answers or lapsed customers who "
        "do not reply, and the drift of a real business come on top. No number of responses "
        "removes them."
    )
    yield (
        "The spend question only turns purchases into money. Leave it out if you know your "
        f"average order, and give the report {option('spend')}."
    )
