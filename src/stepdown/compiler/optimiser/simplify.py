"""One walk down the dominator tree that removes whatever is already known.

It propagates constants and copies, folds, reuses common subexpressions, takes loaded values from
earlier loads and stores, drops stores that are overwritten unread, and decides branches. Doing
them together lets each feed the others.
"""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import (
    OPPOSITE,
    PURE,
    WRITES_MEMORY,
    Address,
    Block,
    Constant,
    Function,
    Instruction,
    Op,
    Operand,
    Temp,
    Type,
    opposite_order,
)
from stepdown.compiler.optimiser.aliases import MAX_LOCATIONS, Location, Memory

MAX_ADDRESS_DEPTH = 3


def simplify(function: Function, memory: Memory, folds: bool = True) -> None:
    """Without `folds` no new kind of operation can appear."""
    _Simplifier(function, memory, folds).run()


class _Simplifier(Builder):
    def __init__(self, function: Function, memory: Memory, folds: bool) -> None:
        super().__init__(function, memory.model)
        self.memory = memory
        self.folds = folds
        self.graph = flow.Graph(function)
        self.block = function.blocks[0]
        self.replacements: dict[Temp, Operand] = {}
        self.computed: dict[tuple[object, ...], tuple[Operand, Block]] = {}
        self.decided: dict[object, tuple[bool, Block]] = {}  # conditions, where a branch has settled them
        self.contents: dict[Location, Operand] = {}
        self.contents_after: dict[Block, dict[Location, Operand]] = {}
        self.exits: dict[Block, set[Block]] = {}  # of the blocks done; a dead one has none
        self.unread: dict[Location, Instruction] = {}
        self.overwritten: set[Instruction] = set()

    def run(self) -> None:
        for block in self.graph.preorder():
            self.block = block
            sources = [
                each for each in self.graph.predecessors[block] if block in self.exits.get(each, (block,))
            ]
            is_live = block is self.function.blocks[0] or any(
                not self.graph.dominates(block, each) for each in sources
            )
            if is_live:
                self._enter(sources)
                for instruction in self.restart(block):
                    self._visit(instruction, sources)
                self.contents_after[block] = self.contents
            self.exits[block] = set(block.successors) if is_live else set()
        flow.prune(self.function)
        for block in self.function.blocks:
            block.instructions = [each for each in block.instructions if each not in self.overwritten]
        self._remove_trivial_phis()

    def _enter(self, sources: list[Block]) -> None:
        first, *others = [self.contents_after.get(each, {}) for each in sources] or [{}]
        self.contents = {
            place: value for place, value in first.items() if all(each.get(place) == value for each in others)
        }
        self.unread = {}
        if len(sources) == 1 and (branch := sources[0].instructions[-1]).op is Op.BRANCH:
            holds = branch.targets[0] is self.block
            self.decided[branch.operands[0]] = holds, self.block
            if (test := self.definitions.get(branch.operands[0])) and test.op in OPPOSITE:
                self.decided[OPPOSITE[test.op], *opposite_order(test.op, test.operands)] = (
                    not holds,
                    self.block,
                )

    def _visit(self, instruction: Instruction, sources: list[Block]) -> None:
        self.span = instruction.span
        op, result, value = instruction.op, instruction.result, None
        instruction.operands = operands = [
            flow.resolve(each, self.replacements) for each in instruction.operands
        ]
        if op in PURE and result:
            value = (
                self.emit(op, result.type, *operands)
                if self.folds
                else self.create(op, result.type, operands)
            )
        elif op is Op.PHI and all(each in self.exits for each in sources):
            live = set(sources)
            values = {
                each for each, source in zip(operands, instruction.targets, strict=True) if source in live
            }
            value = _only(values - {result})
        elif op in (Op.LOAD, Op.STORE):
            if self.folds:
                base, offset = self._split_offset(operands[0], MAX_ADDRESS_DEPTH)
                operands[0] = self.compute(Op.ADD, base, offset) if offset else base
            value = self._load(instruction) if op is Op.LOAD else self._store(instruction)
        elif op in WRITES_MEMORY:
            written = self.memory.footprint([instruction], Op.STORE, self.definitions)
            self.contents = {
                place: each
                for place, each in self.contents.items()
                if not self.memory.touches(written, place)
            }
            self.unread = {}
        elif op in (Op.BRANCH, Op.SWITCH) and (target := self._decide(instruction)):
            instruction = flow.jump(target, instruction)
        if result and value:
            self.replacements[result] = value
        else:
            self.append(instruction)

    def create(self, op: Op, type: Type, operands: Sequence[Operand]) -> Operand:
        key = (op, type, *operands)
        if key not in self.computed or not self.graph.dominates(self.computed[key][1], self.block):
            self.computed[key] = super().create(op, type, operands), self.block
        return self.computed[key][0]

    def _split_offset(self, address: Operand, depth: int) -> tuple[Operand, int]:
        """Bring constants to the outside, so that `a[i + 1]` is `a[i]` with an offset."""
        if isinstance(address, Address):
            return address._replace(offset=0), address.offset
        instruction = self.definitions.get(address)
        if instruction and depth and instruction.op in (Op.ADD, Op.SHL, Op.MUL):
            op, (left, right) = instruction.op, instruction.operands
            left, offset = self._split_offset(left, depth - 1)
            if op is Op.ADD and isinstance(right, Constant):
                return left, offset + right.signed
            if op is Op.ADD:
                right, more = self._split_offset(right, depth - 1)
                return (self.compute(op, left, right), offset + more) if offset or more else (address, 0)
            if offset and isinstance(right, Constant) and (op is Op.MUL or right.value < address.type.bits):
                return self.compute(op, left, right), offset * (
                    right.signed if op is Op.MUL else 1 << right.unsigned
                )
        return address, 0

    def _load(self, load: Instruction) -> Operand | None:
        assert load.result
        place = self.memory.locate(load, self.definitions)
        if not load.is_volatile:
            known = self.contents.get(place) or self.memory.constant_at(load.operands[0], load.result.type)
            if known and known.type == load.result.type:
                return known
            self._remember(place, load.result)
        self.unread = {
            each: store for each, store in self.unread.items() if not self.memory.may_overlap(each, place)
        }
        return None

    def _store(self, store: Instruction) -> Operand | None:
        place = self.memory.locate(store, self.definitions)
        self.contents = {
            each: value for each, value in self.contents.items() if not self.memory.may_overlap(each, place)
        }
        if store.is_volatile:
            self.unread = {}  # it may tell a device or a handler to look
            return None
        if place in self.unread:
            self.overwritten.add(self.unread[place])
        if len(self.unread) >= MAX_LOCATIONS:
            del self.unread[next(iter(self.unread))]
        self.unread[place] = store
        self._remember(place, store.operands[1])
        return None

    def _remember(self, place: Location, value: Operand) -> None:
        if len(self.contents) >= MAX_LOCATIONS:
            del self.contents[next(iter(self.contents))]
        self.contents[place] = value

    def _decide(self, choice: Instruction) -> Block | None:
        value, *cases = choice.operands
        if choice.op is Op.SWITCH:
            if not isinstance(value, Constant):
                return None
            return choice.targets[cases.index(value) + 1 if value in cases else 0]
        if isinstance(value, Constant) or choice.targets[0] is choice.targets[1]:
            return choice.targets[isinstance(value, Constant) and not value.value]
        test = self.definitions.get(value)
        fact = self.decided.get(value) or (self.decided.get((test.op, *test.operands)) if test else None)
        return choice.targets[not fact[0]] if fact and self.graph.dominates(fact[1], self.block) else None

    def _remove_trivial_phis(self) -> None:
        """Those of loops can be judged only now. Inner loops come last, and settle the outer ones."""
        replacements = self.replacements
        count = len(replacements)
        for block in reversed(self.function.blocks):
            phis = block.phis
            flow.substitute(phis, replacements)
            for phi in phis:
                if phi.result and (
                    value := _only({flow.resolve(each, replacements) for each in phi.operands} - {phi.result})
                ):
                    replacements[phi.result] = value
                    block.instructions.remove(phi)
        if len(replacements) > count:
            flow.substitute(self.function.instructions(), replacements)


def _only(values: set[Operand]) -> Operand | None:
    return values.pop() if len(values) == 1 else None
