"""A limit on processor time for Python code that has no way of its own to stop, such as a compiler.

Processor time, unlike the clock, does not make a verdict depend on how busy the computer is.
"""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing in between takes it for a failure of its own."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in this thread, between two bytecodes, if the block takes longer."""
    thread, end = ctypes.c_ulong(threading.get_ident()), time.process_time() + seconds
    done, raising = threading.Event(), threading.Lock()

    def watch() -> None:
        while (left := end - time.process_time()) > 0:
            if done.wait(left):
                return
        with raising:
            if not done.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with raising:
            done.set()
