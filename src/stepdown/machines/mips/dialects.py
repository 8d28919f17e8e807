"""SPIM, MARS and GNU as, as data: where they truly conflict, and the clues that tell them apart.

The assembler takes the union of the three syntaxes whatever the dialect. A dialect only settles
what one spelling means when the tools disagree, such as whether `010` is eight or ten.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from stepdown.machines.settings import Option
from stepdown.source.diagnostics import Label
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

BYTE_ORDER = Option("byte-order", "little", "the order of a word's bytes in memory", ("little", "big"))
PSEUDO = Option("pseudo-instructions", True, "whether the assembler takes pseudo-instructions")
OPTIONS = (BYTE_ORDER, PSEUDO)


class Dialect(NamedTuple):
    name: str | None
    title: str
    leading_zero_base: int = 8
    keeps_stray_backslash: bool = False  # "\q" is two characters
    has_delay_slots: bool = False
    honours_noreorder: bool = True
    has_elf_sections: bool = False  # `.rdata` is read-only, `.extern` reserves nothing, data may be code
    needs_commas: bool = False  # so `.word 1 -2` is one number
    shifts_bind_tightest: bool = False  # `1 << 2 + 3` is 7, not C's 32
    signs_split_numbers: bool = False  # `.word 3-1` is two
    has_textual_eqv: bool = True  # else `.eqv` is `.equ`
    may_include_itself: bool = False  # since it has conditions to end that
    macro_closer: str = ".end_macro"
    takes_short_ways: bool = False  # pseudo-instructions notice when a number is small
    runs_as_hardware: bool = False  # where the simulators' instructions differ from it
    has_pic: bool = False  # and so picks its own ways to address memory, whatever the memory map
    cuts_addresses: bool = False  # `li $t0, label` loads only the low half
    questions_labels: bool = True  # a label where a number belongs gets a warning
    takes_syscall_codes: bool = False
    guards_at: bool = False  # a pseudo-instruction that needs $at under `.set noat` gets a warning
    repeats_rd_in_clz: bool = True  # as the manual has it
    drops_code_in_data: bool = False
    unknown_directives: Literal["ignored", "refused if strict", "refused"] = "ignored"


DEFAULT = Dialect(None, "no particular tool")
SPIM = Dialect(
    "spim",
    "SPIM",
    leading_zero_base=10,
    keeps_stray_backslash=True,
    honours_noreorder=False,
    takes_short_ways=True,
    questions_labels=False,
    unknown_directives="refused if strict",
)
MARS = Dialect(
    "mars",
    "MARS",
    honours_noreorder=False,
    signs_split_numbers=True,
    repeats_rd_in_clz=False,
    drops_code_in_data=True,
)
GNU = Dialect(
    "gnu",
    "GNU as",
    has_delay_slots=True,
    has_elf_sections=True,
    needs_commas=True,
    shifts_bind_tightest=True,
    has_textual_eqv=False,
    may_include_itself=True,
    macro_closer=".endm",
    takes_short_ways=True,
    runs_as_hardware=True,
    has_pic=True,
    cuts_addresses=True,
    questions_labels=False,
    takes_syscall_codes=True,
    guards_at=True,
    unknown_directives="refused",
)
DIALECTS = {"spim": SPIM, "mars": MARS, "gnu": GNU}


class Choice(NamedTuple):
    """`evidence` is where the dialect was inferred from; a dialect that the user named has none."""

    dialect: Dialect
    evidence: Label | None = None


class Clue(NamedTuple):
    """`pattern` is compiled only if the text holds one of `hints`, which keeps start-up short."""

    dialect: Dialect
    hints: tuple[str, ...]
    pattern: str
    reason: str


def _words(dialect: Dialect, words: str, reason: str) -> Clue:
    choices = "|".join(map(re.escape, words.split()))
    return Clue(dialect, tuple(words.split()), rf"(?<![\w.$])(?:{choices})(?![\w.$]|[ \t]*:)", reason)


def _call(dialect: Dialect, hints: tuple[str, ...], number: str, reason: str) -> Clue:
    load = r"\$(?:v0|2)[ \t,]+(?:\$(?:zero|0)[ \t,]+)?"
    return Clue(dialect, hints, rf"{load}(?:{number})\b(?=(?:(?!\$v0|\$2\b)[^:]){{0,400}}?\bsyscall)", reason)


# The first that a file matches decides. A MARS macro may well have a parameter called %hi.
CLUES = (
    _words(MARS, ".end_macro", "only MARS has this kind of macro"),
    _words(GNU, ".section .type .size .endm .endr .endif .abicalls", "only GNU as has this directive"),
    Clue(GNU, ("%",), r"%(?:hi|lo|got|call16|gp_rel)[ \t]*\(", "only GNU as has this operator"),
    Clue(GNU, ("1:", "2:", "0:"), r"(?<=[ \t,])\d+[bf](?![\w.])", "only GNU as has numbered labels"),
    _call(GNU, ("400", "424"), r"4[0-3]\d\d", "this is a Linux system call"),
    _words(MARS, ".eqv .macro .include subi subiu", "MARS has this and SPIM does not"),
    _call(MARS, ("syscall",), r"3[0-6]|4[0-4]|5\d", "only MARS has this system call"),
    _words(SPIM, "li.s li.d .ent .rdata", "SPIM has this and MARS does not"),
    Clue(SPIM, ("=", ";"), r"[=;]", "SPIM has this and MARS does not"),
    Clue(
        SPIM,
        ("add", "j ", "j\t"),
        r"(?<![\w.$])(?:addi?u?[ \t]+\$\w+[ \t,]+-?\d+|j[ \t]+\$(?:[astv]\d|ra|\d+))(?=[ \t]*$)",
        "SPIM takes these operands and MARS does not",
    ),
)

_NOT_CODE = r"""\#.*|//.*|/\*(?s:.*?)(?:\*/|\Z)|["“](?>[^"”\\\n]|\\.)*+["”]?|'\\?.'"""


def bare_code(source: Source) -> str:
    """The text in lower case, with comments and strings blanked. Offsets stay as they were."""
    code = re.sub(_NOT_CODE, lambda found: " " * len(found[0]), source.text)
    return code.replace("İ", "I").lower()  # the one letter whose lower case is longer


def fills_own_slots(code: str) -> bool:
    """Whether some branch or jump stands under `.set noreorder`, so that its author knew of delay slots."""
    if "noreorder" not in code:
        return False
    is_noreorder = False
    for found in re.finditer(
        r"\.set[ \t]+(\w*)reorder|(?<![\w.$])(?:b\w*+|j|jr|jal|jalr)[ \t]++[\w.$]", code
    ):
        if found[1] is not None:
            is_noreorder = found[1] == "no"
        elif is_noreorder:
            return True
    return False


def choose(sources: Sequence[Source], named: str | None) -> list[Choice]:
    """Each file's dialect. GNU files stand alone, since compilers write them; the rest share one."""
    if named:
        return [Choice(GNU if source.origins else DIALECTS[named]) for source in sources]
    written = {source: bare_code(source) for source in sources if not source.origins}
    own = {source: _first_clue(source, code) for source, code in written.items()}
    rest = {source: code for source, code in written.items() if own[source].dialect is not GNU}
    found = (own[source] for dialect in (MARS, SPIM) for source in rest if own[source].dialect is dialect)
    shared = next(found, None) or _from_entry(rest, is_whole=len(rest) == len(sources))
    return [shared if source in rest else own.get(source, Choice(GNU)) for source in sources]


def _first_clue(source: Source, code: str) -> Choice:
    # GNU as takes all that is SPIM's, so beside a sign of delay slots none of it proves anything.
    ruled_out = SPIM if fills_own_slots(code) else None
    for clue in (clue for clue in CLUES if clue.dialect is not ruled_out):
        if any(hint in code for hint in clue.hints) and (found := re.search(clue.pattern, code, re.M)):
            return Choice(clue.dialect, Label(Span(source, *found.span()), clue.reason))
    return Choice(DEFAULT)


def _from_entry(files: dict[Source, str], is_whole: bool) -> Choice:
    """SPIM calls `main`, which may return. MARS starts at the top and needs no label at all."""
    if not files or any(map(fills_own_slots, files.values())):
        return Choice(DEFAULT)
    for source, code in files.items():
        if entry := re.search(r"(?<![\w.$])(?:main|__start)[ \t]*:", code):
            back = _return_from(code, entry.end()) if "jr" in code and "main" in entry[0] else None
            reason = "`main` returns, which it can in SPIM but not in MARS"
            return Choice(SPIM, Label(Span(source, *back), reason)) if back else Choice(DEFAULT)
    if not is_whole or any(".glob" in code for code in files.values()):  # a library
        return Choice(DEFAULT)
    return Choice(MARS, Label(Span(next(iter(files)), 0, 0), "there is no `main`, which SPIM needs"))


def _return_from(code: str, start: int) -> tuple[int, int] | None:
    """The `jr $ra` that ends the procedure at `start`, unless an exit or another procedure comes first."""
    called = set(re.findall(r"jal[ \t]+([\w.$]+)", code))
    ending = re.compile(r"(jr[ \t]+\$(?:ra|31))|\$(?:v0|2)[ \t,$\w]{0,12}?\b1[07]\b|(?<![\w.$])([\w.$]+):")
    for found in ending.finditer(code, start):
        if found[2] is None or found[2] in called:
            return found.span() if found[1] else None
    return None
