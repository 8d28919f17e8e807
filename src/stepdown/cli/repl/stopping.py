"""Commands for breakpoints and watchpoints."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING

from stepdown.cli.repl import wording
from stepdown.cli.repl.table import command, number
from stepdown.debugger import Breakpoint, Hit, Refusal
from stepdown.debugger.events import Trigger

if TYPE_CHECKING:
    from stepdown.cli.repl.shell import Shell

GROUP = "stopping"


def _split(text: str) -> tuple[str, str]:
    place, *condition = re.split(r"(?:^|\s)if\b", text, maxsplit=1)
    if condition and not condition[0].strip():
        raise Refusal("a condition is missing after `if`")
    return place, "".join(condition)


def describe(shell: Shell, each: Breakpoint) -> str:
    symbols = shell.session.symbols
    if each.watch:
        place = f"on {each.text}"
    else:
        line, copies = symbols.line_at(each.addresses[0]), len(each.addresses)
        place = f"at {f'{line}, ' if line else ''}{symbols.describe(each.addresses[0])}"
        place += f" and {copies - 1} more" * (copies > 1)
    condition = each.condition and f", if {each.condition}"
    return f"{wording.kind(Hit(each)).capitalize()} {each.number} {place}{condition}"


@command(GROUP, "break [PLACE] [if TEST]", "b", "br")
def add_breakpoint(shell: Shell, text: str, is_temporary: bool = False) -> None:
    """Stop at a line, a label or an address. As in `12`, `sort.s:12`, `loop` or `*0x400020`."""
    added = shell.session.breakpoints.add(*_split(text), level=shell.level)
    added.is_temporary = is_temporary
    shell.say(describe(shell, added))


@command(GROUP, "tbreak [PLACE] [if TEST]")
def tbreak(shell: Shell, text: str) -> None:
    """Stop there once."""
    add_breakpoint(shell, text, is_temporary=True)


@command(GROUP, "watch LOCATION [if TEST]", "wa")
def watch(shell: Shell, text: str, trigger: Trigger = "change") -> None:
    """Stop when a register, a variable or memory changes."""
    place, condition = _split(re.sub(r"^-l(ocation)?\s", "", text))
    shell.say(describe(shell, shell.session.breakpoints.watch(place, condition, trigger, level=shell.level)))


@command(GROUP, "rwatch LOCATION [if TEST]")
def rwatch(shell: Shell, text: str) -> None:
    """Stop when memory is read."""
    watch(shell, text, "read")


@command(GROUP, "awatch LOCATION [if TEST]")
def awatch(shell: Shell, text: str) -> None:
    """Stop when memory is read or written."""
    watch(shell, text, "access")


def _chosen(shell: Shell, text: str) -> list[Breakpoint]:
    """Those with these numbers, or else all."""
    breakpoints = shell.session.breakpoints
    return [breakpoints[each] for each in dict.fromkeys(map(number, text.split()))] or [*breakpoints]


def _first(shell: Shell, text: str) -> tuple[Breakpoint, str]:
    word, _, rest = text.partition(" ")
    return shell.session.breakpoints[number(word)], rest.strip()


@command(GROUP, "delete [NUMBER...]", "d")
def delete(shell: Shell, text: str) -> None:
    """Remove these breakpoints, or all."""
    for each in _chosen(shell, text):
        shell.session.breakpoints.delete(each.number)


@command(GROUP, "clear [PLACE]")
def clear(shell: Shell, text: str) -> None:
    """Remove the breakpoints at a place."""
    breakpoints = shell.session.breakpoints
    addresses = set(breakpoints.locate(text, shell.level))
    there = [each for each in breakpoints if addresses.intersection(each.addresses)]
    if not there:
        raise Refusal("there is no breakpoint there")
    for each in there:
        breakpoints.delete(each.number)


@command(GROUP, "disable [NUMBER...]", "dis")
def disable(shell: Shell, text: str) -> None:
    """Switch breakpoints off."""
    for each in _chosen(shell, text):
        each.is_enabled = False


@command(GROUP, "enable [NUMBER...]")
def enable(shell: Shell, text: str) -> None:
    """Switch them on again."""
    for each in _chosen(shell, text):
        each.is_enabled = True


@command(GROUP, "condition NUMBER [TEST]")
def condition(shell: Shell, text: str) -> None:
    """Change or remove a breakpoint's condition."""
    shell.session.breakpoints.set_condition(*_first(shell, text))


@command(GROUP, "ignore NUMBER COUNT")
def ignore(shell: Shell, text: str) -> None:
    """Pass a breakpoint so many times."""
    breakpoint, count = _first(shell, text)
    breakpoint.ignore = number(count)


@command(GROUP, "commands [NUMBER]")
def commands(shell: Shell, text: str) -> None:
    """Run the lines up to `end` whenever a breakpoint is hit. Without a number it means the latest."""
    script = list(takewhile(lambda line: line.strip() != "end", shell.lines))
    chosen = _chosen(shell, text)
    if not chosen:
        raise Refusal("there are no breakpoints")
    for each in chosen if text else chosen[-1:]:
        shell.scripts[each.number] = [line for line in script if line.strip() != "silent"]
