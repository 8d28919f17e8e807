"""Machine code between selection and writing: lines of assembly with holes for registers and slots."""

from __future__ import annotations

from stepdown.compiler.ir import Address, Constant, Instruction, Op, Slot, Type
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple


class Bank:
    """Registers that can stand for one another. Each kind is listed in order of preference.

    An accumulator machine has none to share out. It gives `cell` instead, the way an operand in
    the frame is written (`"{},X"`), and every value then lives in a frame cell of its own.
    """

    def __init__(self, scratch: str = "", preserved: str = "", cell: str | None = None) -> None:
        self.scratch = [Register(self, name=name) for name in scratch.split()]  # a call may change these
        self.preserved = [Register(self, name=name) for name in preserved.split()]
        self.cell = cell
        self._named = {each.name: each for each in self.scratch + self.preserved}

    def __getitem__(self, name: str) -> Register:
        return self._named[name]


class Register:
    """One of the machine's, if it has a name; else one of any number that allocation must place."""

    __slots__ = ("bank", "home", "is_brief", "name", "recipe", "type")

    def __init__(self, bank: Bank, type: Type = Type(0), name: str = "") -> None:  # noqa: B008
        self.bank = bank
        self.type = type
        self.name = name
        self.is_brief = False  # lives too briefly for spilling it to help
        self.home: Place | None = None  # where it was loaded from, and may be spilled back to
        self.recipe: tuple[str, list[Fragment]] | None = None  # the template that makes this constant


class Place(NamedTuple):
    """Written as a displacement, once the frame is laid out."""

    slot: Slot
    offset: int = 0


class Field(NamedTuple):
    """Written as whatever the frame says, once it is laid out."""

    name: str


Part = str | Register | Place | Field
Fragment = list[Part]


class Code:
    """What one template became. Nothing is ever put between its lines.

    `reads` gives the last line that reads each register, and `writes` the first and last lines
    that mention each register written.
    """

    __slots__ = ("fills", "is_call", "is_copy", "is_return", "lines", "reads", "span", "writes")

    def __init__(self, lines: list[Fragment], span: Span | None) -> None:
        self.lines = lines
        self.span = span
        self.reads: dict[Register, int] = {}
        self.writes: dict[Register, tuple[int, int]] = {}
        self.is_copy = False
        self.is_call = False
        self.is_return = False
        self.fills: Register | None = None  # a register with a home or recipe; needless once it is spilled

    def rename(self, old: Register, new: Register) -> None:
        self.lines = [[new if part is old else part for part in line] for line in self.lines]
        self.reads = {new if each is old else each: line for each, line in self.reads.items()}
        self.writes = {new if each is old else each: lines for each, lines in self.writes.items()}


class CodeBlock:
    """`weight` guesses how often it runs."""

    def __init__(self, label: str, weight: float) -> None:
        self.label = label
        self.weight = weight
        self.codes: list[Code] = []
        self.predecessors: list[CodeBlock] = []
        self.is_target = False


class Node:
    """An IR operation with the operations that only it uses, or a leaf."""

    __slots__ = ("children", "chosen", "instruction", "leaf", "op", "type")

    def __init__(
        self,
        op: Op | None,
        type: Type | None,
        children: list[Node],
        instruction: Instruction | None = None,
        leaf: Constant | Address | Register | None = None,
    ) -> None:
        self.op = op
        self.type = type
        self.children = children
        self.instruction = instruction
        self.leaf = leaf
        self.chosen: dict[str, Choice | None] = {}

    @property
    def number(self) -> int:
        """The signed value of an integer constant."""
        assert isinstance(self.leaf, Constant)
        return self.leaf.signed


def leaf(value: Constant | Address | Register) -> Node:
    return Node(None, value.type, [], leaf=value)


class Choice(NamedTuple):
    """A rule that fits a node: its template, and for each hole its text or the goal and node to fill it."""

    template: str
    holes: list[Fragment | tuple[str, Node]]


class Line(NamedTuple):
    """A finished line of assembly. One with only a comment stands on its own."""

    operation: str = ""
    operands: str = ""
    label: str = ""
    comment: str = ""
    span: Span | None = None


def parse_line(text: str, comment: str = "", span: Span | None = None) -> Line:
    """`name:` is a label, and anything else an operation with its operands."""
    if text.endswith(":"):
        return Line(label=text[:-1], comment=comment, span=span)
    operation, _, operands = text.partition(" ")
    return Line(operation, operands, "", comment, span)


def parse_lines(template: str) -> list[Line]:
    return [parse_line(text.strip()) for text in template.split(";")]
