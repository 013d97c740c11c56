// Bundles the page into the Python package, with the licences of the libraries that end up in it.
import { build } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import "./mathjax/build.js";

const outdir = "../src/kinescript/studio/static";

const { metafile } = await build({
  entryPoints: { studio: "src/main.tsx", style: "src/styles/all.css", index: "src/index.html", icon: "src/icon.svg" },
  loader: { ".html": "copy", ".svg": "copy" },
  external: ["fonts/*"],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2023", "safari17.5"], // Naming Safari adds the prefixes that it needs in CSS.
  metafile: true,
});

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(bundled)].sort().map((folder) => `${folder}\n\n${readFileSync(`${folder}/LICENSE`)}`);
writeFileSync(`${outdir}/licenses.txt`, notices.join("\n\n"));

// The web player. Its worker is a string within it, since a page that is opened from disk can load no other script.
const player = { bundle: true, minify: true, target: ["es2023", "safari17.5"] };
const text = async (entry, options) =>
  JSON.stringify((await build({ ...player, entryPoints: [entry], write: false, ...options })).outputFiles[0].text);
const playerDir = "../src/kinescript/export/page/static";

await build({
  ...player,
  entryPoints: { player: "player/main.ts" },
  outdir: playerDir,
  define: { WORKER: await text("player/worker/main.ts", { format: "esm" }), STYLE: await text("player/style.css") },
});
await build({ entryPoints: ["player/bytecode.ts"], outfile: `${playerDir}/bytecode.mjs` });
