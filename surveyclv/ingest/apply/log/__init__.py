"""From the rows of an order log and its mapping to clean orders."""
