"""Check that IR keeps the promises made in `ir.py`. A failure is a fault in stepdown, never in the C."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.compiler import flow
from stepdown.compiler.ir import (
    TERMINATORS,
    Address,
    Aggregate,
    Block,
    Constant,
    Function,
    Instruction,
    Module,
    Op,
    Signature,
    Slot,
    Temp,
    Type,
)
from stepdown.compiler.model import DataModel
from stepdown.compiler.printer import format_function

# The result's type, then the operands'. Each letter stands for one type throughout its row:
# I and J are integers, W one at least as wide as `int`, F and G floats, T anything, n `int`, p a pointer.
_SHAPES = {
    Op(name): shape
    for shape, names in {
        "TT": "copy",
        "WWW": "add sub mul sdiv udiv srem urem and or xor smul_high umul_high",
        "WWn": "shl shr sar",
        "WW": "neg not",
        "FFF": "fadd fsub fmul fdiv",
        "FF": "fneg",
        "nWW": "eq ne slt sle ult ule",
        "nFF": "feq fne flt fle",
        "IJ": "sext zext trunc",
        "FW": "sint_to_float uint_to_float",
        "WF": "float_to_sint float_to_uint",
        "FG": "float_resize",
        "Tp": "load",
        "-pT": "store",
        "-pp": "copy_memory",
        "-p": "zero_memory restore_stack",
        "pW": "allocate",
        "p": "save_stack varargs",
        "TnTT": "select",
        "ITn": "part",
        "-": "jump unreachable",
        "-W": "branch jump_table",
    }.items()
    for name in names.split()
}
_TARGET_COUNTS = {Op.JUMP: 1, Op.BRANCH: 2, Op.RETURN: 0, Op.UNREACHABLE: 0}


def verify(module: Module, model: DataModel) -> None:
    for function in module.functions:
        verify_function(function, model)


def verify_function(function: Function, model: DataModel) -> None:
    """Raises `AssertionError`, with the first fault and the function's text."""
    for check in (_check_blocks(function), _check_definitions(function), _check_types(function, model)):
        for fault in check:
            raise AssertionError(f"{fault}\n{format_function(function)}")


def _check_blocks(function: Function) -> Iterator[str]:
    blocks = set(function.blocks)
    if len(blocks) != len(function.blocks):
        yield "a block is listed twice"
    for block in function.blocks:
        ends = [index for index, each in enumerate(block.instructions) if each.op in TERMINATORS]
        if ends != [len(block.instructions) - 1]:
            yield f"`{block.hint}` does not end with its only terminator"
        if not blocks.issuperset(block.successors) or function.blocks[0] in block.successors:
            yield f"`{block.hint}` goes to the entry or out of the function"
        if len(block.successors) != _TARGET_COUNTS.get(block.instructions[-1].op, len(block.successors)):
            yield f"`{block.hint}` has the wrong number of targets"
        if sum(each.op is Op.PHI for each in block.instructions) != len(block.phis):
            yield f"a phi of `{block.hint}` is not at its start"
    for block, sources in flow.predecessors(function.blocks).items():
        for phi in block.phis:
            if set(phi.targets) != set(sources) or not len(phi.targets) == len(phi.operands) == len(sources):
                yield f"a phi of `{block.hint}` does not have one value for each predecessor"


def _check_definitions(function: Function) -> Iterator[str]:
    graph = flow.Graph(function)
    slots = set(function.slots)
    places = {each: (function.blocks[0], -1) for each in function.parameters if isinstance(each, Temp)}
    for block in function.blocks:
        for index, instruction in enumerate(block.instructions):
            if instruction.result in places:
                yield f"%{instruction.result.number} is assigned twice"
            if instruction.result:
                places[instruction.result] = block, index

    def reaches(temp: Temp, block: Block, index: int) -> bool:
        home, position = places[temp]
        return position < index if home is block else home in graph.rank and graph.dominates(home, block)

    for block in graph.order:
        for index, instruction in enumerate(block.instructions):
            for position, operand in enumerate(instruction.operands):
                if isinstance(operand, Temp):
                    user = instruction.targets[position] if instruction.op is Op.PHI else block
                    at = len(user.instructions) if instruction.op is Op.PHI else index
                    if user in graph.rank and not (operand in places and reaches(operand, user, at)):
                        yield f"%{operand.number} is used where its definition may not have run"
                elif isinstance(operand, Address):
                    if isinstance(operand.base, Slot) and operand.base not in slots:
                        yield f"slot `{operand.base.name}` is not the function's"
                elif not operand.type.is_float and not 0 <= operand.value < 1 << operand.type.bits:
                    yield f"{operand.value} is not an unsigned {operand.type}"


def _check_types(function: Function, model: DataModel) -> Iterator[str]:
    for instruction in function.instructions():
        if not _is_well_typed(instruction, function, model):
            types = ", ".join(str(each.type) for each in instruction.operands)
            result = f" for %{instruction.result.number}" if instruction.result else ""
            yield f"`{instruction.op} {types}`{result} has the wrong types"


def _is_well_typed(instruction: Instruction, function: Function, model: DataModel) -> bool:
    op, detail = instruction.op, instruction.detail
    result = instruction.result.type if instruction.result else None
    types = [each.type for each in instruction.operands]
    pointer = Type(model.pointer.bits)
    if op is Op.PHI:
        return all(each == result for each in types)
    if op is Op.JOIN:
        return result is not None and sum(each.bits for each in types) == result.bits
    if op is Op.RETURN:
        return types in ([], [function.signature.result])
    if op is Op.SWITCH:
        are_constant = all(isinstance(each, Constant) for each in instruction.operands[1:])
        return are_constant and len(set(types)) == 1 and len(types) == len(instruction.targets)
    if op is Op.CALL:
        if not isinstance(detail, Signature):
            return False
        hidden = [pointer] if isinstance(detail.result, Aggregate) else []
        passed = [pointer if isinstance(each, Aggregate) else each for each in detail.parameters]
        return types == [pointer, *hidden, *passed] and result in (None, detail.result)
    if op in (Op.COPY_MEMORY, Op.ZERO_MEMORY) and not isinstance(detail, Aggregate):
        return False
    if op in (Op.SEXT, Op.ZEXT, Op.TRUNC) and result and types:
        narrow, wide = (result, types[0]) if op is Op.TRUNC else (types[0], result)
        if narrow.bits >= wide.bits:
            return False
    return _fits(_SHAPES[op], [result, *types], model)


def _fits(shape: str, types: list[Type | None], model: DataModel) -> bool:
    meanings = {"-": None, "n": Type(model.int.bits), "p": Type(model.pointer.bits)}
    for letter, type in zip(shape, types, strict=False):
        if meanings.setdefault(letter, type) != type or (type is None and letter != "-"):
            return False
        if type and letter != "T" and type.is_float != (letter in "FG"):
            return False
        if type and letter == "W" and type.bits < model.int.bits:
            return False
    return len(shape) == len(types)
