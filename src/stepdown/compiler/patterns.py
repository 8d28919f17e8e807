"""The notation in which folding and selection rules describe trees: `add(load.i8(x), 0)`."""

from __future__ import annotations

import re

from stepdown.compiler.ir import Op, Type
from stepdown.tuples import NamedTuple

_TOKEN = re.compile(r"(-?\w+)(?:\.([if])(\d+))?(\()?|\)")


class Pattern(NamedTuple):
    """An operation on its children or, without `op`, a leaf whose meaning is up to the table."""

    name: str
    op: Op | None
    type: Type | None
    children: list[Pattern]


def parse(text: str) -> Pattern:
    open_lists: list[list[Pattern]] = [[]]
    for name, kind, bits, opens in _TOKEN.findall(text):
        if not name:
            open_lists.pop()
            continue
        pattern = Pattern(
            name, Op(name) if opens else None, Type(int(bits), kind == "f") if kind else None, []
        )
        open_lists[-1].append(pattern)
        if opens:
            open_lists.append(pattern.children)
    [[root]] = open_lists
    return root
