"""The brands and waves of a sample, and its share of a panel."""

from __future__ import annotations

from surveyclv.data.customers import Customers
from surveyclv.data.peers import Peers
from surveyclv.errors import InputError
from surveyclv.options import option


def brand_peers(customers: Customers) -> Peers[Customers] | None:
    peers = customers.peers
    return peers if peers and peers.kind == "brand" else None


def wave_peers(customers: Customers) -> Peers[Customers] | None:
    """Return the waves of a sample. In a tracker of several brands, each brand has its own."""
    if brands := brand_peers(customers):
        return wave_peers(brands.samples[brands.own]) if brands.own else None
    return customers.peers


def penetration(customers: Customers) -> float | None:
    """Return the weighted share of respondents who are customers, if any could say otherwise."""
    others = customers.audit and customers.audit.never_bought
    buyers = float(customers.weight.sum())
    return buyers / (buyers + others) if others else None


def require_one_brand(customers: Customers) -> None:
    """Refuse customers who are merely the first of several brands."""
    if (brands := brand_peers(customers)) and brands.own is None:
        names = ", ".join(f'"{name}"' for name in brands.samples)
        raise InputError(
            f"This survey is of several brands. Name one with {option('brand')}: {names}."
        )
