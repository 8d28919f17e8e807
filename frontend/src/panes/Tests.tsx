/** Runs a grading spec on the program, and opens any of its tests in the debugger. */

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Empty, Prose, Select } from "../chrome/widgets";
import type { Graded } from "../protocol";
import { openTest, test } from "../state/running";
import { attempt } from "../state/tasks";
import { folder, mainTab, program, refreshFolder } from "../state/workspace";
import { call } from "../transport";
import { Problem } from "./Problems";

const chosen = signal("");
const isGrading = signal(false);
const results = signal<(Graded & { spec: string; of: unknown }) | null>(null);

mainTab.subscribe(() => (results.value = null));

async function grade(spec: string) {
  const of = program.value;
  isGrading.value = true;
  const graded = await call("grade", { program: of, spec }).finally(() => (isGrading.value = false));
  results.value = { ...graded, spec, of };
}

export function Tests() {
  useEffect(() => attempt(refreshFolder()), []);
  const specs = folder.value?.files.flatMap(({ path, kind }) => (kind === "spec" ? [path] : [])) ?? [];
  const spec = specs.includes(chosen.value) ? chosen.value : specs[0];
  const graded = results.value;
  if (!spec)
    return <Empty>Put a grading spec, a .toml file, in the opened folder to test your program here.</Empty>;
  return (
    <div class="tests scrolls">
      <div class="line">
        <Select
          label="Spec"
          value={spec}
          options={specs.map((each) => [each, each])}
          onChange={(s) => (chosen.value = s)}
        />
        <button disabled={isGrading.value} onClick={() => attempt(grade(spec))}>
          {isGrading.value ? "Testing…" : "Run tests"}
        </button>
        <b role="status">{graded?.score}</b>
        {graded && graded.of !== program.value && <span class="muted">before your last change</span>}
      </div>
      {graded?.diagnostics.map((each) => (
        <Problem {...each} />
      ))}
      {graded?.tests.map(({ name, isPassed, canOpen, points, details }) => (
        <details class="test" open={!isPassed}>
          <summary>
            <span class={`status ${isPassed ? "good" : "bad"}`}>{isPassed ? "passed" : "failed"}</span>
            <span>{name}</span>
            <span class="muted">{points}</span>
            {canOpen && (
              <button aria-label={`Debug ${name}`} onClick={() => openTest({ spec: graded.spec, name })}>
                Debug
              </button>
            )}
          </summary>
          {details.map(([title, text]) => (
            <div class="detail">
              <span class="muted">{title}</span>
              <pre>{title === "problem" ? <Prose text={text} /> : text}</pre>
            </div>
          ))}
        </details>
      ))}
    </div>
  );
}

export function OpenTest() {
  return (
    test.value && (
      <button class="chip fresh" title="Go back to ordinary runs" onClick={() => openTest(null)}>
        Test: {test.value.name} ✕
      </button>
    )
  );
}
