"""The multiple that a heading names, as "£000" and "in millions" do."""

import re

from surveyclv.ingest.suggest.terms import terms_of

_THOUSAND = re.compile(r"(?<![\d.,])(?:1[.,' ]?|(?<!\d[' ]))000(?![\d]|[.,]\d)")


def scale_in(text: str, *, has_bare_k: bool) -> float:
    """Return the multiple that a text names. "k" needs a currency, unless it `has_bare_k`."""
    said = terms_of(text, "books")
    has_k = "k" in said.words and (has_bare_k or said.has("currency_code"))
    if said.has("thousands") or has_k or _THOUSAND.search(text):
        return 1e3
    return 1e6 if said.has("millions") else 1.0
