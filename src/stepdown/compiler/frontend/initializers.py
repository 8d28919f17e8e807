"""Match an initialiser to the parts of an object (C99 6.7.8).

Inner braces are optional, and a designator may point anywhere, so one brace-enclosed list is read
with a path of cursors from the list's own object down to the part that comes next:

    struct { int a[2], b; } s = { 1, 2, .a[0] = 3 };      the path at `2` is  s -> a -> [1]
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import prod

from pycparser import c_ast

from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.context import Context, quoted, wrong
from stepdown.compiler.frontend.conversions import as_if_assigned, constant_range, integer_constant
from stepdown.compiler.frontend.declarators import require_room, require_size
from stepdown.compiler.frontend.operators import member_path
from stepdown.compiler.frontend.parser import has_effect, is_range
from stepdown.compiler.frontend.tree import Expression, Item, Symbol
from stepdown.compiler.frontend.types import (
    CHAR_RANK,
    SCALAR,
    Array,
    Bool,
    CType,
    Float,
    Integer,
    Member,
    Record,
    part_type,
    size_variable,
)
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_RANGE = 100_000


class _Part(NamedTuple):
    type: CType
    offset: int
    bit_field: Member | None = None


class _Cursor:
    def __init__(self, type: Array | Record, offset: int) -> None:
        self.type = type
        self.offset = offset
        self.index = 0

    @property
    def is_done(self) -> bool:
        limit = self.type.length if isinstance(self.type, Array) else len(self.type.members)
        return limit is not None and self.index >= limit

    @property
    def part(self) -> _Part:
        if isinstance(self.type, Array):
            return _Part(self.type.element, self.offset + self.index * self.type.element.size)
        member = self.type.members[self.index]
        return _Part(
            part_type(self.type, member.type),
            self.offset + member.offset,
            member if member.bit_width else None,
        )

    def advance(self) -> None:
        type = self.type
        self.index = len(type.members) if isinstance(type, Record) and type.is_union else self.index + 1


def initialize(cx: Context, symbol: Symbol, node: c_ast.Node) -> list[Item]:
    """The items for `symbol`, whose type this completes if it is an array of no length."""
    type, role = symbol.type, f"`{symbol.name}`" if symbol.name else "this literal"
    if size_variable(type):
        message = "a variable-length array cannot have an initialiser"
        help = "even a `const` variable makes the length vary; use `#define` or `enum`"
        raise wrong("bad-initializer", message, node.coord, help)
    if not isinstance(type, Array):
        require_size(cx, type, role, symbol.span)
    role = f"this part of {role}" if isinstance(type, Array | Record) else role
    reader = _Reader(cx, role, may_grow=type if symbol.label and symbol.name else None)
    outer, cx.is_static_initializer = cx.is_static_initializer, bool(symbol.label)
    try:
        length = reader.read(_Part(type, 0), node)
    finally:
        cx.is_static_initializer = outer
    if isinstance(type, Array) and type.length is None:
        symbol.type = Array(type.element, length)
        require_room(cx, symbol.type.size, symbol.span)
    elif reader.items.end > type.size:
        symbol.size = reader.items.end
        require_room(cx, symbol.size, symbol.span)
    items = reader.items
    return [part for item in items for part in _constant_items(item)] if symbol.label else list(items)


def _constant_items(item: Item) -> list[Item]:
    match item.value:
        case tree.Number():
            return [item]
        case tree.Name(symbol=symbol) if symbol.text:
            return [item]
        case tree.Name(symbol=Symbol(name="", initial=list(literal))):
            return [each._replace(offset=item.offset + each.offset) for each in literal]
    base = tree.constant_address(item.value)
    if not base or not base[0] or not base[0].label or item.bit_field or isinstance(item.type, Float | Bool):
        message = f"a static variable starts with a constant, and {quoted(item.value)} is not one"
        raise wrong("not-constant", message, item.value.span, "assign the value inside a function")
    return [item]


class _Items:
    """The values that stand, in the order given. A plain table never goes back, and so is never indexed."""

    def __init__(self) -> None:
        self.end = 0
        self._items: list[Item | None] = []
        self._indexed = 0
        self._numbers: dict[int, dict[int, int]] = {}  # by offset, then by bit or size

    def __iter__(self) -> Iterator[Item]:
        return filter(None, self._items)

    def add(self, item: Item) -> None:
        self._items.append(item)
        if item.offset < self.end:
            self._index()
        self.end = max(self.end, item.offset + item.type.size)

    def clear(self, offset: int, type: CType) -> None:
        covered = range(offset, min(offset + type.size, self.end) if type.is_complete else self.end)
        if covered:
            self._index()
        numbers = self._numbers
        for at in covered if len(covered) < len(numbers) else [each for each in numbers if each in covered]:
            for number in numbers.pop(at, {}).values():
                self._items[number] = None

    def _index(self) -> None:
        for number in range(self._indexed, len(self._items)):
            item = self._items[number]
            if item:
                # A whole aggregate and a later part of it may share an offset, as may bit-fields.
                slot = item.bit_field.bit_offset if item.bit_field else -item.type.size
                numbers = self._numbers.setdefault(item.offset, {})
                if slot in numbers:
                    self._items[numbers[slot]] = None
                numbers[slot] = number
        self._indexed = len(self._items)


class _Reader:
    """`may_grow` is the type of a static variable, whose last member GNU C lets an initialiser lengthen."""

    def __init__(self, cx: Context, role: str, may_grow: CType | None) -> None:
        self._cx = cx
        self._role = role
        self._may_grow = may_grow
        self._union_members: dict[tuple[int, CType], int] = {}
        self.items = _Items()

    def read(self, part: _Part, node: c_ast.Node) -> int:
        """Returns how many elements it covers, for an array."""
        if not isinstance(node, c_ast.InitList):
            expression = self._cx.expression(node)
            if isinstance(part.type, Array) and not _is_whole(part.type, expression):
                raise wrong("bad-initializer", f"an initialiser for `{part.type}` goes in braces", node.coord)
            return self._set(part, expression)
        if not part.bit_field:
            self.items.clear(part.offset, part.type)
        nodes = node.exprs
        if isinstance(part.type, Array | Record):
            is_text = len(nodes) == 1 and isinstance(nodes[0], c_ast.Constant) and nodes[0].type == "string"
            if is_text and isinstance(part.type, Array) and isinstance(part.type.element, Integer):
                return self.read(part, nodes[0])
            return self._read_list(_Cursor(part.type, part.offset), nodes)
        if len(nodes) != 1 or isinstance(nodes[0], c_ast.NamedInitializer):
            raise wrong("bad-initializer", f"`{part.type}` takes one value", node.coord)
        return self.read(part, nodes[0])

    def _read_list(self, root: _Cursor, nodes: list[c_ast.Node]) -> int:
        path, length = [root], 0
        if isinstance(root.type, Array) and isinstance(root.type.element, SCALAR):
            root.index = length = self._read_table(root.type, root.offset, nodes)
        for node in _without_ranges(self._cx, nodes[length:]):
            if isinstance(node, c_ast.NamedInitializer):
                path, node = self._designate(root, node.name), node.expr
            while len(path) > 1 and path[-1].is_done:
                path.pop()
                path[-1].advance()
            if path[-1].is_done:
                raise wrong(
                    "bad-initializer", f"there are more values than `{root.type}` has room for", node.coord
                )
            length = max(length, root.index + 1)
            for cursor in path:
                self._enter(cursor, node)
            if isinstance(node, c_ast.InitList):
                self.read(path[-1].part, node)
            else:
                self._read_without_braces(path, node)
            path[-1].advance()
        return length

    def _read_table(self, type: Array, offset: int, nodes: list[c_ast.Node]) -> int:
        """The plain values that a list of scalars starts with need no path. Returns how many there are."""
        cx, element, count = self._cx, type.element, 0
        for node in nodes[: type.length]:
            if isinstance(node, c_ast.NamedInitializer | c_ast.InitList):
                break
            value = as_if_assigned(cx, cx.expression(node), element, self._role)
            self.items.add(Item(offset + count * element.size, element, value))
            count += 1
        return count

    def _read_without_braces(self, path: list[_Cursor], node: c_ast.Node) -> None:
        expression, part = self._cx.expression(node), path[-1].part
        while isinstance(part.type, Array | Record) and not _is_whole(part.type, expression):
            path.append(_Cursor(part.type, part.offset))
            if path[-1].is_done:
                raise wrong("bad-initializer", f"`{part.type}` has no room for a value", node.coord)
            self._enter(path[-1], node)
            part = path[-1].part
        self._set(part, expression)

    def _designate(self, root: _Cursor, designators: list[c_ast.Node]) -> list[_Cursor]:
        path: list[_Cursor] = []
        for designator in designators:
            type = path[-1].part.type if path else root.type
            if isinstance(designator, c_ast.ID) and isinstance(type, Record):
                indexes = member_path(type, designator.name, designator.coord)
            elif isinstance(designator, c_ast.ArrayDesignator) and isinstance(type, Array):
                indexes = (integer_constant(self._cx, self._cx.expression(designator.expr), "an index here"),)
            else:
                raise wrong("bad-initializer", f"`{type}` has no such part", designator.coord)
            for index in indexes:
                part = path[-1].part if path else _Part(root.type, root.offset)
                assert isinstance(part.type, Array | Record)
                path.append(_Cursor(part.type, part.offset) if path else root)
                path[-1].index = index
                if index < 0 or path[-1].is_done:
                    raise wrong("bad-initializer", f"`{type}` has no element {index}", designator.coord)
        return path

    def _enter(self, cursor: _Cursor, node: c_ast.Node) -> None:
        """A union holds only the member that was given last. A member that grows, grows by whole elements."""
        if isinstance(cursor.type, Array):
            if cursor.type.length is None and isinstance(self._may_grow, Record):
                self.items.end = max(self.items.end, cursor.part.offset + cursor.type.element.size)
            return
        if not (cursor.part.type.is_complete or cursor.type is self._may_grow):
            message = "a member array of no length can be initialised only in a static variable of that type"
            raise wrong("bad-initializer", message, node.coord)
        key = cursor.offset, cursor.type.bare
        if cursor.type.is_union and self._union_members.setdefault(key, cursor.index) != cursor.index:
            self._union_members[key] = cursor.index
            self.items.clear(cursor.offset, cursor.type)

    def _set(self, part: _Part, expression: Expression) -> int:
        type, length = part.type, 0
        if isinstance(type, Array | Record):
            self.items.clear(part.offset, type)
        if isinstance(type, Array):
            assert isinstance(expression.type, Array) and expression.type.length
            length = expression.type.length
            if type.length is not None and length - 1 > type.length:
                raise wrong(
                    "bad-initializer", f"{length - 1} characters do not fit in `{type}`", expression.span
                )
            type = Array(type.element, length if type.length is None else min(length, type.length))
        else:
            expression = as_if_assigned(self._cx, expression, type, self._role)
        self.items.add(Item(part.offset, type, expression, part.bit_field))
        return length


def _without_ranges(cx: Context, nodes: list[c_ast.Node]) -> Iterator[c_ast.Node]:
    for node in nodes:
        yield from _spelt_out(cx, node) if isinstance(node, c_ast.NamedInitializer) else (node,)


def _spelt_out(cx: Context, node: c_ast.NamedInitializer) -> Iterator[c_ast.Node]:
    """GNU C's `[1 ... 2] = x` as `[1] = x, [2] = x`."""
    designators = node.name
    bounds = {
        each: constant_range(cx, each.expr, "an index here")
        for each in designators
        if isinstance(each, c_ast.ArrayDesignator) and is_range(each.expr)
    }
    if not bounds:
        yield node
        return
    if prod(high - low + 1 for low, high in bounds.values()) > MAX_RANGE:
        message = f"this range is over the limit of {MAX_RANGE:,} elements"
        raise wrong("too-large", message, designators[0].coord, "fill the array with a loop")
    if has_effect(node.expr):
        message = "the value for a range cannot call or change anything"
        raise wrong("unsupported", message, node.expr.coord, "put it in a variable first")
    for indexes in product(*(range(low, high + 1) for low, high in bounds.values())):
        chosen = {each: _designator(index, each.coord) for each, index in zip(bounds, indexes, strict=True)}
        yield c_ast.NamedInitializer([chosen.get(each, each) for each in designators], node.expr, node.coord)


def _designator(index: int, span: Span) -> c_ast.ArrayDesignator:
    number = c_ast.Constant("number", str(abs(index)), span)
    return c_ast.ArrayDesignator(c_ast.UnaryOp("-", number, span) if index < 0 else number, span)


def _is_whole(type: Array | Record, expression: Expression) -> bool:
    """Whether one expression initialises all of an aggregate, rather than its first part."""
    given = expression.type
    if isinstance(type, Record):
        return given.bare is type.bare
    if not (isinstance(expression, tree.Name) and expression.symbol.text and isinstance(given, Array)):
        return False
    wanted = type.element
    is_narrow = isinstance(wanted, Integer) and wanted.rank == CHAR_RANK and given.element.name == "char"
    return is_narrow or wanted.bare is given.element.bare
