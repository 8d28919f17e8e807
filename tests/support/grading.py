"""Grade source text against the body of one test."""

import textwrap

import stepdown


def spec_of(machine, text, folder=None, **files):
    """`files` are written beside the spec, with `_` in their names for `.`."""
    for name, content in files.items():
        (folder / name.replace("_", ".")).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    name = str(folder / "spec.toml") if folder else "spec.toml"
    return stepdown.read_spec(
        stepdown.Source(name, f'version = 1\nmachine = "{machine}"\n{textwrap.dedent(text)}')
    )


def work(program, student="kim"):
    """One file's text, or a dictionary of files."""
    files = program if isinstance(program, dict) else {"work.s": program}
    return stepdown.Submission(
        student, {k: v if isinstance(v, bytes) else v.encode() for k, v in files.items()}
    )


def verdict(machine, program, test, top="", folder=None, explain=False, **files):
    spec = spec_of(machine, f"{top}\n[[test]]\n{textwrap.dedent(test)}", folder, **files)
    return stepdown.grade(spec, work(program), explain=explain).tests[0]


def problems(*arguments, **options):
    return "\n".join(verdict(*arguments, **options).problems)


def lines(text):
    """Assembly on one line, with `;` between statements."""
    return "\n".join(text.split(";")) + "\n"
