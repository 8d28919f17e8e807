"""The argument parser that every command uses, and the kinds of value that options take."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Callable
from functools import partial
from typing import NoReturn, TypeVar

from stepdown.cli import report
from stepdown.machines.settings import parse_number
from stepdown.source.suggest import did_you_mean

T = TypeVar("T")

HELP_WIDTH = 100  # left to itself, argparse imports shutil to ask the terminal, even when it prints nothing
SIZE_SHIFTS = {"K": 10, "M": 20, "G": 30}
TYPESET_DASHES = ("‐", "‑", "–", "—", "−")  # what slides and word processors make of `-` and `--`


class Parser(argparse.ArgumentParser):
    """`usage` is what follows the command's name, and `examples` are whole command lines, one to a line."""

    def __init__(self, command: str, usage: str, description: str, examples: str) -> None:
        super().__init__(
            prog=f"stepdown {command}",
            usage=f"%(prog)s {usage}",
            description=description,
            epilog="examples:" + "".join(f"\n  {line.strip()}" for line in examples.strip().splitlines()),
            formatter_class=partial(
                argparse.RawDescriptionHelpFormatter, max_help_position=30, width=HELP_WIDTH
            ),
            allow_abbrev=False,
        )
        self.appendices: list[Callable[[], str]] = []  # parts of the help that are slow to make
        self.add_argument(
            "--diagnostics",
            choices=("text", "json"),
            default="text",
            help="json: one object a line, for editors",
        )
        self.add_argument(
            "--colour",
            "--color",
            choices=("auto", "always", "never"),
            default="auto",
            metavar="WHEN",
            help="auto (on a terminal), always or never",
        )

    def parse(self, arguments: list[str]) -> argparse.Namespace:
        """Options and files may come in any order."""
        for each in arguments:
            if each.startswith(TYPESET_DASHES) and not os.path.exists(each):
                self.error(f"`{each}` begins with a typeset dash", "type it again, with `-` or `--`")
        parsed, unknown = self.parse_known_intermixed_args(arguments)
        report.configure(parsed.diagnostics, parsed.colour)
        if unknown:
            first = unknown[0].partition("=")[0]
            words = [name for action in self._actions for name in action.option_strings if len(name) > 2]
            help = did_you_mean(first, words) if first.startswith("-") else self.format_usage().strip()
            self.error(f"`{first}` is not understood here", help)
        return parsed

    def error(self, message: str, help: str = "") -> NoReturn:
        report.failure("usage", message, help or f"`{self.prog} --help` has the options and some examples")
        self.exit(2)

    def format_help(self) -> str:
        return "\n".join([super().format_help(), *(appendix() for appendix in self.appendices)])


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """An argparse type that shows the `ValueError`'s own words."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as problem:
            raise argparse.ArgumentTypeError(str(problem)) from None

    return convert


number = checked(parse_number)
positive = checked(partial(parse_number, lowest=1))


@checked
def size(text: str) -> int:
    """Bytes, or with K, M or G, which may go on as in MB or MiB."""
    scaled = re.fullmatch(r"(.+)([KMG])(?:I?B)?", text.upper())
    try:
        return parse_number(scaled[1]) << SIZE_SHIFTS[scaled[2]] if scaled else parse_number(text)
    except ValueError:
        raise ValueError(f"`{text}` is not a size, such as 65536, 64K, 512M or 2G") from None


@checked
def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ValueError(f"`{text}` needs the form NAME=VALUE")
    return name, value
