/** Starts Pyodide from packs, and passes the shell's calls on to `kinescript.browser.player`. */
import { unpack } from "../packs";
import type { Calls, Reply } from "../protocol";
import { Images } from "./images";
import { Linker, type Emscripten } from "./linker";

type Files = Map<string, Uint8Array<ArrayBuffer>>;

/** Pyodide asks for its files by URL. They are answered from the pack, so nothing ever goes to this address. */
const INDEX_URL = "file:///pyodide/";

const images = new Images();
let emscripten: Emscripten;
let call: (method: string, parameters: string) => string;

onmessage = async ({ data: { method, parameters } }) => {
  try {
    const reply = method === "start" ? await start(parameters) : await pass(method, parameters);
    postMessage(reply, { transfer: reply.picture ? [reply.picture] : [] });
  } catch (error) {
    postMessage({ error: error instanceof Error ? error.message : String(error) });
  }
};

async function start({ packs, scale, ...imageList }: Calls["start"]): Promise<Reply> {
  const files: Files = new Map((await Promise.all(packs.map(unpack))).flat());
  const [pyodide] = await Promise.all([startPyodide(files), images.decode(files, imageList)]);
  emscripten = pyodide._module;
  for (const [path, content] of files) {
    if (path.startsWith("/pyodide/") || path.startsWith("/video/")) continue;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, content, { canOwn: true });
  }
  pyodide.runPython(new TextDecoder().decode(files.get("/pyodide/unpack.py")));
  const linker = new Linker(emscripten);
  pyodide.registerJsModule("shell", {
    link: (code: Uint8Array<ArrayBuffer>, addresses: Uint8Array) => linker.link(code, addresses),
    graphemes: (text: string) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment),
    imageSize: (path: string) => images.size(path),
    readImage: (path: string, isData: boolean, width: number, height: number, address: number) =>
      emscripten.HEAPU8.set(images.pixels(path, isData, width, height), address),
  });
  call = pyodide.pyimport("kinescript.browser.player").serve();
  return pass("start", { scale });
}

async function startPyodide(files: Files) {
  const blob = (name: string, type: string) => new Blob([files.get(`/pyodide/${name}`)!], { type });
  const load = (name: string) => import(URL.createObjectURL(blob(name, "text/javascript")));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    load("pyodide.mjs"),
    load("pyodide.asm.mjs"),
  ]);
  globalThis.fetch = async (url) => new Response(blob(String(url).slice(INDEX_URL.length), "application/wasm"));
  const lockFileContents = await blob("pyodide-lock.json", "application/json").text();
  return loadPyodide({ indexURL: INDEX_URL, packageBaseUrl: INDEX_URL, lockFileContents, createPyodideModule });
}

async function pass(method: string, parameters: object): Promise<Reply> {
  const { videos, ...reply } = JSON.parse(call(method, JSON.stringify(parameters)));
  if (!videos) return reply;
  await images.decodeVideoFrames(videos);
  const { address, width, height, seconds, error } = JSON.parse(call("paint", "{}"));
  if (error) return { error };
  const bytes = new Uint8ClampedArray(emscripten.HEAPU8.buffer, address, 4 * width * height);
  return { ...reply, paint_seconds: seconds, picture: await createImageBitmap(new ImageData(bytes, width, height)) };
}
