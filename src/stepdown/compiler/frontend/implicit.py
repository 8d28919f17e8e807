"""Declare a function that is called before any declaration of it.

C89 took such a function to return `int`, and GCC still only warns. A guess can pass the wrong bits, so
we borrow the true type from further down the file or from the library. Any other name stays an error.
"""

from __future__ import annotations

from contextlib import suppress

from pycparser import c_ast

from stepdown.compiler.frontend import declarations
from stepdown.compiler.frontend.context import AlreadyReported, Context
from stepdown.compiler.frontend.declarators import prototype
from stepdown.compiler.frontend.headers import advice_to_include
from stepdown.source.diagnostics import Mistake


def declare_callee(cx: Context, callee: c_ast.ID) -> None:
    name = callee.name
    if later := cx.later_names.get(name):
        _declare_early(cx, later)
    elif symbol := cx.library_function(name):
        cx.scopes[0].names[name] = cx.linked.setdefault(name, symbol)
    if cx.find(name) and not name.startswith("__builtin_"):
        message = f"`{name}` is called before it is declared"
        cx.warn("implicit-declaration", message, callee.coord, advice_to_declare(cx, name))


def advice_to_declare(cx: Context, name: str) -> str:
    if later := cx.later_names.get(name):
        return f"it comes later, on line {later.coord.line}; declare it before its first use"
    return advice_to_include(name)


def _declare_early(cx: Context, node: c_ast.Decl) -> None:
    """Does nothing if the declaration needs a type that is itself still to come."""
    if not isinstance(node.type, c_ast.FuncDecl):
        return
    scopes, function = cx.scopes, cx.function
    cx.scopes, cx.function = scopes[:1], None
    with suppress(Mistake, AlreadyReported):
        declarations.function(cx, node, prototype(cx, node.type, node.coord).type)
    cx.scopes, cx.function = scopes, function
