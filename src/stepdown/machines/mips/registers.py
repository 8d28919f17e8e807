"""The registers, by the names that the o32 convention gives them.

The floating-point unit has 32 registers of 32 bits. A double lies in a pair: its low half in the
register that is named, which should be even, and its high half in the next. The eight condition
flags are part of FCSR in hardware, but stand alone here so that a comparison writes just one bit.
"""

from stepdown.isa.values import Register

_all: list[Register] = []


def _new(name: str, group: str, *aliases: str, width: int = 32) -> Register:
    _all.append(Register(name, len(_all), width, group, aliases, name == "$zero", group == "hidden"))
    return _all[-1]


_NAMES = "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra"

GENERAL = tuple(
    _new(f"${name}", "general", f"${number}", *["$s8"] * (name == "fp"))
    for number, name in enumerate(_NAMES.split())
)
ZERO, AT, V0, V1, A0, A1, A2, A3, T0, T1, T2, T3, T4, T5, T6, T7 = GENERAL[:16]
S0, S1, S2, S3, S4, S5, S6, S7, T8, T9, K0, K1, GP, SP, FP, RA = GENERAL[16:]
HI, LO = _new("hi", "general"), _new("lo", "general")

FLOATS = tuple(_new(f"$f{number}", "float") for number in range(32))
F0, F12 = FLOATS[0], FLOATS[12]
CONDITIONS = tuple(_new(f"$fcc{number}", "float", width=1) for number in range(8))
FCSR = _new("fcsr", "status")

BAD_ADDRESS = _new("badvaddr", "system", "vaddr")
COMPARE = _new("compare", "system")
STATUS = _new("status", "system")
CAUSE = _new("cause", "system")
EPC = _new("epc", "system")
COPROCESSOR_0 = {8: BAD_ADDRESS, 11: COMPARE, 12: STATUS, 13: CAUSE, 14: EPC}

THREAD_POINTER = _new("userlocal", "hidden")
LINK_BROKEN = _new("link-broken", "hidden", width=1)  # a handler has run since the last `ll`
SC_IS_SW = _new("sc-is-sw", "hidden", width=1)  # SPIM's `sc` leaves its register alone
READS_BYTES = _new("reads-bytes", "hidden", width=1)  # read_char just takes the next byte of input

# What shortcuts must know of the services and devices.
HEAP_START, HEAP_END, HEAP_LIMIT = (_new(f"heap-{name}", "hidden") for name in ("start", "end", "limit"))
STALE_END = _new("stale-end", "hidden")  # the heap has shrunk from here, and is yet to be erased
HAS_STREAM, RANDOM_STREAM = _new("has-stream", "hidden", width=1), _new("random-stream", "hidden")
RANDOM_STATE = _new("random-state", "hidden", width=48)
LAST_KEY, LAST_SENT = _new("last-key", "hidden"), _new("last-sent", "hidden")
KEYS_ARE_DIRECT = _new("direct-keys", "hidden", width=1)  # taking a key changes nothing else
DISPLAY_IS_DIRECT = _new("direct-display", "hidden", width=1)  # nor does sending a plain character

REGISTERS = tuple(_all)


def upper_half(register: Register) -> Register:
    """The floating-point register that holds the rest of a double."""
    return FLOATS[(register.slot - F0.slot + 1) % len(FLOATS)]
