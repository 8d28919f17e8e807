/** The selected instructions taken apart; or, when the program has just moved, the one that is next. */

import { signal, useSignalEffect } from "@preact/signals";
import { Assembly, Empty, Prose } from "../chrome/widgets";
import type { Explanation, LineKey } from "../protocol";
import { lastGood } from "../state/building";
import { currentLines, snapshot } from "../state/running";
import { lit, selection } from "../state/selection";
import { coalesced } from "../state/tasks";
import { call } from "../transport";

const COLOURS = 6;

const explanations = signal<Explanation[]>([]);
let subject = { isNext: false, address: null as number | null, lines: [] as LineKey[] };

const explain = coalesced(async () => {
  explanations.value = await call("explain", subject);
});

export function Instruction() {
  useSignalEffect(() => {
    subject = { isNext: false, address: selection.value.address, lines: [...lit.value] };
    if (lastGood.value) explain();
  });
  useSignalEffect(() => {
    if (!currentLines.value || !snapshot.value) return;
    subject = { isNext: true, address: null, lines: [] };
    explain();
  });
  return (
    <div class="scrolls" tabIndex={0}>
      {explanations.value.map(({ address, text, word, format, fields, working, notes }) => (
        <article class="instruction">
          <h3>
            <span>
              <Assembly text={text} />
            </span>
            <span class="cell-address">
              {format}: {word} at {address}
            </span>
          </h3>
          <dl class="fields">
            {fields.map(({ name, bits, meaning }, index) => (
              <div class={`band-${index % COLOURS}`} style={{ flexGrow: bits.length }}>
                <dt>{name}</dt>
                <dd class="bits">{bits}</dd>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
          {working.map((line) => (
            <p class="working">{line}</p>
          ))}
          {notes.map((note) => (
            <p class="muted">
              <Prose text={note} />
            </p>
          ))}
        </article>
      ))}
      {!explanations.value.length && <Empty>Select a line that makes code, to see its bits.</Empty>}
    </div>
  );
}
