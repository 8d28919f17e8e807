"""gdb's `printf`, which scripts use to log values at a breakpoint. Each value keeps its own width."""

from __future__ import annotations

import re

from stepdown.debugger.errors import Refusal
from stepdown.debugger.expressions import Evaluator
from stepdown.debugger.showing import quote, show
from stepdown.debugger.state import Item
from stepdown.debugger.syntax import Node, unescape
from stepdown.isa.operations import as_float

_CONVERSION = re.compile(r"%(?P<form>[-+ #0]*\d{0,3}(?:\.\d{1,3})?)[hlz]*(?P<letter>.?)", re.DOTALL)


def printf(evaluator: Evaluator, text: str) -> str:
    call = evaluator.parse(f"printf({text})")
    if call.kind != "call" or len(call.operands) < 2 or call.operands[1].kind != "string":
        raise Refusal("`printf` needs a format in quotes", 'as in `printf "%d\\n", count`')
    template, waiting = unescape(call.operands[1].text).decode(errors="replace"), [*call.operands[2:]]

    def convert(found: re.Match[str]) -> str:
        if found["letter"] == "%":
            return "%"
        if not waiting:
            raise Refusal(f"there is no value for `{found[0]}`")
        return _converted(evaluator, waiting.pop(0), found["form"], found["letter"])

    result = _CONVERSION.sub(convert, template)
    if waiting:
        raise Refusal("there are more values than the format uses")
    return result


def _converted(evaluator: Evaluator, node: Node, form: str, letter: str) -> str:
    type, value = evaluator.scalar(evaluator.item(node))
    if type.kind == "float" and letter not in "efg":
        raise Refusal(f"`%{letter}` cannot show a floating-point number", "use `%f`, or a cast")
    match letter:
        case "d" | "i":
            return f"%{form}d" % type.number(value.number)
        case "u" | "o" | "x" | "X":
            return f"%{form}{letter}" % value.number
        case "e" | "f" | "g":
            return f"%{form}{letter}" % as_float(evaluator.double(type, value).number, 64)
        case "p":
            return f"%{form}s" % evaluator.scope.architecture.hex(value.number)
        case "c":
            return f"%{form}s" % quote([value.number], "")
        case "s":
            return f"%{form}s" % show(evaluator, Item(type, value), format="s").text.removeprefix(
                '"'
            ).removesuffix('"')
    raise Refusal(f"`printf` has no conversion `%{letter}`")
