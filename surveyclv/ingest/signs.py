"""The signs of currencies: which one amounts are written in, and whether two may be the same."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from surveyclv.ingest.suggest.terms import listed

_SYMBOL = re.compile(
    r"(?![KMT].(?!\$))[A-Z]{0,3}[$£¥\u20a0-\u20c0฿円元]"
)  # The T of T€ is a scale.
_WORD = re.compile(r"[^\W\d_]+")
_SHORT = re.compile(r"(?<![^\W\d_])(?:RM|Rs|Rp|R|Ft|[Kk]r|zł|Kč)(?![^\W\d_])")
_USUAL = {"eur": "€", "euro": "€", "gbp": "£", "pound": "£", "usd": "$", "dollar": "$"}
_CODES = {
    "$ dollar": "USD CAD AUD NZD SGD HKD TWD JMD TTD MXN ARS CLP COP DOP UYU",
    "€ euro": "EUR",
    "£ pound sterling": "GBP EGP",
    "¥": "JPY CNY",
    "円 yen": "JPY",
    "元 rmb yuan": "CNY TWD",
    "kr": "SEK NOK DKK ISK",
    "₹ ₨ rs rupee": "INR PKR LKR NPR MUR",
    "fr": "CHF XAF XOF",
    "us$": "USD",
    "a$ au$": "AUD",
    "c$ ca$": "CAD",
    "nz$": "NZD",
    "s$": "SGD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$": "MXN",
    "r$": "BRL",
    "zł": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "RON",
    "r": "ZAR",
    "rp": "IDR",
    "rm": "MYR",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "₴": "UAH",
    "₪": "ILS",
    "₫": "VND",
    "₱": "PHP",
    "₦": "NGN",
    "฿": "THB",
}
"""The ISO 4217 codes that the commoner signs and words may stand for."""
_MEANINGS = {sign: set(codes.split()) for signs, codes in _CODES.items() for sign in signs.split()}


def may_be_one_currency(signs: Iterable[str]) -> bool:
    """Return whether signs, codes and names could all mean one currency, as $ and AUD could."""
    meanings = [codes for sign in signs if (codes := _codes(sign))]
    return not meanings or bool(set.intersection(*meanings))


def _codes(sign: str) -> set[str]:
    """Return the codes that a sign may stand for. An unknown symbol has none, and may be any."""
    key = sign.lower().rstrip(".")
    words = (each for word in key.split() for each in (word, word.removesuffix("s")))
    known = next(filter(None, map(_MEANINGS.get, words)), None)
    return known or ({key[:3].upper()} if key[:3].isalpha() else set())


def commonest_sign(texts: Iterable[object]) -> str | None:
    """Return the currency that most of these cells or headings name, if any does."""
    signs = Counter(next(_signs(text), None) for text in texts if isinstance(text, str))
    return next((sign for sign, _ in signs.most_common() if sign), None)


def _signs(text: str) -> Iterator[str]:
    yield from _SYMBOL.findall(text)
    for word in map(str.lower, _WORD.findall(text)):
        if usual := _USUAL.get(word.removesuffix("s")):
            yield usual
        elif len(word) == 3 and word in listed("currency_code"):
            yield word.upper()
    if any(map(str.isdigit, text)):
        yield from _SHORT.findall(text)


class Amount(float):
    """Money as it was typed in an option."""

    sign: str | None = None
    """What figures are shown with."""
    written: str = ""
    """The currency as it was typed, which tells USD from $."""

    @classmethod
    def signed(cls, number: float, text: str) -> Amount:
        amount = cls(number)
        amount.sign = commonest_sign([text])
        amount.written = re.sub(r"[\d\s.,'’()+-]", "", text)
        return amount
