"use strict";
const work = process.argv[2];
const { pathToFileURL } = await import("node:url".toString());
const { loadPyodide } = await import(pathToFileURL(`${work}/pyodide/pyodide.mjs`).href);
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/work", work);
pyodide.runPython(pyodide.FS.readFile("/work/site/kinescript/browser/bytecode.py", { encoding: "utf8" }));
export {};
