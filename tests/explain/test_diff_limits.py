"""The limits of `stepdown diff` in docs/explain.md, from both sides. The costly ones are scaled down."""

import pytest

from stepdown import Settings, Source
from stepdown.explain.diff import compare

EXIT = "li $v0, 10\nsyscall\n"


def mistake(source, yours, kind, partial=False):
    data = yours.encode() if isinstance(yours, str) else yours
    settings = Settings(machine="mips", dialect="mars")
    return compare([Source("a.s", source)], settings, "yours", data, kind, partial=partial).mistake


@pytest.mark.parametrize(
    ("limit", "text"),
    [(500_000, lambda n: "\n" * (n - 1) + "00000007\n"), (10_000, lambda n: "00000007".ljust(n))],
    ids=["lines", "width"],
)
def test_the_size_of_a_text(limit, text):
    source = f".data\n.word 7\n.text\nmain: {EXIT}"
    assert mistake(source, text(limit), "memory") is None
    assert mistake(source, text(limit + 1), "memory").code == "too-large"


@pytest.mark.parametrize(
    "image", [lambda n: b"\7\0\0\0" * n, lambda n: f"v2.0 raw\n{n - 1}*7 7\n"], ids=["binary", "text"]
)
def test_the_size_of_an_image(image, monkeypatch):
    monkeypatch.setattr("stepdown.explain.diff.images.MAX_IMAGE_BYTES", 4000)
    source = f".data\n.word 7:1000\n.text\nmain: {EXIT}"
    assert mistake(source, image(1000), "memory") is None
    assert mistake(source, image(1001), "memory").code == "too-large"


def test_steps_between_two_writes(monkeypatch):
    monkeypatch.setattr("stepdown.explain.diff.traces.MAX_SILENT_STEPS", 50)
    trace = "@00400000: $t0 <= 00000001\n@00400004: $t1 <= 00000002\n@{:08x}: $t2 <= 00000003\n"
    under, over = (
        mistake(
            "main: li $t0, 1\nli $t1, 2\n" + "nop\n" * (n - 1) + "li $t2, 3\n",
            trace.format(0x400004 + 4 * n),
            "trace",
            True,
        )
        for n in (50, 51)
    )
    assert under is None
    assert "limit of 50 steps" in over.message


def test_a_run_without_end_is_given_up(monkeypatch):
    monkeypatch.setattr("stepdown.explain.diff.final.MAX_SECONDS", 0.01)
    assert "within 0.01 seconds" in mistake("main: j main", "$t0 = 0\n", "final").message


def test_a_fault_is_not_called_a_lack_of_time():
    assert "seconds" not in mistake("main: lw $t0, 1($0)", "$t0 = 0\n", "final").message


def printer(size):
    """Writes that many bytes of its stack, 16 MiB at a time."""
    write = "li $a0, 1\nli $a1, 0x7d000000\nli $a2, {}\nli $v0, 15\nsyscall\n"
    return (
        "main: " + "".join(write.format(min(16 << 20, size - at)) for at in range(0, size, 16 << 20)) + EXIT
    )


def test_the_output_of_the_program():
    assert mistake(printer(64 << 20), "$a0 = 00000001\n", "final") is None
    assert "67,108,864 bytes" in mistake(printer((64 << 20) + 1), "$a0 = 00000001\n", "final").message
