"""Define and expand macros (C99 6.10.3).

Each token carries the names of the macros that produced it, and those never expand it again
(Prosser's algorithm). A token from a macro's body keeps its place in the definition and points at
the call; an argument keeps the place where the user wrote it.
"""

from __future__ import annotations

from collections.abc import Callable

from stepdown.compiler.frontend.headers import StandardHeader
from stepdown.compiler.frontend.tokens import MAX_TOKENS, Token, single_token_kind, too_many_tokens
from stepdown.source.diagnostics import BuildError, Mistake, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_MACRO_DEPTH = 256
_TOKENS_PER_CALL = 4  # what a call counts as beyond its result, so that empty ones meet the limit too


class Macro(NamedTuple):
    name: Token
    parameters: list[str] | None
    is_variadic: bool
    body: list[Token]

    @property
    def is_standard(self) -> bool:
        return isinstance(self.name.span.source, StandardHeader)

    @property
    def spelling(self) -> object:
        """What two definitions of one name must agree on."""
        body = [(token.text, index > 0 and token.after_space) for index, token in enumerate(self.body)]
        return self.parameters, body


def parse_definition(name: Token, rest: list[Token]) -> Macro:
    macro = Macro(name, None, False, rest)
    if rest and rest[0].text == "(" and not rest[0].after_space:
        macro = _parse_parameters(name, rest)
        for token, following in zip(macro.body, [*macro.body[1:], None], strict=False):
            if token.text == "#" and not (following and following.text in (macro.parameters or ())):
                raise Mistake(error("bad-macro", "`#` must be followed by a macro parameter", token.span))
    for token in macro.body[:1] + macro.body[-1:]:
        if token.text == "##":
            raise Mistake(error("bad-macro", "`##` needs a token on each side", token.span))
    return macro


def _parse_parameters(name: Token, rest: list[Token]) -> Macro:
    texts = [token.text for token in rest]
    if ")" not in texts:
        raise Mistake(error("bad-macro", "the macro's parameter list has no closing `)`", rest[0].span))
    close = texts.index(")")
    listed = rest[1:close]
    is_variadic = texts[close - 1] == "..."
    if is_variadic:
        dots = listed.pop()
        if len(listed) % 2 == 0:  # otherwise the last parameter names them, as in GNU C
            listed.append(dots._replace(kind="name", text="__VA_ARGS__"))
    parameters: list[str] = []
    for index, token in enumerate(listed):
        if index % 2 == 0 and token.kind == "name" and token.text not in parameters:
            parameters.append(token.text)
        elif index % 2 == 0 or token.text != "," or index == len(listed) - 1:
            message = "a macro's parameters are different names with commas between them"
            raise Mistake(error("bad-macro", message, token.span))
    return Macro(name, parameters, is_variadic, rest[close + 1 :])


class Macros:
    def __init__(self, computed: dict[str, Callable[[Span], str]]) -> None:
        self.defined: dict[str, Macro] = {}
        self._computed = computed  # `__LINE__` and the like
        self._tokens_left = MAX_TOKENS

    def __contains__(self, name: str) -> bool:
        return name in self.defined or name in self._computed

    def spend(self, tokens: int, span: Span) -> None:
        self._tokens_left -= tokens
        if self._tokens_left < 0:
            raise too_many_tokens(span)

    def expand(self, tokens: list[Token], *, in_condition: bool = False) -> list[Token]:
        output: list[Token] = []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            macro = self.defined.get(token.text)
            if in_condition and token.text == "defined":
                output.append(self._test_defined(token, pending))
            elif macro is None or token.text in token.hidden or _would_spoil_header(macro, token):
                if token.text in self._computed:
                    text = self._computed[token.text](token.span)
                    token = token._replace(kind=single_token_kind(text) or "stray", text=text)
                output.append(token)
            elif macro.parameters is None:
                pending += reversed(self._replace(macro, token, token, {}))
            elif pending and pending[-1].text == "(":
                arguments, close = self._read_arguments(macro, token, pending)
                pending += reversed(self._replace(macro, token, close, arguments))
            else:
                output.append(token)
        return output

    def _test_defined(self, keyword: Token, pending: list[Token]) -> Token:
        count = 3 if pending and pending[-1].text == "(" else 1
        operand = pending[-count:]
        del pending[-count:]
        if (
            len(operand) < count
            or operand[count // 2].kind != "name"
            or (count > 1 and operand[0].text != ")")
        ):
            raise Mistake(error("bad-condition", "`defined` takes one name: `defined(NAME)`", keyword.span))
        return keyword._replace(kind="number", text=str(int(operand[count // 2].text in self)))

    def _read_arguments(
        self, macro: Macro, name: Token, pending: list[Token]
    ) -> tuple[dict[str, list[Token]], Token]:
        parameters = macro.parameters or []
        arguments: list[list[Token]] = [[]]
        depth = 0
        pending.pop()
        while pending:
            token = pending.pop()
            depth += (token.text == "(") - (token.text == ")")
            if depth < 0:
                break
            if (
                token.text == ","
                and not depth
                and not (macro.is_variadic and len(arguments) == len(parameters))
            ):
                arguments.append([])
            else:
                arguments[-1].append(token)
        else:
            raise Mistake(error("bad-macro-call", f"the call of `{name.text}` has no closing `)`", name.span))
        self.spend(sum(map(len, arguments)), name.span)
        if not parameters and not any(arguments):
            arguments.pop()
        elif macro.is_variadic and len(arguments) == len(parameters) - 1:
            arguments.append([])
        if len(arguments) != len(parameters):
            message = f"macro `{name.text}` takes {len(parameters)} argument(s), but got {len(arguments)}"
            raise Mistake(error("bad-macro-call", message, name.span.through(token.span)))
        return dict(zip(parameters, arguments, strict=True)), token

    def _replace(
        self, macro: Macro, name: Token, last: Token, arguments: dict[str, list[Token]]
    ) -> list[Token]:
        """The macro's body for the call that runs from `name` to `last`."""
        hidden = (name.hidden & last.hidden) | {name.text}
        if len(hidden) > MAX_MACRO_DEPTH:
            message = f"macros are nested deeper than the limit of {MAX_MACRO_DEPTH}"
            raise BuildError(error("too-deep", message, name.span))
        call = name.span if last is name else name.span.through(last.span)
        result = self._substitute(macro, call, arguments)
        self.spend(len(result) + _TOKENS_PER_CALL, call)
        return [
            Token(
                kind,
                text,
                span,
                after_space if index else name.after_space,
                (own | hidden) if own else hidden,
            )
            for index, (kind, text, span, after_space, own) in enumerate(result)
        ]

    def _substitute(self, macro: Macro, call: Span, arguments: dict[str, list[Token]]) -> list[Token]:
        body, result = macro.body, list[Token]()
        expanded: dict[str, list[Token]] = {}
        has_left_operand = False
        for index, token in enumerate(body):
            previous = body[index - 1] if index else None
            if token.text == "##" or (token.text == "#" and macro.parameters):
                continue
            span = call if macro.is_standard else Span(*token.span[:3], call)
            is_pasted = previous is not None and previous.text == "##"
            if token.text not in arguments:
                piece = [Token(token.kind, token.text, span, token.after_space)]
            elif previous and previous.text == "#":
                piece = [Token("string", _stringize(arguments[token.text]), span, previous.after_space)]
                is_pasted = index > 1 and body[index - 2].text == "##"
            else:
                piece = arguments[token.text]
                if not is_pasted and not (index + 1 < len(body) and body[index + 1].text == "##"):
                    if token.text not in expanded:
                        expanded[token.text] = self.expand(piece)
                    piece = expanded[token.text]
                piece = [first._replace(after_space=token.after_space) for first in piece[:1]] + piece[1:]
            if is_pasted and has_left_operand:
                if macro.is_variadic and result[-1].text == "," and token.text in arguments:
                    result[-1:] = [result[-1], *piece] if piece else []  # GNU C's `, ## __VA_ARGS__`
                elif piece:
                    result[-1:] = [_paste(result[-1], piece[0], span), *piece[1:]]
                    self.spend(len(result[-len(piece)].text) // 8, call)
                has_left_operand = bool(result)
            else:
                result += piece
                has_left_operand = bool(piece)
            if piece and piece[0].kind == "string":
                self.spend(len(piece[0].text) // 8, call)
        return result


def _would_spoil_header(macro: Macro, token: Token) -> bool:
    """A program may `#define size 10` and then include a header that has a parameter called `size`."""
    return isinstance(token.span.source, StandardHeader) and not macro.is_standard


def _stringize(tokens: list[Token]) -> str:
    parts = (
        " " * token.after_space
        + (escape(token.text) if token.kind in ("string", "character") else token.text)
        for token in tokens
    )
    return f'"{"".join(parts).strip()}"'


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _paste(left: Token, right: Token, span: Span) -> Token:
    kind = single_token_kind(left.text + right.text)
    if kind is None:
        message = f"`##` joins `{left.text}` and `{right.text}` into something that is not one token"
        raise Mistake(error("bad-paste", message, span))
    return Token(kind, left.text + right.text, span, left.after_space)
