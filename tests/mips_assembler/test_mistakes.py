"""Bad input gets clear messages, all in one go, and input past a limit is refused.

A line in `mistakes/` says what it is due: `# SEVERITY CODE: words in the message or its help`.
"""

import random
import re
from pathlib import Path

import pytest
from support.mips_assembly import codes_of, diagnostics_of
from support.running import CASES, errors

import stepdown
from stepdown.machines.mips.syntax import macros
from stepdown.machines.mips.syntax.directives import DIRECTIVES
from stepdown.machines.mips.syntax.instructions import pseudo_names

MISTAKES = sorted((Path(__file__).parent / "mistakes").glob("*.s"))


@pytest.mark.parametrize("path", MISTAKES, ids=lambda path: path.name)
def test_each_mistake_is_explained_on_its_line(path):
    text = path.read_text("utf-8")
    notes = (re.search(r"# (error|warning|note) ([\w-]+): (.*)", line) for line in text.split("\n"))
    due = {number: note.groups() for number, note in enumerate(notes, 1) if note}
    found = diagnostics_of(text, name=str(path))
    places = sorted((each.span.line, each.severity, each.code) for each in found)
    assert places == [(line, severity, code) for line, (severity, code, _) in due.items()]
    for each in found:
        assert due[each.span.line][2] in f"{each.message} {each.help}"


def test_a_label_in_place_of_a_number_is_doubted_unless_the_file_may_be_mipsys():
    assert codes_of("main: add $t0, $t0, main") == ["label-as-number"]
    assert codes_of("N = 1\nmain: add $t0, $t0, main") == []


def test_every_file_of_a_program_is_reported():
    assert [each.span.source.name for each in errors(["mov $t0, $t1", "jmp x"], "mips")] == [
        "test.s",
        "1test.s",
    ]


BOMB = ".macro m0\n.end_macro\n" + "".join(f".macro m{n + 1}\nm{n}\nm{n}\n.end_macro\n" for n in range(40))
PAST_A_LIMIT = {
    "recursive macro": (".macro m\nm\n.end_macro\nm", "too-deep"),
    "doubling macros": (BOMB + "m40", "too-large"),
    "doubling eqv": ("".join(f".eqv e{n} e{n + 1} e{n + 1}\n" for n in range(40)) + "e0", "too-large"),
    "doubling argument": (".macro m a\nm \\a\\a\n.endm\nm x", "too-large"),
    "repeat": (".rept 1000000000\nnop\n.endr", "too-large"),
    "empty repeat": (".rept 1 << 70\n.endr", "too-large"),
    "brackets": ("li $t0, " + "(" * 5000, "too-deep"),
    "long sum": ("li $t0, 1" + "+1" * 5000, "too-deep"),
    "digits": ("li $t0, " + "9" * 5000, "out-of-range"),
    "space": (".data\n.space 0x7fffffff", "too-large"),
    "space in all": (".data\n.space 0xc000000\n.kdata\n.space 0xc000000", "too-large"),
    "repeated value": (".data\n.word 1:0x7fffffff", "too-large"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr(macros, "MAX_EXPANDED_TOKENS", 20_000)
    text, code = PAST_A_LIMIT[name]
    assert codes_of(text) == [code]


def test_a_long_chain_of_constants_needs_no_recursion():
    chain = "".join(f"c{n} = c{n + 1} + 1\n" for n in range(3000))
    assert codes_of(f"{chain}c3000 = 0\nmain: li $t0, c0") == []


OPERANDS = [
    "$t0",
    "$at",
    "$4",
    "$f2",
    "5",
    "40000",
    "1.5",
    "main",
    "($t0)",
    "4($at)",
    "main($t0)",
    "%lo(main)",
]


@pytest.mark.parametrize("dialect", ["mars", "gnu"])
def test_any_operands_assemble_or_are_refused(dialect):
    rng = random.Random(dialect)
    for mnemonic in pseudo_names():
        lines = [f"{mnemonic} {', '.join(rng.choices(OPERANDS, k=rng.randint(1, 3)))}" for _ in range(40)]
        assert all(each.span for each in diagnostics_of("main:\n" + "\n".join(lines), dialect=dialect))


PIECES = [
    *DIRECTIVES,
    *pseudo_names(),
    *(
        ".macro",
        ".end_macro",
        ".endm",
        ".if",
        ".else",
        ".endif",
        ".rept",
        ".irp",
        ".endr",
        ".exitm",
        ".include",
    ),
    *(
        "$t0",
        "$at",
        "$ra",
        "$0",
        "$f31",
        "$fcc0",
        "%hi",
        "%got",
        "%a",
        "\\a",
        "main",
        ".",
        "1b",
        "1:",
        "0",
        "-1",
    ),
    *("0x80000000", "1e999", "²", "٣", "'", '"', '""', "\\", "/*", "\n", "é", "\udcff", *"(),:;=+-*/<#"),
]


def mutated(text, rng):
    words = re.findall(r"[\w.$%]+|\s+|.", text)
    for _ in range(rng.randint(1, 12)):
        at = rng.randrange(len(words))
        words[at : at + rng.randrange(3)] = [rng.choice(rng.choice([PIECES, PIECES[-45:], words])), " "]
    return "".join(words)


@pytest.mark.parametrize("seed", range(4))
def test_mutated_sources_build_or_get_messages(seed):
    rng = random.Random(seed)
    names = ("gnu_style", "macros", "mars_leniencies", "spim_leniencies", "data_layout", "unaligned")
    paths = [*MISTAKES, *(CASES / "mips" / "run" / f"{name}.s" for name in names)]
    for path in rng.choices(paths, k=60):
        source = stepdown.Source(str(path), mutated(path.read_text("utf-8"), rng))
        dialect, strict = rng.choice([None, "gnu", "mars", "spim"]), rng.random() < 0.2
        try:
            found = stepdown.build([source], stepdown.Settings("mips", dialect, strict)).diagnostics
        except stepdown.BuildError as failure:
            found = failure.diagnostics
            assert any(each.severity == "error" for each in found)
        assert all(stepdown.render(each).startswith(each.severity) for each in found)
