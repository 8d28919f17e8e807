"""The macro processor of the book's chapter 4. It works on text, before the assembler sees it.

    WAIT   MACRO  &DEV,&TRIES=3       FIRST  WAIT  F1      FIRST
    $LOOP  TD     =X'&DEV'                            ->   $AALOOP  TD   =X'F1'
           JEQ    $LOOP                                             JEQ  $AALOOP
           MEND

Definitions and calls alternate in one pass, so a body can call macros and define them.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator

from stepdown.assembler.expressions import Name, Sum, evaluate
from stepdown.machines.sic.syntax import operands
from stepdown.machines.sic.syntax.lines import NO_OPERAND, OPTIONAL, QUOTED, Line, Reader, Statement
from stepdown.source.diagnostics import BuildError, Mistake, Report, error
from stepdown.source.suggest import did_you_mean
from stepdown.tuples import NamedTuple

MAX_DEPTH = 100
MAX_ROUNDS = 10_000  # of WHILE, in one call
MAX_EXPANDED_LINES = 200_000
MAX_LINE_LENGTH = 4096

_PARAMETER = r"%NITEMS\(&(?P<list>\w+)\)|&(?P<name>\w+)(?:\[(?P<index>[^\]]*)\])?(?:->)?"
_CONDITION = r"(?i)\((.*?)\s(EQ|NE|LT|LE|GT|GE)\b(.*)"
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_CLOSERS = {"MACRO": "MEND", "IF": "ENDIF", "ELSE": "ENDIF", "WHILE": "ENDW"}
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "EQ": operator.eq,
    "NE": operator.ne,
    "LT": operator.lt,
    "LE": operator.le,
    "GT": operator.gt,
    "GE": operator.ge,
}


class Macro(NamedTuple):
    """`partner` leads from each MACRO, IF, ELSE and WHILE in the body to its end, and from ENDW back."""

    name: Name
    defaults: dict[str, str]
    body: list[Statement]
    partner: dict[int, int]


class MacroProcessor:
    """`statements` is the program after expansion. A call leaves its label there, and nothing else."""

    def __init__(self, reader: Reader, report: Report) -> None:
        self.reader = reader
        self.report = report
        self.macros: dict[str, Macro] = {}
        self.statements: list[Statement] = []
        self._calls = self._lines = self._depth = 0

    def process(self, lines: Iterable[Line]) -> None:
        rest = iter(lines)
        for line in rest:
            statement = self.reader.read(line)
            if statement.mnemonic == "MACRO":
                self._define(statement, rest)
            elif statement.mnemonic in self.macros:
                self._call(statement)
            else:
                self.statements.append(statement)

    # Definitions

    def _define(self, header: Statement, rest: Iterable[Line]) -> None:
        body: list[Statement] = []
        depth = 1
        for line in rest:
            statement = self.reader.read(line, in_macro=True)
            depth += (statement.mnemonic == "MACRO") - (statement.mnemonic == "MEND")
            if not depth:
                break
            body.append(statement)
        else:
            raise BuildError(error("unclosed-macro", "this MACRO has no MEND", header.span))
        if header.label is None:
            self.report.add(error("missing-label", "MACRO needs the macro's name as its label", header.span))
            return
        try:
            macro = Macro(header.label, _parameters(header), body, _pair_up(body))
        except Mistake as mistake:
            raise BuildError(*self.report.diagnostics, mistake.diagnostic) from None
        self.macros[macro.name.name.upper()] = macro
        self.reader.operands[macro.name.name.upper()] = OPTIONAL if macro.defaults else NO_OPERAND

    # Calls

    def _call(self, call: Statement) -> None:
        macro, stub = self.macros[call.mnemonic], Statement(call.line)
        stub.label, stub.is_call = call.label, True
        self.statements.append(stub)
        if self._depth >= MAX_DEPTH:
            message = f"macro calls may be nested {MAX_DEPTH} deep"
            raise BuildError(error("too-deep", message, call.span, help="does a macro call itself for ever?"))
        self._calls += 1
        lines: list[Line] = []
        try:
            lines.extend(self._expand(macro, _Expansion(call, macro, _tag(self._calls - 1))))
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
        self._depth += 1
        self.process(lines)
        self._depth -= 1

    def _expand(self, macro: Macro, expansion: _Expansion) -> Iterator[Line]:
        """Inner calls cannot change this one's variables, so they wait, and an endless loop is soon found."""
        index = rounds = 0
        while index < len(macro.body):
            statement, last = macro.body[index], index
            if statement.mnemonic in ("IF", "WHILE"):
                last = index if expansion.holds(statement) else macro.partner[index]
            elif statement.mnemonic == "ELSE":
                last = macro.partner[index]
            elif statement.mnemonic == "ENDW":
                last, rounds = macro.partner[index] - 1, rounds + 1
                if rounds > MAX_ROUNDS:
                    message = f"this has gone round {MAX_ROUNDS:,} times, the most that one call may"
                    span = macro.body[last + 1].span._replace(call=expansion.call)
                    raise BuildError(error("too-large", message, span, help="does SET change its variable?"))
            elif statement.mnemonic == "SET":
                expansion.set(statement)
            elif statement.mnemonic == "MACRO":
                last = macro.partner[index]
                self._lines += last + 1 - index
                yield from (expansion.line(each, is_final=False) for each in macro.body[index : last + 1])
            elif statement.mnemonic != "ENDIF" and (statement.word or statement.label):
                yield expansion.line(statement, is_final=True)
            index = last + 1
            self._lines += 1
            if self._lines > MAX_EXPANDED_LINES:
                message = f"macros may expand to {MAX_EXPANDED_LINES:,} lines"
                raise BuildError(error("too-large", message, expansion.call))


class _Expansion:
    """One call's parameters and variables."""

    def __init__(self, call: Statement, macro: Macro, tag: str) -> None:
        self.call = call.span
        self.tag = tag
        variables = (each.label.name[1:] for each in macro.body if each.mnemonic == "SET" and each.label)
        self.values = {**dict.fromkeys(variables, "0"), **_arguments(call, macro)}

    def line(self, statement: Statement, *, is_final: bool) -> Line:
        """In a definition within this macro, `$` and the variables are left to the inner macro."""
        text = statement.line.text
        if is_final and "$" in text:
            text = re.sub(rf"({QUOTED})|(?<![\w$])\$", lambda found: found[1] or f"${self.tag}", text)
        return statement.line.expanded(self._substitute(text, statement), self.call)

    def set(self, statement: Statement) -> None:
        if statement.label is None or not statement.label.name.startswith("&"):
            raise self._mistake("SET needs a variable such as `&COUNT` as its label", statement)
        self.values[statement.label.name[1:]] = str(self._value(statement.operand, statement))

    def holds(self, statement: Statement) -> bool:
        parts = re.match(_CONDITION, statement.line.text[statement.operand_at :])
        last = _split(parts[3], ")") if parts else []
        if not parts or len(last) < 2:
            raise self._mistake("expected a condition such as `(&COUNT LE 3)` or `(&NAME NE '')`", statement)
        left, right = self._value(parts[1], statement), self._value(last[0], statement)
        if isinstance(left, str) or isinstance(right, str):
            left, right = str(left) > str(right), str(left) < str(right)
        return _RELATIONS[parts[2].upper()](left, right)

    def _value(self, text: str, statement: Statement) -> int | str:
        """A number if the text comes to one; otherwise the text, without its quotes."""
        text = re.sub(r"&\w+", "0", self._substitute(text, statement)).strip()
        if not re.fullmatch(r"[-+*/%()\s]*+\d[-+*/%()\s\d]*", text):
            return text[1:-1] if re.fullmatch(QUOTED, text) else text
        formula = Statement(statement.line.expanded(text, self.call))
        formula.operand = text
        cursor = operands.tokens_of(formula)
        expression = operands.expression(cursor, Sum(0))
        operands.expect_end(cursor)
        return evaluate(expression, lambda name: Sum(0)).number

    def _substitute(self, text: str, statement: Statement) -> str:
        def replacement(found: re.Match[str]) -> str:
            value = self.values.get(found["list"] or found["name"])
            if value is None or (found["list"] is None and found["index"] is None):
                return found[0] if value is None else value
            items = _split(value[1:-1]) if value.startswith("(") and value.endswith(")") else [value]
            if found["list"]:
                return str(0 if items == [""] else len(items))
            index = self._value(found["index"], statement)
            if isinstance(index, str):
                raise self._mistake(f"the index `{index}` is not a number", statement)
            return items[index - 1] if 1 <= index <= len(items) else ""

        if "&" in text:
            self._check_length(text, statement)
            text = re.sub(_PARAMETER, replacement, text)
            self._check_length(text, statement)
        return text

    def _check_length(self, text: str, statement: Statement) -> None:
        if len(text) > MAX_LINE_LENGTH:
            message = f"a line of a macro may come to {MAX_LINE_LENGTH:,} characters"
            raise BuildError(error("too-large", message, statement.span._replace(call=self.call)))

    def _mistake(self, message: str, statement: Statement) -> Mistake:
        return Mistake(error("macro-syntax", message, statement.span._replace(call=self.call)))


def _tag(count: int) -> str:
    """AA, AB and so on. When those run out, a number that no pair of them can be mistaken for."""
    high, low = divmod(count, len(_LETTERS))
    return _LETTERS[high] + _LETTERS[low] if high < 26 else f"{count}_"


def _split(text: str, separator: str = ",") -> list[str]:
    """At each separator outside quotes and parentheses."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(f"{QUOTED}|[(),]", text):
        if found[0] == separator and not depth:
            parts.append(text[start : found.start()].strip())
            start = found.end()
        else:
            depth += (found[0] == "(") - (found[0] == ")")
    return [*parts, text[start:].strip()]


def _parameters(header: Statement) -> dict[str, str]:
    defaults: dict[str, str] = {}
    for each in _split(header.operand) if header.operand.startswith("&") else ():
        name, _, default = each.partition("=")
        if not re.fullmatch(r"&\w+", name) or name[1:] in defaults:
            message = f"expected a new parameter such as `&NAME` or `&NAME=default`, found `{each}`"
            raise Mistake(error("macro-syntax", message, header.operand_span))
        defaults[name[1:]] = default
    return defaults


def _arguments(call: Statement, macro: Macro) -> dict[str, str]:
    if len(call.operand) > MAX_LINE_LENGTH:
        raise Mistake(error("too-large", f"arguments may come to {MAX_LINE_LENGTH:,} characters", call.span))
    values, names = dict(macro.defaults), iter(macro.defaults)
    for argument in _split(call.operand) if call.operand else ():
        keyword = re.match(r"&?(\w+)=(.*)", argument)
        name = keyword[1] if keyword else next(names, None)
        if name is None or name not in values:
            count = len(values)
            problem = f"has no parameter `{name}`" if name else f"takes {count} argument{'s' * (count != 1)}"
            help = did_you_mean(name, values) if name else ""
            wrong = error("macro-arguments", f"`{macro.name.name}` {problem}", call.operand_span, help=help)
            raise Mistake(wrong.also(macro.name.span, "defined here"))
        values[name] = keyword[2] if keyword else argument or values[name]
    return values


def _pair_up(body: list[Statement]) -> dict[int, int]:
    partner: dict[int, int] = {}
    unclosed: list[int] = []
    for index, statement in enumerate(body):
        mnemonic = statement.mnemonic
        if mnemonic in ("ELSE", *_CLOSERS.values()):
            opener = body[unclosed[-1]].mnemonic if unclosed else ""
            if not (opener == "IF" if mnemonic == "ELSE" else _CLOSERS.get(opener) == mnemonic):
                message = (
                    f"expected {_CLOSERS[opener]} before this" if opener else f"{mnemonic} closes nothing"
                )
                raise Mistake(error("macro-syntax", message, statement.span))
            first = unclosed.pop()
            partner[first], partner[index] = index, first
        if mnemonic in _CLOSERS:
            unclosed.append(index)
    if unclosed:
        statement = body[unclosed[-1]]
        message = f"this {statement.mnemonic} has no {_CLOSERS[statement.mnemonic]}"
        raise Mistake(error("macro-syntax", message, statement.span))
    return partner
