/** What the browser remembers between visits. */

import { signal, type Signal } from "@preact/signals";
import { notice } from "./tasks";

export function recall<T>(key: string): T | null {
  return JSON.parse(localStorage.getItem(`stepdown.${key}`) ?? "null") as T | null;
}

export function remember(key: string, value: unknown) {
  try {
    if (value === null) localStorage.removeItem(`stepdown.${key}`);
    else localStorage.setItem(`stepdown.${key}`, JSON.stringify(value));
  } catch {
    notice.value = "The browser's storage is full, so it cannot keep unsaved edits.";
  }
}

export function remembered<T>(key: string, initial: T): Signal<T> {
  const stored = signal(recall<T>(key) ?? initial);
  stored.subscribe((value) => remember(key, value));
  return stored;
}
