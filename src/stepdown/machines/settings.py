"""What a user or a course can choose. Each machine reads what applies to it and declares its own extras."""

from __future__ import annotations

from collections.abc import Mapping

from stepdown.source.suggest import did_you_mean
from stepdown.tuples import NamedTuple

OptionValue = bool | int | str
ConventionValue = bool | int | str | tuple[str, ...]

SWITCHES = {
    "true": True,
    "on": True,
    "yes": True,
    "1": True,
    "false": False,
    "off": False,
    "no": False,
    "0": False,
}

# What `Settings.checks` can switch on or off.
CHECKS = (
    "saved-register",
    "stack-pointer",
    "return-address",
    "clobbered-register",
    "fragile-register",
    "uninitialised",
    "below-stack",
    "overrun",
    "use-after-free",
    "bad-pointer",
    "runs-into-data",
    "endless-loop",
)

OTHER_INSTRUCTIONS = "other"  # in `Settings.cycles`
MAX_CYCLES = 1_000_000


class Settings(NamedTuple):
    machine: str | None = None  # recognised from the files, unless given
    dialect: str | None = None  # inferred, unless given
    strict: bool = False  # refuse what the dialect's own tool would
    delay_slots: bool = False
    arguments: tuple[str, ...] = ()  # the guest's, without its own name
    environment: tuple[str, ...] = ()  # NAME=VALUE; the host's is never passed on
    devices: Mapping[int, str] = {}  # a device number's file
    device_delay: int = 0  # instructions for which a device stays busy
    load_address: int | None = None
    boot: bool = False  # start from reset
    demand_paging: bool = False
    bind_now: bool = False
    libraries: tuple[str, ...] = ()
    library_paths: tuple[str, ...] = ()
    include_paths: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE, for C
    optimise: int = 0
    position_independent: bool = False
    options: Mapping[str, OptionValue] = {}  # by the names in `Machine.options`
    convention: Mapping[str, ConventionValue] = {}  # by `Convention`'s field names
    checks: Mapping[str, bool] = {}  # where a course differs from the checker's defaults
    cycles: Mapping[str, int] = {}  # for profiles, by lower-case mnemonic or kind
    read_from: tuple[str, ...] = ()  # the project file and plug-ins, which nothing may overwrite


class Option(NamedTuple):
    """A machine's own setting, of its default's type: `--set NAME=VALUE`, or a key in the project file."""

    name: str
    default: OptionValue
    help: str
    choices: tuple[str, ...] = ()
    range: tuple[int, int] = (0, 0xFFFF_FFFF)  # of a number, both ends included

    def flag(self, settings: Settings) -> bool:
        return bool(self.value(settings))

    def number(self, settings: Settings) -> int:
        return int(self.value(settings))

    def text(self, settings: Settings) -> str:
        return str(self.value(settings))

    def value(self, settings: Settings) -> OptionValue:
        return self.parse(settings.options[self.name]) if self.name in settings.options else self.default

    def parse(self, given: object) -> OptionValue:
        """What was typed, as this option's type. A `ValueError` says what it should have been."""
        text = str(given)
        if isinstance(self.default, bool):
            if text.lower() not in SWITCHES:
                raise ValueError(f"`{text}` is neither true nor false")
            return SWITCHES[text.lower()]
        if self.choices and text not in self.choices:
            hint = did_you_mean(text, self.choices)
            raise ValueError(f"`{text}` is not one of {', '.join(self.choices)}" + (hint and f"; {hint}"))
        return parse_number(text, *self.range) if isinstance(self.default, int) else text


def parse_number(text: str, lowest: int = 0, highest: int = 1 << 62) -> int:
    """Decimal, or hexadecimal after `0x` or the LC-3's `x`."""
    head, x, digits = text.lower().rpartition("x")
    try:
        number = int(digits, 16) if x and head in ("", "0") else int(text)
    except ValueError:
        raise ValueError(f"`{text}` is not a whole number; write hexadecimal as in 0x3000") from None
    if not lowest <= number <= highest:
        raise ValueError(f"{text} is not between {lowest:,} and {highest:,}")
    return number


def parse_device(text: str) -> int:
    """Devices are numbered in hexadecimal, as SIC programs write them."""
    try:
        return parse_number(f"x{text.lower().removeprefix('0x')}", 0, 0xFF)
    except ValueError:
        raise ValueError(f"`{text}` is not a device number, 00 to FF") from None
