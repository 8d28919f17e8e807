/** Frames as boxes of labelled slots, high addresses at the top, with an arrow for each pointer. */

import { useEffect, useRef } from "preact/hooks";
import { classes } from "../chrome/widgets";
import type { Frame, Slot } from "../protocol";
import { rem } from "../state/layout";
import { snapshot } from "../state/running";
import { parseKey, select } from "../state/selection";
import { Value } from "./Value";

// In rem. The arrows are placed by these, so the boxes are given the same heights.
const [ROW, TITLE, GAP] = [1.375, 1.625, 0.5];
const LANES = 5;

function arrows(frames: Frame[]) {
  let y = 0;
  const rows: { slot: Slot; y: number }[] = [];
  for (const { slots } of frames) {
    rows.push(...slots.map((slot, index) => ({ slot, y: y + TITLE + (index + 0.5) * ROW })));
    y += TITLE + slots.length * ROW + GAP;
  }
  const pairs = rows.flatMap(({ slot: { pointsAt }, y }) => {
    const target = rows.find(
      ({ slot }) => pointsAt !== null && slot.start <= pointsAt && pointsAt < slot.end,
    );
    return target && target.y !== y ? [{ from: y * rem(), to: target.y * rem() }] : [];
  });
  return pairs.sort((a, b) => Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
}

export function Stack() {
  const frames = snapshot.value?.stack ?? [];
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    [...(box.current?.querySelectorAll(".frame.call") ?? [])].at(-1)?.scrollIntoView({ block: "nearest" });
  }, [frames.length]);
  return (
    <div class="stack scrolls" ref={box}>
      <div class="frames" style={{ "--row": `${ROW}rem`, "--title": `${TITLE}rem`, "--gap": `${GAP}rem` }}>
        {frames.map(({ title, line, slots }) => (
          <section class={classes({ frame: true, call: line })} aria-label={title}>
            <h3>
              <span>{title}</span>
              {line && (
                <button class="link" onClick={() => select([line], "stack")}>
                  line {parseKey(line).line}
                </button>
              )}
            </h3>
            {slots.map((slot) => (
              <div class={classes({ slot: true, unnamed: !slot.name })}>
                <span class="cell-address" title={slot.address}>
                  {slot.marks.length ? (
                    <b>{slot.marks.join(" ")}</b>
                  ) : slot.start < 0 ? (
                    "reg"
                  ) : (
                    slot.address.slice(-4)
                  )}
                </span>
                <span class="name">{slot.name}</span>
                <Value held={slot} />
              </div>
            ))}
          </section>
        ))}
        <svg class="arrows" aria-hidden="true">
          {arrows(frames).map(({ from, to }, index) => {
            const [reach, turn] = [14 + 6 * (index % LANES), 6 * Math.sign(to - from)];
            const bend = `H${reach - 6} q6 0 6 ${turn} V${to - turn} q0 ${turn} -6 ${turn}`;
            return (
              <g class={`band-${index % LANES}`}>
                <circle cy={from} r={3} />
                <path d={`M0 ${from} ${bend} H2 m5 -4 l-5 4 l5 4`} />
              </g>
            );
          })}
        </svg>
      </div>
    </div>
  );
}
