"""Keeps a process's translations true to its own memory.

Processes use their program's translations for as long as they agree with them. One whose code
turns out to differ, or that overwrites it, goes on with a private copy.
"""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stepdown.engine.process import Process


def adopt_code(process: Process[Any], known: int) -> None:
    """Check and guard the traced instructions, beyond the first `known`."""
    code = process.code
    if known or not all(_adopt(process, *stretch) for stretch in code.stretches()):
        unseen = islice(reversed(code.traced.items()), max(0, len(code.traced) - known))
        wrong = {address for address, each in unseen if not _adopt(process, address, each.data, each.traits)}
        _drop(process, wrong, patched=False)


def notice_overwrites(process: Process[Any]) -> None:
    _drop(process, process.code.covering(process.memory.overwritten_code), patched=True)
    process.memory.overwritten_code.clear()


def _adopt(process: Process[Any], address: int, data: bytes | None, traits: frozenset[str]) -> bool:
    memory = process.memory
    region, size = memory.region_at(address), process.units(8 * len(data or b""))
    if region is None or "x" not in region.permissions or traits != process.code.traits | region.traits:
        return False
    if data:
        if address + size > region.end or memory.peek(address, size) != data:
            return False
        memory.guard_code(address, size)
    return True


def _drop(process: Process[Any], addresses: set[int], *, patched: bool) -> None:
    if addresses:
        if process.code is process.program.code:
            process.code = process.code.fork()
        process.code.drop(addresses, patched=patched)
