"""The instructor's files and texts that a spec names."""

from __future__ import annotations

import os

from stepdown.grader.spec import File
from stepdown.source.diagnostics import BuildError
from stepdown.source.files import decode_source, read_file
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import encode_text
from stepdown.source.toml import Node

CONTENT_FORMS = ("file", "binary", "hex")


class Supplies:
    """`paths` holds each file that has been read."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.paths: dict[str, bytes] = {}

    def files(self, node: Node) -> tuple[File, ...]:
        return tuple(map(self.file, [node] if isinstance(node.value, str) else node.items()))

    def file(self, node: Node) -> File:
        """It is known by its bare name, so that no message to a student shows where it is kept."""
        path = os.path.normpath(os.path.join(self._folder, node.text().replace("\\", "/")))
        folder, name = os.path.split(path)
        if path not in self.paths:
            try:
                self.paths[path] = read_file(path)
            except BuildError as failure:
                others = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
                raise node.mistake(failure.diagnostics[0].message, did_you_mean(name, others)) from None
        return File(name, self.paths[path])

    def content(self, node: Node) -> bytes:
        """content = text | { file = name } | { binary = name } | { hex = digits }"""
        if not isinstance(node.value, dict):
            return encode_text(node.text())
        if len(node.value) != 1:
            raise node.mistake('give text, or one form such as { file = "input.txt" }')
        return next((self.form(each) for each in node.table(CONTENT_FORMS).values()), b"")

    def form(self, node: Node) -> bytes:
        """A text file gives the same however an editor saved it; a binary one is taken as it is."""
        try:
            if node.name == "hex":
                return bytes.fromhex(node.text())
            file = self.file(node)
            return file.data if node.name == "binary" else encode_text(decode_source(*file).text)
        except ValueError:
            raise node.mistake("`hex` is pairs of hexadecimal digits") from None
        except BuildError as failure:
            raise node.mistake(failure.diagnostics[0].message, "use `binary` in place of `file`") from None
