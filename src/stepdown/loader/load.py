"""The part of loading that every machine shares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from stepdown.isa.architecture import Architecture
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError, error

MAX_FILLED_GAP = 64
MAX_PADDING = 16
_PARTS = {"r": "the constants", "rw": "the data", "rx": "the code", "rwx": "the code"}


def load_flat(image: Image, architecture: Architecture, memory: Iterable[Region]) -> AddressSpace:
    """Copy the image into a machine whose memory is the same for every program."""
    space = AddressSpace(image)
    space.regions += memory
    space.loads_on_call = True
    top = max(region.end for region in space.regions)
    for placed in image.sections:
        section = placed.section
        if placed.end > top:
            message = f"`{section.name}` ends at {architecture.hex(placed.end)}, past the end of memory"
            raise BuildError(error("too-large", message, section.last_span))
        if section.traits:
            space.regions.append(
                Region(section.name, placed.address, placed.end, "rwx", traits=section.traits)
            )
        space.contents.append((placed.address, placed.data))
        space.steps.append(LoadStep("copy", placed.name, placed.address, placed.end))
    end = max((placed.end for placed in image.sections), default=0)
    space.library_area = next(
        ((end, each.end) for each in space.regions if each.start <= end < each.end and not each.is_device),
        (0, 0),
    )
    return space


def copy_sections(space: AddressSpace, title: str = "copy") -> None:
    """Put the image's bytes in the space, in as few pieces as there are runs of sections."""
    space.contents += contents_of(space.image)
    for placed in space.image.sections:
        if placed.section.size:
            verb = "zero" if placed.section.kind == "zeros" else title
            space.steps.append(LoadStep(verb, placed.name, placed.address, placed.end))


def contents_of(image: Image, unit: int = 1) -> list[tuple[int, bytes]]:
    runs: list[tuple[int, bytearray]] = []
    for placed in image.sections:
        if placed.data:
            gap = (placed.address - runs[-1][0]) * unit - len(runs[-1][1]) if runs else -1
            if 0 <= gap <= MAX_FILLED_GAP:
                runs[-1][1].extend(bytes(gap) + placed.data)
            else:
                runs.append((placed.address, bytearray(placed.data)))
    return [(address, bytes(data)) for address, data in runs]


def section_regions(
    image: Image, page: int, code: str = "rx", under: Sequence[Region] = (), paged_below: int = 1 << 32
) -> list[Region]:
    """The permissions that a paged machine gives an image. Code gets `code`, if it asks for less.

    Below `paged_below` each run of sections gets whole pages, unless ordinary memory lies `under` it
    already. Only the instructions themselves may be run, so that running off their end is noticed.
    """
    ordinary = [each for each in under if each.permissions == "rw"]
    pages, exact = [], []
    for run in _runs(image, code):
        is_covered = any(each.start <= run.start and run.end <= each.end for each in ordinary)
        is_paged = not is_covered and run.start < paged_below
        if is_paged:
            permissions = run.permissions.replace("x", "")
            pages.append(Region(run.name, run.start & -page, run.end + -run.end % page, permissions))
        if "x" in run.permissions or not (is_paged or (is_covered and run.permissions == "rw")):
            exact.append(run)
    return sorted(pages, key=lambda region: len(region.permissions)) + exact


def _runs(image: Image, code: str) -> list[Region]:
    """Neighbouring sections that are alike, joined over the padding between them."""
    runs: list[Region] = []
    for placed in (each for each in image.sections if each.section.size):
        section = placed.section
        permissions = (
            max(code, section.permissions, key=len) if section.kind == "code" else section.permissions
        )
        is_next = bool(runs) and placed.address - runs[-1].end < max(section.align, MAX_PADDING)
        if is_next and (runs[-1].permissions, runs[-1].traits) == (permissions, section.traits):
            runs[-1] = runs[-1]._replace(end=placed.end)
        else:
            name = f"{_PARTS[permissions]} of {image.name}"
            runs.append(Region(name, placed.address, placed.end, permissions, traits=section.traits))
    return runs
