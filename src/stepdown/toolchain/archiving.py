"""Change an archive. A member's annotations are the member after it, and go wherever it goes."""

from __future__ import annotations

import ntpath
import os
from collections.abc import Sequence

from stepdown.machines.settings import Settings
from stepdown.objects.archive import MAGIC, Member, read_archive, write_archive
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import read_file
from stepdown.source.suggest import did_you_mean
from stepdown.toolchain.inputs import Binary, choose_machine
from stepdown.toolchain.objects import (
    BESIDE,
    ArchiveLibrary,
    annotations_beside,
    as_object,
    container_machine,
)


class Archiver:
    def __init__(self, path: str, is_new: bool) -> None:
        data = MAGIC if is_new else read_file(path)
        if not data.startswith(MAGIC):
            help = "the archive's name comes first, as in `stepdown ar r libx.a x.o`"
            raise BuildError(error("not-an-archive", f"{path} is not an archive", help=help))
        self.path = path
        self.members = read_archive(path, data).members

    def select(self, names: Sequence[str], with_annotations: bool = True) -> list[Member]:
        """The members of these names; all, if there are none."""
        known = dict.fromkeys(each.name for each in self.members)
        wanted = {os.path.basename(name) for name in names}
        for name in sorted(wanted - known.keys()):
            message = f"{self.path} has no member called {name}"
            raise BuildError(error("no-such-member", message, help=did_you_mean(name, known)))
        chosen = (each for each in self.members if not names or each.name.removesuffix(BESIDE) in wanted)
        return [each for each in chosen if with_annotations or not each.name.endswith(BESIDE)]

    def extract(self, names: Sequence[str]) -> dict[str, bytes]:
        """By file name. An archive from elsewhere must not choose the folder."""
        members = self.select(names)
        for each in members:
            if each.name != ntpath.basename(each.name) or each.name in ("", "-", ".", ".."):
                raise BuildError(
                    error("unsafe-member", f"{self.path} has a member with a path, {each.name!r}")
                )
        return dict(members)

    def delete(self, names: Sequence[str]) -> None:
        doomed = set(self.select(names)) if names else set()
        self.members = [each for each in self.members if each not in doomed]

    def replace(self, paths: Sequence[str]) -> None:
        """A new member takes the place of the old one. Files of one name from two folders are both kept."""
        added: dict[str, list[Member]] = {}
        for path in dict.fromkeys(each for each in paths if not each.endswith(BESIDE)):
            name, data, annotations = os.path.basename(path), read_file(path), annotations_beside(path)
            as_object(path, data)
            added.setdefault(name, []).append(Member(name, data))
            added[name] += [Member(name + BESIDE, annotations)] if annotations else []
        replaced, members = set(added), []
        for each in self.members:
            name = each.name.removesuffix(BESIDE)
            members += added.pop(name, []) if name in replaced else [each]
        self.members = [*members, *(each for group in added.values() for each in group)]

    def contents(self) -> bytes:
        """The file, with a fresh index."""
        data = write_archive(self.members)
        file = Binary(self.path, data, container_machine(self.path, data))
        library = ArchiveLibrary(file, choose_machine([file], Settings()), Settings())
        return write_archive(self.members, library.index)
