"""`stepdown as`: one source file to its machine's customary object file, and the tables behind it."""

from __future__ import annotations

import os

from stepdown.cli import options, report
from stepdown.cli.outputs import STANDARD_OUTPUT, check_outputs, write_outputs
from stepdown.cli.parser import Parser
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import includer
from stepdown.source.text import Source, Span, encode_text
from stepdown.toolchain.inputs import choose_machine, is_c, read_input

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
}


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse(arguments)
    settings = options.settings_from(asked, [asked.file])
    source = read_input(asked.file)
    if not isinstance(source, Source) or is_c(source):
        help = "`stepdown cc -c` compiles C" if isinstance(source, Source) else "`stepdown dump` shows it"
        raise BuildError(error("not-assembly", f"{asked.file} is not an assembly file", help=help))
    machine = choose_machine([source], settings)
    inputs = [asked.file, *settings.read_from]

    def include(name: str, at: Span) -> Source:
        included = includer()(name, at)
        inputs.append(included.name)
        return included

    modules = machine.assemble([source], settings, include)
    report.diagnostics(dict.fromkeys(each for module in modules for each in module.diagnostics))

    tables = [(name, path) for name in TABLES if (path := getattr(asked, name))]
    files: dict[str, bytes] = {}
    if asked.output or not tables:
        output = asked.output or _default_output(asked.file)
        files = machine.write_objects(modules, output, settings)
        if output == STANDARD_OUTPUT or (os.path.exists(output) and not os.path.isfile(output)):
            files = {output: files[output]}  # nothing can lie beside a stream
    check_outputs([*files, *dict.fromkeys(path for _, path in tables)], inputs)
    for name, path in tables:
        from stepdown.assembler import listing

        table = encode_text(getattr(listing, name)(modules, machine.architecture))
        files[path] = files[path] + b"\n" + table if path in files else table
    write_outputs(files, inputs)
    return 0


def _default_output(source: str) -> str:
    """In the working directory, as compilers do."""
    stem, extension = os.path.splitext(os.path.basename(source))
    return stem + (".o" if extension.lower() == ".s" else ".obj")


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
    options.add_machine_options(parser)
    return parser
