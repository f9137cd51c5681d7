"""Tables with a row of figures for each customer: summaries, RFM tables and the customer table."""

from surveyclv.ingest.apply.summaries.customers import apply_customer_table
from surveyclv.ingest.apply.summaries.rfm import apply_rfm
from surveyclv.ingest.apply.summaries.summary import apply_summary

__all__ = ["apply_customer_table", "apply_rfm", "apply_summary"]
