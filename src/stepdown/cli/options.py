"""The options that fill `Settings`, in groups, so that every command spells them the same way.

An option's `dest` is its field, and it is None unless typed: then the project file decides.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from stepdown import machines
from stepdown.cli.parser import Parser, assignment, checked, number, size
from stepdown.machines.settings import Option, Settings, parse_device
from stepdown.toolchain.inputs import find_project, for_machine


def add_program_options(parser: Parser) -> None:
    """Every group, for the commands that build a program and start a process of it."""
    from stepdown.engine.memory import DEFAULT_LIMIT
    from stepdown.engine.tiering import POLICIES

    add = parser.add_argument_group("the process").add_argument
    add("--engine", choices=POLICIES, default="auto", metavar="NAME", help="auto, python, or native at once")
    add("--seed", type=number, metavar="N", help="make the program's random numbers repeatable")
    add("--max-memory", type=size, default=DEFAULT_LIMIT, metavar="SIZE", help="memory written (default: 1G)")
    add("--allow", action="append", default=[], metavar="PATH", help="a further file or folder it may use")
    add_machine_options(parser)
    add_device_options(parser)
    add_compile_options(parser)
    add_link_options(parser)
    add_load_options(parser)


def add_machine_options(parser: Parser) -> None:
    """Every command that reads a program takes these."""
    add = parser.add_argument_group("machine").add_argument
    add(
        "-m",
        "--machine",
        type=str.lower,
        help=f"{', '.join(machines.names())} (default: told from the files)",
    )
    add("--dialect", type=str.lower, metavar="NAME", help="whose rules to follow (default: inferred)")
    add("--strict", action=argparse.BooleanOptionalAction, help="refuse what the dialect's own tool would")
    add(
        "--delay-slots",
        action=argparse.BooleanOptionalAction,
        help="MIPS jumps take effect one instruction late",
    )
    add("--set", dest="options", type=assignment, action="append", metavar="NAME=VALUE", help="see the end")
    add("--project", metavar="FILE", help="the project file (default: the nearest stepdown.toml)")
    add("--no-project", action="store_true", help="read no project file")
    add(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE.py",
        help="run this Python file to extend a machine",
    )
    parser.appendices.append(_describe_machines)


def add_compile_options(parser: Parser) -> None:
    add = parser.add_argument_group("compiling C").add_argument
    add("-O", dest="optimise", type=int, choices=(0, 1, 2), metavar="LEVEL", help="-O0 (default), -O1 or -O2")
    add("-I", dest="include_paths", action="append", metavar="DIR", help="look here for headers")
    add("-D", dest="defines", action="append", metavar="NAME[=VALUE]", help="define a macro")
    add(
        "-fPIC",
        dest="position_independent",
        action="store_const",
        const=True,
        help="position-independent code",
    )


def add_link_options(parser: Parser) -> None:
    add = parser.add_argument_group("linking").add_argument
    add("-l", dest="libraries", action="append", metavar="NAME", help="link with the library libNAME")
    add("-L", dest="library_paths", action="append", metavar="DIR", help="look here for libraries")


def add_load_options(parser: Parser) -> None:
    add = parser.add_argument_group("loading").add_argument
    add(
        "--load-address", type=number, metavar="ADDRESS", help="load a relocatable program here, as in 0x4000"
    )
    add(
        "--boot", action="store_const", const=True, help="start from reset, in the bootstrap loader or system"
    )
    add("--demand-paging", action="store_const", const=True, help="bring each page in when first touched")
    add(
        "--bind-now",
        action="store_const",
        const=True,
        help="bind shared libraries' functions before starting",
    )
    add(
        "--env",
        dest="environment",
        action="append",
        metavar="NAME=VALUE",
        help="set a guest environment variable",
    )


def add_device_options(parser: Parser) -> None:
    add = parser.add_argument_group("devices").add_argument
    add(
        "--device",
        dest="devices",
        type=_device,
        action="append",
        metavar="XX=FILE",
        help="device XX (hex) is FILE",
    )
    add(
        "--device-delay",
        type=number,
        metavar="N",
        help="a device stays busy for N instructions after each use",
    )


def settings_from(arguments: argparse.Namespace, files: Sequence[str]) -> Settings:
    """The command line laid over the project file nearest to the first of `files`. Loads the plug-ins."""
    if arguments.plugin:
        from stepdown.toolchain.plugins import load_plugin

        for path in arguments.plugin:
            load_plugin(path)
    base = project_settings(files, arguments.project) if not arguments.no_project else Settings()
    chosen = for_machine(base, arguments.machine)._asdict()
    for name, standing in chosen.items():
        typed = getattr(arguments, name, None)
        if isinstance(typed, list):
            chosen[name] = (*standing, *typed) if isinstance(standing, tuple) else {**standing, **dict(typed)}
        elif typed is not None:
            chosen[name] = typed
    return Settings(**chosen)._replace(read_from=(*base.read_from, *arguments.plugin))


def project_settings(files: Sequence[str], path: str | None = None) -> Settings:
    """For commands that take a peer's options rather than ours."""
    path = path or find_project(files[0] if files else ".")
    if not path:
        return Settings()
    from stepdown.toolchain.project import read_project

    return read_project(path)


@checked
def _device(text: str) -> tuple[int, str]:
    name, path = assignment(text)
    return parse_device(name), path


def _describe_machines() -> str:
    lines = ["dialects, and options for --set with their defaults:"]
    for machine in map(machines.get, machines.names()):
        lines.append(f"  {machine.name} (dialects: {', '.join(machine.dialects) or 'none'})")
        for option in machine.options:
            choices = f" ({', '.join(option.choices)})" if option.choices else ""
            lines.append(f"    {_as_typed(option):<28} {option.help}{choices}")
    return "\n".join([*lines, ""])


def _as_typed(option: Option) -> str:
    default = option.default
    is_address = isinstance(default, int) and default > 0x1000
    return f"{option.name}={f'{default:#x}' if is_address else str(default).lower()}"
