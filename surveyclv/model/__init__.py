"""A model of customers and of how they were observed, composed of parts.

Throughout the package, a numbered equation is one in `docs/equations.md`.
"""
