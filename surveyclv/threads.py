"""Linear algebra on one thread. Our matrices are small, and on a busy machine threads only wait."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
R = TypeVar("R")


def single_threaded(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def limited(*args: P.args, **keywords: P.kwargs) -> R:
        with _controller().limit(limits=1, user_api="blas"):
            return function(*args, **keywords)

    return limited


@cache
def _controller() -> ThreadpoolController:
    """Return the thread controller, made at the first call since it sees only loaded libraries."""
    return ThreadpoolController()
