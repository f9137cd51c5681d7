"""Customers who give or pay at most once in each period. Every chance is a finite sum."""
