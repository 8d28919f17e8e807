/** Below the columns: what the program says on the left, and closer looks on the right. */

import type { Signal } from "@preact/signals";
import { Splitter } from "../chrome/Splitter";
import { Button } from "../chrome/widgets";
import { leftDock, rightDock } from "../state/layout";
import { problems } from "../state/running";
import { Console } from "./Console";
import { Instruction } from "./Instruction";
import { Memory, Watches } from "./Memory";
import { Problems } from "./Problems";
import { OpenTest, Tests } from "./Tests";

const LEFT = {
  console: ["Console", Console],
  problems: ["Problems", Problems],
  tests: ["Tests", Tests],
} as const;
const RIGHT = {
  instruction: ["Instruction", Instruction],
  memory: ["Memory", Memory],
  watches: ["Watch", Watches],
} as const;

function Tabs<Key extends string>(props: {
  of: Record<Key, readonly [string, unknown]>;
  chosen: Signal<Key | null> | Signal<Key>;
}) {
  return (
    <div class="tabs">
      {(Object.keys(props.of) as Key[]).map((key) => (
        <span class="tab" aria-current={key === props.chosen.value}>
          <button aria-pressed={key === props.chosen.value} onClick={() => (props.chosen.value = key)}>
            {props.of[key][0]}
            {key === "problems" && <ProblemCount />}
          </button>
        </span>
      ))}
    </div>
  );
}

function ProblemCount() {
  const counted = problems.value.filter((each) => each.severity !== "note");
  const worst = counted.some((each) => each.severity === "error") ? "error" : "warning";
  return counted.length ? <span class={`badge has-${worst}`}>{counted.length}</span> : null;
}

export function Dock() {
  const [leftTitle, Left] = LEFT[leftDock.value];
  const [rightTitle, Right] = rightDock.value ? RIGHT[rightDock.value] : [];
  return (
    <div class="dock">
      <section class="pane" aria-label={leftTitle}>
        <header>
          <Tabs of={LEFT} chosen={leftDock} />
          <OpenTest />
          <span class="spacer" />
          {!Right && <Tabs of={RIGHT} chosen={rightDock} />}
        </header>
        <Left />
      </section>
      {Right && (
        <>
          <Splitter />
          <section class="pane" aria-label={rightTitle}>
            <header>
              <Tabs of={RIGHT} chosen={rightDock} />
              <span class="spacer" />
              <Button icon="close" label={`Fold ${rightTitle}`} onClick={() => (rightDock.value = null)} />
            </header>
            <Right />
          </section>
        </>
      )}
    </div>
  );
}
