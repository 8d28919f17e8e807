"""The index of this folder."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.engine.system import System
from stepdown.machines.mips import dialects, layout
from stepdown.machines.mips.convention import O32
from stepdown.machines.mips.formats import ElfMachine
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.machines.mips.system import options
from stepdown.machines.mips.system.state import Action, MipsSystem
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile
from stepdown.objects.space import AddressSpace
from stepdown.source.files import Includer
from stepdown.source.text import Source

_OPTIONS = (*dialects.OPTIONS, *layout.OPTIONS, *options.OPTIONS)


class Mips(ElfMachine):
    name = "mips"
    title = "MIPS32"
    architecture = ARCHITECTURE
    convention = O32
    dialects = ("spim", "mars", "gnu")
    options = _OPTIONS

    def __init__(self) -> None:
        self._added_services: dict[int, Action] = {}

    def assemble(self, sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
        from stepdown.machines.mips.syntax.program import assemble

        return assemble(sources, settings, include)

    def system(self, space: AddressSpace, settings: Settings) -> System:
        return MipsSystem(space, settings, self._added_services)

    def add_service(self, number: int, action: Action) -> None:
        self._added_services[number] = action


MACHINES = (Mips(),)
