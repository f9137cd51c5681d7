"""What customers are worth, from a few survey answers or an incomplete order log."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surveyclv.analysis.analysis import Analysis as Analysis
    from surveyclv.analysis.entry import analyse as analyse
    from surveyclv.backtesting import Backtest as Backtest
    from surveyclv.backtesting import backtest as backtest
    from surveyclv.cluster import connect as connect
    from surveyclv.data.customers import Customers as Customers
    from surveyclv.errors import FitError as FitError
    from surveyclv.errors import InputError as InputError
    from surveyclv.fitting.entry import fit as fit
    from surveyclv.fitting.entry import load as load
    from surveyclv.fitting.fit import Fit as Fit
    from surveyclv.fitting.partitioned import predict_partitions as predict_partitions
    from surveyclv.ingest import read as read
    from surveyclv.ingest.customer_table import customer_table as customer_table
    from surveyclv.ingest.customer_table import write_customer_table as write_customer_table
    from surveyclv.ingest.drafting import draft as draft
    from surveyclv.ingest.mapping.base import Mapping as Mapping
    from surveyclv.ingest.suggesting import suggest as suggest
    from surveyclv.planning import Plan as Plan
    from surveyclv.planning import plan as plan
    from surveyclv.report.report import Report as Report

# Each name is imported when first used, so that `surveyclv --help` needs no pandas.
_EXPORTS = {
    "Analysis": "analysis.analysis",
    "Backtest": "backtesting",
    "Customers": "data.customers",
    "Fit": "fitting.fit",
    "FitError": "errors",
    "InputError": "errors",
    "Mapping": "ingest.mapping.base",
    "Plan": "planning",
    "Report": "report.report",
    "analyse": "analysis.entry",
    "backtest": "backtesting",
    "connect": "cluster",
    "customer_table": "ingest.customer_table",
    "draft": "ingest.drafting",
    "fit": "fitting.entry",
    "load": "fitting.entry",
    "plan": "planning",
    "predict_partitions": "fitting.partitioned",
    "read": "ingest",
    "suggest": "ingest.suggesting",
    "write_customer_table": "ingest.customer_table",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})
