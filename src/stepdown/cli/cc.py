"""`stepdown cc`: compile, assemble and link, stopping where asked, with GCC's spellings."""

from __future__ import annotations

import argparse
import os
import re

from stepdown.cli import options, report
from stepdown.cli.outputs import STANDARD_OUTPUT, write_outputs
from stepdown.cli.parser import Parser
from stepdown.linker.link import Shared
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects import portable
from stepdown.source.diagnostics import BuildError, Diagnostic, Report, error
from stepdown.source.files import Includer
from stepdown.source.text import Source, encode_text
from stepdown.toolchain.build import link_files, translate
from stepdown.toolchain.cc import UNDEFINE, c_to_assembly, preprocess_c
from stepdown.toolchain.inputs import Binary, Given, Input, choose_machine, is_c, noting_includes, read_input
from stepdown.toolchain.objects import linked_files, object_files

DESCRIPTION = """\
Compile C, and link it with any assembly, objects and libraries and with the C library. Nothing is
written if there are errors. -g, -Wall, -std=c99 and the like are accepted and change nothing: lines,
variables and warnings are always there."""

EXAMPLES = """
stepdown cc sort.c -o sort
stepdown cc -S -O2 sort.c -m lc3 -o -
stepdown cc -c main.c shapes.c
stepdown cc -shared shapes.c -o libshapes.so
stepdown cc main.c -L . -l shapes -o main
"""

_NO_EFFECT = re.compile(
    r"-g\w*|-W(?!error$|l,)[\w=-]*|-std=(c|gnu)\w\w|-ansi|-pedantic(-errors)?|-pipe|-no-pie"
    r"|-fno-(pic|pie|builtin|common|stack-protector|strict-aliasing)"
)
_SYNONYMS = {"-O": "-O1", "-Og": "-O1", "-Os": "-O2", "-O3": "-O2", "-Ofast": "-O2", "-fpic": "-fPIC"}


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse([_SYNONYMS.get(each, each) for each in arguments if not _NO_EFFECT.fullmatch(each)])
    if not asked.files and not asked.c_library:
        parser.error("there are no files to compile")
    if asked.c_library and (asked.stage or not asked.shared):
        parser.error("--c-library builds a shared library", "add -shared")
    if asked.output and asked.stage in ("-S", "-c") and len(asked.files) > 1:
        parser.error(f"{asked.stage} makes one output for each file, so -o cannot name them")
    settings = options.settings_from(asked, asked.files)
    settings = settings._replace(position_independent=settings.position_independent or asked.shared)
    (_translate_each if asked.stage else _link)(asked, settings)
    return 0


def _link(asked: argparse.Namespace, settings: Settings) -> None:
    files: list[Given] = list(asked.files)
    if asked.c_library:
        from stepdown.toolchain.clibrary import CLibrary

        machine = choose_machine([], settings)
        members = CLibrary(machine, settings).every_member()
        files.append(Binary(CLibrary.name, portable.encode(members, with_text=False), machine.name))
    shared = Shared(asked.soname) if asked.shared else None
    linked = link_files(files, settings, shared=shared, static=asked.static)
    _show(linked.diagnostics, asked)
    outputs = linked_files(linked.machine, linked.image, asked.output, settings)
    write_outputs(outputs, [*linked.files, *settings.read_from], executable=linked.machine.embeds_annotations)


def _translate_each(asked: argparse.Namespace, settings: Settings) -> None:
    inputs = [read_input(each) for each in asked.files]
    machine = choose_machine(inputs, settings)
    read = [*asked.files, *settings.read_from]
    include = noting_includes(read)
    outputs: dict[str, bytes] = {}
    problems = Report()
    for each in inputs:
        try:
            made = _translate(each, asked, machine, settings, include, problems)
        except BuildError as failure:
            problems.extend(failure.diagnostics)
            continue
        for path, data in made.items():
            if path in outputs and asked.stage != "-E":
                raise BuildError(
                    error("output-is-input", f"two of these files would both be written to {path}")
                )
            outputs[path] = outputs.get(path, b"") + data
    problems.raise_if_failed()
    _show(problems.diagnostics, asked)
    write_outputs(outputs, read, sources=() if asked.stage == "-c" else outputs)


def _translate(
    file: Input,
    asked: argparse.Namespace,
    machine: Machine,
    settings: Settings,
    include: Includer,
    problems: Report,
) -> dict[str, bytes]:
    if asked.stage != "-E" and file.name.lower().endswith(".h"):  # as in `cc -c *.c *.h`
        return {}
    if not isinstance(file, Source) or (asked.stage == "-S" and not is_c(file)):
        raise BuildError(error("not-c", f"{file.name} is already past the step that {asked.stage} stops at"))
    stem = os.path.splitext(os.path.basename(file.name))[0]
    own = Report()
    if asked.stage == "-c":
        modules = translate([file], machine, settings, include)
        own.extend(each for module in modules for each in module.diagnostics)
        made = object_files(machine, modules, asked.output or stem + machine.object_suffix, settings)
    elif asked.stage == "-S":
        assembly = c_to_assembly(file, machine, settings, include, own).source
        made = {asked.output or stem + os.path.splitext(assembly.name)[1]: encode_text(assembly.text)}
    else:
        made = {
            asked.output or STANDARD_OUTPUT: encode_text(preprocess_c(file, machine, settings, include, own))
        }
    problems.extend(own.diagnostics)
    return made


def _show(diagnostics: list[Diagnostic], asked: argparse.Namespace) -> None:
    if asked.warnings == "error" and any(each.severity == "warning" for each in diagnostics):
        raise BuildError(
            *(each._replace(severity="error") if each.severity == "warning" else each for each in diagnostics)
        )
    if asked.warnings != "none":
        report.diagnostics(diagnostics)


def _parser() -> Parser:
    parser = Parser("cc", "[OPTION...] FILE... [-o OUT]", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="*", metavar="FILE", help="C, assembly, objects or libraries")
    add = parser.add_argument_group("outputs (- is standard output)").add_argument
    add("-o", "--output", metavar="OUT", help="default: a.out or a.obj, or the file's name with a new ending")
    for flag, result in (("-E", "preprocessed C"), ("-S", "assembly"), ("-c", "an object file")):
        add(flag, dest="stage", action="store_const", const=flag, help=f"stop at {result}")
    add("-shared", "--shared", action="store_true", help="make a shared library; implies -fPIC")
    add("-soname", "--soname", default="", metavar="NAME", help="the file name that programs will ask for")
    add("--c-library", action="store_true", help="put all of the C library in the shared library")
    add("-static", "--static", action="store_true", help="let -l find only archives")
    add = parser.add_argument_group("preprocessor and warnings").add_argument
    add("-U", dest="defines", action="append", type=UNDEFINE.__add__, metavar="NAME", help="undefine a macro")
    add("-w", dest="warnings", action="store_const", const="none", help="show no warnings")
    add("-Werror", dest="warnings", action="store_const", const="error", help="treat warnings as errors")
    options.add_compile_options(parser)
    options.add_link_options(parser)
    options.add_machine_options(parser)
    return parser
