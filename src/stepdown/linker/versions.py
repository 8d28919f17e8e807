"""Version scripts, in GNU ld's syntax. They say which names a library exports, and in which version.

V1 { global: area; shape_*; local: *; };
V2 { global: volume; } V1;
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import Source, Span

_TOKEN = re.compile(r'/\*.*?(?:\*/|\Z)|#[^\n]*|([{};:]|"[^"\n]*"|(?:(?!/\*)[^\s{};:#])+)', re.DOTALL)
_PUNCTUATION = ("{", "}", ";", ":", "")


def read_version_script(source: Source) -> Callable[[str], str | None]:
    """A name's version: "" for none, and None if it is private. An exact name wins, and a bare `*` loses."""
    rules = list(_Parser(source).rules())
    exact = dict(reversed(rules))
    patterns = sorted((each for each in rules if set(each[0]) & set("*?[")), key=lambda each: each[0] == "*")

    def version_of(name: str) -> str | None:
        matches = (version for pattern, version in patterns if fnmatchcase(name, pattern))
        return exact[name] if name in exact else next(matches, "")

    return version_of


class _Parser:
    def __init__(self, source: Source) -> None:
        end = len(source.text.rstrip())
        spans = [Span(source, *match.span(1)) for match in _TOKEN.finditer(source.text) if match[1]]
        self.tokens = [Span(source, end, end), *reversed(spans)]

    def rules(self) -> Iterator[tuple[str, str | None]]:
        """script: (NAME? "{" (("global" | "local") ":" | entry ";")* "}" NAME* ";")*"""
        while self.tokens[-1].text:
            version = "" if self.tokens[-1].text == "{" else self._name()
            self._expect("{")
            is_local = False
            while not self._accept("}"):
                word = self._name()
                if word in ("global", "local") and self._accept(":"):
                    is_local = word == "local"
                else:
                    yield from ((each, None if is_local else version) for each in self._entry(word))
                    self._expect(";")
            while self.tokens[-1].text not in _PUNCTUATION:
                self._name()
            self._expect(";")

    def _entry(self, word: str) -> Iterator[str]:
        """entry: PATTERN | "extern" '"C"' "{" (PATTERN ";"?)* "}" """
        if word == "extern" and self._accept('"C"'):
            self._expect("{")
            while not self._accept("}"):
                yield self._name()
                self._accept(";")
        else:
            yield word

    def _name(self) -> str:
        if self.tokens[-1].text in _PUNCTUATION:
            raise BuildError(error("version-script", "expected a name", self.tokens[-1]))
        return self.tokens.pop().text.strip('"')

    def _accept(self, text: str) -> bool:
        return self.tokens[-1].text == text and bool(self.tokens.pop())

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise BuildError(error("version-script", f"expected `{text}`", self.tokens[-1]))
