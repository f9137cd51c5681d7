"""What the headings and titles of the books say."""

from surveyclv.ingest.suggest.parse import Wording
from surveyclv.ingest.suggest.terms import terms_of

PERIOD_CUES = {"date", "period", "week", "month", "quarter", "half", "year", "fiscal", "ending"}
MEASURE_CUES = {"orders", "purchases", "revenue", "sales", "new_customers"}
_PLAIN = {
    *(*PERIOD_CUES, *MEASURE_CUES, "bare", "alone", "filler", "unit", "time", "order", "actual"),
    *("amount", "value", "currency_code", "thousands", "millions", "total", "grand", "subtotal"),
    *("net", "gross", "with_tax", "discounted", "cumulative", "year_to_date"),
}


def said_in(*texts: str) -> Wording:
    """Return the cues in some headings or titles, by the vocabulary of the books."""
    return terms_of(" ".join(texts).replace("/", " per "), "books")


def is_plain(text: str, *further: str) -> bool:
    """Return whether a text has no word that narrows it, such as a shop's or a product's name."""
    said = said_in(text)
    return said.has("bare") and said.cues <= {*_PLAIN, *further}


def says(text: str, *cues: str) -> bool:
    """Return whether a text has one of these cues, and no word that could change its sense."""
    return said_in(text).has(*cues) and is_plain(text, *cues)
