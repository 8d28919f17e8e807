"""Carry out `#` directives (C99 6.10).

The result is tokens rather than text, so each one still knows its file, line and column, and two
neighbours can never run together (`-N` with N defined as `-1`).
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from stepdown.compiler.frontend import conditions
from stepdown.compiler.frontend.headers import StandardHeader, header_lines, header_names
from stepdown.compiler.frontend.macros import Macro, Macros, escape, parse_definition
from stepdown.compiler.frontend.predefined import predefined_macros
from stepdown.compiler.frontend.tokens import ALIGNMENTS, Token, spell, tokenize, would_merge, written_at
from stepdown.compiler.frontend.types import Types
from stepdown.source.diagnostics import BuildError, Mistake, Report, error, warning
from stepdown.source.files import Includer
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Source, Span

MAX_INCLUDE_DEPTH = 100
_TOKENS_PER_INCLUDE = 50  # what opening a file counts as, so that empty ones meet the limit too
_MAX_BLANK_LINES = 8
_FOREIGN_HEADERS = {
    **dict.fromkeys(("iostream", "cstdio", "bits/stdc++.h"), "this header is C++; C has <stdio.h>"),
    "conio.h": "only DOS and Windows have this header; use `getchar` from <stdio.h> in place of `getch`",
}


class _Conditional:
    """One open `#if`. It is settled once a branch has been taken, or if it lies in skipped text."""

    def __init__(self, span: Span, is_settled: bool) -> None:
        self.span = span
        self.is_settled = is_settled
        self.is_active = False
        self.has_else = False


class Preprocessor:
    def __init__(
        self, types: Types, include: Includer, include_folders: Sequence[str], report: Report
    ) -> None:
        self._types = types
        self._read_include = include
        self._include_folders = include_folders
        self._report = report
        self._output: list[Token] = []
        self._unexpanded: list[Token] = []
        self._depth = 0
        self._once: set[str] = set()
        self._pushed: dict[str, list[Macro | None]] = {}
        self._packings = [""]  # the alignments that `#pragma pack` has stacked
        self._renumbered: dict[Source, tuple[int, str]] = {}  # by `#line`: the shift, and the new name
        counter = count()
        self._macros = Macros(
            {
                "__LINE__": lambda span: str(self._position(span)[0]),
                "__FILE__": lambda span: self._position(span)[1],
                "__DATE__": lambda _: f'"{time.asctime()[4:11]}{time.asctime()[-4:]}"',
                "__TIME__": lambda _: time.strftime('"%H:%M:%S"'),
                "__COUNTER__": lambda _: str(next(counter)),
            }
        )
        self._directives: dict[str, Callable[[Token, list[Token]], None]] = {
            "define": self._define,
            "undef": self._undefine,
            "include": self._include,
            "line": self._line,
            "error": self._complain,
            "warning": self._complain,
            "pragma": self._pragma,
        }

    def run(self, source: Source, defines: Sequence[tuple[str, str | None]]) -> list[Token]:
        """`defines` are names and values as `-D` gives them; a value of None undefines the name."""
        built_in = (f"#define {name} {value}" for name, value in predefined_macros(self._types).items())
        given = (f"#undef {name}" if value is None else f"#define {name} {value}" for name, value in defines)
        self._file(tokenize(StandardHeader("<built-in>", "\n".join(built_in))))
        self._file(tokenize(Source("<command line>", "\n".join(given))))
        self._file(tokenize(source))
        output, self._output = self._output, []  # or they would last until the cycle collector comes by
        return output

    def _file(self, lines: list[list[Token]]) -> None:
        opened: list[_Conditional] = []
        for line in lines:
            is_active = not opened or opened[-1].is_active
            self._macros.spend(len(line), line[0].span)
            if line[0].text != "#":
                if is_active:
                    self._unexpanded += line
            elif len(line) > 1:
                try:
                    if line[1].text in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                        self._conditional(line[1], line[2:], opened)
                    elif is_active:
                        self._directive(line[1], line[2:])
                except Mistake as mistake:
                    self._report.add(mistake.diagnostic)
        self._flush()
        for conditional in opened:
            self._report.add(error("unterminated-if", "this conditional has no `#endif`", conditional.span))

    def _flush(self) -> None:
        tokens, self._unexpanded = self._unexpanded, []
        expanded = iter(self._macros.expand(tokens))
        for token in expanded:
            if token.text == "_Pragma":
                self._pragma_operator(token, expanded)
            else:
                self._output.append(token)
                if self._packings[-1] and token.text in ("struct", "union"):
                    self._output += _packed_attribute(self._packings[-1], token.span)

    def _directive(self, name: Token, rest: list[Token]) -> None:
        self._flush()
        if name.kind == "number":  # a line marker, as `-E` writes them
            self._line(name, [name, *rest[:1]])
        elif name.text in self._directives:
            self._directives[name.text](name, rest)
        else:
            help = did_you_mean(name.text, [*self._directives, "ifdef", "ifndef", "elif", "else", "endif"])
            raise Mistake(
                error("unknown-directive", f"unknown directive `#{name.text}`", name.span, help=help)
            )

    def _conditional(self, name: Token, rest: list[Token], opened: list[_Conditional]) -> None:
        if name.text.startswith("if"):
            opened.append(_Conditional(name.span, is_settled=bool(opened) and not opened[-1].is_active))
        elif not opened:
            raise Mistake(error("stray-directive", f"`#{name.text}` has no `#if` before it", name.span))
        elif name.text == "endif":
            opened.pop()
            return
        current = opened[-1]
        if current.has_else:
            raise Mistake(error("stray-directive", f"`#{name.text}` cannot follow `#else`", name.span))
        current.has_else = name.text == "else"
        current.is_active = False
        if not current.is_settled:
            current.is_active = current.is_settled = self._test(name, rest)

    def _test(self, name: Token, rest: list[Token]) -> bool:
        if name.text in ("ifdef", "ifndef"):
            return (_macro_name(name, rest).text in self._macros) == (name.text == "ifdef")
        if name.text == "else":
            return True
        return conditions.is_true(self._macros.expand(rest, in_condition=True), name.span, self._types)

    def _define(self, directive: Token, rest: list[Token]) -> None:
        name = _macro_name(directive, rest)
        macro, old = parse_definition(name, rest[1:]), self._macros.defined.get(name.text)
        if old and old.spelling != macro.spelling and not macro.is_standard:
            changed = warning("macro-redefined", f"`{name.text}` is redefined differently", name.span)
            self._report.add(changed.also(old.name.span, "first defined here"))
        self._macros.defined[name.text] = macro

    def _undefine(self, directive: Token, rest: list[Token]) -> None:
        self._macros.defined.pop(_macro_name(directive, rest).text, None)

    def _include(self, directive: Token, rest: list[Token]) -> None:
        if rest and rest[0].kind == "name":
            rest = self._macros.expand(rest)
        texts = [token.text for token in rest]
        if rest and texts[0].startswith('"') and rest[0].kind == "string":
            name, span = texts[0][1:-1], rest[0].span
        elif rest and texts[0] == "<" and ">" in texts:
            close = texts.index(">")
            name, span = spell(rest[1:close]), rest[0].span.through(rest[close].span)
        else:
            raise Mistake(error("bad-include", '`#include` takes <file.h> or "file.h"', directive.span))
        if self._depth == MAX_INCLUDE_DEPTH:
            message = f"includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"
            help = "if a header includes itself, guard it with `#ifndef` or `#pragma once`"
            raise BuildError(error("too-deep", message, span, help=help))
        self._macros.spend(_TOKENS_PER_INCLUDE, span)
        lines = self._find(name, written_at(span), is_quoted=texts[0] != "<")
        if lines and _identity(lines[0][0].span.source) not in self._once:
            self._depth += 1
            self._file(lines)
            self._depth -= 1

    def _find(self, name: str, span: Span, is_quoted: bool) -> list[list[Token]]:
        """Look beside the including file (for quotes), in each `-I` folder, then in the library."""
        paths = [name] * is_quoted
        if not isinstance(span.source, StandardHeader):
            here = os.path.dirname(span.source.name) or os.curdir
            paths += [_path_from(here, os.path.join(folder, name)) for folder in self._include_folders]
        failure = error("include-missing", f"cannot find `{name}`", span)
        for path in paths:
            try:
                return tokenize(self._read_include(path, span))
            except Mistake as mistake:
                if mistake.diagnostic.code not in ("include-missing", "include-refused"):
                    raise
                if path == name:
                    failure = mistake.diagnostic
        if name in header_names():
            return header_lines(name)
        help = _FOREIGN_HEADERS.get(name) or did_you_mean(name, header_names())
        if not help and not is_quoted:
            help = f'the library has no such header; for one of your own, write `#include "{name}"`'
        raise BuildError(*self._report.diagnostics, failure._replace(help=help))

    def _line(self, directive: Token, rest: list[Token]) -> None:
        last = rest[-1] if rest else directive
        number, *name = self._macros.expand(rest) or [directive]
        is_number = number.kind == "number" and number.text.isdecimal() and len(number.text) <= 10
        if not is_number or [token.kind for token in name] not in ([], ["string"]):
            raise Mistake(error("bad-line", '`#line` takes a number, and may take a "name"', directive.span))
        file = name[0].text if name else self._position(directive.span)[1]
        self._renumbered[directive.span.source] = int(number.text) - last.span.line - 1, file

    def _position(self, span: Span) -> tuple[int, str]:
        span = written_at(span)
        shift, file = self._renumbered.get(span.source, (0, f'"{escape(span.source.name)}"'))
        return span.line + shift, file

    def _complain(self, directive: Token, rest: list[Token]) -> None:
        make = error if directive.text == "error" else warning
        self._report.add(
            make(f"{directive.text}-directive", f"#{directive.text} {spell(rest)}", directive.span)
        )

    def _pragma(self, directive: Token, rest: list[Token]) -> None:
        match [token.text for token in rest]:
            case ["once"]:
                self._once.add(_identity(directive.span.source))
            case ["push_macro", "(", name, ")"]:
                self._pushed.setdefault(name, []).append(self._macros.defined.get(name[1:-1]))
            case ["pop_macro", "(", name, ")"] if self._pushed.get(name):
                self._macros.defined.pop(name[1:-1], None)
                if macro := self._pushed[name].pop():
                    self._macros.defined[name[1:-1]] = macro
            case ["pack", "(", *words, ")"]:
                self._pack([word for word in words if word != ","], rest[0].span)

    def _pack(self, words: list[str], span: Span) -> None:
        for word in words:
            if word == "push":
                self._packings.append(self._packings[-1])
            elif word == "pop":
                self._packings = self._packings[:-1] or [""]
            elif word in ALIGNMENTS:
                self._packings[-1] = word
            else:
                message = f"`#pragma pack` takes `push`, `pop` or a small power of two, not `{word}`"
                raise Mistake(error("bad-pragma", message, span))
        if not words:
            self._packings[-1] = ""

    def _pragma_operator(self, keyword: Token, following: Iterator[Token]) -> None:
        opening, text, closing = (next(following, keyword) for _ in range(3))
        if (opening.text, text.kind, closing.text) != ("(", "string", ")"):
            raise Mistake(error("bad-pragma", "`_Pragma` takes one string in parentheses", keyword.span))
        inside = text.text.partition('"')[2][:-1].replace('\\"', '"').replace("\\\\", "\\")
        for line in tokenize(Source("", inside)):
            self._pragma(keyword, [token._replace(span=text.span) for token in line])


def as_text(tokens: list[Token]) -> str:
    """What `-E` shows: each token on its own line of the source, with a marker where lines jump."""
    parts: list[str] = []
    source, line, previous = None, 0, ""
    for token in tokens:
        span = written_at(token.span)
        if span.source is not source or span.line > line + _MAX_BLANK_LINES:
            parts.append("\n" * bool(parts) + f'# {span.line} "{escape(span.source.name)}"')
            source, line = span.source, span.line - 1
        if span.line > line:
            parts.append("\n" * (span.line - line) + " " * (span.column - 1))
            line = span.line
        elif token.after_space or would_merge(previous, token.text):
            parts.append(" ")
        parts.append(token.text)
        previous = token.text
    return "".join(parts) + "\n"


def _packed_attribute(alignment: str, span: Span) -> list[Token]:
    """In this form `#pragma pack` reaches the parser, and survives `-E`."""
    (line,) = tokenize(Source("", f"__attribute__((packed({alignment})))"))
    return [token._replace(span=span) for token in line]


def _macro_name(directive: Token, rest: list[Token]) -> Token:
    if not rest or rest[0].kind != "name" or rest[0].text == "defined":
        span = rest[0].span if rest else directive.span
        raise Mistake(error("bad-macro", f"`#{directive.text}` needs the name of a macro", span))
    return rest[0]


def _identity(source: Source) -> str:
    return source.name if isinstance(source, StandardHeader) else os.path.realpath(source.name)


def _path_from(folder: str, path: str) -> str:
    """An includer starts from the including file's folder. A relative path keeps file names short."""
    if os.path.isabs(path) or os.path.isabs(folder) or "\0" in path:
        return os.path.join(os.getcwd(), path)
    return os.path.relpath(os.path.realpath(path), os.path.realpath(folder))
