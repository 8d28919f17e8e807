"""Select machine code for a whole function, block by block.

A phi becomes copies: each predecessor copies its value to a register that belongs to the phi, and
the phi's block copies that on. No edge needs splitting, and allocation removes most of the copies.
"""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.compiler import flow
from stepdown.compiler.backend.code import Code, CodeBlock, Fragment, Node, Register, leaf
from stepdown.compiler.backend.emitter import Emitter
from stepdown.compiler.backend.lower import passed_types
from stepdown.compiler.backend.target import Argument, Parameter, Target, in_memory_order
from stepdown.compiler.backend.trees import inner_nodes
from stepdown.compiler.ir import (
    COMPARISONS,
    OPPOSITE,
    Address,
    Aggregate,
    Block,
    Constant,
    Function,
    Instruction,
    Op,
    Operand,
    Signature,
    Slot,
    Temp,
    Type,
    integer,
    opposite_order,
)
from stepdown.compiler.memory import private_fields, size_of
from stepdown.compiler.model import round_up

LOOP_WEIGHT = 8.0


class Selector(Emitter):
    def __init__(self, function: Function, target: Target, level: int, label_numbers: Iterator[int]) -> None:
        super().__init__(target, label_numbers)
        self.function = function
        self.level = level
        self.graph = flow.Graph(function)
        self.ops = {each.op for each in function.instructions()}
        self.is_leaf = Op.CALL not in self.ops
        self.blocks = {
            block: CodeBlock(self.new_label(block.hint), LOOP_WEIGHT ** self.graph.depth(block))
            for block in function.blocks
        }
        self.tables: dict[str, list[str]] = {}
        self.apart: set[Register] = set()  # copies that the IR asks for, which must not be merged away
        private = private_fields(function, target.model)
        self.variables = self._leaf_variables(private)
        self._inner = inner_nodes(function, private)
        self._uses = flow.use_counts(function)
        self._registers: dict[Temp, list[Register]] = {}
        self._arrivals: dict[Block, list[tuple[Register, Operand]]] = {block: [] for block in function.blocks}
        self._hoisted: dict[Block, list[Code]] = {block: [] for block in function.blocks}
        self._constants: dict[flow.Loop | None, dict[str, Fragment]] = {}
        self._loop: flow.Loop | None = None
        self._calling_loops = {
            loop
            for block, innermost in self.graph.loop_of.items()
            if any(each.op is Op.CALL for each in block.instructions)
            for loop in innermost.outwards()
        }
        self.frame = target.new_frame(self)

    def _leaf_variables(self, private: dict[Slot, dict[int, Type]]) -> dict[Slot, Register]:
        """The textbook's leaf procedure keeps each variable in a register, and so needs no frame."""
        if self.level or not self.is_leaf or not self.target.leaf_variables:
            return {}
        model = self.target.model
        scalars = [
            (slot, types[0])
            for slot, types in private.items()
            if 0 in types and size_of(types[0], model) == slot.size
        ]
        return {slot: self.new_register(type) for slot, type in scalars[: self.target.leaf_variables]}

    def run(self) -> None:
        blocks = self.function.blocks
        for block, machine_block in self.blocks.items():
            machine_block.predecessors = [self.blocks[each] for each in self.graph.predecessors[block]]
            self._select_phis(block)
        self.codes, self.span = self.blocks[blocks[0]].codes, self.function.span
        self.frame.enter(self._parameters())
        endings = {}
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            self.codes = self.blocks[block].codes
            self._loop, self._constants[None] = self._hoisting_loop(block), {}
            *body, terminator = block.instructions
            for instruction in body:
                if instruction.op is not Op.PHI and instruction.result not in self._inner:
                    self._select(instruction)
            self.span = terminator.span
            for register, operand in self._arrivals[block]:
                self.into(register, self._tree(operand))
            endings[block] = len(self.codes)
            self._select_terminator(terminator, following)
        for block, ending in endings.items():
            self.blocks[block].codes[ending:ending] = self._hoisted[block]

    def _hoisting_loop(self, block: Block) -> flow.Loop | None:
        """A register that must last through calls is dear, so it is spent only on what always runs."""
        loop = self.graph.loop_of.get(block)
        always_runs = loop and all(self.graph.dominates(block, each) for each in loop.latches)
        return loop if always_runs or loop not in self._calling_loops else None

    def _select_phis(self, block: Block) -> None:
        self.codes = self.blocks[block].codes
        for phi in block.phis:
            assert phi.result
            self.span = None
            register = self.new_register(phi.result.type)
            self.copy(self.registers_of(phi.result)[0], [register])
            for source, operand in zip(phi.targets, phi.operands, strict=True):
                self._arrivals[source].append((register, operand))

    def registers_of(self, temp: Temp) -> list[Register]:
        """Least significant first."""
        if temp not in self._registers:
            word = self.word_type
            types = [word] * (temp.type.bits // word.bits) if self.target.is_split(temp.type) else [temp.type]
            self._registers[temp] = [self.new_register(each) for each in types]
        return self._registers[temp]

    def _destination(self, temp: Temp | None) -> list[Register]:
        registers = self.registers_of(temp) if temp and self._uses[temp] else []
        return in_memory_order(registers, self.target.model)

    def _passed_size(self, type: Type | Aggregate) -> int:
        size = type.size if isinstance(type, Aggregate) else size_of(type, self.target.model)
        return round_up(size, self.word_size)

    def _parameters(self) -> list[Parameter]:
        parameters = []
        types = passed_types(self.function.signature, self.word_type)
        for type, home in zip(types, self.function.parameters, strict=True):
            size = self._passed_size(type)
            if isinstance(home, Temp):
                parameters.append(Parameter(type, size, None, self._destination(home)))
            elif home in self.variables and isinstance(type, Type):
                parameters.append(Parameter(type, size, None, [self.variables[home]]))
            else:
                self.variables.pop(home, None)
                parameters.append(Parameter(type, size, home, []))
        return parameters

    def _tree(self, operand: Operand) -> Node:
        if not isinstance(operand, Temp):
            return leaf(operand)
        if operand in self._inner:
            return self._node(self._inner[operand])
        return leaf(self.registers_of(operand)[0])

    def _node(self, instruction: Instruction) -> Node:
        match instruction.op, instruction.operands:
            case Op.PART, [Temp() as whole, Constant() as index]:
                return leaf(self.registers_of(whole)[index.unsigned])
            case Op.LOAD, [Address(Slot() as slot)] if slot in self.variables:
                return leaf(self.variables[slot])
        type = instruction.result.type if instruction.result else None
        return Node(instruction.op, type, [self._tree(each) for each in instruction.operands], instruction)

    def _select(self, instruction: Instruction) -> None:
        self.span = instruction.span
        match instruction.op, instruction.operands:
            case Op.CALL, _:
                self._select_call(instruction)
            case Op.STORE, [Address(Slot() as slot), value] if slot in self.variables:
                self.into(self.variables[slot], self.settle(self._tree(value)))
            case Op.COPY, [value] if instruction.result:
                [register] = self.registers_of(instruction.result)
                self.into(register, self._tree(value))
                self.apart.add(register)
            case _ if instruction.result:
                self.into(self.registers_of(instruction.result)[0], self._node(instruction))
            case _:
                self.reduce("effect", self._node(instruction))

    def _select_call(self, call: Instruction) -> None:
        assert isinstance(call.detail, Signature)
        operands = map(self._tree, call.operands)
        callee, arguments = next(operands), []
        for type in passed_types(call.detail, self.word_type):
            size = self._passed_size(type)
            count = size // self.word_size if isinstance(type, Type) and self.target.is_split(type) else 1
            arguments.append(Argument(type, size, [next(operands) for _ in range(count)]))
        self.frame.call(callee, arguments, call.detail, self._destination(call.result))
        self._constants[None] = {}  # making one again is cheaper than keeping it through a call

    def _select_terminator(self, terminator: Instruction, following: Block | None) -> None:
        trees, targets = [self._tree(each) for each in terminator.operands], terminator.targets
        if terminator.op is Op.RETURN:
            reads = [*self.frame.leave(trees), *self.variables.values()]  # a debugger can see each to the end
            self.emit("return", reads=reads)
            self.codes[-1].is_return = True
        elif terminator.op is Op.JUMP_TABLE:
            self.jump_target = self.new_label("table")
            self.tables[self.jump_target] = [self._label_of(each) for each in targets]
            self.reduce("effect", Node(Op.JUMP_TABLE, None, trees, terminator))
        elif targets:
            if terminator.op is Op.BRANCH:
                is_inverted = targets[0] is following
                self.jump_target = self._label_of(targets[is_inverted])
                condition = self._condition(trees[0], is_inverted)
                self.reduce("effect", Node(Op.BRANCH, None, [condition], terminator))
                targets = [targets[not is_inverted]]
            if targets[0] is not following:
                self.jump(self._label_of(targets[0]))

    def _label_of(self, block: Block) -> str:
        self.blocks[block].is_target = True
        return self.blocks[block].label

    def _condition(self, node: Node, is_inverted: bool) -> Node:
        if node.op in COMPARISONS and not is_inverted:
            return node
        if node.op in OPPOSITE:
            children = opposite_order(node.op, node.children)
            return Node(OPPOSITE[node.op], node.type, children, node.instruction)
        return Node(Op.EQ if is_inverted else Op.NE, self.word_type, [node, leaf(integer(0, self.word_type))])

    def make_constant(self, template: str, holes: list[Fragment], type: Type) -> Fragment:
        """When optimising, make each constant once in a block, or once before a loop."""
        if not self.level:
            return super().make_constant(template, holes, type)
        known, key = self._constants.setdefault(self._loop, {}), f"{template}{holes}"
        if key not in known:
            codes = self.codes
            self.codes = self._hoisted[self.graph.preheader(self._loop)] if self._loop else codes
            known[key] = super().make_constant(template, holes, type)
            self.codes = codes
        return known[key]
