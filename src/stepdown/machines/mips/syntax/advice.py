"""Work out what the author meant by a line that does not assemble. Imported only when one does not."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from stepdown.assembler.expressions import Name
from stepdown.assembler.tokens import Cursor, Token
from stepdown.isa.values import Register
from stepdown.machines.mips.dialects import bare_code
from stepdown.machines.mips.instructions import INSTRUCTIONS
from stepdown.machines.mips.syntax.instructions import is_mnemonic, pseudo_names
from stepdown.machines.mips.syntax.operands import WRITTEN_PARTS
from stepdown.machines.mips.syntax.scanner import Statement, span_of
from stepdown.machines.mips.syntax.unit import REGISTERS, Unit
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import Diagnostic, Report, error, warning
from stepdown.source.suggest import closest, did_you_mean
from stepdown.source.text import Source, Span

MAX_UNDEFINED_NAMES = 20

# What other processors call it, and what people guess.
_MEANT = {
    "mov": "move",
    "movi": "li",
    "ldi": "li",
    "lea": "la",
    "ldr": "lw",
    "load": "lw",
    "str": "sw",
    "store": "sw",
    "jmp": "j",
    "jump": "j",
    "goto": "j",
    "br": "b",
    "call": "jal",
    "bl": "jal",
    "ret": "jr $ra",
    "return": "jr $ra",
    "je": "beq",
    "jne": "bne",
    "jz": "beqz",
    "jnz": "bnez",
    "bz": "beqz",
    "bnz": "bnez",
    "bneq": "bne",
    "blte": "ble",
    "bgte": "bge",
    "cmp": "slt",
    "muli": "mul",
    "multi": "mul",
    "divi": "div",
    "imul": "mul",
    "shl": "sll",
    "shr": "srl",
    "sla": "sll",
    "slli": "sll",
    "srli": "srl",
    "srai": "sra",
    "mv": "move",
    "ecall": "syscall",
    "int": "syscall",
    "inc": "addi",
    "dec": "addi",
    "move.s": "mov.s",
    "move.d": "mov.d",
}
_FAMILIES = {"t": "$t0 to $t9", "s": "$s0 to $s7", "a": "$a0 to $a3", "v": "$v0 and $v1", "f": "$f0 to $f31"}


# Statements


def lacks_colon(tokens: Statement, words: Collection[str]) -> bool:
    first = tokens[0]
    if first.kind != "name" or first.text[0] in ".$" or _text_before(first).endswith((";", ":")):
        return False
    if len(tokens) == 1:
        return not _mnemonic_like(first.text, words) and not _is_later_macro(first)
    return (is_mnemonic(tokens[1].text.lower()) and len(tokens) != 2) or tokens[1].text.lower() in (
        *words,
        "syscall",
    )


def code_in_data(unit: Unit, span: Span) -> Diagnostic:
    """MARS drops such a line without a word. If no `.text` follows, it was surely forgotten."""
    message = f"this instruction is in `{unit.section.name}`, where it cannot run"
    if unit.dialect.drops_code_in_data and _last_text_directive(span.source) > span.end:
        return warning("code-in-data", f"{message}; it is ignored", span, help="put `.text` before it")
    return error("code-in-data", message, span, help="put `.text` before it")


@lru_cache(maxsize=1)
def _last_text_directive(source: Source) -> int:
    return bare_code(source).rfind(".text")


def missing_colon(label: Token) -> Diagnostic:
    message = f"`{label.text}` is not an instruction; as a label it needs a colon"
    return error("missing-colon", message, label.span, help=f"write `{label.text}:`")


def unknown_statement(unit: Unit, tokens: Statement, words: Collection[str]) -> Diagnostic:
    kind, text, span = first = tokens[0]
    if _text_before(first).endswith(";"):
        message = "`;` begins another statement, and this is not one"
        return error("syntax", message, span_of(tokens), help="a comment begins with `#`")
    if kind == "name" and text[0] == "." and len(text) > 1:
        help = did_you_mean(text, words)
        rule = unit.dialect.unknown_directives
        if rule == "refused" or (unit.strict and rule == "refused if strict"):
            return error("unknown-directive", f"there is no directive `{text}`", span, help=help)
        return warning(
            "unknown-directive", f"there is no directive `{text}`; the line is ignored", span, help=help
        )
    if kind != "name" or text[0] == "$":
        help = "data needs a directive before it, such as `.word` or `.asciiz`"
        return _odd_token(first) or error(
            "syntax",
            f"expected an instruction or a directive, found `{text}`",
            span,
            help=help if kind in ("number", "string", "character") else "",
        )
    if len(tokens) > 2 and any(token.text == ":" for token in tokens[1:4]):
        label = span_of(tokens, 0, [token.text for token in tokens].index(":") - 1)
        return error("bad-label", "a label is one word, of letters, digits, `_` and `.`", label)
    if f".{text.lower()}" in words:
        return error("unknown-instruction", "a directive begins with a dot", span, help=f"write `.{text}`")
    guess = _mnemonic_like(text, words)
    help = f"did you mean `{guess}`?" if guess else ""
    if _is_later_macro(first):
        help = "a macro must be defined before it is used"
    elif is_mnemonic(text.partition("$")[0]):
        help = f"put a space after `{text.partition('$')[0]}`"
    return error("unknown-instruction", f"there is no instruction `{text}`", span, help=help)


def _is_later_macro(name: Token) -> bool:
    return bool(re.search(rf"\.macro[ \t]+{re.escape(name.text)}\b", name.span.source.text[name.span.end :]))


def _mnemonic_like(text: str, words: Collection[str]) -> str | None:
    known = [*INSTRUCTIONS.by_mnemonic, *pseudo_names(), *words]
    return _MEANT.get(text.lower()) or closest(text, (name for name in known if name[0] != "."))


def _text_before(token: Token) -> str:
    span = token.span
    return span.source.text[max(0, span.start - 80) : span.start].rstrip(" \t")


# Tokens


def _odd_token(token: Token) -> Diagnostic | None:
    kind, text, span = token
    if kind == "unclosed":
        what = "comment has no closing `*/`" if text[0] == "/" else "string has no closing quote"
        help = (
            ""
            if text[0] == "/"
            else "a string ends on the line where it begins; write `\\n` for a line break"
        )
        return error("unclosed", f"this {what}", span._replace(end=span.start + 1), help=help)
    if kind == "percent" and f"${text[1:]}" in REGISTERS:
        return error("bad-register", "registers begin with `$`, not `%`", span, help=f"write `${text[1:]}`")
    if kind == "percent" and span.call:
        return error("syntax", f"this macro has no parameter `{text}`", span)
    if kind == "percent":
        help = f"the operators are {', '.join(WRITTEN_PARTS)}, each followed by a value in brackets"
        return error("syntax", f"`{text}` is neither a macro's parameter nor an operator", span, help=help)
    if text in ("'", "‘", "’"):
        help = "single quotes hold one character; a string takes double quotes"
        return error("syntax", "this is not a character", span, help=help)
    if text in ("[", "]"):
        return error("syntax", "MIPS has no square brackets", span, help="an address is written `4($sp)`")
    if kind == "other" and not (text.isascii() and text.isprintable()):
        name = unicodedata.name(text[0], "a character that is not text").lower()
        return error("syntax", f"stray U+{ord(text[0]):04X} ({name}) outside a string or comment", span)
    return None


def not_a_value(cursor: Cursor) -> Diagnostic:
    token, help = cursor.peek(), ""
    if token.text in REGISTERS:
        help = "the assembler cannot know what a register will hold; use an instruction to compute with it"
    elif token.kind == "string":
        help = "a character takes single quotes; a string goes after `.asciiz`, with a label"
    elif token.kind == "end" and "#" in token.span.source.text[token.span.start : token.span.start + 3]:
        help = "`#` begins a comment; a number needs nothing before it"
    return _odd_token(token) or cursor.unexpected("a number or a label", help).diagnostic


def not_a_string(cursor: Cursor) -> Diagnostic:
    help = 'a quote inside a string is written `\\"`' if cursor.peek(-1).kind == "string" else ""
    return _odd_token(cursor.peek()) or cursor.unexpected("a string in double quotes", help).diagnostic


def bad_base(cursor: Cursor, register: Register | None) -> Diagnostic:
    token = cursor.peek()
    if register and register.group == "general":
        cursor.take()
        help = "an offset goes before the bracket: `4($sp)`" if cursor.peek().text in ("+", "-", ",") else ""
        return cursor.unexpected("`)`", help).diagnostic
    misspelt = token.kind == "name" and not register and bad_register(Name(token.text, token.span))
    help = "the form is `offset($register)`, where the offset is a number or a label"
    return _odd_token(token) or misspelt or cursor.unexpected("an integer register", help).diagnostic


def bad_register(name: Name) -> Diagnostic | None:
    text = name.name
    if f"${text}" in REGISTERS:
        return error("bad-register", "a register begins with `$`", name.span, help=f"write `${text}`")
    if text[0] != "$":
        return None
    bare = text[1:].lower()
    lookalike = "$" + bare[:1].replace("o", "0") + bare[1:].replace("o", "0").replace("l", "1")
    if lookalike in REGISTERS:
        help = f"did you mean `{lookalike}`, with a digit?"
    elif bare in ("hi", "lo"):
        help = f"read it with `mf{bare}`"
    elif re.fullmatch(r"r?\d+", bare):
        help = (
            f"write `${bare[1:]}`"
            if f"${bare[1:]}" in REGISTERS and bare[0] == "r"
            else "the numbers run from $0 to $31"
        )
    elif bare[:1] in _FAMILIES and bare[1:].isdecimal():
        help = f"there are {_FAMILIES[bare[0]]}"
    else:
        help = did_you_mean(text, (each for each in REGISTERS if each.islower())) if len(text) > 3 else ""
    return error("bad-register", f"there is no register `{text}`", name.span, help=help)


def unknown_dollar_name(name: Name) -> Diagnostic:
    register = bad_register(name) if name.name[1:2] != "L" and len(name.name) < 7 else None
    return register or error("undefined-symbol", f"`{name.name}` is not defined", name.span)


# The whole program


def with_undefined_names(modules: list[ObjectFile]) -> list[Diagnostic]:
    """A failed program's diagnostics, with the misspelt labels that the linker will not get to report."""
    defined = {name for module in modules for name, symbol in module.symbols.items() if symbol.is_defined}
    diagnostics: list[Diagnostic] = []
    for module in modules:
        report = Report()
        report.extend(module.diagnostics)
        missing = [symbol for name, symbol in module.symbols.items() if name not in defined]
        is_whole = not any(each.code.startswith(("include", "unclosed")) for each in module.diagnostics)
        for symbol in missing[:MAX_UNDEFINED_NAMES] if is_whole else ():
            help = did_you_mean(symbol.name, sorted(defined))
            if help:  # any other may be in a library
                report.add(
                    error("undefined-symbol", f"`{symbol.name}` is not defined", symbol.span, help=help)
                )
        diagnostics += report.diagnostics
    return diagnostics
