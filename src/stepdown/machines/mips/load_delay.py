"""MIPS I's load delay, for `spim -delayed_loads`: a loaded value reaches its register one instruction late.

The load leaves its value in a register of its own, and the instruction after it moves the value on.
A load is not delayed where that instruction is not known (after a delay slot), takes part in the load
(`lwl` and `lwr`), or is carried out by the system.
"""

from __future__ import annotations

from stepdown.engine.program import Program
from stepdown.isa.effects import Effects, register_value
from stepdown.isa.table import Decoded
from stepdown.isa.values import ALWAYS, NEVER, Register, select
from stepdown.machines.mips.registers import GENERAL

_PLAIN_LOADS = ("lw", "lh", "lhu", "lb", "lbu")


def with_delayed_loads(program: Program) -> Program:
    slot = program.free_slot
    loaded = Register("loaded", slot, 32, is_hidden=True)
    is_loading = Register("is-loading", slot + 1, 1, is_hidden=True)

    def rewrite(decoded: Decoded, effects: Effects) -> Effects:
        writes, target = dict(effects.writes), _delayed_target(program, decoded.address)
        value = writes.pop(target, None) if target else None
        if earlier := _delayed_target(program, decoded.address - 4):
            otherwise = writes.get(earlier, register_value(earlier))
            writes[earlier] = select(register_value(is_loading), register_value(loaded), otherwise)
            writes[is_loading] = NEVER
        if value is not None:
            writes[loaded], writes[is_loading] = value, ALWAYS
        return effects._replace(writes=tuple(writes.items()))

    return program.instrumented(rewrite, (loaded, is_loading))


def _delayed_target(program: Program, address: int) -> Register | None:
    """The register that the instruction here loads late, if it does."""
    before, load, after = (_instruction_at(program, address + distance) for distance in (-4, 0, 4))
    if not (load and after and load.instruction.mnemonic in _PLAIN_LOADS and load.numbers["rt"]):
        return None
    is_in_slot = before and before.instruction.group in ("jump", "branch")
    is_special = (
        after.instruction.mnemonic in ("lwl", "lwr", "syscall") or after.instruction.group == "system"
    )
    return None if is_in_slot or is_special else GENERAL[load.numbers["rt"]]


def _instruction_at(program: Program, address: int) -> Decoded | None:
    placed = program.image.section_at(address)
    if placed is None:
        return None
    start = address - placed.address
    return program.architecture.decode(placed.data[start : start + 4], address, program.image.byte_order)
