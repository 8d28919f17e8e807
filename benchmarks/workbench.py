"""How quickly the workbench answers, timed inside Chromium from the key to the painted page.

Run it as `python benchmarks/workbench.py`. It needs the bundled page, Chromium and the `dev` extra.
"""

import statistics
import sys
import tempfile
from itertools import cycle
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.browser import Bench, chromium, serving

ROUNDS = 15
DIGITS = cycle("23")

# Milliseconds from the next key until the element's text has changed and a frame has been painted.
STOPWATCH = """selector => {
    const element = document.querySelector(selector), before = element.textContent;
    window.lap = new Promise(done => addEventListener("keydown", key => {
        new MutationObserver((_, observer) => {
            if (element.textContent === before) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - key.timeStamp)));
        }).observe(element, {subtree: true, childList: true, characterData: true});
    }, {once: true, capture: true}));
}"""

LONGEST_FRAME = """() => new Promise(done => {
    let start = performance.now(), last = start, longest = 0;
    requestAnimationFrame(function frame(now) {
        longest = Math.max(longest, now - last);
        (last = now) - start < 3000 ? requestAnimationFrame(frame) : done(longest);
    });
})"""

ROUTINE = """int f{0}(int *v, int n)
{{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i] * {0};
    return sum;
}}
"""


def assembly(lines):
    body = (f"L{n}: addi $t0, $t0, {n}\n  lw $t1, word\n  bltz $t1, L{n}\n" for n in range(lines // 3))
    return f"main: li $t2, 1\n{''.join(body)}.data\nword: .word 0\n"


def c(lines):
    body = "".join(ROUTINE.format(n) for n in range(lines // ROUTINE.count("\n")))
    return f'int main(void) {{ int printf(const char *, ...); return printf("%d",\n1\n); }}\n{body}'


FILES = {
    "short.s": assembly(300),
    "long.s": assembly(10_000),
    "short.c": c(300),
    "printer.s": "main: addi $a0, $a0, 1\n li $v0, 1\n syscall\n j main\n",
}


def timed(bench, key, selector):
    bench.page.evaluate(STOPWATCH, selector)
    bench.page.keyboard.press(key)
    return bench.page.evaluate("lap")


def typing(bench, path, line, selector, rounds=ROUNDS):
    """Replace the digit at the end of a line, again and again."""
    bench.open_file(path)
    bench.pane("Pass 2").get_by_text(path).first.wait_for()
    bench.editor.press("Control+Home")
    for key in ["ArrowDown"] * (line - 1) + ["End"]:
        bench.page.keyboard.press(key)
    times = []
    for _ in range(rounds):
        bench.page.keyboard.press("Shift+ArrowLeft")
        times.append(timed(bench, next(DIGITS), selector))
    return times


def measure(bench):
    bench.editor.wait_for()  # until then, the buttons may move
    bench.press("Pass 2", "Loaded")
    yield "key to panes, 300 lines of assembly", 150, typing(bench, "short.s", 1, ".pane-pass2")
    yield "key to panes, 300 lines of C", 500, typing(bench, "short.c", 2, ".pane-pass2")
    yield "key to panes, 10,000 lines", None, typing(bench, "long.s", 1, ".pane-pass2", 3)
    yield "key to editor, 10,000 lines", None, typing(bench, "long.s", 1, ".cm-content")
    bench.open_file("short.s")
    bench.press("Pass 2", "Registers", "Stack", "Memory", "Step")
    bench.status.get_by_text("Paused").wait_for()
    yield "step", 50, [timed(bench, "F7", ".registers") for _ in range(ROUNDS)]
    yield "step back", None, [timed(bench, "Shift+F7", ".registers") for _ in range(ROUNDS)]
    bench.open_file("printer.s")
    bench.press("Run")
    yield "longest frame of an endless printer", None, [bench.page.evaluate(LONGEST_FRAME)]
    yield "pause it", None, [timed(bench, "Control+Enter", "footer .status")]


def main():
    with tempfile.TemporaryDirectory() as folder, serving(folder) as address, chromium() as browser:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(address)
        print(f"{'milliseconds':<40}{'least':>7}{'median':>8}{'most':>7}{'target':>8}")
        for name, target, times in measure(Bench(page)):
            figures = f"{min(times):7.0f}{statistics.median(times):8.0f}{max(times):7.0f}"
            print(f"{name:<40}{figures}{target or '':>8}", flush=True)


if __name__ == "__main__":
    main()
