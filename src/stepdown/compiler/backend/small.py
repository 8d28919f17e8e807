"""What the targets for small machines share.

They pass every argument on the stack. Their assemblers must be told of every imported name, and
their code must be fitted to a short reach. Both need the whole file, so a file is put together at
the end: declarations, code, data.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from stepdown.compiler.backend.code import Line, Node, Place
from stepdown.compiler.backend.reach import END_OF_FUNCTION, Reach
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.target import ESCAPES, Argument, Datum, Frame, Parameter, Target
from stepdown.compiler.ir import Address, Aggregate, Global, Module, Signature, Slot, Type
from stepdown.compiler.memory import size_of

ITEMS_PER_LINE = 6
MAX_UNROLLED_WORDS = 4


class StackFrame(Frame):
    """Every argument travels on the stack, the first at the frame's base."""

    def __init__(self, code: Selector) -> None:
        super().__init__(code)
        self.outgoing = 0  # room at the bottom of the frame for the arguments of its calls
        self._variable_arguments = Slot("", 0, 1)

    @abstractmethod
    def pass_value(self, value: Node, offset: int) -> None:
        """Store a word or a float at this distance from the stack pointer."""

    @abstractmethod
    def pass_block(self, address: Node, offset: int, size: int) -> None: ...

    def enter(self, parameters: list[Parameter]) -> None:
        offset = 0
        for parameter in parameters:
            self.receive(parameter, offset)
            offset += parameter.size
        self.offsets[self._variable_arguments] = offset

    def pass_in_place(self, arguments: list[Argument], least_room: int) -> None:
        offset = 0
        for argument in arguments:
            self.pass_one(argument, offset)
            offset += argument.size
        self.outgoing = max(self.outgoing, offset, least_room)

    def pass_one(self, argument: Argument, offset: int) -> None:
        code, values = self.code, argument.values
        if isinstance(argument.type, Aggregate):
            if argument.size > MAX_UNROLLED_WORDS * code.word_size:
                self.pass_block(values[0], offset, argument.size)
                return
            address = code.settle(values[0])
            values = [code.load(address, each) for each in range(0, argument.size, code.word_size)]
        for index, value in enumerate(values):
            self.pass_value(value, offset + index * code.word_size)

    def name_of(self, callee: Node) -> str:
        """Empty for a call through a pointer."""
        match callee.leaf:
            case Address(str() as name, 0):
                return name
        return ""

    def size_of_result(self, signature: Signature) -> int:
        return size_of(signature.result, self.code.target.model) if isinstance(signature.result, Type) else 0

    def field(self, name: str) -> str:
        return str(
            {"outgoing": self.outgoing, "varargs": self.displacement(Place(self._variable_arguments))}[name]
        )


class SmallTarget(Target):
    """Code for a shared library neither checks the stack nor asks for start-up code: a program owns those."""

    assembly_suffix = ".asm"
    library_folders = ("small",)
    reach: Reach
    dot = "."  # how to spell the dot in the name of a string or a function's static variable

    def __init__(self, is_shared: bool = False) -> None:
        self.is_shared = is_shared
        self._is_exported: dict[str, bool] = {}
        self._mentioned: dict[str, None] = {} if is_shared else {"__start": None}
        self._tables: list[Line] = []

    @abstractmethod
    def heading(self, exports: list[str], imports: list[str]) -> list[Line]: ...

    @abstractmethod
    def repair(self, body: list[Line], level: int) -> list[Line]:
        """Make real instructions of what the rules wrote, apart from literals and far jumps."""

    @abstractmethod
    def jump_table(self, label: str, entries: list[str]) -> list[Line]: ...

    @abstractmethod
    def data(self, variable: Global, data: list[Datum]) -> list[Line]: ...

    def ending(self) -> list[Line]:
        return []

    def symbol(self, name: str) -> str:
        self._mentioned[name] = None
        return name.replace(".", self.dot)

    def begin(self, module: Module, level: int) -> list[Line]:
        self._is_exported = {each.name: each.is_exported for each in module.functions}
        self._is_exported |= {each.name: each.is_exported for each in module.globals}
        return []

    def function(self, frame: Frame, body: list[Line], tables: dict[str, list[str]]) -> list[Line]:
        for label, entries in tables.items():
            self._tables += [Line(), *self.jump_table(label, entries)]
        name = Line(label=self.symbol(frame.code.function.name))
        return [name, *self.repair(body, frame.code.level), END_OF_FUNCTION]

    def variable(self, variable: Global, data: list[Datum]) -> list[Line]:
        return [line._replace(span=variable.span) for line in self.data(variable, data)]

    def finish(self, lines: list[Line]) -> list[Line]:
        end = max((index + 1 for index, line in enumerate(lines) if line is END_OF_FUNCTION), default=0)
        exports = [name for name, is_exported in self._is_exported.items() if is_exported]
        imports = [name for name in self._mentioned if name not in self._is_exported]
        code = self.reach.fit(lines[:end])
        return [*self.heading(exports, imports), *code, *self._tables, *lines[end:], *self.ending()]

    def format(self, line: Line) -> str:
        label = f"{line.label}:" if line.label else ""
        return f"{label:7} {line.operation:7} {line.operands}".rstrip()


def listing(directive: str, items: Sequence[str], comma: str = ", ") -> Iterator[Line]:
    for start in range(0, len(items), ITEMS_PER_LINE):
        yield Line(directive, comma.join(items[start : start + ITEMS_PER_LINE]))


def escaped_text(characters: Sequence[int]) -> str:
    """As it is written between double quotes, or nothing if that would not be readable."""
    is_text = all(ord(" ") <= each <= ord("~") or each in ESCAPES for each in characters)
    return bytes(characters).decode().translate(ESCAPES) if is_text else ""
