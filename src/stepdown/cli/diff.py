"""`stepdown diff`: check the output of your own assembler, loader or simulator against its source."""

from __future__ import annotations

import sys

from stepdown.cli import options, report
from stepdown.cli.parser import Parser
from stepdown.explain.diff import KINDS, compare
from stepdown.source.files import MAX_FILE_BYTES, read_file
from stepdown.source.render import printable

DESCRIPTION = """\
Find the first mistake in what your own assembler, loader or simulator made of a program, and its likely
cause. The last file is yours, in any usual layout; - is standard input. The status is 0 if it is right,
even if it differs in ways that do no harm, and 1 if not."""

EXAMPLES = """
stepdown diff copy.asm copy.obj
stepdown diff copy.asm copy.lst
stepdown diff proga.asm progb.asm memory.txt --load-address 0x4000
stepdown diff sort.s cpu.log --input numbers.txt --partial
"""

DIFFERENT = 1


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse(arguments)
    *sources, yours = asked.files
    if not sources:
        parser.error("give the source, and then the file that your tool made of it")
    data = sys.stdin.buffer.read(MAX_FILE_BYTES) if yours == "-" else read_file(yours)
    name, stdin = "<stdin>" if yours == "-" else yours, read_file(asked.input) if asked.input else b""
    result = compare(
        sources, options.settings_from(asked, sources), name, data, asked.kind, stdin, asked.partial
    )
    report.diagnostics(result.notes)
    if result.mistake:
        report.diagnostic(result.mistake)
        return DIFFERENT
    print(printable(f"{name}: this {KINDS[result.kind].title} is right ({result.checked})"))
    return 0


def _parser() -> Parser:
    parser = Parser("diff", "[OPTION...] SOURCE... YOURS", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="the program's files, and then your tool's output")
    add(
        "--as",
        dest="kind",
        choices=KINDS,
        metavar="KIND",
        help=f"{', '.join(KINDS)} (default: told from the file)",
    )
    add("--partial", action="store_true", help="compare only as much as your file shows")
    add("--input", metavar="FILE", help="what the program read while your simulator ran it")
    options.add_machine_options(parser)
    options.add_compile_options(parser)
    options.add_load_options(parser)
    return parser
