"""`stepdown explain`: a machine word, a line of assembly, a mnemonic, or a line of a file."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from stepdown import machines
from stepdown.cli import options, report
from stepdown.cli.parser import Parser, assignment, checked
from stepdown.explain import drawing
from stepdown.explain.alone import LINE_NAME, Givens, explain_text, explain_word, state_of, word_bits
from stepdown.explain.items import reference
from stepdown.explain.lines import explain_line
from stepdown.explain.vocabulary import hover
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings, parse_number
from stepdown.source.diagnostics import BuildError, error, note
from stepdown.source.files import read_source
from stepdown.source.render import printable
from stepdown.source.text import Source
from stepdown.toolchain.inputs import choose_machine, is_c

DESCRIPTION = """\
Take an instruction apart: its fields and bits, its target address and its effect. Give a machine word
in hexadecimal or binary, a line of assembly, or just a mnemonic or directive. For FILE:LINE it also says
why the assembler chose that encoding, and follows the line down to its loaded address."""

EXAMPLES = """
stepdown explain -m sicxe 032600 --pc 3000
stepdown explain 'lw $t0, 8($sp)' --reg sp=0x7fffeff0
stepdown explain -m lc3 'BRnz LOOP' --at 3005 --label LOOP=3002
stepdown explain copy.asm:12
stepdown explain main.c:7 list.c -O1
stepdown explain .asciiz
"""


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse(arguments)
    first, *others = asked.what
    place = re.fullmatch(r"(.+?):(\d{1,9})(?::\d*)?", first)
    if place and (os.path.exists(place[1]) or not re.search(r"\s", first)):
        lines = _of_file(asked, place[1], int(place[2]), others)
    elif os.path.isfile(first) and "." in first:
        parser.error(f"which line of {first}?", f"add its number, as in `{first}:12`")
    else:
        lines = _of_text(asked, " ".join(" ".join(asked.what).splitlines()).strip())
    print("\n".join(printable(line).rstrip() for line in lines))
    return 0


def _of_file(asked: argparse.Namespace, file: str, line: int, others: list[str]) -> list[str]:
    """The other files are the rest of the program; with them, `file` may be one that they include."""
    source = read_source(file)
    if not 1 <= line <= len(source.lines):
        raise BuildError(error("no-such-line", f"{file} has no line {line}"))
    is_named = os.path.abspath(file) in map(os.path.abspath, others) or file.endswith((".h", ".inc"))
    files = others if is_named and others else [file, *others]
    found = reference(files, options.settings_from(asked, files))
    statements = explain_line(found, file, line, state_of(found.machine, _givens(asked, found.machine)))
    if statements:
        if found.problems:
            message = f"this is not followed into memory, as linking fails: {found.problems[0].message}"
            report.diagnostic(note("not-linked", message, help="name its other files too"))
        return list(drawing.draw_way_down(found.machine, statements))
    code = [] if is_c(source) else source.lines[line - 1].split()[:2]
    forms = next(filter(None, (hover(found.machine, word) for word in code)), [])
    return [f"{file}:{line} makes no code or data.", *drawing.draw_words(forms)]


def _of_text(asked: argparse.Namespace, text: str) -> list[str]:
    """By the first machine that understands it."""
    settings, failures = options.settings_from(asked, []), list[tuple[Machine, BuildError]]()
    for machine in _candidates(text, settings):
        try:
            return list(_on_machine(machine, text, settings, _givens(asked, machine)))
        except BuildError as failure:
            failures.append((machine, failure))
    bits, words = word_bits(text), text.split()[:2]
    for machine, problem in failures:
        is_its_width = bits and len(bits) in machine.architecture.instructions.widths
        if len(failures) == 1 or is_its_width or any(hover(machine, word) for word in words):
            raise problem
    help = "give a word in hexadecimal, a line of assembly in quotes, or FILE:LINE; `-m` names the machine"
    raise BuildError(error("not-understood", f"no machine understands `{text}`", help=help))


def _candidates(text: str, settings: Settings) -> list[Machine]:
    source = Source(LINE_NAME, f" {text}\n")
    if settings.machine:
        return [choose_machine([source], settings)]
    names = machines.names()
    supersets = [[each for each in names if machines.is_same_family(each, name)][-1] for name in names]
    found = [machines.get(name) for name in dict.fromkeys(supersets)]
    with suppress(BuildError):
        likeliest = choose_machine([source], settings).name
        found.sort(key=lambda each: not machines.is_same_family(each.name, likeliest))
    return [each for each in found if not settings.dialect or settings.dialect in each.dialects] or found


def _on_machine(machine: Machine, text: str, settings: Settings, givens: Givens) -> Iterator[str]:
    forms, bits = hover(machine, text), word_bits(text)
    is_line = hover(machine, text.partition(" ")[0])  # `ADD 100` is no word, though all its digits are hex
    if forms and not all(each.kind != "directive" and " " not in each.syntax for each in forms):
        yield machine.title
        yield from drawing.draw_words(forms)
    elif bits and not is_line:
        yield from drawing.draw_instruction(machine, explain_word(machine, bits, settings, givens))
    else:
        line = explain_text(machine, text, settings, givens)
        known = next(filter(None, (hover(machine, word) for word in text.split()[:2])), None)
        if not known:
            message = f"`{text}` has no {machine.title} instruction or directive"
            raise BuildError(error("not-understood", message))
        report.diagnostics(line.warnings)
        for name, address in line.assumed.items():
            where = machine.architecture.hex(address)
            yield f"Taking {name} to be at {where}; --label {name}=ADDRESS moves it."
        for statement in line.statements:
            yield from drawing.draw_statement(machine, statement)
        yield from () if line.statements else drawing.draw_words(known)


def _givens(asked: argparse.Namespace, machine: Machine) -> Givens:
    radix = machine.guide().radix

    def value(text: str) -> int:
        digits = text.removeprefix("#").removeprefix("-")
        number = _address(digits) if radix == 16 and text[:1] != "#" else parse_number(digits)
        return -number if "-" in text else number

    try:
        return Givens(
            asked.at,
            asked.pc,
            {name: value(text) for name, text in asked.reg},
            {_address(address): value(text) for address, text in asked.mem},
            {name: _address(text) for name, text in asked.label},
        )
    except ValueError as problem:
        raise BuildError(error("bad-value", str(problem))) from None


def _address(text: str) -> int:
    if not (digits := re.fullmatch(r"(?i)(?:0?x)?([0-9a-f]{1,12})", text)):
        raise ValueError(f"`{text}` is not a hexadecimal number")
    return int(digits[1], 16)


def _parser() -> Parser:
    parser = Parser("explain", "[OPTION...] (WORD | 'LINE' | FILE:LINE [FILE...])", DESCRIPTION, EXAMPLES)
    parser.add_argument("what", nargs="+", metavar="WHAT", help="a word, a line, a mnemonic or FILE:LINE")
    add = parser.add_argument_group(
        "what is known (addresses are hexadecimal, as are all SIC's numbers)"
    ).add_argument
    add("--at", type=checked(_address), metavar="ADDRESS", help="where the instruction is")
    add("--pc", type=checked(_address), metavar="ADDRESS", help="the same; on SIC, the address after it")
    for name, form, help in (
        ("--reg", "NAME=VALUE", "what a register holds"),
        ("--mem", "ADDRESS=VALUE", "what a word of memory holds"),
        ("--label", "NAME=ADDRESS", "where a label is"),
    ):
        add(name, type=assignment, action="append", default=[], metavar=form, help=help)
    options.add_machine_options(parser)
    options.add_compile_options(parser)
    options.add_link_options(parser)
    options.add_load_options(parser)
    return parser
