"""Values that go into the guest and come out of it: assignments, arguments and results."""

from __future__ import annotations

from itertools import zip_longest

from stepdown.checker.atlas import Routine
from stepdown.debugger.calling import Argument, Bits
from stepdown.debugger.errors import Refusal
from stepdown.debugger.expressions import Evaluator
from stepdown.debugger.inspector import Inspector
from stepdown.debugger.showing import Shown, show
from stepdown.debugger.state import InMemory, InRegisters, Item, Present, Viewpoint
from stepdown.debugger.syntax import Node, unescape
from stepdown.debugger.types import Type


def assign(inspector: Inspector, viewpoint: Viewpoint, place: str, value: str) -> Shown:
    state = Present(inspector.process, viewpoint)
    evaluator = inspector.evaluator(viewpoint.pc, state)
    item = evaluator.place(evaluator.parse(place))
    if value.strip() in item.type.enumerators:  # such as SIC's condition code `<`
        state.write(item, item.type.enumerators[value.strip()] % (1 << item.type.bits))
    elif (node := evaluator.parse(value)).kind == "string":
        _set_string(evaluator, state, item, unescape(node.text))
    else:
        if item.is_label and item.type.kind == "array":
            item = evaluator.pointee(item)
        state.write(item, evaluator.convert(evaluator.item(node), item.type).number)
    return show(evaluator, item, place.strip())


def _set_string(evaluator: Evaluator, state: Present, item: Item, text: bytes) -> None:
    types = evaluator.types
    if item.type.kind != "array" or not isinstance(item.holder, InMemory):
        raise Refusal("a string can be set only into an array")
    if len(text) > types.size(item.type):
        raise Refusal(f"the string does not fit in {types.size(item.type)} characters")
    for address, code in enumerate((text + b"\0")[: types.size(item.type)], item.holder.address.number):
        state.write(evaluator.scope.at(address, types.char), code)


def call_arguments(inspector: Inspector, viewpoint: Viewpoint, text: str) -> tuple[int, list[Argument]]:
    """The routine's address and the arguments in `name(a, b)`. The brackets may be left off."""
    evaluator, types = inspector.present(viewpoint), inspector.symbols.types
    node = evaluator.parse(text)
    callee, *given = node.operands if node.kind == "call" else (node,)
    entry = evaluator.address(callee)
    if inspector.process.instruction_at(entry) is None:
        raise Refusal(f"there is no code at {inspector.symbols.describe(entry)}")
    wanted: list[Type] = []
    if routine := inspector.symbols.routine_at(entry):
        table, name = types.table(routine.info), routine.procedure.name
        wanted = [table[each.type] for each in routine.procedure.variables if each.is_parameter]
        if len(given) < len(wanted):
            raise Refusal(f"`{name}` takes {len(wanted)} argument{'s' * (len(wanted) > 1)}")
        if any(each.fields for each in (*wanted, table[routine.procedure.result])):
            raise Refusal(f"`{name}` passes a structure by value, which `call` cannot do")
    return entry, [_argument(evaluator, node, type) for node, type in zip_longest(given, wanted)]


def _argument(evaluator: Evaluator, node: Node, wanted: Type | None) -> Argument:
    if node.kind == "string":
        return unescape(node.text)
    item = evaluator.item(node)
    type = wanted or evaluator.scalar(item)[0]
    bits = evaluator.convert(item, type).number
    if type.kind == "float" or type.bits > evaluator.types.word.bits:
        return Bits(bits, type.bits, type.kind == "float")
    return type.number(bits)


def returned_value(inspector: Inspector, routine: Routine | None, stack_pointer: int) -> Shown | None:
    """The result of a routine that has just returned, and was called with this stack pointer."""
    evaluator, convention = inspector.present(inspector.viewpoint()), inspector.convention
    scope, stack = evaluator.scope, convention.stack_pointer
    type = scope.type_of(routine, routine.procedure.result) if routine else scope.types.word
    registers = [each for each in convention.results if (each.group == "float") == (type.kind == "float")]
    if not type.is_scalar:
        return None
    if registers:
        holders = registers[: 1 + (type.bits > registers[0].width)]
        if type.kind != "float" and inspector.process.byte_order != scope.architecture.byte_order:
            holders.reverse()
        return show(evaluator, Item(type, InRegisters(tuple(holders))), registers[0].name)
    if convention.result_on_stack and stack and inspector.process[stack] != stack_pointer:
        return show(evaluator, scope.at(inspector.process[stack], type))
    return None
