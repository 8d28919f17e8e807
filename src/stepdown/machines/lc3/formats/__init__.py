"""The files that LC-3 tools exchange. Each holds blocks: an origin, and the words that go there.

classic .obj    big-endian words, the origin first; one block and no header
lc3tools .obj   a header, then for each origin or word: value, is-origin, and a line of source
.hex, .bin      text, a word to a line, the origin first
.sym            the labels, beside a classic .obj
"""

import struct

from stepdown.tuples import NamedTuple

LC3TOOLS_VERSION = b"\x01\x01"
LC3TOOLS_RECORD = struct.Struct("<H?I")  # the last field is the length of the source line that follows


class Block(NamedTuple):
    origin: int
    words: list[int]
