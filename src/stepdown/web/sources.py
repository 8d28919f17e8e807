"""The program as the page describes it: the editor's texts, each file's role, and the user's choices."""

from __future__ import annotations

import os
import posixpath
import shlex

from stepdown import Build, DiskFiles, MemoryFiles, Settings, Source, build, read_project
from stepdown.engine.files import Files
from stepdown.linker.link import Shared
from stepdown.machines.settings import OptionValue, parse_device, parse_number
from stepdown.source.diagnostics import Diagnostic, Mistake, error
from stepdown.source.files import includer
from stepdown.source.text import Span
from stepdown.toolchain.build import Linked, link_files
from stepdown.toolchain.inputs import Binary, Input, choose_machine, find_project, for_machine, read_input
from stepdown.toolchain.objects import linked_files
from stepdown.tuples import NamedTuple
from stepdown.web.folder import Folder
from stepdown.web.messages import Answer, Fields, refusal

SWITCHES = ("strict", "delay_slots", "boot", "demand_paging", "bind_now")


class Made(NamedTuple):
    """A program, and the shared libraries that were made for it."""

    built: Build
    libraries: list[Linked]

    @property
    def all(self) -> list[Linked]:
        return [self.built, *self.libraries]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [each for linked in self.all for each in linked.diagnostics]


class Sources:
    """An example is not on disk, so it has no project file, and its files are all that its guest sees."""

    def __init__(self, program: Fields, folder: Folder) -> None:
        self.is_example = program.flag("isExample")
        self.texts: dict[str, str] = {}
        self.inputs: dict[str, list[Input]] = {"linked": [], "shared": []}
        for file in program.parts("files"):
            path, text = folder.checked(file.get("path", str)), file.optional("text", str)
            if text is not None:
                self.texts[path] = text
            if (inputs := self.inputs.get(file.get("role", str))) is not None:
                inputs.append(read_input(path) if text is None else Source(path, text))
        if not self.inputs["linked"]:
            raise refusal("none of the open files is a program", "open a .s, .asm or .c file")
        found = None if self.is_example else find_project(self.inputs["linked"][0].name)
        self.project = read_project(found) if found else Settings()
        try:
            self.settings = _chosen(self.project, program.part("choices"))
        except ValueError as problem:
            raise refusal(f"in the settings: {problem}") from None

    @property
    def machine_name(self) -> str:
        return choose_machine([*self.inputs["linked"], *self.inputs["shared"]], self.settings).name

    def make(self) -> Made:
        settings = (
            self.settings._replace(machine=self.machine_name) if self.inputs["shared"] else self.settings
        )
        libraries, files = [], list(self.inputs["linked"])
        for each in self.inputs["shared"]:
            name = f"lib{posixpath.splitext(posixpath.basename(each.name))[0]}.so"
            anywhere = settings._replace(load_address=None)
            libraries.append(library := link_files([each], anywhere, self._include, shared=Shared(name)))
            data = linked_files(library.machine, library.image, name, anywhere)[name]
            files.append(Binary(name, data, library.machine.name))
        return Made(build(files, settings, self._include), libraries)

    def guest_files(self, built: Build) -> Files:
        if self.is_example:
            return MemoryFiles({path: text.encode(errors="replace") for path, text in self.texts.items()})
        return DiskFiles(os.curdir, self.project.devices.values(), [*built.files, *self.project.read_from])

    def _include(self, name: str, at: Span) -> Source:
        """The editor's text comes before the disk's."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(at.source.name), name.replace("\\", "/")))
        if path in self.texts:
            return Source(path, self.texts[path])
        if self.is_example:
            help = "save the example to your folder first"
            raise Mistake(error("include-missing", f"cannot find `{name}`", at, help=help))
        return Source(path, includer([os.curdir, *self.project.include_paths])(name, at).text)


def _chosen(project: Settings, choices: Fields) -> Settings:
    base = for_machine(project, choices.optional("machine", str))
    optimise, address = choices.optional("optimise", int), choices.optional("load_address", str)
    devices = (each.partition("=") for each in shlex.split(choices.optional("devices", str) or ""))
    options: dict[str, OptionValue] = {
        name: str(value) for name, value in choices.part("options").all.items()
    }
    standing = base._asdict()
    standing.update({name: choices.flag(name) for name in SWITCHES if name in choices.all})
    return Settings(**standing)._replace(
        dialect=choices.optional("dialect", str) or base.dialect,
        optimise=base.optimise if optimise is None else parse_number(str(optimise), 0, 2),
        load_address=parse_number(address) if address else None,
        arguments=tuple(shlex.split(choices.optional("arguments", str) or "")),
        devices={**base.devices, **{parse_device(number): path for number, _, path in devices}},
        options={**base.options, **options},
    )


def in_force(built: Build) -> Answer:
    """The settings that a project file can decide, for the page's forms to show."""
    settings = built.settings
    options = {each.name: each.value(settings) for each in built.machine.options}
    return {"optimise": settings.optimise, "options": options} | {n: getattr(settings, n) for n in SWITCHES}
