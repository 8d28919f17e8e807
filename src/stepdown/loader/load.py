"""The part of loading that every machine shares."""

from __future__ import annotations

from collections.abc import Iterable

from stepdown.isa.architecture import Architecture
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError, error


def load_flat(image: Image, architecture: Architecture, memory: Iterable[Region]) -> AddressSpace:
    """Copy the image into a machine whose memory is the same for every program."""
    space = AddressSpace(image)
    space.regions += memory
    top = max(region.end for region in space.regions)
    for placed in image.sections:
        section = placed.section
        if placed.end > top:
            message = f"`{section.name}` ends at {architecture.hex(placed.end)}, past the end of memory"
            raise BuildError(
                error("too-large", message, section.placements[-1].span if section.placements else None)
            )
        if section.traits:
            space.regions.append(
                Region(section.name, placed.address, placed.end, "rwx", traits=section.traits)
            )
        space.contents.append((placed.address, placed.data))
        space.steps.append(
            LoadStep("copy", f"{section.name} of {placed.module.name}", placed.address, placed.end)
        )
    return space
