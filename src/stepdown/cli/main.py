"""Finds the command and reports its failures. A command is a module with `main(arguments) -> status`."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import stepdown
from stepdown.cli import report
from stepdown.toolchain.collector import seldom_collecting

# A command's module, and its line in the help.
COMMANDS = {
    "run": ("run", "build a program and run it"),
    "as": ("assemble", "assemble one file, with a listing if you like"),
    "cc": ("cc", "compile C"),
    "ld": ("ld", "link object files and libraries"),
    "ar": ("ar", "make or list a static library"),
    "dump": ("dump", "show what is in an object file or executable"),
    "debug": ("debug", "step through a program, forwards or backwards"),
    "explain": ("explain", "take an instruction or a line apart"),
    "diff": ("diff", "find the first mistake in your own assembler's or simulator's output"),
    "grade": ("grade", "test a class's submissions"),
    "web": ("web", "open the workbench in a browser"),
    "spim": ("spim", "take SPIM's command line"),
    "mars": ("mars", "take MARS's command line"),
    "lc3as": ("lc3as", "take lc3as's command line"),
    "lc3sim": ("lc3sim", "take lc3sim's command line"),
}

# What people call the commands before they have read the help.
OTHER_NAMES = {"asm": "as", "assemble": "as", "compile": "cc", "gcc": "cc", "link": "ld"}
OTHER_NAMES |= {"gdb": "debug", "objdump": "dump", "version": "--version"}

HELP = """\
usage: stepdown COMMAND [OPTION...] FILE...

A toolchain and simulator for MIPS32, LC-3, SIC and SIC/XE.

commands:
{commands}

examples:
  stepdown run hello.s
  stepdown as copy.asm -o copy.obj --listing -
  stepdown run --help
  stepdown --version"""


@seldom_collecting
def main() -> NoReturn:
    sys.setswitchinterval(0.0005)  # or the guest waits 5 ms for the optimiser's thread after each slice
    # All is flushed and closed. Tearing the interpreter down, or waiting for the native tier's
    # background compiler, would only make the user wait.
    os._exit(dispatch(sys.argv[1:]) & 0xFF)


def dispatch(arguments: list[str]) -> int:
    """Carry out one command line and give its exit status."""
    try:
        try:
            report.configure()
            return _command(arguments)
        except SystemExit as exit:  # argparse's way to say that it has printed help or an error
            return int(exit.code or 0)
        except stepdown.BuildError as failure:
            report.diagnostics(failure.diagnostics)
            return stepdown.Status.BUILD_FAILED
        except (MemoryError, RecursionError) as problem:
            why = (
                "needs more memory than there is" if isinstance(problem, MemoryError) else "nests too deeply"
            )
            report.failure("too-large", f"this input {why}")
            return stepdown.Status.LIMIT
        except Exception as problem:
            from stepdown.toolchain.plugins import blame

            if isinstance(problem, BrokenPipeError) or not (diagnostic := blame(problem)):
                raise
            report.diagnostic(diagnostic)
            return stepdown.Status.FAULT
        finally:
            report.flush()
    except KeyboardInterrupt:
        return stepdown.Status.INTERRUPTED
    except BrokenPipeError:
        return stepdown.Status.BROKEN_PIPE
    except OSError as problem:
        with suppress(OSError):  # it may be standard error that failed
            report.failure("io-error", f"input or output failed: {problem.strerror or problem}")
        return stepdown.Status.IO_ERROR


def _command(arguments: list[str]) -> int:
    name, *rest = arguments or ["--help"]
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    if name in COMMANDS:
        status: int = import_module(f"stepdown.cli.{COMMANDS[name][0]}").main(rest)
        return status
    if name in ("-h", "--help", "help"):
        print(HELP.format(commands="\n".join(f"  {each:<9}{COMMANDS[each][1]}" for each in COMMANDS)))
        return 0
    if name in ("-V", "--version"):
        print(f"stepdown {stepdown.__version__}")
        return 0
    report.failure("usage", f"there is no command `{name}`", _help_for(name, rest))
    return stepdown.Status.USAGE


def _help_for(name: str, rest: list[str]) -> str:
    from stepdown.source.suggest import did_you_mean

    if name in OTHER_NAMES:
        return f"did you mean `{OTHER_NAMES[name]}`?"
    if later := next((each for each in rest if each in COMMANDS), None):
        return f"the command comes first, as in `stepdown {later} {name} ...`"
    if os.path.isfile(name):
        return f"to run it, type `stepdown run {name}`"
    return did_you_mean(name, COMMANDS) or "`stepdown --help` lists them"
