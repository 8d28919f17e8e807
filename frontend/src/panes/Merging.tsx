/** The linker's first job as a picture: each module's sections on the left, the program's on the right. */

import type { Merge } from "../protocol";

const ROW = 24;
const BLOCK = 20;
const TITLE = 20;
const [LEFT, RIGHT, WIDTH] = [150, 232, 440];
const COLOURS = 6;
const MAX_SECTIONS = 60;

const cut = (text: string, length: number) => (text.length > length ? `…${text.slice(1 - length)}` : text);

export function Merging({ modules, sections: all }: Merge) {
  const sections = all.slice(0, MAX_SECTIONS);
  let y = 4;
  const groups = modules.flatMap((name, module) => {
    const own = sections.flatMap((each, index) => (each.module === module ? [{ ...each, index }] : []));
    const top = y;
    if (own.length) y += TITLE + own.length * ROW;
    return own.length ? [{ name, module, top, own }] : [];
  });
  const start = TITLE + Math.max(4, (y - TITLE - sections.length * ROW) / 2);
  const described = sections.map((each) => `${each.name} of ${modules[each.module]} at ${each.address}`);
  return (
    <div class="merging">
      <svg viewBox={`0 0 ${WIDTH} ${y + 4}`} role="img" aria-label={`Sections: ${described.join("; ")}`}>
        <text class="caption" x={RIGHT} y={start - 6}>
          {all.length > sections.length ? `the first ${sections.length} sections` : "the program"}
        </text>
        {groups.map(({ name, module, top, own }) => (
          <g class={`band-${module % COLOURS}`}>
            <text class="caption" y={top + TITLE - 6}>
              {cut(name, 24)}
            </text>
            {own.map(({ name, size, address, index }, position) => {
              const [from, to, middle] = [
                top + TITLE + position * ROW,
                start + index * ROW,
                (LEFT + RIGHT) / 2,
              ];
              const there = `M${LEFT} ${from} C${middle} ${from} ${middle} ${to} ${RIGHT} ${to}`;
              const back = `C${middle} ${to + BLOCK} ${middle} ${from + BLOCK} ${LEFT} ${from + BLOCK}`;
              return (
                <>
                  <path d={`${there} v${BLOCK} ${back}z`} />
                  <rect y={from} width={LEFT} height={BLOCK} />
                  <text x={8} y={from + 14}>
                    {cut(name, 11)}
                  </text>
                  <text class="figure" x={LEFT - 8} y={from + 14}>
                    {size}
                  </text>
                  <rect x={RIGHT} y={to} width={WIDTH - RIGHT} height={BLOCK} />
                  <text x={RIGHT + 8} y={to + 14}>
                    {cut(name, 14)}
                  </text>
                  <text class="figure" x={WIDTH - 8} y={to + 14}>
                    {address}
                  </text>
                </>
              );
            })}
          </g>
        ))}
      </svg>
    </div>
  );
}
