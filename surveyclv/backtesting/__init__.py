"""Fit an order log up to a date, and compare each method's forecast with what followed."""

from surveyclv.backtesting.result import Backtest
from surveyclv.backtesting.run import backtest

__all__ = ["Backtest", "backtest"]
