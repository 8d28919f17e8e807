"""Object files of any format, with what the format itself cannot say kept in them or beside them.

The portable format needs JSON and SHA-256, which running another tool's file should not wait for. So it
is imported only where a file is in that format or has annotations.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from stepdown import machines
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects import ARCHIVE_MAGIC, PORTABLE_MAGIC
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import BuildError, error, note
from stepdown.source.files import read_file
from stepdown.toolchain.inputs import C_DEFAULT_MACHINE, Binary, choose_machine, classify

BESIDE = ".sd"  # the annotations of `x.obj` are in `x.obj.sd`


def container_machine(name: str, data: bytes) -> str:
    """The machine of an archive or a portable object, which belong to no one machine."""
    if data.startswith(PORTABLE_MAGIC):
        from stepdown.objects.portable import machine_of

        machine = machine_of(name, data)
        if machine not in machines.names():
            message = f"{name} is for an unknown machine, `{machine}`"
            raise BuildError(error("wrong-machine", message, help="name its plug-in with --plugin"))
        return machine
    from stepdown.objects.archive import read_archive

    members = (each for each in read_archive(name, data).members if not each.name.endswith(BESIDE))
    first = next(members, None)
    return as_object(f"{name}({first.name})", first.data).machine if first else C_DEFAULT_MACHINE


def as_binary(name: str, data: bytes) -> Binary | None:
    """None for a source, and for bytes in no format that we know."""
    try:
        file = classify(name, data)
    except BuildError as failure:
        if failure.diagnostics[0].code != "not-text":
            raise
        return None
    return file if isinstance(file, Binary) else None


def as_object(name: str, data: bytes) -> Binary:
    """Refuses sources and archives."""
    file = None if data.startswith(ARCHIVE_MAGIC) else as_binary(name.removesuffix(")"), data)
    if file is None:
        help = "make objects with `stepdown as` or `stepdown cc -c`"
        raise BuildError(error("not-an-object", f"{name} is not an object file", help=help))
    return file._replace(name=name)


def annotations_beside(path: str) -> bytes | None:
    return read_file(path + BESIDE) if os.path.isfile(path + BESIDE) else None


def read_modules(
    file: Binary, machine: Machine, settings: Settings, annotations: bytes | None = None
) -> list[ObjectFile]:
    """From the file's annotations if they were made for just these bytes, and else from the file."""
    name, data, types = file.name, file.data, machine.relocation_types()
    if data.startswith(PORTABLE_MAGIC):
        from stepdown.objects.portable import decode

        modules = decode(name, data, types)
        if not _suit(modules, machine):
            raise BuildError(
                error("damaged-file", f"{name} is damaged: its modules are not for {machine.title}")
            )
        return modules
    if not machine.embeds_annotations:
        annotations = annotations or annotations_beside(name)
    if annotations:
        from stepdown.objects.portable import read_annotations

        modules = read_annotations(name, annotations, data, types)
        if modules and _suit(modules, machine):
            return modules
    modules = machine.read_objects(name, data, settings)
    if annotations and modules:
        message = f"{name}{BESIDE} does not match {name}, so source lines and the dialect are not known"
        modules[0].diagnostics.append(
            note("stale-annotations", message, help="build it again, or delete that file")
        )
    return modules


def _suit(modules: Sequence[ObjectFile], machine: Machine) -> bool:
    unit = machine.architecture.unit_bytes
    sections = (section for module in modules for section in module.sections)
    is_whole = all(len(each.data) % unit == 0 and len(each.data) <= each.size * unit for each in sections)
    return is_whole and all(machines.is_same_family(module.machine, machine.name) for module in modules)


def object_files(
    machine: Machine, modules: Sequence[ObjectFile], path: str, settings: Settings
) -> dict[str, bytes]:
    """What to write for one source's modules, by path."""
    files = machine.write_objects(modules, path, settings)
    return files | _beside(modules, path, files) if _needs_beside(machine, path, files) else files


def linked_files(machine: Machine, image: Image, path: str | None, settings: Settings) -> dict[str, bytes]:
    """What to write for a program or shared library. No customary load-and-call format exists."""
    from stepdown.linker.freeze import freeze

    path = path or ("a.out" if machine.embeds_annotations else f"a{machine.object_suffix}")
    if image.dynamic and not machine.embeds_annotations:
        return Machine.write_linked(machine, image, path, settings)
    files = machine.write_linked(image, path, settings)
    return files | _beside(freeze(image), path, files) if _needs_beside(machine, path, files) else files


def _needs_beside(machine: Machine, path: str, files: Mapping[str, bytes]) -> bool:
    is_stream = path == "-" or (os.path.exists(path) and not os.path.isfile(path))
    return not (machine.embeds_annotations or is_stream or files[path].startswith(PORTABLE_MAGIC))


def _beside(modules: Sequence[ObjectFile], path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    from stepdown.objects.portable import annotate

    return {path + BESIDE: annotate(modules, files[path], path)}


class ArchiveLibrary:
    """Reads a member when it is first wanted."""

    def __init__(self, file: Binary, machine: Machine, settings: Settings) -> None:
        from stepdown.objects.allowance import Allowance
        from stepdown.objects.archive import read_archive

        self.name = file.name
        self._allowance = Allowance(file.name, len(file.data))
        self._machine, self._settings = machine, settings._replace(machine=machine.name, dialect=None)
        self.members, index = read_archive(file.name, file.data)
        self._modules: dict[int, list[ObjectFile]] = {}
        self.index = self.make_index() if index is None else index

    def member(self, symbol: str) -> Sequence[ObjectFile]:
        return self.modules(self.index[symbol]) if symbol in self.index else ()

    def modules(self, number: int) -> list[ObjectFile]:
        """A member's annotations, if it has any, are the next member."""
        if number not in self._modules:
            member, *after = self.members[number : number + 2]
            modules = []
            if not member.name.endswith(BESIDE):
                file = as_object(f"{self.name}({member.name})", member.data)
                choose_machine([file], self._settings)
                beside = next((each.data for each in after if each.name == member.name + BESIDE), None)
                with self._allowance.shared():
                    modules = read_modules(file, self._machine, self._settings, beside)
            for module in modules:
                if module.kind == "shared" or module.dynamic:
                    message = f"{file.name} is dynamically linked, so it cannot be a member of an archive"
                    raise BuildError(error("not-an-object", message))
                module.name = file.name if len(modules) == 1 else f"{file.name}:{module.name}"
            self._modules[number] = modules
        return self._modules[number]

    def make_index(self) -> dict[str, int]:
        """The first member that defines each name."""
        index: dict[str, int] = {}
        for number in range(len(self.members)):
            for module in self.modules(number):
                for key, symbol in module.symbols.items():
                    if symbol.is_defined and symbol.binding != "local":
                        index.setdefault(key, number)
                        index.setdefault(symbol.name, number)
        return index
