/**
 * One open file. Every edit goes at once into a draft in the browser, and soon after to disk.
 *
 * A save names the version that the text was based on. If another program has written the file
 * since, the save is refused and both texts are kept until the user chooses.
 */

import { batch, signal } from "@preact/signals";
import type { FileName } from "../protocol";
import { call, Refusal } from "../transport";
import { recall, remember } from "./storage";
import { coalesced } from "./tasks";

const SAVE_DELAY = 400;

interface Contents {
  text: string;
  version: string | null;
}

export class Document {
  readonly text = signal("");
  readonly isSaved = signal(true);
  readonly hasConflict = signal(false);
  /** Why the file cannot be saved or read just now. */
  readonly problem = signal("");
  /** Conditions, by line. */
  readonly breakpoints = signal(new Map<number, string>());
  private version: string | null;
  private timer = 0;

  /** An example has its `original` text, and lives only in its draft. */
  private constructor(
    private readonly name: FileName,
    private readonly key: string,
    contents: Contents,
    readonly original?: string,
  ) {
    const draft = recall<Contents>(key);
    const hasDraft = draft !== null && draft.text !== contents.text;
    ({ text: this.text.value, version: this.version } = hasDraft ? draft : contents);
    this.isSaved.value = !hasDraft;
    if (!hasDraft) remember(key, null);
    this.breakpoints.value = new Map(recall<[number, string][]>(`breakpoints.${key}`));
    this.breakpoints.subscribe((lines) => remember(`breakpoints.${key}`, lines.size ? [...lines] : null));
  }

  get path() {
    return this.name.path;
  }

  static async open(folder: string, path: string) {
    const key = `draft.${folder}/${path}`;
    const name = { folder, path };
    const isOnlyDraft = recall(key) !== null && !(await call("version", name));
    return new Document(name, key, isOnlyDraft ? { text: "", version: null } : await call("read", name));
  }

  static ofExample(example: string, path: string, text: string) {
    return new Document({ folder: "", path }, `example.${example}/${path}`, { text, version: null }, text);
  }

  edit(text: string) {
    if (text === this.text.value) return;
    batch(() => {
      this.text.value = text;
      this.isSaved.value = text === this.original;
    });
    this.keepDraft();
    clearTimeout(this.timer);
    this.timer = setTimeout(this.synchronise, SAVE_DELAY);
  }

  /** Save what is unsaved, or else take up any change made on disk. */
  readonly synchronise = coalesced(async () => {
    if (this.original !== undefined || this.hasConflict.value) return;
    try {
      await (this.isSaved.value ? this.reread() : this.save());
      this.problem.value = "";
    } catch (problem) {
      if (!(problem instanceof Refusal)) throw problem;
      this.problem.value = problem.message;
    }
  });

  private async reread() {
    const version = await call("version", this.name);
    if (!version) throw new Refusal(`\`${this.path}\` is no longer on disk. An edit will save it again.`);
    if (version === this.version) return;
    const theirs = await call("read", this.name);
    if (this.isSaved.value) this.adopt(theirs);
  }

  async useTheirs() {
    this.adopt(await call("read", this.name));
  }

  async useMine() {
    this.version = await call("version", this.name);
    await this.save();
  }

  async save() {
    const text = this.text.value;
    const version = await call("save", { ...this.name, text, version: this.version });
    this.hasConflict.value = version === null;
    if (version === null) return;
    this.version = version;
    this.isSaved.value = text === this.text.value;
    this.keepDraft();
  }

  toggleBreakpoint(line: number) {
    this.setBreakpoint(line, this.breakpoints.value.has(line) ? null : "");
  }

  setBreakpoint(line: number, condition: string | null) {
    const next = new Map(this.breakpoints.value);
    if (condition === null) next.delete(line);
    else next.set(line, condition);
    this.breakpoints.value = next;
  }

  private adopt({ text, version }: Contents) {
    this.version = version;
    batch(() => {
      this.text.value = text;
      this.isSaved.value = true;
      this.hasConflict.value = false;
    });
    this.keepDraft();
  }

  private keepDraft() {
    remember(this.key, this.isSaved.value ? null : { text: this.text.value, version: this.version });
  }
}
