"""Rewrite a function until every operation in it is one that the machine's table has.

While this runs, a value of several words is a JOIN of them, so each use can take it apart for
nothing. Afterwards the JOINs are dead. Calls and returns list the words one by one, and only
parameters and call results are still wide, with PART to name their words.
"""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.compiler import flow
from stepdown.compiler.backend.arithmetic import by_constant
from stepdown.compiler.backend.missing import call_library, substitute_word_operation
from stepdown.compiler.backend.target import Target, in_memory_order
from stepdown.compiler.backend.wide import expand_wide
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import (
    COMPARISONS,
    DIVISIONS,
    PURE,
    Address,
    Aggregate,
    Constant,
    Function,
    Instruction,
    Op,
    Operand,
    Signature,
    Temp,
    Type,
    integer,
)
from stepdown.compiler.memory import accessed_type, move_pieces, pieces_of, size_of
from stepdown.compiler.model import round_up
from stepdown.compiler.optimiser.dead import remove_dead_code


class Lowering(Builder):
    def __init__(self, function: Function, target: Target, is_optimising: bool) -> None:
        super().__init__(function, target.model)
        self.target = target
        self.is_optimising = is_optimising
        self.word_size = size_of(self.word_type, self.model)
        self.helpers: set[str] = set()
        self._replacements: dict[Temp, Operand] = {}
        self._wide_phis: list[tuple[Instruction, list[Instruction]]] = []

    def run(self) -> None:
        function = self.function
        for block in flow.reverse_postorder(function.blocks[0]):
            phis = block.phis
            old = self.restart(block)
            if block is function.blocks[0]:
                for parameter in function.parameters:
                    if isinstance(parameter, Temp) and self.target.is_split(parameter.type):
                        self._replacements[parameter] = self._take_apart(parameter)
            self._lower_phis(phis)
            for instruction in old[len(phis) :]:
                self.span = instruction.span
                instruction.operands = [self._resolve(each) for each in instruction.operands]
                self._lower(instruction)
        for wide, phis in self._wide_phis:
            for operand in wide.operands:
                for phi, word in zip(phis, self.words(self._resolve(operand)), strict=True):
                    phi.operands.append(word)
        flow.substitute((phi for block in function.blocks for phi in block.phis), self._replacements)
        remove_dead_code(function)

    def _resolve(self, operand: Operand) -> Operand:
        return flow.resolve(operand, self._replacements)

    def _lower_phis(self, phis: list[Instruction]) -> None:
        wide = []
        for phi in phis:
            assert phi.result
            if not self.target.is_split(phi.result.type):
                self.append(phi)
                continue
            temps = [self.function.new_temp(self.word_type) for _ in self._offsets(phi.result.type)]
            self._wide_phis.append((phi, [phi.copy(each, []) for each in temps]))
            self.instructions += self._wide_phis[-1][1]
            wide.append((phi.result, temps))
        for result, temps in wide:
            self._replacements[result] = self.join(result.type, temps)

    def _lower(self, instruction: Instruction) -> None:
        op, result, operands = instruction.op, instruction.result, instruction.operands
        value: Operand | None = None
        if op in PURE and result:
            value = self.emit(op, result.type, *operands)
        elif op in (Op.LOAD, Op.STORE) and self.target.is_split(accessed_type(instruction)):
            value = self._access_words(instruction)
        elif op in (Op.COPY_MEMORY, Op.ZERO_MEMORY):
            self._move_block(instruction)
        elif op is Op.CALL:
            assert isinstance(instruction.detail, Signature)
            value = self._call(operands[0], instruction.detail, result.type if result else None, operands[1:])
        else:
            if op is Op.RETURN:
                instruction.operands = [word for each in operands for word in self._flatten(each)]
            elif op in (Op.BRANCH, Op.ALLOCATE) and self.target.is_split(operands[0].type):
                is_branch = op is Op.BRANCH
                operands[0] = self.compute(Op.NE, operands[0], 0) if is_branch else self.words(operands[0])[0]
            self.append(instruction)
        if result and value:
            self._replacements[result] = value

    def create(self, op: Op, type: Type, operands: Sequence[Operand]) -> Operand:
        scales = op is Op.MUL or op in DIVISIONS
        if (
            scales
            and isinstance(operands[1], Constant)
            and (cheap := by_constant(self, op, operands[0], operands[1]))
        ):
            return cheap
        types = [type, *(each.type for each in operands)]
        is_split = any(map(self.target.is_split, types))
        if not is_split and self.target.has(op, type, *operands):
            return super().create(op, type, operands)
        expand = expand_wide if is_split else substitute_word_operation
        value = None if any(each.is_float for each in types) else expand(self, op, type, operands)
        return value or call_library(self, op, type, operands)

    def has(self, op: Op, *operands: Operand) -> bool:
        type = operands[0].type
        result = self.int_type if op in COMPARISONS else type
        return not self.target.is_split(type) and self.target.has(op, result, *operands)

    def words(self, value: Operand) -> list[Operand]:
        """Least significant first."""
        if isinstance(value, Constant):
            return list(self.target.split(value))
        return self.definitions[value].operands[:]

    def join(self, type: Type, words: Sequence[Operand]) -> Operand:
        return super().create(Op.JOIN, type, words)

    def _take_apart(self, whole: Temp) -> Operand:
        indices = [integer(index, self.int_type) for index in range(len(self._offsets(whole.type)))]
        create = super().create
        return self.join(whole.type, [create(Op.PART, self.word_type, [whole, each]) for each in indices])

    def _flatten(self, value: Operand) -> list[Operand]:
        return in_memory_order(self.words(value), self.model) if self.target.is_split(value.type) else [value]

    def _offsets(self, type: Type) -> list[int]:
        """Where each word lies in memory, least significant first."""
        return in_memory_order(range(0, size_of(type, self.model), self.word_size), self.model)

    def _access_words(self, access: Instruction) -> Operand | None:
        type, is_volatile = accessed_type(access), access.is_volatile
        addresses = [self.compute(Op.ADD, access.operands[0], offset) for offset in self._offsets(type)]
        if access.op is Op.LOAD:
            return self.join(type, [self.load(self.word_type, each, is_volatile) for each in addresses])
        for address, word in zip(addresses, self.words(access.operands[1]), strict=True):
            self.store(address, word, is_volatile)
        return None

    def _move_block(self, move: Instruction) -> None:
        assert isinstance(move.detail, Aggregate)
        if (pieces := pieces_of(move.detail, {}, self.model)) is not None:
            move_pieces(self, move, pieces)
        else:
            size = integer(move.detail.size, self.pointer_type)
            if move.op is Op.COPY_MEMORY:
                self.call_helper("memcpy", self.pointer_type, [*move.operands, size])
            else:
                self.call_helper(
                    "memset", self.pointer_type, [*move.operands, integer(0, self.int_type), size]
                )

    def call_helper(self, name: str, result: Type, arguments: Sequence[Operand]) -> Operand:
        self.helpers.add(name)
        signature = Signature(result, tuple(each.type for each in arguments))
        value = self._call(Address(name, 0, self.pointer_type), signature, result, arguments)
        assert value
        return value

    def _call(
        self, callee: Operand, signature: Signature, type: Type | None, arguments: Sequence[Operand]
    ) -> Operand | None:
        operands = [callee]
        for passed, argument in zip(passed_types(signature, self.pointer_type), arguments, strict=True):
            if isinstance(passed, Aggregate):
                operands.append(self._in_whole_words(argument, passed))
            else:
                operands += self._flatten(argument)
        result = self.function.new_temp(type) if type else None
        self.append(Instruction(Op.CALL, result, operands, self.span, detail=signature))
        return self._take_apart(result) if result and self.target.is_split(result.type) else result

    def _in_whole_words(self, address: Operand, shape: Aggregate) -> Operand:
        align = self.model.int.align
        if shape.align % align == 0 and shape.size % self.word_size == 0:
            return address
        copy = Address(self.function.new_slot(round_up(shape.size, self.word_size), align), 0, address.type)
        self._move_block(Instruction(Op.COPY_MEMORY, None, [copy, address], self.span, detail=shape))
        return copy


def passed_types(signature: Signature, pointer: Type) -> tuple[Type | Aggregate, ...]:
    """The parameters, after the address for an aggregate result."""
    return (
        (pointer, *signature.parameters) if isinstance(signature.result, Aggregate) else signature.parameters
    )
