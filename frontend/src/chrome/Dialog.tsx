/** Modal dialogs. One is open at a time, and a question may stand on top of it. */

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./widgets";

export const dialog = signal<"files" | "add" | "examples" | "settings" | "help" | null>(null);
const question = signal<{
  title: string;
  hint: string;
  initial: string;
  answer(text: string | null): void;
} | null>(null);

export function closeDialog() {
  dialog.value = null;
}

interface DialogProps {
  title: string;
  onClose?: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose = closeDialog, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = element.current;
    shown?.showModal();
    return () => shown?.close(); // which gives the focus back
  }, []);
  return (
    <dialog
      ref={element}
      aria-label={title}
      onCancel={onClose}
      onMouseDown={({ target }) => target === element.current && onClose()}
    >
      <header>
        <h2>{title}</h2>
        <Button icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="body">{children}</div>
    </dialog>
  );
}

/** Null if the user cancels. */
export function ask(title: string, hint: string, initial = "") {
  return new Promise<string | null>((answer) => {
    question.value = { title, hint, initial, answer };
  }).finally(() => (question.value = null));
}

export function Question() {
  const field = useRef<HTMLInputElement>(null);
  const asked = question.value;
  if (!asked) return null;
  return (
    <Dialog title={asked.title} onClose={() => asked.answer(null)}>
      <form
        class="question"
        onSubmit={(event) => {
          event.preventDefault();
          asked.answer(field.current?.value ?? "");
        }}
      >
        <input
          ref={field}
          aria-label={asked.title}
          defaultValue={asked.initial}
          spellcheck={false}
          autofocus
        />
        <button class="primary">OK</button>
        <p class="muted">{asked.hint}</p>
      </form>
    </Dialog>
  );
}
