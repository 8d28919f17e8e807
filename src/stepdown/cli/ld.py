"""`stepdown ld`: objects and libraries to one executable or shared library."""

from __future__ import annotations

from stepdown.cli import options, report
from stepdown.cli.outputs import check_outputs, write_outputs
from stepdown.cli.parser import Parser, number
from stepdown.linker.link import Shared
from stepdown.linker.map import link_map
from stepdown.linker.versions import read_version_script
from stepdown.objects.tables import format_tables
from stepdown.source.files import read_source
from stepdown.source.text import encode_text
from stepdown.toolchain.build import link_files
from stepdown.toolchain.objects import linked_files
from stepdown.toolchain.trace import link_steps

DESCRIPTION = """\
Link objects, archives and shared libraries, or sources, into one file: ELF for MIPS, an .obj file for
the LC-3, and H, T, M and E records for SIC and SIC/XE. Nothing is written if there are errors."""

EXAMPLES = """
stepdown ld main.o sort.o -o sort --map sort.map
stepdown ld main.o -L lib -l shapes -o main
stepdown ld --shared shapes.o --soname libshapes.so.1 -o libshapes.so.1
stepdown ld proga.obj progb.obj progc.obj --load-address 0x4000 -o all.obj --map -
"""


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse(arguments)
    if (asked.soname or asked.version_script) and not asked.shared:
        parser.error("only a shared library has a soname or versions", "add --shared")
    if asked.shared and asked.load_address is not None:
        parser.error("a shared library goes wherever the loader finds room", "leave out --load-address")
    settings = options.settings_from(asked, asked.files)
    script = read_source(asked.version_script) if asked.version_script else None
    versions = read_version_script(script) if script else None
    shared = Shared(asked.soname, versions) if asked.shared else None
    linked = link_files(asked.files, settings, shared=shared, static=asked.static)
    report.diagnostics(linked.diagnostics)
    machine, image = linked.machine, linked.image
    for line in link_steps(image, machine.architecture) if asked.trace else ():
        report.remark(f"link: {line}")

    files = linked_files(machine, image, asked.output, settings)
    inputs = [*linked.files, *settings.read_from, *([script.name] if script else [])]
    check_outputs([*files, *filter(None, [asked.map])], inputs)
    write_outputs(files, inputs, executable=machine.embeds_annotations)
    if asked.map:
        write_outputs({asked.map: encode_text(format_tables(link_map(image, machine.architecture)))}, inputs)
    return 0


def _parser() -> Parser:
    parser = Parser("ld", "[OPTION...] FILE... [-o OUT]", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="+", metavar="FILE", help="objects, archives, libraries or sources")
    add = parser.add_argument_group("outputs (- is standard output)").add_argument
    add("-o", "--output", metavar="OUT", help="the linked file (default: a.out or a.obj)")
    add("--map", "-Map", metavar="FILE", help="write where each section and symbol went")
    add("--trace", action="store_true", help="tell each step, with every patch before and after")
    add("--load-address", type=number, metavar="ADDRESS", help="link the program to run here, as in 0x4000")
    add("--static", "-static", action="store_true", help="let -l find only archives")
    add = parser.add_argument_group("shared libraries").add_argument
    add("--shared", "-shared", action="store_true", help="make a shared library")
    add("--soname", "-soname", default="", metavar="NAME", help="the file name that programs will ask for")
    add("--version-script", metavar="FILE", help="which names to export, and in which versions")
    options.add_link_options(parser)
    options.add_compile_options(parser)
    options.add_machine_options(parser)
    return parser
