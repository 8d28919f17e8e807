"""Each limit that the manual states, from both sides."""

import pytest
from support.debugging import EXAMPLES
from support.running import cli

FACTORIAL = EXAMPLES / "mips/factorial.s"


def outcome(command, cwd=None):
    return cli("debug", FACTORIAL, "--batch", "--no-check", "-ex", command, **({"cwd": cwd} if cwd else {}))


@pytest.mark.parametrize(
    ("under", "over", "message"),
    [
        ("print " + "-" * 199 + "1", "print " + "-" * 200 + "1", "at most 200"),
        ("print " + "(" * 99 + "1" + ")" * 99, "print " + "(" * 100 + "1" + ")" * 100, "at most 200"),
        ("watch *(char *)0x10010000@1048576", "watch *(char *)0x10010000@1048577", "1,048,576"),
        ("x/2b 0x10010000", "x/65537b 0x10010000", "65,536"),
    ],
    ids=["tokens", "brackets", "watch", "x"],
)
def test_a_command(under, over, message):
    assert outcome(under).status == 0
    assert message in outcome(over).err


def test_scripts_nest_ten_deep(tmp_path):
    for number in range(10):
        (tmp_path / f"{number}").write_text(f"source {number + 1}")
    (tmp_path / "10").write_text("echo deep")
    assert outcome("source 1", tmp_path).out.endswith("deep\n")
    assert "at most 10 deep" in outcome("source 0", tmp_path).err
