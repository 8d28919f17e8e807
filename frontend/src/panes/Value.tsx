/** A value in a register or in memory, and the menu that changes it or asks who wrote it. */

import { signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, Entry, Prose } from "../chrome/widgets";
import type { Held, LastWrite } from "../protocol";
import { rightDock } from "../state/layout";
import { isBroken, lastWrite, memoryAddress, seek, setValue } from "../state/running";
import { select } from "../state/selection";
import { attempt } from "../state/tasks";
import { call } from "../transport";

const opened = signal<{ held: Held; anchor: HTMLElement } | null>(null);

export function Value({ held }: { held: Held }) {
  return (
    <button
      class={classes({ value: true, changed: held.isChanged })}
      aria-label={`${held.name || "word"} = ${held.text}${held.isChanged ? ", changed" : ""}`}
      aria-haspopup="dialog"
      title={held.text}
      disabled={isBroken.value}
      onClick={({ currentTarget }) => (opened.value = { held, anchor: currentTarget })}
    >
      {held.text}
    </button>
  );
}

export function ValueMenu() {
  return opened.value && <Menu key={opened.value} {...opened.value} />;
}

function Menu({ held: { name, text, place }, anchor }: { held: Held; anchor: HTMLElement }) {
  const box = useRef<HTMLDivElement>(null);
  const answer = useSignal<LastWrite | null>(null);
  const isSearching = useRef(false);
  const say = (text: string) => (answer.value = { text, step: null, line: null });
  const close = () => box.current?.hidePopover();

  useLayoutEffect(() => {
    box.current?.showPopover();
    box.current?.querySelector("input")?.select();
    return () => void (isSearching.current && attempt(call("interrupt")));
  }, []);

  async function ask() {
    say("Searching the past…");
    isSearching.current = true;
    answer.value = await lastWrite(place).finally(() => (isSearching.current = false));
    if (answer.value.line) select([answer.value.line], "value");
  }

  function showMemory() {
    memoryAddress.value = /^(0x|x)?[\da-f]+$/i.test(text) ? text : place.expression;
    rightDock.value = "memory";
    close();
  }

  const { left, top, bottom } = anchor.getBoundingClientRect();
  const side =
    bottom < innerHeight * 0.6 ? { top: `${bottom + 4}px` } : { bottom: `${innerHeight - top + 4}px` };
  const step = answer.value?.step ?? null;
  return (
    <div
      ref={box}
      class="value-menu"
      popover="auto"
      role="dialog"
      aria-label={name || "Value"}
      style={{ left: `min(${left}px, 100vw - 21rem)`, ...side }}
      onToggle={({ newState }) =>
        newState === "closed" && opened.value?.anchor === anchor && (opened.value = null)
      }
    >
      <label>
        <span>{name || "word"} =</span>
        <Entry
          label="New value"
          value={text.replace(/ [(<'"].*/, "")}
          onEnter={(value) =>
            void setValue(place, value).then(close, (problem: Error) => say(problem.message))
          }
        />
      </label>
      <div class="line">
        <button onClick={() => void ask().catch((problem: Error) => say(problem.message))}>
          Who wrote this?
        </button>
        <button onClick={showMemory}>Follow as an address</button>
      </div>
      <p aria-live="polite">{answer.value && <Prose text={answer.value.text} />}</p>
      {step !== null && (
        <button
          class="primary"
          onClick={() => {
            seek(step);
            close();
          }}
        >
          Go back to then
        </button>
      )}
    </div>
  );
}
