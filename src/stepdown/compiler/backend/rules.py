"""A machine's selection table: which assembly stands for which tree of IR.

The table has rules for each *goal*, a way of having a value. The first rule that fits is taken.

    "reg":     [("add(reg, s16)",     "addiu {r}, {0}, {1}"),
                ("load.i32(address)", "lw {r}, {0}")],
    "address": [("add(reg, s16)",     "=> {1}({0})"),
                ("reg",               "=> 0({0})")],
    "effect":  [("branch(eq(reg, 0))", "beqz {0}, {target}")],

Every table has `reg` (a value in a register) and `effect` (stores and jumps). A pattern's leaf is
a goal; a number; `slot` or `symbol` (the address of one); `held` (a value that is already in a
register); or one of the machine's kinds of constant. Any part may name a type, as in `reg.i8`. An
integer narrower than a word lies in the low bits of its register, under bits that may be anything.

In a template, `;` parts the lines and `name:` is a label. The holes are:

    {0} {1} ...     the pattern's leaves, left to right, not counting numbers
    {r}             the register for the result; `{r} = {0}` as a first line is a copy that may be free
    {t} {u} {v} {f} spare registers: three words and a float
    {target}        where a jump or branch goes, or the label of a jump table
    {.name}         a label within the template
    {other}         whatever `Frame.field("other")` says

What follows `=>` stands for the result in the template above; by default that is `{r}`. A template
may also be a function of the node that gives one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from stepdown.compiler.backend.code import Choice, Fragment, Node, Place, Register
from stepdown.compiler.ir import Address, Constant, Op, Slot
from stepdown.compiler.patterns import Pattern, parse
from stepdown.tuples import NamedTuple

Rule = tuple[str, str | Callable[[Node], str]]
Kind = Callable[[Constant], int | str | None]  # how to write a constant, if it is of this kind

_HOLE = re.compile(r"\{([.\w]+)\}")
_COPY = re.compile(r"\{(\w)\} = \{(\d)\}")


def immediate(low: int, high: int, spell: Callable[[int], int | str] = int) -> Kind:
    """Integers whose signed value is in `low..high`."""
    return lambda each: spell(each.signed) if not each.type.is_float and low <= each.signed <= high else None


class Template(NamedTuple):
    """In each line, and in `result`, text and the names of holes alternate."""

    copies: list[tuple[str, int]]
    lines: list[list[str]]
    result: list[str]
    extents: dict[str, tuple[int, int]]  # the first and last line on which each hole's register matters


@lru_cache(maxsize=4096)
def parse_template(text: str) -> Template:
    body, arrow, result = text.partition("=>")
    texts = [each.strip() for each in body.split(";") if each.strip()]
    copies = []
    while texts and (copy := _COPY.fullmatch(texts[0])):
        copies.append((copy[1], int(copy[2])))
        del texts[0]
    lines = [_HOLE.split(each) for each in texts]
    extents: dict[str, tuple[int, int]] = {}
    for index, line in enumerate(lines):
        for hole in line[1::2]:
            extents[hole] = extents.get(hole, (index, index))[0], index
    if any(hole[0] == "." and texts[first].endswith(":") for hole, (first, _) in extents.items()):
        extents = dict.fromkeys(extents, (0, len(lines)))  # a loop needs everything throughout
    default = "{r}" if "{r}" in body else ""
    return Template(copies, lines, _HOLE.split(result.strip() if arrow else default), extents)


class Table:
    """`last` names the goals, such as an accumulator, that working out anything else would destroy."""

    def __init__(
        self, goals: Mapping[str, Sequence[Rule]], kinds: Mapping[str, Kind], last: Sequence[str] = ()
    ) -> None:
        self.goals = goals
        self.kinds = kinds
        self.last = last
        self._candidates: dict[tuple[str, Op | None], list[tuple[Pattern, str | Callable[[Node], str]]]] = {}

    def choose(self, goal: str, node: Node, spell: Callable[[Address], str]) -> Choice | None:
        """The first rule for `goal` that fits. `spell` writes the address of a symbol."""
        if goal in node.chosen:
            return node.chosen[goal]
        if (goal, node.op) not in self._candidates:
            rules = self.goals[goal]
            heads = (f"{node.op}(", f"{node.op}.")
            fitting = [
                (parse(text), each) for text, each in rules if text.startswith(heads) or "(" not in text
            ]
            self._candidates[goal, node.op] = fitting
        node.chosen[goal] = None  # so that a ring of goals fails rather than going round
        for pattern, template in self._candidates[goal, node.op]:
            holes: list[Fragment | tuple[str, Node]] = []
            is_circular = (
                pattern.name == "reg" and not _is_register(node) and not self.choose("reg", node, spell)
            )
            if not is_circular and self._match(pattern, node, holes, spell):
                node.chosen[goal] = Choice(template if isinstance(template, str) else template(node), holes)
                return node.chosen[goal]
        del node.chosen[goal]
        return None

    def _match(
        self,
        pattern: Pattern,
        node: Node,
        holes: list[Fragment | tuple[str, Node]],
        spell: Callable[[Address], str],
    ) -> bool:
        name, op, type, children = pattern
        if type and type != node.type:
            return False
        if op:
            pairs = zip(children, node.children, strict=True)
            return op is node.op and all(self._match(*pair, holes, spell) for pair in pairs)
        if name in self.goals:
            holes.append((name, node))
            return name == "reg" or self.choose(name, node, spell) is not None
        match node.leaf:
            case Address(Slot() as slot, offset) if name == "slot":
                holes.append([Place(slot, offset)])
            case Register() as register if name == "held":
                holes.append([register])
            case Address(str()) as address if name == "symbol":
                holes.append([spell(address)])
            case Constant() as constant if name in self.kinds:
                if (text := self.kinds[name](constant)) is None:
                    return False
                holes.append([str(text)])
            case Constant() as constant:
                return not constant.type.is_float and name == str(constant.signed)
            case _:
                return False
        return True


def _is_register(node: Node) -> bool:
    return isinstance(node.leaf, Register)
