"""gdb's `printf`, which scripts use to log values at a breakpoint. Each value keeps its own width."""

from __future__ import annotations

import re

from stepdown.debugger.errors import Refusal
from stepdown.debugger.expressions import Evaluator
from stepdown.debugger.showing import spelt, string_codes
from stepdown.debugger.syntax import Node, unescape
from stepdown.isa.operations import as_float

MAX_STRING = 4096

_AS_THEY_ARE = "\n\t\\"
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
    if letter == "s":
        return f"%{form}s" % _string(evaluator, node)
    type, value = evaluator.scalar(evaluator.item(node))
    if letter in tuple("eEfFgG"):
        return f"%{form}{letter}" % as_float(evaluator.double(type, value).number, 64)
    if type.kind == "float":
        raise Refusal(f"`%{letter}` cannot show a floating-point number", "use `%f`, or a cast")
    match letter:
        case "d" | "i":
            return f"%{form}d" % type.number(value.number)
        case "u" | "o" | "x" | "X":
            return _unsigned(value.number, form, letter)
        case "p":
            return f"%{form}s" % evaluator.scope.architecture.hex(value.number)
        case "c":
            return f"%{form}s" % spelt([value.number], _AS_THEY_ARE)
    raise Refusal(f"`printf` has no conversion `%{letter}`")


def _unsigned(number: int, form: str, letter: str) -> str:
    """Python would give it a sign, `0o` for C's `0`, and a prefix even when it is zero."""
    form = re.sub("[+ ]", "", form)
    if "#" in form and number and letter == "o":
        width, _, digits = form.replace("#", "").partition(".")
        form = f"{width}.{max(int(digits or 0), len(f'{number:o}') + 1)}"
    return f"%{form if number else form.replace('#', '')}{letter}" % number


def _string(evaluator: Evaluator, node: Node) -> str:
    if node.kind == "string":
        return unescape(node.text).decode(errors="replace")
    type, address = evaluator.scalar(item := evaluator.item(node))
    if type.kind == "float":
        raise Refusal("`%s` needs a string or its address")
    if type.kind == "pointer" and not address.number and not item.is_label:
        return "(null)"
    codes = string_codes(evaluator, address.number, MAX_STRING + 1)
    return spelt(codes[:MAX_STRING], _AS_THEY_ARE) + "..." * (len(codes) > MAX_STRING)
