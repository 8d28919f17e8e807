/**
 * Just enough of a terminal for games: colours, clearing and moving the cursor.
 *
 * The result is runs of plain text. Any other control sequence is dropped.
 */

import type { Stream } from "../protocol";

type Cell = [character: string, style: string];

const SCREEN_ROWS = 40;
const MAX_COLUMN = 500;
const PIECE = /\x1b\[([\d;?]*)([@-~])|[^\x00-\x08\x0b-\x1f]+|[^]/g;
const CONTROL = /[\x00-\x08\x0b-\x1f]/;

class Terminal {
  lines: Cell[][] = [[]];
  private row = 0;
  private column = 0;
  private top = 0; // where the screen starts, under what has scrolled away
  private ink = "";
  private paper = "";

  write(text: string, stream: Stream) {
    for (const [piece, numbers, command] of text.matchAll(PIECE)) {
      if (command) this.obey(command, (numbers ?? "").split(";").map(Number));
      else if (piece === "\r") this.column = 0;
      else if (piece === "\b") this.column = Math.max(0, this.column - 1);
      else if (piece === "\f") this.clear(true);
      else if (!CONTROL.test(piece)) this.print(piece, `${stream} ${this.ink} ${this.paper}`);
    }
  }

  private print(text: string, style: string) {
    for (const character of text) {
      if (character === "\n") {
        this.moveTo(this.row + 1, 0);
        this.top = Math.max(this.top, this.row - SCREEN_ROWS);
      } else {
        const line = this.lines[this.row] ?? [];
        while (line.length < this.column) line.push([" ", ""]);
        line[this.column++] = [character, style];
      }
    }
  }

  private moveTo(row: number, column: number) {
    this.row = Math.max(this.top, Math.min(row, this.top + SCREEN_ROWS + 1));
    this.column = Math.max(0, Math.min(column, MAX_COLUMN));
    while (this.lines.length <= this.row) this.lines.push([]);
  }

  private clear(goesHome: boolean) {
    const row = goesHome ? 0 : this.row - this.top;
    this.lines = [];
    this.top = 0;
    this.moveTo(row, goesHome ? 0 : this.column);
  }

  private obey(command: string, numbers: number[]) {
    const [count = 1, second = 1] = numbers.map((each) => each || 1);
    const { row, column } = this;
    const actions: Record<string, () => void> = {
      A: () => this.moveTo(row - count, column),
      B: () => this.moveTo(row + count, column),
      C: () => this.moveTo(row, column + count),
      D: () => this.moveTo(row, column - count),
      H: () => this.moveTo(this.top + count - 1, second - 1),
      J: () => (numbers[0] === 2 ? this.clear(false) : numbers[0] || this.lines.splice(row + 1)),
      K: () => this.lines[row]?.splice(numbers[0] ? 0 : column),
      m: () => this.colour(numbers),
    };
    actions[command === "f" ? "H" : command]?.();
  }

  private colour(codes: number[]) {
    for (const code of codes) {
      if (code === 38 || code === 48) return; // the rest name one of 256 colours
      if (code === 0 || code === 39) this.ink = "";
      if (code === 0 || code === 49) this.paper = "";
      const [kind, colour] = [Math.floor(code / 10), code % 10];
      if (colour < 8 && (kind === 3 || kind === 9)) this.ink = `ink-${colour}`;
      if (colour < 8 && (kind === 4 || kind === 10)) this.paper = `paper-${colour}`;
    }
  }
}

/** Runs of text, each with its CSS classes. */
export function typeset(transcript: [Stream, string][]): [text: string, style: string][] {
  if (!transcript.some(([, text]) => CONTROL.test(text)))
    return transcript.map(([style, text]) => [text, style]);
  const terminal = new Terminal();
  for (const [stream, text] of transcript) terminal.write(text, stream);
  const runs: Cell[] = [];
  for (const [character, style] of terminal.lines.flatMap((line, n): Cell[] =>
    n ? [["\n", ""], ...line] : line,
  )) {
    const last = runs.at(-1);
    if (last?.[1] === style) last[0] += character;
    else runs.push([character, style]);
  }
  return runs;
}
