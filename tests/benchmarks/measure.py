"""Time and memory of a call or a command."""

import os
import subprocess
import sys
import time
import tracemalloc
from typing import NamedTuple

_ENOUGH_SECONDS = 3


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def seconds(call, repeats=5):
    """The best of several runs, or of fewer where they are slow."""
    times = []
    while len(times) < repeats and sum(times) < _ENOUGH_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(call):
    """The most that the call holds at once, beyond its input."""
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def python(*arguments):
    """Run Python, and give its best time and its peak resident memory. For Linux."""
    # A child starts out as large as its parent, so a small Python stands between the two.
    launcher = [sys.executable, "-S", __file__, sys.executable, *map(str, arguments)]
    runs = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 2 * _ENOUGH_SECONDS:
        runs.append(Usage(*map(float, subprocess.check_output(launcher).split())))
    return min(runs)


def command(*arguments):
    return python("-m", "surveyclv", *arguments)


if __name__ == "__main__":
    began = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
    print(time.perf_counter() - began, usage.ru_maxrss / 1e3)
    sys.exit(os.waitstatus_to_exitcode(status))
