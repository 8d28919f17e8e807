"""Keep Python's cycle collector out of the way while a program is built.

Building makes a great many objects and next to no cycles. Looking for cycles after every 700 of them, as
Python does unless told otherwise, takes as long as the assembling itself.
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

ALLOCATIONS_PER_COLLECTION = 200_000


def seldom_collecting(function: Callable[P, T]) -> Callable[P, T]:
    """Only the call that raised the threshold puts it back, so calls may nest, or overlap in threads."""

    @wraps(function)
    def wrapper(*arguments: P.args, **keywords: P.kwargs) -> T:
        usual = gc.get_threshold()
        if not 0 < usual[0] < ALLOCATIONS_PER_COLLECTION:
            return function(*arguments, **keywords)
        gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
        try:
            return function(*arguments, **keywords)
        finally:
            gc.set_threshold(*usual)

    return wrapper
