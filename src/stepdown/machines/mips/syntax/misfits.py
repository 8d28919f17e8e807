"""Say why no form of an instruction takes the operands that it was given, and what would."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from stepdown.machines.mips.syntax.advice import bad_register
from stepdown.machines.mips.syntax.encoding import Slot
from stepdown.machines.mips.syntax.expansion import HOLES, fits
from stepdown.machines.mips.syntax.instructions import Forms, is_mnemonic
from stepdown.machines.mips.syntax.operands import Operand, plain_name
from stepdown.machines.mips.syntax.scanner import Statement, span_of
from stepdown.source.diagnostics import Diagnostic, error
from stepdown.tuples import NamedTuple

_EXAMPLES = {
    "rd": "$t0",
    "own": "$t0",
    "rs": "$t1",
    "rt": "$t2",
    "base": "$sp",
    "index": "$t1",
    "control": "$12",
    "fd": "$f0",
    "fs": "$f2",
    "ft": "$f4",
    "fr": "$f6",
    "real": "1.5",
    "address": "4($sp)",
    "any": "$t1",
    **dict.fromkeys(("label", "target", "place", "name", "symbol"), "label"),
}


class Want(NamedTuple):
    name: str
    fits: Callable[[Operand], bool]
    wants: str
    has_base: bool


def _fits_slot(slot: Slot, operand: Operand) -> bool:
    return slot.read(operand) is not None and (slot.base is None) == (operand.base is None)


def _shapes(forms: Forms) -> list[list[Want]]:
    real = [
        [Want(s.name, partial(_fits_slot, s), s.wants, bool(s.base)) for s in form.slots]
        for form in forms.real
    ]
    return real + [
        [Want(name, partial(fits, name, base), HOLES[name].wants, bool(base)) for name, base in form.holes]
        for form in forms.pseudo
    ]


def bad_operands(
    tokens: Statement, written: Forms, operands: list[Operand], unfit: Forms, given: list[Operand]
) -> Diagnostic:
    """`unfit` and `given` are the step that failed; they differ from what was written inside an expansion."""
    mnemonic = tokens[0].text.lower()
    is_short = len(given) > len(operands) and given[-1].register is None and given[-1].number is None
    shapes = [shape for shape in _shapes(unfit) if len(shape) == len(given)]
    main = _shapes(written)[0]
    if not main and _is_unmarked_comment(operands):
        return _wrong_count(mnemonic, tokens, [main], operands)
    if not shapes or (is_short and len(main) > len(operands)):
        return _wrong_count(mnemonic, tokens, _shapes(written), operands)
    misses = [[i for i, want in enumerate(shape) if not want.fits(given[i])] for shape in shapes]
    nearest = min((each for each in misses if each), key=len, default=[0])
    position = nearest[0]
    operand = given[position]
    rivals = [shape[position] for shape, each in zip(shapes, misses, strict=True) if each == nearest]
    wants = dict.fromkeys(
        "an address" if want.has_base else want.wants for want in rivals if want.name != "0"
    )
    if "a number" in wants or "a label" in wants:
        wants = {want: None for want in wants if not want.startswith("a number from")}
    wanted = " or ".join(wants) or "something else"
    name = plain_name(operand)
    if name and "register" in wanted and (misspelt := bad_register(name)):
        return misspelt
    if operand.number is not None and not operand.part and not operand.base and "a number from" in wanted:
        message = f"{operand.number} is out of range: here `{mnemonic}` takes {wanted}"
        return error("out-of-range", message, operand.span)
    message = f"here `{mnemonic}` takes {wanted}, not {_described(operand)}"
    help = _remedy(mnemonic, operand, wanted) or f"for example: `{_example(mnemonic, main)}`"
    return error("bad-operand", message, operand.span, help=help)


def _is_unmarked_comment(operands: list[Operand]) -> bool:
    return all(plain_name(each) and each.is_address for each in operands)


def _wrong_count(
    mnemonic: str, tokens: Statement, shapes: list[list[Want]], operands: list[Operand]
) -> Diagnostic:
    main, most = shapes[0], max(map(len, shapes))
    wants = ["an address" if want.has_base else want.wants.partition(" from")[0] for want in main]
    listed = f"{', '.join(wants[:-1])} and {wants[-1]}" if len(wants) > 1 else "".join(wants) or "no operands"
    span = operands[most].span if len(operands) > most else span_of(tokens)
    if mnemonic.endswith("z") and is_mnemonic(mnemonic[:-1]) and len(operands) == 3:
        help = f"`{mnemonic}` compares with zero; to compare two values, use `{mnemonic[:-1]}`"
    elif len(operands) > most and _is_unmarked_comment(operands[most:]):
        help = "a comment begins with `#`"
    elif len(operands) <= most and re.match(r"[ \t,]*#-?\d", span.source.text[span.end : span.end + 20]):
        help = "`#` begins a comment; a number needs nothing before it"
    else:
        help = f"for example: `{_example(mnemonic, main)}`"
    count = f"{len(operands)} operand{'s' * (len(operands) != 1)}"
    return error("operand-count", f"`{mnemonic}` takes {listed}, but has {count}", span, help=help)


def _example(mnemonic: str, shape: list[Want]) -> str:
    operands = ("4($sp)" if want.has_base else _EXAMPLES.get(want.name, "4") for want in shape)
    return f"{mnemonic} {', '.join(operands)}".strip()


def _described(operand: Operand) -> str:
    if operand.base:
        return "an address with a register in it" if operand.register is None else "two registers"
    if operand.register:
        return "a floating-point register" if operand.register.group == "float" else "an integer register"
    if operand.real is not None:
        return "a fraction"
    return "a label" if operand.is_address else "a number"


def _remedy(mnemonic: str, operand: Operand, wanted: str) -> str:
    text, register = operand.span.text, operand.register
    if register and operand.base:
        return "the offset must be a number or a label; add the two registers first"
    if register and "an address" in wanted:
        return f"for the address held in {text}, write `({text})`"
    if register and mnemonic in ("li", "la") and "register" not in wanted:
        return "to copy a register, use `move`"
    if (
        register
        and "number" in wanted
        and is_mnemonic(plain := mnemonic.replace("i", ""))
        and plain != mnemonic
    ):
        return f"with a register there, use `{plain}`"
    if register and register.group == "float" and "a register" in wanted:
        twin = {"move": "mov.s", "lw": "l.s", "sw": "s.s", "ld": "l.d", "sd": "s.d"}.get(
            mnemonic, f"{mnemonic}.s"
        )
        return f"for floats, use `{twin}`" if is_mnemonic(twin) else "`mfc1` copies it to an integer register"
    if register and "floating-point" in wanted:
        return "`mtc1` copies an integer register to a floating-point one"
    if operand.real is not None:
        return "keep it in memory with `.float` or `.double`, and load it with `l.s` or `l.d`"
    if "a register" in wanted and operand.is_value:
        load = "lw" if operand.base else "li" if not operand.is_address else "la"
        return f"use `{load}`" if mnemonic == "move" else f"put it in a register first, with `{load}`"
    return ""
