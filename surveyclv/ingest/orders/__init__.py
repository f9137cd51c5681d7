"""A log's clean orders, and the customers that they make as of a date."""
