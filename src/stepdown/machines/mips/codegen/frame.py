"""The o32 calling convention, from the System V ABI's MIPS supplement.

Think of the arguments as the members of a structure that starts at the caller's `$sp`. Its first
16 bytes travel in `$a0`-`$a3` instead, though the caller still leaves room for them. Up to two
leading floats travel in `$f12` and `$f14`, unless the function is variadic.

    base + 16 ...   further arguments
    base + 0        room for $a0-$a3       (base is $sp on entry)
                    saved registers
                    variables and spills
    $sp + 0         arguments of the calls that this function makes

Hand-written callers often leave no such room, so we use it only where the ABI forces us to: for
structures and for `...`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepdown.compiler.backend.code import Bank, Line, Node, Place, Register, leaf, parse_line, parse_lines
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.target import Argument, Frame, Parameter
from stepdown.compiler.ir import Address, Aggregate, Op, Signature, Slot, Type, integer
from stepdown.compiler.model import round_up

# $at is the assembler's, $t9 holds the address of a function called through a pointer, and $fp is kept
# for functions with variable-length arrays. A double takes an even register and the odd one after it.
WORDS = Bank("$t0 $t1 $t2 $t3 $t4 $t5 $t6 $t7 $t8 $v1 $v0 $a3 $a2 $a1 $a0", "$s0 $s1 $s2 $s3 $s4 $s5 $s6 $s7")
FLOATS = Bank("$f4 $f6 $f8 $f10 $f16 $f18 $f2 $f0 $f14 $f12", "$f20 $f22 $f24 $f26 $f28 $f30")
ARGUMENTS = [WORDS[f"$a{index}"] for index in range(4)]
FLOAT_ARGUMENTS = [FLOATS["$f12"], FLOATS["$f14"]]
RESULTS = [WORDS["$v0"], WORDS["$v1"]]

WORD = Type(32)
IN_REGISTERS = 16
STACK_ALIGN = 8
MAX_UNROLLED_COPY = 64
SMALL_SLOT = 64

STORES = {Type(32, True): "swc1", Type(64, True): "sdc1"}
STORE_BYTES = {
    1: "sb {0}, {1}({base})",
    2: "sh {0}, {1}({base})",
    3: "sh {0}, {1}({base}); srl {t}, {0}, 16; sb {t}, {2}({base})",
    4: "sw {0}, {1}({base})",
}
COPY_WORDS = (
    "{t} = {0}; addiu {u}, $sp, {1}; {.copy}:; lw {v}, 0({t}); addiu {t}, {t}, 4; sw {v}, 0({u}); "
    "addiu {u}, {u}, 4; addiu {v}, $sp, {2}; bne {u}, {v}, {.copy}"
)


def _is_float(type: Type | Aggregate | None) -> bool:
    return isinstance(type, Type) and type.is_float


def _places(
    items: Sequence[Parameter | Argument], signature: Signature
) -> Iterator[tuple[int, Register | None]]:
    """Each argument's offset, and its floating-point register if it travels in one."""
    offset, floats = 0, FLOAT_ARGUMENTS[:] if signature.named is None else []
    for item in items:
        align = item.type.align if isinstance(item.type, Aggregate) else item.size
        offset = round_up(offset, min(align, STACK_ALIGN))
        if not _is_float(item.type):
            floats.clear()
        yield offset, floats.pop(0) if floats else None
        offset += item.size


def _word_registers(offset: int, size: int) -> list[Register]:
    return ARGUMENTS[offset // 4 : (offset + size) // 4]


def _result_registers(type: Type | Aggregate | None, count: int) -> list[Register]:
    return ([FLOATS["$f0"]] if _is_float(type) else RESULTS)[:count]


class MipsFrame(Frame):
    def __init__(self, code: Selector, is_pic: bool, private: set[str]) -> None:
        super().__init__(code)
        self.is_pic = is_pic
        self.private = private
        self.base = "$fp" if Op.ALLOCATE in code.ops else "$sp"
        self.outgoing = 0 if code.is_leaf else IN_REGISTERS
        self.named_size = 0
        self.result_address: list[Node] = []
        self.global_pointer = code.function.new_slot(4, 4)  # takes room only if a call uses it

    def enter(self, parameters: list[Parameter]) -> None:
        code, signature = self.code, self.code.function.signature
        if isinstance(signature.result, Aggregate):
            address = code.new_register(WORD)
            code.copy(address, [ARGUMENTS[0]])
            self.result_address = [leaf(address)]
        for parameter, (offset, register) in zip(parameters, _places(parameters, signature), strict=True):
            self.named_size = offset + parameter.size
            sources = [register] if register else _word_registers(offset, parameter.size)
            if isinstance(parameter.type, Aggregate) or not sources:
                self.receive(parameter, offset)
            if parameter.slot:
                self._store_parameter(parameter, parameter.slot, sources)
            elif _is_float(parameter.type) and sources and not register:
                for whole in parameter.registers:
                    moves = "mtc1 {0}, {r}; mthc1 {1}, {r}" if len(sources) == 2 else "mtc1 {0}, {r}"
                    code.emit(moves, *sources, result=whole)
            else:
                for destination, source in zip(parameter.registers, sources, strict=False):
                    code.copy(destination, [source])
        if signature.named is not None:
            rest = Slot("", IN_REGISTERS, 4)
            self.offsets[rest] = 0
            for offset in range(self.named_size, IN_REGISTERS, 4):
                code.emit("sw {0}, {1}({base})", ARGUMENTS[offset // 4], Place(rest, offset))

    def _store_parameter(self, parameter: Parameter, slot: Slot, sources: list[Register]) -> None:
        for offset, source in zip(range(0, slot.size, 4), sources, strict=False):
            if source.bank is FLOATS and isinstance(parameter.type, Type):
                template = STORES[parameter.type] + " {0}, {1}({base})"
            else:
                template = STORE_BYTES[min(slot.size - offset, 4)]
            self.code.emit(template, source, Place(slot, offset), Place(slot, offset + 2))

    def call(
        self, callee: Node, arguments: list[Argument], signature: Signature, result: list[Register]
    ) -> None:
        code = self.code
        moves: dict[Register, Node] = {}
        for argument, (offset, register) in zip(arguments, _places(arguments, signature), strict=True):
            self.outgoing = max(self.outgoing, round_up(offset + argument.size, STACK_ALIGN))
            if register:
                moves[register] = code.settle(argument.values[0])
                continue
            for index, value in enumerate(self._pieces(argument, offset)):
                if offset + 4 * index < IN_REGISTERS:
                    moves[ARGUMENTS[offset // 4 + index]] = code.settle(value)
                else:
                    store = STORES.get(value.type or WORD, "sw")
                    code.emit(store + " {0}, {1}($sp)", code.value(value), offset + 4 * index)
        name = callee.leaf.base if isinstance(callee.leaf, Address) and not callee.leaf.offset else None
        if isinstance(name, str) and not self.is_pic:
            jump = f"jal {name}"
        else:
            jump = "jalr $t9"
            if isinstance(name, str) and name not in self.private:
                code.emit(f"lw $t9, %call16({name})($gp)")
            else:
                code.emit("move $t9, {0}", code.value(callee))
        for register, value in moves.items():
            code.into(register, value)
        sources = _result_registers(signature.result, len(result))
        code.emit(jump, reads=list(moves), writes=sources, is_call=True)
        if self.is_pic:
            code.emit("lw $gp, {0}({base})", Place(self.global_pointer))
        for destination, source in zip(result, sources, strict=True):
            code.copy(destination, [source])

    def _pieces(self, argument: Argument, offset: int) -> list[Node]:
        """What is left to put in word registers and on the stack, at steps of a word."""
        code = self.code
        if isinstance(argument.type, Aggregate):
            address, size = code.settle(argument.values[0]), argument.size
            if size > MAX_UNROLLED_COPY:
                size = max(0, IN_REGISTERS - offset)
                source = code.value(Node(Op.ADD, WORD, [address, leaf(integer(size, WORD))]))
                code.emit(COPY_WORDS, source, offset + size, offset + argument.size)
            return [code.load(address, each) for each in range(0, size, 4)]
        if not _is_float(argument.type) or offset >= IN_REGISTERS:
            return argument.values
        whole = code.value(argument.values[0])
        words = [code.new_register(WORD) for _ in range(0, argument.size, 4)]
        for move, word in zip(("mfc1", "mfhc1"), words, strict=False):
            code.emit(move + " {r}, {0}", whole, result=word)
        return [leaf(each) for each in words]

    def leave(self, result: list[Node]) -> list[Register]:
        values = self.result_address or [self.code.settle(each) for each in result]
        registers = _result_registers(self.code.function.signature.result, len(values))
        for register, value in zip(registers, values, strict=True):
            self.code.into(register, value)
        return registers

    def lay_out(self, slots: list[Slot], preserved: list[Register]) -> None:
        names = (
            ["$ra"] * (not self.code.is_leaf)
            + ["$fp"] * (self.base == "$fp")
            + [each.name for each in preserved]
        )
        saves = [Slot(name, size := 8 if _is_float_register(name) else 4, size) for name in names]
        # Large arrays go furthest from $sp, so that 16 bits reach the rest.
        top = self.stack_down(saves + sorted(slots, key=lambda slot: slot.size <= SMALL_SLOT), 0)
        self.saved = [(slot.name, self.offsets[slot]) for slot in saves]
        self.size = round_up(self.outgoing - top, STACK_ALIGN)

    def _transfers(self, word: str, double: str) -> list[Line]:
        return [
            parse_line(f"{double if _is_float_register(name) else word} {name}, {self.size + offset}($sp)")
            for name, offset in self.saved
        ]

    def prologue(self) -> list[Line]:
        lines = parse_lines(f"addiu $sp, $sp, {-self.size}") if self.size else []
        lines += self._transfers("sw", "sdc1")
        if self.global_pointer in self.offsets:
            lines += parse_lines(f"sw $gp, {self.displacement(Place(self.global_pointer))}($sp)")
        return lines + (parse_lines("move $fp, $sp") if self.base == "$fp" else [])

    def epilogue(self) -> list[Line]:
        lines = parse_lines("move $sp, $fp") if self.base == "$fp" else []
        lines += self._transfers("lw", "ldc1")
        return lines + parse_lines(f"addiu $sp, $sp, {self.size}; jr $ra" if self.size else "jr $ra")

    def displacement(self, place: Place) -> int:
        return self.size + self.offsets[place.slot] + place.offset

    def spell(self, displacement: int) -> str:
        return f"{displacement}({self.base})"

    def field(self, name: str) -> str:
        return str(
            {"base": self.base, "varargs": self.size + self.named_size, "outgoing": self.outgoing}[name]
        )


def _is_float_register(name: str) -> bool:
    return name.startswith("$f") and name != "$fp"
