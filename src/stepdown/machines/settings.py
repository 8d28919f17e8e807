"""What a user or a course can choose. Each machine reads what applies to it and declares its own extras."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

OptionValue = bool | int | str


class Settings(NamedTuple):
    machine: str | None = None  # recognised from the files, unless given
    dialect: str | None = None  # inferred, unless given
    strict: bool = False  # refuse what the dialect's own tool would
    delay_slots: bool = False
    arguments: tuple[str, ...] = ()  # the guest's, without its own name
    environment: tuple[str, ...] = ()  # NAME=VALUE; the host's is never passed on
    devices: Mapping[int, str] = MappingProxyType({})  # a device number's file
    device_delay: int = 0  # instructions for which a device stays busy
    load_address: int | None = None
    boot: bool = False  # start from reset
    demand_paging: bool = False
    bind_now: bool = False
    libraries: tuple[str, ...] = ()
    library_paths: tuple[str, ...] = ()
    include_paths: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE, for C
    optimise: int = 0
    position_independent: bool = False
    options: Mapping[str, OptionValue] = MappingProxyType({})  # by the names in `Machine.options`


class Option(NamedTuple):
    """A machine's own setting: `--set NAME=VALUE`, or a key in the project file. It has its default's type."""

    name: str
    default: OptionValue
    help: str
    choices: tuple[str, ...] = ()

    def flag(self, settings: Settings) -> bool:
        return bool(settings.options.get(self.name, self.default))

    def number(self, settings: Settings) -> int:
        return int(settings.options.get(self.name, self.default))

    def text(self, settings: Settings) -> str:
        return str(settings.options.get(self.name, self.default))
