"""A loaded program that never changes. Its processes share the work of translating it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from stepdown.engine.code import Code, Rewrite
from stepdown.engine.host import Host
from stepdown.engine.memory import DEFAULT_LIMIT
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.engine.tiering import POLICIES, Policy
from stepdown.isa.architecture import Architecture
from stepdown.isa.values import Register
from stepdown.objects.space import AddressSpace

Engine = Literal["auto", "python", "native"]


class Program:
    """Its processes may take turns, but must not run on two threads at once."""

    def __init__(
        self,
        architecture: Architecture,
        space: AddressSpace,
        new_system: Callable[[], System],
        rewrite: Rewrite | None = None,
        extra_registers: tuple[Register, ...] = (),
    ) -> None:
        self.architecture = architecture
        self.space = space
        self.image = space.image
        self.new_system = new_system
        self.code = Code(architecture, space.image.byte_order, space.traits, rewrite, extra_registers)

    def start(
        self, host: Host | None = None, *, engine: Engine | Policy = "auto", memory_limit: int = DEFAULT_LIMIT
    ) -> Process[Any]:
        """A new process, stopped before its first instruction."""
        policy = POLICIES[engine] if isinstance(engine, str) else engine
        return Process(self, self.new_system(), host or Host(), policy, memory_limit)

    @property
    def free_slot(self) -> int:
        """Where the next extra register goes."""
        return len(self.architecture.registers) + len(self.code.extra_registers)

    def instrumented(self, rewrite: Rewrite, extra_registers: tuple[Register, ...] = ()) -> Program:
        """This program with each instruction's effects passed through `rewrite`, after any earlier one.

        The rewrite may keep state in extra registers, whose slots start at `free_slot`.
        """
        earlier = self.code.rewrite
        both: Rewrite = (
            (lambda decoded, effects: rewrite(decoded, earlier(decoded, effects))) if earlier else rewrite
        )
        return Program(
            self.architecture, self.space, self.new_system, both, self.code.extra_registers + extra_registers
        )
