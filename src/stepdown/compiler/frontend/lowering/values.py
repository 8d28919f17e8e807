"""Lower expressions. Each is wanted for its value, for its effect, as a place, or to branch on."""

from __future__ import annotations

from abc import ABC, abstractmethod

from stepdown.compiler import ir
from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.folding import COMPARISONS
from stepdown.compiler.frontend.lowering.builder import Builder, constant, ir_type, is_signed
from stepdown.compiler.frontend.lowering.places import Place, extract, load, store
from stepdown.compiler.frontend.tree import Expression, Symbol
from stepdown.compiler.frontend.types import SCALAR, Bool, CType, Float, Integer, Pointer, Record, Void
from stepdown.compiler.ir import Op

# For signed integers, unsigned integers and floats.
_OPERATIONS: dict[str, tuple[Op, ...]] = {
    "+": (Op.ADD, Op.ADD, Op.FADD),
    "-": (Op.SUB, Op.SUB, Op.FSUB),
    "*": (Op.MUL, Op.MUL, Op.FMUL),
    "/": (Op.SDIV, Op.UDIV, Op.FDIV),
    "%": (Op.SREM, Op.UREM),
    "&": (Op.AND, Op.AND),
    "|": (Op.OR, Op.OR),
    "^": (Op.XOR, Op.XOR),
    "<<": (Op.SHL, Op.SHL),
    ">>": (Op.SAR, Op.SHR),
    "==": (Op.EQ, Op.EQ, Op.FEQ),
    "!=": (Op.NE, Op.NE, Op.FNE),
    "<": (Op.SLT, Op.ULT, Op.FLT),
    "<=": (Op.SLE, Op.ULE, Op.FLE),
}
_MIRRORED = {">": "<", ">=": "<="}


def passed_as(type: CType, int: ir.Type) -> ir.Type | ir.Aggregate:
    if isinstance(type, Record):
        return ir.Aggregate(type.size, type.bare.align)
    return int if isinstance(type, Integer) and type.bits < int.bits else ir_type(type)


def signature(result: CType, parameters: list[CType], named: int | None, int: ir.Type) -> ir.Signature:
    returned = None if isinstance(result, Void) else passed_as(result, int)
    return ir.Signature(returned, tuple(passed_as(each, int) for each in parameters), named)


class Values(ABC):
    def __init__(self, code: Builder) -> None:
        self.code = code
        self._updated: list[Place] = []
        self._old_value: ir.Operand = constant(0, code.int)

    @abstractmethod
    def address(self, symbol: Symbol) -> ir.Operand: ...

    @abstractmethod
    def initialize(self, symbol: Symbol, items: list[tree.Item]) -> None: ...

    @abstractmethod
    def run(self, steps: list[tree.Step]) -> None: ...

    def value(self, node: Expression) -> ir.Operand:
        code = self.code
        match node:
            case tree.Name() | tree.Dereference() | tree.Field() | tree.CompoundLiteral():
                return load(code, self.place(node))
            case tree.Number():
                return constant(node.value, ir_type(node.type))
            case tree.Binary():
                return self._binary(node)
            case tree.Convert():
                return self.convert(self.value(node.operand), node.operand.type, node.type)
            case tree.AddressOf():
                return self.place(node.operand).address
            case tree.Call():
                return self._call(node, is_used=True)
            case tree.Assign() | tree.Update():
                return self._assign(node, is_used=True)
            case tree.OldValue():
                self._old_value = load(code, self._updated[-1])
                return self._old_value
            case tree.Unary():
                op = Op.NOT if node.operator == "~" else Op.FNEG if isinstance(node.type, Float) else Op.NEG
                return code.compute(op, ir_type(node.type), self.value(node.operand))
            case tree.Logical():
                true, false = (tree.Number(node.type, node.span, truth) for truth in (1, 0))
                return self.value(tree.Conditional(node.type, node.span, node, true, false))
            case tree.Conditional():
                result = Place(code.temporary(node.type), node.type)
                self._choose(node, result)
                return load(code, result)
            case tree.Comma():
                for each in node.effects:
                    self.effect(each)
                return self.value(node.value)
            case tree.StackSpace():
                return code.compute(Op.ALLOCATE, code.pointer, self.value(node.size))
        assert isinstance(node, tree.VariableArguments)
        return code.compute(Op.VARARGS, code.pointer)

    def effect(self, node: Expression) -> None:
        match node:
            case tree.Assign() | tree.Update():
                self._assign(node, is_used=False)
            case tree.Call():
                self._call(node, is_used=False)
            case tree.Convert():
                self.effect(node.operand)
            case tree.Comma():
                for each in (*node.effects, node.value):
                    self.effect(each)
            case tree.Conditional():
                self._choose(node, None)
            case tree.StatementExpression():
                span = self.code.span
                self.run(node.steps)
                self.code.span = span
            case tree.Name() if not node.type.is_volatile:
                pass
            case _:
                self.value(node)

    def place(self, node: Expression) -> Place:
        match node:
            case tree.Name():
                return Place(self.address(node.symbol), node.type)
            case tree.Dereference():
                return Place(self.value(node.pointer), node.type)
            case tree.Field(member=member):
                address = self.code.offset(self.place(node.record).address, member.offset)
                return Place(address, node.type, member if member.bit_width else None)
            case tree.CompoundLiteral():
                self.initialize(node.symbol, node.items)
                return Place(self.address(node.symbol), node.type)
        return Place(self.value(node), node.type)  # an aggregate that a call or an operator gave

    def branch(self, node: Expression, if_true: ir.Block, if_false: ir.Block) -> None:
        code = self.code
        match node:
            case tree.Number():
                code.jump(if_true if node.value else if_false)
            case tree.Logical():
                second = ir.Block("and" if node.operator == "&&" else "or")
                self.branch(node.left, *((second, if_false) if node.operator == "&&" else (if_true, second)))
                code.start(second)
                self.branch(node.right, if_true, if_false)
            case tree.Binary(operator="==" | "!=", right=tree.Number(value=0)) if not _is_float(node.left):
                self.branch(
                    node.left, *((if_false, if_true) if node.operator == "==" else (if_true, if_false))
                )
            case tree.Convert() if isinstance(node.type, Bool):
                self.branch(node.operand, if_true, if_false)
            case _:
                test = code.widen(self.value(node), node.type)
                if test.type.is_float or test.type.bits > code.int.bits:
                    test = self._is_nonzero(test)
                code.emit(Op.BRANCH, test, targets=[if_true, if_false])

    def convert(self, value: ir.Operand, source: CType, target: CType) -> ir.Operand:
        if not isinstance(target, SCALAR) or source.bare is target.bare:
            return value
        code, type = self.code, ir_type(target)
        if isinstance(target, Bool):
            return code.resize(self._is_nonzero(code.widen(value, source)), type, False)
        if value.type.is_float and type.is_float:
            return value if value.type == type else code.compute(Op.FLOAT_RESIZE, type, value)
        if type.is_float:
            wide = code.widen(value, source)
            fits_signed = is_signed(source) or wide.type != value.type
            return code.compute(Op.SINT_TO_FLOAT if fits_signed else Op.UINT_TO_FLOAT, type, wide)
        if value.type.is_float:
            op = Op.FLOAT_TO_SINT if is_signed(target) or type.bits < code.int.bits else Op.FLOAT_TO_UINT
            value = code.compute(op, max(type, code.int), value)
        return code.resize(value, type, is_signed(source))

    def _is_nonzero(self, value: ir.Operand) -> ir.Temp:
        op = Op.FNE if value.type.is_float else Op.NE
        return self.code.compute(op, self.code.int, value, constant(0, value.type))

    def _binary(self, node: tree.Binary) -> ir.Operand:
        if _is_old_value(node.left):  # in `x += f()`, the call may change `x`
            right, left = self.value(node.right), self.value(node.left)
        else:
            left, right = self.value(node.left), self.value(node.right)
        operator, type = node.operator, node.left.type
        if isinstance(type, Pointer) and operator in ("+", "-") and isinstance(right, ir.Constant):
            return self.code.offset(left, right.signed if operator == "+" else -right.signed)
        if operator in _MIRRORED:
            operator, left, right = _MIRRORED[operator], right, left
        op = _OPERATIONS[operator][2 if isinstance(type, Float) else 0 if is_signed(type) else 1]
        return self.code.compute(op, self.code.int if operator in COMPARISONS else left.type, left, right)

    def _assign(self, node: tree.Assign | tree.Update, is_used: bool) -> ir.Operand:
        if isinstance(node, tree.Assign):
            value, place = self.value(node.value), self.place(node.target)
        else:
            self._updated.append(self.place(node.target))
            value, place = self.value(node.value), self._updated.pop()
        store(self.code, place, value)
        if isinstance(node, tree.Update) and node.gives_old_value:
            return self._old_value
        return extract(self.code, value, place, 0) if place.bit_field and is_used else value

    def _choose(self, node: tree.Conditional, result: Place | None) -> None:
        then, otherwise, end = ir.Block("true"), ir.Block("false"), ir.Block("chosen")
        self.branch(node.test, then, otherwise)
        for block, choice in ((then, node.then), (otherwise, node.otherwise)):
            self.code.start(block)
            if result and (inner := _as_conditional(choice)):  # a whole chain shares one slot
                self._choose(inner, result)
            elif result:
                store(self.code, result, self.value(choice))
            else:
                self.effect(choice)
            self.code.jump(end)
        self.code.start(end)

    def _call(self, node: tree.Call, is_used: bool) -> ir.Operand:
        code = self.code
        arguments = [code.widen(self.value(each), each.type) for each in node.arguments]
        callee = self.value(node.callee)
        called = signature(node.type, [each.type for each in node.arguments], node.named, code.int)
        temp = code.function.new_temp(called.result) if isinstance(called.result, ir.Type) else None
        space = [code.temporary(node.type)] if isinstance(called.result, ir.Aggregate) else []
        code.emit(Op.CALL, callee, *space, *arguments, result=temp, detail=called)
        match node.callee:
            case tree.AddressOf(operand=tree.Name(symbol=Symbol(never_returns=True))):
                code.emit(Op.UNREACHABLE)
            case tree.AddressOf(operand=tree.Name(symbol=Symbol(label="setjmp" | "_setjmp"))):
                code.function.calls_setjmp = True
        if temp and is_used:
            return code.resize(temp, ir_type(node.type), False)
        return space[0] if space else callee


def _is_float(node: Expression) -> bool:
    return isinstance(node.type, Float)


def _as_conditional(node: Expression) -> tree.Conditional | None:
    while isinstance(node, tree.Convert) and type(node.type) is type(node.operand.type) is Pointer:
        node = node.operand
    return node if isinstance(node, tree.Conditional) else None


def _is_old_value(node: Expression) -> bool:
    while isinstance(node, tree.Convert):
        node = node.operand
    return isinstance(node, tree.OldValue)
