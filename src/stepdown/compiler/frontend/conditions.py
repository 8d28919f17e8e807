"""Evaluate the expression of an `#if`, in 64 bits on every target (C99 6.10.1)."""

from __future__ import annotations

from stepdown.compiler.frontend import literals
from stepdown.compiler.frontend.folding import COMPARISONS, integer_operation
from stepdown.compiler.frontend.tokens import Token
from stepdown.compiler.frontend.types import Types
from stepdown.compiler.model import wrap
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span

_BITS = 64
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}

Value = tuple[int, bool]  # a number, and whether it is signed


def is_true(tokens: list[Token], directive: Span, types: Types) -> bool:
    evaluator = _Evaluator(tokens, directive, types)
    value, _ = evaluator.conditional(is_live=True)
    evaluator.expect("")
    return value != 0


class _Evaluator:
    """An operand is not live where `&&`, `||` or `?:` skips it, and may then divide by zero."""

    def __init__(self, tokens: list[Token], directive: Span, types: Types) -> None:
        self._pending = [Token("end", "", tokens[-1].span if tokens else directive), *reversed(tokens)]
        self._types = types

    def expect(self, text: str) -> None:
        token = self._pending.pop()
        if token.text != text:
            wanted = f"`{text}`" if text else "an operator"
            raise Mistake(error("bad-condition", f"expected {wanted} in this condition", token.span))

    # conditional: binary ("?" conditional ":" conditional)?
    def conditional(self, is_live: bool) -> Value:
        test = self._binary(0, is_live)
        if self._pending[-1].text != "?":
            return test
        self._pending.pop()
        then = self.conditional(is_live and test[0] != 0)
        self.expect(":")
        otherwise = self.conditional(is_live and test[0] == 0)
        return _value((then if test[0] else otherwise)[0], then[1] and otherwise[1])

    # binary: unary (operator unary)*
    def _binary(self, lowest: int, is_live: bool) -> Value:
        left = self._unary(is_live)
        while _PRECEDENCE.get(self._pending[-1].text, -1) >= lowest:
            operator = self._pending.pop()
            is_decided = operator.text == ("||" if left[0] else "&&")
            right = self._binary(_PRECEDENCE[operator.text] + 1, is_live and not is_decided)
            if operator.text in ("&&", "||"):
                left = int((left if is_decided else right)[0] != 0), True
                continue
            is_signed = left[1] and (right[1] or operator.text in ("<<", ">>"))
            a, b = (wrap(number, _BITS, is_signed) for number, _ in (left, right))
            result = integer_operation(operator.text, a, b, _BITS)
            if result is None and is_live:
                message = "this condition divides by zero or shifts too far"
                raise Mistake(error("bad-condition", message, operator.span))
            left = _value(result or 0, is_signed or operator.text in COMPARISONS)
        return left

    # unary: ("+" | "-" | "~" | "!") unary | "(" conditional ")" | number | character | name
    def _unary(self, is_live: bool) -> Value:
        token = self._pending.pop()
        if token.text in ("+", "-", "~", "!"):
            number, is_signed = self._unary(is_live)
            results = {"+": number, "-": -number, "~": ~number, "!": int(not number)}
            return _value(results[token.text], is_signed or token.text == "!")
        if token.text == "(":
            value = self.conditional(is_live)
            self.expect(")")
            return value
        if token.kind == "number" and not literals.is_floating(token.text):
            number, suffix = literals.integer_digits(token.text, token.span)
            return _value(number, "u" not in suffix and number < 1 << _BITS - 1)
        if token.kind == "character":
            return literals.character(token.text, token.span, self._types), True
        if token.kind == "name":
            return 0, True
        raise Mistake(error("bad-condition", "expected an integer in this condition", token.span))


def _value(number: int, is_signed: bool) -> Value:
    return wrap(number, _BITS, is_signed), is_signed
