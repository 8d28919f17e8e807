"""Writes the instructions of one straight run as LLVM IR: the native reading of the effects."""

from __future__ import annotations

from collections.abc import Callable

from stepdown.engine.code import Unit
from stepdown.engine.native import abi
from stepdown.engine.native.access import Accessor
from stepdown.engine.native.claims import Claim, displaced
from stepdown.engine.native.graph import Graph, Node
from stepdown.engine.native.registers import RegisterFile
from stepdown.engine.native.text import Pen
from stepdown.isa import operations as op
from stepdown.isa.effects import NO_INPUT, SIDE_INDEX_BITS, Load, Print, PrintKind
from stepdown.isa.values import Value, constant


class BodyWriter:
    """`exit_if(condition, code)` branches out of the function."""

    def __init__(
        self,
        pen: Pen,
        graph: Graph,
        target: abi.Target,
        registers: RegisterFile,
        exit_if: Callable[[str, int], None],
    ) -> None:
        self.pen = pen
        self.target = target
        self.registers = registers
        self.exit_if = exit_if
        self.memory = Accessor(pen, graph, target, self._value, self._give_up)
        self.prints: set[PrintKind] = set()
        self._address = self._refund = 0
        self._held: dict[int, str] = {}
        self._names: dict[Value, str] = {}

    def write(self, node: Node) -> tuple[str, str]:
        """Gives the condition and target of the run's jump, if it has one. It stops before a likely one."""
        self._refund, self._held = node.need, {}
        self._node, self._members, self._origins = node, iter(node.run.accesses.members), dict[int, str]()
        jump = ("", "")
        for unit in node.run.units:
            if node.run.may_skip_last and (condition := unit.only_if) is not None:
                self._names = {}
                return self._value(condition), ""
            jump = self.unit(unit)
            self._refund -= unit.steps
        return jump

    def establish(self, claims: list[Claim], node: Node) -> None:
        """Check claims on an edge into `node`, which has been paid for."""
        self._address, self._refund, self._held, self._names = node.run.address, node.need, {}, {}
        bits = self.target.architecture.address_bits
        for claim in claims:
            root = (
                Value(op.REGISTER, bits, (), claim.root) if isinstance(claim.root, int) else constant(0, bits)
            )
            self.memory.check(claim, root, is_guess=True)

    def _reach(self, address: Value) -> str:
        """A host pointer for the run's next access. The first of a group makes its check, if it needs one."""
        index, offset = next(self._members)
        group = self._node.run.accesses.groups[index]
        if index not in self._origins:
            (proof, is_needed), (base, distance) = self._node.checks[index], displaced(address)
            from_base = proof.moved(proof.root, distance - offset)
            if is_needed:
                self.memory.check(from_base, base, is_guess=proof != group)
            self._origins[index] = self.memory.pointer(from_base, base, distance + group.low - offset)
        return self.pen.offset(self._origins[index], (offset - group.low) * self.memory.unit)

    def unit(self, unit: Unit) -> tuple[str, str]:
        effects, pen = unit.effects, self.pen
        self._address, self._names = unit.address, {}
        for check in effects.checks:
            if isinstance(check, Load):
                place = self._reach(check.address)
                self._names[check.result] = self.memory.load(place, check.result.width)
            else:
                self._give_up_when(check.when)
        for probe in effects.probes:
            self._give_up_when(probe.when)
        writes = [(register.slot, self._value(value)) for register, value in effects.writes]
        jump = (
            (self._value(effects.jump.when), self._value(effects.jump.target)) if effects.jump else ("", "")
        )
        side_writes = [(self._side_place(index), self._value(word)) for index, word in effects.side_writes]
        taken = None if effects.takes_input is None else self._value(effects.takes_input.zext(64))
        if store := effects.store:
            place, stored = self._reach(store.address), self._value(store.value)
        for output in effects.prints:
            self._print(output)
        if store:
            self.memory.store(place, store.value.width, stored)
        if taken:
            used = pen.let(f"add i64 {pen.load_control(abi.INPUT_USED)}, {taken}")
            pen.store_control(abi.INPUT_USED, used)
        for side_place, word in side_writes:
            pen.write(f"store i64 {word}, ptr {side_place}")
        for slot, value in writes:
            self.registers.set(slot, value)
            self._held[slot] = value
        return jump

    def _give_up_when(self, when: Value) -> None:
        if when.known != 0:
            self._give_up(self._value(when), abi.CAREFUL)

    def _give_up(self, condition: str, reason: int) -> None:
        self.exit_if(condition, abi.exit_code(reason, self._address, self._refund))

    def _print(self, output: Print) -> None:
        if output.when.known == 0:
            return
        pen, value = self.pen, output.value
        when, number = (
            self._value(output.when),
            self._value(value.sext(64) if output.kind == "decimal" else value.zext(64)),
        )
        printing, onward = pen.name(), pen.name()
        pen.write(f"br i1 {when}, label {printing}, label {onward}")
        pen.start(printing)
        printed = pen.let(f"call i1 @print_{output.kind}(ptr %base, i64 {number})")
        self._give_up(pen.let(f"xor i1 {printed}, true"), abi.CAREFUL)
        pen.write(f"br label {onward}")
        pen.start(onward)
        self.prints.add(output.kind)

    def _value(self, value: Value) -> str:
        operation = value.operation
        if operation is op.CONSTANT:
            return str(value.number)
        if operation is op.REGISTER:
            if value.number not in self._held:
                self._held[value.number] = self.registers.get(value.number)
            return self._held[value.number]
        name = self._names.get(value)
        if name is None:
            if operation is op.NEXT_INPUT:
                name = self._next_input(value.number)
            elif operation is op.SIDE_WORD:
                name = self.pen.let(f"load i64, ptr {self._side_place(value.operands[0])}")
            else:
                operands, name = [self._value(each) for each in value.operands], self.pen.name()
                self.pen.write(
                    op.llvm_form(operation, value.width, value.operands[0].width).format(name, *operands)
                )
            self._names[value] = name
        return name

    def _side_place(self, index: Value) -> str:
        side, wide = (
            self.pen.offset("%base", self.target.plan.side),
            self._value(index.zext(SIDE_INDEX_BITS).zext(64)),
        )
        return self.pen.let(f"getelementptr i64, ptr {side}, i64 {wide}")

    def _next_input(self, ahead: int) -> str:
        pen = self.pen
        place = pen.let(f"add i64 {pen.load_control(abi.INPUT_USED)}, {ahead}")
        is_there = pen.let(f"icmp ult i64 {place}, {pen.load_control(abi.INPUT_SIZE)}")
        index = pen.let(f"select i1 {is_there}, i64 {place}, i64 0")
        byte = pen.let(f"load i8, ptr {pen.offset(pen.offset('%base', abi.INPUT), index)}")
        return pen.let(f"select i1 {is_there}, i16 {pen.resize(byte, 8, 16)}, i16 {NO_INPUT}")
