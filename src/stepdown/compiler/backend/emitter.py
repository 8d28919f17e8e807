"""Turn trees into machine code by a target's table, with as many registers as that takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepdown.compiler.backend.code import Code, Field, Fragment, Node, Part, Place, Register, leaf
from stepdown.compiler.backend.rules import parse_template
from stepdown.compiler.backend.target import Target
from stepdown.compiler.ir import Address, Op, Type, integer
from stepdown.compiler.memory import size_of
from stepdown.source.text import Span

Hole = Fragment | Part | int


class Emitter:
    """Appends to `codes`. A `Frame` writes its calling convention with these methods."""

    def __init__(self, target: Target, label_numbers: Iterator[int]) -> None:
        self.target = target
        self.word_type = Type(target.model.word_bits)
        self.word_size = size_of(self.word_type, target.model)
        self.codes: list[Code] = []
        self.span: Span | None = None
        self.jump_target = ""
        self.label_numbers = label_numbers

    def new_label(self, hint: str) -> str:
        return self.target.label(hint, next(self.label_numbers))

    def new_register(self, type: Type, is_brief: bool = False) -> Register:
        floats = self.target.floats
        register = Register(floats if floats and type.is_float else self.target.words, type)
        register.is_brief = is_brief
        return register

    def emit(
        self,
        template: str,
        *holes: Hole,
        result: Register | None = None,
        reads: Sequence[Register] = (),
        writes: Sequence[Register] = (),
        is_call: bool = False,
    ) -> Fragment:
        """Add a template's code and give what stands for its result.

        `reads` and `writes` name registers that its last line uses without saying so.
        """
        copies, lines, outcome, extents = parse_template(template)
        filled = {str(index): _as_fragment(hole) for index, hole in enumerate(holes)}
        code, last = Code([], self.span), len(lines) - 1
        for name, extent in extents.items():
            if name in filled:
                for part in filled[name]:
                    if isinstance(part, Register):
                        code.reads[part] = max(min(extent[1], last), code.reads.get(part, 0))
                continue
            part = result if name == "r" and result else self._fill(name)
            filled[name] = [part]
            if isinstance(part, Register):
                code.writes[part] = extent
        for name, index in copies:
            [register] = filled.setdefault(name, [result or ""])
            assert isinstance(register, Register)
            self.copy(register, filled[str(index)])
            code.reads[register] = extents.get(name, (0, 0))[0]
        if lines:
            code.lines = [_expand(line, filled) for line in lines]
            code.reads.update(dict.fromkeys(reads, last))
            code.writes.update(dict.fromkeys(writes, (last, last)))
            code.is_call = is_call
            self.codes.append(code)
        return _expand(outcome, filled)

    def _fill(self, name: str) -> Part:
        if name in ("t", "u", "v"):
            return self.new_register(self.word_type, is_brief=True)
        if name == "f" and self.target.model.double:
            return self.new_register(Type(self.target.model.double.bits, True), is_brief=True)
        if name == "target":
            return self.jump_target
        return self.new_label(name[1:]) if name[0] == "." else Field(name)

    def reduce(self, goal: str, node: Node, result: Register | None = None) -> Fragment:
        """Work out a tree as `goal`, and give what stands for it. That need not be `result`."""
        if goal == "reg" and isinstance(node.leaf, Register):
            return [node.leaf]
        choice = self.target.table.choose(goal, node, self.target.address)
        assert choice, f"no rule makes `{goal}` of {node.op or node.leaf} {node.type}"
        outer_span = self.span
        self.span = (node.instruction and node.instruction.span) or outer_span
        holes = self._fill_holes(choice.holes)
        if result or "{r}" not in choice.template or not node.type:
            fragment = self.emit(choice.template, *holes, result=result)
        elif node.leaf and all(isinstance(each, list) for each in choice.holes):
            fragment = self.make_constant(choice.template, holes, node.type)
        else:
            fragment = self.emit(choice.template, *holes, result=self.new_register(node.type))
        self.span = outer_span
        return fragment

    def _fill_holes(self, holes: list[Fragment | tuple[str, Node]]) -> list[Fragment]:
        last = self.target.table.last
        early = [
            self.reduce(*each) if isinstance(each, tuple) and each[0] not in last else each for each in holes
        ]
        return [self.reduce(*each) if isinstance(each, tuple) else each for each in early]

    def make_constant(self, template: str, holes: list[Fragment], type: Type) -> Fragment:
        """A register that is never worth storing, because the same template can make it again."""
        register, start = self.new_register(type), len(self.codes)
        register.recipe = template, holes
        fragment = self.emit(template, *holes, result=register)
        for code in self.codes[start:]:
            code.fills = register
        return fragment

    def value(self, node: Node) -> Fragment:
        return self.reduce("reg", node)

    def into(self, register: Register, node: Node) -> None:
        """Leave a tree's value in `register`, which the tree itself must not read."""
        fragment = self.reduce("reg", node, register)
        if fragment != [register]:
            self.copy(register, fragment, node.type)

    def copy(self, destination: Register, source: Fragment, type: Type | None = None) -> None:
        """Between two registers, this costs nothing if allocation makes them one."""
        type = type or destination.type
        node = Node(Op.COPY, type, [leaf(self.new_register(type))])
        choice = self.target.table.choose("reg", node, self.target.address)
        assert choice, f"no rule copies {type}"
        self.emit(choice.template, source, result=destination)
        self.codes[-1].is_copy = len(source) == 1 and isinstance(source[0], Register)

    def load(self, address: Node, offset: int = 0, type: Type | None = None) -> Node:
        """The tree that loads a word, or a value of `type`, from `address + offset`."""
        if isinstance(address.leaf, Address):
            address = leaf(address.leaf._replace(offset=address.leaf.offset + offset))
        elif offset:
            address = Node(Op.ADD, address.type, [address, leaf(integer(offset, self.word_type))])
        return Node(Op.LOAD, type or self.word_type, [address])

    def store(self, place: Place, value: Node) -> None:
        self.reduce("effect", Node(Op.STORE, None, [self.address_of(place), value]))

    def jump(self, label: str) -> None:
        self.jump_target = label
        self.reduce("effect", Node(Op.JUMP, None, []))

    def address_of(self, place: Place) -> Node:
        return leaf(Address(place.slot, place.offset, self.word_type))

    def settle(self, node: Node) -> Node:
        """Work a tree out now, and give a leaf that may be used many times."""
        if node.leaf or node.type is None:
            return node
        register = self.new_register(node.type)
        self.into(register, node)
        return leaf(register)

    def load_home(self, register: Register, home: Place) -> None:
        """Load a register from a place that is its own, and to which it can be spilled for nothing."""
        start = len(self.codes)
        self.into(register, self.load(self.address_of(home), type=register.type))
        register.home = home
        for code in self.codes[start:]:
            code.fills = register


def _as_fragment(hole: Hole) -> Fragment:
    return hole if isinstance(hole, list) else [str(hole) if isinstance(hole, int) else hole]


def _expand(pieces: list[str], filled: dict[str, Fragment]) -> Fragment:
    parts: Fragment = []
    for index, piece in enumerate(pieces):
        if index % 2:
            parts += filled.get(piece) or ([] if piece in filled else [Field(piece)])
        elif piece:
            parts.append(piece)
    return parts
