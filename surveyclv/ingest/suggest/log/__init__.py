"""Guessing how an order log is to be read."""
