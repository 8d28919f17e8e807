"""`--trace`: tell what the linker and loader did, and what the loader goes on to do, a line at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any

from stepdown.engine.process import Process
from stepdown.isa.architecture import Architecture
from stepdown.linker.map import describe_patch, load_map
from stepdown.objects.image import Image
from stepdown.objects.space import LoadStep
from stepdown.objects.tables import printable
from stepdown.toolchain.build import Build

TOPICS = ("link", "load", "pages", "bind")

_BINDING_STEPS = ("bind", "look up")
_LIBRARY_STEPS = ("load a library", "unload")


def trace(build: Build, process: Process[Any], topics: Collection[str], say: Callable[[str], None]) -> None:
    """Call this before the process runs."""
    architecture, space = build.machine.architecture, build.program.space

    def tell(topic: str, text: str) -> None:
        say(f"{topic}: {printable(text)}")

    def on_load_step(step: LoadStep) -> None:
        is_told = "bind" in topics if step.title in _BINDING_STEPS else "load" in topics
        if is_told or ("bind" in topics and step.title in _LIBRARY_STEPS):
            tell("bind" if step.title in _BINDING_STEPS else "load", _step_text(step, architecture))

    def on_first_touch(address: int) -> None:
        end = address + (1 << architecture.page_bits)
        region = process.memory.region_at(address) or process.memory.region_at(end - 1)
        pieces = ((start, start + len(data) // architecture.unit_bytes) for start, data in space.contents)
        how = "read in" if any(start < end and address < stop for start, stop in pieces) else "zero-filled"
        tell("pages", f"{architecture.hex(address)} {how}{f', for {region.name}' if region else ''}")

    for line in link_steps(build.image, architecture) if "link" in topics else ():
        tell("link", line)
    for step in space.steps:
        on_load_step(step)
    process.on_load_step = on_load_step
    if "pages" in topics and architecture.page_bits:
        process.memory.on_first_touch = on_first_touch
    elif "pages" in topics:
        tell("pages", f"{build.machine.title} has no pages; the whole program is in memory from the start")


def link_steps(image: Image, architecture: Architecture) -> Iterator[str]:
    for member, symbol, wanted_by in image.pulled:
        yield f"take {member.name}, as {wanted_by} wants {symbol}"
    for module, section in image.dropped:
        yield f"drop {section.name} of {module.name}, as nothing uses it"
    yield from list(load_map(image, architecture).lines())[1:]
    for patch in image.patches:
        yield f"patch {architecture.hex(patch.place)} {describe_patch(patch, image, architecture)}"


def _step_text(step: LoadStep, architecture: Architecture) -> str:
    if step.title in _BINDING_STEPS:
        return f"{architecture.hex(step.start)} {step.detail}"
    extent = f"{architecture.hex(step.start)}-{architecture.hex(step.end - 1)} " * (step.end > step.start)
    return f"{step.title}: {extent}{step.detail}"
