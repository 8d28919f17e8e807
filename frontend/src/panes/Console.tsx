/** The guest's console. Typing happens in place, after the last thing that it printed. */

import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic } from "../protocol";
import * as running from "../state/running";
import { Problem } from "./Problems";
import { typeset } from "./terminal";

const NONE: Diagnostic[] = [];
const KEYS: Record<string, string> = {
  Enter: "\n",
  Backspace: "\b",
  Escape: "\x1b",
  ArrowUp: "\x1b[A",
  ArrowDown: "\x1b[B",
  ArrowRight: "\x1b[C",
  ArrowLeft: "\x1b[D",
};

/** Give a key to the guest at once. Tab is left to the browser, as the way out. */
export function sendKey(event: KeyboardEvent) {
  const text = event.key.length === 1 ? event.key : KEYS[event.key];
  if (!text || event.metaKey || (event.ctrlKey && !event.altKey) || !running.hasBegun.value) return;
  event.preventDefault();
  running.type(text);
}

function runChecked() {
  running.checks.value = true;
  running.move("continue");
}

export function Console() {
  const box = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const follows = useRef(true);
  const runs = useComputed(() => typeset(running.transcript.value)).value;
  const wantsKeys = useComputed(() => running.snapshot.value?.wantsKeys).value;
  const isLive = useComputed(
    () => running.hasBegun.value && running.snapshot.value?.status !== "ended",
  ).value;
  const problems = running.isMoving.value ? NONE : running.runProblems.value;
  const canLookCloser =
    !running.checks.value && !running.test.value && problems.some((each) => each.severity === "error");

  useLayoutEffect(() => {
    if (!runs.length) follows.current = true;
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [runs, problems]);

  const wantsInput = running.isWaiting.value || running.isPolling.value;
  useLayoutEffect(() => {
    if (wantsInput && !document.activeElement?.closest(".screens")) field.current?.focus();
  }, [wantsInput]);

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    const input = event.currentTarget;
    const isEnd = event.ctrlKey && event.key === "d";
    follows.current = true;
    if (wantsKeys && !isEnd) return sendKey(event);
    if (!isEnd && (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing)) return;
    event.preventDefault();
    running.type(input.value + (isEnd ? "" : "\n"), isEnd);
    input.value = "";
  }

  /** Pasted lines are input as they stand; a one-line field would join them. */
  function onPaste(event: ClipboardEvent & { currentTarget: HTMLInputElement }) {
    const text = event.clipboardData?.getData("text").replace(/\r\n?/g, "\n") ?? "";
    const end = wantsKeys ? text.length : text.lastIndexOf("\n") + 1;
    if (!end) return;
    event.preventDefault();
    running.type(event.currentTarget.value + text.slice(0, end));
    event.currentTarget.value = text.slice(end);
  }

  return (
    <div
      class="console scrolls"
      ref={box}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
        (follows.current = scrollTop + clientHeight >= scrollHeight - 8)
      }
      onClick={() => getSelection()?.isCollapsed && field.current?.focus({ preventScroll: true })}
    >
      {!runs.length && !running.hasBegun.value && (
        <p class="empty">Press Run. What the program prints appears here, and here you type its input.</p>
      )}
      <pre role="log" aria-label="Console" aria-busy={running.isMoving.value && !running.isWaiting.value}>
        {runs.map(([text, style]) => (
          <span class={style}>{text}</span>
        ))}
        <input
          key="input"
          ref={field}
          hidden={!isLive}
          aria-label="Program input"
          placeholder={wantsInput ? (wantsKeys ? "press a key" : "type, then Enter") : ""}
          spellcheck={false}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
      </pre>
      {problems.map((each) => (
        <Problem {...each} />
      ))}
      {canLookCloser && <button onClick={runChecked}>Run again with Check, to look for the cause</button>}
    </div>
  );
}
