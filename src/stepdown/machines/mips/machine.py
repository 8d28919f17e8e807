"""The index of this folder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepdown.engine.system import System
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.machines.mips import dialects, layout
from stepdown.machines.mips.convention import O32
from stepdown.machines.mips.formats import ElfMachine
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.machines.mips.instructions.control import syscall
from stepdown.machines.mips.registers import V0
from stepdown.machines.mips.system import options, services
from stepdown.machines.mips.system.state import Action, MipsProcess, MipsSystem
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile
from stepdown.objects.space import AddressSpace
from stepdown.source.files import Includer
from stepdown.source.text import Source

if TYPE_CHECKING:
    from stepdown.machines.guide import Guide

_OPTIONS = (*dialects.OPTIONS, *layout.OPTIONS, *options.OPTIONS)


class Mips(ElfMachine):
    name = "mips"
    title = "MIPS32"
    architecture = ARCHITECTURE
    convention = O32
    convention_is_universal = True
    dialects = ("spim", "mars", "gnu")
    options = _OPTIONS

    def __init__(self) -> None:
        self._added_services: dict[int, Action] = {}

    def assemble(self, sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
        from stepdown.machines.mips.syntax.program import assemble

        return assemble(sources, settings, include)

    def guide(self) -> Guide:
        from stepdown.machines.mips.guide import MipsGuide

        return MipsGuide(self.architecture)

    def system(self, space: AddressSpace, settings: Settings) -> System:
        return MipsSystem(space, settings, self._added_services)

    def mnemonics(self) -> list[str]:
        from stepdown.machines.mips.syntax.instructions import pseudo_names

        return [*super().mnemonics(), *pseudo_names()]

    def trap_number(self, decoded: Decoded) -> Register | None:
        return V0 if decoded.instruction.mnemonic == "syscall" else None

    def service_registers(self, process: MipsProcess) -> tuple[Sequence[Register], Sequence[Register]]:
        decoded = process.instruction_at(process.pc)
        if decoded is None or decoded.instruction.meaning is not syscall:
            return (), ()
        service = services.find(process[V0])
        return (V0, *service.reads), service.writes

    def add_service(self, number: int, action: Action) -> None:
        self._added_services[number] = action


MACHINES = (Mips(),)
