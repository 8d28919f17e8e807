"""`stepdown mars`: MARS's command line, streams and exit statuses, for scripts that were written for it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from typing import Any

import stepdown
from stepdown.cli import report
from stepdown.cli.console import console, drive
from stepdown.cli.options import project_settings
from stepdown.cli.outputs import write_outputs
from stepdown.engine.process import Process
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.machines.mips.registers import FLOATS, GENERAL, RA
from stepdown.machines.mips.system import dumps
from stepdown.machines.settings import OptionValue
from stepdown.source.diagnostics import Diagnostic

HELP = """\
usage: stepdown mars [OPTION...] FILE... [pa ARGUMENT...]

Assemble and run a MIPS program as MARS does: a banner comes first and a newline last, messages go to
standard output, and the exit status after an error is 0.

options:
  nc, me             leave out the banner; send messages to standard error
  a                  only assemble
  p                  assemble every .asm and .s file in the first file's folder too
  sm                 start at `main`, not at the first instruction
  db, np, smc, we    delay slots; no pseudo-instructions; self-modifying code; warnings are errors
  mc NAME            memory map: Default, CompactDataAtZero or CompactTextAtZero
  aeN, seN           exit with status N after an assembly error, or a run-time error
  N                  stop after N instructions (from 32 up: a smaller number is a register)
  ic                 afterwards, print how many instructions ran
  REGISTER, A-B      afterwards, print this register (t0, $f2) or these words (0x10010000-0x10010020)
  hex, dec, ascii, b print them in this form; b leaves out their names
  dump PART FORM F   write .text, .data or A-B to F as Binary, HexText, BinaryText, AsciiText or HEX

examples:
  stepdown mars nc hello.s
  stepdown mars nc me ae1 se2 ic 100000 v0 main.asm sort.asm pa first second
  stepdown mars a mc CompactDataAtZero dump .text HexText code.txt cpu_test.asm"""

BANNER = f"stepdown {stepdown.__version__}, standing in for MARS 4.5\n"

_FLAGS = ("nc", "me", "a", "p", "sm", "db", "np", "smc", "we", "ic", "b", "d")
_SYNONYMS = {"ne": "np", "ad": "a", "da": "a"}
_MEMORY_MAPS = {
    "default": "default",
    "compactdataatzero": "compact-data",
    "compacttextatzero": "compact-text",
}
_INCOMPLETE = {
    "dump": "needs a part, a form and a file, as in `dump .text HexText code.txt`",
    "mc": "needs Default, CompactDataAtZero or CompactTextAtZero after it",
}
_SUFFIXES = (".asm", ".s")


class Request:
    """A command line. Words are tried in MARS's order: option, register, file, number, range."""

    def __init__(self, arguments: list[str]) -> None:
        self.flags: set[str] = set()
        self.form = "hex"
        self.statuses = {"ae": 0, "se": 0}
        self.memory: str | None = None
        self.max_steps: int | None = None
        self.files: list[str] = []
        self.registers: list[str] = []
        self.ranges: list[range] = []
        self.dumps: list[tuple[str, str, str]] = []
        self.arguments: tuple[str, ...] = ()
        self.complaints: list[str] = []
        words = list(arguments)
        while words:
            self._take(words.pop(0), words)

    def _take(self, word: str, rest: list[str]) -> None:
        name = _SYNONYMS.get(word.lower(), word.lower())
        if name in _FLAGS:
            self.flags.add(name)
        elif name in dumps.WORD_FORMS:
            self.form = name
        elif name == "pa":
            self.arguments, rest[:] = tuple(rest), []
        elif name == "dump" and len(rest) >= 3:
            self.dumps.append((rest.pop(0), rest.pop(0), rest.pop(0)))
        elif name == "mc" and rest and rest[0].lower() in _MEMORY_MAPS:
            self.memory = _MEMORY_MAPS[rest.pop(0).lower()]
        elif re.fullmatch(r"[as]e-?\d{1,9}", name):
            self.statuses[name[:2]] = int(name[2:])
        elif ARCHITECTURE.register(word) in (*GENERAL, *FLOATS):
            self.registers.append("$" + word.removeprefix("$"))
        elif os.path.exists(word):
            self.files.append(word)
        elif re.fullmatch(r"-?\d{1,18}|0x[\da-f]{1,8}", name):
            self.max_steps = max(0, int(name, 16 if "x" in name else 10)) or None
        elif addresses := dumps.address_range(word):
            self.ranges.append(addresses)
        else:
            problem = _INCOMPLETE.get(name, "is not an option, a register, a range of words or a file")
            self.complaints.append(f"`{word}` {problem}")

    def say(self, text: str) -> None:
        print(text, file=sys.stderr if "me" in self.flags else sys.stdout, flush=True)

    def show(self, name: str, value: str) -> None:
        self.say(value if "b" in self.flags else f"{name}\t{value}")

    def give_up(self, diagnostics: Iterable[Diagnostic], kind: str) -> int:
        self.say("\n\n".join([*map(stepdown.render, diagnostics), "Processing terminated due to errors."]))
        return self.statuses[kind]

    def sources(self) -> list[str]:
        files = list(self.files)
        if "p" in self.flags:
            folder = os.path.dirname(files[0])
            names = sorted(name for name in os.listdir(folder or ".") if name.lower().endswith(_SUFFIXES))
            files += [os.path.join(folder, name) for name in names]
        return list({os.path.realpath(path): path for path in files}.values())

    def settings(self) -> stepdown.Settings:
        base = project_settings(self.files)
        options: dict[str, OptionValue] = dict(base.options) if base.machine in (None, "mips") else {}
        options["entry"] = ".text"
        if "np" in self.flags:
            options["pseudo-instructions"] = False
        if "smc" in self.flags:
            options["self-modifying"] = True
        if self.memory:
            options["memory"] = self.memory
        return base._replace(
            machine="mips",
            dialect="mars",
            delay_slots="db" in self.flags,
            arguments=self.arguments,
            options=options,
        )


def main(arguments: list[str]) -> int:
    if arguments in ([], ["h"], ["-h"], ["--help"]):
        print(HELP)
        return 0
    request = Request(arguments)
    if "nc" not in request.flags:
        request.say(BANNER)
    for complaint in request.complaints:
        request.say(complaint)
    if request.complaints or not request.files:
        return 0
    try:
        built = stepdown.build(request.sources(), request.settings())
    except stepdown.BuildError as failure:
        return request.give_up(failure.diagnostics, "ae")
    if "we" in request.flags and any(each.severity == "warning" for each in built.diagnostics):
        return request.give_up(built.diagnostics, "ae")
    report.diagnostics(built.diagnostics)  # we warn of more than MARS does, so these stay out of its output
    with console(built) as host:
        process = built.program.start(host)
        status = 0 if "a" in request.flags else _simulate(request, process)
    for part, form, path in request.dumps:
        try:
            write_outputs({path: dumps.dump(process, part, form)}, [*built.files, *built.settings.read_from])
        except (ValueError, stepdown.BuildError) as problem:
            request.say(f"{path} was not written: {problem}")
    return status


def _simulate(request: Request, process: Process[Any]) -> int:
    process[RA] = 0
    if "sm" in request.flags and (start := process.images[0].find("main")):
        process.go_to(start.address)
    result = drive(process, request.max_steps)
    status, reason = result.status, result.stop.reason
    if reason == "budget":
        request.say(f"\nProgram terminated when maximum step limit {request.max_steps} reached.")
        status = 0
    elif result.stop.diagnostic:
        failed = request.give_up([result.stop.diagnostic], "se")
        status = status if reason == "interrupted" else failed
    if "ic" in request.flags:
        is_past_end = reason == "exited" and process.instruction_at(process.pc) is None
        request.say(f"\n{result.steps + (reason == 'fault' or is_past_end)}")  # MARS counts fetches
    request.say("")
    for name in request.registers:
        request.show(name, dumps.register_text(process, name, request.form))
    for addresses in request.ranges:
        for text in dumps.memory_text(process, addresses, request.form, is_named="b" not in request.flags):
            request.say(text)
    return status
