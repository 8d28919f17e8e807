/** Small parts that every pane uses. */

import type { ComponentChildren } from "preact";
import { tokens } from "../editor/tokens";

/** Strokes on a grid of 16. */
const ICONS = {
  run: "M4.5 2.8v10.4L13 8z",
  pause: "M5 3v10M11 3v10",
  into: "M8 2v7M5 6.3l3 3 3-3M8 13.3v.1",
  over: "M2.5 9a5.6 5.6 0 0 1 10.6-1.6M13.5 3.8v3.9H9.6M8 12.3v.1",
  out: "M8 9.5v-7M5 5.2l3-3 3 3M8 13.3v.1",
  back: "M13.5 9A5.6 5.6 0 0 0 2.9 7.4M2.5 3.8v3.9h3.9M8 12.3v.1",
  reverse: "M3.5 3.5v9M12.5 3.5v9L6 8z",
  reset: "M4 4h8v8H4z",
  plus: "M8 3.5v9M3.5 8h9",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  left: "M10 3.5L5.5 8l4.5 4.5",
  right: "M6 3.5L10.5 8 6 12.5",
  folder: "M2 4h4.2l1.4 1.6H14v7H2z",
  examples: "M8 4.5C6.5 3.3 4.5 3 2 3.2v9c2.5-.2 4.5.1 6 1.3 1.5-1.2 3.5-1.5 6-1.3v-9c-2.5-.2-4.5.1-6 1.3zv9",
  settings: "M2.5 5h5M11.5 5h2M2.5 11h2M8.5 11h5M9.5 3v4M6.5 9v4",
  theme: "M13.3 9.6A5.6 5.6 0 1 1 6.4 2.7a4.6 4.6 0 0 0 6.9 6.9z",
  help: "M5.5 5.7a2.5 2.5 0 1 1 3.7 2.2C8.4 8.4 8 8.8 8 9.8M8 12.8v.1",
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  /** What to write beside the icon, where there is room. */
  text?: string;
  shortcut?: string;
  disabled?: boolean;
  onClick: () => void;
}

export function Button({ icon, label, text, shortcut, ...rest }: ButtonProps) {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return (
    <button class="quiet" aria-label={label} aria-keyshortcuts={shortcut} title={title} {...rest}>
      <Icon name={icon} />
      {text && <span class="beside">{text}</span>}
    </button>
  );
}

interface SelectProps<T> {
  label: string;
  value: T;
  options: (readonly [T, string])[];
  onChange: (value: T) => void;
}

export function Select<T>({ label, value, options, onChange }: SelectProps<T>) {
  const chosen = options.findIndex(([each]) => each === value);
  return (
    <select
      aria-label={label}
      title={label}
      value={Math.max(0, chosen)}
      onChange={({ currentTarget }) => {
        const option = options[currentTarget.selectedIndex];
        if (option) onChange(option[0]);
      }}
    >
      {options.map(([, text], index) => (
        <option value={index}>{text}</option>
      ))}
    </select>
  );
}

/** A one-line field that acts when Enter is pressed. It is emptied unless it has a `value`. */
export function Entry(props: {
  label: string;
  hint?: string;
  value?: string;
  onEnter: (text: string) => void;
}) {
  return (
    <input
      key={props.value}
      aria-label={props.label}
      placeholder={props.hint ?? props.label}
      defaultValue={props.value}
      spellcheck={false}
      onKeyDown={({ key, currentTarget }) => {
        if (key !== "Enter") return;
        props.onEnter(currentTarget.value);
        if (props.value === undefined) currentTarget.value = "";
      }}
    />
  );
}

/** A message, in which `backquotes` mark code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Assembly({ text }: { text: string }) {
  return (
    <>
      {[...tokens(text)].map(([part, kind]) => (kind ? <span class={`token-${kind}`}>{part}</span> : part))}
    </>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function classes(flags: Record<string, unknown>) {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}
