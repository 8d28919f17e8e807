"""`stepdown spim`: SPIM's command line, streams and exit statuses, for scripts that were written for it."""

from __future__ import annotations

import sys

import stepdown
from stepdown.cli import report
from stepdown.cli.console import console, drive
from stepdown.cli.options import project_settings
from stepdown.cli.shared_input import SharedInput
from stepdown.engine.terminal import keyboard
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.machines.mips.load_delay import with_delayed_loads
from stepdown.machines.mips.system.options import SPIM_BANNER
from stepdown.machines.settings import OptionValue

HELP = """\
usage: stepdown spim [OPTION...] [-file FILE [ARGUMENT...]]

Run a MIPS program as SPIM does: a banner comes first, exceptions are printed and ignored, and the
exit status is 0 unless the program chooses another. Without a file, commands are read from standard
input: load "FILE", run, print $REGISTER, reinitialize and exit.

options:
  -exception_file FILE  use this start-up code and exception handler
  -noexception          use none: the program starts at __start, and an exception stops it
  -delayed_branches     run the instruction after each jump
  -delayed_loads        let the instruction after a load see the register's old value
  -bare                 both of those, no pseudo-instructions, and .data at 0x10000000
  -nopseudo             refuse pseudo-instructions
  -banner 9             print only the one line that SPIM 9 does, not SPIM 8's five
  -quiet, -mapped_io, -lstack N, -ldata N, -sdata N, -stext N and the like are accepted

examples:
  stepdown spim -file hello.s
  stepdown spim -exception_file trap.handler -file compiled.s < input.txt"""

BANNER = f"""\
stepdown {stepdown.__version__}, standing in for SPIM 8.0
Scripts cut SPIM's banner off by its length,
so this one is just as long.
`stepdown run` prints only what the program does."""

PROMPT = "(spim) "

_BARE = ("bare", "delayed_branches", "delayed_loads", "nopseudo")
_SHORT = {
    "f": "file",
    "b": "bare",
    "a": "asm",
    "db": "delayed_branches",
    "dl": "delayed_loads",
    "e": "exception",
    "ne": "noexception",
    "ef": "exception_file",
    "q": "quiet",
    "p": "pseudo",
    "np": "nopseudo",
    "trap": "exception",
    "notrap": "noexception",
    "trap_file": "exception_file",
    "t": "exception",
    "nt": "noexception",
    "tf": "exception_file",
}
# What each switch turns on, and off.
_SWITCHES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "asm": ((), _BARE),
    "exception": ((), ("noexception",)),
    "pseudo": ((), ("nopseudo",)),
    "noquiet": ((), ("quiet",)),
    **{name: ((name,), ()) for name in (*_BARE, "noexception", "quiet")},
    "bare": (_BARE, ()),
    **dict.fromkeys(("nq", "mapped_io", "mio", "nomapped_io", "nmio"), ((), ())),
}
# Our memory is larger than SPIM's can be made, so its sizes are read and dropped.
_SIZES = "stext st sdata sd ldata ld sstack ss lstack ls sktext skt skdata skd lkdata lkd"
_WITH_VALUE = ("exception_file", "banner", *_SIZES.split())


class Request:
    """A command line. Everything after the file is the program's."""

    def __init__(self, arguments: list[str]) -> None:
        self.switches: set[str] = set()
        self.values: dict[str, str] = {}
        words = list(arguments)
        while words and words[0].startswith("-"):
            typed = words.pop(0)
            name = _SHORT.get(typed[1:], typed[1:])
            if name == "file":
                break
            if name in _SWITCHES:
                on, off = _SWITCHES[name]
                self.switches = self.switches.union(on).difference(off)
            elif name in _WITH_VALUE and words:
                self.values[name] = words.pop(0)
            else:
                report.remark(f"`{typed}` was ignored; `stepdown spim --help` lists the options")
        self.files, self.arguments = words[:1], tuple(words[1:])
        self.has_handler = "noexception" not in self.switches
        self.handler_file = self.values.get("exception_file") if self.has_handler else None

    def settings(self) -> stepdown.Settings:
        base = project_settings(self.files)
        options: dict[str, OptionValue] = {"exceptions": "ignore" if self.has_handler else "stop"}
        options["self-modifying"] = True
        if "nopseudo" in self.switches:
            options["pseudo-instructions"] = False
        if "bare" in self.switches:
            options["memory"] = "bare"
        if self.values.get("banner") in SPIM_BANNER.choices:
            options[SPIM_BANNER.name] = self.values["banner"]
        return base._replace(
            machine="mips",
            dialect="spim",
            delay_slots="delayed_branches" in self.switches,
            arguments=self.arguments,
            options={**base.options, **options} if base.machine in (None, "mips") else options,
        )


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["--help"], ["-h"], ["-help"]):
        print(HELP)
        return 0
    request = Request(arguments)
    settings = request.settings()
    if SPIM_BANNER.text(settings) == "8":
        print(BANNER)
    if request.has_handler:
        print(f"Loaded: {request.handler_file or 'the built-in start-up code and exception handler'}")
    result = (
        _run(request, settings, request.files, SharedInput())
        if request.files
        else _converse(request, settings)
    )
    if result is None:
        return 0
    return result.status if result.stop.reason in ("exited", "interrupted") else 0


def _run(
    request: Request, settings: stepdown.Settings, files: list[str], unread: SharedInput
) -> stepdown.Result | None:
    sys.stdout.flush()
    try:
        built = stepdown.build([*filter(None, [request.handler_file]), *files], settings)
    except stepdown.BuildError as failure:
        report.diagnostics(failure.diagnostics)
        return None
    if "quiet" not in request.switches:
        report.diagnostics(built.diagnostics)
    program = with_delayed_loads(built.program) if "delayed_loads" in request.switches else built.program
    with console(built) as host:
        unread.lend(host)
        result = drive(program.start(host))
        unread.take_back(host)
    if result.stop.diagnostic:
        report.diagnostic(result.stop.diagnostic)
    return result


def _converse(request: Request, settings: stepdown.Settings) -> stepdown.Result | None:
    """SPIM's prompt, which is how scripts make it link several files. Commands may be abbreviated."""
    files: list[str] = []
    result, typing = None, SharedInput(more=keyboard(sys.stdin))
    while True:
        print(PROMPT, end="", flush=True)
        line = typing.line()
        typed, _, operand = (part.strip() for part in (line or "").partition(" "))
        commands = ("run", "read", "reinitialize", "load", "print", "exit", "quit")
        command = next((each for each in commands if typed and each.startswith(typed)), None)
        register = ARCHITECTURE.register(operand)
        if line is None or command in ("exit", "quit"):
            return result
        if command in ("load", "read"):
            files.append(operand.strip('"'))
        elif command == "reinitialize":
            files, result = [], None
        elif command == "run" and files:
            result = _run(request, settings, files, typing)
        elif command == "print" and register and register.group == "general" and result:
            value, signed = result.process[register], result.process.signed(register)
            print(f"Reg {register.slot} = 0x{value:08x} ({signed})")
        elif typed:
            report.failure(
                "usage", f"cannot `{line}` here", "to step through a program, use `stepdown debug`"
            )
