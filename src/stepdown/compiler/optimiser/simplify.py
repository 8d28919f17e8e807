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
from stepdown.compiler.optimiser.aliases import Memory
from stepdown.compiler.optimiser.contents import Contents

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
        self.contents: dict[Block, Contents] = {}
        self.exits: dict[Block, set[Block]] = {}  # of the blocks done; a dead one has none
        self.sources: set[Block] = set()  # the predecessors that may still lead to this block
        self.useless: set[Instruction | None] = set()

    def run(self) -> None:
        for block in self.graph.preorder():
            self.exits[block] = set()
            if self._enter(block):
                for instruction in self.restart(block):
                    self._visit(instruction)
                self.exits[block] = set(block.successors)
        flow.prune(self.function)
        for block in self.function.blocks:
            block.instructions = [each for each in block.instructions if each not in self.useless]
        self._remove_trivial_phis()

    def _enter(self, block: Block) -> bool:
        """Gathers what is known at the start of `block`, and says whether it can be reached."""
        everyone = self.graph.predecessors[block]
        sources = [each for each in everyone if each is block or block in self.exits.get(each, [block])]
        if everyone and all(self.graph.dominates(block, each) for each in sources):
            return False
        self.block, self.sources = block, set(sources)
        self.contents[block] = Contents(self.memory, [self.contents.get(each) for each in sources])
        if len(sources) == 1 and sources[0] in self.exits:
            self._learn_from(sources[0].instructions[-1])
        return True

    def _learn_from(self, branch: Instruction) -> None:
        if branch.op is not Op.BRANCH:
            return
        holds = branch.targets[0] is self.block
        self.decided[branch.operands[0]] = holds, self.block
        if (test := self.definitions.get(branch.operands[0])) and test.op in OPPOSITE:
            opposite = OPPOSITE[test.op], *opposite_order(test.op, test.operands)
            self.decided[opposite] = not holds, self.block

    def _visit(self, instruction: Instruction) -> None:
        self.span = instruction.span
        op, result, value = instruction.op, instruction.result, None
        operands = instruction.operands
        operands[:] = [flow.resolve(each, self.replacements) for each in operands]
        if op in PURE and result and self.folds:
            value = self.emit(op, result.type, *operands)
        elif op in PURE and result:
            value = self.create(op, result.type, operands)
        elif op is Op.PHI:
            value = self._sole_arrival(instruction)
        elif op in (Op.LOAD, Op.STORE):
            value = self._visit_access(instruction)
        elif op in WRITES_MEMORY:
            written = self.memory.footprint([instruction], Op.STORE, self.definitions)
            self.contents[self.block].disturb(written)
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

    def _sole_arrival(self, phi: Instruction) -> Operand | None:
        """A value from a block not yet visited may still be replaced, so such a phi must wait."""
        if self.block in self.sources or not self.sources <= self.exits.keys():
            return None
        arrivals = zip(phi.targets, phi.operands, strict=True)
        return _only({value for source, value in arrivals if source in self.sources})

    def _visit_access(self, access: Instruction) -> Operand | None:
        """Gives the value of a load, if it is known."""
        if self.folds:
            base, offset = self._split_offset(access.operands[0], MAX_ADDRESS_DEPTH)
            access.operands[0] = self.compute(Op.ADD, base, offset) if offset else base
        contents, place = self.contents[self.block], self.memory.locate(access, self.definitions)
        if access.result is None:
            self.useless.add(contents.store(place, access))
            return None
        known = contents.values.get(place) or self.memory.constant_at(access.operands[0], access.result.type)
        if known and known.type == access.result.type and not access.is_volatile:
            return known
        contents.load(place, None if access.is_volatile else access.result)
        return None

    def _split_offset(self, address: Operand, depth: int) -> tuple[Operand, int]:
        """Bring constants to the outside, so that `a[i + 1]` is `a[i]` with an offset."""
        if isinstance(address, Address):
            return address._replace(offset=0), address.offset
        instruction = self.definitions.get(address)
        if not instruction or not depth or instruction.op not in (Op.ADD, Op.SHL, Op.MUL):
            return address, 0
        op, (left, right) = instruction.op, instruction.operands
        left, offset = self._split_offset(left, depth - 1)
        match op, right:
            case Op.ADD, Constant():
                return left, offset + right.signed
            case Op.ADD, _:
                right, more = self._split_offset(right, depth - 1)
                offset += more
            case Op.MUL, Constant():
                offset *= right.signed
            case Op.SHL, Constant() if right.value < address.type.bits:
                offset <<= right.unsigned
            case _:
                offset = 0
        return (self.compute(op, left, right), offset) if offset else (address, 0)

    def _decide(self, choice: Instruction) -> Block | None:
        """Where a branch or switch is sure to go."""
        value, *cases = choice.operands
        if choice.op is Op.SWITCH:
            index = cases.index(value) + 1 if value in cases else 0
            return choice.targets[index] if isinstance(value, Constant) else None
        if_true, if_false = choice.targets
        if isinstance(value, Constant):
            return if_true if value.value else if_false
        test = self.definitions.get(value)
        fact = self.decided.get(value) or (test and self.decided.get((test.op, *test.operands)))
        if fact and self.graph.dominates(fact[1], self.block):
            return if_true if fact[0] else if_false
        return if_true if if_true is if_false else None

    def _remove_trivial_phis(self) -> None:
        """Those of loops can be judged only now. Inner loops come last, and settle the outer ones."""
        replacements = self.replacements
        count = len(replacements)
        for block in reversed(self.function.blocks):
            for phi in block.phis:
                flow.substitute([phi], replacements)
                if phi.result and (value := _only(set(phi.operands) - {phi.result})):
                    replacements[phi.result] = value
                    block.instructions.remove(phi)
        if len(replacements) > count:
            flow.substitute(self.function.instructions(), replacements)


def _only(values: set[Operand]) -> Operand | None:
    return values.pop() if len(values) == 1 else None
