/** Runs `kinescript.browser.bytecode` under Node, in the folder that is its argument. */
declare const process: { argv: string[] };

const work = process.argv[2]!;
const { pathToFileURL } = await import("node:url".toString());
const { loadPyodide } = await import(pathToFileURL(`${work}/pyodide/pyodide.mjs`).href);
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } }); // Columns would only take room.
pyodide.mountNodeFS("/build", work);
pyodide.runPython(pyodide.FS.readFile("/build/site/kinescript/browser/bytecode.py", { encoding: "utf8" }));

export {};
