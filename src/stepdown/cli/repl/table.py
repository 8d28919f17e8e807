"""The commands by name. A command is a function, and its docstring is its help."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from stepdown.debugger import Refusal
from stepdown.machines.settings import parse_number
from stepdown.source.suggest import did_you_mean
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.cli.repl.shell import Shell

Action = TypeVar("Action", bound=Callable[..., None])


class Command(NamedTuple):
    """An empty line runs the last command again if it `repeats`."""

    name: str
    arguments: str
    aliases: tuple[str, ...]
    group: str
    repeats: bool
    summary: str
    action: Callable[[Shell, str], None]


COMMANDS: dict[str, Command] = {}


def command(group: str, usage: str, *aliases: str, repeats: bool = False) -> Callable[[Action], Action]:
    def define(action: Action) -> Action:
        name, _, arguments = usage.partition(" ")
        summary = " ".join((action.__doc__ or "").split())
        COMMANDS[name] = Command(name, arguments, aliases, group, repeats, summary, action)
        return action

    return define


def find(word: str) -> Command:
    aliased = next((each for each in COMMANDS.values() if word.lower() in each.aliases), None)
    return aliased or COMMANDS[expand(word, COMMANDS, "command")]


def expand(word: str, names: Iterable[str], what: str, help: str = "help") -> str:
    """The name that `word` is, or is the start of."""
    names = list(names)
    matches = (
        [word.lower()] if word.lower() in names else [each for each in names if each.startswith(word.lower())]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Refusal(f"which {what} do you mean?", f"it could be {', '.join(matches)}")
    raise Refusal(f"there is no {what} `{word}`", did_you_mean(word, names) or f"`{help}` lists them")


def number(text: str, default: int | None = None) -> int:
    if not text and default is not None:
        return default
    try:
        return parse_number(text.replace(",", "").removeprefix("#"))
    except ValueError as problem:
        raise Refusal(str(problem) if text else "a number is missing") from None
