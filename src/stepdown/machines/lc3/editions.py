"""Which LC-3 a program is for. The choice becomes traits, which meanings test when they are decoded.

                   second edition       third edition           neither chosen
LEA                sets NZP             leaves NZP              leaves NZP
TRAP               links through R7     pushes PSR and PC       whichever the routine expects
user's access to   allowed              access violation        allowed, with one warning
  system space
"""

from stepdown.machines.settings import Option, Settings

SECOND, THIRD = "second-edition", "third-edition"
PENNSIM = "pennsim"
UNLOADED = "unloaded"  # a trait of memory that no file filled
STUB = "stub"  # a trait of the linker's way into a shared library

VARIANTS = frozenset({SECOND, THIRD, PENNSIM})
DIALECTS = {"2": SECOND, "3": THIRD}

PENNSIM_OPTION = Option(
    "pennsim", False, "be PennSim: second edition, with video, timer, protection mask and extra instructions"
)
VIDEO_OPTION = Option("video", False, "show xC000-xFDFF as a screen of 128 by 124 pixels")
TIMER_OPTION = Option("timer", False, "add PennSim's timer at xFE08 and xFE0A")


def traits_of(dialect: str | None, settings: Settings) -> frozenset[str]:
    if PENNSIM_OPTION.flag(settings):
        return frozenset({PENNSIM, SECOND})
    return frozenset(trait for name, trait in DIALECTS.items() if name == dialect)
