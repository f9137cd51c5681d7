"""From a model and its draws to the purchases expected of any customers."""
