/** A window on memory, and expressions to keep an eye on. */

import { useEffect, useRef } from "preact/hooks";
import { Button, Entry, Prose, Select } from "../chrome/widgets";
import { rem } from "../state/layout";
import { inBytes, memoryAddress, memoryColumns, snapshot, watches } from "../state/running";
import { FormatMenu } from "./Registers";
import { Value } from "./Value";

const ROW_REMS = 24; // for four words
const UNITS: [boolean, string][] = [
  [false, "Words"],
  [true, "Bytes"],
];

export function Memory() {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const isWide = (entry?.contentRect.width ?? 0) > 2.4 * ROW_REMS * rem();
      memoryColumns.value = (isWide ? 8 : 4) * (inBytes.value ? 2 : 1);
    });
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [inBytes.value]);
  const memory = snapshot.value?.memory;
  const go = (address = "") => (memoryAddress.value = address);
  return (
    <div class="memory" ref={box}>
      <div class="line">
        <Entry label="Address" hint="Address or label" value={memoryAddress.value} onEnter={go} />
        <Select
          label="Go to"
          value={memoryAddress.value}
          options={[["", "Go to…"], ...(memory?.landmarks.map(([name, at]) => [at, name] as const) ?? [])]}
          onChange={go}
        />
        <Button icon="left" label="Lower addresses" onClick={() => go(memory?.previous)} />
        <Button icon="right" label="Higher addresses" onClick={() => go(memory?.next)} />
        <span class="spacer" />
        <Select
          label="Unit"
          value={inBytes.value}
          options={UNITS}
          onChange={(value) => (inBytes.value = value)}
        />
        <FormatMenu />
      </div>
      {memory?.problem && (
        <p class="bad" role="alert">
          <Prose text={memory.problem} />
        </p>
      )}
      <div class="scrolls">
        <table aria-label="Memory">
          {memory?.rows.map(({ address, label, cells, text }) => (
            <tr>
              <th scope="row" class="cell-address">
                {address}
              </th>
              {cells.map((held) => (
                <td>{held ? <Value held={held} /> : <span title="Not in memory">–</span>}</td>
              ))}
              <td class="token-string">{text}</td>
              <td class="cell-note">{label}</td>
            </tr>
          ))}
        </table>
      </div>
    </div>
  );
}

export function Watches() {
  return (
    <div class="watches scrolls">
      <Entry
        label="Watch an expression"
        hint="Watch an expression, such as $t0 + 4, numbers or *p"
        onEnter={(text) => text.trim() && (watches.value = [...watches.value, text])}
      />
      {watches.value.map((expression, index) => (
        <div class="line">
          <Button
            icon="close"
            label={`Stop watching ${expression}`}
            onClick={() => (watches.value = watches.value.toSpliced(index, 1))}
          />
          <b>{expression}</b>
          <span>{snapshot.value?.watches?.[index]}</span>
        </div>
      ))}
    </div>
  );
}
