"""When code moves up: stepper, then Python blocks, then quick native code, then optimised native code.

Every tier gives the same results, so these numbers affect only speed. Each is near the point where
the time already spent in the slower form would have paid for making the faster one.
"""

from __future__ import annotations

from stepdown.tuples import NamedTuple

NEVER = 1 << 62

# Work is counted in instructions run by Python blocks. These take as long as so many of them.
INSTRUMENTED_COST = 15  # one instruction under the checker
STEPPER_COST = 40
BLOCK_COST = 80  # making a block, for each instruction; understated, or short runs would load LLVM
ROUND_TRIP_COST = 100


class Policy(NamedTuple):
    block_visits: int = 6  # stepper visits before an address starts a Python block
    first_work: int = 150_000  # instructions in Python before LLVM is imported
    later_work: int = 20_000  # and between later rounds of quick compilation
    warm_runs: int = 50  # runs of a Python block before it may be compiled
    hot_runs: int = 10_000  # runs per instruction in quick code before a region is optimised
    short_slice: int = 1 << 19  # instructions between looks at the counters, while code is warming up
    shortcut_trips: int = (
        256  # trips to the stepper by an instruction before its system is asked for a shortcut
    )
    is_eager: bool = False  # compile code on sight, and wait for the optimiser


POLICIES = {
    "auto": Policy(),
    "python": Policy(first_work=NEVER),
    "native": Policy(
        block_visits=0,
        first_work=0,
        later_work=0,
        warm_runs=0,
        hot_runs=300,
        short_slice=2048,
        shortcut_trips=2,
        is_eager=True,
    ),
}
