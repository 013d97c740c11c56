// Bundles MathJax into the Python package. The rarer parts of its font are files of their own, loaded on demand.
import { build } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const outdir = "../src/kinescript/media/formulas/bundle";
const TEX = "node_modules/@mathjax/src/mjs/input/tex";
const FONT = "node_modules/@mathjax/mathjax-newcm-font/mjs/svg/dynamic";

const PACKAGES =
  `base ams amscd bbox boldsymbol braket cancel cases centernot color colortbl configmacros empheq enclose
  extpfeil gensymb html mathtools mhchem newcommand textcomp textmacros unicode units upgreek verb`.split(/\s+/);
// Our own fonts stand in for other scripts, and for accented letters in the minor styles.
const LEFT_OUT = /^(arabic|braille|cherokee|devanagari|hebrew|phonetics)|-ss$|^(monospace|sans-serif)-/;

const fontFiles = readdirSync(FONT)
  .flatMap((name) => name.match(/^(.*)\.js$/)?.[1] ?? [])
  .filter((name) => !LEFT_OUT.test(name));

// The module "tex-packages" imports each package's configuration, and exports their names.
const texPackages = {
  name: "tex-packages",
  setup(bundler) {
    const configuration = (name) => readdirSync(`${TEX}/${name}`).find((file) => file.endsWith("Configuration.js"));
    const imports = PACKAGES.map((name) => `import "./${name}/${configuration(name)}";`);
    const contents = `${imports.join("")} export default ${JSON.stringify(PACKAGES)};`;
    bundler.onResolve({ filter: /^tex-packages$/ }, ({ path }) => ({ path, namespace: "generated" }));
    bundler.onLoad({ filter: /./, namespace: "generated" }, () => ({ contents, resolveDir: TEX }));
  },
};

mkdirSync(outdir, { recursive: true });
await build({
  entryPoints: { mathjax: "mathjax/typeset.js" },
  outdir,
  bundle: true,
  minify: true,
  define: { FONT_FILES: JSON.stringify(fontFiles) },
  plugins: [texPackages],
});
for (const name of fontFiles) {
  writeFileSync(`${outdir}/font-${name}.js`, readFileSync(`${FONT}/${name}.js`, "utf8").replace(/^import .*/gm, ""));
}

const license = (path) => readFileSync(`node_modules/${path}`);
writeFileSync(
  `${outdir}/licenses.txt`,
  `MathJax and its fonts, by the MathJax Consortium\n\n${license("@mathjax/src/LICENSE")}\n\n` +
    `mhchemParser, by Martin Hensel\n\n${license("mhchemparser/LICENSE.txt")}`,
);
