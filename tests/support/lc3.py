"""Short ways to assemble and run scraps of LC-3 code. `|` stands for a new line."""

import struct

from support import running


def program(body, origin="x3000"):
    return f".ORIG {origin}\n" + body.replace("|", "\n") + "\n.END\n"


def words_of(built):
    data = b"".join(each.data.ljust(2 * each.section.size, b"\0") for each in built.image.sections)
    return list(struct.unpack(f"<{len(data) // 2}H", data))


def words(body, **settings):
    return words_of(running.build(program(body), "lc3", **settings))


def run(body, *more, **options):
    """Run `body` from x3000, with any more files."""
    return running.run([program(body), *more], "lc3", **options)


def registers(result):
    return result.process.registers[:8]


def codes(diagnostics):
    return [each.code for each in diagnostics]
