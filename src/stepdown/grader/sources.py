"""Which of a submission's files make its program, and what those may include."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from glob import escape
from itertools import islice

from stepdown import machines
from stepdown.grader.spec import File, Spec
from stepdown.grader.submissions import is_source
from stepdown.source.diagnostics import BuildError, Mistake, error
from stepdown.source.files import Includer, decode_source
from stepdown.source.text import Source, Span

MAX_FILES_NAMED = 5

_INCLUDE = re.compile(r'(?im)^[ \t]*(?:\.|#[ \t]*)include[ \t]*"([^"\n]+)"')
_COPY_MARK = re.compile(r"(?:-\d+| ?\(\d+\))+(?=\.\w+$)")  # Canvas and browsers add these to a second upload


def matching(files: Mapping[str, bytes], pattern: str) -> list[File]:
    """By path or by bare name, in any letter case. Of files that share a name, the least deep counts.

    Failing that, `sum-2.s` passes for `sum.s`, and the highest number counts.
    """
    as_named = sorted(files, key=lambda path: (path.count("/"), path))
    latest_first = sorted(files, key=lambda path: (len(path), path.lower()), reverse=True)
    for spelt in (
        {path: path for path in as_named},
        {path: _COPY_MARK.sub("", path) for path in latest_first},
    ):
        found: dict[str, File] = {}
        for path, name in spelt.items():
            if fnmatchcase(name.lower() if "/" in pattern else _bare(name), pattern.lower()):
                found.setdefault(_bare(name), File(path, files[path]))
        if found:
            return list(found.values())
    return []


def program_files(spec: Spec, files: Mapping[str, bytes]) -> list[File]:
    """Those that the spec names; or else all sources but the included ones and the instructor's own."""
    supplied = {
        each.name.lower() for each in (*spec.includes, *(f for test in spec.tests for f in test.link))
    }
    own = [each for each in matching(files, "*") if supplied.isdisjoint(_spellings(each.name))]
    sources = [each for each in own if is_source(each.name)]
    texts = (each.data.replace(b"\0", b"").decode("utf-8-sig", "replace") for each in sources)  # UTF-16 too
    included = {_bare(name) for text in texts for name in _INCLUDE.findall(text)}
    usual = [each for each in sources if included.isdisjoint(_spellings(each.name))] or sources
    usual = usual or _saved_as_text(own) or list(filter(_is_object, own))
    chosen = [] if spec.sources else sorted(usual, key=lambda each: not _bare(each.name).startswith("main."))
    for pattern in spec.sources:
        found = matching(files, pattern) or (usual if len(usual) == len(spec.sources) == 1 else [])
        if not found:
            raise _missing(f"{pattern} is missing", files)
        chosen += [each for each in found if each not in chosen]
    if not chosen:
        raise _missing("no source file was handed in", files)
    return chosen


def passed_over(chosen: Iterable[File], files: Mapping[str, bytes]) -> Iterator[str]:
    """A note on each other version of a file that is built, as the student may have meant that one."""
    built = dict(chosen)
    by_name = {_spellings(name)[1]: name for name in built}
    for name, data in files.items():
        twin = by_name.get(_spellings(name)[1])
        if twin and name not in built and data != built[twin]:
            yield f"{twin} was built, not {name}"


def includer(supplied: Iterable[File], files: Mapping[str, bytes]) -> Includer:
    """Finds the instructor's files, and then the submission's. It never looks at the disk."""
    instructors = {each.name.lower(): each for each in supplied}

    def include(name: str, at: Span) -> Source:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(at.source.name), name.replace("\\", "/")))
        if path.startswith(("/", "../")) or ":" in path:
            raise Mistake(error("include-refused", f"`{name}` is outside the submission", at))
        found = instructors.get(_bare(name)) or (File(path, files[path]) if path in files else None)
        # A download has lost its folders.
        found = found or next(iter(matching(files, escape(_bare(name)))), None)
        if found is None:
            raise Mistake(error("include-missing", f"cannot find `{name}`", at, help="was it handed in?"))
        try:
            return decode_source(*found)
        except BuildError as failure:
            raise Mistake(failure.diagnostics[0].also(at, "included here")) from None

    return include


def _saved_as_text(files: list[File]) -> list[File]:
    """Notepad and TextEdit make `sum.s.txt` of `sum.s`."""
    stems = (File(posixpath.splitext(name)[0], data) for name, data in files if _bare(name).endswith(".txt"))
    return [each for each in stems if is_source(each.name)]


def _is_object(file: File) -> bool:
    return any(each.object_machine(*file) for each in machines.recognisers())


def _bare(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/")).lower()


def _spellings(path: str) -> tuple[str, str]:
    return _bare(path), _COPY_MARK.sub("", _bare(path))


def _missing(message: str, files: Mapping[str, bytes]) -> BuildError:
    names = [*islice(files, MAX_FILES_NAMED), *["…"] * (len(files) > MAX_FILES_NAMED)]
    return BuildError(error("missing-file", f"{message}; found {', '.join(names) or 'nothing'}"))
