"""A mapping is the whole reading of an input, as data that a person can correct and keep."""
