"""What Gradescope and Classroom 50 read: one student's results, and Gradescope's autograder zip."""

from __future__ import annotations

import io
import json
import os
import re
import shlex
import zipfile
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import requires
from pathlib import Path

import stepdown
from stepdown.grader.reports import concealed, spelt_out
from stepdown.grader.reports.text import Command, details
from stepdown.grader.results import Grade, Verdict
from stepdown.grader.spec import Spec
from stepdown.source.files import read_file

_UNIX = 3  # as a zip file names the system whose permissions it holds

_CLASSROOM_VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
    "review": "REVIEW_URL",
}

_SETUP = """\
#!/bin/sh
# The base image's Python is too old, so uv brings a newer one.
set -e
apt-get update
apt-get install -y python3-venv
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
/opt/uv/bin/uv venv --python 3.12 /opt/stepdown
/opt/uv/bin/uv pip install --python /opt/stepdown/bin/python -r /autograder/source/requirements.txt
# A fault shows now, and not at the first submission. What this compiles stays in the image.
cd /autograder/source
/opt/stepdown/bin/python -m compileall -q stepdown
/opt/stepdown/bin/python -m stepdown grade {spec}
"""

_RUN = """\
#!/bin/sh
cd /autograder/source || exit
exec /opt/stepdown/bin/python -m stepdown grade {spec} /autograder/submission \\
    --single --gradescope /autograder/results/results.json
"""


def gradescope_results(grade: Grade, command: Command) -> str:
    """Gradescope itself keeps hidden tests from students. Its default format would render HTML."""

    def entry(number: int, test: Verdict) -> dict[str, object]:
        is_told = test.passed or test.problems == (grade.problem,)
        return {
            "name": spelt_out(test.name),
            "number": str(number),
            "score": test.score,
            "max_score": test.points,
            "status": "passed" if test.passed else "failed",
            "output": "" if is_told else details(test, command(grade, test)),
            "visibility": "hidden" if test.is_hidden else "visible",
        }

    results = {
        "score": grade.score,
        "output": spelt_out(grade.log or grade.problem),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "stdout_visibility": "hidden",
        "tests": [entry(*each) for each in enumerate(grade.tests, 1)],
    }
    return json.dumps(results, indent=1) + "\n"


def classroom_result(grade: Grade, environment: Mapping[str, str]) -> str:
    """Its scores are whole numbers."""
    tests = concealed(grade).tests
    result = {
        "schema": "classroom50/result/v1",
        **{field: environment.get(name, "") for field, name in _CLASSROOM_VARIABLES.items()},
        "datetime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": sum(round(each.score) for each in tests),
        "max-score": sum(round(each.points) for each in tests),
        "tests": [
            {
                "test-name": each.name,
                "passed": each.passed,
                "score": round(each.score),
                "max-score": round(each.points),
            }
            for each in tests
        ],
    }
    return json.dumps(result, indent=1) + "\n"


def autograder_zip(spec: Spec) -> bytes:
    """The spec, its files and this very stepdown, so that Gradescope's verdicts are the instructor's."""
    paths = [os.path.abspath(each) for each in spec.paths]
    root = os.path.commonpath([os.path.dirname(each) for each in paths])
    names = [f"assignment/{Path(each).relative_to(root).as_posix()}" for each in paths]
    package = Path(stepdown.__file__).parent
    own = (each for each in sorted(package.rglob("*")) if each.is_file() and each.suffix != ".pyc")
    needed = (each for each in requires("stepdown") or () if not re.search(r"extra *==", each))
    scripts = {"setup.sh": _SETUP, "run_autograder": _RUN}
    files = {
        **{name: text.format(spec=shlex.quote(names[0])).encode() for name, text in scripts.items()},
        "requirements.txt": "".join(f"{each}\n" for each in needed).encode(),
        **{name: read_file(path) for name, path in zip(names, paths, strict=True)},
        **{each.relative_to(package.parent).as_posix(): read_file(str(each)) for each in own},
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            info.create_system = _UNIX
            info.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
