"""Assemble MIPS text without linking it, and look at what came out."""

from support.running import build

import stepdown
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.machines.mips.syntax.program import assemble
from stepdown.source.files import includer


def module_of(text, name="test.s", **settings):
    return assemble([stepdown.Source(name, text)], stepdown.Settings(**settings), includer())[0]


def diagnostics_of(text, name="test.s", **settings):
    try:
        return module_of(text, name, **settings).diagnostics
    except stepdown.BuildError as failure:
        return list(failure.diagnostics)


def codes_of(text, **settings):
    return [each.code for each in diagnostics_of(text, **settings)]


def bytes_of(text, section=".data", **settings):
    """A section's contents before linking. The text starts in that section."""
    module = module_of(f"{section}\n{text}", **settings)
    found = next(each for each in module.sections if each.name == section)
    return bytes(found.data).ljust(found.size, b"\0")


def linked_text(text, **settings):
    """The first file's code, after linking."""
    image = build(text, "mips", **settings).image
    return next(placed for placed in image.sections if placed.section is image.modules[0].sections[0])


def listing_of(text, **settings):
    """The instructions that the text becomes, disassembled."""
    placed = linked_text(text, **settings)
    order = settings.get("options", {}).get("byte-order")
    return [str(decoded) for _, _, decoded in ARCHITECTURE.disassemble(placed.data, placed.address, order)]
