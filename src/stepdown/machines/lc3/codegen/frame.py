"""The textbook's activation record, which `convention.py` draws.

A result of several words starts in the usual place, R5+3, and runs on over the arguments; the
caller leaves room if those are too few. So the arguments always start at R5+4, and R6 always comes
back one word lower. A call may change every register but R4, R5 and R6.
"""

from __future__ import annotations

from stepdown.compiler.backend.code import Bank, Line, Node, Place, Register, parse_line, parse_lines
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.small import StackFrame
from stepdown.compiler.backend.target import Argument
from stepdown.compiler.ir import Aggregate, Op, Signature, Slot
from stepdown.machines.lc3.codegen.rules import CHECK_STACK

WORDS = Bank("R0 R1 R2 R7")
R0, R1, R7 = WORDS["R0"], WORDS["R1"], WORDS["R7"]

LINKAGE = 3  # the result, the return address and the caller's R5
FROM_R5 = LINKAGE + 1  # to the first argument
NEAR_LOCALS = 33  # as many as LDR reaches from R5
MAX_SCALAR = 4
MAX_PUSHED = 16  # with a frame that goes unchecked, this must fit in the stack's margin
MAX_UNCHECKED_FRAME = 32

# These take R0 and R1, and keep R2. Each is given with the register that then has the answer.
ARITHMETIC = {
    "__mulsi3": ("__multiply", R0),
    "__divsi3": ("__divide", R0),
    "__modsi3": ("__divide", R1),
    "__udivsi3": ("__divide_unsigned", R0),
    "__umodsi3": ("__divide_unsigned", R1),
    "__ashrsi3": ("__shift_right", R0),
    "__lshrsi3": ("__shift_right_unsigned", R0),
}

COPY_WORDS = (
    "{t} = {0}; ADD {u}, R6, #{1}; LD {v}, =#{2}; {.copy}:; LDR R3, {t}, #0; STR R3, {u}, #0; "
    "ADD {t}, {t}, #1; ADD {u}, {u}, #1; ADD {v}, {v}, #-1; BRp {.copy}"
)


class Lc3Frame(StackFrame):
    def __init__(self, code: Selector, checks_stack: bool) -> None:
        super().__init__(code)
        self.checks_stack = checks_stack
        self.makes_calls = False
        self.result = Slot("", 1, 1)
        self.offsets[self.result] = -1

    def call(
        self, callee: Node, arguments: list[Argument], signature: Signature, result: list[Register]
    ) -> None:
        code, name = self.code, self.name_of(callee)
        if name in ARITHMETIC:
            self._calculate(*ARITHMETIC[name], [each.values[0] for each in arguments], result)
            return
        self.makes_calls = True
        room = max(sum(each.size for each in arguments), self.size_of_result(signature) - 1)
        pushed = room if not code.level and room <= MAX_PUSHED else 0
        if pushed:
            self._push(arguments, room)
        else:
            self.pass_in_place(arguments, room)
        if name:
            code.emit(f"JSR {code.target.symbol(name)}", is_call=True)
        else:
            code.emit("ADD R3, {0}, #0; JSRR R3", code.value(callee), is_call=True)
        for index, register in enumerate(result):
            code.emit("LDR {r}, R6, #{0}", index, result=register)
        code.emit("ADD R6, R6, #{0}", pushed + 1)

    def _calculate(self, name: str, answer: Register, operands: list[Node], result: list[Register]) -> None:
        code = self.code
        for register, operand in zip((R0, R1), [code.settle(each) for each in operands], strict=True):
            code.into(register, operand)
        code.emit(f"JSR {code.target.symbol(name)}", reads=(R0, R1), writes=(R0, R1, R7))
        for register in result:
            code.copy(register, [answer])

    def _push(self, arguments: list[Argument], room: int) -> None:
        """One at a time, as the textbook does. Optimised code keeps room for them in its frame instead."""
        code = self.code
        if spare := room - sum(each.size for each in arguments):
            code.emit("ADD R6, R6, #{0}", -spare)
        for argument in reversed(arguments):
            if argument.size == 1 and not isinstance(argument.type, Aggregate):
                code.emit("ADD R6, R6, #-1; STR {0}, R6, #0", code.value(argument.values[0]))
            else:
                code.emit("ADD R6, R6, #{0}", -argument.size)
                self.pass_one(argument, 0)

    def pass_value(self, value: Node, offset: int) -> None:
        self.code.emit("STR {0}, R6, #{1}", self.code.value(value), offset)

    def pass_block(self, address: Node, offset: int, size: int) -> None:
        self.code.emit(COPY_WORDS, self.code.value(address), offset, size)

    def leave(self, result: list[Node]) -> list[Register]:
        # One template, so that every word is in a register before the first argument is overwritten.
        words = [self.code.value(each) for each in result]
        places = [Place(self.result, index) for index in range(len(words))]
        stores = (f"STR {{{index}}}, R5, #{{{len(words) + index}}}" for index in range(len(words)))
        self.code.emit("; ".join(stores), *words, *places)
        return []

    def lay_out(self, slots: list[Slot], preserved: list[Register]) -> None:
        if sum(slot.size for slot in slots) > NEAR_LOCALS:
            slots = sorted(slots, key=lambda slot: max(slot.size, MAX_SCALAR))
        self.saved = [("R7", -2), ("R5", -3)]
        self.size = self.outgoing - self.stack_down(slots, -LINKAGE)

    def prologue(self) -> list[Line]:
        lines = [
            parse_line("ADD R6, R6, #-3", "room for the result and two links"),
            parse_line("STR R7, R6, #1", "the return address"),
            parse_line("STR R5, R6, #0", "the caller's frame pointer"),
            parse_line("ADD R5, R6, #-1"),
        ]
        if self.size > LINKAGE:
            lines.append(parse_line(f"ADD R6, R6, #{LINKAGE - self.size}", "room for the locals"))
        is_open_ended = self.makes_calls or Op.ALLOCATE in self.code.ops
        if self.checks_stack and (is_open_ended or self.size > MAX_UNCHECKED_FRAME):
            self.code.target.symbol("__stack_limit")
            first, *rest = parse_lines(CHECK_STACK.replace("{.roomy}", self.code.new_label("roomy")))
            lines += [first._replace(comment="stop if the stack is full"), *rest]
        return lines

    def epilogue(self) -> list[Line]:
        if Op.ALLOCATE in self.code.ops or self.size > 16:
            return parse_lines("LDR R7, R5, #2; ADD R6, R5, #1; LDR R5, R6, #0; ADD R6, R6, #2; RET")
        return parse_lines(f"LDR R7, R5, #2; LDR R5, R5, #1; ADD R6, R6, #{self.size - 1}; RET")

    def displacement(self, place: Place) -> int:
        return FROM_R5 + self.offsets[place.slot] + place.offset

    def spell(self, displacement: int) -> str:
        return f"R5{displacement:+}"
