"""Check statements (C99 6.8), and turn their control flow into labels and jumps.

A loop's test follows its body, as GCC places it, so that each turn costs one branch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise

from pycparser import c_ast

from stepdown.compiler.frontend import folding, operators, suspicions, tree
from stepdown.compiler.frontend.context import Context, FunctionContext, Scope, SwitchCases, wrong
from stepdown.compiler.frontend.conversions import as_if_assigned, constant_range, integer, is_null, value
from stepdown.compiler.frontend.declarations import declaration
from stepdown.compiler.frontend.declarators import static_assertion
from stepdown.compiler.frontend.expressions import condition, expression
from stepdown.compiler.frontend.tokens import written_at
from stepdown.compiler.frontend.tree import Expression, Label, Symbol
from stepdown.compiler.frontend.types import SCALAR, Function, Void
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span


def statement(cx: Context, node: c_ast.Node) -> None:
    cx.attempt(_CHECKS.get(type(node), _expression_statement), node)


def block(cx: Context, node: c_ast.Compound, scope: Scope | None = None) -> None:
    with _block_scope(cx, closing_brace(node), scope):
        _statements(cx, node.block_items or [])


def closing_brace(node: c_ast.Node) -> Span:
    span = written_at(node.coord)
    return Span(span.source, span.end - 1, span.end)


def statement_expression(cx: Context, node: c_ast.Compound) -> Expression:
    """GNU C's `({ ...; value; })`. The value waits in a variable while the block is left."""
    if not cx.function:
        raise wrong("not-constant", "a statement cannot run outside a function", node.coord)
    function, nodes = cx.function, node.block_items or []
    outer, function.steps = function.steps, []
    result: Expression | None = None
    try:
        with _block_scope(cx, closing_brace(node)):
            function.barriers += (tree.Barrier(node.coord, "a statement expression"),)
            has_value = bool(nodes) and (type(nodes[-1]) not in _CHECKS or id(nodes[-1]) in cx.parenthesized)
            _statements(cx, nodes[: len(nodes) - has_value])
            if has_value:
                last = value(cx, expression(cx, nodes[-1]))
                if not isinstance(last.type, Void):
                    last, result = tree.remembered(last)
                function.steps.append(tree.Evaluate(last.span, last))
        effect = tree.StatementExpression(cx.types.void, node.coord, function.steps)
    finally:
        function.steps = outer
    return tree.Comma(result.type, node.coord, [effect], result) if result else effect


def check_gotos(cx: Context, function: FunctionContext) -> None:
    defined = [name for name, label in function.labels.items() if label.span]
    for goto in function.gotos:
        name = goto.label.hint
        if not goto.label.span:
            help = did_you_mean(name, defined)
            cx.report.add(
                error("undefined-label", f"this function has no label `{name}`", goto.span, help=help)
            )
        else:
            _check_entry(cx, goto.barriers, goto.label, goto.span)


def _check_entry(cx: Context, start: tuple[tree.Barrier, ...], label: Label, span: Span) -> None:
    for index, barrier in enumerate(label.barriers):
        if index >= len(start) or start[index] is not barrier:
            problem = error("bad-jump", f"a jump cannot enter {barrier.what}", span)
            cx.report.add(problem.also(barrier.span, "it starts here"))
            return


def _function(cx: Context) -> FunctionContext:
    assert cx.function
    return cx.function


def _emit(cx: Context, *steps: tree.Step) -> None:
    _function(cx).steps += steps


def _labels(cx: Context, *hints: str) -> list[Label]:
    return [Label(hint, _function(cx).barriers) for hint in hints]


def _goto(cx: Context, label: Label, span: Span, *, is_written: bool = False) -> tree.Goto:
    return tree.Goto(span, label, _function(cx).barriers, is_written)


@contextmanager
def _block_scope(cx: Context, end: Span, scope: Scope | None = None) -> Iterator[Scope]:
    function = _function(cx)
    outer = function.barriers
    with cx.scope(scope) as opened:
        yield opened
    for meaning in opened.names.values():
        if isinstance(meaning, Symbol):
            meaning.last_line = end.line
    if function.barriers is not outer:
        after = Label("endblock", outer)
        _emit(cx, _goto(cx, after, end), after)
        function.barriers = outer


def _statements(cx: Context, nodes: list[c_ast.Node]) -> None:
    for node, following in pairwise([*nodes, None]):
        suspicions.check_empty_body(cx, node, following)
        statement(cx, node)


def _compound(cx: Context, node: c_ast.Compound) -> None:
    (_expression_statement if id(node) in cx.parenthesized else block)(cx, node)


def _expression_statement(cx: Context, node: c_ast.Node) -> None:
    checked = expression(cx, node)
    suspicions.check_effect(cx, node, checked)
    _emit(cx, tree.Evaluate(node.coord, value(cx, checked)))


def _branch(cx: Context, test: c_ast.Node, if_true: Label, if_false: Label) -> None:
    """A wrong condition does not keep the body from being checked."""
    cx.attempt(
        lambda cx, node: _emit(cx, tree.Branch(node.coord, condition(cx, node), if_true, if_false)), test
    )


def _if(cx: Context, node: c_ast.If) -> None:
    then, otherwise, end = _labels(cx, "then", "else", "endif")
    _branch(cx, node.cond, then, otherwise if node.iffalse else end)
    _emit(cx, then)
    statement(cx, node.iftrue)
    if node.iffalse:
        _emit(cx, _goto(cx, end, node.coord), otherwise)
        statement(cx, node.iffalse)
    _emit(cx, end)


def _loop(cx: Context, node: c_ast.Node, hint: str, step: c_ast.Node | None = None) -> None:
    function = _function(cx)
    body, again, test, end = _labels(cx, hint, "next", "test", f"end{hint}")
    if hint != "do":
        _emit(cx, _goto(cx, test, node.coord, is_written=node.cond is not None))
    _emit(cx, body)
    function.breaks.append(end)
    function.continues.append(again)
    statement(cx, node.stmt)
    function.breaks.pop()
    function.continues.pop()
    _emit(cx, again)
    if step:
        statement(cx, step)
    _emit(cx, test)
    if node.cond:
        _branch(cx, node.cond, body, end)
    else:
        _emit(cx, _goto(cx, body, node.coord))
    _emit(cx, end)


def _for(cx: Context, node: c_ast.For) -> None:
    body = node.stmt
    while isinstance(body, c_ast.For | c_ast.While | c_ast.If):
        body = (body.iffalse or body.iftrue) if isinstance(body, c_ast.If) else body.stmt
    with _block_scope(cx, closing_brace(body)) as scope:
        for each in (
            node.init.decls
            if isinstance(node.init, c_ast.DeclList)
            else [node.init] * (node.init is not None)
        ):
            statement(cx, each)
        for meaning in scope.names.values():
            if isinstance(meaning, Symbol) and (meaning.label or isinstance(meaning.type, Function)):
                cx.report.add(
                    error("bad-storage", "`for` can declare only plain local variables", node.coord)
                )
        _loop(cx, node, "for", node.next)


def _switch(cx: Context, node: c_ast.Switch) -> None:
    function = _function(cx)
    tested = integer(cx, expression(cx, node.cond), "the value of a `switch`")
    cases, (end,) = SwitchCases(tested.type, function.barriers), _labels(cx, "endswitch")
    position = len(function.steps)
    function.breaks.append(end)
    function.switches.append(cases)
    statement(cx, node.stmt)
    function.breaks.pop()
    function.switches.pop()
    function.steps[position:position] = _dispatch(cx, tested, cases, end, node.coord)
    _emit(cx, end)


def _dispatch(cx: Context, tested: Expression, cases: SwitchCases, end: Label, span: Span) -> list[tree.Step]:
    """GNU C's ranges may be of any width, so they are tested one by one ahead of the single cases."""
    numbered = {number: label for number, label in cases.labels.items() if number is not None}
    steps: list[tree.Step] = []
    if cases.ranges:
        _check_overlaps([*cases.ranges, *((number, number, label) for number, label in numbered.items())])
        assignment, tested = tree.remembered(tested)
        steps.append(tree.Evaluate(span, assignment))
    for low, high, label in cases.ranges:
        above, below = (
            operators.binary(cx, operator, tested, tree.Number(cases.type, span, limit), span)
            for operator, limit in ((">=", low), ("<=", high))
        )
        (outside,) = _labels(cx, "outside")
        steps += tree.Branch(span, operators.binary(cx, "&&", above, below, span), label, outside), outside
    return [*steps, tree.Switch(span, tested, numbered, cases.labels.get(None, end))]


def _check_overlaps(ranges: list[tuple[int, int, Label]]) -> None:
    for (_, high, other), (low, _, label) in pairwise(sorted(ranges, key=lambda each: each[0])):
        if low <= high:
            problem = error("duplicate-case", f"this `switch` has two cases for {low}", label.span)
            raise Mistake(problem.also(other.span, "the other is here"))


def _case(cx: Context, node: c_ast.Case | c_ast.Default) -> None:
    cx.attempt(_case_label, node)
    _statements(cx, node.stmts)


def _case_label(cx: Context, node: c_ast.Case | c_ast.Default) -> None:
    keyword = type(node).__name__.lower()
    if not _function(cx).switches:
        raise wrong("misplaced", f"`{keyword}` belongs inside a `switch`", node.coord)
    cases, (label,) = _function(cx).switches[-1], _labels(cx, keyword)
    label.span = node.coord
    if isinstance(node, c_ast.Default):
        _add_case(cases, None, label)
    else:
        written = constant_range(cx, node.expr, "a `case`")
        low, high = (int(folding.converted(each, cases.type) or 0) for each in written)
        if low == high:
            _add_case(cases, low, label)
        else:
            cases.ranges.append((low, high, label))
    _check_entry(cx, cases.barriers, label, node.coord)
    _emit(cx, label)


def _add_case(cases: SwitchCases, number: int | None, label: Label) -> None:
    if number in cases.labels:
        what = "a `default`" if number is None else f"a case for {number}"
        problem = error("duplicate-case", f"this `switch` already has {what}", label.span)
        raise Mistake(problem.also(cases.labels[number].span, "the first is here"))
    cases.labels[number] = label


def _named_label(cx: Context, name: str) -> Label:
    return _function(cx).labels.setdefault(name, Label(name, ()))


def _label(cx: Context, node: c_ast.Label) -> None:
    label = _named_label(cx, node.name)
    if label.span:
        problem = error("duplicate-label", f"this function already has a label `{node.name}`", node.coord)
        raise Mistake(problem.also(label.span, "the first is here"))
    label.span, label.barriers = node.coord, _function(cx).barriers
    _emit(cx, label)
    statement(cx, node.stmt)


def _written_goto(cx: Context, node: c_ast.Goto) -> None:
    goto = _goto(cx, _named_label(cx, node.name), node.coord, is_written=True)
    _function(cx).gotos.append(goto)
    _emit(cx, goto)


def _break(cx: Context, node: c_ast.Break) -> None:
    if not _function(cx).breaks:
        raise wrong("misplaced", "`break` belongs inside a loop or a `switch`", node.coord)
    _emit(cx, _goto(cx, _function(cx).breaks[-1], node.coord, is_written=True))


def _continue(cx: Context, node: c_ast.Continue) -> None:
    if not _function(cx).continues:
        raise wrong("misplaced", "`continue` belongs inside a loop", node.coord)
    _emit(cx, _goto(cx, _function(cx).continues[-1], node.coord, is_written=True))


def _return(cx: Context, node: c_ast.Return) -> None:
    name, type = _function(cx).symbol.name, _function(cx).result
    result = expression(cx, node.expr) if node.expr else None
    if not isinstance(type, Void):
        if result is None:
            message = f"`{name}` should return a value of type `{type}`"
            if not isinstance(type, SCALAR):
                raise wrong("bad-return", message, node.coord)
            cx.warn("missing-return", f"{message}; this returns 0", node.coord)
            result = tree.Number(cx.types.int, node.coord, 0)
        result = as_if_assigned(cx, result, type, f"the result of `{name}`")
        suspicions.check_returned(cx, result)
    elif result and not isinstance(result.type, Void):
        message = f"`{name}` is `void`, so it cannot return a value"
        if name != "main" and not is_null(result):  # `return 0;` is a habit, and nothing is lost
            raise wrong("bad-return", message, result.span)
        cx.warn("ignored-return", message, result.span)
        result = tree.Convert(cx.types.void, result.span, value(cx, result))
    _emit(cx, tree.Return(node.coord, result))


_CHECKS: dict[type, Callable[[Context, c_ast.Node], None]] = {
    c_ast.Decl: declaration,
    c_ast.Typedef: declaration,
    c_ast.StaticAssert: static_assertion,
    c_ast.Compound: _compound,
    c_ast.EmptyStatement: lambda cx, node: None,
    c_ast.If: _if,
    c_ast.While: lambda cx, node: _loop(cx, node, "while"),
    c_ast.DoWhile: lambda cx, node: _loop(cx, node, "do"),
    c_ast.For: _for,
    c_ast.Switch: _switch,
    c_ast.Case: _case,
    c_ast.Default: _case,
    c_ast.Label: _label,
    c_ast.Goto: _written_goto,
    c_ast.Break: _break,
    c_ast.Continue: _continue,
    c_ast.Return: _return,
}
