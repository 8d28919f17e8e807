"""The software stack, which `convention.py` describes.

    base + 0 ...    arguments, first to last     (base is B on entry)
                    the return address, if the function calls another
                    variables, then cells for values on their way
    (B)+0 ...       arguments of the calls that this function makes

A `long long` result does not fit in registers. It takes the place of the arguments, and the caller
leaves room if those are too few.
"""

from __future__ import annotations

from stepdown.compiler.backend.code import Bank, Line, Node, Place, Register, leaf, parse_line, parse_lines
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.small import StackFrame
from stepdown.compiler.backend.target import Argument, Parameter
from stepdown.compiler.ir import Op, Signature, Slot, Type

WORDS = Bank(cell="(B)+{}")
FLOATS = Bank(cell="(B)+{}")

WORD_SIZE = 3
IN_REGISTERS = 2 * WORD_SIZE  # the largest result
MAX_DISPLACEMENT = 4095
SMALL_SLOT = 64
MAX_UNCHECKED_FRAME = 128  # it must fit in the stack's margin
ARRAY_OPS = {Op.ALLOCATE, Op.SAVE_STACK, Op.RESTORE_STACK}

COPY_WORDS = (
    "CLEAR A; {.copy}:; STA {t}; ADD {0}; RMO A,X; LDA 0,X; STA (B)+{1},X={t}; "
    "LDA {t}; ADD #3; COMP #{2}; JLT {.copy}"
)


class SicFrame(StackFrame):
    def __init__(self, code: Selector, checks_stack: bool) -> None:
        super().__init__(code)
        self.checks_stack = checks_stack
        self.has_arrays = not ARRAY_OPS.isdisjoint(code.ops)
        self.makes_calls = self.has_arrays or not code.is_leaf
        self.older_arrays = code.new_register(code.word_type)
        self.link = Slot("", WORD_SIZE, 1)
        self.incoming = Slot("", 0, 1)
        self.offsets[self.incoming] = 0

    def enter(self, parameters: list[Parameter]) -> None:
        super().enter(parameters)
        if self.has_arrays:
            self.outgoing = WORD_SIZE
            # A cell that nothing shares, so that it is still good after a `longjmp`.
            self.older_arrays.home = Place(self.code.function.new_slot(WORD_SIZE, 1))
            for name in ("__top_array", "__push_array", "__pop_arrays"):
                self.code.target.symbol(name)
            self.code.into(self.older_arrays, Node(Op.SAVE_STACK, self.code.word_type, []))

    def call(
        self, callee: Node, arguments: list[Argument], signature: Signature, result: list[Register]
    ) -> None:
        code, size = self.code, self.size_of_result(signature)
        self.pass_in_place(arguments, size if size > IN_REGISTERS else 0)
        if name := self.name_of(callee):
            code.emit(f"JSUB {code.target.symbol(name)}", is_call=True)
        else:
            code.emit("JSUB {0}", code.reduce("place", callee), is_call=True)
        if size > IN_REGISTERS:
            stores = [f"LDA (B)+{offset}; STA" for offset in range(0, size, WORD_SIZE)]
        else:
            stores = ["STS", "STA"] if len(result) == 2 else ["STF" if _is_float(signature.result) else "STA"]
        for store, register in zip(stores, result, strict=False):
            code.emit(store + " {r}", result=register)

    def pass_value(self, value: Node, offset: int) -> None:
        self.code.emit(f"ST{self._accumulate(value)} (B)+{offset}")

    def pass_block(self, address: Node, offset: int, size: int) -> None:
        self.code.emit(COPY_WORDS, self.code.value(address), offset, size)

    def _accumulate(self, value: Node) -> str:
        goal = "f" if _is_float(value.type) else "a"
        self.code.reduce(goal, value)
        return goal.upper()

    def leave(self, result: list[Node]) -> list[Register]:
        code = self.code
        if self.has_arrays:
            result = [code.settle(each) for each in result]
            code.reduce("effect", Node(Op.RESTORE_STACK, None, [leaf(self.older_arrays)]))
        if len(result) == 1:
            self._accumulate(result[0])
        elif len(result) == 2:
            high = code.reduce("word", result[0])
            self._accumulate(result[1])
            code.emit("LDS {0}", high)
        elif result:
            self._return_in_memory(result)
        return []

    def _return_in_memory(self, words: list[Node]) -> None:
        """By way of the frame, since the words may come from the arguments that they overwrite."""
        code, offsets = self.code, range(0, len(words) * WORD_SIZE, WORD_SIZE)
        staging = code.function.new_slot(offsets.stop, 1)
        for offset, word in zip(offsets, words, strict=True):
            code.store(Place(staging, offset), word)
        for offset in offsets:
            code.store(Place(self.incoming, offset), code.load(code.address_of(Place(staging, offset))))

    def lay_out(self, slots: list[Slot], preserved: list[Register]) -> None:
        # Large arrays go furthest from B, so that format 3 reaches the rest.
        slots = [self.link] * self.makes_calls + sorted(slots, key=lambda slot: slot.size <= SMALL_SLOT)
        self.size = self.outgoing - self.stack_down(slots, 0)
        self.saved = [("L", self.offsets[self.link])] if self.makes_calls else []

    def prologue(self) -> list[Line]:
        if not self.size:
            return []
        lines = [parse_line(f"LDT #{self.size}", "make the frame"), parse_line("SUBR T,B")]
        if self.checks_stack and (self.makes_calls or self.size > MAX_UNCHECKED_FRAME):
            limit, roomy = self.code.target.symbol("__stack_limit"), self.code.new_label("roomy")
            lines.append(parse_line(f"LDS {limit}", "stop if the stack is full"))
            lines += parse_lines(f"COMPR B,S; JGT {roomy}; SVC 9; {roomy}:")
        return lines + self._move_link("STL")

    def epilogue(self) -> list[Line]:
        pop = f"LDB #(B)+{self.size}" if self.size <= MAX_DISPLACEMENT else f"LDT #{self.size}; ADDR T,B"
        return self._move_link("LDL") + parse_lines(f"{pop}; RSUB" if self.size else "RSUB")

    def _move_link(self, operation: str) -> list[Line]:
        if not self.makes_calls:
            return []
        return [
            Line(operation, self.spell(self.displacement(Place(self.link))), comment="the return address")
        ]

    def displacement(self, place: Place) -> int:
        return self.size + self.offsets[place.slot] + place.offset

    def spell(self, displacement: int) -> str:
        return f"(B)+{displacement}"


def _is_float(type: object) -> bool:
    return isinstance(type, Type) and type.is_float
