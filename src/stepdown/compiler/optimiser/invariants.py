"""Move out of each loop the work that is the same every time round. Loops must have preheaders."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.evaluate import IEEE_LETTERS
from stepdown.compiler.ir import DIVISIONS, PURE, Address, Constant, Function, Instruction, Op, Operand, Type
from stepdown.compiler.memory import accessed_type, size_of
from stepdown.compiler.optimiser.aliases import Memory

MAX_KEPT_GLOBALS = 4


def _contents(loop: flow.Loop) -> list[Instruction]:
    return [each for block in loop.blocks for each in block.instructions]


def _is_global(address: Operand) -> bool:
    return isinstance(address, Address) and isinstance(address.base, str)


def hoist_invariants(function: Function, memory: Memory) -> None:
    graph, definitions = flow.Graph(function), flow.definitions(function)
    for loop in graph.loops:
        contents, hoisted = _contents(loop), []
        varying = {each.result for each in contents}
        written = memory.footprint(contents, Op.STORE, definitions)
        may_have_left = False
        for block in loop.blocks:
            is_unavoidable, kept = all(graph.dominates(block, each) for each in loop.latches), []
            for each in block.instructions:
                may_have_left |= each.op is Op.CALL or each.is_volatile
                is_certain = is_unavoidable and not may_have_left  # to run, once the loop is entered
                if not varying.isdisjoint(each.operands) or each.is_volatile:
                    can_move = False
                elif each.op is Op.LOAD:
                    is_safe = is_certain or _is_global(each.operands[0])
                    can_move = is_safe and not memory.touches(written, memory.locate(each, definitions))
                else:
                    can_move = each.op in PURE and (is_certain or not may_trap(each))
                if can_move:
                    varying.remove(each.result)
                (hoisted if can_move else kept).append(each)
            block.instructions = kept
            may_have_left |= any(each not in loop.blocks for each in block.successors)
        graph.preheader(loop).instructions[-1:-1] = hoisted


def may_trap(instruction: Instruction) -> bool:
    """Division may, and so may floating point that is not IEEE's."""
    if instruction.op in DIVISIONS:
        return not (isinstance(divisor := instruction.operands[1], Constant) and divisor.value)
    return any(each.type.is_float and each.type.bits not in IEEE_LETTERS for each in instruction.operands)


def keep_globals_in_slots(function: Function, memory: Memory) -> None:
    """A global that a loop changes, and that nothing else there can see, is stored only on the way out."""
    graph, definitions = flow.Graph(function), flow.definitions(function)
    done: set[flow.Loop] = set()
    for loop in reversed(graph.loops):
        if not done.isdisjoint(loop.outwards()) or not (kept := _private_globals(loop, memory, definitions)):
            continue
        done.add(loop)
        builder, slots = Builder(function, memory.model), {}
        for address, type in kept.items():
            slots[address] = Address(function.new_slot(size_of(type, memory.model), 1), 0, address.type)
            builder.store(slots[address], builder.load(type, address))
        graph.preheader(loop).instructions[-1:-1] = builder.instructions
        for each in _contents(loop):
            if each.op in (Op.LOAD, Op.STORE):
                each.operands[0] = slots.get(each.operands[0], each.operands[0])
        for block in loop.exits():
            for target in dict.fromkeys(each for each in block.successors if each not in loop.blocks):
                function.blocks.append(edge := flow.gather(function, [block], target))
                builder.instructions, builder.span = [], edge.instructions[-1].span
                for address, type in kept.items():
                    builder.store(address, builder.load(type, slots[address]))
                edge.instructions[:0] = builder.instructions


def _private_globals(
    loop: flow.Loop, memory: Memory, definitions: dict[Operand, Instruction]
) -> dict[Operand, Type]:
    contents = _contents(loop)
    if any(each.is_volatile for each in contents):
        return {}
    stores = {
        each.operands[0]: each for each in contents if each.op is Op.STORE and _is_global(each.operands[0])
    }
    private = {}
    for address, store in list(stores.items())[:MAX_KEPT_GLOBALS]:
        type, place = accessed_type(store), memory.locate(store, definitions)
        others = [
            each
            for each in contents
            if each.op not in (Op.LOAD, Op.STORE)
            or each.operands[0] != address
            or accessed_type(each) != type
        ]
        if not any(
            memory.touches(memory.footprint(others, op, definitions), place) for op in (Op.LOAD, Op.STORE)
        ):
            private[address] = type
    return private
