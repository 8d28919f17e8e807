"""A file saved another way gives the same result, whether it is a source or an object file in text."""

import pytest
from support.running import ROOT, cli

# An example, what it is first assembled to if anything, and what begins a comment in that.
FILES = [
    ("mips/hello.s", "", "#"),
    ("lc3/hello.asm", "", ";"),
    ("sic/hello.asm", "", "."),
    ("lc3/hello.asm", ".hex", ";"),
    ("lc3/hello.asm", ".bin", ";"),
    ("sic/hello.asm", ".obj", "."),
]
WAYS = {
    "Windows line ends": lambda text, comment: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text, comment: text.replace("\n", "\r").encode(),
    "no last line end": lambda text, comment: text.rstrip().encode(),
    "Ctrl-Z": lambda text, comment: text.encode() + b"\x1a",
    "byte-order mark": lambda text, comment: text.encode("utf-8-sig"),
    "UTF-16": lambda text, comment: text.encode("utf-16"),
    "CP949": lambda text, comment: f"{comment} 한글 주석\n{text}".encode("cp949"),
    "Shift JIS": lambda text, comment: f"{comment} 表ソ能\n{text}".encode("cp932"),
    "no-break spaces": lambda text, comment: text.replace("    ", "\xa0   ").encode(),
    "no-break spaces in Windows-1252": lambda text, comment: text.replace("    ", "\xa0   ").encode("cp1252"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("example", "suffix", "comment"), FILES)
def test_it_still_says_hello(tmp_path, example, suffix, comment, way):
    original = ROOT / "examples" / example
    if suffix:
        cli("as", original, "-o", tmp_path / f"made{suffix}")
        original = tmp_path / f"made{suffix}"
    saved = tmp_path / "ö d[1]#" / original.name.upper()
    saved.parent.mkdir()
    saved.write_bytes(WAYS[way](original.read_text(), comment))
    done = cli("run", saved, "--max-steps", 10_000)
    assert (done.status, done.out) == (0, "Hello, world!\n"), done.err
