"""Where a MIPS program's sections go, and where it starts.

Every program has the map that SPIM and MARS share, because classroom programs write its addresses
into their code. Compiled programs fit it too: what they reach from $gp goes where `.extern` does.

    0x00400000  .text          0x10010000  .data, .bss, then .rodata on pages of its own
    0x10000000  .extern, .got, .sdata, .sbss
    0x80000000  .ktext         0x90000000  .kdata
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from stepdown.linker.link import Addresses, Layout, Settle, stack_up
from stepdown.linker.resolve import Resolution
from stepdown.machines.mips.relocations import WORD
from stepdown.machines.settings import Option, Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Section
from stepdown.source.diagnostics import BuildError, error, warning
from stepdown.source.suggest import did_you_mean
from stepdown.tuples import NamedTuple

PAGE = 0x1000
SEGMENT_ALIGN = 0x10000  # a library moves by multiples of this, so that the low halves of addresses stay
INITIALISER, RESOLVER, EXIT_STUB = 0x003FFF80, 0x003FFFC0, 0x003FFFF8  # the loader's own routines
SPIM_STUB_BYTES = 36  # SPIM's own start-up code comes first, and its programs may print their addresses
GP_BIAS = 0x7FF0  # $gp points this far into the GOT, so that signed offsets reach all 64 KiB
SMALL_DATA_BYTES = 8  # compilers expect a variable of up to this size to be within reach of $gp
GP_NAMES = ("_gp", "_gp_disp", "__gnu_local_gp")
START_UP, TABLES = "<start>", "<tables>"  # the modules that the linker makes
LOADER_CALLS = "loader-calls"  # the trait of a program that calls `dlopen`
LINUX_START = "linux-start"  # the trait of a program that finds its arguments where Linux puts them


class MemoryMap(NamedTuple):
    text: int
    text_end: int
    small_data: int
    data: int
    heap: int
    heap_end: int
    stack_pointer: int
    global_pointer: int
    ktext: int
    kdata: int
    devices: int
    end: int

    @property
    def handler(self) -> int:
        return self.ktext + 0x180

    @property
    def is_compact(self) -> bool:
        return self.end <= 0x8000


_DEFAULT = MemoryMap(
    text=0x0040_0000,
    text_end=0x1000_0000,
    small_data=0x1000_0000,
    data=0x1001_0000,
    heap=0x1004_0000,
    heap_end=0x6000_0000,
    stack_pointer=0x7FFF_EFFC,
    global_pointer=0x1000_8000,
    ktext=0x8000_0000,
    kdata=0x9000_0000,
    devices=0xFFFF_0000,
    end=1 << 32,
)
_COMPACT = partial(
    MemoryMap,
    small_data=0x1000,
    global_pointer=0x1800,
    ktext=0x4000,
    kdata=0x5000,
    devices=0x7F00,
    end=0x8000,
)
MEMORY_MAPS = {
    "default": _DEFAULT,
    "compact-data": _COMPACT(
        text=0x3000, text_end=0x4000, data=0, heap=0x2000, heap_end=0x3000, stack_pointer=0x2FFC
    ),
    "compact-text": _COMPACT(
        text=0, text_end=0x1000, data=0x2000, heap=0x3000, heap_end=0x4000, stack_pointer=0x3FFC
    ),
    "bare": _DEFAULT._replace(data=0x1000_0000),  # as `spim -bare` has it
}

MEMORY = Option("memory", "default", "the memory map; the compact ones are MARS's", tuple(MEMORY_MAPS))
ENTRY = Option("entry", "", "the label to start at, or `.text` for the first instruction")
STACK_SIZE = Option(
    "stack-size", 128 << 20, "the most bytes that the stack may hold", range=(PAGE, 256 << 20)
)
SELF_MODIFYING = Option("self-modifying", False, "let the program store into its own code")
OPTIONS = (MEMORY, ENTRY, STACK_SIZE, SELF_MODIFYING)

# The output sections that have a place of their own; any other goes by its kind.
_BY_PREFIX = (".ktext", ".kdata", ".extern", ".got", ".sdata", ".sbss", ".init_array", ".MIPS.stubs", ".plt")
_BY_KIND = {"code": ".text", "data": ".data", "constants": ".rodata", "zeros": ".bss"}
_CODE = (".text", ".plt", ".MIPS.stubs")
_SMALL_DATA = (".got", ".extern", ".sdata", ".sbss")
_DATA = (".data", ".init_array", ".bss")


def memory_map(settings: Settings) -> MemoryMap:
    return MEMORY_MAPS[MEMORY.text(settings)]


def layout(settings: Settings) -> Layout:
    return Layout(
        partial(_place, settings),
        partial(_entry, ENTRY.text(settings)),
        "add `.globl {}` to the file that defines it",
        reserved=GP_NAMES,
        supply=partial(_supply, settings),
        tabulate=_tabulate,
        place_shared=_place_shared,
        rebased=(WORD,),
        common_home=lambda size: ".sbss" if size <= SMALL_DATA_BYTES else ".bss",
    )


def output_name(section: Section) -> str:
    """The section of the linked file that an input section becomes part of."""
    name = section.name
    return next((each for each in _BY_PREFIX if f"{name}.".startswith(f"{each}.")), _BY_KIND[section.kind])


def align_up(address: int, multiple: int) -> int:
    return address + -address % multiple


class _Placer:
    def __init__(self, modules: Sequence[ObjectFile]) -> None:
        self.addresses: Addresses = {}
        self.fixed: list[Section] = []
        self.groups: dict[str, list[Section]] = {}
        for module in sorted(modules, key=lambda module: module.name != START_UP):
            for section in module.sections:
                group = self.groups.setdefault(output_name(section), [])
                (group if section.address is None else self.fixed).append(section)
        # A numbered constructor runs before those with higher numbers, and those before the rest.
        self.groups.get(".init_array", []).sort(key=lambda section: section.name[12:] or "~")

    def lay(self, names: Sequence[str], start: int, limit: int = 1 << 32) -> int:
        """Place these output sections from `start`, and say where they end."""
        sections = [section for name in names for section in self.groups.get(name, ())]
        self.addresses |= stack_up(sections, start, self.fixed)
        for section in sections:
            start = self.addresses[section] + section.size
            if start > limit:
                message = f"{section.name} does not fit: it would end at {start:#010x}, past {limit:#010x}"
                raise BuildError(error("too-large", message, section.last_span))
        return start


def _place(settings: Settings, modules: Sequence[ObjectFile]) -> Addresses:
    memory, placer = memory_map(settings), _Placer(modules)
    text = memory.text
    if settings.load_address is not None:
        text = settings.load_address
        if text % 4 or not memory.text <= text < memory.text_end:
            message = f"MIPS code loads at a multiple of 4 from {memory.text:#x} to {memory.text_end - 4:#x}"
            raise BuildError(error("bad-load-address", message))
    elif not memory.is_compact and modules[0].dialect == "spim":
        text += 0 if any("__start" in module.symbols for module in modules) else SPIM_STUB_BYTES
    placer.lay(_CODE, text, memory.text_end)
    has_got = ".got" in placer.groups and not memory.is_compact
    small_data = memory.global_pointer - GP_BIAS if has_got else memory.small_data
    small_end = placer.lay(_SMALL_DATA, small_data, memory.heap_end)
    data = max(memory.data, small_end) if memory.data >= memory.small_data else memory.data
    end = placer.lay(_DATA, data, memory.heap_end)
    placer.lay([".rodata"], end if memory.is_compact else align_up(end, PAGE), memory.heap_end)
    placer.lay([".ktext"], memory.ktext, memory.kdata)
    placer.lay([".kdata"], memory.kdata, memory.devices)
    return placer.addresses


def _place_shared(modules: Sequence[ObjectFile]) -> Addresses:
    """The first page is left for the file's headers."""
    placer = _Placer(modules)
    end = placer.lay([*_CODE, ".ktext"], PAGE)
    end = placer.lay([".rodata"], align_up(end, PAGE))
    placer.lay([*_SMALL_DATA, ".kdata", *_DATA], align_up(end, PAGE))
    return placer.addresses


def _entry(asked: str, image: Image) -> int:
    """`__start`; else a first instruction that has no label, as nothing could call it; else `main`."""
    if asked not in ("", ".text"):
        if found := image.find(asked):
            return found.address
        help = did_you_mean(asked, (each.symbol.name for each in image.symbols()))
        raise BuildError(error("no-entry", f"there is no `{asked}` for the program to start at", help=help))
    if not asked and (start := image.find("__start")):
        return start.address
    for module in image.modules:
        for section in module.sections:
            if output_name(section) == ".text" and section.size:
                main = None if asked else image.find("main")
                used = (each.offset for each in section.placements if each.content == "instruction")
                first = next(used, 0)
                labels = (each for each in module.symbols.values() if each.is_label)
                if main and any(each.section is section and each.value == first for each in labels):
                    return main.address
                return image.section_addresses[section] + first
    image.diagnostics.append(
        warning("no-code", "this program has no instructions", help="is `.text` missing?")
    )
    return EXIT_STUB


def _is_plain(resolution: Resolution) -> bool:
    """Most runs are of SPIM or MARS files alone, for which the linker makes nothing."""
    return not (
        resolution.is_shared
        or resolution.libraries
        or any(module.dialect == "gnu" for module in resolution.modules)
        or any(name not in resolution.definitions for name in resolution.used)
    )


def _supply(settings: Settings, resolution: Resolution) -> None:
    if not _is_plain(resolution):
        from stepdown.machines.mips.startup import supply

        supply(resolution, starts_at_main=not ENTRY.text(settings))


def _tabulate(resolution: Resolution) -> Settle | None:
    if all(each.name != TABLES for each in resolution.modules):
        return None
    from stepdown.machines.mips.got import Tables

    return Tables(resolution).settle
