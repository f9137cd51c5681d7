"""What a business may know besides a survey's answers, as its true model expects it to be."""

from datetime import date

import numpy as np

from surveyclv.arrays import ONE_DAY
from surveyclv.data.customers import Customers
from surveyclv.data.sales import Sales
from surveyclv.inference.known import Known
from surveyclv.inference.likelihood import ROUGH
from surveyclv.model.books import Books
from surveyclv.model.sales import ExpectedSales
from surveyclv.planning.business import TrueBusiness
from surveyclv.units import MONTH, YEAR

NOTHING, ORDERS = "nothing", "last year's orders"
# So many that the books have next to no noise of their own.
CUSTOMERS = 100_000
_MOST_MONTHS = 60


def kinds_of_knowledge(business: TrueBusiness, answers: Customers) -> dict[str, Known]:
    """Return each thing that the business might know, by name. The books are monthly orders."""
    months = int(np.clip(business.open_days / MONTH, 1, _MOST_MONTHS))
    edges, ones = np.round(np.arange(months + 1) * MONTH), (1.0,) * (months + 1)
    periods = Books((0, *edges[:-1]), (YEAR, *edges[1:]), orders=ones, errors=ones)
    model = business.model_of(answers).with_parts(periods)
    match = ExpectedSales(model).match(model.point(business.values)[None], ROUGH)
    last_year, *monthly = CUSTOMERS * match.expected[0] / match.scale

    today, unknown = date.today(), np.full(months, np.nan)
    days = np.datetime64(today) + (1 - edges[::-1].astype(int)) * ONE_DAY
    books = Sales(days[:-1], days[1:], np.array(monthly[::-1]), unknown, unknown)
    return {
        NOTHING: Known(),
        "customer count": Known(customer_count=CUSTOMERS),
        ORDERS: Known(orders_last_year=last_year),
        "books": Known(books=books, as_of=today),
        "books, customer count": Known(customer_count=CUSTOMERS, books=books, as_of=today),
    }
