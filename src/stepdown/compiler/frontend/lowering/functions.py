"""Lower one function: its parameters, its slots and its steps."""

from __future__ import annotations

from stepdown.compiler import ir
from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.lowering.builder import Builder, constant, ir_type
from stepdown.compiler.frontend.lowering.places import Place, load, store
from stepdown.compiler.frontend.lowering.statics import Statics, is_exported
from stepdown.compiler.frontend.lowering.values import Values, signature
from stepdown.compiler.frontend.tokens import written_at
from stepdown.compiler.frontend.tree import Symbol
from stepdown.compiler.frontend.types import SCALAR, Array, CType, Function, Record, Void, size_variable
from stepdown.compiler.ir import Op
from stepdown.source.diagnostics import Report, warning

MAX_CONSTANT_STORES = 12


def lower_function(symbol: Symbol, statics: Statics, report: Report) -> ir.Function:
    type, body = symbol.type, symbol.body
    assert isinstance(type, Function) and body
    passed = [each for _, each in body.parameters]
    head = signature(
        type.result, passed, len(passed) if type.is_variadic else None, ir_type(statics.types.int)
    )
    function = ir.Function(symbol.label, head, is_exported(symbol), written_at(symbol.span))
    function.is_inline = symbol.is_inline
    function.debug_result = statics.debug_types.index(type.result)
    code = Builder(function, statics.types)
    lowering = _Steps(code, statics)
    lowering.receive(type, body)
    lowering.run(body.steps)
    code.span = body.closing_brace
    fall_off = lowering.return_nothing()
    code.finish()
    if head.result and not fall_off.operands and function.blocks[-1].instructions[-1] is fall_off:
        message = f"`{symbol.name}` can reach its end without returning a value"
        report.add(warning("missing-return", message, body.closing_brace))
    return function


class _Steps(Values):
    def __init__(self, code: Builder, statics: Statics) -> None:
        super().__init__(code)
        self._statics = statics
        self._slots: dict[Symbol, ir.Slot] = {}
        self._blocks: dict[tree.Label, ir.Block] = {}
        self._pointer_type = statics.types.pointer(statics.types.void)
        self._result_address: Place | None = None

    def receive(self, type: Function, body: tree.Body) -> None:
        code, function = self.code, self.code.function
        arrivals: list[tuple[Place, ir.Temp, CType]] = []
        if isinstance(type.result, Record):
            self._result_address = Place(code.temporary(self._pointer_type), self._pointer_type)
            function.parameters.append(address := function.new_temp(code.pointer))
            arrivals.append((self._result_address, address, self._pointer_type))
        for (symbol, passed), arriving in zip(body.parameters, function.signature.parameters, strict=True):
            slot = self._slot(symbol)
            if isinstance(arriving, ir.Type):
                function.parameters.append(temp := function.new_temp(arriving))
                source = passed if arriving == ir_type(passed) else self._statics.types.int
                arrivals.append((Place(self.address(symbol), symbol.type), temp, source))
            else:
                function.parameters.append(slot)
        for place, temp, source in arrivals:
            store(code, place, self.convert(temp, source, place.type))
        for symbol in body.locals:
            self._slot(symbol)

    def address(self, symbol: Symbol) -> ir.Operand:
        if symbol.label:
            return self._statics.address(symbol)
        return load(self.code, self._pointer_in(symbol)) if size_variable(symbol.type) else self._home(symbol)

    def _home(self, symbol: Symbol) -> ir.Address:
        return ir.Address(self._slot(symbol), 0, self.code.pointer)

    def _pointer_in(self, symbol: Symbol) -> Place:
        return Place(self._home(symbol), self._pointer_type)

    def _slot(self, symbol: Symbol) -> ir.Slot:
        """The slot of a variable-length array holds its address."""
        if symbol not in self._slots:
            type = symbol.type
            if isinstance(type, Array) and type.size_variable:
                type = self._statics.types.pointer(type.element)
            self._slots[symbol] = slot = self.code.new_slot(type, symbol.name)
            slot.align = max(slot.align, symbol.align)
            slot.is_parameter, slot.is_volatile = symbol.is_parameter, type.is_volatile
            if symbol.name:
                slot.debug_type = self._statics.debug_types.index(type)
                slot.scope = written_at(symbol.span).line, symbol.last_line
        return self._slots[symbol]

    def _block(self, label: tree.Label) -> ir.Block:
        if label not in self._blocks:
            self._blocks[label] = ir.Block(label.hint if label.hint.isascii() else "label")
        return self._blocks[label]

    def initialize(self, symbol: Symbol, items: list[tree.Item]) -> None:
        code, type, home = self.code, symbol.type, self._home(symbol)
        if _is_worth_copying(items, type):
            store(code, Place(home, type), self._statics.template(symbol, items))
            return
        if not isinstance(type, SCALAR) and not _covers(items, type):
            code.emit(Op.ZERO_MEMORY, home, detail=ir.Aggregate(type.size, type.align))
        for item in items:
            store(
                code, Place(code.offset(home, item.offset), item.type, item.bit_field), self.value(item.value)
            )

    def run(self, steps: list[tree.Step]) -> None:
        for step in steps:
            if isinstance(step, tree.Label):
                self.code.start(self._block(step))
            else:
                self.code.span = written_at(step.span)
                self._step(step)

    def _step(self, step: tree.Step) -> None:
        code = self.code
        match step:
            case tree.Evaluate():
                self.effect(step.expression)
            case tree.Initialize():
                self.initialize(step.symbol, step.items)
            case tree.Branch():
                self.branch(step.test, self._block(step.if_true), self._block(step.if_false))
            case tree.Goto():
                left = [
                    each.saved_stack for each in step.barriers[len(step.label.barriers) :] if each.saved_stack
                ]
                if left:
                    code.emit(Op.RESTORE_STACK, load(code, self._pointer_in(left[0])))
                code.jump(self._block(step.label), is_written=step.is_written)
            case tree.Switch():
                value = self.value(step.value)
                targets = [self._block(label) for label in (step.default, *step.cases.values())]
                code.emit(
                    Op.SWITCH, value, *(constant(case, value.type) for case in step.cases), targets=targets
                )
            case tree.Return():
                self._return(step.value)
            case tree.Allocate():
                size = size_variable(step.array.type)
                assert size
                store(code, self._pointer_in(step.saved_stack), code.compute(Op.SAVE_STACK, code.pointer))
                space = code.compute(Op.ALLOCATE, code.pointer, load(code, self._pointer_in(size)))
                store(code, self._pointer_in(step.array), space)

    def _return(self, node: tree.Expression | None) -> None:
        code = self.code
        if node and isinstance(node.type, Void):
            self.effect(node)
        elif node and self._result_address:
            value = self.value(node)
            store(code, Place(load(code, self._result_address), node.type.bare), value)
        elif node:
            code.emit(Op.RETURN, code.widen(self.value(node), node.type))
            return
        self.return_nothing()

    def return_nothing(self) -> ir.Instruction:
        """`main` gives 0 unless it says otherwise."""
        name, result = self.code.function.name, self.code.function.signature.result
        zero = [constant(0, result)] if name == "main" and isinstance(result, ir.Type) else []
        return self.code.emit(Op.RETURN, *zero)


def _is_worth_copying(items: list[tree.Item], type: CType) -> bool:
    """Whether many constants, and not mostly zeros, make static data smaller than code."""
    is_dense = len(items) > MAX_CONSTANT_STORES and type.size <= 4 * sum(item.type.size for item in items)
    return is_dense and all(isinstance(item.value, tree.Number) for item in items)


def _covers(items: list[tree.Item], type: CType) -> bool:
    """Whether the items fill the object from end to end, so that nothing is left to be zeroed."""
    end = 0
    for item in items:
        if item.offset != end or item.bit_field:
            return False
        end += item.type.size
    return end == type.size
