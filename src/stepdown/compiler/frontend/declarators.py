"""Work out the type that a declaration's specifiers and declarator describe (C99 6.7.2 to 6.7.6)."""

from __future__ import annotations

from pycparser import c_ast

from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.context import AlreadyReported, Context, Scope, Typedef, wrong
from stepdown.compiler.frontend.conversions import convert, integer, integer_constant, size_of
from stepdown.compiler.frontend.layout import Declared, lay_out
from stepdown.compiler.frontend.parser import has_effect
from stepdown.compiler.frontend.tree import Symbol
from stepdown.compiler.frontend.types import (
    Array,
    Bool,
    CType,
    Enum,
    Function,
    Integer,
    Pointer,
    Record,
    Void,
    is_variably_modified,
    size_variable,
)
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_TYPE_PARTS = 1000

# Every way to spell a built-in type, as its words in alphabetical order.
_SPELLINGS = {(name,): name for name in ("void", "_Bool", "char", "float", "double")} | {
    ("double", "long"): "long double",
    ("char", "signed"): "signed char",
    ("char", "unsigned"): "unsigned char",
    **{
        tuple(sorted(f"{sign} {size} {last}".split())): "unsigned " * (sign == "unsigned") + (size or "int")
        for sign in ("", "signed", "unsigned")
        for size in ("short", "", "long", "long long")
        for last in ("", "int")
    },
}


class Prototype(NamedTuple):
    """A parameter list, with all that a function's definition needs of it."""

    type: Function
    scope: Scope
    parameters: list[Symbol]
    array_sizes: list[tree.Expression]


def type_of(cx: Context, node: c_ast.Node, span: Span) -> CType:
    """`span` stands in for nodes that have no place of their own."""
    span = node.coord or span
    type = _described(cx, node, span)
    if type.parts > MAX_TYPE_PARTS:
        raise wrong("too-deep", f"this type is over the limit of {MAX_TYPE_PARTS} parts", span)
    return type


def _described(cx: Context, node: c_ast.Node, span: Span) -> CType:
    match node:
        case c_ast.TypeDecl():
            return _qualified(type_of(cx, node.type, span), node.quals, span)
        case c_ast.IdentifierType():
            return _named_type(cx, node.names, span)
        case c_ast.PtrDecl():
            return _qualified(cx.types.pointer(type_of(cx, node.type, span)), node.quals, span)
        case c_ast.ArrayDecl():
            return _array(cx, type_of(cx, node.type, span), node.dim, span)
        case c_ast.FuncDecl():
            if node.args and isinstance(node.args.params[0], c_ast.ID):
                name = node.args.params[0]
                raise wrong(
                    "unknown-type", f"`{name.name}` needs a type, or is not the name of one", name.coord
                )
            return prototype(cx, node, span).type
        case c_ast.Struct() | c_ast.Union():
            return _record(cx, node)
        case c_ast.Enum():
            return _enum(cx, node)
        case c_ast.TypeOf():
            return operand_type(cx, node.expr)
    return type_of(cx, node.type, span)


def operand_type(cx: Context, node: c_ast.Node) -> CType:
    """The type of an operand that is not evaluated, which may be a type name."""
    if isinstance(node, c_ast.Typename):
        return type_of(cx, node, node.coord)
    return unevaluated(cx, node).type


def unevaluated(cx: Context, node: c_ast.Node) -> tree.Expression:
    outer, cx.is_unevaluated = cx.is_unevaluated, True
    try:
        return cx.expression(node)
    finally:
        cx.is_unevaluated = outer


def alignment(cx: Context, node: c_ast.Decl) -> int:
    """What `_Alignas` asks for."""
    wanted = 1
    for specifier in node.align or ():
        if isinstance(specifier.alignment, c_ast.Typename):
            each = operand_type(cx, specifier.alignment).align
        else:
            each = integer_constant(cx, cx.expression(specifier.alignment), "an alignment")
        if each < 0 or each.bit_count() > 1 or each > cx.types.model.max_object_size:
            raise wrong("bad-alignment", "an alignment must be a power of two", specifier.coord)
        wanted = max(wanted, each)
    return wanted


def static_assertion(cx: Context, node: c_ast.StaticAssert) -> None:
    if not integer_constant(cx, cx.expression(node.cond), "a static assertion"):
        reason = f": {' '.join(node.message.value)}" if node.message else ""
        raise wrong("static-assertion", f"this static assertion fails{reason}", node.cond.coord)


def require_size(cx: Context, type: CType, what: str, span: Span) -> None:
    if isinstance(type, Void | Function):
        raise wrong("incomplete-type", f"{what} cannot have type `{type}`", span)
    if not type.is_complete:
        help = "a structure cannot contain itself, but it can point to its own kind" * (
            type in cx.open_records
        )
        raise wrong("incomplete-type", f"{what} has type `{type}`, whose size is not known", span, help)
    require_room(cx, type.size, span)


def require_room(cx: Context, size: int, span: Span) -> None:
    model = cx.types.model
    if size > model.max_object_size:
        message = f"this takes {size:,} addresses, and the largest object on {model.name} takes"
        raise wrong("too-large", f"{message} {model.max_object_size:,}", span)


def _qualified(type: CType, qualifiers: list[str] | None, span: Span) -> CType:
    if not qualifiers:
        return type
    if "restrict" in qualifiers and not isinstance(type, Pointer | Array):
        raise wrong("bad-qualifier", "only a pointer can be `restrict`", span)
    return type.qualified("const" in qualifiers, "volatile" in qualifiers)


def _named_type(cx: Context, words: list[str], span: Span) -> CType:
    name = _SPELLINGS.get(tuple(sorted(words)))
    if name in cx.types.named:
        return cx.types.named[name]
    if name:
        raise wrong("unsupported-type", f"{cx.types.model.name} has no `{name}`", span)
    if len(words) > 1:
        raise wrong("bad-type", f"`{' '.join(words)}` is not a type", span)
    meaning = cx.find(words[0])
    if isinstance(meaning, Typedef):
        return meaning.type
    if isinstance(meaning, Symbol):
        raise wrong("unknown-type", f"`{words[0]}` is a variable here, not a type", span)
    if not cx.report.errors:
        raise wrong("unknown-type", f"`{words[0]}` is not the name of a type here", span)
    raise AlreadyReported


def _array(cx: Context, element: CType, dimension: c_ast.Node | None, span: Span) -> Array:
    require_size(cx, element, "an array's element", span)
    if dimension is None:
        return Array(element, None)
    size_t = cx.types.size_t
    variable = Symbol("", size_t, span)
    if isinstance(dimension, c_ast.ID) and dimension.name == "*":
        cx.array_sizes.append(tree.OldValue(size_t, dimension.coord))  # `computable` refuses this
        return Array(element, None, variable)
    length = integer(cx, cx.expression(dimension), "an array's length")
    if isinstance(length, tree.Number):
        if length.value < 0:
            raise wrong("bad-array-length", f"an array cannot have {length.value} elements", length.span)
        if not size_variable(element):
            require_room(cx, element.size * int(length.value), length.span)
            return Array(element, int(length.value))
    size = tree.Binary(size_t, span, "*", convert(length, size_t), size_of(cx, element, span))
    cx.array_sizes.append(tree.Assign(size_t, length.span, tree.Name(size_t, span, variable), size))
    return Array(element, None, variable)


def computable(sizes: list[tree.Expression]) -> list[tree.Expression]:
    """The sizes of arrays, where they are about to be worked out."""
    for size in sizes:
        if isinstance(size, tree.OldValue):
            raise wrong("bad-array-length", "only a prototype can leave a length as `*`", size.span)
    return sizes


def type_name(cx: Context, node: c_ast.Node) -> tuple[CType, list[tree.Expression]]:
    """The type, and what must run first to find the sizes of its arrays."""
    mark = len(cx.array_sizes)
    return operand_type(cx, node), computable(cx.take_array_sizes(mark))


def prototype(cx: Context, node: c_ast.FuncDecl, span: Span) -> Prototype:
    result = type_of(cx, node.type, span)
    if isinstance(result, Array | Function):
        raise wrong(
            "bad-type", f"a function cannot return `{result}`", span, "it can return a pointer to one"
        )
    nodes = list(node.args.params) if node.args else []
    if not nodes or isinstance(nodes[0], c_ast.ID):
        return Prototype(Function(result.bare, None), Scope(), [], [])
    is_variadic = isinstance(nodes[-1], c_ast.EllipsisParam)
    mark = len(cx.array_sizes)
    with cx.scope() as scope:
        parameters = [parameter(cx, each, span) for each in nodes[: len(nodes) - is_variadic]]
    for each in parameters:
        if isinstance(each.type, Void) and (each.name or len(nodes) > 1 or each.type is not each.type.bare):
            raise wrong("bad-parameter", "a parameter cannot have type `void`", each.span)
    parameters = [each for each in parameters if not isinstance(each.type, Void)]
    type = Function(result.bare, [each.type.bare for each in parameters], is_variadic)
    return Prototype(type, scope, parameters, cx.take_array_sizes(mark))


def parameter(cx: Context, node: c_ast.Node, span: Span) -> Symbol:
    span = node.coord or span
    declared = type = type_of(cx, node.type, span)
    if isinstance(declared, Array):
        type = _qualified(cx.types.pointer(declared.element), getattr(node.type, "dim_quals", None), span)
        if declared.size_variable and isinstance(node.type, c_ast.ArrayDecl) and not has_effect(node.type):
            cx.array_sizes.pop()  # a pointer has no use for it
    elif isinstance(declared, Function):
        type = cx.types.pointer(declared)
    storage = getattr(node, "storage", [])
    if storage not in ([], ["register"]):
        raise wrong("bad-storage", f"a parameter cannot be `{' '.join(storage)}`", span)
    symbol = Symbol(node.name or "", type, span)
    symbol.is_parameter = symbol.is_set = True
    symbol.is_register, symbol.was_array = bool(storage), isinstance(declared, Array)
    if symbol.name:
        cx.declare(symbol.name, symbol)
    return symbol


def find_tag(cx: Context, node: c_ast.Node, *, here_only: bool) -> Record | Enum:
    """The type that `struct tag` names, which is declared now if it is new."""
    keyword = type(node).__name__.lower()
    name = f"{keyword} {node.name or '{...}'}"
    for scope in reversed(cx.scopes[-1:] if here_only else cx.scopes):
        if found := scope.tags.get(node.name):
            if found.name != name:
                raise wrong("wrong-tag", f"`{node.name}` was declared as `{found}`", node.coord)
            return found
    new = Enum(name, cx.types.model) if keyword == "enum" else Record(name, keyword == "union")
    if node.name:
        cx.scopes[-1].tags[node.name] = new
    return new


def _record(cx: Context, node: c_ast.Struct | c_ast.Union) -> CType:
    if id(node) in cx.definitions:
        return cx.definitions[id(node)]
    record = find_tag(cx, node, here_only=node.decls is not None)
    assert isinstance(record, Record)
    if node.decls is None:
        return record
    if record.is_complete or record in cx.open_records:
        raise wrong("redeclared", f"`{record}` is already defined in this scope", node.coord)
    cx.definitions[id(node)] = record
    cx.open_records.append(record)
    members: list[tuple[Declared, Span]] = []
    for each in node.decls:
        cx.attempt(lambda cx, declaration: members.extend(_members(cx, declaration)), each)
    cx.open_records.pop()
    packing = cx.packed.get(id(node), cx.types.model.max_object_size)
    lay_out(record, [each._replace(align=min(each.align, packing)) for each, _ in members], cx.types.model)
    if id(node) in cx.packed and any(each.bit_width is not None for each, _ in members):
        raise wrong("unsupported", "a packed structure with bit-fields is not supported", node.coord)
    if not node.decls:
        raise wrong("empty-structure", f"`{record}` needs at least one member", node.coord)
    _check_members(record, members)
    require_room(cx, record.size, node.coord)
    return record


def _members(cx: Context, node: c_ast.Node) -> list[tuple[Declared, Span]]:
    if isinstance(node, c_ast.StaticAssert):
        static_assertion(cx, node)
        return []
    span = node.coord or node.bitsize.coord
    type = type_of(cx, node.type, span)
    if (
        not node.name
        and node.bitsize is None
        and (not isinstance(type, Record) or not type.name.endswith("}"))
    ):
        if isinstance(node.type, c_ast.IdentifierType):
            raise wrong("bad-member", "this member has no name", span)
        return []  # it only declares a tag or enumerators
    if is_variably_modified(type):
        raise wrong("bad-member", "a member cannot have a length that is not constant", span)
    if not isinstance(type, Array):
        require_size(cx, type, f"member `{node.name}`", span)
    width = None if node.bitsize is None else _bit_width(cx, node, type)
    return [(Declared(node.name or "", type, max(type.align, alignment(cx, node)), width), span)]


def _bit_width(cx: Context, node: c_ast.Decl, type: CType) -> int:
    width = integer_constant(cx, cx.expression(node.bitsize), "a bit-field's width")
    if not isinstance(type, Integer):
        raise wrong("bad-bit-field", f"a bit-field cannot have type `{type}`", node.bitsize.coord)
    widest = 1 if isinstance(type, Bool) else type.bits
    if not bool(node.name) <= width <= widest:
        raise wrong(
            "bad-bit-field", f"a bit-field of type `{type}` has 1 to {widest} bits", node.bitsize.coord
        )
    return width


def _check_members(record: Record, members: list[tuple[Declared, Span]]) -> None:
    seen: dict[str, Span] = {}
    for number, ((name, type, _, _), span) in enumerate(members, 1):
        if not type.is_complete and (record.is_union or number == 1 or number < len(members)):
            raise wrong(
                "bad-member", "only the last of a structure's members may be an array of no length", span
            )
        for each in [name] if name else type.paths if isinstance(type, Record) else ():
            if each in seen:
                problem = error("redeclared", f"`{record}` already has a member `{each}`", span)
                raise Mistake(problem.also(seen[each], "first declared here"))
            seen[each] = span


def _enum(cx: Context, node: c_ast.Enum) -> CType:
    if id(node) in cx.definitions:
        return cx.definitions[id(node)]
    enum = find_tag(cx, node, here_only=node.values is not None)
    assert isinstance(enum, Enum)
    if node.values is None:
        return enum
    if enum.enumerators:
        raise wrong("redeclared", f"`{enum}` is already defined in this scope", node.coord)
    cx.definitions[id(node)] = enum
    number = -1
    for each in node.values.enumerators:
        number = (
            integer_constant(cx, cx.expression(each.value), "an enumerator") if each.value else number + 1
        )
        enum.is_signed |= number < 0
        type = cx.types.int if cx.types.int.holds(number) else enum
        cx.declare(each.name, tree.Number(type, each.coord, number))
        enum.enumerators[each.name] = number
    for each in node.values.enumerators:
        if not enum.holds(enum.enumerators[each.name]):
            raise wrong(
                "overflow", f"`{each.name}` does not fit in the {enum.bits} bits of an `int`", each.coord
            )
    return enum
