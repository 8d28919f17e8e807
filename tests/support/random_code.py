"""Seeded random machine code for any machine, drawn from its instruction table, and a way to run it.

The code is poked over a small real program, so the machine's own devices and services take part.
Most instructions are chosen to stay in bounds; a few are left to fault or to overwrite the code.
"""

import random
from typing import NamedTuple

from support.random_pointers import PointerProgram
from support.running import build

import stepdown
from stepdown.engine.stepper import evaluate
from stepdown.engine.tiering import NEVER, Policy
from stepdown.isa.effects import Load
from stepdown.isa.operands import Immediate

STEPPER = Policy(block_visits=NEVER, first_work=NEVER)
BLOCKS = Policy(block_visits=0, first_work=NEVER)
QUICK = Policy(block_visits=0, first_work=300, later_work=300, warm_runs=0, hot_runs=NEVER)
OPTIMISED = Policy(
    block_visits=0, first_work=300, later_work=300, warm_runs=0, hot_runs=10, short_slice=1024, is_eager=True
)

CODE_UNITS, DATA_UNITS = 400, 256


class Kind(NamedTuple):
    machine: str
    text: str
    settings: dict


_MIPS = ".data\ndata: .space 256\n.text\ncode: .space 400"
KINDS = {
    "mips": Kind("mips", _MIPS, {"dialect": "mars"}),
    "mips-delay-slots": Kind("mips", _MIPS, {"dialect": "mars", "delay_slots": True}),
    "lc3": Kind("lc3", ".ORIG x3000\ncode .BLKW 400\ndata .BLKW 256\n.END", {}),
    "lc3-second-edition": Kind("lc3", ".ORIG x3000\ncode .BLKW 400\ndata .BLKW 256\n.END", {"dialect": "2"}),
    "sic": Kind("sic", "P START 0\ncode RESB 400\ndata RESB 256\n END code", {"dialect": "book"}),
    "sicxe": Kind("sicxe", "P START 0\ncode RESB 400\ndata RESB 256\n END code", {"dialect": "book"}),
    "sicxe-sictools": Kind(
        "sicxe", "P START 0\ncode RESB 400\ndata RESB 256\n END code", {"dialect": "sictools"}
    ),
}
POINTERS = "mips-pointers"


class RandomProgram:
    def __init__(self, kind, seed, length=60):
        self.kind, self.seed = KINDS[kind], seed
        self.random = rng = random.Random(seed)
        process = self._blank(STEPPER)
        self.architecture = architecture = process.architecture
        self.code, self.data = (
            process.program.image.find(name) or process.program.image.find(name.upper())
            for name in ("code", "data")
        )
        self.code, self.data = self.code.address, self.data.address
        self.length = length
        visible = [each for each in architecture.registers if not each.is_hidden and each.group != "cp0"]
        self.pointers = {each for each in visible if rng.random() < 0.2}
        self.registers = {
            each: self.data + 64 if each in self.pointers else self._number(each.width)
            for each in visible
            if each.group == "general" or (each.width >= 32 and each.name.startswith("$f"))
        }
        self.contents = rng.randbytes(DATA_UNITS * architecture.unit_bytes)
        self.words, self.starts, self.chosen = b"", [], []
        self._prepare(process)
        while len(self.starts) < length:
            self._try_instruction(process)

    def start(self, policy):
        process = self._blank(policy)
        self._prepare(process)
        return process

    def history(self, policy, steps=12_000):
        """The whole state after each of a series of random budgets. A stopped program is sent back in."""
        process, rng, states, done = self.start(policy), random.Random(self.seed), [], 0
        while done < steps:
            before = process.steps
            stop = process.run(rng.choice([1, 2, 3, 7, 50, 200, 400, 400]) + rng.randrange(3))
            done += process.steps - before + 10
            states.append(self.state(process, stop))
            if (
                stop.reason != "budget"
                or not self.code <= process.pc <= self.starts[-1]
                or rng.random() < 0.3
            ):
                process.exit = None
                process.go_to(rng.choice(self.starts[::8]))
        return states

    def state(self, process, stop):
        return {
            "stop": (stop.reason, stop.status, stop.diagnostic and stop.diagnostic.message),
            "place": (process.steps, process.pc, process.pending),
            "registers": list(process.registers),
            "code": process.memory.peek(self.code, CODE_UNITS),
            "data": process.memory.peek(self.data, DATA_UNITS),
            "console": (process.host.position, bytes(process.host.stdout)),
        }

    def _blank(self, policy):
        built = build(self.kind.text, self.kind.machine, **self.kind.settings)
        return built.program.start(stepdown.Host(bytes(range(1, 256)) * 9, seed=1), engine=policy)

    def _prepare(self, process):
        process.memory.poke(self.code, self.words)
        process.memory.poke(self.data, self.contents)
        for register, value in self.registers.items():
            process[register] = value
        process.pc = self.code

    def _number(self, width):
        top = 1 << width
        return self.random.choice(
            [0, 1, 4, 11, top - 1, top // 2, top // 2 - 1, *(self.random.randrange(top) for _ in range(7))]
        )

    def _try_instruction(self, process):
        rng, architecture = self.random, self.architecture
        row = rng.choice(architecture.instructions.rows)
        place = rng.choice(self.starts or [self.code])
        near = [
            rng.randrange(-24, 24),
            4 * rng.randrange(16),
            place,
            place >> 2,
            self.data + rng.randrange(200),
        ]
        numbers = {
            name: rng.choice([*near, self._number(field.width)])
            if isinstance(row.operands[name], Immediate)
            else rng.randrange(1 << field.width)
            for name, field in row.fields.items()
        }
        data = row.encode(**numbers).to_bytes(row.width // 8, process.byte_order)
        if self.chosen and rng.random() < 0.03:  # real code repeats itself
            row, data = rng.choice(self.chosen[-6:])
        decoded = architecture.decode(data, self.code + len(self.words) // architecture.unit_bytes)
        if decoded and decoded.instruction is row:
            cpu = architecture.cpu(decoded, process.code.traits)
            decoded.perform(cpu)
            if self._is_tame(cpu.effects(), process) or rng.random() < 0.01:
                self.words += data
                self.chosen.append((row, data))
                self.starts.append(decoded.address)

    def _is_tame(self, effects, process):
        known = {}

        def is_data(address, align):
            number = evaluate(address, process, known)
            return number % align == 0 and self.data <= number < self.data + DATA_UNITS - 8

        for check in effects.checks:
            if isinstance(check, Load):
                if not is_data(check.address, check.align):
                    return False
                known[check.result] = process.peek(
                    evaluate(check.address, process, known), check.result.width
                )
            elif evaluate(check.when, process, known):
                return False
        if effects.store and not is_data(effects.store.address, effects.store.align):
            return False
        if effects.jump and effects.jump.kind != "return":
            reach = self.length * self.architecture.instruction_align
            return self.code <= evaluate(effects.jump.target, process, known) < self.code + reach
        return self.pointers.isdisjoint(register for register, _ in effects.writes)


def first_difference(kind, seed, policy):
    """None, or what differs from the stepper and when."""
    program = PointerProgram(seed) if kind == POINTERS else RandomProgram(kind, seed)
    for wanted, found in zip(program.history(STEPPER), program.history(policy), strict=False):
        if wanted != found:
            return wanted["place"], {
                name: (value, found[name]) for name, value in wanted.items() if value != found[name]
            }
    return None
