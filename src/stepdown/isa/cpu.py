"""The vocabulary that meanings are written in.

A meaning is called once with a `Cpu`, which does nothing but take notes; the notes are its `Effects`.
Python's own `if` may test only what is fixed when the instruction is decoded: selector fields,
register names, `cpu.has(...)`. What depends on the run goes in `select(...)` or `when=`.
"""

from __future__ import annotations

from typing import Literal, get_args

from stepdown.isa import operations as op
from stepdown.isa.effects import (
    Action,
    Effects,
    Escape,
    Jump,
    JumpKind,
    Load,
    Print,
    PrintKind,
    Store,
    register_value,
)
from stepdown.isa.values import ALWAYS, Register, Value, constant, sized

ByteOrder = Literal["little", "big"]

DELAY_SLOTS = "delay-slots"
"""The one trait that the engine knows: jumps in such code take effect an instruction late."""

_PRINT_KINDS = get_args(PrintKind)
_ONE_OUTPUT = "an instruction stores once or prints once; to do more it must escape"


class Cpu:
    """`uses_address` says whether the notes would differ for the same word somewhere else."""

    def __init__(self, pc: int, size: int, address_bits: int, byte_order: ByteOrder, traits: frozenset[str]):
        self.uses_address = False
        self._address, self._size, self._address_bits = pc, size, address_bits
        self.byte_order = byte_order
        self._traits = traits
        self._checks: list[Load | Escape] = []
        self._store: Store | None = None
        self._prints: list[Print] = []
        self._takes_input: Value | None = None
        self._writes: dict[Register, Value] = {}
        self._jump: Jump | None = None

    @property
    def pc(self) -> Value:
        """This instruction's address."""
        self.uses_address = True
        return constant(self._address, self._address_bits)

    @property
    def next(self) -> Value:
        """The address after this instruction."""
        self.uses_address = True
        return constant(self._address + self._size, self._address_bits)

    def has(self, trait: str) -> bool:
        """Whether the section that holds this instruction, or the whole program, has the trait."""
        return trait in self._traits

    def __getitem__(self, register: Register) -> Value:
        if register.is_zero:
            return constant(0, register.width)
        written = self._writes.get(register)
        return register_value(register) if written is None else written

    def __setitem__(self, register: Register, value: Value | int) -> None:
        if not register.is_zero:
            self._writes[register] = sized(value, register.width)

    def load(self, address: Value | int, width: int, align: int = 1) -> Value:
        """`width` bits from `address`, which must be a multiple of `align`."""
        assert self._store is None, "an instruction loads before it stores"
        assert width % 8 == 0, "a load's width is in bits: 8 for each byte"
        result = Value(op.LOADED, width)
        self._checks.append(Load(result, sized(address, self._address_bits), align))
        return result

    def store(self, address: Value | int, value: Value, align: int = 1) -> None:
        assert self._store is None and not self._prints, _ONE_OUTPUT
        assert isinstance(value, Value), "store a value, such as cpu[register] or constant(number, bits)"
        assert value.width % 8 == 0, "a store is of whole bytes; widen the value with .zext()"
        self._store = Store(sized(address, self._address_bits), value, align)

    def jump(
        self, target: Value | int, when: Value = ALWAYS, kind: JumpKind = "jump", *, likely: bool = False
    ) -> None:
        """`kind` changes no result. It makes calls fast, and gives the debugger its call stack."""
        assert self._jump is None, "an instruction jumps once; choose the target with select()"
        delay: Literal["none", "slot", "likely"] = "none"
        if self.has(DELAY_SLOTS):
            delay = "likely" if likely else "slot"
        self._jump = Jump(sized(when, 1), sized(target, self._address_bits), kind, delay)

    def escape(self, action: Action, *arguments: Value | int, when: Value = ALWAYS) -> None:
        """If `when` holds, call `action(process, *arguments)` in place of all other effects.

        This is how an instruction faults, asks the system for a service, or does anything else
        that is rare enough to be written in plain Python.
        """
        if (when := sized(when, 1)).known != 0:
            values = tuple(each if isinstance(each, Value) else constant(each, 64) for each in arguments)
            self._checks.append(Escape(when, action, values))

    def print(self, kind: PrintKind, value: Value, when: Value = ALWAYS) -> None:
        """Console output that stays in fast code. The conditions of several must exclude one another."""
        assert kind in _PRINT_KINDS, f"the kinds of output are {', '.join(_PRINT_KINDS)}"
        assert isinstance(value, Value), "print a value, such as cpu[register] or constant(number, bits)"
        if (when := sized(when, 1)).known != 0:
            assert self._store is None, _ONE_OUTPUT
            assert not any(when.known or each.when.known for each in self._prints), _ONE_OUTPUT
            self._prints.append(Print(when, kind, value))

    def take_input(self, when: Value = ALWAYS) -> Value:
        """The next console byte as 16 bits, consumed if `when` holds.

        It is `NO_INPUT` if no byte is buffered; the meaning must then escape and let the host wait.
        """
        self._takes_input = when
        return self.peek_input()

    def peek_input(self, ahead: int = 0) -> Value:
        """As `take_input`, for the byte that is so many further on, and without consuming it."""
        return Value(op.NEXT_INPUT, 16, (), ahead)

    def skip_input(self, count: Value) -> None:
        """Consume bytes that `peek_input` has found to be there."""
        self._takes_input = count

    def effects(self) -> Effects:
        return Effects(
            tuple(self._checks),
            self._store,
            tuple(self._prints),
            self._takes_input,
            tuple(self._writes.items()),
            self._jump,
        )
