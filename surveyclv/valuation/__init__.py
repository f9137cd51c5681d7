"""From a forecast to figures for a budget: the books' scale, money and the decision."""
