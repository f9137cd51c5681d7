"""Customers, from whatever the library's functions are handed."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeAlias

from surveyclv.data.customers import Customers
from surveyclv.data.panel import require_one_brand
from surveyclv.errors import InputError
from surveyclv.options import option

if TYPE_CHECKING:
    from surveyclv.ingest.options import Source

Given: TypeAlias = "Customers | Source"


def customers_in(
    given: Given, keywords: dict[str, Any] | None = None, may_be_several_brands: bool = False
) -> Customers:
    """Return customers as they are, or else read them. It takes `read`'s own out of `keywords`."""
    keywords = {} if keywords is None else keywords
    if keywords or not isinstance(given, Customers):
        from surveyclv.ingest import read
        from surveyclv.ingest.options import DECLARED

        reading = {name: keywords.pop(name) for name in DECLARED if name in keywords}
        if not isinstance(given, Customers):
            given = read(given, **reading)
        elif reading:
            name = option(next(iter(reading)))
            raise InputError(f"These customers are already read, so give {name} to `read`.")
    if not len(given):
        raise InputError("There are no customers to work with.")
    if not may_be_several_brands:
        require_one_brand(given)
    return given


def customers_like(source: Source, options: dict[str, Any], **usual: Any) -> Customers:
    """Return `customers_in` a source, with as many of the `usual` options as suit it."""
    open_ones = [name for name, value in usual.items() if value and not options.get(name)]
    for count in range(len(open_ones), 0, -1):
        for names in combinations(open_ones, count):
            with suppress(InputError):
                return customers_in(source, options | {name: usual[name] for name in names})
    return customers_in(source, dict(options))
