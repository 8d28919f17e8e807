"""What is fuzzed: for each reader, the good files to start from and the commands that read them.

Paths are in a scratch copy of `examples/`, which also has the test cases and the files of `seeds.toml`.
"""

from typing import NamedTuple


class Reader(NamedTuple):
    """In a command, `{file}` is the damaged file, `{stem}` is that without its last suffix, and `{folder}`
    holds it. `@{file}` stands for the words in the file, and `< {file}` makes it the standard input.
    """

    seeds: str
    commands: tuple[str, ...]
    may_loop: bool = False  # no step limit can be given, so a guest that runs on is no finding


class Target(NamedTuple):
    """The `make` commands make more seeds. The code in the `manual` pages lends its words to the damage."""

    readers: tuple[Reader, ...]
    make: tuple[str, ...] = ()
    manual: tuple[str, ...] = ()


LIMITS = "--max-steps 3000 --max-output 1M --engine python"
RUN = f"run {{file}} {LIMITS}"
READ_OBJECT = (RUN, "dump {file}", "ld {file} -o out --map -")
REPORTS = "--csv out.csv --json out.json --junit out.xml --html pages"
WORKBENCH = "workbench {file}"  # not a command: the file is a list of the page's requests
HTTP = "http {file}"  # nor is this: the file is one request, as the server gets it


def assembly(seeds: str, machine: str, *more: str) -> Target:
    commands = (RUN, f"{RUN} --check", "as {file} -o out --listing -", *more)
    return Target((Reader(seeds, tuple(f"{each} -m {machine}" for each in commands)),))


def built(machine: str, *sources: str) -> tuple[str, ...]:
    """Commands that make an object, an archive and a linked program of each source."""
    forms = ("as {0} -m {1} -o {2}.o", "ar rcs {2}.a {2}.o", "ld {2}.o -o {2}.out")
    return tuple(
        form.format(source, machine, f"made/{machine}{number}")
        for number, source in enumerate(sources)
        for form in forms
    )


def debugged(program: str, scripts: str) -> Reader:
    return Reader(scripts, (f"debug {program} --engine python < {{file}}",), may_loop=True)


def compared(program: str, name: str) -> tuple[str, ...]:
    """Commands that make right answers for `diff`."""
    run = f"run {program} --max-steps 30 --trace-file made/{name}"
    listing = f"as {program} -o made/{name}.obj --listing made/{name}.lst"
    return listing, f"{run}.steps --trace steps", f"{run}.writes --trace steps,writes"


def differed(program: str, name: str) -> Reader:
    forms = ("", "", "", "--partial", "--as final", "--as memory")
    return Reader(f"[dms]*/{name}.*[!dm]", tuple(f"diff {program} {{file}} {each}" for each in forms))


DIFFED = {
    "diff/sum.asm": "sum",
    "diff/count.asm": "count",
    "mips/sort.s": "sorted",
    "sic/copy_sections.asm": "linked",
}
COMPILE = ("-c", "-c -O2", "-S -m lc3", "-S -O2 -m sicxe")

TARGETS = {
    "mips": assembly("**/*.s", "mips", *(f"{RUN} --dialect {each}" for each in ("spim", "mars", "gnu"))),
    "lc3": assembly("**/lc3/**/*.asm", "lc3", f"{RUN} --dialect 2 --strict"),
    "sic": assembly("**/sic*/**/*.asm", "sicxe", f"{RUN} --dialect sictools"),
    "c": Target((Reader("**/*.c", tuple(f"cc {{file}} {each} -o out" for each in COMPILE)),)),
    "elf": Target(
        (Reader("made/*", READ_OBJECT),),
        (
            *built("mips", "mips/hello.s", "cases/mips/run/gnu_style.s"),
            "cc linking/shapes.c -shared -o made/shapes.so",
            "cc linking/shapes.c -c -o made/shapes.o",
        ),
    ),
    "objects": Target(
        (
            Reader("made/*[!dm]", READ_OBJECT),
            Reader("made/sic*[!da]", READ_OBJECT),
            Reader("made/*.sd", tuple(each.replace("{file}", "{stem}") for each in READ_OBJECT)),
            Reader("made/c*.sd", (f"run {{stem}} {LIMITS} --check", "debug {stem} -x seeds/any.gdb"), True),
            Reader("made/*.so", (f"run made/caller.obj -L made {LIMITS}", "ld linking/caller.asm {file}")),
            Reader("seeds/words.*", (*READ_OBJECT, f"run {{stem}}.hex {LIMITS}", "dump {stem}.bin")),
            Reader("**/*.map", ("ld --shared linking/counter.s --version-script {file} -o out",)),
        ),
        (
            *built("sicxe", "sic/copy_sections.asm", "cases/sicxe/run/float.asm", "sic/macros.asm"),
            *built("sic", "sic/hello.asm"),
            *built("lc3", "lc3/hello.asm", "lc3/numbers.asm", "cases/lc3/run/segments.asm"),
            "as sic/hello.asm -m sic --set records=masks -o made/sic-masks.obj",
            "as sic/proga.asm --set records=numbered -o made/sic-numbered.obj",
            "as lc3/hello.asm --set object-format=lc3tools -o made/lc3tools.obj",
            "cc seeds/small.c -m sicxe -o made/compiled.obj",
            "ld --shared linking/twice.asm -o made/libtwice.so",
            "ld linking/caller.asm -L made -l twice -o made/caller.obj",
        ),
    ),
    "debugger": Target(
        (
            debugged("mips/factorial.s", "seeds/mips*.gdb"),
            debugged("made/list", "seeds/c*.gdb"),
            debugged("lc3/interrupts.asm", "seeds/lc3.gdb"),
            debugged("sic/factorial.asm", "seeds/sic.gdb"),
        ),
        ("cc debugging/list.c -o made/list",),
        ("debugging.md",),
    ),
    "commands": Target(
        (
            Reader("seeds/*.lc3sim", ("lc3sim -s {file}", "lc3sim < {file}"), may_loop=True),
            Reader("seeds/*.spim", ("spim < {file}",), may_loop=True),
            Reader("seeds/explain*.words", ("explain @{file}",)),
            Reader("seeds/explain*.words", ("explain @{file}",)),
            Reader("seeds/command*.words", ("@{file}",), may_loop=True),
        ),
        ("lc3as lc3/hello.asm",),
        ("explain.md", "reference/mips.md", "reference/lc3.md", "reference/sicxe.md"),
    ),
    "settings": Target(
        (
            Reader("grading/*/*.toml", (f"grade {{file}} {{folder}}/submissions/right {REPORTS}",), True),
            Reader("grading/*/*.toml", ("grade {file} {folder}/submissions/wrong", "grade {file}"), True),
            Reader("seeds/*/stepdown.toml", (f"run {{folder}}/main.asm --check --profile {LIMITS}",)),
        ),
        manual=("grading-spec.md", "project-file.md"),
    ),
    "submissions": Target(
        (
            Reader("seeds/*.zip", (f"grade seeds/one-test.toml {{file}} {REPORTS}",)),
            Reader("seeds/*.zip", ("grade seeds/one-test.toml {file} --single --gradescope out.json",)),
            Reader("grading/[lms]*/submissions/[rw]*/*", ("grade {folder}/../../spec.toml {folder}",), True),
        )
    ),
    "diff": Target(
        tuple(differed(*each) for each in DIFFED.items()),
        tuple(command for each in DIFFED.items() for command in compared(*each)),
    ),
    "web": Target(
        (Reader("seeds/*.requests", (WORKBENCH,), may_loop=True), *[Reader("seeds/*.http", (HTTP,))] * 20),
        manual=("debugging.md",),
    ),
}
