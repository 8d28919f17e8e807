"""`stepdown as`: one source file to its machine's customary object file, and the tables behind it."""

from __future__ import annotations

import os

from stepdown.cli import options, report
from stepdown.cli.outputs import check_outputs, is_stream, write_outputs
from stepdown.cli.parser import Parser
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import Source, encode_text
from stepdown.toolchain.build import translate
from stepdown.toolchain.inputs import assembly_among, choose_machine, noting_includes, read_input
from stepdown.toolchain.objects import object_files

DESCRIPTION = """\
Assemble one file: to an ELF object for MIPS, an .obj file for the LC-3, and H, T, M and E records for
SIC and SIC/XE. Nothing is written if the file has errors."""

EXAMPLES = """
stepdown as sort.s -o sort.o
stepdown as copy.asm -o copy.obj --listing copy.lst
stepdown as echo.asm --symbols - --cross-reference -
"""

TABLES = {
    "listing": "write each line beside its address and code",
    "symbols": "write the symbol table that pass 1 makes",
    "cross_reference": "write where each symbol is defined and used",
    "intermediate": "write the file that SIC's pass 1 hands to pass 2",
    "expansion": "write the SIC macro processor's output",
}


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse(arguments)
    settings = options.settings_from(asked, [asked.file])
    source = read_input(asked.file)
    if not assembly_among([source]):
        help = "`stepdown cc -c` compiles C" if isinstance(source, Source) else "`stepdown dump` shows it"
        raise BuildError(error("not-assembly", f"{asked.file} is not an assembly file", help=help))
    machine = choose_machine([source], settings)
    inputs = [asked.file, *settings.read_from]
    modules = translate([source], machine, settings, noting_includes(inputs))
    report.diagnostics(dict.fromkeys(each for module in modules for each in module.diagnostics))

    tables = {kind: path for kind in TABLES if (path := getattr(asked, kind))}
    files: dict[str, bytes] = {}
    if asked.output or not tables:
        output = asked.output or os.path.splitext(os.path.basename(asked.file))[0] + machine.object_suffix
        files = object_files(machine, modules, output, settings)
        if is_stream(output):
            files = {output: files[output]}  # nothing can lie beside a stream
    sources = [path for kind, path in tables.items() if kind == "expansion"]
    check_outputs([*files, *dict.fromkeys(tables.values())], inputs, sources)
    for kind, path in tables.items():
        table = encode_text(_table(kind, machine, modules, settings))
        files[path] = files[path] + b"\n" + table if path in files else table
    write_outputs(files, inputs, sources)
    return 0


def _table(kind: str, machine: Machine, modules: list[ObjectFile], settings: Settings) -> str:
    """In the form of the machine's own textbook, if it has one."""
    from stepdown.assembler.listing import VIEWS

    if (own := machine.report(kind, modules, settings)) is not None:
        return own
    if kind not in VIEWS:
        raise BuildError(error("no-such-table", f"{machine.title} has no {kind} file", help="try --listing"))
    return VIEWS[kind](modules, machine.architecture)


def _parser() -> Parser:
    parser = Parser("as", "[OPTION...] FILE [-o OUT]", DESCRIPTION, EXAMPLES)
    parser.add_argument("file", metavar="FILE", help="the assembly source")
    add = parser.add_argument_group("outputs (- is standard output)").add_argument
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="the object file (default, unless a table is asked for: NAME.o or NAME.obj)",
    )
    for name, help in TABLES.items():
        add(f"--{name.replace('_', '-')}", metavar="FILE", help=help)
    add("-E", dest="expansion", action="store_const", const="-", help="the same as --expansion -")
    options.add_machine_options(parser)
    return parser
