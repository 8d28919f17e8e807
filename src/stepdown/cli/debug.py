"""`stepdown debug`: build a program, and take gdb's commands about it from a person, a file or a pipe."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial

import stepdown
from stepdown.cli import options, report
from stepdown.cli.outputs import check_devices
from stepdown.cli.parser import Parser, number
from stepdown.cli.repl.moving import to_first_line
from stepdown.cli.repl.shell import Quit, Shell
from stepdown.debugger import Session
from stepdown.debugger.checking import CHECKED_STEPS
from stepdown.engine.terminal import Pipe, keyboard
from stepdown.source.files import MAX_SOURCE_BYTES, decode_source, read_file

DESCRIPTION = """\
Step through a program, forwards or backwards, with gdb's commands. Type `help` for a list.

Commands come from -x and -ex, in order, and then from standard input. The program reads --input if
it is given; else the terminal, or standard input under --batch; else what the `input` command types.
The exit status is 1 if a command from a script or a pipe failed."""

EXAMPLES = """
stepdown debug sort.s
stepdown debug list.c --input numbers.txt
stepdown debug count.asm --batch -ex 'watch R2' -ex continue -ex 'who R1'
stepdown debug prog.asm -x commands.txt
"""

COMMAND_FAILED = 1


def main(arguments: list[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    asked = _parser().parse(arguments[:split])
    settings = options.settings_from(asked, asked.files)._replace(arguments=tuple(arguments[split + 1 :]))
    built = stepdown.build(asked.files, settings)
    report.diagnostics(built.diagnostics)
    check_devices(settings.devices)
    keys = keyboard(sys.stdin)
    scripts = [text for kind, text in asked.commands if kind == "script"]
    protected = [*built.files, *settings.read_from, *scripts, *filter(None, [asked.input])]
    session = Session(
        built,
        stdin=read_file(asked.input) if asked.input else keys if asked.batch or keys.is_interactive else None,
        files=partial(stepdown.DiskFiles, ".", [*asked.allow, *settings.devices.values()], protected),
        checked_steps=asked.check_steps,
        engine=asked.engine,
        real_clock=True,
        seed=asked.seed,
        memory_limit=asked.max_memory,
    )
    return interact(session, asked.commands, batch=asked.batch, echo=asked.echo, keys=keys)


def interact(
    session: Session,
    commands: Sequence[tuple[str, str]] = (),
    *,
    batch: bool = False,
    echo: bool = False,
    keys: Pipe | None = None,
) -> int:
    """Debug a session from where it stands. Each command is ("line", TEXT) or ("script", PATH)."""
    keys = keys or keyboard(sys.stdin)
    shell = Shell(session, echo=echo, after_move=keys.close)
    is_person = keys.is_interactive and not batch
    try:
        to_first_line(shell)
        for kind, text in commands:
            shell.attempt(shell.run_script if kind == "script" else shell.execute, text)
        if is_person:
            from stepdown.cli.repl.prompt import typed_lines

            shell.converse(typed_lines(shell), is_typed=True)
        elif not batch:
            shell.converse(_piped_lines())
    except Quit as quit:
        if quit.status is not None:
            return quit.status
    finally:
        shell.console.end_line()
        keys.close()
        session.close()
    return COMMAND_FAILED if shell.has_failed and not is_person else 0


def _piped_lines() -> Iterator[str]:
    """One at a time, as the other end may be waiting for each answer."""
    while sys.stdin and (data := sys.stdin.buffer.readline(MAX_SOURCE_BYTES)):
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16, as from PowerShell
            data += sys.stdin.buffer.read(MAX_SOURCE_BYTES)
        yield from decode_source("standard input", data).text.splitlines()


def _parser() -> Parser:
    parser = Parser("debug", "[OPTION...] FILE... [-- ARGUMENT...]", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="+", metavar="FILE", help="the program's files")
    parser.set_defaults(commands=[])
    add = parser.add_argument_group("commands").add_argument
    in_order = partial(add, dest="commands", action="append", default=argparse.SUPPRESS)
    in_order("-x", "--command", type=lambda path: ("script", path), metavar="FILE", help="run these commands")
    in_order(
        "-ex", "--eval-command", type=lambda line: ("line", line), metavar="COMMAND", help="run this one"
    )
    add("--batch", "-batch", action="store_true", help="then leave")
    add("--echo", action="store_true", help="show each command before its answer")
    add = parser.add_argument_group("running").add_argument
    add("--input", metavar="FILE", help="the program's input")
    add(
        "--check-steps",
        type=number,
        default=CHECKED_STEPS,
        metavar="N",
        help=f"check the first N instructions (default: {CHECKED_STEPS})",
    )
    add("--no-check", dest="check_steps", action="store_const", const=0, help="switch the checker off")
    options.add_program_options(parser)
    return parser
