"""Keep Python's cycle collector out of the way while a program is built.

Building makes a great many objects and next to no cycles. Looking for cycles after every 700 of them, as
Python does unless told otherwise, takes as long as the assembling itself.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

ALLOCATIONS_PER_COLLECTION = 200_000


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Only the caller that raised the threshold puts it back, so uses may nest or overlap in threads."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < ALLOCATIONS_PER_COLLECTION:
        yield
        return
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
