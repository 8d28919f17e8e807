"""The linker's names for the memory that a C program has to spare.

    code, constants, __globals ... | __heap ->        <- __stack | shared libraries, if it uses any

The heap and stack take the largest free stretch, so they keep clear of blocks that assembly has
placed. A function checks the stack by the sign of its distance from a limit, so that limit is kept
less than half of memory away.
"""

from __future__ import annotations

from stepdown.linker.link import Addresses, Settle
from stepdown.linker.resolve import Resolution
from stepdown.machines.lc3.addresses import USER_SPACE
from stepdown.objects.model import Symbol
from stepdown.source.diagnostics import BuildError, error

BOUNDS = GLOBALS, HEAP, FIRST_LIMIT, STACK = "__globals", "__heap", "__first_limit", "__stack"

STACK_MARGIN = 64  # what a function may use without checking
LEAST_STACK = 256
LIBRARY_SHARE = 1 / 3


def stack_limit(heap_end: int, stack_pointer: int, depth: int) -> int:
    """As `__stack_limit` holds it, for a stack that may grow by `depth` before it is looked at again."""
    return ~max(heap_end + STACK_MARGIN, stack_pointer - depth) & 0xFFFF


def supply(resolution: Resolution) -> None:
    missing = [name for name in BOUNDS if name not in resolution.definitions]
    if not resolution.is_shared and resolution.used.intersection(missing):
        module = resolution.new_module("<memory>")
        module.symbols = {name: Symbol(name, binding="global", is_label=False) for name in missing}
        resolution.add(module)


def measure(top: int, resolution: Resolution) -> Settle | None:
    """`top` is where ordinary memory ends."""
    symbols = next((each.symbols for each in resolution.modules if each.name == "<memory>"), None)
    if symbols is None:
        return None

    def settle(addresses: Addresses) -> None:
        heap, stack = _largest_gap(addresses, top)
        if resolution.is_dynamic or "dlopen" in resolution.used:
            stack -= int((stack - heap) * LIBRARY_SHARE)
        if stack - heap < LEAST_STACK:
            raise BuildError(error("too-large", "the program leaves no room in memory for its stack"))
        data = [address for section, address in addresses.items() if section.kind in ("data", "zeros")]
        values = min(data, default=heap), heap, stack_limit(heap, stack, 0x7F00), stack
        for name, value in zip(BOUNDS, values, strict=True):
            if name in symbols:
                symbols[name].value = value

    return settle


def _largest_gap(addresses: Addresses, top: int) -> tuple[int, int]:
    taken = sorted(
        (address, address + section.size) for section, address in addresses.items() if section.size
    )
    starts = [USER_SPACE, *(max(end, USER_SPACE) for _, end in taken)]
    ends = [*(min(start, top) for start, _ in taken), top]
    return max(zip(starts, ends, strict=True), key=lambda gap: gap[1] - gap[0])
