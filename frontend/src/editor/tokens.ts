/** Colours assembly language by the machine's vocabulary, for the editor and the panes alike. */

import { computed } from "@preact/signals";
import { vocabulary } from "../state/building";

export type TokenKind = "comment" | "string" | "number" | "instruction" | "directive" | "register" | "label";

export const WORD = /[+.$]?[A-Za-z_$][\w.$]*|\$\d+/;

const STARTS_WORD = new RegExp(`^(?:${WORD.source})`);
const STRING = /^(?:"(?:\\.|[^"\\])*"?|[CXFcxf]?'(?:\\.|[^'\\])*'?)/;
const NUMBER = /^(?:#?-?\d\w*(?:\.\d+)?|x[\dA-Fa-f]{2,}\b)/;

export const words = computed(() => new Map(vocabulary.value.words.map((w) => [w.name.toLowerCase(), w])));

/** Where a dot starts a comment, the book needs none after the operand: a wide gap is enough. */
function isAfterOperand(before: string) {
  const [, operation = "", operand = ""] = /^\S*\s+(\S+)\s(.*)$/.exec(before) ?? [];
  const word = words.value.get(operation.toLowerCase());
  if (!word || !/(\s\s|\t)$/.test(before)) return false;
  return /[\w'*)]\s+$/.test(operand) || word.forms.every((form) => form === word.name);
}

/** The length and kind of the token that starts at `start`. */
export function tokenAt(line: string, start: number): [number, TokenKind | null] {
  const rest = line.slice(start, start + 1000);
  const { comment } = vocabulary.value;
  const isGlued = comment === "." && /\S/.test(line[start - 1] ?? " ");
  if (rest.startsWith(comment) && !isGlued) return [line.length - start, "comment"];
  if (comment === "." && isAfterOperand(line.slice(0, start))) return [line.length - start, "comment"];
  const string = STRING.exec(rest)?.[0];
  if (string) return [string.length, "string"];
  const number = NUMBER.exec(rest)?.[0];
  if (number) return [number.length, "number"];
  const word = STARTS_WORD.exec(rest)?.[0];
  if (!word) return [/^\s+/.exec(rest)?.[0].length ?? 1, null];
  if (rest[word.length] === ":") return [word.length, "label"];
  const kind = words.value.get(word.toLowerCase())?.kind;
  return [word.length, kind ?? (word[0] === "." && word[1] !== "L" ? "directive" : start ? null : "label")];
}

export function* tokens(line: string): Generator<[string, TokenKind | null]> {
  for (let start = 0; start < line.length;) {
    const [length, kind] = tokenAt(line, start);
    yield [line.slice(start, (start += length)), kind];
  }
}
