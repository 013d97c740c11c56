/** Finds packs: inline in the page by their ids, or else beside it. */
import type { Pack } from "./protocol";

type PackScript = HTMLScriptElement & { pack?: Pack };

const loading = new Map<string, Promise<Pack>>();

/** `beside` is the path of the file from which `path` starts, if that is not the page. */
export async function loadPack(path: string, beside = ""): Promise<Pack> {
  const inline = (document.getElementById(path) as PackScript | null)?.pack;
  if (inline) return inline;
  const { href } = new URL(path, new URL(beside, document.baseURI));
  if (!loading.has(href)) loading.set(href, runScript(href));
  return loading.get(href)!;
}

function runScript(src: string): Promise<Pack> {
  const script: PackScript = Object.assign(document.createElement("script"), { src });
  return new Promise((resolve, reject) => {
    script.onload = script.onerror = () => {
      script.remove();
      if (script.pack) return resolve(script.pack);
      loading.delete(src);
      reject(new Error(`${src} could not be loaded.`));
    };
    document.head.append(script);
  });
}

export async function fromBase64(text: string): Promise<Uint8Array<ArrayBuffer>> {
  const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  return fromBase64?.(text) ?? new Uint8Array(await (await fetch(`data:;base64,${text}`)).arrayBuffer());
}

export async function unpack({ sizes, data }: Pack): Promise<[string, Uint8Array<ArrayBuffer>][]> {
  const stream = new Blob([await fromBase64(data)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let end = 0;
  return sizes.map(([path, size]) => [path, bytes.subarray(end, (end += size))]);
}
