"""Questions about the instruction at an address, as the guest sees it: without any instrumentation."""

from __future__ import annotations

from stepdown.checker.shadow import Run
from stepdown.engine.stops import Fault
from stepdown.isa.cpu import DELAY_SLOTS
from stepdown.isa.effects import Effects, Jump, Load
from stepdown.isa.table import Decoded


def plain_effects(process: Run, address: int) -> tuple[Decoded, Effects] | None:
    """The instruction that is there now, and what it does."""
    try:
        decoded, traits = process.code.decode(address, process.memory)
    except Fault:
        return None
    cpu = process.architecture.cpu(decoded, traits, process.byte_order)
    decoded.perform(cpu)
    return decoded, cpu.effects()


def effects_at(process: Run, address: int) -> Effects:
    """Where there is no instruction, nothing happens."""
    found = plain_effects(process, address)
    return found[1] if found else Effects()


def delayed_by(process: Run, address: int) -> Jump | None:
    """The jump whose delay slot this is."""
    before = address - process.architecture.instruction_align
    region = process.memory.region_at(before)
    if region is None or DELAY_SLOTS not in region.traits | process.code.traits:
        return None
    jump = effects_at(process, before).jump
    return jump if jump and jump.delay != "none" else None


def goes_on(process: Run, address: int) -> bool:
    """Whether the instruction there can be followed by the next. A delay slot goes where its jump does."""

    def leaves(jump: Jump | None, delay: str) -> bool:
        return bool(jump and jump.when.known and jump.kind != "call" and jump.delay == delay)

    own, delayed = effects_at(process, address).jump, delayed_by(process, address)
    return not (leaves(own, "none") or leaves(delayed, "slot"))


def calls_back_to(process: Run, call: int, address: int) -> bool:
    """Whether the instruction at `call` is a call that returns to `address`."""
    found = plain_effects(process, call)
    if found is None:
        return False
    size, jump = found[0].size, found[1].jump
    return jump is not None and jump.kind == "call" and call + size * (1 + (jump.delay != "none")) == address


def follows_call(process: Run, address: int) -> bool:
    longest = process.units(process.architecture.instructions.widths[-1])
    return any(
        calls_back_to(process, each, address) for each in range(max(0, address - 2 * longest), address)
    )


def only_loads(effects: Effects) -> bool:
    """A trap or an indirect call loads too, but what it puts in the link is a constant."""
    is_loaded = any(isinstance(each, Load) for each in effects.checks)
    return is_loaded and all(value.known is None for _, value in effects.writes)
