/** A stage's tables as one list. Every row is equally high, so only those in sight need exist. */

import { useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Assembly, classes } from "../chrome/widgets";
import type { Row, Stage, Table } from "../protocol";
import { PANES, panes, rem, rightDock } from "../state/layout";
import { addressBreakpoints, currentLines, snapshot, toggleAddressBreakpoint } from "../state/running";
import { bands, lit, select, selection } from "../state/selection";

const ROW_REMS = 1.375;
const SPARE_ROWS = 8;
const MAX_CELL = 28; // characters, except in the last column
const GAP = 2;

type Item = { table: Table; grid: string } & (
  { kind: "title" | "heads" | "gap" } | { kind: "row"; row: Row }
);

function flatten(tables: Table[]) {
  let widest = 0;
  const items = tables.flatMap((table): Item[] => {
    const widths = table.columns.map(([name], column) => {
      const width = table.rows.reduce(
        (most, row) => Math.max(most, row.cells[column]?.length ?? 0),
        name.length,
      );
      return (column < table.columns.length - 1 ? Math.min(width, MAX_CELL) : width) + GAP;
    });
    widest = Math.max(
      widest,
      widths.reduce((a, b) => a + b, GAP),
    );
    const shared = { table, grid: widths.map((each) => `${each}ch`).join(" ") };
    return [
      { ...shared, kind: "title" },
      ...(table.columns[0]?.[0] ? [{ ...shared, kind: "heads" } as const] : []),
      ...table.rows.map((row) => ({ ...shared, kind: "row", row }) as const),
      { ...shared, kind: "gap" },
    ];
  });
  return { items, widest };
}

/** In the Loaded pane the very instruction is known. Elsewhere it is its line. */
function isCurrent({ address, lines }: Row, stage: Stage) {
  const [line] = currentLines.value.split("\n");
  if (!line) return false;
  if (stage === "loaded") return address === snapshot.value?.pc;
  return ["assembly", "pass1", "pass2"].includes(stage) && lines[0] === line;
}

const isLit = (row: Row) => row.lines.some((each) => lit.value.has(each));

export function Listing({ stage, tables }: { stage: Stage; tables: Table[] }) {
  const { items, widest } = useMemo(() => flatten(tables), [tables]);
  const height = ROW_REMS * rem();
  const box = useRef<HTMLDivElement>(null);
  const latest = useRef(items);
  latest.current = items;
  const top = useSignal(0);
  const cursor = useSignal(-1);

  function reveal(wanted: (row: Row, index: number) => boolean) {
    const element = box.current;
    const indices = latest.current.flatMap((item, n) =>
      item.kind === "row" && wanted(item.row, n) ? [n] : [],
    );
    if (!element || indices[0] === undefined) return;
    const isInSight = (index: number) => {
      const y = index * height - element.scrollTop;
      return y >= 0 && y + height <= element.clientHeight;
    };
    if (!isInSight(indices[0])) element.scrollTop = indices[0] * height - element.clientHeight / 3;
  }
  useSignalEffect(() => void (selection.value.from !== stage && lit.value.size && reveal(isLit)));
  useSignalEffect(() => void (currentLines.value && reveal((row) => isCurrent(row, stage))));
  useLayoutEffect(() => void (top.value = box.current?.scrollTop ?? 0), [items]);

  function pick(index: number) {
    const item = items[index];
    if (item?.kind !== "row") return;
    cursor.value = index;
    select(item.row.lines, stage, item.row.address);
    if (["assembly", "pass2", "loaded"].includes(stage)) rightDock.value ??= "instruction";
  }

  function onKeyDown(event: KeyboardEvent) {
    const item = items[cursor.value];
    if (event.key === "F9" && item?.kind === "row" && item.row.address !== null) {
      toggleAddressBreakpoint(item.row.address);
    }
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    pick(
      event.key === "ArrowDown"
        ? items.findIndex((each, index) => each.kind === "row" && index > cursor.value)
        : items.findLastIndex((each, index) => each.kind === "row" && index < cursor.value),
    );
    reveal((_, index) => index === cursor.value);
  }

  const first = Math.max(0, Math.floor(top.value / height) - SPARE_ROWS);
  const count = Math.ceil(Math.max(innerHeight, screen.height) / height) + 2 * SPARE_ROWS;
  return (
    <div
      class="listing"
      ref={box}
      role="listbox"
      aria-label={`${PANES[stage].title} rows`}
      aria-multiselectable
      aria-activedescendant={cursor.value < 0 ? undefined : `${stage}-${cursor.value}`}
      tabIndex={0}
      onScroll={({ currentTarget }) => (top.value = currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
    >
      <div
        style={{
          height: `${items.length * height}px`,
          paddingTop: `${first * height}px`,
          minWidth: `${widest}ch`,
        }}
      >
        {items.slice(first, first + count).map((item, offset) => (
          <Line key={first + offset} item={item} stage={stage} index={first + offset} pick={pick} />
        ))}
      </div>
    </div>
  );
}

function Line({
  item,
  stage,
  index,
  pick,
}: {
  item: Item;
  stage: Stage;
  index: number;
  pick: (index: number) => void;
}) {
  const { table, grid } = item;
  const style = { gridTemplateColumns: grid };
  if (item.kind !== "row") {
    return (
      <div class={`row ${item.kind}`} role="presentation" style={item.kind === "heads" ? style : undefined}>
        {item.kind === "title" && table.title}
        {item.kind === "heads" && table.columns.map(([name]) => <span>{name}</span>)}
      </div>
    );
  }
  const { row } = item;
  const { address } = row;
  const band = panes.value.includes("assembly") ? bands.value.get(row.lines[0] ?? "") : undefined;
  return (
    <div
      id={`${stage}-${index}`}
      class={classes({
        row: true,
        lit: isLit(row),
        current: isCurrent(row, stage),
        [`band-${band}`]: band !== undefined,
      })}
      role="option"
      aria-selected={isLit(row)}
      style={style}
      onClick={() => pick(index)}
    >
      {address !== null && (
        <span class="margin" title="Breakpoint (F9)" onClick={() => toggleAddressBreakpoint(address)}>
          {addressBreakpoints.value.has(address) && (
            <span class="breakpoint" role="img" aria-label="breakpoint" />
          )}
        </span>
      )}
      {table.columns.map(([, kind], column) => {
        const text = row.cells[column] ?? "";
        return (
          <span
            class={classes({ [`cell-${kind}`]: true, hole: kind === "code" && text.endsWith("*") })}
            title={text.length > MAX_CELL ? text : undefined}
          >
            {kind === "assembly" ? <Assembly text={text} /> : text}
          </span>
        );
      })}
    </div>
  );
}
