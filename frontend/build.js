// Bundles the page, with the examples inside it, into the Python package.
import { build } from "esbuild";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";

const outdir = "../src/stepdown/web/static";
const asText = [".c", ".s", ".asm", ".dat"].map((suffix) => [suffix, "text"]);

const { metafile } = await build({
  entryPoints: ["src/main.tsx", "src/index.html", "src/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy", ...Object.fromEntries(asText) },
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});

// The bundled libraries' licences ask that their notices go wherever their code does.
const folders = Object.keys(metafile.inputs).map((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const notices = [...new Set(folders.filter(Boolean))].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync(`${outdir}/licences.txt`, notices.join("\n\n"));
