import random
import tomllib

import pytest
from support.running import cli

import stepdown
from stepdown import machines
from stepdown.machines.settings import Option
from stepdown.source.toml import read_toml
from stepdown.toolchain.project import calling_convention

COURSE = """\
version = 1
machine = "lc3"
dialect = "2"
strict = true
device-delay = 0x10

[devices]
F1 = "data/in.txt"
05 = "-"

[convention]
callee-saved = ["R1", "r2"]
stack-pointer = "R5"

[checks]
uninitialised = false
"""

# The instruction after the jump runs only with delay slots.
SLOT = "main: li $a0, 0\nj next\nli $a0, 1\nnext: li $v0, 1\nsyscall\nli $v0, 10\nsyscall\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "stepdown.toml").write_text(text, encoding, newline="\r\n")
        return stepdown.read_project(tmp_path / "stepdown.toml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_course_file_becomes_settings(read, tmp_path, encoding):
    settings = read(COURSE, encoding)
    assert (settings.machine, settings.dialect, settings.strict, settings.device_delay) == (
        "lc3",
        "2",
        True,
        16,
    )
    assert settings.devices == {0xF1: str(tmp_path / "data" / "in.txt"), 5: "-"}
    assert settings.checks == {"uninitialised": False}
    convention = calling_convention(machines.get("lc3"), settings)
    assert [each.name for each in convention.callee_saved] == ["R1", "R2"]
    assert (convention.stack_pointer.name, convention.return_address.name) == ("R5", "R7")


@pytest.mark.parametrize(
    ("old", "new", "place", "says"),
    [
        ("version = 1", "", "1:1", "version = 1"),
        ("version = 1", "version = 2", "1:11", "upgrade"),
        ('"lc3"', '"lc-3"', "2:11", "did you mean `lc3`?"),
        ('"lc3"', "lc3", "2:11", "needs quotes"),
        ('"lc3"', "“lc3”", "2:11", "curly"),
        ('"2"', '"spim"', "3:11", "2, 3"),
        ("strict", "stirct", "4:1", "did you mean `strict`?"),
        ("true", '"yes"', "4:10", "true or false"),
        ("true", "True", "4:10", "small letters"),
        ("0x10", "-1", "5:16", "between"),
        ("F1 =", "G1 =", "8:1", "device number"),
        ("data/in.txt", "../in.txt", "8:6", "outside"),
        ("data/in.txt", "/in.txt", "8:6", "outside"),
        ("data/in.txt", ".git/config", "8:6", "hidden"),
        ('"r2"', '"R9"', "12:23", "no register `R9`"),
        ("uninitialised", "uninitialized", "16:1", "did you mean `uninitialised`?"),
        ("[checks]", "[plugins]", "15:2", "not a key"),
        ("[checks]", "[options]", "16:1", "not a key"),
    ],
)
def test_a_mistake_is_reported_at_its_place(read, old, new, place, says):
    with pytest.raises(stepdown.BuildError) as failure:
        read(COURSE.replace(old, new))
    (diagnostic,) = failure.value.diagnostics
    assert str(diagnostic.span).endswith(f"stepdown.toml:{place}")
    assert says in stepdown.render(diagnostic).split("|\n")[0] + diagnostic.help


def test_a_link_does_not_lead_out_of_the_folder(read, tmp_path):
    (tmp_path / "data").symlink_to(tmp_path.parent)
    with pytest.raises(stepdown.BuildError, match="outside"):
        read(COURSE)


def test_the_nearest_file_applies_unless_the_command_line_differs(tmp_path):
    (tmp_path / "week1").mkdir()
    (tmp_path / "week1/p.s").write_text(SLOT)
    (tmp_path / "stepdown.toml").write_text("version = 1\ndelay-slots = true\n")
    flags = [[], ["--no-project"], ["--no-delay-slots"]]
    assert [cli("run", "p.s", *each, cwd=tmp_path / "week1").out for each in flags] == ["1", "0", "0"]


def test_another_machine_drops_what_the_file_says_of_its_own(tmp_path):
    (tmp_path / "p.s").write_text(SLOT)
    (tmp_path / "stepdown.toml").write_text(COURSE.replace("strict = true", ""))
    assert cli("run", "p.s", "-m", "mips", cwd=tmp_path).out == "0"


@pytest.mark.parametrize(
    ("default", "typed", "value"),
    [
        (False, "On", True),
        (True, "0", False),
        (0, "0x10", 16),
        (0, "x3000", 0x3000),
        (0, "010", 10),
        ("", 5, "5"),
    ],
)
def test_an_option_takes_its_defaults_type(default, typed, value):
    assert Option("name", default, "").parse(typed) == value


AWKWARD = '''\
version = 1 # a = [
text = """two "
lines \\""""
'odd.key' . inner = 'x # y'
when = 1979-05-27 07:32:00.5
[[test]]
points = 1.5
[[test]]
points = [ # ]
  [1, 2], { deep = -7 },
]
[test.files]
"a b" = true'''


def leaves(node):
    if isinstance(node.value, dict | list):
        for child in node.table().values() if isinstance(node.value, dict) else node.items():
            yield from leaves(child)
    else:
        yield node


def test_every_value_knows_its_place():
    root = read_toml(stepdown.Source("t.toml", AWKWARD), 1)
    assert [(node.span.line, node.span.text) for node in leaves(root)][2:] == [
        (4, "'x # y'"),
        (5, "1979-05-27 07:32:00.5"),
        (7, "1.5"),
        (10, "1"),
        (10, "2"),
        (10, "-7"),
        (13, "true"),
    ]


def test_places_stay_right_under_mutation():
    chance, accepted = random.Random(1), 0
    for _ in range(600):
        at = chance.randrange(len(AWKWARD))
        text = AWKWARD[:at] + chance.choice(["", *"\"'[]{}.,=#\n \\a"]) + AWKWARD[at + chance.randrange(3) :]
        try:
            root = read_toml(stepdown.Source("t.toml", text), 1)
        except stepdown.BuildError:
            continue
        accepted += 1
        for node in leaves(root):
            assert tomllib.loads(f"v = {node.span.text}")["v"] == node.value, text
    assert accepted > 50


def test_a_course_can_say_where_floats_are_passed(tmp_path):
    path = tmp_path / "stepdown.toml"
    path.write_text('version = 1\nmachine = "mips"\n[convention]\nfloat-arguments = ["$f0", "$f2"]\n')
    assert stepdown.read_project(path).convention == {"float_arguments": ("$f0", "$f2")}
