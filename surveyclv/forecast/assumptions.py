"""What the user assumes in turning purchases into money."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from datetime import timedelta

from surveyclv.data.amounts import positive
from surveyclv.errors import InputError
from surveyclv.model.processes.process import Span
from surveyclv.options import option
from surveyclv.units import WEEK, YEAR, describe_span, parse_share, parse_span

MONEY = ("value", "value_5y", "clv")
"""The spans whose purchases are given as money."""
PURCHASES = {"purchases": "purchases", "purchases_5y": "purchases_5y", "clv": "lifetime_discounted"}
"""The spans that are given as purchases, and under what name."""
LOWEST_DISCOUNT = 1e-4
"""Undiscounted value for life is infinite for most businesses, so below this none is given."""
_RATIO = re.compile(r"(\d{1,3}(?:[.,]\d{1,2})?) ?(?:[x×]|(?::|to) ?1)?")
_CURRENCY = re.compile(r"(?:[^\W\d_]|[$¢-¥\u20a0-\u20c0฿./]){1,5}")
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Assumptions:
    horizon_days: float
    discount: float
    """The yearly discount rate: 0.1 for 10%."""
    spend: float | None
    """The spend on one purchase, which replaces any spend in the data."""
    margin: float | None
    """The share of spend that is kept. Without a margin, money is revenue."""
    acquisition_cost: float | None = None
    """The cost of winning one customer."""
    target_return: float = 3.0
    """A new customer's value, as the multiple of that cost to aim for."""
    currency: str | None = None
    business: str | None = None
    """The business's name, for titles."""

    @classmethod
    def of(
        cls,
        horizon: str | timedelta = "12m",
        discount: float | str = 0.1,
        spend: float | None = None,
        margin: float | str | None = None,
        acquisition_cost: float | None = None,
        target_return: float | str = 3,
        currency: str | None = None,
        business: str | None = None,
    ) -> Assumptions:
        return cls(
            parse_span(horizon, option("horizon")),
            parse_share(discount, option("discount")),
            positive(spend, option("spend")),
            None if margin is None else parse_share(margin, option("margin"), may_be_whole=True),
            positive(acquisition_cost, option("acquisition_cost")),
            _multiple(target_return),
            _currency(currency),
            _name(business),
        )

    @property
    def money(self) -> str:
        return "revenue" if self.margin is None else "margin"

    @property
    def kept(self) -> float:
        """The share of spend that counts as value."""
        return 1.0 if self.margin is None else self.margin

    def describe(self, has_money: bool) -> str:
        money = (
            f"Money is {self.money}."
            if has_money
            else f"Give {option('spend')} to get money values."
        )
        return (
            f"Purchases and value are for the next {describe_span(self.horizon_days)}, and the "
            f"discount rate is {100 * self.discount:g}% a year. {money}"
        )

    def spans(self, for_life: bool) -> dict[str, Span]:
        """Return the stretch of future that each figure counts, and its discount."""
        horizon, five_years = self.horizon_days / WEEK, 5 * YEAR / WEEK
        rate = math.log1p(self.discount) * WEEK / YEAR
        spans = {
            "purchases": Span(horizon),
            "purchases_5y": Span(five_years),
            "value": Span(horizon, rate),
            "value_5y": Span(five_years, rate),
        }
        if for_life and self.discount >= LOWEST_DISCOUNT:
            spans["clv"] = Span(math.inf, rate)
        return spans


def _multiple(ratio: float | str) -> float:
    text = f"{ratio:.3g}" if isinstance(ratio, float) else str(ratio).strip().lower()
    if not (match := _RATIO.fullmatch(text)) or (number := float(match[1].replace(",", "."))) < 1:
        raise InputError(
            f'{option("target_return")}: "{ratio}" is not a multiple of the cost of 1 or more, '
            "such as 3:1."
        )
    return ratio if isinstance(ratio, float) else number


def _currency(sign: str | None) -> str | None:
    if sign is not None and not _CURRENCY.fullmatch(sign := str(sign).strip()):
        raise InputError(
            f'{option("currency")}: "{sign}" is not a sign or a code, such as £ or CHF.'
        )
    return sign


def _name(business: str | None) -> str | None:
    if business is not None and len(business := " ".join(str(business).split())) > _LONGEST_NAME:
        raise InputError(
            f"{option('business')} must be a name of at most {_LONGEST_NAME} characters."
        )
    return business or None
