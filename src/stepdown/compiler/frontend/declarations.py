"""Declare variables, functions and typedefs: scope, linkage and storage (C99 6.2, 6.7 and 6.9)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pycparser import c_ast

from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.context import AlreadyReported, Broken, Context, Typedef, ir_name, wrong
from stepdown.compiler.frontend.declarators import alignment, computable, find_tag, require_size, type_of
from stepdown.compiler.frontend.headers import BEYOND_C99, StandardHeader
from stepdown.compiler.frontend.initializers import initialize
from stepdown.compiler.frontend.tree import Linkage, Symbol
from stepdown.compiler.frontend.types import Array, CType, Function, Void, is_variably_modified, size_variable
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span


def declaration(cx: Context, node: c_ast.Decl | c_ast.Typedef) -> None:
    with declaring(cx, node):
        _declaration(cx, node)


@contextmanager
def declaring(cx: Context, node: c_ast.Decl | c_ast.Typedef) -> Iterator[None]:
    """If the declaration is wrong, its name still counts as declared, and its uses draw no message."""
    try:
        yield
    except (Mistake, AlreadyReported):
        cx.array_sizes.clear()
        if node.name:
            cx.scopes[-1].names.setdefault(node.name, Broken(node.coord))
        raise


def _declaration(cx: Context, node: c_ast.Decl | c_ast.Typedef) -> None:
    storage = storage_class(cx, node)
    if not node.name:
        if isinstance(node.type, c_ast.Struct | c_ast.Union) and node.type.decls is None:
            find_tag(cx, node.type, here_only=True)  # `struct tag;` hides an outer one
        type_of(cx, node.type, node.coord)
        return
    mark = len(cx.array_sizes)
    type = type_of(cx, node.type, node.coord)
    _compute_array_sizes(cx, node, type, storage, mark)
    if isinstance(node, c_ast.Typedef):
        _typedef(cx, node.name, Typedef(type, node.coord))
    elif isinstance(type, Function):
        if node.init:
            raise wrong(
                "bad-initializer",
                f"`{node.name}` is a function, which cannot have an initialiser",
                node.coord,
            )
        function(cx, node, type)
    elif node.funcspec:
        raise wrong("bad-storage", f"only a function can be `{node.funcspec[0]}`", node.coord)
    elif not cx.function or storage == "extern":
        _linked_variable(cx, node, type, storage)
    else:
        _local_variable(cx, node, type, storage)


def storage_class(cx: Context, node: c_ast.Decl | c_ast.Typedef) -> str:
    words: list[str] = [word for word in node.storage if word != "_Thread_local"]  # there is one thread
    if len(words) > 1:
        raise wrong("bad-storage", f"a declaration cannot be both `{words[0]}` and `{words[1]}`", node.coord)
    if words and words[0] in ("auto", "register") and not cx.function:
        raise wrong("bad-storage", f"only a local variable can be `{words[0]}`", node.coord)
    return words[0] if words else ""


def _compute_array_sizes(cx: Context, node: c_ast.Node, type: CType, storage: str, mark: int) -> None:
    sizes = computable(cx.take_array_sizes(mark))
    if not is_variably_modified(type):
        return
    span = sizes[0].span if sizes else node.coord
    if not cx.function or storage == "extern" or (storage == "static" and size_variable(type)):
        help = "a `const` variable is not a constant in C; use `#define` or `enum`"
        raise wrong(
            "not-constant", f"`{node.name}` is not local, so its length must be a constant", span, help
        )
    cx.function.steps += [tree.Evaluate(node.coord, each) for each in sizes]
    cx.function.barriers += (tree.Barrier(node.coord, f"the scope of `{node.name}`, whose size varies"),)


def _typedef(cx: Context, name: str, new: Typedef) -> None:
    old = cx.scopes[-1].names.get(name)
    if not (isinstance(old, Typedef) and cx.types.are_compatible(old.type, new.type)):
        cx.declare(name, new)


def function(cx: Context, node: c_ast.Decl, type: Function) -> Symbol:
    storage = storage_class(cx, node)
    if cx.function and storage not in ("", "extern"):
        raise wrong("bad-storage", f"a function declared inside a block cannot be `{storage}`", node.coord)
    if node.name == "main" and isinstance(type.result, Void):  # so that the exit status is 0, and not chance
        type = Function(cx.types.int, type.parameters, type.is_variadic)
    symbol = _link(cx, node.name, type, node.coord, "internal" if storage == "static" else None)
    symbol.is_inline |= "inline" in node.funcspec
    symbol.never_returns |= "_Noreturn" in node.funcspec
    if not cx.function:
        symbol.is_inline_only &= "inline" in node.funcspec and storage != "extern"
    return symbol


def _link(cx: Context, name: str, type: CType, span: Span, linkage: Linkage | None) -> Symbol:
    """Find or make the one symbol that all declarations of a linked name mean.

    A linkage of None is `extern`: that of the visible declaration, or else external (6.2.2).
    """
    old = cx.linked.get(name)
    if old and name in BEYOND_C99 and isinstance(old.span.source, StandardHeader) and not old.first_use:
        cx.scopes[0].names.pop(name, None)
        old = None
    if old is None:
        old = cx.linked[name] = Symbol(name, type, span, ir_name(name), linkage or "external")
    linkage = linkage or (old.linkage if cx.find(name) is old else "external")
    if not cx.types.are_compatible(old.type, type):
        help = "the C library uses this name; choose another" * isinstance(old.span.source, StandardHeader)
        problem = error("conflicting-types", f"`{name}` is declared as `{type}` here", span, help=help)
        raise Mistake(problem.also(old.span, f"but as `{old.type}` here"))
    if linkage != old.linkage:
        problem = error("conflicting-linkage", f"only one declaration of `{name}` is `static`", span)
        raise Mistake(problem.also(old.span, "the other is here"))
    old.type = cx.types.composite(old.type, type)
    cx.declare(name, old, span)
    return old


def _linked_variable(cx: Context, node: c_ast.Decl, type: CType, storage: str) -> None:
    if isinstance(type, Void):
        require_size(cx, type, f"`{node.name}`", node.coord)
    if cx.function and node.init:
        raise wrong(
            "bad-initializer", "an `extern` variable inside a block cannot have an initialiser", node.coord
        )
    linkages: dict[str, Linkage] = {"static": "internal", "": "external"}
    symbol = _link(cx, node.name, type, node.coord, linkages.get(storage))
    symbol.align = max(symbol.align, alignment(cx, node))
    if node.init:
        require_first_definition(symbol, node.coord)
        symbol.initial, symbol.span = [], node.coord
        symbol.initial = initialize(cx, symbol, node.init)
    symbol.is_defined |= storage != "extern" or node.init is not None


def require_first_definition(symbol: Symbol, span: Span) -> None:
    if symbol.initial is not None or symbol.body:
        problem = error("redefined", f"`{symbol.name}` is already defined", span)
        raise Mistake(problem.also(symbol.span, "first defined here"))


def finish_tentative(cx: Context, symbol: Symbol) -> None:
    """At the end of the file, a variable that never got an initialiser must have a size (6.9.2)."""
    if isinstance(symbol.type, Array) and not symbol.type.is_complete and symbol.linkage == "external":
        cx.warn("array-length", f"`{symbol.name}` has no length, so it gets one element", symbol.span)
        symbol.type = Array(symbol.type.element, 1)
    require_size(cx, symbol.type, f"`{symbol.name}`", symbol.span)


def _local_variable(cx: Context, node: c_ast.Decl, type: CType, storage: str) -> None:
    assert cx.function
    span, is_static = node.coord, storage == "static"
    if not (node.init and isinstance(type, Array)):
        require_size(cx, type, f"`{node.name}`", span)
    symbol = Symbol(node.name, type, span, cx.new_label(ir_name(node.name)) if is_static else "")
    symbol.is_defined, symbol.is_register, symbol.is_set = True, storage == "register", node.init is not None
    symbol.align = alignment(cx, node)
    if not is_static and max(symbol.align, type.align) > max(each.align for each in cx.types.named.values()):
        raise wrong(
            "bad-alignment", "the stack is not aligned that strictly; make the variable `static`", span
        )
    cx.declare(node.name, symbol)
    (cx.static_locals if is_static else cx.function.locals).append(symbol)
    if node.init and is_static:
        symbol.initial = initialize(cx, symbol, node.init)
    elif node.init:
        items = initialize(cx, symbol, node.init)
        cx.function.steps.append(tree.Initialize(span, symbol, items))
    elif size_variable(type):
        saved = Symbol("", cx.types.pointer(cx.types.void), span)
        cx.function.steps.append(tree.Allocate(span, symbol, saved))
        cx.function.barriers += (cx.function.barriers[-1]._replace(saved_stack=saved),)
