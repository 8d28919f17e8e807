"""Sessions for tests, and a plain record of a run to hold them against."""

from functools import cache
from typing import NamedTuple

from support.running import CASES, ROOT, build

import stepdown
from stepdown.debugger import Session
from stepdown.engine.calls import frames, track_calls
from stepdown.toolchain.project import program_convention

EXAMPLES, WORKLOADS = ROOT / "examples", ROOT / "benchmarks" / "workloads"

PATCHING = """
        .ORIG x3000
        LD R1, TURNS
        LD R3, BASE
AGAIN   AND R2, R1, #15
        ADD R2, R2, R3
        ST R2, SLOT
SLOT    ADD R0, R0, #0
        ADD R1, R1, #-1
        BRp AGAIN
        HALT
TURNS   .FILL #60
BASE    ADD R0, R0, #0
        .END
"""

# Between them: recursion, interrupts, privilege, slow devices, delay slots and code that changes.
RUNS = {
    "mips-interrupts": (EXAMPLES / "mips/interrupts.s", b"hi\n", {"device_delay": 20}),
    "mips-fib": (WORKLOADS / "mips/fib.s", b"9\n", {}),
    "c": (EXAMPLES / "debugging/list.c", b"", {}),
    "lc3-interrupts": (EXAMPLES / "lc3/interrupts.asm", b"some keys.", {"dialect": "3", "device_delay": 40}),
    "lc3-boot": (EXAMPLES / "lc3/hello.asm", b"", {"boot": True}),
    "lc3-patching": (PATCHING, b"", {"machine": "lc3"}),
    "sic-patching": (CASES / "sic/run/self_modify.asm", b"", {"machine": "sic"}),
    "sic-input": (CASES / "sic/run/upper_until_eof.asm", b"Some text\n", {"machine": "sic"}),
    "sicxe-interrupts": (EXAMPLES / "sic/interrupts.asm", b"", {"options": {"timer-tick": 30}}),
    "sicxe-fib": (WORKLOADS / "sicxe/fib.asm", b"7\n", {}),
}
FIXED_PARTS = ("image", "libraries", "settings", "manners", "memory_map", "attached")


class State(NamedTuple):
    pc: int
    pending: int | None
    registers: tuple
    memory: int
    calls: tuple
    input: int
    output: bytes
    devices: object


def debug(program, machine=None, *, stdin=b"", engine="auto", check=False, **settings):
    options = {} if check else {"checked_steps": 0}
    return Session(build(program, machine, **settings), stdin=stdin, engine=engine, **options)


@cache
def built(name):
    path, _, settings = RUNS[name]
    return build(path, **settings)


def session_of(name, **options):
    return Session(built(name), stdin=RUNS[name][1], **{"checked_steps": 0, **options})


def plain(value):
    """Objects as nested data, so that two copies compare equal."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items() if key not in FIXED_PARTS}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return plain(vars(value)) if hasattr(value, "__dict__") and not callable(value) else value


def state_of(process, output):
    stack = process.architecture.register("sp") if process.architecture.name == "mips" else None
    if stack:
        top = process.program.space.registers[stack]
        areas = [(top - 1024, 1024), (0x10010000, 0x2000)]
    else:
        areas = [(0, 0x10000 if process.architecture.name == "lc3" else 0x2000)]
    return State(
        process.pc,
        process.pending,
        tuple(process.registers[: len(process.architecture.registers)]),
        hash(tuple(process.memory.peek(*area) for area in areas)),
        tuple(frames(process)),
        process.host.position,
        bytes(output),
        plain(process.system),
    )


def seen(session):
    return state_of(session.process, session.output())


@cache
def history(name):
    """The state at every step, from one pass of the stepper with no debugger."""
    program = built(name)
    stack = program_convention(program).stack_pointer
    process = track_calls(program.program, stack).start(stepdown.Host(RUNS[name][1]), engine="python")
    states = [state_of(process, b"")]
    while not process.exit:
        stop = process.run(1)
        assert stop.reason in ("budget", "exited") and process.steps < 10_000
        process.exit or process.settle()
        states.append(state_of(process, process.host.stdout))
    return states
