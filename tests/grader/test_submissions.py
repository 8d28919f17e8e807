"""Whose files are whose. The names follow Canvas's content_zipper.rb and Moodle's downloader.php."""

import io
import unicodedata
import zipfile

import pytest

import stepdown


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def read(*paths, **options):
    return [each.read() for each in stepdown.find_submissions(paths, **options)]


def outline(submissions):
    return {
        " ".join(filter(None, [s.student, s.id, "late" * s.is_late])): sorted(s.files) for s in submissions
    }


def as_zip(folder, files):
    (folder / "all.zip").write_bytes(zipped(files))
    return folder / "all.zip"


def as_folder(folder, files):
    for name, content in files.items():
        (folder / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "all" / name).write_bytes(content)
    return folder / "all"


NESTED = zipped({"hw/a.s": b"", "hw/more.zip": zipped({"b.s": b""}), "__MACOSX/hw/._a.s": b""})
LAYOUTS = {
    "folders": (
        ["ann/a.s", "bo/src/b.s", "cy/report.pdf", "list.txt"],
        {"ann": ["a.s"], "bo": ["b.s"], "cy": ["report.pdf"]},
    ),
    "wrapped": (["hw1/ann/a.s", "hw1/bo/b.s"], {"ann": ["a.s"], "bo": ["b.s"]}),
    "zips": (
        ["ann.zip", "bo/work.zip", "cy.s"],
        {"ann": ["a.s", "b.s"], "bo": ["a.s", "b.s"], "cy": ["cy.s"]},
    ),
    "one student": (["main.s", "lib/util.s", ".git/x.s"], {"all": ["lib/util.s", "main.s"]}),
    "canvas": (
        [
            "김민수_101_9001_sum.s",
            "김민수_101_9002_lab_2_3_x.s",
            "leeann_LATE_102_9003_hw.zip",
            "leeann_103_9004_a.s",
            "bo_104_text.html",
        ],
        {
            "김민수 101": ["lab_2_3_x.s", "sum.s"],
            "leeann 102 late": ["a.s", "b.s"],
            "leeann 103": ["a.s"],
            "bo 104": ["bo_104_text.html"],
        },
    ),
    "canvas, anonymous": (
        ["anon_aB3x9_77_a.s", "LATE_anon_Zq1w2_78_a.s"],
        {"anon aB3x9": ["a.s"], "anon Zq1w2 late": ["a.s"]},
    ),
    "moodle": (
        [
            "김 민수_51_assignsubmission_file_/a.s",
            "Ann Lee_52_assignsubmission_file/x/a.s",
            "Ann Lee_52_assignsubmission_onlinetext/t.html",
        ],
        {"김 민수 51": ["a.s"], "Ann Lee 52": ["t.html", "x/a.s"]},
    ),
    "moodle, flat": (
        ["Ann Lee_52_assignsubmission_file_a_b.s", "Bo_53_assignsubmission_file_w.zip"],
        {"Ann Lee 52": ["a_b.s"], "Bo 53": ["a.s", "b.s"]},
    ),
    "decomposed": ([unicodedata.normalize("NFD", "한글/a.s"), "bo/a.s"], {"한글": ["a.s"], "bo": ["a.s"]}),
}


@pytest.mark.parametrize("pack", [as_zip, as_folder])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_download_is_split_by_student(layout, pack, tmp_path):
    names, students = LAYOUTS[layout]
    assert outline(read(pack(tmp_path, {name: NESTED * name.endswith(".zip") for name in names}))) == students


@pytest.mark.parametrize("encoding", ["cp949", "utf-8"])
def test_names_without_the_utf8_flag(encoding, tmp_path):
    name = "김민수".encode(encoding)
    (tmp_path / "c.zip").write_bytes(
        zipped({"Q" * len(name) + "/a.s": b"", "bo/a.s": b""}).replace(b"Q" * len(name), name)
    )
    assert {each.student for each in read(tmp_path / "c.zip")} == {"김민수", "bo"}


def test_files_are_students_unless_single(tmp_path):
    folder = as_folder(tmp_path, {"x/a.s": b"", "y/a.s": b"", "y/b.s": b""})
    assert outline(read(folder / "y/a.s", folder / "y/b.s")) == {"a": ["a.s"], "b": ["b.s"]}
    assert outline(read(folder / "y/a.s", folder / "y/b.s", single=True)) == {"a": ["a.s", "b.s"]}
    assert len(outline(read(folder / "x/a.s", folder / "y/a.s"))) == 2


def test_a_student_who_handed_in_nothing_is_listed(tmp_path):
    folder = as_folder(tmp_path, {"ann/a.s": b""})
    (folder / "bo").mkdir()
    assert outline(read(folder)) == {"ann": ["a.s"], "bo": []}


def test_an_archive_that_cannot_be_opened_keeps_its_student_and_the_order_is_by_name(tmp_path):
    found = read(as_folder(tmp_path, {"ann/a.s": b"", "cy.7z": b"", "Bo.tar.gz": b"", "di/a.rar": b""}))
    assert [each.student for each in found] == ["ann", "Bo", "cy", "di"]
    assert found[1].notes == ("Bo.tar.gz was not opened: only zip files are",)


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (lambda over: {"a.s": bytes((4 << 20) + over)}, 1),
        (
            lambda over: (
                {f"{n}.s": bytes(4 << 20) for n in range(3)}
                | {"y.s": bytes(2 << 20), "z.s": bytes((2 << 20) + over)}
            ),
            5,
        ),
        (lambda over: {f"{n}.s": b"" for n in range(1000 + over)}, 1000),
        (lambda over: {"in.zip": nested(2 + over), "a.s": b""}, 2),
    ],
)
def test_each_limit_on_a_submission_from_both_sides(files, count, tmp_path):
    under, over = (stepdown.read_submission(as_zip(tmp_path, files(each))) for each in (0, 1))
    assert (len(under.files), under.notes, len(over.notes)) == (count, (), 1)


def test_a_name_cannot_leave_its_folder(tmp_path):
    path = as_zip(tmp_path, {"ann/a.s": b"", "ann/../bo/a.s": b"ann's", "bo/a.s": b"bo's", "../up.s": b""})
    assert [each.files for each in read(path)] == [{"a.s": b""}, {"a.s": b"bo's"}]
    assert [each.name for each in tmp_path.iterdir()] == ["all.zip"]


def test_a_link_cannot_leave_its_folder(tmp_path):
    folder = as_folder(tmp_path, {"ann/a.s": b"", "bo/a.s": b"bo's"})
    (folder / "ann" / "b.s").symlink_to(folder / "bo" / "a.s")
    (folder / "ann" / "all").symlink_to(folder / "bo")
    assert outline(read(folder))["ann"] == ["a.s"]
    assert outline(read(folder / "ann")) == {"ann": ["a.s"]}


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else {"deep.s": b""})


@pytest.mark.parametrize(
    ("inner", "note"),
    [
        (lambda: zipped({"big.s": bytes(5 << 20)}), "big.s was left out"),
        (lambda: nested(5), "in.zip was left out"),
        (lambda: zipped({f"{n}.txt": b"x" for n in range(1001)}), "only 1,000 of the files"),
        (lambda: zipped({"b.s": b"x"}, zipfile.ZIP_BZIP2), "unusual"),
        (lambda: b"PK not a zip", "cannot unpack w.zip"),
    ],
)
def test_what_is_too_large_or_damaged_is_left_out_with_a_note(inner, note, tmp_path):
    ann, bo = read(as_zip(tmp_path, {"ann/a.s": b"", "ann/w.zip": inner(), "bo/a.s": b""}))
    assert note in ann.notes[0]
    assert "a.s" in ann.files
    assert not bo.notes


def test_a_damaged_download_is_an_error(tmp_path):
    (tmp_path / "c.zip").write_bytes(b"<html>")
    with pytest.raises(stepdown.BuildError, match="cannot unpack"):
        read(tmp_path / "c.zip")
