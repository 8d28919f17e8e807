"""Where SPIM and MARS disagree once a program is running. The services and devices read this table."""

from __future__ import annotations

from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.tuples import NamedTuple


class Manners(NamedTuple):
    """The defaults are for a program that shows no sign of either tool."""

    prints_floats_as_c: bool = False  # rather than as Java
    reads_whole_lines: bool = False  # what read_char and read_string do not need of a line is dropped
    reads_zero_at_end: bool = False  # read_int after the end of input gives 0, rather than stopping
    refuses_junk: bool = False  # read_int on a line that is no number is an exception
    initial_status: int = 0x0000_FF11
    unmasked: int = 0  # interrupts that ignore their mask bits in Status
    keyboard_interrupt: int = 1 << 8  # its bit in Cause
    display_interrupt: int = 1 << 9
    idle_display_interrupts: bool = False  # as soon as it is allowed to, before anything was sent
    steps_per_tick: int = 1  # of Count
    unmapped_codes: tuple[int, int, int] = (4, 5, 4)  # the exception for a load, a store and a fetch
    may_run_off_the_end: bool = True
    calls_main: bool = True  # as C does: it may return, and argv exists and starts with the program's name
    insists: bool = False  # on `refuses_junk`, even where no handler is waiting for the exception
    ignores_exceptions: bool = False
    sc_is_sw: bool = False
    has_writable_code: bool = False
    always_names_program: bool = False  # in argv, even when there are no arguments


DEFAULT = Manners()
MARS = Manners(reads_whole_lines=True, refuses_junk=True, unmasked=0xFF00, calls_main=False)
GNU = Manners(may_run_off_the_end=False)
SPIM = Manners(
    prints_floats_as_c=True,
    reads_zero_at_end=True,
    initial_status=0x3000_FF10,
    keyboard_interrupt=1 << 11,
    display_interrupt=1 << 10,
    idle_display_interrupts=True,
    steps_per_tick=30_000,  # SPIM ticks every 10 ms, in which it runs about this many
    unmapped_codes=(7, 7, 6),
)

MANNERS: dict[str | None, Manners] = {"spim": SPIM, "mars": MARS, "gnu": GNU}


def manners_of(image: Image, settings: Settings) -> Manners:
    """Some ways are only for those who asked for the tool by name, now or when the program was assembled."""
    manners = MANNERS.get(image.dialect, DEFAULT)
    named = settings.dialect or (None if image.dialect_evidence else image.dialect)
    if named or settings.strict:
        manners = manners._replace(insists=True)
    if named != "spim":
        return manners
    return manners._replace(
        ignores_exceptions=True, sc_is_sw=True, has_writable_code=True, always_names_program=True
    )
