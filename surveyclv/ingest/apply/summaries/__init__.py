"""Tables with a row of figures for each customer: summaries, RFM tables and the customer table."""
