"""The machines, and the registry that finds them by name or by the look of a file.

A machine's package has a light module `recognise`, which every run imports, and a module `machine`
with a tuple `MACHINES`, which only its own programs import.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from stepdown.machines.machine import Machine

PACKAGES = {
    "mips": "stepdown.machines.mips",
    "lc3": "stepdown.machines.lc3",
    "sic": "stepdown.machines.sic",
    "sicxe": "stepdown.machines.sic",
}

_registered: dict[str, Machine] = {}


class Recogniser(Protocol):
    def object_machine(self, name: str, data: bytes) -> str | None:
        """The machine, if this file is in one of its object formats. Never claims assembly or C."""

    def source_evidence(self, name: str, text: str) -> dict[str, int]:
        """For one machine, how many lines of this text could hardly be any other machine's assembly."""


def names() -> list[str]:
    return list({**PACKAGES, **_registered})


def is_same_family(one: str, other: str) -> bool:
    return PACKAGES.get(one, one) == PACKAGES.get(other, other)


def register(machine: Machine) -> None:
    """Add a machine from outside the package, or replace one."""
    _registered[machine.name] = machine


def get(name: str) -> Machine:
    if name in _registered:
        return _registered[name]
    found: Machine = next(
        each for each in import_module(f"{PACKAGES[name]}.machine").MACHINES if each.name == name
    )
    return found


def recognisers() -> list[Recogniser]:
    return [import_module(f"{package}.recognise") for package in dict.fromkeys(PACKAGES.values())]
