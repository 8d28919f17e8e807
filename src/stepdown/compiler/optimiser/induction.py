"""Strength reduction: step a pointer through an array, rather than work it out from the index.

    for (i = 0; i < n; i++) sum += a[i];    ->    for (p = a; p != a + n; p++) sum += *p;

A value that is a linear function of a loop's counter gets a phi and a step of its own. If the
counter then serves only the loop's test, the test moves to the new value and the counter dies.
"""

from __future__ import annotations

from collections import defaultdict

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import Constant, Function, Instruction, Op, Operand, Temp, zero
from stepdown.compiler.model import DataModel
from stepdown.compiler.optimiser.counting import Counter, Ending, counter_of, ending_of
from stepdown.tuples import NamedTuple

REGISTERS_PER_VARIABLE = 3


class Linear(NamedTuple):
    """`start` the first time round, and `step` more each time. It takes `cost` operations to work out."""

    start: Operand
    step: Operand
    cost: int


def reduce_strength(function: Function, model: DataModel, registers: int) -> None:
    """Loops must have preheaders."""
    reducer = _Reducer(function, model)
    for loop in reversed(reducer.graph.loops):
        if len(loop.latches) == 1:
            reducer.reduce_loop(loop, max(1, registers // REGISTERS_PER_VARIABLE))
    flow.substitute(function.instructions(), reducer.replacements)


class _Reducer(Builder):
    """Writes into the preheader. Whatever it works out there and does not use is removed as dead code."""

    def __init__(self, function: Function, model: DataModel) -> None:
        super().__init__(function, model)
        self.graph = flow.Graph(function)
        self.definitions = flow.definitions(function)
        self.replacements: dict[Temp, Operand] = {}
        self.users: dict[Operand, list[Instruction]] = defaultdict(list)
        for instruction in function.instructions():
            for operand in instruction.operands:
                self.users[operand].append(instruction)
        self.varying: set[Operand | None] = set()
        self.certain: set[Instruction] = set()  # what runs every time round

    def reduce_loop(self, loop: flow.Loop, budget: int) -> None:
        self.varying = {each.result for each in loop.instructions()}
        unavoidable = [block for block in loop.blocks if self.graph.dominates(block, loop.latches[0])]
        self.certain = {each for block in unavoidable for each in block.instructions}
        self.instructions = []
        for phi in loop.header.phis:
            counter = counter_of(phi, loop, self.definitions, self.varying)
            if budget and counter and counter.value.type == self.pointer_type:
                self.span = self.definitions[counter.following].span
                budget -= self._reduce(counter, loop, budget)
        self.graph.preheader(loop).instructions[-1:-1] = self.instructions

    def _reduce(self, counter: Counter, loop: flow.Loop, budget: int) -> int:
        """Gives the number of variables added."""
        family = self._family(counter)
        ending = ending_of(counter, loop, self.graph, self, self.varying)
        inside = {self.definitions[each] for each in family} | ({ending.test} if ending else set())
        needed = [each for each in family if self._is_needed(each, inside)]
        can_die = ending and len(needed) <= budget and counter.value not in needed
        # A new variable costs an addition, so it must save more, or help to be rid of the counter.
        chosen = [each for each in needed if can_die or family[each].cost > 1][:budget]
        stepped = {each: self._add_variable(each, family[each], loop) for each in chosen}
        if ending:
            ends = [(stepped[each], self._end(each, family[each], counter, ending, loop)) for each in chosen]
            usable = [(value, end) for value, end in ends if end and can_die]
            if usable:
                self._loop_while_unequal(loop, *usable[0])
            elif zero(self.pointer_type) not in ending.test.operands:  # machines test for zero at no cost
                self._loop_while_unequal(loop, counter.following, ending.final)
        return len(chosen)

    def _family(self, counter: Counter) -> dict[Operand, Linear]:
        """The linear functions of `counter` that are worked out every time round."""
        family: dict[Operand, Linear] = {counter.value: Linear(counter.start, counter.step, 0)}
        work: list[Operand] = [counter.value]
        for member in work:
            for each in self.users[member]:
                if each.result and each.result not in family and (linear := self._derive(each, family)):
                    family[each.result] = linear
                    work.append(each.result)
        return family

    def _derive(self, instruction: Instruction, family: dict[Operand, Linear]) -> Linear | None:
        op, operands = instruction.op, instruction.operands
        if op not in (Op.ADD, Op.SUB, Op.MUL, Op.SHL) or instruction not in self.certain:
            return None
        if any(each in self.varying and each not in family for each in operands):
            return None
        a, b = (family.get(each) or Linear(each, zero(each.type), 0) for each in operands)
        if op in (Op.ADD, Op.SUB):
            step = self.compute(op, a.step, b.step)
        elif operands[1] not in family:
            step = self.compute(op, a.step, b.start)
        elif operands[0] not in family and op is Op.MUL:
            step = self.compute(op, a.start, b.step)
        else:
            return None
        return Linear(
            self.compute(op, a.start, b.start), step, a.cost + b.cost + (not _is_offset(instruction))
        )

    def _uses(self, value: Operand) -> list[tuple[Operand, Instruction]]:
        """Each user of the value, or of the value plus a constant, with which of those it uses."""
        found: list[tuple[Operand, Instruction]] = []
        for each in self.users[value]:
            if each.result and _is_offset(each):
                found += [(each.result, user) for user in self.users[each.result]]
            else:
                found.append((value, each))
        return found

    def _is_needed(self, value: Operand, inside: set[Instruction]) -> bool:
        is_used_outside = any(user not in inside for _, user in self._uses(value))
        return is_used_outside and not _is_offset(self.definitions[value])

    def _add_variable(self, old: Operand, linear: Linear, loop: flow.Loop) -> Temp:
        """Gives the new variable's value for the next time round."""
        assert isinstance(old, Temp)
        current, following = self.function.new_temp(old.type), self.function.new_temp(old.type)
        sources = [self.graph.preheader(loop), *loop.latches]
        phi = Instruction(Op.PHI, current, [linear.start, following], self.span, sources)
        loop.header.instructions.insert(0, phi)
        loop.latches[0].instructions.insert(
            -1, Instruction(Op.ADD, following, [current, linear.step], self.span)
        )
        self.replacements[old] = current
        return following

    def _end(
        self, old: Operand, linear: Linear, counter: Counter, ending: Ending, loop: flow.Loop
    ) -> Operand | None:
        """Where a new variable ends, provided that it cannot wrap round and get there early."""
        if not isinstance(linear.step, Constant):
            return None
        scale, remainder = divmod(linear.step.signed, ending.step)
        distance = self.compute(Op.SUB, ending.final, counter.start)
        if isinstance(distance, Constant):
            is_safe = distance.signed * ending.step > 0 and abs(distance.signed * scale) < 1 << old.type.bits
        else:
            is_safe = abs(scale) == 1 or self._stays_in_memory(old, loop)
        if remainder or not scale or not is_safe:
            return None
        return self.compute(Op.ADD, linear.start, self.compute(Op.MUL, distance, scale))

    def _stays_in_memory(self, pointer: Operand, loop: flow.Loop) -> bool:
        """A loop that cannot stop early, and uses the pointer every time, keeps it within one object."""
        is_used = any(
            user in self.certain and user.op in (Op.LOAD, Op.STORE) and user.operands[0] is address
            for address, user in self._uses(pointer)
        )
        return (
            is_used
            and loop.exits() == loop.latches
            and all(each.op is not Op.CALL for each in loop.instructions())
        )

    def _loop_while_unequal(self, loop: flow.Loop, value: Operand, end: Operand) -> None:
        *_, branch = instructions = loop.latches[0].instructions
        op = Op.NE if branch.targets[0] is loop.header else Op.EQ
        branch.operands = [test := self.function.new_temp(self.int_type)]
        instructions.insert(-1, Instruction(op, test, [value, end], branch.span))


def _is_offset(instruction: Instruction) -> bool:
    """An address can add a constant for nothing."""
    return instruction.op is Op.ADD and isinstance(instruction.operands[1], Constant)
