"""Pointers to memory that exists but is nobody's, which the machine itself lets pass.

A small machine has memory at address 0, so C's null pointer does not fault. A large one has room for the
heap to grow into, and four letters that were loaded in place of their address usually point there.
"""

from __future__ import annotations

from functools import partial

from stepdown.checker.activations import last_writer
from stepdown.checker.draft import Check, Draft
from stepdown.checker.instructions import effects_at, only_loads
from stepdown.checker.reports import Finding, Mark
from stepdown.checker.shadow import NOWHERE_TO_READ, Run
from stepdown.isa.effects import registers_read
from stepdown.isa.values import ALWAYS, Value

NULL_REACH = 32  # addresses that are taken for a member of what a null pointer points at


class BadPointers(Check):
    _has_null = _knows_all = False

    def start(self, process: Run, *, is_fresh: bool) -> None:
        """A grader or a debugger may have put data anywhere, unless the process is fresh."""
        self._knows_all = is_fresh
        self._has_null = bool(process.memory.region_at(0)) and not self.context.atlas.is_users(0)

    def rewrite(self, draft: Draft) -> None:
        uses = [(ALWAYS, each.address) for each in draft.accesses]
        uses += [(when, value) for when, kind, value in draft.effects.prints if kind == "string"]
        for when, address in uses if draft.origin != "foreign" else ():
            if draft.origin == "written":
                is_far = self.context.cells.cell(address).eq(NOWHERE_TO_READ)
                draft.check(when & is_far, partial(self._judge_far, draft.address, address), address)
            elif self._has_null and address.known is None:
                draft.check(when & address.ltu(NULL_REACH), partial(_judge_null, draft.address))

    def _judge_far(self, at: int, formula: Value, process: Run, address: int) -> Finding | None:
        if not (self._knows_all and self.context.machine.is_unclaimed(process, address)):
            return None
        architecture, guilty, help = process.architecture, None, "check how this address was worked out"
        registers = tuple(architecture.registers[slot] for slot in sorted(registers_read(formula)))
        for register in registers[:1]:
            if (writer := last_writer(process, register)) is not None:
                guilty = Mark(writer, f"{register.name} was last set here")
                if only_loads(effects_at(process, writer)):
                    help = "this loads what is stored at a place; was the place's own address meant?"
        message = f"{architecture.hex(address)} is used as an address, but the program has nothing there"
        return Finding("bad-pointer", message, Mark(at, "it is used here"), guilty, help, registers=registers)


def _judge_null(at: int, process: Run) -> Finding:
    help = "test the pointer before using it; this machine has memory at 0, so it does not stop the program"
    return Finding("bad-pointer", "a null pointer is followed", Mark(at, "it is used here"), help=help)
