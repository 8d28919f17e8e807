"""Move out of each loop the work that is the same every time round. Loops must have preheaders."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.evaluate import IEEE_LETTERS
from stepdown.compiler.folding import Definitions
from stepdown.compiler.ir import DIVISIONS, PURE, Block, Constant, Function, Instruction, Op, Operand, Type
from stepdown.compiler.memory import accessed_type
from stepdown.compiler.optimiser.aliases import Memory

MAX_HOISTED = 100  # each lives through the whole loop; more would only be spilled, at quadratic cost
MAX_KEPT_GLOBALS = 4


def hoist_invariants(function: Function, memory: Memory) -> None:
    graph, definitions = flow.Graph(function), flow.definitions(function)
    for loop in graph.loops:
        varying = {each.result for each in loop.instructions()}
        written = memory.footprint(loop.instructions(), Op.STORE, definitions)
        certain, hoisted = _certain(loop, graph), list[Instruction]()
        for each in loop.instructions():
            if len(hoisted) == MAX_HOISTED:
                break
            if each.is_volatile or not varying.isdisjoint(each.operands):
                continue
            is_fixed = each.op in PURE or (
                each.op is Op.LOAD and not memory.touches(written, memory.locate(each, definitions))
            )
            if is_fixed and (each in certain or not _may_trap(each, memory)):
                varying.remove(each.result)
                hoisted.append(each)
        for block in loop.blocks if hoisted else ():
            block.instructions = [each for each in block.instructions if each.result in varying]
        graph.preheader(loop).instructions[-1:-1] = hoisted


def _certain(loop: flow.Loop, graph: flow.Graph) -> set[Instruction]:
    """What is sure to run once the loop is entered, before anything that could be seen or could end it."""
    certain: set[Instruction] = set()
    for block in loop.blocks:
        is_unavoidable = all(graph.dominates(block, each) for each in loop.latches)
        for each in block.instructions:
            if each.op is Op.CALL or each.is_volatile:
                return certain
            if is_unavoidable:
                certain.add(each)
        if any(each not in loop.blocks for each in block.successors):
            break
    return certain


def _may_trap(instruction: Instruction, memory: Memory) -> bool:
    """A load through a pointer may, as may division, and floating point that is not IEEE's."""
    if instruction.op is Op.LOAD:
        return not memory.is_in_global(instruction.operands[0])
    if instruction.op in DIVISIONS:
        return not (isinstance(divisor := instruction.operands[1], Constant) and divisor.value)
    return any(each.type.is_float and each.type.bits not in IEEE_LETTERS for each in instruction.operands)


def keep_globals_in_slots(function: Function, memory: Memory) -> None:
    """A global that a loop changes, and that nothing else there can see, is stored only on the way out."""
    graph, definitions = flow.Graph(function), flow.definitions(function)
    done: set[flow.Loop] = set()
    for loop in reversed(graph.loops):
        if done.isdisjoint(loop.outwards()) and (kept := _private_globals(loop, memory, definitions)):
            done.add(loop)
            _keep(Builder(function, memory.model), kept, loop, graph.preheader(loop))


def _private_globals(loop: flow.Loop, memory: Memory, definitions: Definitions) -> dict[Operand, Type]:
    contents = loop.instructions()
    if any(each.is_volatile for each in contents) or not loop.exits():
        return {}
    stores = {each.operands[0]: each for each in contents if each.op is Op.STORE}
    candidates = [store for address, store in stores.items() if memory.is_in_global(address)]
    private = {}
    for store in candidates[:MAX_KEPT_GLOBALS]:
        others = [each for each in contents if not _is_same_access(each, store)]
        footprints = (memory.footprint(others, op, definitions) for op in (Op.LOAD, Op.STORE))
        place = memory.locate(store, definitions)
        if place.owner not in memory.constant and not any(memory.touches(each, place) for each in footprints):
            private[store.operands[0]] = accessed_type(store)
    return private


def _is_same_access(instruction: Instruction, store: Instruction) -> bool:
    is_at_address = instruction.op in (Op.LOAD, Op.STORE) and instruction.operands[0] == store.operands[0]
    return is_at_address and accessed_type(instruction) == accessed_type(store)


def _keep(code: Builder, kept: dict[Operand, Type], loop: flow.Loop, preheader: Block) -> None:
    slots = {address: code.new_variable(type) for address, type in kept.items()}
    for address, type in kept.items():
        code.store(slots[address], code.load(type, address))
    preheader.instructions[-1:-1] = code.instructions
    for each in loop.instructions():
        if each.op in (Op.LOAD, Op.STORE):
            each.operands[0] = slots.get(each.operands[0], each.operands[0])
    for block in loop.exits():
        for target in dict.fromkeys(each for each in block.successors if each not in loop.blocks):
            code.function.blocks.append(edge := flow.gather(code.function, [block], target))
            [jump] = code.restart(edge)
            code.span = jump.span
            for address, type in kept.items():
                code.store(address, code.load(type, slots[address]))
            code.append(jump)
