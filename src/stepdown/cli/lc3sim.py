"""`stepdown lc3sim`: the classic simulator's command line, commands and replies."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial

import stepdown
from stepdown.cli import report
from stepdown.cli.repl.classic import CODES, CODES_SHIFT, ClassicLc3
from stepdown.cli.repl.console import Console
from stepdown.cli.shared_input import SharedInput
from stepdown.debugger import Event
from stepdown.engine.calls import call_depth
from stepdown.engine.stops import InputEnded
from stepdown.engine.terminal import Pipe, keyboard
from stepdown.machines.lc3.addresses import MEMORY_END
from stepdown.machines.lc3.formats.reading import read_module, read_symbols
from stepdown.machines.lc3.registers import GENERAL, set_condition_codes
from stepdown.source.diagnostics import BuildError
from stepdown.source.files import read_file, read_source
from stepdown.source.text import encode_text

USAGE = """\
usage: stepdown lc3sim [FILE.obj | FILE.sym | -s SCRIPT]

Take the classic simulator's commands, from standard input or from a script, and answer in its lines.

commands:
  {commands}

examples:
  stepdown lc3sim count.obj
  stepdown lc3sim -s grade.txt"""

# As many lines as lc3sim's own, since scripts cut them off by number.
BANNER = f"""
This is stepdown {stepdown.__version__}, taking the commands of lc3sim.

It simulates the LC-3 of the second edition of Patt and Patel. Load a program
with `file`, run it with `continue`, and type `help` for the other commands.

Traps are built in, so `step` takes a whole trap at once, and devices are
always ready.

`stepdown run` runs the same programs and explains their mistakes.
`stepdown debug` has watchpoints, draws the stack, says which instruction
last wrote a register or a word of memory, and runs backwards.

The machine is now starting.
"""
HALTING = "\n\n--- halting the LC-3 ---\n\n"
BAD_ADDRESS = "Addresses must be labels or values in the range x0000 to xFFFF."
PROMPT = "(lc3sim) "
MAX_SCRIPT_DEPTH = 10

HELP = {
    "file": "file FILE                     load FILE.obj and FILE.sym, and set PC",
    "break": "break set|clear ADDRESS       also `break clear all` and `break list`",
    "continue": "continue                      run to a breakpoint or a halt",
    "next": "next                          run one instruction, or a whole subroutine",
    "step": "step                          run one instruction",
    "finish": "finish                        run to the end of this subroutine",
    "list": "list [FROM [TO] | more]       show instructions",
    "dump": "dump [FROM [TO] | more]       show memory",
    "translate": "translate ADDRESS             show an address and what it holds",
    "printregs": "printregs                     show the registers",
    "memory": "memory ADDRESS VALUE          set a word of memory",
    "register": "register NAME VALUE           set R0 to R7, PC, IR, PSR or CC",
    "reset": "reset                         clear the machine, and load the command line's file again",
    "execute": "execute FILE                  run a script",
    "option": "option NAME on|off            device, flush, or stdin (off: input is in the script)",
    "help": "help                          show this",
    "quit": "quit                          leave; every other command may be cut short",
}
OPTIONS = {
    "flush": "Will {}flush the console input when starting.",
    "device": "Will {}randomize device interactions.",
    "stdin": "Will {} stdin for LC-3 console input during script execution.",
}


class Misused(Exception):
    """The command's line of help is the answer."""


class Simulator:
    """It is also the guest's keyboard."""

    def __init__(self, keys: Pipe, first_file: str) -> None:
        self.first_file = first_file
        self.is_interactive = keys.is_interactive
        self.keys = keys
        self.streams = [SharedInput(more=keys)]  # standard input, then the scripts under way
        self.scripts_use_stdin = True
        self.is_abandoning_scripts = False
        self.ends = {"list": 0, "dump": 0}
        print(end=BANNER)
        self.switch_on()

    def switch_on(self) -> None:
        self.machine = ClassicLc3(self)
        self.console = Console(self.machine.session)
        print(HALTING + self.machine.registers())
        if self.first_file:
            self.do_file(self.first_file)

    @property
    def guest_stream(self) -> SharedInput:
        return self.streams[0 if self.scripts_use_stdin else -1]

    def read(self, *, keys: bool, wait: bool) -> bytes | None:
        if self.guest_stream.more is None:
            raise InputEnded
        return self.keys.read(keys=keys, wait=wait)

    def converse(self) -> None:
        repeated, is_script = "", len(self.streams) > 1
        while not self.is_abandoning_scripts:
            print(end=PROMPT * (not is_script), flush=True)
            if (line := self.streams[-1].line()) is None:
                return
            word, *rest = (line or repeated).split(None, 1) or [""]
            known = (
                name for name in HELP if name.startswith(word.lower()) and (name != "quit" or len(word) == 4)
            )
            name = next(known, "") if word else ""
            moves = name in ("continue", "next", "step", "finish") and not is_script
            repeated = f"{name} more" if name in self.ends else name * moves
            try:
                if name:
                    getattr(self, f"do_{name}")("".join(rest))
                elif word:
                    print("Unknown command.  Type 'h' for help.")
            except Misused:
                print(f"syntax: {HELP[name]}")

    def words(self, text: str, least: int, most: int) -> list[str]:
        words = text.split()
        if len(words) < least:
            raise Misused
        if len(words) > most:
            print("WARNING: Ignoring excess arguments.")
        return words[:most]

    # Running

    def do_continue(self, text: str) -> None:
        self.move(text, self.machine.session.proceed)

    def do_step(self, text: str) -> None:
        self.move(text, self.machine.session.step_instruction)

    def do_next(self, text: str) -> None:
        self.move(text, partial(self.machine.session.step_instruction, over=True))

    def do_finish(self, text: str) -> None:
        session = self.machine.session
        self.move(text, session.finish if call_depth(session.process) else session.proceed)

    def move(self, text: str, start: Callable[[], Event]) -> None:
        self.words(text, 0, 0)
        machine, stream = self.machine, self.guest_stream
        host = machine.process.host
        with machine.session.editing():
            stream.lend(host)
        event = self.console.drive(start)
        self.keys.close()
        self.conclude(event)
        stream.take_back(host)

    def conclude(self, event: Event) -> None:
        machine = self.machine
        code = event.diagnostics[0].code if event.diagnostics else ""
        if event.reason == "exited" and machine.word(machine.process.pc) >> 12 != 0xF:
            machine.note_last_instruction(event)  # it stopped the clock itself
            with machine.session.editing() as process:
                process.exit = None
                process.go_to(process.pc + 1)
        elif event.reason == "exited" or code == "unassigned-trap":
            print(end="\n\n--- undefined trap executed ---\n\n" * bool(code) + HALTING)
            machine.halt()
        else:
            machine.note_last_instruction(event)
            if event.reason == "fault":
                print(f"Illegal instruction at x{machine.process.pc:04X}!")
            elif event.hits:
                print("The LC-3 hit a breakpoint...")
            elif event.reason != "stepped":
                report.diagnostics(event.diagnostics)
                print("\nLC-3 stopped.\n")
        print(machine.registers())

    def do_break(self, text: str) -> None:
        machine, action = self.machine, self.words(text, 1, len(text))[0].lower()
        if "list".startswith(action):
            self.words(text, 1, 1)
            title = "The following instructions are set as breakpoints:"
            print(title if machine.breakpoints else "No breakpoints are set.")
            self.say_all(map(machine.line, sorted(machine.breakpoints)))
            return
        where = self.words(text, 2, 2)[1]
        address, breakpoints = machine.address(where), machine.session.breakpoints
        if "clear".startswith(action) and where.lower() == "all":
            while machine.breakpoints:
                breakpoints.delete(machine.breakpoints.popitem()[1])
            print("Cleared all breakpoints.")
        elif not ("clear".startswith(action) or "set".startswith(action)):
            raise Misused
        elif address is None:
            print(BAD_ADDRESS)
        elif (address in machine.breakpoints) == "set".startswith(action):
            print("That breakpoint is already set." if action[0] == "s" else "No such breakpoint was set.")
        elif action[0] == "s":
            machine.breakpoints[address] = breakpoints.add(f"*{address:#x}").number
            print(f"Set breakpoint at x{address:04X}.")
        else:
            breakpoints.delete(machine.breakpoints.pop(address))
            print(f"Cleared breakpoint at x{address:04X}.")

    # Looking and setting

    def say_all(self, lines: Iterator[str]) -> None:
        for line in lines:
            print(line)

    def do_list(self, text: str) -> None:
        self.say_all(self.machine.listing(*self.span("list", text, 10)))

    def do_dump(self, text: str) -> None:
        self.say_all(self.machine.dump(*self.span("dump", text, 48)))

    def span(self, name: str, text: str, reach: int) -> tuple[int, int]:
        if text.lower().split()[:1] == ["more"]:
            self.words(text, 1, 1)
            start, last = self.ends[name], []
        else:
            start, *last = self.addresses(self.words(text, 0, 2)) or [self.machine.process.pc - reach]
        self.ends[name] = (last[0] + 1 if last else start + 2 * reach) % MEMORY_END
        return start % MEMORY_END, self.ends[name]

    def addresses(self, words: list[str]) -> list[int]:
        addresses = [each for each in map(self.machine.address, words) if each is not None]
        if len(addresses) < len(words):
            raise Misused
        return addresses

    def do_translate(self, text: str) -> None:
        address = self.machine.address(self.words(text, 1, 1)[0])
        if address is None:
            print(BAD_ADDRESS)
        else:
            print(f"Address x{address:04X} has value x{self.machine.word(address):04x}.")

    def do_printregs(self, text: str) -> None:
        self.words(text, 0, 0)
        print(self.machine.registers())

    def do_memory(self, text: str) -> None:
        address, value = self.addresses(self.words(text, 2, 2))
        with self.machine.session.editing() as process:
            process.poke(address, 16, value)
        print(f"Wrote x{value:04X} to address x{address:04X}.")

    def do_register(self, text: str) -> None:
        name, given = (each.upper() for each in self.words(text, 2, len(text))[:2])
        machine, general = self.machine, {each.name: each for each in GENERAL}
        codes = next((codes for codes, spelt in CODES.items() if spelt.startswith(given)), None)
        value = codes if name == "CC" else machine.address(given)
        if name not in (*general, "PC", "IR", "PSR", "CC"):
            print("Registers are R0...R7, PC, IR, PSR, and CC.")
        elif value is None and name == "CC":
            print("CC can only be set to NEGATIVE, ZERO, or POSITIVE.")
        elif value is None:
            print("No address or label corresponding to the desired value exists.")
        else:
            with machine.session.editing() as process:
                if name in general:
                    process[general[name]] = value
                elif name == "PC":
                    process.go_to(value)
                elif name == "IR":
                    machine.instruction_register = value
                else:
                    set_condition_codes(process.registers, value >> CODES_SHIFT * (name == "PSR"))
            print(f"Set {name} to {CODES[value] if name == 'CC' else f'x{value:04X}'}.")

    # Files and the rest

    def do_file(self, path: str) -> None:
        self.words(path, 1, len(path))
        stem, suffix = os.path.splitext(path)
        if suffix.lower() == ".sym":
            print(f'{"Read" if self.load_symbols(path) else "Failed to read"} symbols from "{path}."')
        elif suffix.lower() not in ("", ".obj"):
            print("Only .obj or .sym files can be loaded.")
        else:
            try:
                origin = self.machine.load(read_module(f"{stem}.obj", read_file(f"{stem}.obj")))
            except BuildError:
                print(f'Failed to load "{stem}.obj."')
                return
            print(f'Loaded "{stem}.sym" and set PC to x{origin:04X}')
            if not self.load_symbols(f"{stem}.sym"):
                print("WARNING: No symbols are available.")

    def load_symbols(self, path: str) -> bool:
        try:
            self.machine.labels |= {name: address for name, address, _ in read_symbols(read_source(path))}
        except BuildError:
            return False
        return True

    def do_execute(self, path: str) -> None:
        try:
            script = SharedInput(encode_text(read_source(path).text))
        except BuildError:
            print(f'Cannot open script file "{path}".')
            self.is_abandoning_scripts = len(self.streams) > 1
            return
        if len(self.streams) > MAX_SCRIPT_DEPTH:
            print(f"Cannot execute more than {MAX_SCRIPT_DEPTH} levels of scripts!")
            self.is_abandoning_scripts = True
            return
        self.streams.append(script)
        self.converse()
        self.streams.pop()
        self.is_abandoning_scripts &= len(self.streams) > 1

    def do_option(self, text: str) -> None:
        word, switch = (each.lower() for each in self.words(text, 2, 2))
        name = next((name for name in OPTIONS if name.startswith(word)), None)
        if name is None or switch not in ("on", "off"):
            raise Misused
        if name == "stdin":
            self.scripts_use_stdin = switch == "on"
        print(OPTIONS[name].format("not " * (switch == "off")))

    def do_reset(self, text: str) -> None:
        if len(self.streams) > 1:
            print("Cannot reset the LC-3 from within a script.")
        else:
            self.words(text, 0, 0)
            self.switch_on()

    def do_help(self, text: str) -> None:
        print("\n".join(HELP.values()))

    def do_quit(self, text: str) -> None:
        self.words(text, 0, 0)
        raise SystemExit(0)


def main(arguments: list[str]) -> int:
    is_scripted = len(arguments) == 2 and arguments[0] == "-s"
    if not is_scripted and (len(arguments) > 1 or arguments in (["-h"], ["--help"])):
        print(USAGE.format(commands="\n  ".join(HELP.values())))
        return 0
    keys = keyboard(sys.stdin)
    try:
        simulator = Simulator(keys, "" if is_scripted else "".join(arguments).strip())
        if is_scripted:
            simulator.do_execute(arguments[1])
            return 0
        simulator.converse()
        print()
        return 0
    finally:
        keys.close()
