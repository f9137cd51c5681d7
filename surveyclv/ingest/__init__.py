"""Reading inputs: a file or a DataFrame becomes a `Table`, and that becomes `Customers`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surveyclv.ingest.reading import read

__all__ = ["read"]


def __getattr__(name: str) -> Any:
    # The command imports `ingest.options` for its help, which must not wait for pandas.
    if name != "read":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from surveyclv.ingest.reading import read

    return read
