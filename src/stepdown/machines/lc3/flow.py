"""Follow a routine's branches without running it, stepping over the calls that it makes."""

from collections.abc import Callable, Iterable, Iterator

from stepdown.isa.table import Decoded

_NEVER_FALL_THROUGH = frozenset({"BRnzp", "JMP", "JMPT", "RET", "RTI", "HALT"})


def reachable(
    start: int,
    instruction_at: Callable[[int], Decoded | None],
    seen: set[int],
    stops: Callable[[Decoded], bool] = lambda decoded: False,
) -> Iterator[Decoded]:
    """The instructions that can follow `start`, up to any that `stops`. It skips, and adds to, `seen`."""
    waiting = [start]
    while waiting:
        address = waiting.pop() & 0xFFFF
        if address not in seen:
            seen.add(address)
            decoded = instruction_at(address)
            if decoded and not stops(decoded):
                yield decoded
                waiting += _successors(decoded)


def _successors(decoded: Decoded) -> Iterable[int]:
    mnemonic, following = decoded.instruction.mnemonic, decoded.address + 1
    if mnemonic not in _NEVER_FALL_THROUGH:
        yield following
    if mnemonic.startswith("BR"):
        yield following + decoded.numbers["label"]
