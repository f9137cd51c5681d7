"""Work in batches, so that memory has a bound whatever the input."""

from collections.abc import Iterator

NUMBERS_AT_ONCE = 2_000_000


def slices(count: int, size: int, at_once: int = NUMBERS_AT_ONCE) -> Iterator[slice]:
    """Yield runs of `count` items that each take `size` numbers, with about `at_once` in a run."""
    step = max(at_once // max(size, 1), 1)
    return (slice(start, start + step) for start in range(0, count, step))
