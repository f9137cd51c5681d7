"""The library runs in a process of its own, so that the page stays alive and work can be ended."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from surveyclv.app.fields import as_field
from surveyclv.app.project import Project
from surveyclv.app.views import Problem
from surveyclv.errors import SurveyCLVError
from surveyclv.options import spelled

_KEPT = 12
_STOPPED = Problem.of("The work was stopped. All that you entered is still here.")
_CRASHED = Problem.of(
    "The work stopped, perhaps for lack of memory. All that you entered is still here."
)


class Job(NamedTuple):
    task: str
    """A method of `Work`."""
    project: Project
    argument: str = ""


class Worker:
    """A process that does one job at a time. The latest few outcomes are remembered."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._turn = folder, asyncio.Lock()
        self._jobs: dict[str, asyncio.Task[Any]] = {}
        self._latest, self.step = "", ""
        self._start()

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    async def outcome(self, job: Job, patience: float, is_kept: bool = True) -> Any:
        """Return what a job gives, a `Problem`, or None if it is not done in so many seconds."""
        self._latest = key = repr(job)
        task = self._jobs.pop(key) if key in self._jobs else asyncio.create_task(self._run(job))
        self._jobs[key] = task
        for old in [each for each, its in self._jobs.items() if its.done()][:-_KEPT]:
            del self._jobs[old]
        await asyncio.wait([task], timeout=patience)
        if not task.done():
            return None
        if not is_kept or task.result() in (None, _STOPPED, _CRASHED):
            self._jobs.pop(key, None)
        return task.result()

    def cancel(self) -> None:
        """End the job in hand and those that wait. The fits that the process held go with it."""
        self._jobs = {key: task for key, task in self._jobs.items() if task.done()}
        self._latest = ""
        if self._turn.locked():
            self._end()
            self._start()

    async def _run(self, job: Job) -> Any:
        async with self._turn:
            if self._latest != repr(job):  # The user has moved on.
                return None if self._latest else _STOPPED
            if not self._process.is_alive():
                self._start()
            pipe, self.step = self._pipe, "Starting"
            try:
                pipe.send(job)
                while isinstance(message := await asyncio.to_thread(pipe.recv), str):
                    self.step = message
            except (EOFError, OSError):
                return _CRASHED if pipe is self._pipe else _STOPPED
            return message

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, self._folder), daemon=True)
        self._process.start()
        theirs.close()

    def _end(self) -> None:
        self._process.kill()
        self._process.join()


def _work(pipe: Any, folder: Path) -> None:
    """Do each job that comes, and send the name of each step and then the outcome."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server ends this process.
    from surveyclv.app.work import Work

    # Files go by their bare names, as in messages and in the command that repeats a run. An upload
    # must not then pass for a module.
    sys.path[:] = [os.path.abspath(each) for each in sys.path]  # noqa: PTH100
    os.chdir(folder)
    work = Work(pipe.send)
    with spelled(as_field, has_commands=False), suppress(EOFError, BrokenPipeError):
        if not pipe.poll():
            work.warm_up()
        while job := pipe.recv():
            try:
                outcome = getattr(work, job.task)(job.project, *filter(None, [job.argument]))
            except SurveyCLVError as error:
                outcome = Problem.of(error)
            except Exception as error:
                traceback.print_exc()
                fault = f"surveyclv itself went wrong ({type(error).__name__})"
                outcome = Problem.of(f"{fault}. The window that started it has the details.")
            pipe.send(outcome)
