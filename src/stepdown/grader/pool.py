"""Grade a class in parallel, so that nothing one submission does can touch another's grade.

Only a few submissions are under way at a time, which keeps memory flat. When a worker dies, its
pool fails all of them, so each is tried again alone in a fresh worker. The one that kills that too
is the culprit.
"""

from __future__ import annotations

import faulthandler
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from itertools import islice
from multiprocessing.connection import Connection

from stepdown.grader.grading import grade
from stepdown.grader.results import Grade
from stepdown.grader.spec import Spec, Test
from stepdown.grader.submissions import Found, Submission

MAX_WORKERS = 61  # Windows can wait for no more
JOBS_PER_WORKER = 3
MAX_HELD_BACK = 256  # grades that wait for an earlier one
POLL_SECONDS = 0.1
PATIENCE = 4  # times a test's own limits, on the clock, before its worker is taken to be stuck
ALLOCATIONS_PER_COLLECTION = 100_000

_is_own_worker = False
_one_at_a_time = threading.Lock()  # an executor's threads would share caches, and gain nothing


def grade_class(
    spec: Spec,
    submissions: Iterable[Found | Submission],
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    explain: bool = True,
    stop: threading.Event | None = None,
) -> Iterator[Grade]:
    """The grades, in the order of the submissions. With your own `executor`, `workers` says how many it has.

    Once `stop` is set, it gives the grades that are ready and ends.
    """
    workers, stop = workers or _cores(), stop or threading.Event()
    waiting, given = enumerate(submissions), 0
    jobs: dict[Future[Grade], tuple[int, Submission]] = {}
    done: dict[int, Grade] = {}
    with closing(_Pool(spec, explain, workers, executor)) as pool, closing(_Pool(spec, explain, 1)) as alone:
        while not stop.is_set():
            room = JOBS_PER_WORKER * workers - len(jobs) if len(done) < MAX_HELD_BACK else 0
            for number, each in islice(waiting, room):
                submission = each.read() if isinstance(each, Found) else each
                jobs[pool.submit(submission)] = number, submission
            if not jobs:
                break
            for job in wait(jobs, POLL_SECONDS, FIRST_COMPLETED).done:
                number, submission = jobs.pop(job)
                if result := _result(job) or alone.last_try(submission, stop):
                    done[number] = result
            while given in done:
                yield done.pop(given)
                given += 1
        done |= {number: result for job, (number, _) in jobs.items() if (result := _result(job))}
    yield from (done[number] for number in sorted(done))


def _cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(count or 1, MAX_WORKERS)


def _result(job: Future[Grade]) -> Grade | None:
    return job.result() if job.done() and not job.cancelled() and not job.exception() else None


class _Pool:
    """The caller's executor while that works, and otherwise our own, renewed whenever it breaks."""

    def __init__(self, spec: Spec, explain: bool, workers: int, executor: Executor | None = None) -> None:
        self._spec, self._explain, self._workers, self._executor = spec, explain, workers, executor
        self._own = ExitStack()

    def submit(self, submission: Submission) -> Future[Grade]:
        if self._executor:
            with suppress(BrokenExecutor):
                return self._executor.submit(_work, self._spec, submission, self._explain)
        self.close()
        # A process that has run guests has a compiler thread, and so must not be forked.
        context = multiprocessing.get_context("spawn")
        lifeline, our_end = context.Pipe(duplex=False)
        self._own.enter_context(lifeline)
        self._executor = self._own.enter_context(
            ProcessPoolExecutor(self._workers, context, _begin, (lifeline,))
        )
        self._own.enter_context(our_end)
        return self._executor.submit(_work, self._spec, submission, self._explain)

    def last_try(self, submission: Submission, stop: threading.Event) -> Grade | None:
        if stop.is_set():
            return None
        job = self.submit(submission)
        while not wait([job], POLL_SECONDS).done:
            if stop.is_set():
                return None
        if (failure := job.exception()) is None:
            return job.result()
        why = "its worker died or was stuck, twice" if isinstance(failure, BrokenExecutor) else repr(failure)
        return None if stop.is_set() else Grade.failure(self._spec, submission, f"could not be graded: {why}")

    def close(self) -> None:
        self._own.close()


# In a worker


def _begin(lifeline: Connection) -> None:
    """A worker lives until its parent closes the pipe, or dies. Ctrl-C is for the parent alone."""
    global _is_own_worker

    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(0)

    _is_own_worker = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(spec: Spec, submission: Submission, explain: bool) -> Grade:
    if not _is_own_worker:
        with _one_at_a_time:
            return grade(spec, submission, explain=explain)
    with open(os.devnull, "w") as nowhere:

        def end_if_stuck(test: Test) -> None:
            """This timer needs no interpreter, so it also ends a pattern that backtracks for ever."""
            seconds = PATIENCE * (test.max_seconds + spec.build_seconds)
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)

        try:
            return grade(spec, submission, explain=explain, on_test=end_if_stuck)
        finally:
            faulthandler.cancel_dump_traceback_later()
            gc.collect(0)  # or each guest's memory would wait for the next collection
