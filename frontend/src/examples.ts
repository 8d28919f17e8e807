/** The examples on offer. Their text is the repository's own, taken in when the page is bundled. */

import pointers from "../../examples/c/pointers.c";
import lc3Hello from "../../examples/lc3/hello.asm";
import lc3Interrupts from "../../examples/lc3/interrupts.asm";
import numbers from "../../examples/lc3/numbers.asm";
import squares from "../../examples/lc3/squares.asm";
import stripes from "../../examples/lc3/stripes.asm";
import caller from "../../examples/linking/caller.asm";
import clicks from "../../examples/linking/clicks.s";
import counter from "../../examples/linking/counter.s";
import room from "../../examples/linking/room.c";
import shapes from "../../examples/linking/shapes.c";
import sum from "../../examples/linking/sum.s";
import total from "../../examples/linking/total.s";
import twice from "../../examples/linking/twice.asm";
import bitmap from "../../examples/mips/bitmap.s";
import mipsFactorial from "../../examples/mips/factorial.s";
import mipsHello from "../../examples/mips/hello.s";
import sketch from "../../examples/mips/sketch.s";
import sort from "../../examples/mips/sort.s";
import colours from "../../examples/sic/colours.asm";
import copy from "../../examples/sic/copy.asm";
import sicFactorial from "../../examples/sic/factorial.asm";
import sicHello from "../../examples/sic/hello.asm";
import macros from "../../examples/sic/macros.asm";
import proga from "../../examples/sic/proga.asm";
import progb from "../../examples/sic/progb.asm";
import progc from "../../examples/sic/progc.asm";
import records from "../../examples/sic/records.dat";
import type { Choices, Role } from "./protocol";
import type { Pane } from "./state/layout";

export interface Example {
  group: string;
  title: string;
  files: [path: string, text: string, role?: Role][];
  choices?: Choices;
  panes?: Pane[];
}

export const EXAMPLES: [Example, ...Example[]] = [
  { group: "C", title: "Pointers and frames", files: [["pointers.c", pointers]] },
  {
    group: "C",
    title: "Two files, linked",
    files: [
      ["room.c", room],
      ["shapes.c", shapes],
    ],
    panes: ["link"],
  },
  {
    group: "C",
    title: "A shared library",
    files: [
      ["room.c", room],
      ["shapes.c", shapes, "shared"],
    ],
    choices: { demand_paging: true },
    panes: ["load"],
  },
  { group: "MIPS", title: "Hello, MIPS", files: [["hello.s", mipsHello]] },
  {
    group: "MIPS",
    title: "Recursion, with input",
    files: [["factorial.s", mipsFactorial]],
    panes: ["stack"],
  },
  { group: "MIPS", title: "Insertion sort", files: [["sort.s", sort]] },
  {
    group: "MIPS",
    title: "Linking two files",
    files: [
      ["total.s", total],
      ["sum.s", sum],
    ],
    panes: ["link"],
  },
  {
    group: "MIPS",
    title: "Lazy binding",
    files: [
      ["clicks.s", clicks],
      ["counter.s", counter, "shared"],
    ],
    choices: { demand_paging: true },
    panes: ["load"],
  },
  { group: "MIPS", title: "The bitmap display", files: [["bitmap.s", bitmap]], panes: ["screens"] },
  {
    group: "MIPS",
    title: "Steer with the keyboard",
    files: [["sketch.s", sketch]],
    choices: { options: { "bitmap-unit-width": 8, "bitmap-unit-height": 8 } },
    panes: ["screens"],
  },
  { group: "LC-3", title: "Hello, LC-3", files: [["hello.asm", lc3Hello]] },
  {
    group: "LC-3",
    title: "Two modules",
    files: [
      ["squares.asm", squares],
      ["numbers.asm", numbers],
    ],
    panes: ["link"],
  },
  {
    group: "LC-3",
    title: "Keyboard interrupts",
    files: [["interrupts.asm", lc3Interrupts]],
    choices: { dialect: "3" },
  },
  {
    group: "LC-3",
    title: "Video memory",
    files: [["stripes.asm", stripes]],
    choices: { options: { video: true } },
    panes: ["screens"],
  },
  { group: "SIC and SIC/XE", title: "Hello, SIC", files: [["hello.asm", sicHello]] },
  {
    group: "SIC and SIC/XE",
    title: "Copying records",
    files: [
      ["copy.asm", copy],
      ["records.dat", records, "open"],
    ],
    choices: { devices: "F1=records.dat 05=-" },
    panes: ["pass1", "object"],
  },
  { group: "SIC and SIC/XE", title: "A software stack", files: [["factorial.asm", sicFactorial]] },
  { group: "SIC and SIC/XE", title: "Macros", files: [["macros.asm", macros]], panes: ["pass2"] },
  {
    group: "SIC and SIC/XE",
    title: "The linking loader",
    files: [
      ["proga.asm", proga],
      ["progb.asm", progb],
      ["progc.asm", progc],
    ],
    choices: { load_address: "0x4000" },
    panes: ["object", "link"],
  },
  {
    group: "SIC and SIC/XE",
    title: "Load on call",
    files: [
      ["caller.asm", caller],
      ["twice.asm", twice, "shared"],
    ],
    panes: ["load"],
  },
  { group: "SIC and SIC/XE", title: "The screens", files: [["colours.asm", colours]], panes: ["screens"] },
];
