"""The workbench's answers, with no server or browser."""

import json
import os
import time

import pytest
from support.running import ROOT

from stepdown.web.folder import MAX_EDITED_BYTES, Folder
from stepdown.web.workbench import RequestFailed, Workbench

STAGES = ["assembly", "pass1", "pass2", "object", "link", "loaded"]
VIEW = {
    "panes": ["registers", "stack", "memory", "load", "screens", "watches"],
    "columns": 4,
    "watches": ["$pc"],
}


class Page:
    def __init__(self):
        self.workbench = Workbench(Folder())
        self.console = []

    def ask(self, method, **parameters):
        answer = self.workbench.answer(method, {"folder": os.getcwd(), "view": VIEW, **parameters})
        answer = json.loads(json.dumps(answer))
        if isinstance(answer, dict):
            self.console = answer.get("console", self.console)
        return answer

    def build(self, files, **choices):
        return self.ask("build", program=program(files, choices)) | self.ask("stages", stages=STAGES)

    def start(self, files, **choices):
        return self.ask("start", program=program(files, choices))

    def run(self, **more):
        while (now := self.ask("move", move="continue", **more))["status"] == "running":
            more = {}
        return now


def program(files, choices):
    listed = [{"path": path, "role": "linked", "text": text} for path, text in files.items()]
    return {"files": listed, "choices": choices}


def rows(built, stage):
    return [
        (*map(str.strip, row["cells"]), *row["lines"])
        for each in built["tables"][stage]
        for row in each["rows"]
    ]


@pytest.fixture
def page(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    page = Page()
    yield page
    page.workbench.close()


# Files


@pytest.mark.parametrize(
    "path",
    ["../out.s", "sub/../../out.s", "{parent}/out.s", "C:out.s", "link.s", ".git/a.s", "a.py", "a\0.s", ""],
)
def test_no_path_leads_out_of_the_folder_or_to_another_kind_of_file(page, tmp_path, path):
    (tmp_path / "out.s").write_text("secret")
    os.symlink("../out.s", "link.s")
    path = path.format(parent=tmp_path)
    for method in ("read", "version", "save"):
        with pytest.raises(RequestFailed):
            page.ask(method, path=path, text="")
    assert not page.build({path: None})["isBuilt"]
    assert (tmp_path / "out.s").read_text() == "secret"
    assert page.ask("folder")["files"] == []


def test_an_include_or_a_device_cannot_leave_the_folder(page, tmp_path):
    (tmp_path / "out.s").write_text("nop")
    assert (
        page.build({"a.s": 'main: li $t0, 1\n.include "../out.s"'})["diagnostics"][0]["code"]
        == "include-refused"
    )
    page.start({"a.asm": "P START 0\n WD #5\nH J H\n END"}, devices="05=../out.s")
    assert page.run()["diagnostics"]
    assert (tmp_path / "out.s").read_text() == "nop"


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: text.encode("cp949"),
    ],
)
def test_a_file_is_saved_as_it_was_written(page, encode):
    with open("a.s", "wb") as file:
        file.write(encode("nop # 주석\n"))
    read = page.ask("read", path="a.s")
    assert page.ask("save", path="a.s", text=read["text"] + "nop\n", version=read["version"])
    with open("a.s", "rb") as file:
        assert file.read() == encode("nop # 주석\nnop\n")


def test_a_save_never_replaces_what_the_page_has_not_seen(page):
    first = page.ask("save", path="a.s", text="one")
    assert page.ask("save", path="a.s", text="a new file of that name") is None
    assert page.ask("save", path="a.s", text="two", version=first)
    assert page.ask("save", path="a.s", text="three", version=first) is None
    with pytest.raises(RequestFailed, match="no longer open"):
        page.ask("save", folder="/elsewhere", path="b.s", text="")
    with pytest.raises(RequestFailed, match="limit"):
        page.ask("save", path="b.s", text=" " * (MAX_EDITED_BYTES + 1))
    assert (page.ask("read", path="a.s")["text"], os.listdir()) == ("two", ["a.s"])


def test_a_private_file_stays_private(page):
    version = page.ask("save", path="a.s", text="one")
    os.chmod("a.s", 0o600)
    before = os.stat("a.s").st_mode
    assert page.ask("save", path="a.s", text="two", version=version)
    assert os.stat("a.s").st_mode == before


def test_the_project_file_decides_what_the_page_leaves_alone(page):
    page.ask("save", path="stepdown.toml", text='version = 1\nmachine = "lc3"\noptimise = 2\n')
    files = {"a.c": "int main(void) { return 0; }"}
    built = page.build(files)
    assert (built["machine"], built["settings"]["optimise"]) == ("lc3", 2)
    assert page.build(files, machine="mips")["machine"] == "mips"
    assert "whole number" in page.build(files, load_address="high")["diagnostics"][0]["message"]


# The way down. Codes are worked by hand from the instruction formats.

SIC = """\
P   START   0
    EXTREF  FAR
GO  LDA     =X'05'      A COMMENT
   +JSUB    FAR
    LTORG
Q   CSECT
    EXTDEF  FAR
FAR RSUB
    END     GO
"""


def test_every_stage_of_a_sic_program_points_back_at_its_line(page):
    built = page.build({"p.asm": SIC})
    assert rows(built, "pass1")[:3] == [
        ("0000", "+3", "GO LDA =X'05'", "p.asm:3"),
        ("0003", "+4", "+JSUB FAR", "p.asm:4"),
        ("0007", "+1", "=X'05'", "p.asm:3"),
    ]
    assert ("0003", "4B100000*", "+JSUB FAR", "p.asm:4") in rows(built, "pass2")
    assert ("T000000080320044B10000005", "p.asm:3", "p.asm:4", "p.asm:3") in rows(built, "object")
    assert ("M00000405+FAR", "p.asm:4") in rows(built, "object")
    assert rows(built, "link")[0][:4] == ("000004", "FAR", "100000", "100008")
    assert ("000003", "4B100008") in [row[:2] for row in rows(built, "loaded")]


def test_a_selection_is_explained_by_line_or_by_address(page):
    page.build({"a.s": "main: li $t0, 0x12345678\n add $t1, $t0, $t0\n"})
    assert [each["word"] for each in page.ask("explain", lines=["a.s:1"])] == ["3C011234", "34285678"]
    (add,) = page.ask("explain", lines=[], address=0x400008)
    assert [each["bits"] for each in add["fields"]] == [
        "000000",
        "01000",
        "01000",
        "01001",
        "00000",
        "100000",
    ]


@pytest.mark.parametrize(
    "path",
    [
        each
        for each in sorted(ROOT.glob("examples/*/*"))
        if each.with_suffix(".out") != each
        and each.with_suffix(".out").exists()
        and each.suffix in (".s", ".asm", ".c")
    ],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_every_pane_can_be_drawn_for_every_example_that_stands_alone(page, path):
    files = {path.name: path.read_text("utf-8")}
    built = page.build(files)
    if built["isBuilt"]:
        assert rows(built, "pass2") and rows(built, "loaded")
        page.start(files)
        assert 0 < page.ask("move", move="continue", steps=30)["steps"] <= 30
    else:
        assert {each["code"] for each in built["diagnostics"]} <= {"undefined-symbol", "undefined-name"}


# Running

DOUBLE = "main: li $v0, 5\n syscall\n add $a0, $v0, $v0\n li $v0, 1\n syscall\n li $v0, 10\n syscall\n"


def test_the_console_rewinds_with_its_input(page):
    page.start({"a.s": DOUBLE})
    assert page.run()["status"] == "waiting"
    assert page.run(input="21\n")["message"] == "Ended"
    assert page.console == [["input", "21\n"], ["output", "42"]]
    page.ask("seek", step=3)
    assert page.console == [["input", "21\n"]]
    assert page.ask("seek", step=0)["furthest"] == 7
    assert page.console == []


def test_breakpoints_stop_at_the_first_instruction_and_obey_conditions(page):
    page.start({"a.s": "main: li $t0, 0\nloop: addi $t0, $t0, 1\n j loop\n"})
    wanted = [
        {"file": "a.s", "line": line, "condition": when}
        for line, when in ((1, ""), (3, "$t0 == 5"), (2, "no"))
    ]
    (problem,) = page.ask("breakpoints", breakpoints=wanted)
    assert "a.s:2" in problem
    assert [page.run()["steps"] for _ in range(2)] == [0, 10]


def test_a_report_is_not_lost_between_two_slices(page, monkeypatch):
    monkeypatch.setattr("stepdown.web.run.SLICE_SECONDS", 0)
    files = {"a.s": "main: jal f\n li $v0, 10\n syscall\nf: li $s0, 1\n jr $ra\n"}
    page.ask("start", program=program(files, {}), checks=True)
    now = page.run()
    assert (now["message"], now["lines"][-1]) == ("Stopped by the checker", "a.s:5")


def test_a_sleeping_guest_does_not_hold_up_the_answer(page, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    page.start({"a.s": "main: li $a0, 30000\n li $v0, 32\n syscall\n nop\n nop\n"})
    for _ in range(2):
        now = page.ask("move", move="continue")
        assert (now["status"], now["steps"]) == ("running", 3)
    assert max(slept) < 0.1


def test_pointers_are_followed_into_the_heap(page):
    text = """#include <stdlib.h>
    struct node { int value; struct node *next; };
    int main(void) {
        struct node *list = 0;
        for (int i = 1; i <= 2; i++) {
            struct node *n = malloc(sizeof *n); n->value = i; n->next = list; list = n;
        }
        return list->value;
    }"""
    page.start({"a.c": text})
    page.ask("breakpoints", breakpoints=[{"file": "a.c", "line": 8}])
    nodes = [each["slots"] for each in page.run()["stack"] if each["title"].startswith("struct node")]
    assert [value["text"] for value, _ in nodes] == ["2", "1"]
    assert nodes[0][1]["pointsAt"] == nodes[1][0]["start"]
    page.ask("set", place=nodes[0][0]["place"], value="7")
    assert page.run()["message"] == "Ended with status 7"


def test_inside_the_c_library_the_line_shown_is_the_call(page):
    page.start({"a.c": "#include <stdio.h>\nint main(void) {\n  return getchar();\n}\n"})
    now = page.run()
    assert (now["status"], now["lines"][-1]) == ("waiting", "a.c:3")


def test_looking_at_memory_brings_no_page_in(page, monkeypatch):
    monkeypatch.setitem(VIEW, "panes", ["memory", "load"])
    now = page.start({"a.s": ".data\nx: .word 7\n.text\nmain: lw $t0, x\n nop\n"}, demand_paging=True)
    assert now["memory"]["rows"][0]["cells"][0] is None

    def pages(now):
        return [each for region in now["load"]["regions"] for each in region["pages"]]

    assert pages(page.ask("move", move="into")) == ["0x00400000"]
    now = page.ask("move", move="into")
    assert pages(now) == ["0x00400000", "0x10010000"]
    assert now["memory"]["rows"][0]["cells"][0]["text"] == "0x00000007"
    assert pages(page.ask("seek", step=0)) == []
