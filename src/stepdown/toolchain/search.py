"""Find libraries: for the linker by `-l NAME`, and for the dynamic loader by file name.

Both look in the `-L` folders, in order, and then beside the files that were given. A guest's `dlopen`
comes here too, so nothing outside those folders is ever opened. A source that is only in memory has
nothing beside it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from stepdown.linker.resolve import Library, SharedLibrary
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects import ARCHIVE_MAGIC
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import is_inside, read_file
from stepdown.toolchain.inputs import Binary, choose_machine


class SearchPath:
    """`files` names the program's files, and gains each library that is read."""

    def __init__(self, machine: Machine, settings: Settings, files: list[str]) -> None:
        self.machine, self.settings, self.files = machine, settings, files
        beside = (os.path.dirname(name) or os.curdir for name in files if os.path.isfile(name))
        self.folders = tuple(dict.fromkeys((*settings.library_paths, *beside)))
        self._shared: dict[str, list[ObjectFile]] = {}

    def open(self, file: Binary) -> Library | SharedLibrary | list[ObjectFile]:
        """An archive, a shared library, or else the modules of an object or executable."""
        from stepdown.toolchain.objects import ArchiveLibrary, read_modules

        if file.data.startswith(ARCHIVE_MAGIC):
            return ArchiveLibrary(file, self.machine, self.settings)
        modules = read_modules(file, self.machine, self.settings)
        if not modules or modules[0].kind != "shared":
            return modules
        library = SharedLibrary(os.path.basename(file.name), modules)
        self._shared.setdefault(library.name, modules)
        self._shared.setdefault(os.path.realpath(file.name), modules)
        return library

    def named(self, name: str, *, static: bool, is_optional: bool) -> list[Library | SharedLibrary]:
        """What `-l NAME` means: libNAME.so or libNAME.a, from the first folder that has either."""
        wanted = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"][static:]
        for path in self._candidates(wanted):
            found = self.open(self._read(path))
            if isinstance(found, list):
                raise BuildError(error("not-a-library", f"{path} is neither an archive nor a shared library"))
            return [found]
        if is_optional:
            return []
        bare = re.sub(r"^lib|\.(a|so)$", "", name)
        help = f"write `-l {bare}`, without `lib` or an ending" if bare != name else "name its folder with -L"
        problem = error("missing-library", f"cannot find the library `{name}`", help=help)
        raise BuildError(
            problem.noting(f"looked for {' and '.join(wanted)} in {', '.join(self.folders) or 'no folder'}")
        )

    def find_shared(self, name: str) -> list[ObjectFile] | None:
        """A file is read once, under whichever of its names it is asked for."""
        if name not in self._shared:
            path = next(self._candidates([name], is_trusted=False), None)
            if path is None:
                return None
            real = os.path.realpath(path)
            if real not in self._shared and not isinstance(self.open(self._read(path)), SharedLibrary):
                raise BuildError(error("not-a-library", f"{path} is not a shared library"))
            self._shared[name] = self._shared[real]
        return self._shared[name]

    def _candidates(self, names: Sequence[str], is_trusted: bool = True) -> Iterator[str]:
        paths = [os.path.join(folder, name) for folder in self.folders for name in names]
        for path in [*(name for name in names if os.path.dirname(name)), *paths]:
            is_allowed = is_trusted or any(_lies_under(path, folder) for folder in self.folders)
            if is_allowed and os.path.isfile(path):
                yield os.path.normpath(path)

    def _read(self, path: str) -> Binary:
        from stepdown.toolchain.objects import as_binary

        file = as_binary(path, read_file(path))
        if file is None:
            raise BuildError(error("not-a-library", f"{path} is not a library"))
        choose_machine([file], self.settings._replace(machine=self.machine.name))
        self.files.append(path)
        return file


def _lies_under(path: str, folder: str) -> bool:
    """The library itself may be a link to anywhere, as `libx.so.1` often is; the way to it may not."""
    return "\0" not in path and is_inside(os.path.dirname(path) or os.curdir, folder)
