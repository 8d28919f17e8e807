"""`stepdown run`: build any mix of files and run the result."""

from __future__ import annotations

import argparse
import time
from functools import partial

import stepdown
from stepdown.cli import options, report
from stepdown.cli.console import console, drive
from stepdown.cli.outputs import check_devices, check_outputs, write_outputs
from stepdown.cli.parser import Parser, checked, number, positive, size
from stepdown.engine.host import FILE_LIMIT
from stepdown.engine.memory import DEFAULT_LIMIT
from stepdown.engine.tiering import POLICIES

DESCRIPTION = """\
Compile, assemble, link, load and run any mix of C, assembly, objects, libraries and executables.

Standard output carries the program's output and nothing else. The exit status is the program's own,
or: 65 it did not build; 66 its input ran out; 70 it faulted; 75 it passed a memory, output or file
limit; 124 it passed the step limit; 130 it was interrupted."""

EXAMPLES = """
stepdown run hello.s
stepdown run main.s sort.s --dialect mars --stats < numbers.txt
stepdown run game.asm -m lc3 --speed 50000
stepdown run copy.asm --device F1=records.txt --device 05=copied.txt
stepdown run echo.c -O2 -- one two three
"""


def main(arguments: list[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    asked = _parser().parse(arguments[:split])
    settings = options.settings_from(asked, asked.files)._replace(arguments=tuple(arguments[split + 1 :]))
    if "pages" in asked.trace:
        settings = settings._replace(demand_paging=True)
    built = stepdown.build(asked.files, settings)
    report.diagnostics(built.diagnostics)
    inputs = [*built.files, *settings.read_from, *settings.devices.values()]
    check_devices(settings.devices)
    check_outputs([path for _, path in asked.screen], inputs)

    started = time.perf_counter()
    result = _execute(built, asked)
    seconds = time.perf_counter() - started

    if result.stop.message:
        report.remark(result.stop.message)
    if result.stop.diagnostic:
        report.diagnostic(result.stop.diagnostic)
    if asked.stats:
        _report_statistics(built, result, seconds)
    if asked.screen:
        from stepdown.cli.screens import screen_file

        screens = result.process.system.screens(result.process)
        write_outputs({path: screen_file(screens, name, path) for name, path in asked.screen}, inputs)
    return result.status


def _execute(built: stepdown.Build, asked: argparse.Namespace) -> stepdown.Result:
    with console(
        built,
        granted=asked.allow,
        output_limit=asked.max_output,
        file_limit=asked.max_file_output,
        seed=asked.seed,
    ) as host:
        process = built.program.start(host, engine=asked.engine, memory_limit=asked.max_memory)
        if asked.trace:
            from stepdown.toolchain.trace import trace

            trace(built, process, asked.trace, partial(_say_in_turn, host))
        return drive(process, asked.max_steps, asked.speed)


def _say_in_turn(host: stepdown.Host, line: str) -> None:
    host.flush()
    report.remark(line)


def _report_statistics(built: stepdown.Build, result: stepdown.Result, seconds: float) -> None:
    facts = {
        "machine": built.machine.name,
        "dialect": built.image.dialect or "none",
        "instructions": result.steps,
        "seconds": round(seconds, 3),
    }
    report.remark("\n".join(f"{name}: {value}" for name, value in facts.items()), **facts)


@checked
def _topics(text: str) -> list[str]:
    from stepdown.toolchain.trace import TOPICS

    for topic in text.split(","):
        if topic not in TOPICS:
            raise ValueError(f"`{topic}` is not one of {', '.join(TOPICS)}")
    return text.split(",")


def _screen(text: str) -> tuple[str | None, str]:
    name, equals, path = text.partition("=")
    return (name, path) if equals and name.isalpha() else (None, text)


def _parser() -> Parser:
    parser = Parser("run", "[OPTION...] FILE... [-- ARGUMENT...]", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="+", metavar="FILE", help="the program's files")
    add = parser.add_argument_group("running").add_argument
    add(
        "--engine",
        choices=POLICIES,
        default="auto",
        metavar="NAME",
        help="auto, python, or native from the start",
    )
    add("--speed", type=positive, metavar="N", help="run no more than N instructions a second")
    add("--seed", type=number, metavar="N", help="make the program's random numbers repeatable")
    add(
        "--trace",
        type=_topics,
        action="extend",
        default=[],
        metavar="TOPIC,...",
        help="tell each step of: link, load, pages, bind",
    )
    add("--stats", action="store_true", help="afterwards, say how many instructions ran")
    add(
        "--screen",
        type=_screen,
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="afterwards, save a screen as PNG (or a text screen as .txt)",
    )
    add = parser.add_argument_group("limits (a SIZE is in bytes, or ends in K, M or G)").add_argument
    add("--max-steps", type=number, metavar="N", help="stop after N instructions (default: never)")
    add("--max-memory", type=size, default=DEFAULT_LIMIT, metavar="SIZE", help="memory written (default: 1G)")
    add("--max-output", type=size, metavar="SIZE", help="console output (default: no limit)")
    add(
        "--max-file-output", type=size, default=FILE_LIMIT, metavar="SIZE", help="file output (default: 256M)"
    )
    add(
        "--allow",
        action="append",
        default=[],
        metavar="PATH",
        help="the program may use this file or folder too",
    )
    options.add_machine_options(parser)
    options.add_device_options(parser)
    options.add_compile_options(parser)
    options.add_link_options(parser)
    options.add_load_options(parser)
    return parser
