"""Reading inputs: a file or a DataFrame becomes a `Table`, and that becomes `Customers`."""

from surveyclv.ingest.reading import read

__all__ = ["read"]
