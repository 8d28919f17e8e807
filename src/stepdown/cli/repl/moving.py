"""Commands that move through the run."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from stepdown.cli.repl import wording
from stepdown.cli.repl.table import command, number
from stepdown.debugger import Refusal
from stepdown.debugger.syntax import unescape
from stepdown.source.files import read_file
from stepdown.source.text import encode_text

if TYPE_CHECKING:
    from stepdown.cli.repl.shell import Shell

FORWARDS, BACKWARDS = "going forwards", "going backwards"


def _rewind(shell: Shell, text: str) -> None:
    if text and not text.startswith("<"):
        raise Refusal(
            "arguments are given when the debugger starts", "as in `stepdown debug echo.c -- one two`"
        )
    if text or shell.session.furthest:
        shell.session.restart(read_file(text[1:].strip().strip("\"'")) if text else None)
        shell.console.shown = 0


@command(FORWARDS, "run [< FILE]", "r")
def run(shell: Shell, text: str) -> None:
    """Run from the start, afresh."""
    _rewind(shell, text)
    shell.move(shell.session.run)


@command(FORWARDS, "start [< FILE]")
def start(shell: Shell, text: str) -> None:
    """Start afresh, and stop at your first line."""
    _rewind(shell, text)
    to_first_line(shell)


def to_first_line(shell: Shell) -> None:
    session = shell.session
    routine = session.symbols.routine_at(session.process.pc)
    is_early = session.line is None or (routine and session.process.pc < routine.body)
    shell.move(partial(session.step, 1 if is_early and session.symbols.sources else 0))


@command(FORWARDS, "continue [COUNT]", "c", "cont", repeats=True)
def proceed(shell: Shell, text: str) -> None:
    """Go on to a breakpoint, a watchpoint or a report. With a count, to that hit of the one here."""
    for each in shell.session.breakpoints.enabled if text else ():
        if shell.session.process.pc in each.addresses:
            each.ignore = max(0, number(text) - 1)
    shell.move(shell.session.proceed)


@command(BACKWARDS, "reverse-continue", "rc", repeats=True)
def reverse_continue(shell: Shell, text: str) -> None:
    """Go back to a breakpoint or a watchpoint."""
    shell.move(partial(shell.session.proceed, reverse=True))


# Name, abbreviation, whether it counts instructions, whether it passes over calls, and what it does.
_STEPS = (
    ("step", "s", False, False, "one line, into calls"),
    ("next", "n", False, True, "one line, over calls"),
    ("stepi", "si", True, False, "one instruction"),
    ("nexti", "ni", True, True, "one instruction, over calls"),
)


def _define_step(
    name: str, alias: str, by_instruction: bool, over: bool, what: str, *, reverse: bool
) -> None:
    def step(shell: Shell, text: str) -> None:
        method = shell.session.step_instruction if by_instruction else shell.session.step
        shell.move(
            partial(method, number(text, 1), over=over, reverse=reverse), by_instruction=by_instruction
        )

    step.__doc__ = f"Go {'back' if reverse else 'on'} {what}."
    usage = f"{'reverse-' * reverse}{name} [COUNT]"
    command(BACKWARDS if reverse else FORWARDS, usage, "r" * reverse + alias, repeats=True)(step)


for _row in _STEPS:
    _define_step(*_row, reverse=False)
    _define_step(*_row, reverse=True)


@command(FORWARDS, "finish", "fin", repeats=True)
def finish(shell: Shell, text: str) -> None:
    """Go on until the selected frame returns."""
    shell.move(partial(shell.session.finish, shell.level))


@command(BACKWARDS, "reverse-finish", repeats=True)
def reverse_finish(shell: Shell, text: str) -> None:
    """Go back to the call that made the selected frame."""
    shell.move(partial(shell.session.finish, shell.level, reverse=True))


@command(FORWARDS, "until [PLACE]", "u", "advance", repeats=True)
def until(shell: Shell, place: str) -> None:
    """Go on to a place, or past the end of a loop. It also stops when the frame returns."""
    shell.move(partial(shell.session.advance, place or "+1", shell.level))


@command(FORWARDS, "input [TEXT]")
def give_input(shell: Shell, text: str) -> None:
    """Type a line for the program. In quotes it has C's escapes and no newline, and `""` ends the input."""
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    shell.session.type(unescape(text) if is_quoted else encode_text(text) + b"\n")
    if shell.is_waiting and shell.session.is_under_way:
        shell.move(shell.session.resume, by_instruction=shell.is_by_instruction)


@command(BACKWARDS, "goto STEP|start|end", "g")
def goto(shell: Shell, text: str) -> None:
    """Go to any step, past or future. `end` is the furthest so far, and `-N` and `+N` count from here."""
    session, sign = shell.session, {"+": 1, "-": -1}.get(text[:1])
    named = {"start": 0, "begin": 0, "end": session.furthest}
    step = session.steps + sign * number(text[1:]) if sign else named[text] if text in named else number(text)
    shell.move(partial(session.go_to, step))


@command(BACKWARDS, "who LOCATION")
def who(shell: Shell, text: str) -> None:
    """Say what last wrote a register, a variable or an address."""
    with shell.console.interruptible():
        change = shell.session.who(text, shell.level)
    shell.say(wording.change(shell.session, change) if change else f"Nothing has written {text} in this run.")


@command(BACKWARDS, "record", "rec")
def record(shell: Shell, text: str) -> None:
    """Do nothing, as every run is recorded."""
