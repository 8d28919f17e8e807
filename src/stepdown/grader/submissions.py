"""Tell which files are whose, in folders and in Canvas's and Moodle's downloads.

Finding reads only names. A student's files are read when their turn comes, so that a class of any
size takes the memory of a few submissions.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from stepdown.grader.archives import Member, file_member, folder_members, tidy, zip_members
from stepdown.source.diagnostics import BuildError, error
from stepdown.tuples import NamedTuple

SOURCE_SUFFIXES = (".c", ".s", ".asm", ".mips", ".spim", ".lc3", ".sic", ".sicxe", ".xe")
UNOPENED_SUFFIXES = (".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".egg", ".alz")

MAX_FILES = 1000
MAX_FILE_BYTES = 4 << 20
MAX_BYTES = 16 << 20
MAX_ZIP_BYTES = 64 << 20  # of all the zip files inside one submission
MAX_ZIP_DEPTH = 4
MAX_NOTES = 10

_CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?(?=anon_)|(?=\w))(?P<name>\w+?)(?P<late>_(?:LATE|late))?_(?P<id>\d+|(?<=anon_)\w+?)_"
    r"(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>[^_]+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?")


class Submission(NamedTuple):
    """One student's files, by their paths with `/`. `notes` say which were left out, and why."""

    student: str
    files: Mapping[str, bytes]
    id: str = ""
    is_late: bool = False
    origin: str = ""  # the path that it was found under
    notes: tuple[str, ...] = ()


class Found(NamedTuple):
    """A submission that has not been read yet."""

    student: str
    members: list[Member]
    id: str = ""
    is_late: bool = False
    origin: str = ""

    def read(self) -> Submission:
        unpacker = _Unpacker()
        unpacker.take(self.members)
        files = _without_common_folder(unpacker.files)
        return Submission(self.student, files, *self[2:], tuple(unpacker.notes[:MAX_NOTES]))


def find_submissions(paths: Iterable[str | os.PathLike[str]], *, single: bool = False) -> list[Found]:
    """Each path is a class or one student's work. With `single`, all together are one student's."""
    named = [os.fspath(each) for each in paths]
    for path in named:
        if not os.path.exists(path):
            raise BuildError(error("unreadable-file", f"cannot read {path}: no such file or directory"))
    if single:
        members = [member for path in named for member in _members(path)]
        return [Found(_stem(named[0]), members, origin=named[0])]
    found = [each._replace(origin=path) for path in named for each in _found_in(path, len(named) == 1)]
    seen = Counter((each.student, each.id) for each in found)
    return [_told_apart(each) if seen[each.student, each.id] > 1 else each for each in found]


def read_submission(*paths: str | os.PathLike[str]) -> Submission:
    """One student's files, folders and zip files."""
    return find_submissions(paths, single=True)[0].read()


def is_source(name: str) -> bool:
    return name.lower().endswith(SOURCE_SUFFIXES)


def _is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *UNOPENED_SUFFIXES))


def _may_be_work(name: str) -> bool:
    return is_source(name) or _is_archive(name)


def _members(path: str) -> list[Member]:
    return list(folder_members(path)) if os.path.isdir(path) else [file_member(path)]


def _found_in(path: str, is_alone: bool) -> list[Found]:
    members = _members(path)
    if os.path.isdir(path):
        return _as_class(members, is_folder=True) or [Found(_stem(path), members)]
    try:
        students = _as_class(zip_members(path) if members[0].is_zip else members, is_folder=False)
    except BuildError:
        if is_alone:  # among many, it is one student's loss
            raise
        students = []
    return students or [Found(_stem(path), members)]


def _as_class(members: list[Member], *, is_folder: bool) -> list[Found]:
    """Nothing, if these look like one student's files. A lone folder in a zip file is just its wrapper."""
    entries: dict[str, list[Member]] = {}
    for member in members:
        entries.setdefault(member.parts[0], []).append(member)
    downloaded = [name for name in entries if _MOODLE.fullmatch(name) or _CANVAS.fullmatch(name)]
    packs = [inside for inside in entries.values() if len(inside[0].parts) > 1 or inside[0].is_zip]
    loose = [name for name, inside in entries.items() if len(inside[0].parts) == 1 and is_source(name)]
    if 2 * len(downloaded) > len(packs) + len(loose):
        return _students(entries, is_download=True)
    if len(packs) == 1 and not loose:
        inner = _as_class(_inside(packs[0]), is_folder=False)
        return inner or (_students(entries, is_download=False) if is_folder else [])
    with_work = [inside for inside in packs if any(_may_be_work(each.name) for each in inside)]
    is_class = len(with_work) > 1 or (is_folder and packs and not loose)
    return _students(entries, is_download=False) if is_class else []


def _students(entries: dict[str, list[Member]], *, is_download: bool) -> list[Found]:
    students: dict[str, Found] = {}
    for name, members in entries.items():
        is_folder = len(members[0].parts) > 1
        match = is_download and (_MOODLE.fullmatch(name) or (not is_folder and _CANVAS.fullmatch(name)))
        if match:
            is_late = any(map(match.groupdict().get, ("early", "late")))
            student = students.setdefault(match["id"], Found(match["name"], [], match["id"], is_late))
            renamed = [each._replace(parts=(match["file"] or name,)) for each in members]
            student.members.extend(_inside(members) if is_folder else renamed)
        elif is_folder:
            students[f"/{name}"] = Found(name, _inside(members))
        elif _may_be_work(name):
            students[f"/{name}"] = Found(_without_suffix(name), members)
    return sorted(students.values(), key=lambda each: each.student.casefold())


def _inside(members: list[Member]) -> list[Member]:
    return [each._replace(parts=each.parts[1:]) for each in members if len(each.parts) > 1]


def _stem(path: str) -> str:
    name = tidy(os.path.basename(os.path.abspath(path)))
    return name if os.path.isdir(path) else _without_suffix(name)


def _without_suffix(name: str) -> str:
    return os.path.splitext(name)[0].removesuffix(".tar")


def _told_apart(found: Found) -> Found:
    first = "/".join(found.members[0].parts) if found.members and os.path.isdir(found.origin) else ""
    return found._replace(student=f"{found.student} ({', '.join(filter(None, [tidy(found.origin), first]))})")


def _without_common_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    common = posixpath.commonpath([posixpath.dirname(name) for name in files] or [""])
    return {name.removeprefix(f"{common}/"): data for name, data in files.items()}


class _Unpacker:
    """Sources are taken first, so that a large report beside them costs its author nothing."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[str] = []
        self._room, self._zip_room, self._count = MAX_BYTES, MAX_ZIP_BYTES, 0

    def take(self, members: list[Member]) -> None:
        ranked = sorted(self._opened(members, 0), key=lambda each: (not is_source(each.name), each.size))
        for member in ranked[:MAX_FILES]:
            if member.size > min(MAX_FILE_BYTES, self._room):
                self._leave_out(
                    member, f"a file may have {MAX_FILE_BYTES >> 20} MiB, and all {MAX_BYTES >> 20}"
                )
                continue
            self._room -= member.size
            try:
                self.files.setdefault("/".join(member.parts), member.read())
            except BuildError as failure:
                self.notes.append(failure.diagnostics[0].message)
        if len(ranked) > MAX_FILES:
            self.notes.append(f"only {MAX_FILES:,} of the files were read")

    def _opened(self, members: list[Member], depth: int) -> Iterator[Member]:
        """With each zip file's members in its place."""
        for member in members:
            self._count += member.is_zip
            if not member.is_zip:
                if _is_archive(member.name):
                    self.notes.append(f"{member.name} was not opened: only zip files are")
                yield from [member] * bool(member.name)
            elif depth >= MAX_ZIP_DEPTH or member.size > self._zip_room or self._count > MAX_FILES:
                self._leave_out(
                    member, f"zip files may nest {MAX_ZIP_DEPTH} deep, in {MAX_ZIP_BYTES >> 20} MiB"
                )
            else:
                self._zip_room -= member.size
                try:
                    inner = zip_members(member.name, member.read())
                except BuildError as failure:
                    self.notes.append(failure.diagnostics[0].message)
                    continue
                moved = [each._replace(parts=(*member.parts[:-1], *each.parts)) for each in inner]
                yield from self._opened(moved, depth + 1)

    def _leave_out(self, member: Member, why: str) -> None:
        self.notes.append(f"{member.name} was left out: {why}")
