"""Work out an expression by C's rules, at the machine's word size."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from stepdown.debugger.errors import Refusal
from stepdown.debugger.scope import Scope
from stepdown.debugger.state import InMemory, InRegisters, Item, State, Unknowable, read
from stepdown.debugger.syntax import Node, parse, unescape
from stepdown.debugger.types import Field, Type, integer
from stepdown.isa.operations import as_float, float_bits
from stepdown.isa.values import Floats, Value, constant
from stepdown.machines.machine import Machine
from stepdown.source.suggest import did_you_mean

Operation = Callable[[Value, Value], Value]

DOUBLE, SINGLE = Floats(64, nan=0x7FF8 << 48), Floats(32, nan=0x7FC0 << 16)
MAX_DIGITS = 70

_SIGNED: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Value.div,
    "%": Value.rem,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": Value.sar,
    "==": Value.eq,
    "<": Value.lt,
}
_UNSIGNED = _SIGNED | {"/": Value.divu, "%": Value.remu, ">>": operator.rshift, "<": Value.ltu}
_REAL: dict[str, Operation] = {
    "+": DOUBLE.add,
    "-": DOUBLE.sub,
    "*": DOUBLE.mul,
    "/": DOUBLE.div,
    "==": DOUBLE.eq,
    "<": DOUBLE.lt,
}
_COMPARISONS: dict[str, Callable[[dict[str, Operation], Value, Value], Value]] = {
    "==": lambda table, a, b: table["=="](a, b),
    "!=": lambda table, a, b: ~table["=="](a, b),
    "<": lambda table, a, b: table["<"](a, b),
    ">": lambda table, a, b: table["<"](b, a),
    "<=": lambda table, a, b: table["<"](a, b) | table["=="](a, b),
    ">=": lambda table, a, b: table["<"](b, a) | table["=="](a, b),
}


class Evaluator:
    def __init__(self, machine: Machine, scope: Scope, state: State) -> None:
        self.machine = machine
        self.scope = scope
        self.state = state
        self.types = scope.types
        self._traits = scope.symbols.process.program.space.traits

    def parse(self, text: str) -> Node:
        return parse(text, self.scope.is_type)

    def item(self, node: Node) -> Item:
        handler: Callable[..., Item] = getattr(self, f"_{node.kind}")
        return handler(node.text, *node.operands)

    def place(self, node: Node) -> Item:
        """What `watch`, `who` and `set` mean by an expression: a number is the address of a word."""
        item = self.item(node)
        if isinstance(item.holder, Value):
            return self.pointee(item)
        return item._replace(type=self.types.word) if item.type.kind == "function" else item

    def address(self, node: Node) -> int:
        """A structure stands for its address here."""
        item = self.item(node)
        if item.type.fields and isinstance(item.holder, InMemory):
            return _known(item.holder.address)
        return _known(self.convert(item, integer(self.types.address_bits, is_signed=False)))

    def truth(self, node: Node) -> Value:
        type, value = self.scalar(self.item(node))
        return ~DOUBLE.eq(self.double(type, value), constant(0, 64)) if type.kind == "float" else value.ne(0)

    def scalar(self, item: Item) -> tuple[Type, Value]:
        """The item as an operand, in which an array or a label stands for its address."""
        type, place = item.type, item.holder
        if isinstance(place, InMemory) and (item.is_label or type.kind in ("array", "function")):
            element = type.target if type.kind == "array" and type.target else type
            pointer = self.types.pointer_to(element)
            pointer.is_raw = item.is_label
            return pointer, place.address
        if not type.is_scalar:
            raise Refusal(f"a value of type `{type.name}` is not a number")
        return type, read(self.state, item)

    def convert(self, item: Item, to: Type) -> Value:
        if not to.is_scalar:
            raise Refusal(f"nothing can be converted to `{to.name}`", "set its parts one at a time")
        type, value = self.scalar(item)
        if to.kind == "float":
            return self._narrow(self.double(type, value), to.bits)
        if type.kind == "float":
            type, value = integer(64), DOUBLE.to_integer(self.double(type, value), 64, "zero")
        return value.ne(0).zext(to.bits) if to.kind == "bool" else _resized(type, value, to.bits)

    def double(self, type: Type, value: Value) -> Value:
        if type.kind != "float":
            return DOUBLE.from_integer(_resized(type, value, 64))
        if type.bits in (32, 64):
            return DOUBLE.convert(value) if type.bits == 32 else value
        return constant(float_bits(self.machine.float_value(_known(value), type.bits, self._traits), 64), 64)

    def _narrow(self, double: Value, bits: int) -> Value:
        if bits in (32, 64):
            return SINGLE.convert(double) if bits == 32 else double
        return constant(self.machine.float_bits(as_float(_known(double), 64), bits, self._traits), bits)

    def pointee(self, item: Item) -> Item:
        type, value = self.scalar(item)
        if type.kind == "float":
            raise Refusal("a floating-point number is not an address")
        target = type.target if type.target and type.target.bits else self.types.word
        return Item(target, InMemory(value.zext(self.types.address_bits)))

    def element(self, array: Item, index: Value | int) -> Item:
        first = self.pointee(array)
        assert isinstance(first.holder, InMemory)
        size = self.types.size(first.type)
        return Item(first.type, InMemory(first.holder.address + index * size))

    def field(self, record: Item, field: Field) -> Item:
        if not isinstance(record.holder, InMemory):
            raise Refusal(f"this `{record.type.name}` is not in memory")
        address = record.holder.address + field.offset
        return Item(field.type, InMemory(address, field.bit_offset, field.bit_width))

    # One method for each kind of node

    def _name(self, name: str) -> Item:
        return self.scope.look_up(name, self.state)

    def _number(self, text: str) -> Item:
        digits = text.lower().removeprefix("#").replace("x'", "0x").rstrip("'ul")
        if re.fullmatch("0[0-9A-Fa-f]+", text) and self.scope.architecture.hex(0).isdigit():
            digits = f"0x{digits}"  # an address, just as this machine shows it
        is_pattern = digits[:2] in ("0x", "0b", "0o")
        try:
            number = int(digits[:MAX_DIGITS], 0 if is_pattern else 10)
        except ValueError:
            raise Refusal(f"`{text}` is not a number", "write hexadecimal as in 0x1F") from None
        return self.scope.number(number, is_pattern=is_pattern)

    def _real(self, text: str) -> Item:
        return Item(self.types.double, constant(float_bits(float(text), 64), 64))

    def _quoted(self, text: str) -> Item:
        """A character, or a name with odd characters in it."""
        data = unescape(text)
        if len(data) > 1:
            return self._name(text[1:-1])
        return Item(self.types.char, constant(data[0], self.types.char.bits))

    def _string(self, text: str) -> Item:
        raise Refusal("a string can only be passed to a routine, or set into an array")

    def _call(self, *_: object) -> Item:
        raise Refusal("a call cannot be part of an expression", "make it by itself, with `call`")

    def _assignment(self, *_: object) -> Item:
        raise Refusal("`=` cannot be used here", "to compare, write `==`")

    def _size(self, type: str) -> Item:
        return self.scope.number(self.types.size(self.scope.type_named(type)))

    def _cast(self, name: str, operand: Node) -> Item:
        type = self.scope.type_named(name)
        return Item(type, self.convert(self.item(operand), type))

    def _index(self, _: str, array: Node, index: Node) -> Item:
        offset = self.convert(self.item(index), integer(self.types.address_bits))
        return self.element(self.item(array), offset)

    def _member(self, name: str, operand: Node) -> Item:
        record = self.item(operand)
        if name == "d" and record.type.kind == "float" and isinstance(record.holder, InRegisters):
            return self.scope.in_registers(record.holder.registers[0], self.types.double)
        if record.type.kind in ("pointer", "array"):
            record = self.pointee(record)
        if member := self._find_member(record, name):
            return member
        hint = did_you_mean(name, (each.name for each in record.type.fields))
        raise Refusal(f"`{record.type.name}` has no member `{name}`", hint)

    def _find_member(self, record: Item, name: str) -> Item | None:
        for field in record.type.fields:
            if field.name == name:
                return self.field(record, field)
            if not field.name and (inner := self._find_member(self.field(record, field), name)):
                return inner
        return None

    def _choice(self, _: str, test: Node, if_true: Node, if_false: Node) -> Item:
        return self.item(if_true if _known(self.truth(test)) else if_false)

    def _unary(self, mark: str, operand: Node) -> Item:
        if mark == "!":
            return self._boolean(~self.truth(operand))
        item = self.item(operand)
        if mark == "*":
            return self.pointee(item)
        if mark == "sizeof":
            return self.scope.number(self.types.size(item.type))
        if mark == "&":
            if not isinstance(item.holder, InMemory):
                raise Refusal("that is not in memory, so it has no address")
            return Item(self.types.pointer_to(item.type), item.holder.address)
        return self._arithmetic("^" if mark == "~" else mark, self.scope.number(-(mark == "~")), item)

    def _binary(self, mark: str, left: Node, right: Node) -> Item:
        if mark in ("&&", "||"):
            first = self.truth(left)
            if first.known == (mark == "||"):
                return self._boolean(first)
            return self._boolean(first | self.truth(right) if mark == "||" else first & self.truth(right))
        a, b = self.item(left), self.item(right)
        if mark == "@":
            length = _known(self.convert(b, integer(64)))
            if not isinstance(a.holder, InMemory) or not 0 < length < 1 << 32:
                raise Refusal("`@` takes a place in memory and a positive count, as in `*list@10`")
            return Item(self.types.array_of(self.pointee(a).type if a.is_label else a.type, length), a.holder)
        if mark in _COMPARISONS and a.is_label and right.kind in ("number", "quoted", "unary"):
            help = f"for what is stored there, write `*{left.text}`"
            raise Refusal(f"`{left.text}` is a label, which stands for an address that never changes", help)
        return self._arithmetic(mark, a, b)

    def _arithmetic(self, mark: str, left: Item, right: Item) -> Item:
        (a_type, a), (b_type, b) = self.scalar(left), self.scalar(right)
        if mark == "+" and b_type.kind == "pointer":
            a_type, a, b_type, b = b_type, b, a_type, a
        if "float" in (a_type.kind, b_type.kind):
            if mark not in _REAL and mark not in _COMPARISONS:
                raise Refusal(f"`{mark}` needs whole numbers")
            type, table = self.types.double, _REAL
            a, b = self.double(a_type, a), self.double(b_type, b)
        elif a_type.kind == "pointer" and mark in ("+", "-"):
            size = 1 if a_type.is_raw or not a_type.target else max(1, self.types.size(a_type.target))
            if b_type.kind == "pointer":
                return Item(integer(a.width), (a - b).div(size))
            return Item(a_type, _SIGNED[mark](a, _resized(b_type, b, a.width) * size))
        else:
            type = self._common(a_type) if mark in ("<<", ">>") else self._common(a_type, b_type)
            table = _SIGNED if type.is_signed else _UNSIGNED
            a, b = _resized(a_type, a, type.bits), _resized(b_type, b, type.bits)
            if mark in ("/", "%") and b.known == 0:
                raise Refusal("division by zero")
        if mark in _COMPARISONS:
            return self._boolean(_COMPARISONS[mark](table, a, b))
        return Item(type, table[mark](a, b))

    def _common(self, *types: Type) -> Type:
        bits = max(self.types.int.bits, *(each.bits for each in types))
        type = integer(bits, is_signed=all(each.is_signed or each.bits < bits for each in types))
        type.is_raw = any(each.is_raw for each in types)
        return type

    def _boolean(self, condition: Value) -> Item:
        return Item(self.types.int, condition.zext(self.types.int.bits))


def _resized(type: Type, value: Value, bits: int) -> Value:
    return value.sext(bits) if type.is_signed else value.zext(bits)


def _known(value: Value) -> int:
    if value.known is None:
        raise Unknowable
    return value.known
