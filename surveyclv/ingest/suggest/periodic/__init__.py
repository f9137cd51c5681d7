"""Suggesting how customers who give or pay by the period are read."""
