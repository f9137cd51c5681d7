"""How precise a survey will be, worked out before anyone is asked."""

from surveyclv.planning.result import Plan
from surveyclv.planning.run import plan

__all__ = ["Plan", "plan"]
