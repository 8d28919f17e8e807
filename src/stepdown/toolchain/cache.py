"""A folder of things that stepdown built for itself. Losing it, or being unable to write it, only costs time.

An entry counts only if its checksum holds and this user wrote it, so nobody can plant code in a
shared folder. Every new version of stepdown leaves the last one's entries behind, so the oldest go
when there are too many.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache
from hashlib import sha256

from stepdown.source.diagnostics import BuildError
from stepdown.source.files import read_file
from stepdown.source.text import encode_text

MAX_ENTRIES = 5000  # the whole library, for every target, is under 2,500
_DIGEST_BYTES = sha256().digest_size
_ENTRY_NAME = r"[0-9a-f]{32}(\.[0-9a-f]{16})?"


def folder() -> str:
    if chosen := os.environ.get("STEPDOWN_CACHE"):
        return chosen
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return os.path.join(base or os.path.expanduser(os.path.join("~", ".cache")), "stepdown")


def load(key: str) -> bytes | None:
    path = _path(key)
    with suppress(OSError, BuildError):
        status = os.lstat(path)
        if os.path.isfile(path) and (
            os.name == "nt" or (status.st_uid == _user() and not status.st_mode & 0o022)
        ):
            entry = read_file(path)
            digest, data = entry[:_DIGEST_BYTES], entry[_DIGEST_BYTES:]
            return data if digest == _digest(key, data) else None
    return None


def store(key: str, data: bytes) -> None:
    """Renaming a finished file into place follows no link, and shows no other run half an entry."""
    path = _path(key)
    draft = f"{path}.{os.urandom(8).hex()}"
    with suppress(OSError):
        os.makedirs(folder(), exist_ok=True)
        _trim(folder())
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o644)) as file:
                file.write(_digest(key, data) + data)
            os.replace(draft, path)
        except OSError:
            os.unlink(draft)


@cache
def _trim(path: str) -> None:
    """Once to a process. The folder may hold other files, so only this user's entries are removed."""
    with os.scandir(path) as listing:
        entries = [each for each in listing if re.fullmatch(_ENTRY_NAME, each.name)]
    if len(entries) > MAX_ENTRIES:
        with suppress(OSError):  # another run is at the same work
            ours = [each for each in entries if each.stat(follow_symlinks=False).st_uid == _user()]
            ours.sort(key=lambda each: each.stat(follow_symlinks=False).st_mtime)
            for each in ours[: -MAX_ENTRIES // 2]:
                os.unlink(each)


def _user() -> int:
    """On Windows the folder itself is private."""
    return os.getuid() if os.name != "nt" else 0


def _path(key: str) -> str:
    return os.path.join(folder(), sha256(encode_text(f"{_user()} {key}")).hexdigest()[:32])


def _digest(key: str, data: bytes) -> bytes:
    return sha256(encode_text(key) + data).digest()
