"""The expression language: C's, with registers, labels and each machine's way of writing numbers."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

from stepdown.debugger.errors import Refusal
from stepdown.source.text import encode_text
from stepdown.tuples import NamedTuple

MAX_TOKENS = 200  # which also bounds the nesting

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<real>   \d+\.\d*(?:e[-+]?\d+)? | [1-9]\d*e[-+]?\d+ )
    | (?P<number> \#-?\d+ | x'[0-9a-f]+' | \d\w* )
    | (?P<quoted> '(?:\\.|[^'\\])+' )
    | (?P<string> "(?:\\.|[^"\\])*" )
    | (?P<name>   \$\w+ | [^\W\d]\w* )
    | (?P<mark>   -> | << | >> | [<>=!]= | && | \|\| | [-+*/%&|^~!<>=@()\[\].,?:] )
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_STRAIGHT_QUOTES = str.maketrans("‘’“”−", "''\"\"-")
_LEVELS = ("=", "?", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "@", "+ -", "* / %")
_PRECEDENCE = {mark: level for level, marks in enumerate(_LEVELS) for mark in marks.split()}
_PREFIXES = ("-", "+", "~", "!", "*", "&", "sizeof")


class Node(NamedTuple):
    """`text` is a name, a literal, an operator or a type, according to `kind`."""

    kind: str
    text: str
    operands: tuple[Node, ...] = ()


def parse(text: str, is_type: Callable[[str], bool]) -> Node:
    parser = _Parser(_tokens(text), is_type)
    node = parser.expression()
    parser.expect("")
    return node


def unescape(quoted: str) -> bytes:
    try:
        return codecs.escape_decode(encode_text(quoted[1:-1]))[0]
    except ValueError:
        raise Refusal(f"{quoted} has a bad escape sequence") from None


def _tokens(text: str) -> list[Node]:
    text, position, tokens = text.translate(_STRAIGHT_QUOTES).rstrip(), 0, list[Node]()
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None or match.lastgroup is None:
            raise Refusal(f"`{text[position:].split()[0]}` has no meaning in an expression")
        if len(tokens) == MAX_TOKENS:
            raise Refusal(f"an expression may have at most {MAX_TOKENS} parts")
        tokens.append(Node(match.lastgroup, match[match.lastgroup]))
        position = match.end()
    return tokens


class _Parser:
    def __init__(self, tokens: list[Node], is_type: Callable[[str], bool]) -> None:
        self.waiting = [Node("end", ""), *reversed(tokens)]
        self.is_type = is_type

    @property
    def next(self) -> Node:
        return self.waiting[-1]

    def take(self, *marks: str) -> str:
        return self.waiting.pop().text if self.next.text in marks else ""

    def expect(self, mark: str) -> None:
        if self.next.text != mark:
            raise self.unexpected(f"`{mark}`" if mark else "an operator")
        self.waiting.pop()

    def unexpected(self, wanted: str) -> Refusal:
        return Refusal(
            f"expected {wanted} " + (f"before `{self.next.text}`" if self.next.text else "at the end")
        )

    # expression = unary (operator unary)*
    def expression(self, lowest: int = 0) -> Node:
        node = self.unary()
        while (level := _PRECEDENCE.get(self.next.text, -1)) >= lowest:
            mark = self.waiting.pop().text
            if mark == "?":
                chosen = self.expression()
                self.expect(":")
                node = Node("choice", mark, (node, chosen, self.expression(level)))
            else:
                node = Node(
                    "assignment" if mark == "=" else "binary", mark, (node, self.expression(level + 1))
                )
        return node

    # unary = prefix unary | "sizeof" "(" type ")" | "(" type ")" unary | postfix
    def unary(self) -> Node:
        if mark := self.take(*_PREFIXES):
            type = self.type_name() if mark == "sizeof" else ""
            return Node("size", type) if type else Node("unary", mark, (self.unary(),))
        if type := self.type_name():
            return Node("cast", type, (self.unary(),))
        return self.postfix()

    # type = name+ "*"*
    def type_name(self) -> str:
        if (
            self.next.text != "("
            or self.waiting[-2].kind != "name"
            or not self.is_type(self.waiting[-2].text)
        ):
            return ""
        self.waiting.pop()
        words = []
        while self.next.kind == "name" or self.next.text == "*":
            words.append(self.waiting.pop().text)
        self.expect(")")
        return " ".join(words)

    # postfix = primary ("[" expression "]" | "." name | "->" name | "(" arguments ")")*
    def postfix(self) -> Node:
        node = self.primary()
        while mark := self.take("[", ".", "->", "("):
            if mark == "[":
                node = Node("index", mark, (node, self.expression()))
                self.expect("]")
            elif mark == "(":
                node = Node("call", mark, (node, *self.arguments()))
            else:
                node = Node("member", self.name(), (node,))
        return node

    def arguments(self) -> list[Node]:
        arguments = [] if self.next.text == ")" else [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        self.expect(")")
        return arguments

    def name(self) -> str:
        if self.next.kind != "name":
            raise self.unexpected("a name")
        return self.waiting.pop().text

    # primary = literal | "."? name | "(" expression ")"
    def primary(self) -> Node:
        if self.take("("):
            node = self.expression()
            self.expect(")")
            return node
        if self.take("."):
            return Node("name", f".{self.name()}")
        if self.next.kind in ("mark", "end"):
            raise self.unexpected("a value")
        return self.waiting.pop()
