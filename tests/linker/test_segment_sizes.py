"""A segment that claims more memory than its file holds. Offsets are those of the ELF specification."""

import struct

import pytest
from support.running import cli

E_PHOFF, P_FILESZ, P_MEMSZ = 28, 16, 20


@pytest.mark.parametrize(("zeros", "is_refused"), [(64 << 20, False), ((64 << 20) + 1, True)])
def test_read_only_zeros_have_a_limit(tmp_path, zeros, is_refused):
    (tmp_path / "p.s").write_text(".globl __start\n__start: li $v0, 4001\n li $a0, 0\n syscall\n")
    assert cli("ld", "p.s", "--dialect", "gnu", "-o", "p", cwd=tmp_path).status == 0
    data = bytearray((tmp_path / "p").read_bytes())
    (code,) = struct.unpack_from("<I", data, E_PHOFF)
    (size,) = struct.unpack_from("<I", data, code + P_FILESZ)
    struct.pack_into("<I", data, code + P_MEMSZ, size + zeros)
    (tmp_path / "p").write_bytes(data)
    done = cli("run", "p", cwd=tmp_path)
    assert (done.status != 0, "impossible size" in done.err) == (is_refused, is_refused)
