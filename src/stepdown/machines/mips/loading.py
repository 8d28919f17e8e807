"""Load a MIPS program, in the six steps that the textbooks give.

Memory is generous, because classroom programs draw into heap that they never asked for: everything
from the first data up to the top of the stack can be read, and nearly all of it written. A read-only
guard below the stack turns endless recursion into a clear fault. Address 0 is never mapped, so a
null pointer faults too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from stepdown.isa.architecture import Architecture
from stepdown.loader.load import copy_sections, section_regions
from stepdown.machines.mips.layout import (
    EXIT_STUB,
    LINUX_START,
    LOADER_CALLS,
    PAGE,
    SEGMENT_ALIGN,
    SELF_MODIFYING,
    STACK_SIZE,
    MemoryMap,
    align_up,
    memory_map,
)
from stepdown.machines.mips.system.manners import manners_of
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import encode_text

HEAP, FREE_MEMORY, STACK_GUARD = "the heap", "free memory", "the guard below the stack"
GUARD_BYTES = 16 << 20  # so that a large frame cannot step over it
LIBRARY_AREA = (0x60000000, 0x68000000)
DEVICE_BYTES = 0x20

_EXIT_CODE = (0x2402000A, 0x0000000C)  # li $v0, 10; syscall

# Linux's auxiliary vector. The "random" bytes are fixed, so that runs repeat.
_AT_NULL, _AT_PHDR, _AT_PHENT, _AT_PHNUM, _AT_PAGESZ, _AT_ENTRY, _AT_RANDOM = 0, 3, 4, 5, 6, 9, 25
_RANDOM_BYTES = bytes(range(0xA0, 0xB0))


def load(image: Image, architecture: Architecture, settings: Settings) -> AddressSpace:
    space, memory = AddressSpace(image), memory_map(settings)
    if settings.boot:
        raise BuildError(error("cannot-boot", "MIPS programs are loaded for you; there is nothing to boot"))
    _read_header(space)
    _create_address_space(space, memory, settings)
    _copy_segments(space, settings)
    registers = _build_stack(space, memory, settings)
    _set_registers(space, architecture, memory, registers)
    if image.dynamic or LOADER_CALLS in image.traits:
        from stepdown.machines.mips.dynamic import add_loader_routines

        add_loader_routines(space)
    _start(space)
    return space


def _read_header(space: AddressSpace) -> None:
    sizes = dict.fromkeys(("code", "constants", "data", "zeros"), 0)
    for placed in space.image.sections:
        sizes[placed.section.kind] += placed.section.size
    detail = ", ".join(f"{size:,} byte{'s' * (size > 1)} of {kind}" for kind, size in sizes.items() if size)
    space.steps.append(LoadStep("read the header", f"{space.image.byte_order}-endian; {detail or 'empty'}"))


def _create_address_space(space: AddressSpace, memory: MemoryMap, settings: Settings) -> None:
    image = space.image
    for placed in image.sections:
        if placed.end > memory.end:
            message = f"{placed.section.name} ends at {placed.end:#010x}, past the end of memory"
            raise BuildError(error("too-large", message, placed.section.last_span))
    ends = [each.end for each in image.sections if each.section.size and each.end <= memory.heap_end]
    static_end = max((end for end in ends if not memory.text <= end <= memory.text_end), default=0)
    space.heap = max(memory.heap, align_up(static_end, 4 if memory.is_compact else PAGE)), memory.heap_end
    code = "rwx" if SELF_MODIFYING.flag(settings) or manners_of(image, settings).has_writable_code else "rx"
    space.regions += _background(space, memory, settings)
    space.regions += section_regions(
        image, PAGE, code, space.regions, 0 if memory.is_compact else memory.ktext
    )
    space.regions.append(Region("the exit routine", EXIT_STUB, EXIT_STUB + 8, "rx"))
    space.regions.append(
        Region("the device registers", memory.devices, memory.devices + DEVICE_BYTES, "rw", is_device=True)
    )
    named = {(each.name, each.start & -PAGE): each for each in space.regions}  # code, rather than its pages
    for each in sorted(named.values(), key=lambda region: region.start):
        if each.start < each.end:
            detail = f"{each.permissions:3} {each.name}"
            space.steps.append(LoadStep("create the address space", detail, each.start, each.end))


def _background(space: AddressSpace, memory: MemoryMap, settings: Settings) -> Iterator[Region]:
    """What every program has, before its own sections are laid on top."""
    data, (heap, heap_end) = min(memory.small_data, memory.data), space.heap
    yield Region("static data", data, heap, "rw")
    if memory.is_compact:
        yield Region("the heap and stack", heap, heap_end, "rw")
    else:
        stack = memory.ktext - align_up(STACK_SIZE.number(settings), PAGE) - PAGE
        below_data = [each.end for each in space.image.sections if memory.text < each.end < data]
        if below_data and _is_linux_program(space.image):
            yield Region("the gap below the data", align_up(min(below_data), PAGE), data, "r")
        yield Region(HEAP, heap, heap_end, "rw")
        yield Region(FREE_MEMORY, heap_end, stack - GUARD_BYTES, "rw")
        yield Region(STACK_GUARD, stack - GUARD_BYTES, stack, "r")
        yield Region("the stack", stack, memory.ktext, "rw")
        space.library_area, space.library_align = LIBRARY_AREA, SEGMENT_ALIGN
    yield Region("kernel data", memory.kdata, min(memory.devices, memory.kdata + (1 << 28)), "rw")
    yield Region("device memory", memory.devices, memory.end, "rw")


def _copy_segments(space: AddressSpace, settings: Settings) -> None:
    space.pages_on_demand = settings.demand_paging
    copy_sections(space, "page in on demand" if settings.demand_paging else "copy")
    space.contents.append((EXIT_STUB, _words(space, _EXIT_CODE)))


def _is_linux_program(image: Image) -> bool:
    """Whether it starts in a start-up routine that finds its arguments where Linux puts them."""
    start = image.find("__start")
    is_gnu = start is not None and start.address == image.entry and start.module.dialect == "gnu"
    return is_gnu or LINUX_START in image.traits


def _build_stack(space: AddressSpace, memory: MemoryMap, settings: Settings) -> dict[str, int]:
    """From $sp upward: argc, argv, 0, the environment, 0, Linux's auxiliary vector, then the strings."""
    image, is_linux = space.image, _is_linux_program(space.image)
    manners = manners_of(image, settings)
    is_named = is_linux or manners.always_names_program or (settings.arguments and manners.calls_main)
    arguments = (image.modules[0].name, *settings.arguments) if is_named else settings.arguments
    texts = [encode_text(each) + b"\0" for each in (*arguments, *settings.environment)]
    strings = b"".join(texts) + (_RANDOM_BYTES if is_linux else b"")
    top = memory.heap_end if memory.is_compact else memory.ktext
    bottom = address = (top - len(strings)) & -4
    pointers = []
    for text in texts:
        pointers.append(address)
        address += len(text)
    count = len(arguments)
    words = [count, *pointers[:count], 0, *pointers[count:], 0]
    if is_linux:
        auxiliary = {_AT_PAGESZ: PAGE, _AT_ENTRY: space.entry, _AT_RANDOM: address, _AT_NULL: 0}
        words += chain.from_iterable((_program_headers(image) | auxiliary).items())
    start = min(memory.stack_pointer, bottom - 4 * len(words)) & (-16 if is_linux else -4)
    if top - start > (PAGE // 2 if memory.is_compact else STACK_SIZE.number(settings) + PAGE):
        raise BuildError(error("too-large", "the arguments and environment do not fit on the stack"))
    if not texts and not is_linux:
        start = memory.stack_pointer  # the words are all zero, as memory is
    else:
        space.contents += [(bottom, strings), (start, _words(space, words))]
    detail = f"argc = {count}, argv at {start + 4:#010x}, {len(settings.environment)} in the environment"
    space.steps.append(LoadStep("build the stack", detail, start, top))
    if is_linux:
        return {"sp": start, "fp": start}
    vectors = {"a1": start + 4, "a2": start + 8 + 4 * count} if texts or manners.calls_main else {}
    return {"sp": start, "a0": count, **vectors, "ra": EXIT_STUB}


def _program_headers(image: Image) -> dict[int, int]:
    """The C library looks through these for its thread-local data, if the file's first page is loaded."""
    for placed in image.sections[:1]:
        header, order = placed.data, image.byte_order
        if header.startswith(b"\x7fELF"):
            offset, count = int.from_bytes(header[28:32], order), int.from_bytes(header[44:46], order)
            return {_AT_PHDR: (placed.address + offset) & 0xFFFF_FFFF, _AT_PHENT: 32, _AT_PHNUM: count}
    return {}


def _set_registers(
    space: AddressSpace, architecture: Architecture, memory: MemoryMap, values: dict[str, int]
) -> None:
    gp = space.image.find("_gp")
    values["gp"] = gp.address if gp and not memory.is_compact else memory.global_pointer
    if gp:
        values["t9"] = space.entry  # position-independent code finds its $gp from this
    for name, value in values.items():
        register = architecture.register(name)
        assert register is not None
        space.registers[register] = value
    detail = ", ".join(f"${name} = {value:#010x}" for name, value in values.items())
    space.steps.append(LoadStep("set the registers", detail))


def _start(space: AddressSpace) -> None:
    """The entry's label is sought directly, as `label_before` would sort all of a C library's symbols."""
    entry, detail = space.entry, f"jump to {space.entry:#010x}"
    if home := space.image.section_at(entry):
        symbols, offset = home.module.symbols.values(), entry - home.address
        labels = [each for each in symbols if each.value == offset and each.section is home.section]
        if labels:
            detail += f", `{min(labels, key=lambda each: each.binding == 'local').name}`"
    space.steps.append(LoadStep("start", detail, entry, entry))


def _words(space: AddressSpace, words: Sequence[int]) -> bytes:
    return b"".join(word.to_bytes(4, space.image.byte_order) for word in words)
