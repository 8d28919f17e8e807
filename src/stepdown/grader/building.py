"""Build a submission with the instructor's files, once for all the tests that can share the program."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import TypeVar

from stepdown.grader.deadline import OutOfTime, deadline
from stepdown.grader.layout import Layout
from stepdown.grader.sources import includer, passed_over, program_files
from stepdown.grader.spec import File, Spec, Test
from stepdown.grader.stage import Stage, find_label
from stepdown.grader.submissions import Submission
from stepdown.isa.effects import Effects, Jump
from stepdown.isa.table import Decoded
from stepdown.isa.values import ALWAYS, constant
from stepdown.linker.overlay import Stuck, extent, is_routine, overlay
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile, Section, Symbol
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import Includer
from stepdown.toolchain.build import link_modules, load, translate
from stepdown.toolchain.inputs import Binary, choose_machine, classify

T = TypeVar("T")

MAIN = "main"
_EMPTY_MAIN = File("<main>.c", b"int main(void) { return 0; }\n")


class Builder:
    """Its methods raise `BuildError`, and remember that as they do a success.

    `notes` tell of the choices that it had to make for the student.
    """

    def __init__(self, spec: Spec, submission: Submission) -> None:
        self.spec, self.files = spec, submission.files
        self.notes: list[str] = []
        self._include = includer(spec.includes, submission.files)
        self._modules: dict[Hashable, list[ObjectFile] | BuildError] = {}
        self._stages: dict[Hashable, Stage | BuildError] = {}

    def own_modules(self) -> list[ObjectFile]:
        def make() -> list[ObjectFile]:
            chosen = program_files(self.spec, self.files)
            self.notes += passed_over(chosen, self.files)
            modules = _translate(chosen, self.spec.settings, self._include)
            if len(programs := [each.name for each in modules if find_label([each], MAIN)]) > 1:
                self.notes.append(
                    f"{', '.join(programs)} each have a `{MAIN}`, but were built as one program"
                )
            return modules

        return self._once(self._modules, None, make)

    def stage(self, test: Test) -> Stage:
        own = self.own_modules()
        supplied = self._supplied(test.link)
        is_compiled = any(each.debug for each in (*own, *supplied))
        needs_main = test.is_routine and is_compiled and not find_label([*own, *supplied], MAIN)
        supplied = supplied + self._supplied((_EMPTY_MAIN,) if needs_main else ())
        sizes = self._outgrown(test, own, supplied)
        settings = self.spec.settings._replace(arguments=test.args, device_delay=test.device_delay)
        key = test.link, needs_main, test.args, test.device_delay, *sizes.items()
        return self._once(self._stages, key, lambda: self._link(own, supplied, sizes, settings))

    def _once(self, known: dict[Hashable, T | BuildError], key: Hashable, make: Callable[[], T]) -> T:
        if key not in known:
            try:
                with deadline(self.spec.build_seconds):
                    known[key] = make()
            except BuildError as failure:
                known[key] = failure
            except OutOfTime:
                known[key] = _too_much(f"takes over {self.spec.build_seconds:g} seconds to build")
            except (RecursionError, MemoryError):
                known[key] = _too_much("is too large, or nests too deeply, to build")
        if isinstance(made := known[key], BuildError):
            raise BuildError(*made.diagnostics)
        return made

    def _supplied(self, files: tuple[File, ...]) -> list[ObjectFile]:
        """The instructor's modules are the same for everyone, unless they include a student's file."""

        def make() -> list[ObjectFile]:
            try:
                return instructor_modules(files, self.spec)
            except BuildError:
                return _translate(files, self.spec.settings._replace(strict=False), self._include)

        return self._once(self._modules, files, make) if files else []

    def _outgrown(self, test: Test, own: list[ObjectFile], supplied: list[ObjectFile]) -> dict[str, int]:
        """The student's labels that a test gives more data than they have room for, with its size."""
        sizes = {}
        for place, value in test.set:
            if place.is_bare_label and not find_label(supplied, place.name):
                size, found = Layout(self.spec.machine).size(value), find_label(own, place.name)
                if found and found[0].section and size > extent(*found):
                    key = next(key for key, each in found[1].symbols.items() if each is found[0])
                    sizes[key] = size
        return sizes

    def _link(
        self, own: list[ObjectFile], supplied: list[ObjectFile], sizes: dict[str, int], settings: Settings
    ) -> Stage:
        blocks = [_block(name, size, own[0]) for name, size in sizes.items()]
        blocks = [each for each in blocks if not overlay(own, [each]).stuck]
        laid = overlay(own, [*supplied, *blocks], always=[MAIN])
        linked = link_modules(laid.modules, self.spec.machine, settings, diverted=laid.diverted)
        students, instructors = laid.modules[: len(own)], laid.modules[len(own) :]
        main, start = find_label(instructors, MAIN), linked.image.find("__start")
        if main and not (start and start.module not in students):
            linked.image.entry = linked.image.address_of(main[0])
        stage = Stage(load(linked), students, instructors)
        for each in laid.stuck:
            (_jump_instead if is_routine(each.new) else _copy_over)(stage, each)
        return stage


def instructor_modules(files: tuple[File, ...], spec: Spec) -> list[ObjectFile]:
    """Strictness is for students."""
    return _shared_modules(files, spec.includes, _Hashable(spec.settings._replace(strict=False)))


class _Hashable:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def __hash__(self) -> int:
        return hash(self.settings.machine)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Hashable) and self.settings == other.settings


@lru_cache(maxsize=256)
def _shared_modules(files: tuple[File, ...], includes: tuple[File, ...], key: _Hashable) -> list[ObjectFile]:
    return _translate(files, key.settings, includer(includes, {}))


def _translate(files: Sequence[File], settings: Settings, include: Includer) -> list[ObjectFile]:
    # An object file's reader looks on the disk for files beside it, so it is put in no real folder.
    kinds = (classify(*each) for each in files)
    inputs = [
        each._replace(name=f"<files>/{each.name}") if isinstance(each, Binary) else each for each in kinds
    ]
    modules = translate(inputs, choose_machine(inputs, settings), settings, include)
    if not modules:
        raise BuildError(error("no-program", "there is no program in these files"))
    return modules


def _too_much(what: str) -> BuildError:
    return BuildError(error("too-large", f"the program {what}"))


def _block(name: str, size: int, like: ObjectFile) -> ObjectFile:
    module, section = (
        ObjectFile("<test data>", like.machine, like.byte_order),
        Section(".data", "data", align=8),
    )
    module.sections, section.size = [section], size
    module.symbols[name] = Symbol(name, section, binding="global")
    return module


def _jump_instead(stage: Stage, stuck: Stuck) -> None:
    built = stage.built
    old, new = built.image.address_of(stuck.old), built.image.address_of(stuck.new)
    jump = Effects(jump=Jump(ALWAYS, constant(new, built.machine.architecture.address_bits)))

    def rewrite(decoded: Decoded, effects: Effects) -> Effects:
        return jump if decoded.address == old else effects

    if old != new:  # a label that ends the student's code may be where the instructor's starts
        built.program = built.program.instrumented(rewrite)
        stage.aliases.setdefault(new, []).append(old)


def _copy_over(stage: Stage, stuck: Stuck) -> None:
    image, unit = stage.built.image, stage.built.machine.architecture.unit_bytes
    old, size = image.address_of(stuck.old), extent(stuck.new, stuck.module)
    stage.require_room(stuck.old, size)
    data = next(each.data for each in image.sections if each.section is stuck.new.section)
    start = stuck.new.value * unit
    stage.built.program.space.contents.append(
        (old, data[start : start + size * unit].ljust(size * unit, b"\0"))
    )
