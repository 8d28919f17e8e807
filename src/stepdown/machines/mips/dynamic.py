"""The dynamic loader as MIPS code meets it: two small routines below the program, and the calls they make."""

from __future__ import annotations

from typing import Any

from stepdown.engine.process import Process
from stepdown.engine.stops import Fault
from stepdown.isa.cpu import DELAY_SLOTS
from stepdown.loader.dynamic import DynamicLoader, LoadError
from stepdown.machines.guest_files import name_at
from stepdown.machines.mips.instructions.floats import heed_rounding_mode
from stepdown.machines.mips.layout import EXIT_STUB, GP_BIAS, INITIALISER, PAGE, RESOLVER
from stepdown.machines.mips.registers import A0, A1, GENERAL, GP, RA, T8, T9, V0
from stepdown.machines.mips.startup import BIND, DLCLOSE, DLERROR, DLOPEN, DLSYM, NEXT_INITIALISER, RESTART
from stepdown.objects.space import AddressSpace, Region
from stepdown.source.text import encode_text

RTLD_NOW, RTLD_GLOBAL = 2, 0x100
ERROR_TEXT = EXIT_STUB & -PAGE
MAX_ERROR_BYTES = INITIALISER - ERROR_TEXT - 1

# Both routines run alike with and without delay slots.
_INITIALISE = (
    0x24020000 | NEXT_INITIALISER,  # 1: li    $v0, NEXT_INITIALISER
    0x0000000C,  #    syscall
    0x13200005,  #    beqz  $t9, 2f
    0x00000000,
    0x0320F809,  #    jalr  $t9
    0x00000000,
    0x1000FFF9,  #    b     1b
    0x00000000,
    0x24020000 | RESTART,  # 2: li    $v0, RESTART
    0x0000000C,  #    syscall
    0x03200008,  #    jr    $t9
    0x00000000,
)
_RESOLVE = (
    0x01E0F825,  # move  $ra, $t7      where the stub kept it
    0x24020000 | BIND,  # li    $v0, BIND
    0x0000000C,  # syscall
    0x03200008,  # jr    $t9
    0x00000000,
)


def add_loader_routines(space: AddressSpace) -> None:
    space.regions.append(Region("the loader's messages", ERROR_TEXT, INITIALISER, "r"))
    space.regions.append(Region("the loader", INITIALISER, EXIT_STUB, "rx"))
    for address, words in ((INITIALISER, _INITIALISE), (RESOLVER, _RESOLVE)):
        space.contents.append((address, b"".join(each.to_bytes(4, space.image.byte_order) for each in words)))
    space.initialiser = INITIALISER


def serve(process: Process[Any], number: int) -> None:
    loader = DynamicLoader(process)
    if number == BIND:
        try:
            process[T9] = loader.bind_stub(process[GP] - GP_BIAS, process[T8])
        except LoadError as failure:
            process.go_to(_call_before(process, process[RA]))  # so that the message shows it
            raise Fault("cannot-bind", str(failure), failure.help) from None
    elif number == DLOPEN:
        now, is_global = bool(process[A1] & RTLD_NOW), bool(process[A1] & RTLD_GLOBAL)
        process[V0] = loader.open(_text(process, process[A0]), now=now, is_global=is_global)
    elif number == DLSYM:
        process[V0] = loader.symbol(process[A0], _text(process, process[A1]))
    elif number == DLCLOSE:
        process[V0] = 0 if loader.close(process[A0]) else -1
    elif number == DLERROR:
        message = encode_text(loader.take_error())[:MAX_ERROR_BYTES]
        process.memory.poke(ERROR_TEXT, message + b"\0")
        process[V0] = ERROR_TEXT if message else 0
    elif number == NEXT_INITIALISER:  # this follows every load
        heed_rounding_mode(process)
        process[T9] = loader.next_initialiser()
    elif number == RESTART:
        for register in GENERAL:
            process[register] = process.program.space.registers.get(register, 0)
        process[T9] = process.program.image.entry
    else:
        raise Fault("unknown-syscall", f"there is no system call {number}")


def _call_before(process: Process[Any], return_address: int) -> int:
    region = process.memory.region_at(return_address - 4)
    return return_address - (8 if region and DELAY_SLOTS in region.traits else 4)


def _text(process: Process[Any], address: int) -> str:
    return name_at(process, address) if address else ""
