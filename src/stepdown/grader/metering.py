"""A limit on how often a program may call on the system.

A service or device access is carried out in Python and takes as long as thousands of instructions,
so the step limit alone would let a loop around one run for many seconds. Unlike a time limit, a
count stops it at the same place on every computer.
"""

from __future__ import annotations

from stepdown.grader.spec import Test

FEWEST_CALLS = 20_000
STEPS_PER_CALL = 500
CALLS_PER_BYTE = 8


def system_calls_allowed(test: Test) -> int:
    """A sound program makes them in proportion to what it reads and writes."""
    if test.max_system_calls is not None:
        return test.max_system_calls
    expected = (match.text or b"" for output in test.outputs for match in output.matches)
    size = sum(map(len, [test.stdin, *(each.data for each in test.files), *expected]))
    for_transfers = size * CALLS_PER_BYTE * (1 + test.device_delay)
    return max(FEWEST_CALLS, test.max_steps // STEPS_PER_CALL) + for_transfers + (test.stop_after or 0)
