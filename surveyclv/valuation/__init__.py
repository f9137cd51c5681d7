"""From a fit to figures for a budget: intervals, known totals, checks and what-ifs."""
