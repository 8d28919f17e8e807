"""The settings that MARS keeps in its tools' windows, and SPIM in its default handler."""

from stepdown.machines.settings import Option

EXCEPTIONS = Option(
    "exceptions",
    "auto",
    "without a handler, stop or go on as SPIM does; auto goes on only under --dialect spim",
    ("auto", "stop", "ignore"),
)
SPIM_BANNER = Option(
    "spim-banner", "8", "the version of SPIM whose banner `stepdown spim` stands in for", ("8", "9")
)
BITMAP_BASE = Option("bitmap-base", 0x1001_0000, "the address of the bitmap display's first word")
BITMAP_WIDTH = Option("bitmap-width", 512, "the bitmap display's width in pixels", range=(1, 2048))
BITMAP_HEIGHT = Option("bitmap-height", 256, "the bitmap display's height in pixels", range=(1, 2048))
UNIT_WIDTH = Option("bitmap-unit-width", 1, "how many pixels wide one word is drawn", range=(1, 64))
UNIT_HEIGHT = Option("bitmap-unit-height", 1, "how many pixels high one word is drawn", range=(1, 64))

OPTIONS = (EXCEPTIONS, SPIM_BANNER, BITMAP_BASE, BITMAP_WIDTH, BITMAP_HEIGHT, UNIT_WIDTH, UNIT_HEIGHT)
