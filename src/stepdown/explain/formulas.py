"""An instruction's effects as formulas, such as `$t0 <- M[$sp + 8]`, worked through where values are known.

A formula is left out if it would mislead: if it reads state that users cannot see, or is too long to read.
The instruction's summary says the same in words.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from stepdown.isa import operations as op
from stepdown.isa.effects import Effects, Load
from stepdown.isa.values import Register, Value, constant
from stepdown.machines.guide import Guide
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.engine.system import System

MAX_LENGTH = 80
SMALL = 256  # smaller numbers read best in decimal

_INFIX = {
    op.ADD: "+",
    op.SUB: "-",
    op.MUL: "*",
    op.SDIV: "/",
    op.SREM: "%",
    op.UDIV: "/u",
    op.UREM: "%u",
    op.AND: "&",
    op.OR: "|",
    op.XOR: "^",
    op.SHL: "<<",
    op.SHR: ">>",
    op.SAR: ">>s",
    op.EQ: "==",
    op.NE: "!=",
    op.SLT: "<",
    op.SLE: "<=",
    op.ULT: "<u",
    op.ULE: "<=u",
    op.FADD: "+",
    op.FSUB: "-",
    op.FMUL: "*",
    op.FDIV: "/",
    op.FEQ: "==",
    op.FLT: "<",
}
_MIRRORED = {"<": ">", "<=": ">="}
_FUNCTIONS = {
    op.CLZ: "leading_zeros",
    op.FSQRT: "sqrt",
    op.FWIDEN: "double",
    op.FNARROW: "single",
    op.FROM_INTEGER: "float",
    op.SEXT: "sign_extend",
    **dict.fromkeys(op.TO_INTEGER.values(), "integer"),
}


class State(NamedTuple):
    """What is known of the machine before the instruction. `peek` takes an address and a width in bits."""

    registers: Mapping[Register, int]
    peek: Callable[[int, int], int | None] = lambda address, width: None

    @staticmethod
    def of(process: Process[System]) -> State:
        def peek(address: int, width: int) -> int | None:
            region = process.memory.region_at(address)
            is_plain = region and not region.is_device and address + process.units(width) <= region.end
            return process.peek(address, width) if is_plain else None

        return State({each: process[each] for each in process.architecture.registers}, peek)


def is_service(effects: Effects) -> bool:
    """Whether the system does the work, so that the effects are at most its fast path."""
    return effects.always_escapes or bool(effects.prints) or effects.takes_input is not None


class _Unspeakable(Exception):
    """This value has no formula that would help a reader."""


class Formulas:
    def __init__(self, effects: Effects, guide: Guide, state: State) -> None:
        self.effects, self.guide, self.state = effects, guide, state
        self.architecture = guide.architecture
        self.loads = {each.result: each.address for each in effects.checks if isinstance(each, Load)}
        self._numbers: dict[Value, int | None] = {}

    def number(self, value: Value) -> int | None:
        if value not in self._numbers:
            self._numbers[value] = self._evaluate(value)
        return self._numbers[value]

    def _evaluate(self, value: Value) -> int | None:
        if value.operation is op.REGISTER:
            return self.state.registers.get(self.architecture.registers[value.number])
        if value in self.loads:
            address = self.number(self.loads[value])
            return None if address is None else self.state.peek(address, value.width)
        numbers = [self.number(each) for each in value.operands]
        if not numbers or None in numbers:
            return value.known
        return +op.evaluator(value.operation, value.width, value.operands[0].width)(*numbers)

    def addresses(self) -> list[str]:
        """The sum behind each address that is not a constant."""
        store = self.effects.store
        addresses = [*self.loads.values(), *([store.address] if store else [])]
        return self._spoken(partial(self._address, each) for each in addresses if each.known is None)

    def lines(self) -> list[str]:
        effects = self.effects
        writes = [partial(self._write, register, value) for register, value in effects.writes]
        return self._spoken([*writes, self._store, self._jump])

    def _spoken(self, makers: Iterable[Callable[[], str]]) -> list[str]:
        lines = []
        for make in () if is_service(self.effects) else makers:
            with suppress(_Unspeakable):
                lines.append(make())
        return list(dict.fromkeys(filter(None, lines)))

    def _address(self, address: Value) -> str:
        sides = [self._text(address, is_address=True)]
        if (number := self.number(address)) is not None:
            sides += [self._text(address, is_filled=True), self.architecture.hex(number)]
        return " = ".join(["address", *dict.fromkeys(sides)])

    def _write(self, register: Register, value: Value) -> str:
        if register is self.guide.last_result:
            written = (
                each.name for each, same in self.effects.writes if same is value and not each.is_hidden
            )
            number = self.number(value)
            sign = "" if number is None else f": {_sign_name(number, value.width)}"
            return f"CC <- the sign of {next(written, None) or self._text(value)}{sign}"
        return "" if register.is_hidden else f"{register.name} <- {self._worked(value)}"

    def _store(self) -> str:
        store = self.effects.store
        return (
            f"{self._memory(store.address, store.value.width)} <- {self._worked(store.value)}"
            if store
            else ""
        )

    def _jump(self) -> str:
        jump = self.effects.jump
        if jump is None:
            return ""
        delay = ", after the next instruction" * (jump.delay != "none")
        text = f"PC <- {self._worked(jump.target, is_address=True)}{delay}"
        if jump.when.known:
            return text
        taken = self.number(jump.when)
        outcome = "" if taken is None else " (taken)" if taken else " (not taken)"
        return f"if {'false' if jump.when.known == 0 else self._text(jump.when)}: {text}{outcome}"

    def _worked(self, value: Value, *, is_address: bool = False) -> str:
        text, number = self._text(value, is_address=is_address), self.number(value)
        if number is None or value.known is not None:
            return text
        return f"{text} = {self._hex(number, value.width)}" + f" ({_signed(number, value.width)})" * (
            not is_address
        )

    def _hex(self, number: int, width: int) -> str:
        return self.architecture.hex(number) if width >= self.architecture.word_bits else str(number)

    def _memory(self, address: Value, width: int) -> str:
        size = "" if width == self.architecture.word_bits else str(width)
        return f"M{size}[{self._text(address, is_address=True)}]"

    def _text(self, value: Value, *, is_address: bool = False, is_filled: bool = False) -> str:
        """With `is_filled`, registers and loads are given by their values."""

        def inner(operand: Value) -> str:
            text = self._text(operand, is_filled=is_filled, is_address=is_address and operand.known is None)
            return f"({text})" if _is_compound(operand) else text

        operation, operands = value.operation, value.operands
        if value.known is not None:
            return self._constant(value.number, value.width, is_address)
        if is_filled and not operands:
            return self._hex(self.number(value) or 0, value.width)
        if operation is op.REGISTER:
            return self._register(self.architecture.registers[value.number])
        if value in self.loads:
            text = self._memory(self.loads[value], value.width)
        elif _is_silent(value):
            text = self._text(operands[0], is_filled=is_filled)
        elif halves := _halves(value):
            text = ":".join(map(inner, halves))
        elif operation is op.TRUNC and _is_upper_half(value):
            text = f"high{value.width}({self._text(operands[0].operands[0], is_filled=is_filled)})"
        elif operation is op.TRUNC:
            text = f"low{value.width}({self._text(operands[0], is_filled=is_filled)})"
        elif operation is op.SELECT:
            text = "{1} if {0} else {2}".format(*map(inner, operands))
        elif operation in _FUNCTIONS:
            text = f"{_FUNCTIONS[operation]}({self._text(operands[0], is_filled=is_filled)})"
        elif operation in _INFIX:
            text = _infix(value, inner)
        else:
            raise _Unspeakable
        if len(text) > MAX_LENGTH:
            raise _Unspeakable
        return text

    def _register(self, register: Register) -> str:
        if register is self.guide.last_result:
            return "CC"
        if register.is_hidden:
            raise _Unspeakable
        return register.name

    def _constant(self, number: int, width: int, is_address: bool) -> str:
        small = _signed(number, width) if width > 1 else number
        if is_address or abs(small) >= (10 if self.guide.radix == 16 else SMALL):
            return self.architecture.hex(number)
        return str(small)


def _infix(value: Value, inner: Callable[[Value], str]) -> str:
    left, right, sign = value.operands[0], value.operands[1], _INFIX[value.operation]
    if sign == "^" and right.known == (1 << value.width) - 1:
        return f"{'not ' if value.width == 1 else '~'}{inner(left)}"
    if value.operation is op.ADD and right.known is not None and _signed(right.number, right.width) < 0:
        sign, right = "-", constant(-right.number, right.width)
    elif sign in _MIRRORED and left.known is not None:
        sign, left, right = _MIRRORED[sign], right, left
    is_count = sign.startswith(("<<", ">>")) and right.known is not None
    return f"{inner(left)} {sign} {right.number if is_count else inner(right)}"


def _halves(value: Value) -> tuple[Value, Value] | None:
    """The two values that `concat` joined, if it made this one."""
    if value.operation is not op.OR or value.operands[0].operation is not op.SHL:
        return None
    (high, count), low = value.operands[0].operands, value.operands[1]
    is_joined = high.operation is low.operation is op.ZEXT and count.known == low.operands[0].width
    return (high, low) if is_joined else None


def _is_upper_half(value: Value) -> bool:
    whole = value.operands[0]
    return whole.operation is op.SHR and whole.operands[1].known == value.width == whole.width // 2


def _is_silent(value: Value) -> bool:
    """Widening with zeros goes without saying, as does widening a whole register for a longer result."""
    return value.operation is op.ZEXT or (
        value.operation is op.SEXT
        and (value.operands[0].operation is op.REGISTER or value.operands[0].width > 16)
    )


def _is_compound(value: Value) -> bool:
    if _is_silent(value):
        return _is_compound(value.operands[0])
    return (value.operation in _INFIX and not _halves(value)) or value.operation is op.SELECT


def _signed(number: int, width: int) -> int:
    return number - (number >> width - 1 << width) if width > 8 else number


def _sign_name(number: int, width: int) -> str:
    return "negative" if number >> width - 1 else "positive" if number else "zero"
