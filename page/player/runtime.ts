/** The worker that runs the script, as an object with one method. */
import type { Calls, Reply } from "./protocol";

declare const WORKER: string;

export class Runtime {
  // From disk, Chromium starts a module worker only from a `data:` URL.
  private readonly worker = new Worker(`data:text/javascript,${encodeURIComponent(WORKER)}`, { type: "module" });

  /** Makes a call. The caller waits for its reply before it makes another. */
  call<Method extends keyof Calls>(method: Method, parameters: Calls[Method]): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.worker.onmessage = ({ data }: MessageEvent<Reply>) =>
        data.error ? reject(new Error(data.error)) : resolve(data);
      this.worker.onerror = ({ message }) => reject(new Error(message || "This browser cannot start the player."));
      this.worker.postMessage({ method, parameters });
    });
  }

  stop(): void {
    this.worker.terminate();
  }
}
