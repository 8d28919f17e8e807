"""`stepdown dump`: look inside any object, archive, library or executable."""

from __future__ import annotations

from stepdown.cli import options
from stepdown.cli.outputs import STANDARD_OUTPUT, write_outputs
from stepdown.cli.parser import Parser
from stepdown.objects.tables import format_tables, printable
from stepdown.source.text import encode_text
from stepdown.toolchain.dump import USUAL_PARTS, dump

DESCRIPTION = """\
Show a file's headers, sections, symbols, relocations and disassembly, for any machine and format.
A source file is shown as the object that it would become."""

EXAMPLES = """
stepdown dump sort.o
stepdown dump --symbols libshapes.a
stepdown dump -d -r copy.obj
"""

PARTS = {
    "headers": ("-f", "the file's own headers or records"),
    "sections": ("-S", "each section's kind, address and length"),
    "symbols": ("-t", "the symbol table"),
    "relocations": ("-r", "the places that the linker or loader will patch"),
    "disassembly": ("-d", "the instructions, with their source lines"),
    "contents": ("-s", "every byte, in hexadecimal"),
}


def main(arguments: list[str]) -> int:
    asked = _parser().parse(arguments)
    settings = options.settings_from(asked, asked.files)
    for index, name in enumerate(asked.files):
        text = format_tables(dump(name, settings, asked.parts or USUAL_PARTS))
        if len(asked.files) > 1:
            text = f"{printable(name)}:\n\n{text}"
        write_outputs({STANDARD_OUTPUT: encode_text(f"\n{text}" if index else text)}, [])
    return 0


def _parser() -> Parser:
    parser = Parser("dump", "[OPTION...] FILE...", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="+", metavar="FILE", help="the files to show")
    add = parser.add_argument_group("parts (default: all but the contents)").add_argument
    for part, (letter, help) in PARTS.items():
        add(letter, f"--{part}", dest="parts", action="append_const", const=part, help=help)
    options.add_compile_options(parser)
    options.add_machine_options(parser)
    return parser
