"""The settings that only SIC and SIC/XE have."""

from stepdown.machines.settings import Option
from stepdown.machines.sic.registers import XE_MEMORY

_ADDRESS = (0, XE_MEMORY - 1)

RECORDS = Option(
    "records",
    "plain",
    "how object programs are written: with carets, reference numbers or (plain SIC) relocation bit masks",
    ("plain", "carets", "numbered", "masks"),
)
FLOATS = Option(
    "floats", "auto", "the 48-bit float: the book's, or the top of an IEEE double", ("auto", "book", "ieee")
)
INDEXED_INDIRECT = Option("indexed-indirect", False, "allow `@POINTER,X`, which adds X after the fetch")
TIMER_TICK = Option("timer-tick", 1000, "instructions in one unit of STI's interval", range=(1, 1 << 32))
TEXT_ADDRESS = Option("text-address", 0xB800, "where the text screen is", range=_ADDRESS)
TEXT_COLUMNS = Option("text-columns", 80, "the text screen's width", range=(1, 1024))
TEXT_ROWS = Option("text-rows", 25, "the text screen's height", range=(1, 1024))
SCREEN_ADDRESS = Option("screen-address", 0xA000, "where the graphic screen is", range=_ADDRESS)
SCREEN_WIDTH = Option("screen-width", 64, "the graphic screen's width", range=(1, 1024))
SCREEN_HEIGHT = Option("screen-height", 64, "the graphic screen's height", range=(1, 1024))
KEYBOARD = Option("keyboard", False, "store each key in memory instead of giving it to device 00")
KEYBOARD_ADDRESS = Option("keyboard-address", 0xC000, "where the last key is stored", range=_ADDRESS)

SIC_OPTIONS = (RECORDS,)
XE_OPTIONS = (
    *SIC_OPTIONS,
    FLOATS,
    INDEXED_INDIRECT,
    TIMER_TICK,
    TEXT_ADDRESS,
    TEXT_COLUMNS,
    TEXT_ROWS,
    SCREEN_ADDRESS,
    SCREEN_WIDTH,
    SCREEN_HEIGHT,
    KEYBOARD,
    KEYBOARD_ADDRESS,
)
