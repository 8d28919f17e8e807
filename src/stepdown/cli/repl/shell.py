"""One conversation with the debugger: it runs command lines, and says where the program has got to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress

from stepdown.cli import report
from stepdown.cli.repl import looking, moving, stopping, table, wording
from stepdown.cli.repl.console import Console
from stepdown.debugger import Event, Line, Refusal, Session
from stepdown.source.diagnostics import BuildError
from stepdown.source.files import read_source

PROMPT = "(stepdown) "
MAX_SCRIPT_DEPTH = 10
UNASKED = ("report", "fault", "limit", "interrupted", "waiting")  # in a library, these select the user's call

GROUPS = (moving.FORWARDS, moving.BACKWARDS, stopping.GROUP, looking.GROUP, looking.CHANGING, "other")


class Quit(Exception):
    def __init__(self, status: int | None) -> None:
        self.status = status


class Shell:
    """`level` is the selected frame. `lines` is where commands are coming from just now.

    `after_move` takes the terminal back from the guest.
    """

    def __init__(
        self, session: Session, *, echo: bool = False, after_move: Callable[[], object] = lambda: None
    ) -> None:
        self.session = session
        self.after_move = after_move
        self.console = Console(session)
        self.say = self.console.say
        self.echo = echo
        self.level = 0
        self.lines: Iterator[str] = iter(())
        self.has_failed = False
        self.is_waiting = False
        self.is_by_instruction = False
        self.displays: dict[int, str] = {}
        self.scripts: dict[int, list[str]] = {}  # by breakpoint
        self.listed: Line | None = None
        self.examined = looking.Examination()
        self._due: list[str] = []
        self._repeat = ""
        self._depth = 0
        self._frame: object = None

    # Commands

    def converse(self, lines: Iterable[str], *, is_typed: bool = False) -> None:
        """Go on after any mistake."""
        for line in self._reading(lines):
            with suppress(KeyboardInterrupt) if is_typed else nullcontext():  # which cuts a long answer short
                self.attempt(self.execute, line.strip() or self._repeat * is_typed)

    def attempt(self, action: Callable[[str], None], text: str) -> None:
        try:
            action(text)
        except (Refusal, BuildError) as problem:
            self.console.end_line()
            report.diagnostics([problem.diagnostic] if isinstance(problem, Refusal) else problem.diagnostics)
            self.has_failed, self._repeat = True, ""

    def run_script(self, path: str) -> None:
        """A mistake ends it, and is reported at its line."""
        source = read_source(path)
        if self._depth >= MAX_SCRIPT_DEPTH:
            raise Refusal(f"scripts may be nested at most {MAX_SCRIPT_DEPTH} deep")
        lines = iter(source.lines)
        self._depth += 1
        try:
            for line in self._reading(lines):
                self.execute(line)
        except Refusal as refusal:
            span = source.span_of_line(len(source.lines) - sum(1 for _ in lines))
            raise BuildError(refusal.diagnostic.also(span, "")) from None
        finally:
            self._depth -= 1

    def _reading(self, lines: Iterable[str]) -> Iterator[str]:
        outer, self.lines = self.lines, iter(lines)
        try:
            yield from self.lines
        finally:
            self.lines = outer

    def execute(self, line: str) -> None:
        """The line, and then the commands of any breakpoint that it stops at."""
        self._due = [line]
        while self._due:
            line = self._due.pop(0).strip()
            if words := re.match(r"(?!#)([A-Za-z][-\w]*|\S+)\s*(.*)", line, re.DOTALL):
                if self.echo:
                    self.say(PROMPT + line)
                command = table.find(words[1])
                self._repeat = (line if command.group in GROUPS[:2] else words[1]) * command.repeats
                command.action(self, words[2])

    # Moving

    def move(self, start: Callable[[], Event], *, by_instruction: bool = False) -> Event:
        event = self.console.drive(start)
        self.after_move()
        self.level, self.listed, self.is_by_instruction = 0, None, by_instruction
        if event.reason in UNASKED and self.session.line is None:
            self.level = next((each.level for each in self.session.backtrace() if each.line), 0)
        self.is_waiting = event.reason == "waiting"
        self._announce(event)
        if scripts := [line for hit in event.hits for line in self.scripts.get(hit.breakpoint.number, ())]:
            self._due = scripts
        elif event.reason != "stepped":
            self._due = []
        return event

    def _announce(self, event: Event) -> None:
        session = self.session
        if notices := [*session.take_notices(), *event.diagnostics]:
            self.console.end_line()
            report.diagnostics(notices)
        for line in wording.news(session, event):
            self.say(line)
        if session.process.exit is None:
            self.show_position(is_new=event.reason != "stepped")
            for number, text in self.displays.items():
                looking.show_display(self, number, text)
        if event.value:
            self.say(f"Returned {event.value.text}")

    def show_position(self, *, is_new: bool = True) -> None:
        """The frame, unless it is the one that was shown last; then the line and the instruction."""
        session = self.session
        [frame] = session.backtrace(self.level, 1)
        identity = session.frame_count - self.level, frame.name, frame.line and frame.line.source
        if is_new or identity != self._frame:
            self.say(wording.frame(session, frame, numbered=self.level > 0))
        self._frame = identity
        if frame.line:
            self.say(wording.source_line(frame.line))
        is_inside = not (session.symbols.routine_at(frame.pc) or session.symbols.starts_statement(frame.pc))
        if self.is_by_instruction or frame.line is None or is_inside:
            self.say(wording.instruction(session, frame.pc, "=>")[0])


@table.command("other", "source FILE")
def source(shell: Shell, path: str) -> None:
    """Run the commands in a file."""
    shell.run_script(path.strip("\"'"))


@table.command("other", "echo TEXT")
def echo(shell: Shell, text: str) -> None:
    """Print a line."""
    shell.say(text.removesuffix("\\n").replace("\\n", "\n"))


@table.command("other", "help [COMMAND]", "h", "?")
def help(shell: Shell, word: str) -> None:
    """List the commands, or explain one."""
    if word:
        each = table.find(word)
        shell.say(f"{each.name} {each.arguments}".strip() + "".join(f", {alias}" for alias in each.aliases))
        shell.say(f"  {each.summary}")
        return
    for group in GROUPS:
        shell.say(f"{group}:")
        for each in (each for each in table.COMMANDS.values() if each.group == group):
            shell.say(
                f"  {f'{each.name} {each.arguments}':<32} {each.summary.partition('. ')[0].rstrip('.')}."
            )
    shell.say("A command may be cut short. Enter repeats a move, and Tab completes names.")


@table.command("other", "quit [STATUS]", "q", "exit")
def quit(shell: Shell, text: str) -> None:
    """Leave the debugger."""
    raise Quit(table.number(text) if text else None)
