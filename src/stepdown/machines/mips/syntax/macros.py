"""Everything that happens to statements before they are assembled: includes, macros, repeats, conditions.

Statements come off a stack of frames. A file, a macro's expansion and the chosen branch of an `.if`
are each a frame, so nesting costs no recursion and one limit covers it all.

There are two kinds of macro, told apart by how they end. MARS's (`.end_macro`) replace whole tokens,
may be overloaded by argument count, and keep their labels private. GNU's (`.endm`) replace text.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, count, repeat

from stepdown.assembler.tokens import Cursor, Token
from stepdown.machines.mips.syntax import scanner
from stepdown.machines.mips.syntax.scanner import Statement, keyword_of, skip_labels, span_of, text_of
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.source.diagnostics import BuildError, Mistake, error
from stepdown.source.files import Includer
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

MAX_NESTING = 200
MAX_EXPANDED_TOKENS = 2_000_000
TOKENS_PER_FRAME = 20  # what a macro call costs, apart from its body

_SIGN_TESTS: dict[str, Callable[[int, int], bool]] = {
    ".if": operator.ne,
    ".elseif": operator.ne,
    ".ifne": operator.ne,
    ".ifeq": operator.eq,
    ".iflt": operator.lt,
    ".ifle": operator.le,
    ".ifgt": operator.gt,
    ".ifge": operator.ge,
}
_IFS = {*_SIGN_TESTS, ".ifdef", ".ifndef", ".ifnotdef", ".ifb", ".ifnb", ".ifc", ".ifnc"} - {".elseif"}
_REPEATS = (".rept", ".irp", ".irpc")
_OPENERS = {".end_macro": ".macro", ".endm": ".macro", ".endr": ".rept"}
_OPENERS |= dict.fromkeys((".else", ".elseif", ".endif"), ".if")


class Macro(NamedTuple):
    name: Token
    parameters: dict[str, str]  # each with its default
    body: list[Statement]
    replaces_text: bool = False
    takes_the_rest: bool = False  # its last parameter is `:vararg`


class Frame(NamedTuple):
    statements: Iterator[Statement]
    file: str | None = None
    is_macro: bool = False


class Preprocessor:
    def __init__(self, unit: Unit, source: Source, include: Includer) -> None:
        self.unit = unit
        self.include = include
        self.macros: dict[str, list[Macro]] = {}
        self._equivalents: dict[str, Statement] = {}
        self._frames = [Frame(self._read(source), source.name)]
        self._included: set[str] = set()
        self._expansions = count()
        self._expanded = 0
        self.directives: dict[str, Callable[[Token, Cursor], None]] = {
            ".include": self._include,
            ".macro": self._define,
            ".purgem": self._purge,
            ".exitm": self._exit,
            **dict.fromkeys(_REPEATS, self._repeat),
            **dict.fromkeys(_IFS, self._choose),
            **dict.fromkeys(_OPENERS, self._stray),
        }

    def __iter__(self) -> Iterator[Statement]:
        frames = self._frames
        while frames:
            statement = next(frames[-1].statements, None)
            if statement is None:
                frames.pop()
            elif statement:
                yield statement

    def _push(self, frame: Frame, tokens: int, span: Span) -> None:
        if len(self._frames) > MAX_NESTING:
            message = f"macros, includes and conditions may nest {MAX_NESTING} deep"
            too_deep = error("too-deep", message, span, help="does a macro call itself without end?")
            raise BuildError(*self.unit.report.diagnostics, too_deep)
        self._spend(tokens + TOKENS_PER_FRAME, span)
        self._frames.append(frame)

    def _spend(self, tokens: int, span: Span) -> None:
        self._expanded += tokens
        if self._expanded > MAX_EXPANDED_TOKENS:
            message = f"a file's macros and repeats may expand to {MAX_EXPANDED_TOKENS:,} tokens"
            raise BuildError(*self.unit.report.diagnostics, error("too-large", message, span))

    def _block(
        self,
        opener: Token,
        openers: Collection[str],
        closers: tuple[str, ...],
        dividers: tuple[str, ...] = (),
    ) -> tuple[list[Statement], Statement]:
        """The statements up to the one that closes or divides this block, and that one."""
        body: list[Statement] = []
        depth = 0
        for statement in self._frames[-1].statements:
            keyword = keyword_of(statement)
            if not depth and (keyword in closers or keyword in dividers):
                start = skip_labels(statement)
                return [*body, statement[:start]], statement[start:]
            depth += (keyword in openers) - (keyword in closers)
            body.append(statement)
        closer = self.unit.dialect.macro_closer if ".macro" in openers else closers[0]
        raise Mistake(error("unclosed-block", f"this `{opener.text}` has no `{closer}`", opener.span))

    def _stray(self, directive: Token, cursor: Cursor) -> None:
        opener = _OPENERS[directive.text.lower()]
        raise Mistake(error("syntax", f"`{directive.text}` has no `{opener}` before it", directive.span))

    # Files, and MARS's `.eqv`, which acts as a file is read, even inside a macro's definition

    def _include(self, directive: Token, cursor: Cursor) -> None:
        if cursor.peek().kind != "string":
            raise cursor.unexpected("a file name in double quotes")
        name = cursor.take()
        source = self.include(name.text[1:-1].replace("\\\\", "\\"), name.span)
        is_open = any(frame.file == source.name for frame in self._frames)
        if is_open and not self.unit.dialect.may_include_itself:
            raise Mistake(error("include-cycle", f"{name.text} ends up including itself", name.span))
        cost = 100 + len(source.text) // 4 if source.name in self._included else 0
        self._included.add(source.name)
        self.unit.look_ahead_in(source)
        self._push(Frame(self._read(source), source.name), cost, name.span)

    def _read(self, source: Source) -> Iterator[Statement]:
        has_any = self.unit.dialect.has_textual_eqv and ".eqv" in source.text.lower()
        for statement in scanner.statements(source):
            yield self._with_equivalents(statement) if has_any or self._equivalents else statement

    def _with_equivalents(self, statement: Statement) -> Statement:
        start = skip_labels(statement)
        try:
            if keyword_of(statement) == ".eqv":
                if self.unit.strict:
                    self.unit.strict.require("mars", "`.eqv`", statement[start].span)
                self._define_equivalent(Cursor(statement, start + 1))
                return statement[:start]
            if self._equivalents.keys().isdisjoint([token.text for token in statement]):
                return statement
            return [each for token in statement for each in self._replaced(token, ())]
        except Mistake as mistake:
            self.unit.report.add(mistake.diagnostic)
            return statement[:start]

    def _define_equivalent(self, cursor: Cursor) -> None:
        name = self.unit.name(cursor)
        cursor.accept(",")
        if cursor.at_end:
            raise cursor.unexpected(f"what `{name.name}` stands for")
        meaning = cursor.tokens[cursor.position :]
        earlier = self._equivalents.setdefault(name.name, meaning)
        if [token.text for token in earlier] != [token.text for token in meaning]:
            twice = error("duplicate-symbol", f"`{name.name}` already stands for something else", name.span)
            raise Mistake(twice.also(span_of(earlier), "its first meaning"))

    def _replaced(self, token: Token, inside: tuple[str, ...]) -> Statement:
        meaning = self._equivalents.get(token.text)
        if meaning is None:
            return [token]
        if token.text in inside or len(inside) > MAX_NESTING:
            raise Mistake(
                error("circular-symbol", f"`{token.text}` is defined in terms of itself", token.span)
            )
        self._spend(len(meaning), token.span)
        moved = (Token(kind, text, token.span) for kind, text, _ in meaning)
        return [each for part in moved for each in self._replaced(part, (*inside, token.text))]

    # Macros

    def _define(self, directive: Token, cursor: Cursor) -> None:
        body, closer = self._block(directive, (".macro",), (".end_macro", ".endm"))
        if cursor.peek().kind != "name":
            raise cursor.unexpected("the macro's name")
        name = cursor.take()
        rest = cursor.tokens[cursor.position :]
        cursor.position = len(cursor.tokens)
        if keyword_of(closer) == ".endm" and not any(token.kind == "percent" for token in rest):
            found = re.findall(r"([\w.$]+)(?: ?: ?(\w+))?(?: ?= ?([^, ]*))?", text_of(rest))
            defaults = {parameter: default for parameter, _, default in found}
            is_open = any(qualifier == "vararg" for _, qualifier, _ in found)
            self.macros[name.text.lower()] = [Macro(name, defaults, body, True, is_open)]
            return
        parameters = [token for token in rest if token.text not in ("(", ")", ",")]
        overloads = self.macros.setdefault(name.text, [])
        is_repeat = any(len(macro.parameters) == len(parameters) for macro in overloads)
        if not is_repeat:  # as in MARS, the first stays
            overloads.append(Macro(name, dict.fromkeys((token.text for token in parameters), ""), body))
        for token in parameters:
            if token.text[0] not in "%$":
                help = f"write `%{token.text}`, here and in the macro's body"
                raise Mistake(error("syntax", "a macro's parameter begins with `%`", token.span, help=help))

    def _purge(self, directive: Token, cursor: Cursor) -> None:
        self.macros.pop(self.unit.name(cursor).name.lower(), None)

    def _exit(self, directive: Token, cursor: Cursor) -> None:
        if not any(frame.is_macro for frame in self._frames):
            raise Mistake(error("syntax", "`.exitm` is outside any macro", directive.span))
        while not self._frames.pop().is_macro:
            pass

    def expand(self, call: Statement, is_instruction: bool) -> bool:
        """Expand `call` if it is a macro call. A macro may share its name with an instruction."""
        name, span = call[0].text, span_of(call)
        overloads = self.macros.get(name) or [m for m in self.macros.get(name.lower(), ()) if m.replaces_text]
        if not overloads:
            return False
        if overloads[0].replaces_text:
            macro = overloads[0]
            body = self._replace_text(macro.body, _bind(macro, call, self.unit), span)
        else:
            arguments = _arguments(_without_brackets(call[1:]), self.unit)
            arguments = [each for each in arguments if each]
            fitting = [macro for macro in overloads if len(macro.parameters) == len(arguments)]
            if not fitting and is_instruction:
                return False
            if not fitting:
                counts = " or ".join(str(len(macro.parameters)) for macro in overloads)
                message = f"`{name}` takes {counts} argument{'s' * (counts != '1')}, not {len(arguments)}"
                raise Mistake(
                    error("macro-arguments", message, span).also(overloads[0].name.span, "defined here")
                )
            macro = fitting[0]
            body = self._replace_tokens(macro, arguments, span)
        self._push(Frame(body, is_macro=True), 0, span)
        return True

    def _replace_tokens(self, macro: Macro, arguments: list[Statement], call: Span) -> Iterator[Statement]:
        replacements = dict(zip(macro.parameters, arguments, strict=True))
        suffix = f"@{next(self._expansions)}"
        for statement in macro.body:
            for label in statement[: skip_labels(statement) : 2]:
                if label.kind == "name" and label.text.lower() not in (".data", ".text"):
                    replacements.setdefault(label.text, [label._replace(text=label.text + suffix)])
        for statement in macro.body:
            start, expanded = skip_labels(statement), []
            for position, token in enumerate(statement):
                span = token.span._replace(call=call)
                is_mnemonic = position == start and token.text not in macro.parameters
                parts = (token,) if is_mnemonic else replacements.get(token.text, (token,))
                expanded += [Token(kind, text, span) for kind, text, _ in parts]
            self._spend(len(expanded) + 1, call)
            yield expanded

    def _replace_text(self, body: list[Statement], values: dict[str, str], call: Span) -> Iterator[Statement]:
        values = {**values, "@": str(next(self._expansions))}

        def value(found: re.Match[str]) -> str:
            text = values.get(found[1], found[0]) if found[1] else ""
            self._spend(len(text) // 4, call)
            return text

        for statement in body:
            self._spend(len(statement) + 1, call)
            if any("\\" in token.text for token in statement):
                text = re.sub(r"\\(@|\\|\w+)(?:\\\(\))?|\\\(\)(?!\\\(\))", value, text_of(statement))
                span = span_of(statement)._replace(call=call)
                for part in scanner.statements(Source("", text)):
                    yield [Token(kind, text, span) for kind, text, _ in part]
            else:
                yield [Token(kind, text, span._replace(call=call)) for kind, text, span in statement]

    # GNU's repeats and conditions

    def _repeat(self, directive: Token, cursor: Cursor) -> None:
        body, _ = self._block(directive, _REPEATS, (".endr",))
        span, keyword = span_of(cursor.tokens, cursor.position - 1), directive.text.lower()
        size = sum(len(statement) + 1 for statement in body)
        rounds: Iterable[Iterable[Statement]]
        if keyword == ".rept":
            times = max(0, self.unit.number_now(cursor))
            self._spend(times * size, span)
            rounds = repeat(body, times)
        else:
            name = self.unit.name(cursor).name
            cursor.accept(",")
            values = [text_of(each) for each in _arguments(cursor.tokens[cursor.position :], self.unit)]
            cursor.position = len(cursor.tokens)
            each = "".join(values).strip('"') if keyword == ".irpc" else values
            rounds = (self._replace_text(body, {name: value}, span) for value in each or [""])
        self._push(Frame(chain.from_iterable(rounds)), 0, span)

    def _choose(self, directive: Token, cursor: Cursor) -> None:
        branches = []
        heading = cursor.tokens[cursor.position - 1 :]
        cursor.position = len(cursor.tokens)
        while keyword_of(heading) != ".endif":
            body, closer = self._block(directive, _IFS, (".endif",), (".else", ".elseif"))
            branches.append((heading, body))
            heading = closer
        chosen = next((body for heading, body in branches if self._holds(heading)), [])
        self._push(Frame(iter(chosen)), len(chosen), directive.span)

    def _holds(self, heading: Statement) -> bool:
        keyword, cursor = keyword_of(heading), Cursor(heading, 1)
        if keyword in _SIGN_TESTS:
            return _SIGN_TESTS[keyword](self.unit.number_now(cursor), 0)
        if keyword.endswith("def"):
            return bool(self.unit.symbol(self.unit.name(cursor).name)) == (keyword == ".ifdef")
        if keyword in (".ifb", ".ifnb"):
            return cursor.at_end == (keyword == ".ifb")
        left, _, right = "".join(token.text for token in heading[1:]).partition(",")
        return keyword == ".else" or (left.strip('"') == right.strip('"')) == (keyword == ".ifc")


def _without_brackets(tokens: Statement) -> Statement:
    is_wrapped = len(tokens) > 1 and tokens[0].text == "(" and tokens[-1].text == ")"
    return tokens[1:-1] if is_wrapped else tokens


def _arguments(tokens: Statement, unit: Unit) -> list[Statement]:
    """Split at commas, and wherever one operand plainly ends and the next begins."""
    arguments: list[Statement] = [[]]
    depth = 0
    for token, after in zip(tokens, tokens[1:] + tokens[-1:], strict=True):
        before = arguments[-1][-1] if arguments[-1] else None
        if not depth and token.text == ",":
            arguments.append([])
            continue
        if not depth and before and before.kind != "other":
            is_sign = scanner.is_sign(before, token, after) or before.text in unit.registers
            if is_sign if token.kind == "other" else token.text != "(":
                arguments.append([])
        depth += (token.text == "(") - (token.text == ")")
        arguments[-1].append(token)
    return arguments if tokens else []


def _bind(macro: Macro, call: Statement, unit: Unit) -> dict[str, str]:
    """A GNU macro's arguments, given by position or as `name=value`."""
    values, names = dict(macro.parameters), list(macro.parameters)
    arguments = _arguments(call[1:], unit)
    for position, argument in enumerate(arguments):
        if len(argument) > 1 and argument[1].text == "=" and argument[0].text in values:
            values[argument[0].text] = text_of(argument[2:])
        elif macro.takes_the_rest and position == len(names) - 1:
            values[names[-1]] = ",".join(map(text_of, arguments[position:]))
            break
        elif position >= len(names):
            message = f"`{call[0].text}` takes at most {len(names)} argument{'s' * (len(names) != 1)}"
            raise Mistake(
                error("macro-arguments", message, span_of(call)).also(macro.name.span, "defined here")
            )
        elif argument:
            is_quoted = len(argument) == 1 and argument[0].kind == "string"
            values[names[position]] = argument[0].text[1:-1] if is_quoted else text_of(argument)
    return values
