"""Strength reduction: step a pointer through an array, rather than work it out from the index.

    for (i = 0; i < n; i++) sum += a[i];    ->    for (p = a; p != a + n; p++) sum += *p;

A value that is a linear function of a loop's counter gets a phi and a step of its own. If the
counter then serves only the loop's test, the test moves to the new value and the counter dies.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import OPPOSITE, Constant, Function, Instruction, Op, Operand, Temp, integer
from stepdown.compiler.model import DataModel

MAX_GUARD_DISTANCE = 6
REGISTERS_PER_VARIABLE = 3

Comparison = tuple[Op, Operand, Operand]


class Linear(NamedTuple):
    """`start` the first time round, and `step` more each time. It takes `cost` operations to work out."""

    start: Operand
    step: Operand
    cost: int


def reduce_strength(function: Function, model: DataModel, registers: int) -> bool:
    graph, builder = flow.Graph(function), Builder(function, model)
    builder.definitions = flow.definitions(function)
    users: dict[Operand, list[Instruction]] = defaultdict(list)
    for instruction in function.instructions():
        for operand in instruction.operands:
            users[operand].append(instruction)
    replacements: dict[Temp, Operand] = {}
    for loop in reversed(graph.loops):
        if len(loop.latches) == 1:
            _Reducer(loop, graph, builder, users, replacements).run(
                max(1, registers // REGISTERS_PER_VARIABLE)
            )
    flow.substitute(function.instructions(), replacements)
    return bool(graph.loops)


class _Reducer:
    def __init__(
        self,
        loop: flow.Loop,
        graph: flow.Graph,
        builder: Builder,
        users: dict[Operand, list[Instruction]],
        replacements: dict[Temp, Operand],
    ) -> None:
        self.loop, self.graph, self.code = loop, graph, builder
        self.users, self.replacements = users, replacements
        self.entry, self.latch = graph.preheader(loop), loop.latches[0]
        self.contents = [each for block in loop.blocks for each in block.instructions]
        self.varying: set[Operand | None] = {each.result for each in self.contents}
        self.certain = dict.fromkeys(
            each for block in loop.blocks if graph.dominates(block, self.latch) for each in block.instructions
        )

    def run(self, budget: int) -> None:
        self.code.instructions = setup = []
        for phi in self.loop.header.phis:
            budget -= self._reduce(phi, budget) if budget else 0
        self.entry.instructions[-1:-1] = setup

    def _reduce(self, phi: Instruction, budget: int) -> int:
        """Gives the number of variables added."""
        counter, following = phi.result, flow.arriving(phi, self.latch)
        increment = self.code.definitions.get(following)
        if not counter or not increment or increment.op is not Op.ADD or counter not in increment.operands:
            return 0
        step = increment.operands[increment.operands[0] is counter]
        if step in self.varying or counter.type != self.code.pointer_type:
            return 0
        self.code.span = increment.span
        family = self._family(counter, Linear(flow.arriving(phi, self.entry), step, 0))
        test = self.code.definitions.get(next(iter(self.latch.instructions[-1].operands), counter))
        final = self._final_value(following, family[counter]) if test else None
        inside = {phi, *(self.code.definitions[each] for each in family), *([test] if final else [])}
        needed = [each for each in family if self._is_needed(each, inside)]
        can_die = final is not None and len(needed) <= budget and all(family[each].cost for each in needed)
        chosen = [each for each in needed if family[each].cost > (0 if can_die else 1)][:budget]
        stepped = {each: self._add_variable(each, family[each]) for each in chosen}
        if final:
            ends = (self._end(each, family[each], family[counter], final) for each in chosen if can_die)
            value, end = next(
                ((stepped[each], end) for each, end in zip(chosen, ends, strict=False) if end),
                (following, final),
            )
            if value is not following or not (test and integer(0, counter.type) in test.operands):
                self._loop_while_unequal(value, end)
        return len(chosen)

    def _family(self, counter: Temp, first: Linear) -> dict[Operand, Linear]:
        """The linear functions of `counter` that are worked out every time round."""
        family: dict[Operand, Linear] = {counter: first}
        work: list[Operand] = [counter]
        for member in work:
            for each in self.users[member]:
                if each.result and each.result not in family and (linear := self._derive(each, family)):
                    family[each.result] = linear
                    work.append(each.result)
        return family

    def _derive(self, instruction: Instruction, family: dict[Operand, Linear]) -> Linear | None:
        op, compute = instruction.op, self.code.compute
        if op not in (Op.ADD, Op.SUB, Op.MUL, Op.SHL) or instruction not in self.certain:
            return None
        if any(each in self.varying and each not in family for each in instruction.operands):
            return None
        nothing = integer(0, self.code.pointer_type)
        a, b = (family.get(each) or Linear(each, nothing, 0) for each in instruction.operands)
        if op in (Op.ADD, Op.SUB):
            step, cost = compute(op, a.step, b.step), not isinstance(instruction.operands[1], Constant)
        elif b.step is nothing:
            step, cost = compute(op, a.step, b.start), True
        elif a.step is nothing and op is Op.MUL:
            step, cost = compute(op, a.start, b.step), True
        else:
            return None
        return Linear(compute(op, a.start, b.start), step, a.cost + b.cost + cost)

    def _offset_users(self, value: Operand) -> list[tuple[Operand, Instruction]]:
        """What uses the value, looking through the constant offsets that cost an address nothing."""
        found = []
        for each in self.users[value]:
            if each.result and self._is_offset(each.result):
                found += [(each.result, user) for user in self.users[each.result]]
            else:
                found.append((value, each))
        return found

    def _is_offset(self, value: Operand) -> bool:
        total = self.code.definitions[value]
        return total.op is Op.ADD and isinstance(total.operands[1], Constant)

    def _is_needed(self, value: Operand, inside: set[Instruction | None]) -> bool:
        return not self._is_offset(value) and any(user not in inside for _, user in self._offset_users(value))

    def _add_variable(self, old: Operand, linear: Linear) -> Temp:
        """Gives the new variable's value for the next time round."""
        assert isinstance(old, Temp)
        current, following = (self.code.function.new_temp(old.type) for _ in range(2))
        span = self.code.span
        phi = Instruction(Op.PHI, current, [linear.start, following], span, [self.entry, self.latch])
        self.loop.header.instructions.insert(0, phi)
        self.latch.instructions.insert(-1, Instruction(Op.ADD, following, [current, linear.step], span))
        self.replacements[old] = current
        return following

    def _comparison(self, branch: Instruction, holds: bool) -> Comparison | None:
        test = self.code.definitions.get(branch.operands[0]) if branch.op is Op.BRANCH else None
        if test is None or test.op not in OPPOSITE:
            return None
        a, b = test.operands
        return (test.op, a, b) if holds else (OPPOSITE[test.op], b, a)

    def _final_value(self, following: Operand, counter: Linear) -> Operand | None:
        """The counter's value when the test at the bottom ends the loop, if it is sure to land on it."""
        branch = self.latch.instructions[-1]
        test = self._comparison(branch, branch.targets[0] is self.loop.header)
        if test is None or following not in test[1:] or not isinstance(counter.step, Constant):
            return None
        op, a, b = test
        bound, direction, step = (
            (b, 1, counter.step.signed) if a is following else (a, -1, counter.step.signed)
        )
        if bound in self.varying or op in (Op.EQ, Op.ULE) or len(self.users[branch.operands[0]]) > 1:
            return None
        if op is Op.NE:
            return bound
        first_test = (op, counter.start, bound) if direction > 0 else (op, bound, counter.start)
        if step * direction <= 0 or not self._holds_on_entry(first_test):
            return None
        limit = self.code.compute(Op.ADD, bound, direction if op is Op.SLE else 0)
        distance = self.code.compute(Op.SUB, limit, counter.start)
        is_exact = abs(step) == 1 or (
            isinstance(distance, Constant) and distance.signed * step > 0 and distance.signed % step == 0
        )
        return limit if is_exact else None

    def _holds_on_entry(self, comparison: Comparison) -> bool:
        value = self.code.compute(*comparison)
        if isinstance(value, Constant):
            return bool(value.value)
        test, block = self.code.definitions[value], self.entry
        for _ in range(MAX_GUARD_DISTANCE):
            if len(sources := self.graph.predecessors[block]) == 1:
                branch = sources[0].instructions[-1]
                if self._comparison(branch, branch.targets[0] is block) == (test.op, *test.operands):
                    return True
            block = self.graph.dominator[block]
        return False

    def _end(self, old: Operand, linear: Linear, counter: Linear, final: Operand) -> Operand | None:
        """Where a new variable ends, provided that it cannot wrap round and get there early."""
        compute = self.code.compute
        assert isinstance(counter.step, Constant)
        if (
            not isinstance(linear.step, Constant)
            or not linear.step.value
            or linear.step.signed % counter.step.signed
        ):
            return None
        scale, distance = linear.step.signed // counter.step.signed, compute(Op.SUB, final, counter.start)
        if isinstance(distance, Constant):
            is_safe = (
                distance.signed * counter.step.signed > 0
                and abs(distance.signed * scale) < 1 << old.type.bits
            )
        else:
            is_address = any(
                user in self.certain and user.op in (Op.LOAD, Op.STORE) and user.operands[0] is value
                for value, user in self._offset_users(old)
            )
            runs_to_end = self.loop.exits() == [self.latch] and all(
                each.op is not Op.CALL for each in self.contents
            )
            is_safe = abs(scale) == 1 or (is_address and runs_to_end)
        return compute(Op.ADD, linear.start, compute(Op.MUL, distance, scale)) if is_safe else None

    def _loop_while_unequal(self, value: Operand, end: Operand) -> None:
        branch = self.latch.instructions[-1]
        op = Op.NE if branch.targets[0] is self.loop.header else Op.EQ
        branch.operands = [test := self.code.function.new_temp(self.code.int_type)]
        self.latch.instructions.insert(-1, Instruction(op, test, [value, end], branch.span))
