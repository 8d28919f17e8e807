"""Seeded random MIPS loops that walk pointers over the edges of pages, chunks and regions.

They are for the access checks that optimised code shares, widens and hoists: one left out wrongly
shows as a missed fault, or as a write that a snapshot did not notice.
"""

import random

from support.running import build

POINTERS = ["$s0", "$s1", "$s2", "$sp"]
NUMBERS = ["$t0", "$t1", "$t2"]
ACCESSES = {"lw": 4, "lh": 2, "lbu": 1, "sw": 4, "sh": 2, "sb": 1}
SAFE = [0x1001_0800, 0x1001_1000, 0x1002_0000, 0x1004_0000, 0x7FFF_0000]
# The ends of the address space, the code, static data, the stack, kernel data and a chunk.
EDGES = [0, 0x40_0000, 0x1000_0000, 0x77FF_F000, 0x8000_0000, 0x9000_0000, 0xA000_0000, 0x1003_0000]


class PointerProgram:
    def __init__(self, seed):
        self.seed, self.random, self.labels = seed, random.Random(seed), 0
        body, leaf = self._lines(3, may_call=True), self._lines(1, may_call=False)
        self.text = "\n".join(["main:", *body, "j main", "nop", "leaf:", *leaf, "jr $ra", "nop"])
        self.delay_slots = self.random.random() < 0.5

    def history(self, policy, steps=30_000):
        """The state after each of a series of budgets. After a fault it starts again with new pointers."""
        built = build(self.text, "mips", dialect="mars", delay_slots=self.delay_slots)
        process, rng, states = built.program.start(engine=policy), random.Random(self.seed), []
        start, stop = process.pc, None
        pointers = [process.architecture.register(name) for name in POINTERS]
        while process.steps + 40 * len(states) < steps:
            if not stop or stop.reason != "budget":
                process.go_to(start)
                for register in pointers:
                    process[register] = rng.choice(SAFE) + 4 * rng.randrange(-24, 25)
            if process.steps > 6000:  # by now it has been optimised
                process[rng.choice(pointers)] = rng.choice(EDGES) + 4 * rng.randrange(-16, 17)
            stop = process.run(rng.choice([150, 400]))
            states.append(
                {
                    "stop": (stop.reason, stop.diagnostic and stop.diagnostic.message),
                    "place": (process.steps, process.pc, process.pending),
                    "registers": list(process.registers),
                    "memory": rng.random() < 0.3
                    and hash(frozenset(process.snapshot().memory.chunks.items())),
                }
            )
        return states

    def _lines(self, depth, may_call):
        rng, lines = self.random, []
        for _ in range(rng.randrange(2, 6)):
            self.labels += 1
            label, counter, kind = f"l{self.labels}", f"$a{depth}" if may_call else "$v1", rng.random()
            if depth and kind < 0.2:
                inside = self._lines(depth - 1, may_call)
                lines += [f"li {counter}, {rng.randrange(2, 9)}", f"{label}:", *inside]
                lines += [f"addiu {counter}, {counter}, -1", f"bgtz {counter}, {label}", self._simple()]
            elif depth and kind < 0.4:
                lines += [f"andi $t3, {rng.choice([*NUMBERS, '$a2', '$a3'])}, {rng.choice([1, 7])}"]
                lines += [f"{rng.choice(['beq', 'bne'])} $t3, $zero, {label}", self._simple()]
                lines += [*self._lines(depth - 1, may_call), f"{label}:"]
            elif may_call and kind < 0.45:
                lines += ["jal leaf", self._simple()]
            else:
                pointer = rng.choice(POINTERS)
                lines += [self._simple(pointer) for _ in range(rng.randrange(1, 5))]
        return lines

    def _simple(self, pointer=None):
        rng = self.random
        pointer, number, kind = pointer or rng.choice(POINTERS), rng.choice(NUMBERS), rng.random()
        if kind < 0.65:
            name, size = rng.choice([*ACCESSES.items()])
            offset = size * rng.randrange(-6, 12) + rng.choice([0] * 30 + [4080, -4096])
            return f"{name} {number}, {offset}({pointer})"
        if kind < 0.8:
            source = rng.choice([pointer, pointer, *POINTERS])
            return f"addiu {pointer}, {source}, {rng.choice([0, 4, -4, 8, -16] * 20 + [1, 2])}"
        return f"addiu {number}, {rng.choice(NUMBERS)}, {rng.randrange(99)}"
