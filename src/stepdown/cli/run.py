"""`stepdown run`: build any mix of files and run the result."""

from __future__ import annotations

import argparse
import time
from functools import partial
from typing import TYPE_CHECKING

import stepdown
from stepdown.checker.checkpoints import Checkpoints
from stepdown.cli import options, report
from stepdown.cli.console import console, drive
from stepdown.cli.outputs import check_devices, check_folders, check_outputs, write_outputs
from stepdown.cli.parser import Parser, assignment, checked, number, positive, size
from stepdown.engine.host import FILE_LIMIT
from stepdown.machines.settings import MAX_CYCLES, parse_number

if TYPE_CHECKING:
    from stepdown.cli.watching import Watchers

DESCRIPTION = """\
Compile, assemble, link, load and run any mix of C, assembly, objects, libraries and executables.

Standard output carries the program's output and nothing else. The exit status is the program's own,
or: 65 it did not build; 66 its input ran out; 67 --check found a mistake; 70 it faulted; 75 it passed
a memory, input, output or file limit; 124 it passed the step limit; 130 it was interrupted."""

EXAMPLES = """
stepdown run hello.s
stepdown run main.s sort.s --dialect mars --stats < numbers.txt
stepdown run sort.s --check
stepdown run game.asm -m lc3 --speed 50000
stepdown run copy.asm --device F1=records.txt --device 05=copied.txt
stepdown run echo.c -O2 -- one two three
"""

RUN_TOPICS = ("steps", "writes")
_FORMAT_EXAMPLES = {
    "step": "{step} {pc} {instruction}",
    "register": "@{pc}: ${number:2} <= {value}",
    "memory": "@{pc}: *{word_address} <= {word}",
}


def main(arguments: list[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = _parser()
    asked = parser.parse(arguments[:split])
    if asked.trace_file and not _traces_run(asked):
        parser.error("--trace-file has nothing to hold", "add `--trace steps` or `--trace writes`")
    settings = options.settings_from(asked, asked.files)._replace(arguments=tuple(arguments[split + 1 :]))
    if "pages" in asked.trace:
        settings = settings._replace(demand_paging=True)
    built = stepdown.build(asked.files, settings)
    report.diagnostics(built.diagnostics)
    inputs = [*built.files, *settings.read_from, *settings.devices.values()]
    check_devices(settings.devices)
    outputs = [*(path for _, path in asked.screen), *filter(None, [asked.trace_file])]
    check_outputs(outputs, inputs)
    check_folders(outputs)

    with console(
        built,
        granted=asked.allow,
        output_limit=asked.max_output,
        file_limit=asked.max_file_output,
        seed=asked.seed,
    ) as host:
        watchers = _watchers(built, asked, host)
        result, seconds = _execute(built, asked, host, watchers)

    if result.stop.message:
        report.remark(result.stop.message)
    if result.stop.diagnostic:
        report.diagnostic(result.stop.diagnostic)
    if watchers:
        watchers.finish(result.process, inputs)
    if asked.stats:
        _report_statistics(built, result, seconds)
    if asked.screen:
        from stepdown.cli.screens import screen_file

        screens = result.process.system.screens(result.process)
        write_outputs({path: screen_file(screens, name, path) for name, path in asked.screen}, inputs)
    return result.status


def _traces_run(asked: argparse.Namespace) -> bool:
    formats = (asked.step_format, asked.register_format, asked.memory_format)
    return any(formats) or any(topic in RUN_TOPICS for topic in asked.trace)


def _watchers(built: stepdown.Build, asked: argparse.Namespace, host: stepdown.Host) -> Watchers | None:
    if asked.check or asked.profile or asked.cycles or _traces_run(asked):
        from stepdown.cli.watching import Watchers

        return Watchers(built, asked, host)
    return None


def _execute(
    built: stepdown.Build, asked: argparse.Namespace, host: stepdown.Host, watchers: Watchers | None
) -> tuple[stepdown.Result, float]:
    """The result, and the seconds that the run itself took."""
    started = time.perf_counter()
    process = (watchers or built).program.start(host, engine=asked.engine, memory_limit=asked.max_memory)
    if asked.trace:
        from stepdown.toolchain.trace import trace

        trace(built, process, asked.trace, partial(_say_in_turn, host))
    if watchers and watchers.checker:
        return watchers.run_checked(watchers.checker, process), time.perf_counter() - started
    past = Checkpoints(process)
    result, seconds = drive(process, asked.max_steps, asked.speed, past.run), time.perf_counter() - started
    if result.stop.reason in ("fault", "budget") and not asked.no_post_mortem:
        from stepdown.checker.postmortem import post_mortem

        result = post_mortem(built, result, past.snapshots)
    return result, seconds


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
        if topic not in TOPICS + RUN_TOPICS:
            raise ValueError(f"`{topic}` is not one of {', '.join(TOPICS + RUN_TOPICS)}")
    return text.split(",")


def _template(kind: str, text: str) -> str:
    from stepdown.checker.tracing import FIELDS, check_template

    return check_template(text, FIELDS[kind])


@checked
def _cycles(text: str) -> list[tuple[str, int]]:
    pairs = map(assignment, text.split(","))
    return [(name.strip().lower(), parse_number(cycles, 0, MAX_CYCLES)) for name, cycles in pairs]


def _screen(text: str) -> tuple[str | None, str]:
    name, equals, path = text.partition("=")
    return (name, path) if equals and name.isalpha() else (None, text)


def _parser() -> Parser:
    parser = Parser("run", "[OPTION...] FILE... [-- ARGUMENT...]", DESCRIPTION, EXAMPLES)
    parser.add_argument("files", nargs="+", metavar="FILE", help="the program's files")
    add = parser.add_argument_group("running").add_argument
    add("--speed", type=positive, metavar="N", help="run no more than N instructions a second")
    add("--stats", action="store_true", help="afterwards, say how many instructions ran")
    add(
        "--screen",
        type=_screen,
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="afterwards, save a screen as PNG (or a text screen as .txt)",
    )
    _add_watching_options(parser)
    add = parser.add_argument_group("limits (a SIZE is in bytes, or ends in K, M or G)").add_argument
    add("--max-steps", type=number, metavar="N", help="stop after N instructions (default: never)")
    add("--max-output", type=size, metavar="SIZE", help="console output (default: no limit)")
    add(
        "--max-file-output", type=size, default=FILE_LIMIT, metavar="SIZE", help="file output (default: 256M)"
    )
    options.add_program_options(parser)
    return parser


def _add_watching_options(parser: Parser) -> None:
    add = parser.add_argument_group("finding mistakes").add_argument
    add("--check", action="store_true", help="report broken conventions, unset values, overruns and more")
    add("--no-post-mortem", action="store_true", help="do not replay a failed run to find the cause")
    add(
        "--trace",
        type=_topics,
        action="extend",
        default=[],
        metavar="TOPIC,...",
        help="tell each step of: link, load, pages, bind, steps, writes",
    )
    for kind, example in _FORMAT_EXAMPLES.items():
        help = f"such as '{example}'"
        add(f"--{kind}-format", type=checked(partial(_template, kind)), metavar="TEXT", help=help)
    add("--trace-file", metavar="FILE", help="put the trace of steps and writes in FILE")
    add("--profile", action="store_true", help="afterwards, count instructions by kind, procedure and line")
    add("--cycles", type=_cycles, action="extend", metavar="NAME=N,...", help="profile with these weights")
