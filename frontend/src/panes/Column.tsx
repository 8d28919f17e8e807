/** One unfolded pane beside the editor. */

import type { VNode } from "preact";
import { Button, classes, Empty } from "../chrome/widgets";
import type { Stage } from "../protocol";
import { built, stages } from "../state/building";
import { type Pane, PANES, togglePane } from "../state/layout";
import { isBroken } from "../state/running";
import { Listing } from "./Listing";
import { Load } from "./Load";
import { Merging } from "./Merging";
import { FormatMenu, Registers } from "./Registers";
import { Screens } from "./Screens";
import { Stack } from "./Stack";

const PICTURES: Partial<Record<Pane, () => VNode | null>> = {
  load: Load,
  registers: Registers,
  stack: Stack,
  screens: Screens,
};

export function Column({ pane }: { pane: Pane }) {
  const { title, hint, width } = PANES[pane];
  const Picture = PICTURES[pane];
  const isStale = Picture ? isBroken.value : built.value?.isBuilt === false;
  return (
    <section
      class={classes({ pane: true, [`pane-${pane}`]: true, stale: isStale })}
      aria-label={title}
      style={{ "--width": width }}
    >
      <header>
        <h2>{title}</h2>
        <span class="hint">
          {isStale ? "Out of date: the program does not build" : pane !== "registers" && hint}
        </span>
        {pane === "registers" && <FormatMenu />}
        <Button icon="close" label={`Fold ${title}`} onClick={() => togglePane(pane)} />
      </header>
      {Picture ? <Picture /> : <Tables stage={pane as Stage} />}
    </section>
  );
}

function Tables({ stage }: { stage: Stage }) {
  const { tables, merge } = stages.value;
  const shown = tables[stage];
  if (!shown) return null;
  return (
    <>
      {stage === "link" && merge && <Merging {...merge} />}
      {shown.length ? (
        <Listing stage={stage} tables={shown} />
      ) : (
        <Empty>{stage === "link" ? "Nothing needed patching." : "Nothing here."}</Empty>
      )}
    </>
  );
}
